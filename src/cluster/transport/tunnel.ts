import { request } from "node:http";
import type { Socket } from "node:net";
import { unescape } from "node:querystring";
import { hostOf, portOf } from "../../platform/index.ts";
import { basicAuthorization } from "../connection.ts";

/** Asks the proxy at the other end of the socket to connect it to the server. The proxy resolves the name. */
export async function tunnel(socket: Socket, proxy: URL, server: URL): Promise<void> {
  const [userId, password] = [unescape(proxy.username), unescape(proxy.password)];
  if (proxy.protocol.startsWith("socks")) {
    const { SocksClient } = (await import("socks")).default;
    await SocksClient.createConnection({
      command: "connect",
      existing_socket: socket,
      proxy: { type: 5, host: hostOf(proxy), port: portOf(proxy), userId, password },
      destination: { host: hostOf(server), port: portOf(server) },
    }).catch((error: Error) => {
      // The library's error carries its options, and with them the password.
      throw new Error(error.message);
    });
    return;
  }
  const target = `${server.hostname}:${portOf(server)}`;
  const headers = { host: target, ...(userId && { "proxy-authorization": basicAuthorization(userId, password) }) };
  await new Promise<void>((resolve, reject) => {
    request({ method: "CONNECT", path: target, headers, createConnection: () => socket })
      .on("connect", ({ statusCode, statusMessage }) => {
        if (statusCode === 200) resolve();
        else reject(new Error(`the proxy answered ${statusCode} ${statusMessage}`));
      })
      .on("error", reject)
      .end();
  });
}
