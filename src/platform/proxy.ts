import { BlockList, isIP } from "node:net";
import { TercetError } from "../model/index.ts";

/** A URL's host as sockets want it: an IPv6 address has no brackets. */
export const hostOf = (url: URL): string => url.hostname.replace(/^\[|\]$/g, "");

const DEFAULT_PORTS: Readonly<Record<string, number>> = { "http:": 80, "https:": 443 };
const SOCKS_PORT = 1080;

export const portOf = (url: URL): number => Number(url.port) || (DEFAULT_PORTS[url.protocol] ?? SOCKS_PORT);

export const isLoopback = (url: URL): boolean => /^(localhost|127(\.\d+){3}|::1)$/.test(hostOf(url));

const SCHEMES = ["http:", "https:", "socks5:", "socks5h:"];

export interface ProxyOptions {
  /** A cluster's or a repository's own proxy, and the hosts that go round it. */
  readonly proxy?: string;
  readonly noProxy?: string;
  /**
   * Repositories follow curl, as git does, and clusters follow Go, as kubectl does. To curl, lower-case variables come
   * first, spaces part entries too, and `.example.com` also covers `example.com`.
   */
  readonly rules: "go" | "curl";
}

/** The proxy for a server: its own, else the environment's, which is never used for loopback. */
export function proxyFor(server: URL, options: ProxyOptions, env = process.env): URL | undefined {
  const isCurl = options.rules === "curl";
  const variable = (name: string): string | undefined =>
    isCurl ? env[name.toLowerCase()] || env[name] : env[name] || env[name.toLowerCase()];
  const name = server.protocol === "https:" ? "HTTPS_PROXY" : "HTTP_PROXY";
  const proxy = options.proxy || (isLoopback(server) ? undefined : variable(name));
  const list = ((options.proxy ? options.noProxy : variable("NO_PROXY")) ?? "").toLowerCase();
  const exemptions = (isCurl ? list.replace(/(?:^|[\s,]+)(?:\*?\.)?/g, ",") : list).split(",");
  if (!proxy || exemptions.some((rule) => exempts(rule.trim(), server))) return undefined;
  if (options.proxy && !isCurl) return parseProxy(proxy, "proxy-url");
  return parseProxy(proxy.includes("://") ? proxy : `http://${proxy}`, options.proxy ? "The repository's proxy" : name);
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
