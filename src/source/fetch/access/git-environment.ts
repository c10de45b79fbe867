import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { isIP } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { displayUrl, TercetError } from "../../../model/index.ts";
import { shellQuoted } from "../../../platform/index.ts";
import { checkAddress, checkProxy, type Resolver } from "./address.ts";
import { withCloudToken } from "./cloud-token.ts";
import { withAppToken } from "./github-app.ts";
import { authorizationOf, type RepositoryAccess, withoutSecrets } from "./lookup.ts";
import { type GitLocation, parseGitUrl } from "./url.ts";

export type Environment = Record<string, string | undefined>;

export interface GitPolicy {
  /** Lets git use the `file` transport. */
  readonly allowLocalRepos: boolean;
  /** Lets git use the user's own configuration, credential helpers and SSH agent. */
  readonly ambientCredentials: boolean;
  readonly resolver?: Resolver;
  /** The URL that gets the Authorization header, in place of the whole origin. */
  readonly authorizes?: string;
}

interface GitEnvironment {
  readonly env: Environment;
  /** Removes this environment's credentials from what a program said. */
  readonly redact: (text: string) => string;
}

type Config = Record<string, string | undefined>;
type WriteSecret = (name: string, content: string) => Promise<string>;

/** For a git that only reads a mirror: no configuration but Tercet's, and messages in English. */
export const ISOLATED_GIT: Environment = {
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_NO_REPLACE_OBJECTS: "1",
  LC_ALL: "C",
};

const NETWORK_VARIABLE = /^(?:(?:https?|all|no)_proxy|SSL_CERT_(?:FILE|DIR)|GIT_SSL_CA(?:INFO|PATH))$/i;
// The others, such as GIT_DIR inside a hook, would point git at the user's own repository.
const USERS_GIT_VARIABLE = /^GIT_(?:CONFIG_|SSH|SSL_|ASKPASS|HTTP_|PROXY_|EXEC_PATH)/;

function inherited({ ambientCredentials }: GitPolicy): Environment {
  const keep = (name: string): boolean =>
    ambientCredentials ? !name.startsWith("GIT_") || USERS_GIT_VARIABLE.test(name) : NETWORK_VARIABLE.test(name);
  const own = Object.fromEntries(Object.entries(process.env).filter(([name]) => keep(name)));
  return { ...own, ...(ambientCredentials ? { LC_ALL: "C" } : ISOLATED_GIT) };
}

/** Configuration travels in the environment, where other users cannot read it, and never in arguments. */
function withConfig(env: Environment, config: Config): Environment {
  const result = { ...env };
  let count = Number(env.GIT_CONFIG_COUNT) || 0;
  for (const [key, value] of Object.entries(config)) {
    if (value === undefined) continue;
    result[`GIT_CONFIG_KEY_${count}`] = key;
    result[`GIT_CONFIG_VALUE_${count++}`] = value;
  }
  return { ...result, GIT_CONFIG_COUNT: String(count) };
}

async function httpConfig(
  location: GitLocation,
  access: RepositoryAccess,
  addresses: readonly string[],
  write: WriteSecret,
  authorizes?: string,
): Promise<Config> {
  const { ca, tlsClientCertData, tlsClientCertKey, insecure, proxy } = access;
  const origin = `http.${new URL(location.url).origin}/`;
  const authorization = authorizationOf(access);
  const pinned = addresses.map((address) => (isIP(address) === 6 ? `[${address}]` : address)).join(",");
  return {
    [`${authorizes ? `http.${authorizes}` : origin}.extraHeader`]: authorization && `Authorization: ${authorization}`,
    [`${origin}.sslCAInfo`]: ca && (await write("ca.pem", ca)),
    [`${origin}.sslCert`]: tlsClientCertData && (await write("client.pem", tlsClientCertData)),
    [`${origin}.sslKey`]: tlsClientCertKey && (await write("client.key", tlsClientCertKey)),
    [`${origin}.sslVerify`]: insecure ? "false" : undefined,
    "http.proxy": proxy,
    "http.curloptResolve": pinned && !isIP(location.host) ? `${location.host}:${location.port}:${pinned}` : undefined,
  };
}

async function sshCommand(access: RepositoryAccess, policy: GitPolicy, write: WriteSecret): Promise<string> {
  const { sshPrivateKey, knownHosts, insecure } = access;
  const knownFiles = [knownHosts ? `"${await write("known_hosts", knownHosts)}"` : "/dev/null"];
  if (policy.ambientCredentials) knownFiles.push("~/.ssh/known_hosts");
  const options = {
    IdentityFile: sshPrivateKey ? `"${await write("identity", sshPrivateKey)}"` : "none",
    IdentitiesOnly: "yes",
    IdentityAgent: "none",
    BatchMode: "yes",
    UserKnownHostsFile: insecure ? "/dev/null" : knownFiles.join(" "),
    GlobalKnownHostsFile: "/dev/null",
    StrictHostKeyChecking: insecure ? "no" : "yes",
    UpdateHostKeys: "no",
    ServerAliveInterval: "20",
  };
  return `ssh -F /dev/null ${Object.entries(options)
    .map(([name, value]) => `-o ${shellQuoted(`${name}=${value}`)}`)
    .join(" ")}`;
}

async function environmentFor(
  location: GitLocation,
  access: RepositoryAccess,
  policy: GitPolicy,
  write: WriteSecret,
): Promise<Environment> {
  const { transport, host, url } = location;
  if (access.proxy && (transport === "ssh" || transport === "git")) {
    throw new TercetError(
      `${displayUrl(url)}: Tercet supports the key proxy only for HTTP and HTTPS. Remove it, or use an HTTPS URL.`,
    );
  }
  await checkProxy(access.proxy, policy.resolver);
  const addresses = transport === "file" ? [] : await checkAddress(host, policy.resolver);
  const env: Environment = {
    ...inherited(policy),
    GIT_TERMINAL_PROMPT: "0",
    GIT_ALLOW_PROTOCOL: `https:http:ssh:git${policy.allowLocalRepos ? ":file" : ""}`,
  };
  // Git would ask again, and a name that has just had no address could then give a refused one.
  const mayHaveProxy =
    policy.ambientCredentials || access.proxy || Object.keys(env).some((name) => /^(?:https?|all)_proxy$/i.test(name));
  if (transport.startsWith("http") && addresses.length === 0 && !mayHaveProxy)
    throw new TercetError(`${displayUrl(url)} cannot be reached: ${host} is not a known host. Check the URL.`);
  if (access.ca) env.GIT_SSL_CAINFO = undefined;
  if (access.proxy) env.no_proxy = env.NO_PROXY = access.noProxy?.replace(/(^|,)\s*\*\./g, "$1.");
  if (transport === "ssh" && (!policy.ambientCredentials || access.sshPrivateKey)) {
    Object.assign(env, { GIT_SSH_COMMAND: await sshCommand(access, policy, write), GIT_SSH_VARIANT: "ssh" });
  }
  return withConfig(env, {
    "core.hooksPath": "/dev/null",
    // git would carry headers and client certificates to wherever a redirect leads.
    "http.followRedirects": "false",
    ...(transport.startsWith("http") ? await httpConfig(location, access, addresses, write, policy.authorizes) : {}),
  });
}

/** With the short-lived token of a GitHub App or a cloud, where the Secret names one. */
export async function withGitToken(url: string, stored: RepositoryAccess): Promise<RepositoryAccess> {
  if (!parseGitUrl(url).transport.startsWith("http")) return stored;
  return withCloudToken(url, await withAppToken(url, stored), "git");
}

/**
 * Calls `use` with the environment in which git reaches a repository. Keys and
 * certificates lie in a private folder until it returns.
 */
export async function withGitEnvironment<T>(
  url: string,
  stored: RepositoryAccess,
  policy: GitPolicy,
  use: (environment: GitEnvironment) => Promise<T>,
): Promise<T> {
  const location = parseGitUrl(url);
  const access = await withGitToken(url, stored);
  let folder: string | undefined;
  const write: WriteSecret = async (name, content) => {
    folder ??= await mkdtemp(join(tmpdir(), "tercet-git-"));
    // ssh refuses a key with CRLF, or with no final line break.
    await writeFile(join(folder, name), `${content.replaceAll("\r", "").trim()}\n`, { mode: 0o600 });
    return join(folder, name);
  };
  try {
    const env = await environmentFor(location, access, policy, write);
    return await use({ env, redact: (text) => withoutSecrets(text, access) });
  } finally {
    if (folder) await rm(folder, { recursive: true, force: true });
  }
}
