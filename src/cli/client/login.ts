import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { parseArgs } from "node:util";
import { messageOf, stringAt, TercetError } from "../../model/index.ts";
import { configPath } from "../../platform/index.ts";
import type { ServerFlags } from "../flags/server.ts";
import { DEFAULT_HOME } from "../flags/shared.ts";

/** How to reach a Tercet server. */
export interface Server {
  readonly url: string;
  readonly token?: string;
  readonly insecure?: boolean;
  /** PEM. */
  readonly ca?: string;
  /** How the token is renewed, after `login --sso`. */
  readonly renewal?: Renewal;
}

/** The provider of single sign-on, as a CLI is its client. */
export interface SignOn {
  readonly issuer: string;
  readonly clientId: string;
  /** It is reached through the server, as Dex is, so the server's TLS settings hold for it. */
  readonly behindServer: boolean;
}

interface Renewal extends SignOn {
  readonly refreshToken: string;
}

/** Version 2 added `renewal`. */
const VERSION = 2;

const file = (): string => configPath("login.json");

function readLogin(): (Server & { version?: number }) | undefined {
  try {
    const saved = JSON.parse(readFileSync(file(), "utf8")) as Server;
    if (!URL.canParse(saved.url)) throw new Error("no address");
    return saved;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw new TercetError(`${file()} cannot be read. Run "tercet login" again, or delete that file.`);
  }
}

export function savedLogin(): Server | undefined {
  const saved = readLogin();
  if (!saved) return undefined;
  const { version = 1, ...server } = saved;
  if (version > VERSION)
    throw new TercetError(`${file()} is from a newer Tercet. Run "tercet login" again, or delete that file.`);
  return server;
}

export function saveLogin(server: Server | undefined): void {
  if (!server) return rmSync(file(), { force: true });
  mkdirSync(dirname(file()), { recursive: true, mode: 0o700 });
  const draft = `${file()}.${process.pid}`;
  writeFileSync(draft, `${JSON.stringify({ version: VERSION, ...server }, undefined, 2)}\n`, { mode: 0o600 });
  renameSync(draft, file());
}

/** The flags of `ARGOCD_OPTS` that say where and how to connect. Others are passed over. */
function argocdOptions(): Partial<ServerFlags> {
  const words = (process.env.ARGOCD_OPTS ?? "").match(/(?:[^\s"']|"[^"]*"|'[^']*')+/g) ?? [];
  const [text, truth] = [{ type: "string" }, { type: "boolean" }] as const;
  const { values } = parseArgs({
    args: words.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2")),
    options: {
      server: text,
      "auth-token": text,
      "server-crt": text,
      "grpc-web-root-path": text,
      core: truth,
      insecure: truth,
      plaintext: truth,
    },
    strict: false,
  });
  const isOn = (name: string): boolean => values[name] === true || values[name] === "true";
  return {
    server: stringAt(values, "server"),
    authToken: stringAt(values, "auth-token"),
    serverCrt: stringAt(values, "server-crt"),
    grpcWebRootPath: stringAt(values, "grpc-web-root-path"),
    core: isOn("core"),
    insecure: isOn("insecure"),
    plaintext: isOn("plaintext"),
  };
}

function certificateIn(path: string): string {
  try {
    return readFileSync(path, "utf8");
  } catch (error) {
    throw new TercetError(`Cannot read --server-crt: ${messageOf(error)}`);
  }
}

/** Without a scheme, an address is HTTPS unless it is on loopback, where `tercet serve` speaks plain HTTP. */
export function serverAt(address: string, flags: ServerFlags): Server {
  const options = argocdOptions();
  const certificate = flags.serverCrt ?? options.serverCrt;
  const plain = flags.plaintext || options.plaintext || /^(?:localhost|127\.[\d.]+|\[::1\])(?:[:/]|$)/.test(address);
  const url = /^https?:\/\//.test(address) ? address : `${plain ? "http" : "https"}://${address}`;
  if (!URL.canParse(url) || new URL(url).username)
    throw new TercetError("The server's address must look like tercet.example.com or http://127.0.0.1:8080.");
  const located = new URL(url);
  if (located.pathname === "/") located.pathname = flags.grpcWebRootPath ?? options.grpcWebRootPath ?? "/";
  return {
    url: located.href.replace(/\/+$/, ""),
    token: flags.authToken || options.authToken || process.env.ARGOCD_AUTH_TOKEN || undefined,
    insecure: flags.insecure || options.insecure || undefined,
    ca: certificate === undefined ? undefined : certificateIn(certificate),
  };
}

/** The server that a command works through; nothing where it uses the kubeconfig. A saved token goes only to its own server. */
export function serverFor(flags: ServerFlags): Server | undefined {
  const direct = flags.core || flags.kubeconfig !== undefined || flags.context !== undefined;
  if (direct && flags.server !== undefined)
    throw new TercetError("Give --server, or --core, --kubeconfig or --context, but not both.");
  const options = argocdOptions();
  if (direct || (options.core && flags.server === undefined)) return undefined;
  const saved = savedLogin();
  const address = flags.server || options.server || process.env.ARGOCD_SERVER || saved?.url;
  // Neither a token nor a namespace may be passed over: the command would reach another application than was meant.
  if (!address && flags.authToken !== undefined)
    throw new TercetError("--auth-token is for a server. Name one with --server or ARGOCD_SERVER.");
  if (!address) return undefined;
  if (flags.namespace && flags.namespace !== DEFAULT_HOME) {
    throw new TercetError(
      "A server has its own home namespace, so -n has no effect there. Name an Application's namespace with -N, or use the kubeconfig with --core.",
    );
  }
  const given = serverAt(address, flags);
  const isSaved = saved && [given.url, given.url.replace(/^http:/, "https:")].includes(saved.url);
  if (!isSaved) return given;
  const { token = saved.token, insecure = saved.insecure, ca = saved.ca } = given;
  return { url: saved.url, token, insecure, ca, renewal: given.token ? undefined : saved.renewal };
}
