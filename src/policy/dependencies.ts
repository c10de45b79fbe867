import {
  type Application,
  applicationKey,
  applicationOptions,
  type DependencyState,
  sourcesOf,
  writeWait,
} from "../model/index.ts";

/** Why an application may not sync yet. */
export interface Unmet {
  readonly message: string;
  /** Waiting will not help. */
  readonly cycle: boolean;
  /** A dependency that follows the same branch, but was last compared at another commit. */
  readonly behind?: string;
}

export const dependenciesOf = (application: Application): string[] =>
  applicationOptions(application).dependsOn.map((name) =>
    name.includes("/") ? name : `${application.metadata.namespace}/${name}`,
  );

type Find = (key: string) => Application | undefined;

const shortKey = (key: string): string => key.slice(key.indexOf("/") + 1);

function cycleThrough(start: Application, find: Find): string[] | undefined {
  const first = applicationKey(start);
  const paths = new Map([[first, [first]]]);
  for (const [key, path] of paths) {
    const application = key === first ? start : find(key);
    for (const dependency of application ? dependenciesOf(application) : []) {
      if (dependency === first) return [...path, first];
      if (!paths.has(dependency)) paths.set(dependency, [...path, dependency]);
    }
  }
  return undefined;
}

/** The revision at which an application has each branch that it follows. */
const branches = ({ spec }: Application, revisions: readonly (string | undefined)[]): Map<string, string | undefined> =>
  new Map(
    sourcesOf(spec).map(({ repoURL, chart, targetRevision }, index) => [
      `${repoURL} ${chart} ${targetRevision || "HEAD"}`,
      revisions[index],
    ]),
  );

function whyNotReady({ status, operation }: Application): DependencyState | undefined {
  if (!status?.sync) return { kind: "uncompared" };
  if (operation) return { kind: "syncing" };
  const [sync, health = "Unknown"] = [status.sync.status, status.health?.status];
  return sync === "Synced" && health === "Healthy" ? undefined : { kind: "unready", sync, health };
}

/** Checks `tercet.dev/depends-on`. With `revisions`, a dependency on the same branch must have seen the same commit. */
export function unmetDependency(
  application: Application,
  find: Find,
  revisions?: readonly string[],
): Unmet | undefined {
  const cycle = cycleThrough(application, find);
  if (cycle) {
    const path = cycle.map(shortKey).join(" -> ");
    return { cycle: true, message: `tercet.dev/depends-on forms a cycle: ${path}. Remove one of these dependencies.` };
  }
  const ours = branches(application, revisions ?? []);
  for (const key of dependenciesOf(application)) {
    const dependency = find(key);
    const waiting = (state: DependencyState): Unmet => ({
      cycle: false,
      message: writeWait({ kind: "application", name: shortKey(key), state }),
    });
    if (!dependency) return waiting({ kind: "missing" });
    const state = whyNotReady(dependency);
    if (state) return waiting(state);
    const { revision, revisions: several } = dependency.status?.sync ?? {};
    const theirs = [...branches(dependency, several ?? [revision])];
    if (theirs.some(([branch, at]) => (ours.get(branch) ?? at) !== at))
      return { ...waiting({ kind: "behind" }), behind: key };
  }
  return undefined;
}
