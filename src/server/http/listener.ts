import { once } from "node:events";
import { createServer as createHttpServer, type RequestListener } from "node:http";
import { createServer as createHttpsServer, type Server as HttpsServer } from "node:https";
import { type AddressInfo, createServer, type Socket } from "node:net";
import { messageOf, TercetError } from "../../model/index.ts";

/** Whether a host name or address, with or without brackets, is this machine's own. */
export const isLoopback = (host: string): boolean => /^(?:localhost|127(?:\.\d{1,3}){3}|::1|\[::1\])$/i.test(host);

export interface Listening {
  readonly url: string;
  close(): Promise<void>;
}

export interface Certificate {
  readonly cert: string;
  readonly key: string;
}

const TLS_HANDSHAKE = 22;
const FIRST_BYTE_MS = 30_000;
/** Probes speak plain HTTP, also on a port that serves TLS. */
const PLAIN_PATHS = /^\/(?:healthz|readyz)(?:\?|$)/;

export interface Address {
  readonly host: string;
  readonly port: number;
}

function secureServer(certificate: Certificate, handler: RequestListener): HttpsServer {
  try {
    return createHttpsServer(certificate, handler);
  } catch (error) {
    throw new TercetError(
      `The TLS certificate cannot be used: ${messageOf(error)}. Mend tls.crt and tls.key in the Secret argocd-server-tls, or else in argocd-secret.`,
    );
  }
}

/** Serves on one port. With a certificate, plain requests other than probes are redirected to HTTPS. */
export async function listen(
  handler: RequestListener,
  { host, port, flag = "--listen" }: Address & { readonly flag?: string },
  certificate?: Certificate,
): Promise<Listening & { renew(certificate: Certificate): void }> {
  const plain = createHttpServer((request, response) => {
    if (!certificate || PLAIN_PATHS.test(request.url ?? "")) return handler(request, response);
    const authority = encodeURI(request.headers.host ?? host).replace(/%5B(.*)%5D/, "[$1]");
    response.writeHead(307, { location: `https://${authority}${request.url}` }).end();
  });
  const secure = certificate && secureServer(certificate, handler);
  const sort = (socket: Socket): void => {
    socket.on("error", () => socket.destroy()).setTimeout(FIRST_BYTE_MS, () => socket.destroy());
    socket.once("data", (first: Buffer) => {
      socket.setTimeout(0).pause().unshift(first);
      (first[0] === TLS_HANDSHAKE ? secure : plain)?.emit("connection", socket);
      process.nextTick(() => socket.resume());
    });
  };
  const server = secure ? createServer(sort) : plain;
  // The servers behind the sorter enforce their request timeouts only once they count as listening.
  if (secure) for (const inner of [plain, secure]) inner.emit("listening");
  const sockets = new Set<Socket>();
  server.on("connection", (socket: Socket) => sockets.add(socket.once("close", () => sockets.delete(socket))));
  try {
    await once(server.listen(port, host), "listening");
  } catch (error) {
    throw new TercetError(
      `Cannot listen on ${host}:${port}: ${messageOf(error)}. Choose another address with ${flag}.`,
    );
  }
  return {
    url: `${secure ? "https" : "http"}://${host.includes(":") ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`,
    renew: (renewed) => secure?.setSecureContext(renewed),
    async close() {
      server.close();
      for (const socket of sockets) socket.destroy();
      await once(server, "close");
    },
  };
}
