import { isIP, type LookupFunction } from "node:net";
import type { Dispatcher } from "undici";
import { proxyFor, trusting } from "../../../platform/index.ts";
import { checkAddress, checkProxy } from "./address.ts";
import type { RepositoryAccess } from "./lookup.ts";

export interface Reply {
  readonly url: string;
  readonly status: number;
  readonly headers: Dispatcher.ResponseData["headers"];
  readonly body: Buffer;
}

interface Request extends Omit<Dispatcher.RequestOptions, "origin" | "path" | "signal"> {
  readonly signal: AbortSignal;
  readonly maxBytes: number;
  readonly tooLarge: () => Error;
}

/** Connects to the very addresses that were checked. */
export const lookupIn =
  (addresses: readonly string[]): LookupFunction =>
  (host, options, callback) => {
    const all = addresses.map((address) => ({ address, family: isIP(address) }));
    if (!all[0]) callback(new Error(`${host} is not a known host`), "");
    else if (options.all) callback(null, all);
    else callback(null, all[0].address, all[0].family);
  };

async function dispatcherFor(url: URL, access: RepositoryAccess): Promise<Dispatcher> {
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
  const uri = proxyFor(url, { proxy: access.proxy, noProxy: access.noProxy, rules: "curl" })?.href;
  return uri
    ? new ProxyAgent({ uri, requestTls: tls })
    : new Agent({ connect: { ...tls, lookup: lookupIn(addresses) } });
}

/** One request under a repository's TLS and proxy settings, once its address is checked. It follows no redirect. */
export async function send(url: URL, access: RepositoryAccess, request: Request): Promise<Reply> {
  const { maxBytes, tooLarge, ...options } = request;
  const dispatcher = await dispatcherFor(url, access);
  // The signal alone does not end a request that is still waiting for its proxy.
  const abort = (): void => void dispatcher.destroy(options.signal.reason as Error);
  options.signal.addEventListener("abort", abort);
  try {
    const response = await dispatcher.request({ ...options, origin: url.origin, path: url.pathname + url.search });
    const chunks: Buffer[] = [];
    let size = 0;
    for await (const chunk of response.body as AsyncIterable<Buffer>) {
      size += chunk.length;
      if (size > maxBytes) throw tooLarge();
      chunks.push(chunk);
    }
    return { url: url.href, status: response.statusCode, headers: response.headers, body: Buffer.concat(chunks) };
  } finally {
    options.signal.removeEventListener("abort", abort);
    await dispatcher.destroy();
  }
}
