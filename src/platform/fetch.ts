import type { ConnectionOptions } from "node:tls";

/** A `fetch` with TLS options of its own. */
export async function fetchWith(tls: ConnectionOptions): Promise<typeof fetch> {
  const undici = (await import("undici")).default;
  const dispatcher = new undici.Agent({ connect: tls as object });
  return ((url: string, init: object) => undici.fetch(url, { ...init, dispatcher })) as unknown as typeof fetch;
}
