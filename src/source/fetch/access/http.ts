import { isIP, type LookupFunction } from "node:net";
import type { Dispatcher } from "undici";
import { messageOf, TercetError } from "../../../model/index.ts";
import { trusting } from "../../../platform/index.ts";
import { checkAddress, checkProxy } from "./address.ts";
import { type RepositoryAccess, withoutSecrets } from "./lookup.ts";

const TIMEOUT_MS = 30_000;
const LARGEST_REPLY = 1024 * 1024;

/** Connects to the very addresses that were checked. */
const lookupIn =
  (addresses: readonly string[]): LookupFunction =>
  (host, options, callback) => {
    const all = addresses.map((address) => ({ address, family: isIP(address) }));
    if (!all[0]) callback(new Error(`${host} is not a known host`), "");
    else if (options.all) callback(null, all);
    else callback(null, all[0].address, all[0].family);
  };

/** The repository's own proxy, else the environment's. Loopback is never sent to the latter. */
function proxyFor(url: URL, access: RepositoryAccess): string | undefined {
  const variable = (name: string): string | undefined => process.env[name] || process.env[name.toUpperCase()];
  const exempt = access.proxy ? (access.noProxy ?? "") : `${variable("no_proxy") ?? ""},localhost,127.0.0.1,[::1]`;
  const isExempt = exempt
    .split(/[\s,]+/)
    .map((entry) => entry.toLowerCase().replace(/^\*?\./, ""))
    .some((entry) => entry === "*" || entry === url.host || (entry && `.${url.hostname}`.endsWith(`.${entry}`)));
  return isExempt ? undefined : (access.proxy ?? variable(`${url.protocol.slice(0, -1)}_proxy`));
}

/** Reaches a URL under a repository's TLS and proxy settings, once its address is checked. The caller destroys it. */
export async function dispatcherFor(url: URL, access: RepositoryAccess): Promise<Dispatcher> {
  await checkProxy(access.proxy);
  const addresses = await checkAddress(url.hostname);
  // In the bundle, a CommonJS package that is loaded lazily has only a default export.
  const { Agent, ProxyAgent } = (await import("undici")).default;
  const tls = {
    ...trusting(access.ca),
    cert: access.tlsClientCertData,
    key: access.tlsClientCertKey,
    rejectUnauthorized: !access.insecure,
  };
  const uri = proxyFor(url, access);
  return uri
    ? new ProxyAgent({ uri, requestTls: tls })
    : new Agent({ connect: { ...tls, lookup: lookupIn(addresses) } });
}

/** One request with a short reply. It follows no redirect. */
export async function askServer(
  url: URL,
  access: RepositoryAccess,
  request: { readonly method: "GET" | "POST"; readonly headers: Record<string, string> },
): Promise<{ status: number; body: string }> {
  const dispatcher = await dispatcherFor(url, access);
  // Unlike a signal, this also ends a request that is still waiting for its proxy.
  const deadline = setTimeout(() => void dispatcher.destroy(new Error("it did not answer in time")), TIMEOUT_MS);
  try {
    const response = await dispatcher.request({ ...request, origin: url.origin, path: url.pathname });
    const chunks: Buffer[] = [];
    let size = 0;
    for await (const chunk of response.body as AsyncIterable<Buffer>) {
      size += chunk.length;
      if (size > LARGEST_REPLY) throw new Error("its answer is too large");
      chunks.push(chunk);
    }
    return { status: response.statusCode, body: Buffer.concat(chunks).toString() };
  } catch (error) {
    throw new TercetError(`${url.origin} cannot be reached: ${withoutSecrets(messageOf(error), access)}.`);
  } finally {
    clearTimeout(deadline);
    await dispatcher.destroy();
  }
}
