import { ObjectStore } from "../../cluster/index.ts";
import { dataOf, SECRETS } from "../../home/index.ts";
import type { Data } from "../auth/sign-on-config.ts";
import type { Certificate } from "./listener.ts";
import type { Directory } from "../auth/directory.ts";
import { tlsOptions } from "./tls-options.ts";

const pairIn = ({ "tls.crt": cert, "tls.key": key }: Data): Certificate | undefined =>
  cert && key ? { cert, key } : undefined;

/** Stored, so that every replica and every restart shows the same one. */
async function selfSigned(directory: Directory): Promise<void> {
  const { createAuthority, issueCertificate } = await import("../../sandbox/index.ts");
  const hosts = ["localhost", "127.0.0.1", "tercet", `tercet.${directory.namespace}.svc`];
  const authority = await createAuthority("Tercet");
  const { cert, key } = await issueCertificate(authority, { name: "tercet", hosts });
  await directory.changeSecret(
    (secret): Record<string, string> => (pairIn(secret) ? {} : { "tls.crt": cert + authority.cert, "tls.key": key }),
  );
}

/** The server's certificate, with its versions and ciphers. It is from argocd-server-tls, else from argocd-secret, where a self-signed one is put if need be. */
export async function watchCertificate(
  directory: Directory,
  onChange: () => void,
): Promise<{ current(): Certificate | undefined; stop(): void }> {
  const { cluster, namespace } = directory;
  const store = new ObjectStore(cluster, SECRETS, {
    namespace,
    fieldSelector: "metadata.name=argocd-server-tls",
    onChange,
  });
  const current = (): Certificate | undefined => {
    const pair = pairIn(dataOf(store.values()[0])) ?? pairIn(directory.secret);
    return pair && { ...pair, ...tlsOptions(directory.settings) };
  };
  await store.ready;
  if (!current()) await selfSigned(directory);
  directory.onChange(onChange);
  return { current, stop: () => store.stop() };
}
