import { request } from "node:http";
import { BlockList, isIP, type Socket } from "node:net";
import { unescape } from "node:querystring";
import { TercetError } from "../../model/index.ts";
import { basicAuthorization, hostOf, isLoopback, portOf } from "../connection.ts";

const SCHEMES = ["http:", "https:", "socks5:", "socks5h:"];

/** The proxy for a server: the configured one, else the environment's by Go's rules, which exempt loopback. */
export function proxyFor(server: URL, configured: string | undefined, env: NodeJS.ProcessEnv): URL | undefined {
  if (configured) return parseProxy(configured, "proxy-url");
  const variable = server.protocol === "https:" ? "HTTPS_PROXY" : "HTTP_PROXY";
  const proxy = env[variable] || env[variable.toLowerCase()];
  const exemptions = (env.NO_PROXY || env.no_proxy || "").toLowerCase().split(",");
  if (!proxy || isLoopback(server) || exemptions.some((rule) => exempts(rule.trim(), server))) return undefined;
  return parseProxy(proxy.includes("://") ? proxy : `http://${proxy}`, variable);
}

function parseProxy(text: string, setting: string): URL {
  if (URL.canParse(text) && SCHEMES.includes(new URL(text).protocol)) return new URL(text);
  // The text is not quoted, as it may hold a password.
  throw new TercetError(`${setting} is not a proxy's URL. It must start with http://, https:// or socks5://.`);
}

function exempts(rule: string, server: URL): boolean {
  if (rule === "*") return true;
  const host = hostOf(server);
  const [, network, bits] = /^(.+)\/(\d+)$/.exec(rule) ?? [];
  if (network) return inNetwork(host, network, Number(bits));
  const [, name = rule, port] = isIP(rule) ? [] : (/^\[?(.+?)\]?(?::(\d+))?$/.exec(rule) ?? []);
  if (name === "" || (port && Number(port) !== portOf(server))) return false;
  if (isIP(name)) return inNetwork(host, name, isIP(name) === 4 ? 32 : 128);
  if (isIP(host)) return false;
  const domain = name.replace(/^\*\./, ".");
  return domain.startsWith(".") ? host.endsWith(domain) : host === domain || host.endsWith(`.${domain}`);
}

function inNetwork(host: string, network: string, bits: number): boolean {
  const family = isIP(network);
  if (family === 0 || family !== isIP(host) || bits > (family === 4 ? 32 : 128)) return false;
  const type = family === 4 ? "ipv4" : "ipv6";
  const list = new BlockList();
  list.addSubnet(network, bits, type);
  return list.check(host, type);
}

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
