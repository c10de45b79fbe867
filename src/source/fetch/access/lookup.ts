import {
  displayUrl,
  isFalse,
  isTrue,
  type KubeObject,
  normalizeUrl,
  SECRET_TYPE_LABEL,
  TercetError,
} from "../../../model/index.ts";
import type { RepositoryConfig } from "../../types.ts";
import { sameOrigin, serverOf } from "./url.ts";

export interface GitHubApp {
  readonly id: string;
  /** Looked up by the repository's name where absent. */
  readonly installationId?: string;
  readonly privateKey: string;
  /** The API of a GitHub Enterprise server. */
  readonly baseUrl?: string;
}

/** Credentials that a cloud exchanges for a token. */
export type CloudLogin =
  | { readonly kind: "google"; readonly key: string }
  | { readonly kind: "azure-workload" }
  | {
      readonly kind: "azure-principal";
      readonly tenantId: string;
      readonly clientId: string;
      readonly clientSecret: string;
      readonly authority?: string;
    };

/** How to reach one repository. It holds secrets: never print it. */
export interface RepositoryAccess {
  /** The names of the Secrets that it was read from. Empty for an unregistered repository. */
  readonly secretNames: readonly string[];
  /** It is being tried before it is stored. A Secret with no name stands for it. */
  readonly unsaved?: true;
  readonly type?: string;
  /** A Helm repository's alias. */
  readonly name?: string;
  readonly username?: string;
  readonly password?: string;
  readonly bearerToken?: string;
  readonly sshPrivateKey?: string;
  readonly githubApp?: GitHubApp;
  readonly cloud?: CloudLogin;
  readonly tlsClientCertData?: string;
  readonly tlsClientCertKey?: string;
  /** The PEM certificates that are trusted for this host. */
  readonly ca?: string;
  /** The same for every host, for submodules and redirects. */
  readonly certificates?: RepositoryConfig["certificates"];
  readonly knownHosts?: string;
  /** Skips the checks of TLS certificates and SSH host keys. */
  readonly insecure: boolean;
  readonly proxy?: string;
  readonly noProxy?: string;
  readonly enableLfs?: true;
  readonly enableOCI: boolean;
  readonly insecureOCIForceHttp: boolean;
}

type Fields = Readonly<Record<string, string | undefined>>;

/** A repository or repo-creds Secret, decoded. Empty values are left out. */
export interface RepositorySecret {
  readonly secretName: string;
  readonly secretType: string | undefined;
  readonly normalizedUrl: string;
  readonly fields: Fields;
}

/** A value from a file or a block scalar often ends in a line break. A password keeps its spaces, and a key all of it. */
function tidied(key: string, value: string): string {
  if (key === "password" || key === "username") return value.replace(/(?<![\r\n])[\r\n]+$/, "");
  return value.includes("-----BEGIN ") ? value : value.trim();
}

const decodedSecrets = new WeakMap<KubeObject, RepositorySecret>();

export function readRepositorySecret(secret: KubeObject): RepositorySecret {
  const known = decodedSecrets.get(secret);
  if (known) return known;
  const data = Object.entries((secret.data ?? {}) as Record<string, string | null>);
  const fields: Fields = Object.fromEntries(
    data
      .map(([key, value]) => [key, tidied(key, Buffer.from(value ?? "", "base64").toString())])
      .filter(([, value]) => value),
  );
  const { name = "", labels } = secret.metadata;
  const normalizedUrl = normalizeUrl(fields.url ?? "");
  const read = { secretName: name, secretType: labels?.[SECRET_TYPE_LABEL], normalizedUrl, fields };
  decodedSecrets.set(secret, read);
  return read;
}

const CREDENTIALS = [
  "username",
  "password",
  "bearerToken",
  "sshPrivateKey",
  "tlsClientCertData",
  "githubAppPrivateKey",
  "gcpServiceAccountKey",
  "azureServicePrincipalClientSecret",
];
const NOT_IN_TEMPLATES = new Set(["name", "project", "insecure", "insecureIgnoreHostKey", "enableLfs"]);

/** A template for `https://git.example.com` is a prefix of `https://git.example.com.evil.test` too, but not for it. */
function covers({ normalizedUrl: prefix }: RepositorySecret, url: string): boolean {
  if (!prefix || !url.startsWith(prefix)) return false;
  const namesPath = prefix.replace(/^[a-z]+:\/\//, "").includes("/");
  return namesPath || url === prefix || url[prefix.length] === "/";
}

function secretsFor(url: string, project: string, config: RepositoryConfig): RepositorySecret[] {
  const normalized = normalizeUrl(url);
  const all = config.secrets.map(readRepositorySecret);
  const equal = all.filter((secret) => secret.secretType === "repository" && secret.normalizedUrl === normalized);
  const own = equal.find(({ fields }) => fields.project === project) ?? equal.find(({ fields }) => !fields.project);
  if (own && (CREDENTIALS.some((key) => own.fields[key]) || isTrue(own.fields.useAzureWorkloadIdentity))) return [own];
  const [template] = all
    .filter((secret) => secret.secretType === "repo-creds" && covers(secret, normalized))
    .sort((a, b) => b.normalizedUrl.length - a.normalizedUrl.length);
  return [template, own].filter((secret) => secret !== undefined);
}

function caFor(url: string, certificates: RepositoryConfig["certificates"] = {}): string | undefined {
  const host = serverOf(url)?.host ?? "";
  return Object.hasOwn(certificates, host) ? certificates[host] : undefined;
}

/** In Argo CD's order. Its templates end the names of the ids in `ID`, and its repositories in `Id`. */
function cloudLoginIn(
  fields: Fields,
  usesWorkload: boolean,
  refuse: (problem: string) => never,
): CloudLogin | undefined {
  if (fields.gcpServiceAccountKey) return { kind: "google", key: fields.gcpServiceAccountKey };
  if (usesWorkload) return { kind: "azure-workload" };
  const clientSecret = fields.azureServicePrincipalClientSecret;
  if (!clientSecret) return undefined;
  const id = (key: string): string =>
    fields[`${key}Id`] ?? fields[`${key}ID`] ?? refuse(`has azureServicePrincipalClientSecret but no ${key}Id.`);
  const [clientId, tenantId] = [id("azureServicePrincipalClient"), id("azureServicePrincipalTenant")];
  return { kind: "azure-principal", tenantId, clientId, clientSecret, authority: fields.azureActiveDirectoryEndpoint };
}

/** Finds a URL's credentials as Argo CD does. Throws for a Secret that is faulty. */
export function accessFor(url: string, project: string, config: RepositoryConfig): RepositoryAccess {
  const secrets = secretsFor(url, project, config);
  const secretNames = secrets.flatMap(({ secretName }) => secretName || []);
  const unsaved = secretNames.length < secrets.length || undefined;
  const fields: Fields = Object.fromEntries(
    secrets.flatMap(({ secretType, fields }) =>
      Object.entries(fields).filter(([key]) => secretType === "repository" || !NOT_IN_TEMPLATES.has(key)),
    ),
  );
  const refuse = (problem: string): never => {
    const holder = secretNames.length > 0 ? `Secret ${secretNames.join(" or ")}` : "the repository";
    throw new TercetError(`${displayUrl(url)}: ${holder} ${problem}`);
  };
  const flag = (key: string): boolean => {
    const value = fields[key] ?? "false";
    return isTrue(value) || isFalse(value) ? isTrue(value) : refuse(`must have true or false in ${key}.`);
  };

  if (!fields.tlsClientCertData !== !fields.tlsClientCertKey)
    refuse("needs both tlsClientCertData and tlsClientCertKey.");
  const privateKey = fields.githubAppPrivateKey;
  return {
    secretNames,
    unsaved,
    type: fields.type,
    name: fields.name,
    username: fields.username,
    password: fields.password,
    bearerToken: fields.bearerToken,
    sshPrivateKey: fields.sshPrivateKey,
    githubApp: privateKey
      ? {
          id: fields.githubAppID ?? refuse("has githubAppPrivateKey but no githubAppID."),
          installationId: fields.githubAppInstallationID?.replace(/^0$/, "") || undefined,
          privateKey,
          baseUrl: fields.githubAppEnterpriseBaseUrl,
        }
      : undefined,
    cloud: cloudLoginIn(fields, flag("useAzureWorkloadIdentity"), refuse),
    tlsClientCertData: fields.tlsClientCertData,
    tlsClientCertKey: fields.tlsClientCertKey,
    ca: caFor(url, config.certificates),
    certificates: config.certificates,
    knownHosts: config.knownHosts,
    insecure: flag("insecure") || flag("insecureIgnoreHostKey"),
    proxy: fields.proxy,
    noProxy: fields.noProxy,
    enableLfs: flag("enableLfs") || undefined,
    enableOCI: flag("enableOCI"),
    insecureOCIForceHttp: flag("insecureOCIForceHttp"),
  };
}

/** The access for a URL that a repository leads to, by a redirect or a submodule. Another origin gets no credentials. */
export function accessFrom(url: string, access: RepositoryAccess, target: string): RepositoryAccess {
  if (sameOrigin(url, target)) return access;
  const { certificates, knownHosts, proxy, noProxy } = access;
  return { ...accessFor(target, "", { secrets: [], certificates, knownHosts }), proxy, noProxy };
}

/** The `Authorization` header for a password or a bearer token. */
export function authorizationOf(
  access: Pick<RepositoryAccess, "username" | "password" | "bearerToken">,
): string | undefined {
  const { username, password, bearerToken } = access;
  if (bearerToken && !password) return `Bearer ${bearerToken.replace(/\s/g, "")}`;
  if (!username && !password) return undefined;
  return `Basic ${Buffer.from(`${username || "x-access-token"}:${password ?? ""}`).toString("base64")}`;
}

/** Removes credentials from what a program or a server said. */
export function withoutSecrets(text: string, access: RepositoryAccess): string {
  return [authorizationOf(access)?.split(" ")[1], access.password, access.bearerToken]
    .flatMap((secret) => (secret ? [secret, encodeURIComponent(secret)] : []))
    .reduce((rest, secret) => rest.replaceAll(secret, "***"), text)
    .replace(/(:\/\/)[^\s/]*:[^\s/]*@/g, "$1");
}
