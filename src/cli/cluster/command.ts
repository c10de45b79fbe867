import { type Command, InvalidArgumentError, Option } from "commander";
import { type OutputFlags, withServerFlags } from "../flags/server.ts";
import { outputFlag, withClusterFlags } from "../flags/shared.ts";
import { accountFlag, filled, namespaceFlag, type Pair, repeated } from "../flags/values.ts";
import type { ClusterAddFlags, ClusterRemoveFlags } from "./run.ts";

function pair(text: string): Pair {
  const [, key, value = ""] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (!key) throw new InvalidArgumentError("Write KEY=VALUE.");
  return [key, value];
}

const ADD_EXAMPLES = `
Examples:
  tercet cluster add prod -f shop.yaml                The least that this application needs
  tercet cluster add prod --target-namespace shop     Everything in one namespace
  tercet cluster add prod --all-apps --upsert         Fit the role to today's applications
  tercet cluster add prod -f shop.yaml --print        Show the account and its role, and change nothing

<context> is the cluster to add. --context and --namespace say where Tercet runs, which is where the token is stored.`;

const AUDIT_EXAMPLES = `
Examples:
  tercet cluster audit
  tercet cluster audit prod -o yaml > role.yaml       Only the role to swap in

Changes nothing. Exits with 0 if the rights are exactly those needed, 1 if they are not, and 2 if that is unknown.`;

const commands = (): Promise<typeof import("./run.ts")> => import("./run.ts");

function defineAdd(cluster: Command): void {
  withClusterFlags(cluster.command("add <context>"))
    .description("Create a service account on a cluster, with no more rights than asked for, and register it")
    .option("--name <name>", "the cluster's name in destinations (default: the context's)", filled)
    .option("--target-kubeconfig <file>", "the kubeconfig that has <context>, if it is another one", filled)
    .option("-f, --file <file>", "derive the role from the Applications in a file (repeatable)", repeated(filled))
    .option("--app <name>", "derive it from an Application in the cluster (repeatable)", repeated(filled))
    .option("--all-apps", "derive it from every Application that has this destination")
    .option(
      "--target-namespace <name>",
      "deploy only here; with no applications given, allow everything here (repeatable)",
      repeated(namespaceFlag),
    )
    .option("--cluster-resources", "with --target-namespace, let applications have cluster-scoped objects too")
    .addOption(new Option("--cluster-admin", "allow everything, everywhere").conflicts(["file", "app", "allApps"]))
    .option("--service-account <name>", "the account, as NAME or NAMESPACE/NAME (default: tercet-manager)", accountFlag)
    .option("--system-namespace <name>", "the account's namespace", namespaceFlag, "kube-system")
    .option("--project <name>", "the project that the cluster belongs to", filled)
    .option("--label <key=value>", "a label for the cluster (repeatable)", repeated(pair))
    .option("--annotation <key=value>", "an annotation for the cluster (repeatable)", repeated(pair))
    .option("--upsert", "replace the settings and the role of a cluster that is registered")
    .option("--print", "print what the cluster would get, and change nothing")
    .option("--dry-run", "the same")
    .addHelpText("after", ADD_EXAMPLES)
    .action(async (context: string, flags: ClusterAddFlags) => (await commands()).add(context, flags));
}

export function defineCluster(program: Command): void {
  const cluster = program.command("cluster").description("Register destination clusters, and audit their rights");
  defineAdd(cluster);
  withServerFlags(cluster.command("list"))
    .description("List the clusters, with their connection state and version")
    .addOption(outputFlag("text", "json"))
    .addHelpText(
      "after",
      "\nExample:\n  tercet cluster list -o json\n\nWith a kubeconfig each is contacted from this machine. A server tells what it last saw.",
    )
    .action(async (flags: OutputFlags) => (await commands()).list(flags));
  withClusterFlags(cluster.command("rm <name>"))
    .description("Forget a cluster, by name or address; nothing on it is touched")
    .option("--force", "even while Applications deploy to it")
    .addHelpText("after", "\nExample:\n  tercet cluster rm staging")
    .action(async (name: string, flags: ClusterRemoveFlags) => (await commands()).remove(name, flags));
  withClusterFlags(cluster.command("audit [name]"))
    .description("Compare what a cluster's credentials may do with what its applications need")
    .addOption(outputFlag("text", "json", "yaml"))
    .addHelpText("after", AUDIT_EXAMPLES)
    .action(async (name: string | undefined, flags: OutputFlags) => (await commands()).audit(name, flags));
}
