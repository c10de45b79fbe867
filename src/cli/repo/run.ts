import { displayUrl, TercetError } from "../../model/index.ts";
import { type NewRepository, Repositories, type RepositoryView } from "../../service/index.ts";
import { readInput } from "../application-file.ts";
import { withClusterAlone } from "../connect.ts";
import type { ClusterFlags } from "../flags/shared.ts";
import { printableTable, printedAsData } from "../output/data.ts";

export interface RepoKeyFlags extends ClusterFlags {
  readonly project?: string;
  readonly template?: boolean;
}

export interface RepoAddFlags extends RepoKeyFlags {
  readonly type: string;
  readonly name?: string;
  readonly username?: string;
  readonly password?: string;
  readonly passwordStdin?: boolean;
  readonly bearerToken?: string;
  readonly sshPrivateKeyPath?: string;
  readonly tlsClientCertPath?: string;
  readonly tlsClientCertKeyPath?: string;
  readonly githubAppId?: string;
  readonly githubAppInstallationId?: string;
  readonly githubAppPrivateKeyPath?: string;
  readonly githubAppEnterpriseBaseUrl?: string;
  readonly gcpServiceAccountKeyPath?: string;
  readonly useAzureWorkloadIdentity?: boolean;
  readonly azureServicePrincipalTenantId?: string;
  readonly azureServicePrincipalClientId?: string;
  readonly azureServicePrincipalClientSecret?: string;
  readonly azureActiveDirectoryEndpoint?: string;
  readonly enableLfs?: boolean;
  readonly enableOci?: boolean;
  readonly insecureOciForceHttp?: boolean;
  readonly insecureSkipServerVerification?: boolean;
  readonly insecureIgnoreHostKey?: boolean;
  readonly forceHttpBasicAuth?: boolean;
  readonly proxy?: string;
  readonly noProxy?: string;
  readonly upsert?: boolean;
  readonly skipCheck?: boolean;
}

export interface RepoListFlags extends ClusterFlags {
  readonly output: "text" | "json";
  readonly check?: boolean;
}

const withRepositories = <T>(flags: ClusterFlags, work: (repositories: Repositories) => Promise<T>): Promise<T> =>
  withClusterAlone(flags, (cluster) =>
    work(new Repositories(cluster, { namespace: flags.namespace, allowLocalRepos: true })),
  );

const subject = (url: string, { template }: RepoKeyFlags): string =>
  `${template ? "Credential template" : "Repository"} ${displayUrl(url)}`;

async function textOf(path: string | undefined): Promise<string | undefined> {
  if (path === undefined) return undefined;
  const text = (await readInput(path)).toString();
  if (text.trim()) return text;
  throw new TercetError(`${path === "-" ? "Standard input" : path} is empty. It should hold the credential.`);
}

async function fieldsFrom(flags: RepoAddFlags): Promise<NewRepository["fields"]> {
  const truth = (flag: boolean | undefined): string | undefined => (flag ? "true" : undefined);
  return {
    type: flags.type,
    name: flags.name,
    username: flags.username,
    password: flags.passwordStdin ? (await textOf("-"))?.replace(/[\r\n]+$/, "") : flags.password,
    bearerToken: flags.bearerToken,
    sshPrivateKey: await textOf(flags.sshPrivateKeyPath),
    tlsClientCertData: await textOf(flags.tlsClientCertPath),
    tlsClientCertKey: await textOf(flags.tlsClientCertKeyPath),
    githubAppID: flags.githubAppId,
    githubAppInstallationID: flags.githubAppInstallationId,
    githubAppPrivateKey: await textOf(flags.githubAppPrivateKeyPath),
    githubAppEnterpriseBaseUrl: flags.githubAppEnterpriseBaseUrl,
    gcpServiceAccountKey: await textOf(flags.gcpServiceAccountKeyPath),
    useAzureWorkloadIdentity: truth(flags.useAzureWorkloadIdentity),
    azureServicePrincipalTenantId: flags.azureServicePrincipalTenantId,
    azureServicePrincipalClientId: flags.azureServicePrincipalClientId,
    azureServicePrincipalClientSecret: flags.azureServicePrincipalClientSecret,
    azureActiveDirectoryEndpoint: flags.azureActiveDirectoryEndpoint,
    enableLfs: truth(flags.enableLfs),
    enableOCI: truth(flags.enableOci),
    insecureOCIForceHttp: truth(flags.insecureOciForceHttp),
    insecure: truth(flags.insecureSkipServerVerification ?? flags.insecureIgnoreHostKey),
    proxy: flags.proxy,
    noProxy: flags.noProxy,
    forceHttpBasicAuth: truth(flags.forceHttpBasicAuth),
  };
}

export async function add(url: string, flags: RepoAddFlags): Promise<void> {
  const { project, template, upsert, skipCheck } = flags;
  const repository = { url, project, template, fields: await fieldsFrom(flags) };
  const outcome = await withRepositories(flags, (repositories) =>
    repositories.add(repository, { upsert, check: !skipCheck }),
  );
  process.stdout.write(`${subject(url, flags)} ${outcome}\n`);
}

export async function remove(url: string, flags: RepoKeyFlags): Promise<void> {
  const { project, template } = flags;
  await withRepositories(flags, (repositories) => repositories.remove({ url, project, template }));
  process.stdout.write(`${subject(url, flags)} removed\n`);
}

function tableOf(views: readonly RepositoryView[], checked: boolean): string {
  return printableTable([
    ["URL", "TYPE", "NAME", "PROJECT", "CREDENTIALS", checked ? "STATUS" : ""],
    ...views.map(({ url, type, template, name = "-", project = "-", credentials, insecure, connection }) => [
      url,
      template ? `${type} template` : type,
      name,
      project,
      insecure ? `${credentials}, insecure` : credentials,
      connection?.status ?? "",
    ]),
  ]);
}

export async function list(flags: RepoListFlags): Promise<void> {
  const { check = false, output } = flags;
  const views = await withRepositories(flags, (repositories) => repositories.list({ check }));
  if (output === "json") printedAsData(views, output);
  else if (views.length > 0) process.stdout.write(tableOf(views, check));
  else process.stderr.write(`No repositories are registered in ${flags.namespace}. Public ones need not be.\n`);
  for (const { connection } of views) {
    if (connection?.status !== "Failed") continue;
    process.stderr.write(`${connection.message}\n`);
    process.exitCode = 1;
  }
}
