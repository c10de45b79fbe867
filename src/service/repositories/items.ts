import type { ConnectionState, CredentialTemplateItem, RepositoryItem, RepositoryOptions } from "../../api/index.ts";
import type { Home } from "../../home/index.ts";
import { attempt, displayUrl, isTrue, type KubeObject } from "../../model/index.ts";
import { accessFor, readRepositorySecret } from "../../source/index.ts";
import { type NewRepository, viewOf } from "./store.ts";

export const CREDENTIALS = [
  "password",
  "bearerToken",
  "sshPrivateKey",
  "githubAppPrivateKey",
  "tlsClientCertData",
  "gcpServiceAccountKey",
  "azureServicePrincipalClientSecret",
];
/** These decide who else could read the credentials on their way. */
export const ROUTE = [
  "proxy",
  "insecure",
  "insecureIgnoreHostKey",
  "insecureOCIForceHttp",
  "githubAppEnterpriseBaseUrl",
  "azureActiveDirectoryEndpoint",
];
const OTHERS = [
  "type name username tlsClientCertKey githubAppID githubAppInstallationID enableOCI enableLfs depth noProxy",
  "forceHttpBasicAuth useAzureWorkloadIdentity azureServicePrincipalClientId azureServicePrincipalTenantId",
];
const FIELDS = [...CREDENTIALS, ...ROUTE, ...OTHERS.join(" ").split(" ")];

/** The keys of a Secret, from a request. Argo CD spells some names in two ways, such as enableOCI and enableOci. */
export function fieldsOf(given: object): NewRepository["fields"] {
  const values = new Map(Object.entries(given).map(([name, value]: [string, unknown]) => [name.toLowerCase(), value]));
  const entries = FIELDS.map((name) => {
    const value = values.get(name.toLowerCase());
    const isSet = ["string", "number", "bigint", "boolean"].includes(typeof value) && Boolean(value);
    return [name, isSet ? String(value) : undefined] as const;
  });
  return Object.fromEntries(entries);
}

function optionsOf(secret: KubeObject): RepositoryOptions {
  const { fields } = readRepositorySecret(secret);
  const flag = (name: string): true | undefined => isTrue(fields[name]) || undefined;
  const number = (name: string): number | undefined => Number(fields[name]) || undefined;
  const url = (name: string): string | undefined => fields[name] && displayUrl(fields[name]);
  return {
    enableOCI: flag("enableOCI"),
    enableLfs: flag("enableLfs"),
    forceHttpBasicAuth: flag("forceHttpBasicAuth"),
    insecureOCIForceHttp: flag("insecureOCIForceHttp"),
    proxy: url("proxy"),
    noProxy: fields.noProxy,
    githubAppID: number("githubAppID"),
    githubAppInstallationID: number("githubAppInstallationID"),
    githubAppEnterpriseBaseUrl: url("githubAppEnterpriseBaseUrl"),
    useAzureWorkloadIdentity: flag("useAzureWorkloadIdentity"),
    depth: number("depth"),
  };
}

export function repositoryItemOf(secret: KubeObject, home: Home, connectionState: ConnectionState): RepositoryItem {
  const { url, type, name, project, insecure, credentials, secret: own } = viewOf(secret);
  const used = attempt(() => accessFor(url, project ?? "", home.repositories).secretNames) ?? [];
  const inheritedCreds = used.some((each) => each !== own) || undefined;
  const flags = { insecure: insecure || undefined, inheritedCreds };
  const { resourceVersion } = secret.metadata;
  return {
    repo: url,
    type,
    name,
    project,
    ...flags,
    ...optionsOf(secret),
    credentials,
    resourceVersion,
    connectionState,
  };
}

export function templateItemOf(secret: KubeObject): CredentialTemplateItem {
  const { url, type, credentials } = viewOf(secret);
  const { username, password } = readRepositorySecret(secret).fields;
  // Without a real password, the name is the token.
  const isName = password !== undefined && password !== "x-oauth-basic";
  return { url, type, username: isName ? username : undefined, ...optionsOf(secret), credentials };
}
