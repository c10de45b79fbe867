import type {
  ApplicationFilter,
  ApplicationPage,
  ApplicationQuery,
  ApplicationRows,
  ApplicationSummary,
} from "../../api/index.ts";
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
  wasEndedByFreeze,
} from "../../model/index.ts";
import { mapInSlices, timeSlices } from "../../platform/index.ts";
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

function stateOf(application: Application): Pick<ApplicationSummary, "sync" | "health" | "phase"> {
  const { status, operation } = application;
  const last = status?.operationState?.phase;
  const isPutOff = last === "Failed" && wasEndedByFreeze(application);
  return {
    sync: status?.sync?.status ?? "Unknown",
    health: status?.health?.status ?? "Unknown",
    phase: (isPutOff ? undefined : last) ?? (operation && "Running"),
  };
}

const problemOf = perVersion((application) => headline(withoutSecretValues(application)));

const ownSummaryOf = perVersion((application): ApplicationSummary => {
  const { metadata, spec, status } = application;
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
    ...stateOf(application),
    automated: Boolean(automationOf(application.spec)),
    deleting: Boolean(metadata.deletionTimestamp),
    freeze: freezeOf(application),
    rollback: rollbackOf(application),
    paused: isSkipped(application) ? ("application" as const) : undefined,
    problem: problemOf(application),
    syncedAt: status?.history?.at(-1)?.deployedAt,
  });
});

export function summaryOf(application: Application, onPausedCluster = false): ApplicationSummary {
  const summary = ownSummaryOf(application);
  if (!onPausedCluster || summary.paused) return summary;
  const problem = withoutCredentials(headline(withoutSecretValues(application), { onPausedCluster }));
  return { ...summary, paused: "cluster", problem };
}

/** The worst is 0. It needs no summary, which costs far more to make. */
function severityOf(application: Application, problem: string | undefined): number {
  const { health, sync, phase } = stateOf(application);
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

const ownSeverityOf = perVersion((application) => severityOf(application, problemOf(application)));

interface Row {
  readonly summary: ApplicationSummary;
  /** What a search looks in. */
  readonly text: string;
}

function rowFrom(summary: ApplicationSummary): Row {
  const { name, project, repoURL, path, cluster, destinationNamespace, labels, problem } = summary;
  const { freeze, rollback, paused } = summary;
  const pairs = Object.entries(labels).map((pair) => pair.join("="));
  const marks = [freeze && `frozen ${freeze.reason}`, rollback && "rolled-back", paused && "paused"];
  const parts = [name, project, repoURL, path, cluster, destinationNamespace, ...pairs, problem, ...marks];
  return { summary, text: parts.join(" ").toLowerCase() };
}

const ownRowOf = perVersion((application) => rowFrom(summaryOf(application)));

const FACETS = ["sync", "health", "project", "cluster"] as const;
const PAGE = { usual: 100, largest: 1000 };

type Test = (application: Application) => boolean;

/** The worst first, and otherwise by name. Each group is sorted only once the reader has come to it. */
function* inOrder(applications: readonly Application[], ranks: readonly number[]): Iterable<Application> {
  const groups: Application[][] = [];
  for (const [index, each] of applications.entries()) (groups[ranks[index] ?? 0] ??= []).push(each);
  for (const group of groups) yield* group?.sort((a, b) => byName(a.metadata, b.metadata)) ?? [];
}

/** The rows that the search finds, in their order. Rights are checked, and rows are made, only as they are read. */
async function* found(
  applications: readonly Application[],
  { search = "", sort = "problems" }: ApplicationQuery,
  onPausedCluster?: Test,
  isVisible: Test = () => true,
): AsyncIterable<Row> {
  const words = search.toLowerCase().split(/\s+/);
  const severity = (each: Application): number =>
    onPausedCluster?.(each) ? severityOf(each, summaryOf(each, true).problem) : ownSeverityOf(each);
  const ranks = sort === "problems" ? await mapInSlices(applications, severity) : [];
  const pause = timeSlices();
  for (const each of inOrder(applications, ranks)) {
    await pause();
    if (!isVisible(each)) continue;
    const row = onPausedCluster?.(each) ? rowFrom(summaryOf(each, true)) : ownRowOf(each);
    if (words.every((word) => row.text.includes(word))) yield row;
  }
}

const passes = (query: ApplicationQuery, summary: ApplicationSummary, except?: string): boolean =>
  FACETS.every((facet) => {
    const wanted: readonly string[] = query[facet] ?? [];
    return facet === except || wanted.length === 0 || wanted.includes(summary[facet]);
  });

const rangeOf = ({ offset = 0, limit = PAGE.usual }: ApplicationQuery): [number, number] => [
  offset,
  offset + Math.min(limit, PAGE.largest),
];

/** The items of `pageOf`, of applications that the caller may not all see. It stops at the last one. */
export async function rowsOf(
  applications: readonly Application[],
  query: ApplicationQuery,
  isVisible: Test,
  onPausedCluster?: Test,
): Promise<ApplicationRows> {
  const [start, end] = rangeOf(query);
  const summaries: ApplicationSummary[] = [];
  for await (const { summary } of found(applications, query, onPausedCluster, isVisible))
    if (passes(query, summary) && summaries.push(summary) >= end) break;
  return { items: summaries.slice(start, end) };
}

export async function pageOf(
  applications: readonly Application[],
  query: ApplicationQuery,
  onPausedCluster?: Test,
): Promise<ApplicationPage> {
  const summaries: ApplicationSummary[] = [];
  for await (const { summary } of found(applications, query, onPausedCluster)) summaries.push(summary);
  const count = (facet: (typeof FACETS)[number]): Record<string, number> => {
    const counts = new Map<string, number>();
    for (const summary of summaries)
      if (passes(query, summary, facet)) counts.set(summary[facet], (counts.get(summary[facet]) ?? 0) + 1);
    return Object.fromEntries(counts);
  };
  const matching = summaries.filter((summary) => passes(query, summary));
  return {
    items: matching.slice(...rangeOf(query)),
    total: matching.length,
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
