import { attempt, displayUrl, normalizeUrl, TercetError, withoutFinalSlashes } from "../../../model/index.ts";

/** Where a Git URL leads. */
export interface GitLocation {
  readonly transport: "https" | "http" | "ssh" | "git" | "file";
  /** The URL to give to git: it holds no password, and cannot be read as an option or as another transport. */
  readonly url: string;
  /** Empty for a local repository. An IPv6 address has no brackets. */
  readonly host: string;
  readonly port: number;
  /** Credentials that were written in an HTTP URL. */
  readonly login?: { readonly username: string; readonly password: string };
}

const PORTS = { https: 443, http: 80, ssh: 22, git: 9418 };
const USER_AND_HOST = String.raw`(?:\w[\w.+@-]*@)?(\w[\w.-]*|\[[\da-fA-F:.]+\])`;
const WITH_SCHEME = new RegExp(String.raw`^(ssh|git)://${USER_AND_HOST}(?::(\d{1,5}))?/[^-]`);
const SCP_LIKE = new RegExp(`^${USER_AND_HOST}:(?!//)[^:-]`);

const withoutBrackets = (host: string): string => host.replace(/^\[|\]$/g, "").toLowerCase();

const decoded = (text: string): string => attempt(() => decodeURIComponent(text)) ?? text;

function httpLocation(text: string): GitLocation | undefined {
  if (!URL.canParse(text)) return undefined;
  const url = new URL(text);
  const transport = url.protocol === "https:" ? "https" : "http";
  const [username, password] = [decoded(url.username), decoded(url.password)];
  return {
    transport,
    url: url.origin + url.pathname + url.search,
    host: withoutBrackets(url.hostname),
    port: Number(url.port || PORTS[transport]),
    login: username || password ? { username, password } : undefined,
  };
}

/** Nothing for text that is no URL of an allowed transport. */
export function locationOf(text: string): GitLocation | undefined {
  const url = text.trim();
  if (/\p{Cc}/u.test(url)) return undefined;
  if (/^https?:\/\//i.test(url)) return httpLocation(url);
  if (/^(?:file:\/\/(?:localhost)?)?\//.test(url)) return { transport: "file", url, host: "", port: 0 };
  const [, scheme, host, port] = WITH_SCHEME.exec(url) ?? [];
  if (host && (scheme === "ssh" || scheme === "git")) {
    return { transport: scheme, url, host: withoutBrackets(host), port: Number(port ?? PORTS[scheme]) };
  }
  const [, scpHost] = SCP_LIKE.exec(url) ?? [];
  return scpHost ? { transport: "ssh", url, host: withoutBrackets(scpHost), port: PORTS.ssh } : undefined;
}

export function parseGitUrl(url: string): GitLocation {
  const location = locationOf(url);
  if (location) return location;
  throw new TercetError(
    `${JSON.stringify(displayUrl(url))} is not a Git URL that Tercet takes. ` +
      "Write https://host/path, ssh://user@host/path, user@host:path or file:///path.",
  );
}

/** Also takes a registry, written with `oci://` or with no scheme. */
export const serverOf = (url: string): GitLocation | undefined =>
  locationOf(url.trim().replace(/^oci:\/\/|^(?=(?:[\w.-]+|\[[\da-f:]+\])(?::\d+)?(?:\/|$))/i, "https://"));

/** Whether two URLs have the same transport, host and port, so that credentials for one may go to the other. */
export function sameOrigin(a: string, b: string): boolean {
  const [one, other] = [serverOf(a), serverOf(b)];
  if (!one || !other) return false;
  return one.transport === other.transport && one.host === other.host && one.port === other.port;
}

function pathOf({ url }: GitLocation): string {
  const path = decoded(url.replace(/^\w+:\/\/[^/]*|^[^/]*:|[?#].*/g, "")).toLowerCase();
  return withoutFinalSlashes(withoutFinalSlashes(path).replace(/\.git$/, "")).replace(/^\/+/, "");
}

/** Whether two URLs name one repository, also where one is an SSH clone's and the other an HTTPS source's. */
export function sameRepository(a: string, b: string): boolean {
  const [one, other] = [locationOf(a), locationOf(b)];
  if (!one || !other) return normalizeUrl(a) === normalizeUrl(b);
  const samePort = one.transport !== other.transport || one.port === other.port;
  return one.host === other.host && samePort && pathOf(one) === pathOf(other);
}
