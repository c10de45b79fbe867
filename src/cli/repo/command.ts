import { type Command, Option } from "commander";
import { choiceFlag, outputFlag, withClusterFlags } from "../flags/shared.ts";
import type { RepoAddFlags, RepoKeyFlags, RepoListFlags } from "./run.ts";

const ADD_EXAMPLES = `
Examples:
  tercet repo add https://git.example.com/shop.git --username ci --password-stdin < token
  tercet repo add git@git.example.com:team/shop.git --ssh-private-key-path ~/.ssh/deploy
  tercet repo add https://charts.example.com --type helm --name example
  tercet repo add https://git.example.com/team/ --template --username ci --password-stdin < token

The repository is contacted from this machine first. If that fails, nothing is stored.`;

const commands = (): Promise<typeof import("./run.ts")> => import("./run.ts");

function defineAdd(repo: Command): void {
  // Argo CD's --proxy and --no-proxy are two settings, which the parser takes for one and its negation.
  const noProxy = new Option("--no-proxy <hosts>", "hosts to reach without that proxy, separated by commas");
  noProxy.negate = false;
  withClusterFlags(repo.command("add <url>"))
    .description("Register a repository and its credentials")
    .addOption(choiceFlag("--type <type>", "the kind of repository", ["git", "helm", "oci"], "git"))
    .option("--name <name>", "a name for it; a Helm repository needs one")
    .option("--project <name>", "let only this project's Applications use it")
    .option("--template", "store credentials for every repository whose URL starts with <url>")
    .option("--username <name>", "the user name for HTTPS")
    .option("--password <secret>", "a password or access token; other users may see it in the process list")
    .addOption(new Option("--password-stdin", "read the password or token from standard input").conflicts("password"))
    .option("--bearer-token <secret>", "a token to send as a bearer token")
    .option("--ssh-private-key-path <file>", "a private key with no passphrase")
    .option("--tls-client-cert-path <file>", "a client certificate, in PEM")
    .option("--tls-client-cert-key-path <file>", "the client certificate's key")
    .option("--github-app-id <id>", "the id of a GitHub App")
    .option("--github-app-installation-id <id>", "its installation (default: looked up)")
    .option("--github-app-private-key-path <file>", "its private key")
    .option("--github-app-enterprise-base-url <url>", "the API of a GitHub Enterprise server")
    .option("--gcp-service-account-key-path <file>", "a Google service account's JSON key")
    .option("--use-azure-workload-identity", "log in to Azure as Tercet's pod; from elsewhere, add --skip-check")
    .option("--azure-service-principal-tenant-id <id>", "the tenant of an Azure service principal")
    .option("--azure-service-principal-client-id <id>", "its client id")
    .option("--azure-service-principal-client-secret <secret>", "its secret")
    .option("--azure-active-directory-endpoint <url>", "where it logs in (default: Azure's public cloud)")
    .option("--enable-lfs", "download the files that lie in Git LFS")
    .option("--enable-oci", "the Helm repository is an OCI registry")
    .option("--insecure-oci-force-http", "reach the OCI registry over plain HTTP")
    .option("--insecure-skip-server-verification", "check neither the TLS certificate nor the SSH host key")
    .option("--insecure-ignore-host-key", "the same")
    .option("--force-http-basic-auth", "send the password without being asked, as Tercet always does")
    .option("--proxy <url>", "an HTTP proxy for this repository")
    .addOption(noProxy)
    .option("--upsert", "replace the settings of a repository that is registered")
    .option("--skip-check", "store it without contacting it, where only the cluster can reach it")
    .addHelpText("after", ADD_EXAMPLES)
    .action(async (url: string, flags: RepoAddFlags) => (await commands()).add(url, flags));
}

export function defineRepo(program: Command): void {
  const repo = program.command("repo").description("Manage the credentials of private repositories");
  defineAdd(repo);
  withClusterFlags(repo.command("list"))
    .description("List repositories and credential templates, without their secrets")
    .addOption(outputFlag("text", "json"))
    .option("--check", "contact each repository, and exit 1 if one fails")
    .addHelpText("after", "\nExample:\n  tercet repo list --check")
    .action(async (flags: RepoListFlags) => (await commands()).list(flags));
  withClusterFlags(repo.command("rm <url>"))
    .description("Forget a repository's credentials; its Applications stay")
    .option("--project <name>", "the project that it was registered for")
    .option("--template", "remove a credential template")
    .addHelpText("after", "\nExample:\n  tercet repo rm https://git.example.com/shop.git")
    .action(async (url: string, flags: RepoKeyFlags) => (await commands()).remove(url, flags));
}
