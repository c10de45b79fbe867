import { ObjectStore } from "../../cluster/index.ts";
import { dataOf, SECRETS } from "../../home/index.ts";
import type { Data } from "../auth/sign-on/config.ts";
import type { Certificate } from "./listener.ts";
import type { Directory } from "../auth/directory.ts";
import type { SecureContextOptions, SecureVersion } from "node:tls";
import { type SettingsData, setting, TercetError } from "../../model/index.ts";

const SUITE =
  /^TLS_ECDHE_(RSA|ECDSA)_WITH_(?:AES_(128|256)_(?:CBC_(SHA)|(GCM_SHA(?:256|384)))|CHACHA20_POLY1305_SHA256)$/;
/** Those of TLS 1.3, which as in Argo CD are always on. */
const FIXED = ["TLS_AES_128_GCM_SHA256", "TLS_AES_256_GCM_SHA384", "TLS_CHACHA20_POLY1305_SHA256"];

function opensslName(suite: string): string {
  const [, signature, bits, cbc, gcm] = SUITE.exec(suite) ?? [];
  if (!signature) {
    throw new TercetError(
      `argocd-cmd-params-cm: server.tls.ciphers names "${suite}", which is no secure suite. Write one such as TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384.`,
    );
  }
  return `ECDHE-${signature}-${bits ? `AES${bits}-${cbc ?? gcm?.replace("_", "-")}` : "CHACHA20-POLY1305"}`;
}

const versionOf = (given: string): SecureVersion => (given === "1.3" ? "TLSv1.3" : "TLSv1.2");

/** What the `server.tls.*` keys ask of the server. */
function tlsOptions(settings: SettingsData): Pick<SecureContextOptions, "minVersion" | "maxVersion" | "ciphers"> {
  const [least, most] = [setting(settings, "server.tls.minversion"), setting(settings, "server.tls.maxversion")];
  if (most < least || most < "1.2")
    throw new TercetError(
      "argocd-cmd-params-cm: server.tls.maxversion must be at least 1.2, and at least server.tls.minversion.",
    );
  const listed = setting(settings, "server.tls.ciphers");
  const suites = listed.filter((suite) => !FIXED.includes(suite)).map(opensslName);
  return {
    minVersion: versionOf(listed.length > 0 && suites.length === 0 ? "1.3" : least),
    maxVersion: versionOf(most),
    ciphers: suites.length > 0 ? [...FIXED, ...suites].join(":") : undefined,
  };
}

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
