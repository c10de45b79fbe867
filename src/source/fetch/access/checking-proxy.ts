import { once } from "node:events";
import { createServer, request } from "node:http";
import { type AddressInfo, connect, type Socket } from "node:net";
import { pipeline } from "node:stream";
import { lookupIn } from "./http.ts";

/** Gives the addresses of a host, or throws if it must not be contacted. */
type Check = (host: string) => Promise<readonly string[]>;

const ignore = (): void => {};

/**
 * Calls `use` with the URL of a proxy on loopback, for a program that goes wherever a server sends it. The proxy connects
 * only to addresses that were checked. Where it has refused one, that refusal is thrown.
 */
export async function withCheckingProxy<T>(check: Check, use: (proxy: string) => Promise<T>): Promise<T> {
  const sockets = new Set<Socket>();
  const kept = (socket: Socket): Socket => {
    sockets.add(socket);
    return socket.on("error", ignore);
  };
  let refusal: unknown;
  async function dial(address: string): Promise<Socket> {
    const { hostname, port, protocol } = new URL(address);
    const addresses = await check(hostname).catch((error: unknown) => Promise.reject((refusal = error)));
    const host = hostname.replace(/^\[|\]$/g, "");
    const socket = kept(
      connect({ host, port: Number(port) || (protocol === "https:" ? 443 : 80), lookup: lookupIn(addresses) }),
    );
    await once(socket, "connect");
    return socket;
  }
  const server = createServer((incoming, response) => {
    const { url = "", method, headers } = incoming;
    const fail = (): void => void response.destroy();
    const forward = (socket: Socket): void => {
      const onward = request(url, { method, headers, createConnection: () => socket }, (reply) =>
        pipeline(reply, response.writeHead(reply.statusCode ?? 502, reply.headers), ignore),
      );
      incoming.pipe(onward.on("error", fail));
    };
    dial(url).then(forward).catch(fail);
  });
  server.on("connection", kept).on("connect", ({ url }, client: Socket) => {
    const tunnel = (socket: Socket): void => {
      client.write("HTTP/1.1 200 OK\r\n\r\n");
      pipeline(client, socket, client, ignore);
    };
    dial(`https://${url}`).then(tunnel, () => client.end("HTTP/1.1 502 Bad Gateway\r\n\r\n"));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  try {
    return await use(`http://127.0.0.1:${(server.address() as AddressInfo).port}`);
  } catch (error) {
    throw refusal ?? error;
  } finally {
    server.close();
    for (const socket of sockets) socket.destroy();
  }
}
