import type { ApplicationFilter, ApplicationPage, ApplicationQuery, ApplicationSummary } from "../../api/index.ts";
import { isNewer } from "../../cluster/index.ts";
import {
  type Application,
  automationOf,
  displayUrl,
  freezeOf,
  IN_CLUSTER,
  labelSelector,
  normalizeUrl,
  type ObjectMeta,
  rollbackOf,
  sourcesOf,
} from "../../model/index.ts";
import { isSkipped } from "../../policy/index.ts";
import { revisionsOf } from "../../sync/index.ts";
import { headline } from "../../why/index.ts";
import { perVersion, withoutCredentials, withoutSecretValues } from "../redact.ts";
import { projectOf } from "../caller-access.ts";

export function filterBy(filter: ApplicationFilter): (application: Application) => boolean {
  const { name, appNamespace, projects = [], repo, selector = "" } = filter;
  const selects = labelSelector(selector);
  const plain = (url: string): string => normalizeUrl(displayUrl(url));
  return (application) =>
    (!name || application.metadata.name === name) &&
    (!appNamespace || application.metadata.namespace === appNamespace) &&
    (projects.length === 0 || projects.includes(projectOf(application))) &&
    (!repo || sourcesOf(application.spec).some(({ repoURL }) => plain(repoURL) === plain(repo))) &&
    selects(application.metadata.labels);
}

const order = (a = "", b = ""): number => (a < b ? -1 : Number(a > b));
type Named = { readonly name: string; readonly namespace?: string };
export const byName = (a: Named, b: Named): number => order(a.name, b.name) || order(a.namespace, b.namespace);

const ownSummaryOf = perVersion((application): ApplicationSummary => {
  const { metadata, spec, status, operation } = application;
  const [source] = sourcesOf(spec);
  const { name, server = "", namespace = "" } = spec.destination;
  return withoutCredentials({
    name: metadata.name,
    namespace: metadata.namespace ?? "",
    project: projectOf(application),
    labels: metadata.labels ?? {},
    repoURL: source?.repoURL ?? "",
    path: source?.chart || (source?.path ?? ""),
    targetRevision: source?.targetRevision || "HEAD",
    revision: revisionsOf(status?.sync)?.[0] ?? "",
    cluster: name || (server === IN_CLUSTER.server ? IN_CLUSTER.name : server),
    destinationNamespace: namespace,
    sync: status?.sync?.status ?? "Unknown",
    health: status?.health?.status ?? "Unknown",
    phase: status?.operationState?.phase ?? (operation && "Running"),
    automated: Boolean(automationOf(application.spec)),
    deleting: Boolean(metadata.deletionTimestamp),
    freeze: freezeOf(application),
    rollback: rollbackOf(application),
    paused: isSkipped(application) ? ("application" as const) : undefined,
    problem: headline(withoutSecretValues(application)),
    syncedAt: status?.history?.at(-1)?.deployedAt,
  });
});

export function summaryOf(application: Application, onPausedCluster = false): ApplicationSummary {
  const summary = ownSummaryOf(application);
  if (!onPausedCluster || summary.paused) return summary;
  return { ...summary, paused: "cluster", problem: headline(withoutSecretValues(application), { onPausedCluster }) };
}

function severityOf({ health, sync, phase, problem }: ApplicationSummary): number {
  const worstFirst = [
    health === "Degraded",
    Boolean(problem) && phase !== undefined && phase !== "Succeeded",
    sync === "Unknown" || health === "Unknown",
    health === "Missing",
    sync === "OutOfSync",
    health === "Progressing" || phase === "Running",
    Boolean(problem),
    true,
  ];
  return worstFirst.indexOf(true);
}

function rowFrom(summary: ApplicationSummary): { summary: ApplicationSummary; text: string; severity: number } {
  const { name, project, repoURL, path, cluster, destinationNamespace, labels } = summary;
  const pairs = Object.entries(labels).map((pair) => pair.join("="));
  const text = [name, project, repoURL, path, cluster, destinationNamespace, ...pairs].join(" ").toLowerCase();
  return { summary, text, severity: severityOf(summary) };
}

const rowOf = perVersion((application) => rowFrom(summaryOf(application)));

const FACETS = ["sync", "health", "project", "cluster"] as const;
const PAGE = { usual: 100, largest: 1000 };

export function pageOf(
  applications: readonly Application[],
  query: ApplicationQuery,
  onPausedCluster?: (application: Application) => boolean,
): ApplicationPage {
  const { search = "", sort = "problems", offset = 0, limit = PAGE.usual } = query;
  const words = search.toLowerCase().split(/\s+/);
  const found = applications
    .map((each) => (onPausedCluster?.(each) ? rowFrom(summaryOf(each, true)) : rowOf(each)))
    .filter(({ text }) => words.every((word) => text.includes(word)));
  const passes = (summary: ApplicationSummary, except?: string): boolean =>
    FACETS.every((facet) => {
      const wanted: readonly string[] = query[facet] ?? [];
      return facet === except || wanted.length === 0 || wanted.includes(summary[facet]);
    });
  const count = (facet: (typeof FACETS)[number]): Record<string, number> => {
    const counts = new Map<string, number>();
    for (const { summary } of found)
      if (passes(summary, facet)) counts.set(summary[facet], (counts.get(summary[facet]) ?? 0) + 1);
    return Object.fromEntries(counts);
  };
  const rows = found
    .filter(({ summary }) => passes(summary))
    .sort((a, b) => (sort === "problems" ? a.severity - b.severity : 0) || byName(a.summary, b.summary));
  return {
    items: rows.slice(offset, offset + Math.min(limit, PAGE.largest)).map(({ summary }) => summary),
    total: rows.length,
    unfiltered: applications.length,
    counts: { sync: count("sync"), health: count("health"), project: count("project"), cluster: count("cluster") },
  };
}

/** The metadata of a list that comes from a watch's cache. */
export const listMetadataOf = (objects: readonly { metadata: ObjectMeta }[]): { resourceVersion: string } => ({
  resourceVersion: objects
    .map(({ metadata }) => metadata.resourceVersion ?? "")
    .reduce((a, b) => (isNewer(a, b) ? a : b), ""),
});
