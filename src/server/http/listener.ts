import { once } from "node:events";
import { createServer as createHttpServer, type IncomingMessage, type ServerResponse } from "node:http";
import {
  constants,
  createServer as createHttp2Server,
  type Http2Server,
  type Http2ServerRequest,
  type Http2ServerResponse,
} from "node:http2";
import { type AddressInfo, createServer, type Socket } from "node:net";
import { createServer as createTlsServer, type Server as TlsServer, type TLSSocket } from "node:tls";
import { messageOf, TercetError } from "../../model/index.ts";

/** Whether a host name or address, with or without brackets, is this machine's own. */
export const isLoopback = (host: string): boolean => /^(?:localhost|127(?:\.\d{1,3}){3}|::1|\[::1\])$/i.test(host);

export interface Listening {
  readonly url: string;
  close(): Promise<void>;
}

export type Handler = (
  request: IncomingMessage | Http2ServerRequest,
  response: ServerResponse | Http2ServerResponse,
) => void;

export interface Certificate {
  readonly cert: string;
  readonly key: string;
}

const TLS_HANDSHAKE = 22;
const HTTP2_START = "PRI";
const FIRST_BYTES_MS = 30_000;
/** How long a request may take to arrive. */
const REQUEST_MS = 300_000;
const IDLE_SESSION_MS = 3_600_000;
/** Probes speak plain HTTP, also on a port that serves TLS. */
const PLAIN_PATHS = /^\/(?:healthz|readyz)(?:\?|$)/;

export interface Address {
  readonly host: string;
  readonly port: number;
}

/** Browsers keep to HTTP/1.1, which comes first. A gRPC client offers only HTTP/2. */
function secureServer(certificate: Certificate, onSocket: (socket: TLSSocket) => void): TlsServer {
  try {
    return createTlsServer({ ...certificate, ALPNProtocols: ["http/1.1", "h2"] }, onSocket);
  } catch (error) {
    throw new TercetError(
      `The TLS certificate cannot be used: ${messageOf(error)}. Mend tls.crt and tls.key in the Secret argocd-server-tls, or else in argocd-secret.`,
    );
  }
}

function http2Server(handler: Handler): Http2Server {
  // A reply counts against the memory until it is sent, and a list of applications may be large.
  const server = createHttp2Server({ maxSessionMemory: 256, settings: { maxConcurrentStreams: 250 } }, handler);
  // The argocd CLI cannot connect again, and keeps its connection while it waits at a prompt. Open streams go on.
  server.on("session", (session) => session.setTimeout(IDLE_SESSION_MS, () => session.close()));
  return server.on("stream", (stream) => {
    const timer = setTimeout(() => stream.state.remoteClose || stream.close(constants.NGHTTP2_CANCEL), REQUEST_MS);
    stream.once("close", () => clearTimeout(timer));
  });
}

/** Gives a connection's first bytes, and leaves them to be read. */
function peek(socket: Socket, onBytes: (first: Buffer) => void, before = Buffer.alloc(0)): void {
  socket.once("data", (chunk: Buffer) => {
    const first = Buffer.concat([before, chunk]);
    if (first.length < HTTP2_START.length) return peek(socket, onBytes, first);
    socket.pause().unshift(first);
    onBytes(first);
  });
}

/** Serves HTTP/1.1 and HTTP/2 on one port. With a certificate, plain requests other than probes are redirected to HTTPS. */
export async function listen(
  handler: Handler,
  { host, port, flag = "--listen" }: Address & { readonly flag?: string },
  certificate?: Certificate,
): Promise<Listening & { renew(certificate: Certificate): void }> {
  const serve: Handler = (request, response) => {
    const { socket, url = "", headers } = request;
    if (!certificate || (socket as TLSSocket).encrypted || PLAIN_PATHS.test(url)) return handler(request, response);
    const authority = encodeURI(String(headers[":authority"] ?? headers.host ?? host)).replace(/%5B(.*)%5D/, "[$1]");
    response.writeHead(307, { location: `https://${authority}${url}` }).end();
  };
  const [http1, http2] = [createHttpServer({ requestTimeout: REQUEST_MS }, serve), http2Server(serve)];
  // It enforces its request timeouts only once it counts as listening.
  http1.emit("listening");
  const secure =
    certificate &&
    secureServer(certificate, (socket) => (socket.alpnProtocol === "h2" ? http2 : http1).emit("connection", socket));
  secure?.on("tlsClientError", (_error, socket) => socket.destroy());
  const server = createServer({ noDelay: true }, (socket) => {
    const timer = setTimeout(() => socket.destroy(), FIRST_BYTES_MS);
    socket.on("error", () => socket.destroy()).once("close", () => clearTimeout(timer));
    peek(socket, (first) => {
      clearTimeout(timer);
      if (first.indexOf(HTTP2_START) === 0) return void http2.emit("connection", socket);
      (secure && first[0] === TLS_HANDSHAKE ? secure : http1).emit("connection", socket);
      process.nextTick(() => socket.resume());
    });
  });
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
      http1.close();
      for (const socket of sockets) socket.destroy();
      await once(server, "close");
    },
  };
}
