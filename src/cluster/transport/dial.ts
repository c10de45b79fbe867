import { once } from "node:events";
import { connect, isIP, type Socket } from "node:net";
import { type ConnectionOptions, checkServerIdentity, connect as connectTls } from "node:tls";
import { formatDuration, messageOf } from "../../model/index.ts";
import { hostOf, portOf, trusting } from "../../platform/index.ts";
import { codeOf, UnreachableError } from "../errors.ts";
import { tunnel } from "./tunnel.ts";

/** Everything that a new socket needs. */
export interface Route {
  readonly server: URL;
  readonly proxy: URL | undefined;
  readonly tlsServerName: string | undefined;
  readonly tls: Pick<ConnectionOptions, "ca" | "cert" | "key" | "rejectUnauthorized">;
  readonly timeoutMs: number;
  readonly closed: AbortSignal;
}

const HINTS: readonly (readonly [RegExp, string])[] = [
  [/ECONNREFUSED/, "Check that it is running, and that the address is right."],
  [/ENOTFOUND|EAI_AGAIN/, "Check the host name."],
  [/ALTNAME/, "Check the address, or set tls-server-name."],
  [/SELF_SIGNED|UNABLE_TO_(VERIFY|GET_ISSUER)|CERT_SIGNATURE/, "Check the cluster's certificate-authority."],
  [/ERR_OSSL/, "Check that the client certificate and key are PEM, and belong together."],
];

/** Opens a socket to the server, through the proxy and TLS where they apply. */
export async function dial(route: Route, protocols: string[]): Promise<Socket> {
  const { server, proxy, closed, timeoutMs } = route;
  const layers: Socket[] = [];
  const failed = new AbortController();
  const add = <T extends Socket>(socket: T): T => {
    layers.push(socket);
    return socket.on("error", (error) => failed.abort(error));
  };
  const abandon = (): void => failed.abort(closed.reason);
  const timer = setTimeout(() => failed.abort(new Error(`no connection in ${formatDuration(timeoutMs)}`)), timeoutMs);
  closed.addEventListener("abort", abandon);
  try {
    return await unlessAborted(handshake(route, protocols, add), failed.signal);
  } catch (error) {
    for (const socket of layers.reverse()) socket.destroy();
    const code = codeOf(error) ?? "";
    const via = proxy ? ` through the proxy at ${proxy.host}` : "";
    const hint = HINTS.find(([pattern]) => pattern.test(code))?.[1] ?? "";
    const cause = (messageOf(error) || code).trim().replace(/\.$/, "");
    throw new UnreachableError(`Cannot reach the cluster at ${server.origin}${via}: ${cause}. ${hint}`.trim());
  } finally {
    clearTimeout(timer);
    closed.removeEventListener("abort", abandon);
  }
}

async function handshake(route: Route, protocols: string[], add: <T extends Socket>(socket: T) => T): Promise<Socket> {
  const { server, proxy } = route;
  const { ca, rejectUnauthorized } = route.tls;
  const firstHop = proxy ?? server;
  let socket = add(connect({ host: hostOf(firstHop), port: portOf(firstHop), noDelay: true }));
  await once(socket.setKeepAlive(true, 30_000), "connect");
  const secure = async (name: string, options: ConnectionOptions): Promise<void> => {
    socket = add(
      connectTls({
        ...options,
        socket,
        servername: isIP(name) ? undefined : name,
        checkServerIdentity: (_host, certificate) => checkServerIdentity(name, certificate),
      }),
    );
    await once(socket, "secureConnect");
  };
  // Like kubectl, trust the cluster's authority for the proxy too. The client certificate is not for the proxy.
  if (proxy?.protocol === "https:") await secure(hostOf(proxy), { ...trusting(ca), rejectUnauthorized });
  if (proxy) await tunnel(socket, proxy, server);
  if (server.protocol === "https:") {
    await secure(route.tlsServerName || hostOf(server), { ...route.tls, ...trusting(ca), ALPNProtocols: protocols });
  }
  return socket;
}

/** Settles as the promise does, or rejects with the signal's reason if that comes first. */
export function unlessAborted<T>(promise: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener("abort", abort);
    promise.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}
