import pLimit from "p-limit";
import { type Cluster } from "../../cluster/index.ts";
import { type Home, homeFrom, readHome } from "../../home/index.ts";
import {
  type Application,
  type ApplicationSet,
  type ApplicationSource,
  applicationKey,
  displayUrl,
  generatorsIn,
  kindId,
  matchesGlob,
  type MergePlan,
  type PlannedApplication,
  sourcesOf,
  TercetError,
} from "../../model/index.ts";
import { lookupFor, projectOfSet, withoutCredentials } from "../../service/index.ts";
import { type Merge, Proposal, type ProposalOptions, serverOf, Sources } from "../../source/index.ts";
import { someOf } from "../../sync/index.ts";
import { planVerdict } from "../../views/index.ts";
import type { Basis } from "./basis.ts";
import { clusterBasis } from "./cluster.ts";
import { applicationOf, planFamily, type Subject } from "./family.ts";
import { offlineBasis, withHandovers } from "./offline.ts";
import type { PlanResult } from "./result.ts";
import { placed, readRootVersions, type RootVersions, sidesOf } from "./roots.ts";
import { setPlanner } from "./sets.ts";

export interface PlanOptions extends ProposalOptions {
  /** Without one, the base's renders stand for what is live. */
  readonly cluster: Cluster | undefined;
  readonly namespace: string;
  /** Where to start, in place of the cluster's Applications. */
  readonly roots?: readonly Application[];
  /** With `roots`, the sets to start at. */
  readonly rootSets?: readonly ApplicationSet[];
  /** Where the roots lie in the repository. With no cluster, only these files tell what the merge does to the roots. */
  readonly rootFiles?: readonly string[];
  /** Globs of the names of applications to leave out. */
  readonly exclude?: readonly string[];
  /** Files that define plugins, whose commands run on this machine. */
  readonly pluginFiles?: readonly string[];
}

const PARALLEL_APPLICATIONS = 8;

/** A source of an application, or the repository of a set's Git generator. */
interface Use {
  readonly project: string;
  readonly source: ApplicationSource;
}

const usesOf = (applications: readonly Application[], sets: readonly ApplicationSet[]): Use[] => [
  ...applications.flatMap(({ spec }) => sourcesOf(spec).map((source) => ({ project: spec.project, source }))),
  ...sets.flatMap((set) =>
    generatorsIn(set).flatMap(({ git }) =>
      typeof git?.repoURL === "string"
        ? { project: projectOfSet(set), source: { repoURL: git.repoURL, targetRevision: git.revision } }
        : [],
    ),
  ),
];

/** The merge, through the first application or set that can reach the repository. */
async function mergeOf(
  { repository, namespace }: PlanOptions,
  { home, startedAt }: Basis,
  proposal: Proposal,
  all: readonly Use[],
): Promise<Merge> {
  const own = all.filter(({ source }) => proposal.concerns(source));
  const ways = new Map(own.map((way) => [`${way.project} ${way.source.repoURL}`, way]));
  let failure: unknown;
  for (const { project, source } of ways.values()) {
    try {
      return await proposal.merge(lookupFor(home, project, startedAt), source);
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

/** The sets to start at. One from a file owns what the stored one of its name owns. */
function rootSetsOf(options: PlanOptions, home: Home, stored: Basis["storedSets"]): ApplicationSet[] {
  if (!options.roots) return [...(stored?.values() ?? [])].filter(({ metadata }) => !metadata.deletionTimestamp);
  return (options.rootSets ?? []).map((each) => {
    const set = placed(each, home);
    return { ...set, metadata: { ...set.metadata, uid: stored?.get(applicationKey(set))?.metadata.uid } };
  });
}

async function planOn(
  basis: Basis,
  proposal: Proposal,
  options: PlanOptions,
  versions?: RootVersions,
): Promise<MergePlan> {
  const { home, startedAt, stored, storedSets } = basis;
  const { repository, head, exclude = [] } = options;
  const roots =
    options.roots?.map((root) => placed(root, home)) ?? stored.filter(({ metadata }) => !metadata.deletionTimestamp);
  const rootSets = rootSetsOf(options, home, storedSets);
  // A conflict or a wrong name ends the plan before any render. A root file may reach the repository only by its children.
  const uses = usesOf(roots, rootSets);
  if (!options.roots || uses.some(({ source }) => proposal.concerns(source)))
    await mergeOf(options, basis, proposal, uses);

  const excludes = (name: string): boolean => exclude.some((glob) => matchesGlob(glob, name));
  const planSets = setPlanner(
    { ...basis, proposal, searches: options.roots !== undefined },
    rootSets.map((set) => sidesOf(set, home, versions)),
    excludes,
  );
  let ofSets: Awaited<ReturnType<typeof planSets>> = [];
  const limit = pLimit(PARALLEL_APPLICATIONS);
  const planOne = async (subject: Subject) => {
    const application = applicationOf(subject);
    const isExcluded = excludes(application.metadata.name);
    const result: PlanResult = isExcluded ? { children: [] } : await limit(() => basis.plan(subject));
    return { ...result, application, isExcluded };
  };
  const subjects = roots.map((root) => sidesOf(root, home, versions));
  const family = await planFamily(subjects, planOne, async (found) => {
    ofSets = await planSets(found);
    return ofSets.flatMap(({ children }) => children);
  });
  const results = options.cluster ? family : withHandovers(family);
  const usesOfSets = usesOf(
    [],
    ofSets.map(({ set }) => set),
  );
  const usesFound = usesOf(
    results.map(({ application }) => application),
    [],
  );
  const merge = versions?.merge ?? (await mergeOf(options, basis, proposal, [...uses, ...usesFound, ...usesOfSets]));
  const changed = results.flatMap(({ planned }) => planned?.changes ?? []);
  const projects = new Set(changed.filter((each) => kindId(each) === "argoproj.io/AppProject").map(({ name }) => name));
  const affected = results.flatMap(({ planned, application }) =>
    planned ? unlessProjectChanges(planned, application, projects) : [],
  );
  const applications = [...affected, ...ofSets.flatMap(({ planned }) => planned ?? [])].sort((a, b) =>
    a.name < b.name ? -1 : 1,
  );
  const isFollowed = await Promise.all(
    [...usesFound, ...usesOfSets].map(({ project, source }) =>
      proposal.mergeFor(lookupFor(home, project, startedAt), source).then(Boolean, () => true),
    ),
  );
  const excluded = results.filter(({ isExcluded }) => isExcluded).map(({ application }) => application.metadata.name);
  // A plan gets posted in pull requests, and a child Application's URL may hold a token.
  return withoutCredentials({
    repository: displayUrl(repository),
    base: { branch: merge.branch, revision: merge.base },
    head: { name: "revision" in head ? head.revision : "local", revision: merge.head, behind: merge.behind },
    offline: options.cluster ? undefined : true,
    verdict: planVerdict(applications),
    applications,
    unaffected: results.length - affected.length - excluded.length,
    warnings: [
      ...(merge.commit === merge.base ? [`There is nothing to merge: ${merge.branch} has all of it already.`] : []),
      ...(isFollowed.includes(true) || applications.length > 0
        ? []
        : [`No application follows the branch ${merge.branch}. For another, give --base.`]),
      ...basis.warnings,
      ...[...ofSets, ...results].flatMap(({ warning }) => warning ?? []),
      ...(excluded.length > 0 ? [`Left out by --exclude: ${someOf(excluded, ", ", 10)}.`] : []),
    ],
  });
}

/** What merging a change would do to every application. It writes nothing to any cluster or repository. */
export async function planMerge(options: PlanOptions): Promise<MergePlan> {
  const { cluster, namespace, repository, roots } = options;
  const home = cluster ? await readHome(cluster, namespace, roots?.[0]?.spec.project) : homeFrom(namespace, [], []);
  // A branch on a server must not have a child Application read this machine's repositories.
  const sources = new Sources({
    allowLocalRepos: serverOf(repository)?.transport === "file",
    ambientCredentials: true,
    pluginFiles: options.pluginFiles,
  });
  const proposal = new Proposal(sources, options);
  const basis = cluster
    ? await clusterBasis({ cluster, home, sources, proposal, searches: roots !== undefined })
    : offlineBasis({ home, sources, proposal, startedAt: Date.now() });
  try {
    const versions = cluster ? undefined : await readRootVersions(basis, sources, proposal, options);
    return await planOn(basis, proposal, options, versions);
  } finally {
    await Promise.all([basis.close(), sources.close()]);
  }
}
