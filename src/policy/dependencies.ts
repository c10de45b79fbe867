import { type Application, applicationKey, applicationOptions, sourcesOf } from "../model/index.ts";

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

function whyNotReady({ status, operation }: Application): string | undefined {
  if (!status?.sync) return "has not been compared yet";
  if (operation) return "is syncing";
  const [sync, health] = [status.sync.status, status.health?.status];
  return sync === "Synced" && health === "Healthy" ? undefined : `is ${sync} and ${health}`;
}

/** Checks `tercet.dev/depends-on`. With `revisions`, a dependency on the same branch must have seen the same commit. */
export function unmetDependency(
  application: Application,
  find: Find,
  revisions?: readonly string[],
): Unmet | undefined {
  const cycle = cycleThrough(application, find);
  if (cycle) {
    return {
      cycle: true,
      message: `tercet.dev/depends-on forms a cycle: ${cycle.map(shortKey).join(" -> ")}. Remove one of these dependencies.`,
    };
  }
  const ours = branches(application, revisions ?? []);
  for (const key of dependenciesOf(application)) {
    const dependency = find(key);
    const waiting = (why: string): Unmet => ({
      cycle: false,
      message: `waiting for the application ${shortKey(key)}, which ${why}`,
    });
    const why = dependency ? whyNotReady(dependency) : "does not exist";
    if (why || !dependency) return waiting(why ?? "");
    const { revision, revisions: several } = dependency.status?.sync ?? {};
    const theirs = [...branches(dependency, several ?? [revision])];
    if (theirs.some(([branch, at]) => (ours.get(branch) ?? at) !== at))
      return { ...waiting("has yet to see the same commit"), behind: key };
  }
  return undefined;
}
