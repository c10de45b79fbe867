import type { ClusterAudit, ClusterItem, ItemList } from "../../api/index.ts";
import { loadKubeconfig } from "../../cluster/index.ts";
import { printable, TercetError } from "../../model/index.ts";
import { addCluster, auditClusters, listClusters, removeCluster, withOwnSources } from "../../service/index.ts";
import { applicationsInFiles } from "../application-file.ts";
import { Http } from "../client/http.ts";
import { type Server, serverFor } from "../client/login.ts";
import { applicationsNamed, withCluster, withClusterAlone } from "../connect.ts";
import type { OutputFlags } from "../flags/server.ts";
import type { ClusterFlags } from "../flags/shared.ts";
import type { AccountFlag, Pair } from "../flags/values.ts";
import { printedAsData, table } from "../output/data.ts";
import { note, warn } from "../output/terminal.ts";
import { auditText } from "./audit-output.ts";

export interface ClusterAddFlags extends ClusterFlags {
  readonly name?: string;
  readonly targetKubeconfig?: string;
  readonly file?: readonly string[];
  readonly app?: string[];
  readonly allApps?: boolean;
  readonly targetNamespace?: readonly string[];
  readonly clusterResources?: boolean;
  readonly clusterAdmin?: boolean;
  readonly serviceAccount?: AccountFlag;
  readonly systemNamespace: string;
  readonly project?: string;
  readonly label?: readonly Pair[];
  readonly annotation?: readonly Pair[];
  readonly upsert?: boolean;
  readonly print?: boolean;
  readonly dryRun?: boolean;
}

export interface ClusterRemoveFlags extends ClusterFlags {
  readonly force?: boolean;
}

export async function add(context: string, flags: ClusterAddFlags): Promise<void> {
  if (context === "") throw new TercetError("The context's name is empty. Give the one of the cluster to add.");
  const { name, project, clusterResources, clusterAdmin, upsert, serviceAccount, namespace } = flags;
  const namespaces = [...new Set(flags.targetNamespace)];
  if (clusterResources && namespaces.length === 0) {
    throw new TercetError(
      "--cluster-resources widens --target-namespace. Without that, no namespace or scope is barred.",
    );
  }
  const request = {
    connection: await loadKubeconfig({ kubeconfig: flags.targetKubeconfig ?? flags.kubeconfig, context }),
    name,
    defaultName: context,
    account: {
      namespace: serviceAccount?.namespace ?? flags.systemNamespace,
      name: serviceAccount?.name ?? "tercet-manager",
    },
    allApplications: flags.allApps,
    namespaces,
    clusterResources,
    clusterAdmin,
    project,
    labels: Object.fromEntries(flags.label ?? []),
    annotations: Object.fromEntries(flags.annotation ?? []),
    upsert,
    dryRun: flags.print ?? flags.dryRun,
  };
  const given = await applicationsInFiles(flags.file);
  const added = await withClusterAlone(flags, async (local) => {
    const applications = [...given, ...(await applicationsNamed(local, flags.app ?? [], flags))];
    return withOwnSources((sources) => addCluster({ local, namespace, sources }, { ...request, applications }));
  });
  for (const change of added.changes) note(`${request.dryRun ? "would " : ""}${change}`);
  for (const warning of added.warnings) warn(warning);
  process.stdout.write(
    request.dryRun ? added.yaml : `Cluster ${printable(added.name)} (${added.server}) ${added.outcome}\n`,
  );
}

type Listed = Pick<ClusterItem, "name" | "server" | "namespaces" | "clusterResources" | "project" | "labels"> & {
  readonly connection: ClusterItem["connectionState"];
  readonly version?: string;
  readonly applications?: number;
};

async function listedBy(server: Server): Promise<Listed[]> {
  const { items } = await new Http(server).call<ItemList<ClusterItem>>("GET", "/api/v1/clusters");
  return items.map(({ config: _config, connectionState: connection, serverVersion: version, info, ...rest }) => ({
    ...rest,
    connection,
    version,
    applications: info.applicationsCount,
  }));
}

export async function list(flags: OutputFlags): Promise<void> {
  const remote = serverFor(flags);
  const views: readonly Listed[] = await (remote
    ? listedBy(remote)
    : withCluster(flags, (local) => listClusters(local, flags.namespace)));
  if (printedAsData(views, flags.output)) return;
  const rows = views.map(({ name, server, connection, version = "-", applications = "-", namespaces, project = "-" }) =>
    [name, server, connection.status, version, String(applications), namespaces?.join(",") || "all", project].map(
      (cell) => printable(cell),
    ),
  );
  process.stdout.write(table([["NAME", "SERVER", "STATUS", "VERSION", "APPS", "NAMESPACES", "PROJECT"], ...rows]));
  for (const { name, connection } of views) if (connection.status === "Failed") warn(`${name}: ${connection.message}`);
}

export async function remove(called: string, flags: ClusterRemoveFlags): Promise<void> {
  const { name, stranded, account } = await withClusterAlone(flags, (local) =>
    removeCluster(local, flags.namespace, called, flags),
  );
  process.stdout.write(`Cluster ${printable(name)} removed\n`);
  if (stranded.length > 0) warn(`These Applications have lost the cluster's Secret: ${stranded.join(", ")}`);
  note("Nothing on that cluster was touched: what was deployed keeps running, and the credentials stay valid.");
  const [, namespace, accountName] = /^([a-z\d-]+)\/([a-z\d.-]+)$/.exec(account ?? "") ?? [];
  if (!accountName) return;
  note(`The account ${account} stays, with its token and its roles, named tercet:${namespace}:${accountName}. To revoke the token, run there:
  kubectl -n ${namespace} delete secret ${accountName}-long-lived-token`);
}

const EXIT_CODES = { Least: 0, Excessive: 1, Insufficient: 1, Unknown: 2 };

function printRole({ verdict, problem, role, warnings }: ClusterAudit): void {
  if (problem) throw new TercetError(problem);
  for (const warning of warnings) warn(warning);
  if (role) process.stdout.write(role);
  else note(verdict === "Least" ? "The role is the least already." : "No application needs a role there.");
}

export async function audit(name: string | undefined, flags: OutputFlags): Promise<void> {
  const { namespace, output } = flags;
  if (output === "yaml" && name === undefined) throw new TercetError("A role is for one cluster. Give its name.");
  const audits = await withClusterAlone(flags, (local) =>
    withOwnSources((sources) => auditClusters({ local, namespace, sources }, name)),
  );
  if (output === "json") printedAsData(audits, output);
  else if (output === "yaml") audits.forEach(printRole);
  else if (audits.length > 0) process.stdout.write(audits.map(auditText).join("\n"));
  else note(`No cluster has credentials in the namespace ${namespace}.`);
  process.exitCode = Math.max(0, ...audits.map(({ verdict }) => EXIT_CODES[verdict]));
}
