import pLimit from "p-limit";
import { type Cluster, isStatus } from "../../cluster/index.ts";
import { readHome } from "../../home/index.ts";
import {
  type Application,
  applicationKey,
  displayUrl,
  kindId,
  matchesGlob,
  type MergePlan,
  type PlannedApplication,
  sourcesOf,
  TercetError,
} from "../../model/index.ts";
import { applicationsAt, hiddenIn, withoutCredentials, SharedClients } from "../../service/index.ts";
import { type Merge, Proposal, type ProposalOptions, serverOf, Sources } from "../../source/index.ts";
import { someOf } from "../../sync/index.ts";
import { planVerdict } from "../../views/index.ts";
import { applicationOf, planFamily } from "./family.ts";
import { followsBase, planApplication, lookupOf } from "./application.ts";
import type { PlanResult } from "./result.ts";

export interface PlanOptions extends ProposalOptions {
  readonly cluster: Cluster;
  readonly namespace: string;
  /** Where to start, in place of the cluster's Applications. */
  readonly roots?: readonly Application[];
  /** Globs of the names of applications to leave out. */
  readonly exclude?: readonly string[];
  /** Files that define plugins, whose commands run on this machine. */
  readonly pluginFiles?: readonly string[];
}

const PARALLEL_APPLICATIONS = 8;
const HIDDEN_SETTINGS =
  "These credentials may not read argocd-cm, so the default settings were assumed. With another tracking method, prunes are missed.";

/** The merge, through the first application that can reach the repository. */
async function mergeOf(
  { repository, namespace }: PlanOptions,
  clients: SharedClients,
  proposal: Proposal,
  applications: readonly Application[],
): Promise<Merge> {
  const all = applications.flatMap((each) => sourcesOf(each.spec).map((source) => ({ each, source })));
  const own = all.filter(({ source }) => proposal.concerns(source));
  const ways = new Map(own.map((way) => [`${way.each.spec.project} ${way.source.repoURL}`, way]));
  let failure: unknown;
  for (const { each, source } of ways.values()) {
    try {
      return await proposal.merge(lookupOf(clients, each), source);
    } catch (error) {
      failure ??= error;
    }
  }
  if (failure) throw failure;
  if (all.length === 0) {
    throw new TercetError(
      `There is no Application in the namespace ${namespace}. Give another with -n, or manifests with -f.`,
    );
  }
  const used = someOf([...new Set(all.map(({ source }) => displayUrl(source.repoURL)))], ", ", 5);
  throw new TercetError(`No application uses ${displayUrl(repository)}. They use ${used}. Choose one with --repo.`);
}

/** Projects are taken from the cluster, so what one forbids is no verdict where the same merge changes it. */
function unlessProjectChanges(
  planned: PlannedApplication,
  { spec }: Application,
  projects: ReadonlySet<string>,
): PlannedApplication {
  if (planned.error === undefined || !projects.has(spec.project)) return planned;
  const error = `${planned.error}\nThe merge changes its project too, which may lift this.`;
  return { ...planned, change: "unknown", error };
}

async function planOn(clients: SharedClients, options: PlanOptions): Promise<MergePlan> {
  const { cluster, home, sources } = clients;
  const { repository, head, exclude = [] } = options;
  const listed = await applicationsAt(cluster, home).catch((error: unknown) =>
    options.roots && isStatus(error, 403) ? [] : Promise.reject(error),
  );
  const roots =
    options.roots?.map((root) => ({
      ...root,
      metadata: { ...root.metadata, namespace: root.metadata.namespace ?? home.namespace },
    })) ?? listed.filter(({ metadata }) => !metadata.deletionTimestamp);
  const proposal = new Proposal(sources, options);
  const stored = new Map(listed.map((each) => [applicationKey(each), each]));
  const planning = { clients, proposal, stored, searches: options.roots !== undefined };
  // A conflict or a wrong name ends the plan before any render. A root file may reach the repository only by its children.
  const isUsed = roots.some(({ spec }) => sourcesOf(spec).some((source) => proposal.concerns(source)));
  if (isUsed || !options.roots) await mergeOf(options, clients, proposal, roots);

  const limit = pLimit(PARALLEL_APPLICATIONS);
  const results = await planFamily(roots, async (subject) => {
    const application = applicationOf(subject);
    const isExcluded = exclude.some((glob) => matchesGlob(glob, application.metadata.name));
    const result: PlanResult = isExcluded ? { children: [] } : await limit(() => planApplication(planning, subject));
    return { ...result, application, isExcluded };
  });
  const merge = await mergeOf(options, clients, proposal, [...roots, ...results.map(({ application }) => application)]);
  const changed = results.flatMap(({ planned }) => planned?.changes ?? []);
  const projects = new Set(changed.filter((each) => kindId(each) === "argoproj.io/AppProject").map(({ name }) => name));
  const applications = results
    .flatMap(({ planned, application }) => (planned ? unlessProjectChanges(planned, application, projects) : []))
    .sort((a, b) => (a.name < b.name ? -1 : 1));
  const isFollowed = await Promise.all(results.map(({ application }) => followsBase(planning, application)));
  const excluded = results.filter(({ isExcluded }) => isExcluded).map(({ application }) => application.metadata.name);
  const hidden = await hiddenIn(cluster, home.namespace);
  // A plan gets posted in pull requests, and a child Application's URL may hold a token.
  return withoutCredentials({
    repository: displayUrl(repository),
    base: { branch: merge.branch, revision: merge.base },
    head: { name: "revision" in head ? head.revision : "local", revision: merge.head, behind: merge.behind },
    verdict: planVerdict(applications),
    applications,
    unaffected: results.length - applications.length - excluded.length,
    warnings: [
      ...(merge.commit === merge.base ? [`There is nothing to merge: ${merge.branch} has all of it already.`] : []),
      ...(isFollowed.includes(true)
        ? []
        : [`No application follows the branch ${merge.branch}. For another, give --base.`]),
      ...(hidden.settings ? [HIDDEN_SETTINGS] : []),
      ...results.flatMap(({ warning }) => warning ?? []),
      ...(excluded.length > 0 ? [`Left out by --exclude: ${someOf(excluded, ", ", 10)}.`] : []),
    ],
  });
}

/** What merging a change would do to every application. It writes nothing to any cluster or repository. */
export async function planMerge(options: PlanOptions): Promise<MergePlan> {
  const { cluster, namespace, repository, roots } = options;
  const home = await readHome(cluster, namespace, roots?.[0]?.spec.project);
  // A branch on a server must not have a child Application read this machine's repositories.
  const sources = new Sources({
    allowLocalRepos: serverOf(repository)?.transport === "file",
    ambientCredentials: true,
    pluginFiles: options.pluginFiles,
  });
  const clients = new SharedClients({ cluster, home, sources });
  try {
    return await planOn(clients, options);
  } finally {
    await Promise.all([clients.close(), sources.close()]);
  }
}
