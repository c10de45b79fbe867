// Argo CD's Dex pod, left running. It makes its configuration from argocd-cm and argocd-secret, which this must match.
import { createHash, X509Certificate } from "node:crypto";
import { checkServerIdentity, type ConnectionOptions } from "node:tls";
import { dataOf, SECRETS } from "../../../home/index.ts";
import { messageOf, setting, TercetError } from "../../../model/index.ts";
import { fetchWith, trusting } from "../../../platform/index.ts";
import type { Directory } from "../directory.ts";

const TLS_SECRET = "argocd-dex-server-tls";

export const dexClientSecret = (signingKey: Uint8Array): string =>
  createHash("sha256").update(signingKey).digest("base64url").slice(0, 40);

/** Only the very certificate of the Secret is accepted, and only under a name that it is for. */
async function pinned({ cluster, namespace }: Directory): Promise<ConnectionOptions> {
  const { "tls.crt": own, "ca.crt": ca } = dataOf(await cluster.get({ type: SECRETS, namespace, name: TLS_SECRET }));
  if (!own) {
    throw new TercetError(
      `argocd-cmd-params-cm: server.dex.server.strict.tls needs tls.crt in the Secret ${TLS_SECRET} in ${namespace}.`,
    );
  }
  const { raw } = new X509Certificate(own);
  return {
    ...trusting(ca || own),
    checkServerIdentity: (host, shown) =>
      shown.raw.equals(raw) ? checkServerIdentity(host, shown) : new Error(`its certificate is not ${TLS_SECRET}'s`),
  };
}

/** A `fetch` that takes the path of each URL to Dex's address inside the cluster. */
export async function dexFetch(directory: Directory): Promise<typeof fetch> {
  const { settings } = directory;
  const [given, plain] = [setting(settings, "server.dex.server"), setting(settings, "server.dex.server.plaintext")];
  const address = given.includes("://") ? given : `${plain ? "http" : "https"}://${given}`;
  if (!/^https?:/.test(address) || !URL.canParse(address))
    throw new TercetError("argocd-cmd-params-cm: server.dex.server must look like argocd-dex-server:5556.");
  const { origin } = new URL(address);
  const strict = !plain && setting(settings, "server.dex.server.strict.tls");
  // Unless it is given a certificate, the pod makes a new one at each start, which nobody can verify.
  const send = await fetchWith(strict ? await pinned(directory) : { rejectUnauthorized: plain });
  return (url, init) => {
    const { pathname, search } = new URL(url as string);
    return send(origin + pathname + search, init).catch((error: unknown) => {
      throw new TercetError(
        `Dex cannot be reached at ${origin}: ${messageOf((error as Error).cause ?? error)}. Its pod must run, and its NetworkPolicy must admit Tercet's pods.`,
      );
    });
  };
}
