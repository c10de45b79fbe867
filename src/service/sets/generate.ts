import { permitsRepository } from "../../access/index.ts";
import { RequestRefused } from "../../api/index.ts";
import type { Cluster } from "../../cluster/index.ts";
import { Generations, type SetGeneration, type SetReading } from "../../engine/index.ts";
import { type Home, requireProject } from "../../home/index.ts";
import { type ApplicationSet, displayUrl, generatorsIn, TercetError } from "../../model/index.ts";
import { localSnapshots, type Sources } from "../../source/index.ts";
import type { CallerAccess } from "../caller-access.ts";
import { policyName } from "../clusters/api.ts";
import { refusing } from "../input.ts";

export interface GenerateOptions {
  readonly home: Home;
  readonly sources: Sources;
  /** List and Git generators need none. */
  readonly local?: Cluster;
  /** A working tree to read in place of a Git generator's repository. */
  readonly localDir?: string;
}

async function workingTreeFor(set: ApplicationSet, folder: string): Promise<SetReading["filesOf"]> {
  const urls = [...new Set(generatorsIn(set).flatMap(({ git }) => git?.repoURL ?? []))];
  if (urls.length === 0) return undefined;
  const snapshots = await localSnapshots(
    folder,
    urls.map((repoURL) => ({ repoURL })),
  );
  return async ({ repoURL }) => {
    // A matrix may have rendered the only address.
    const tree = await snapshots[urls.length === 1 ? 0 : urls.indexOf(repoURL)]?.tree();
    return tree && { revision: "local", list: (directory) => tree.list(directory), read: (paths) => tree.read(paths) };
  };
}

/** What a set generates now, with the user's own credentials. One without a namespace lies in the home namespace. */
export async function generateSet(given: ApplicationSet, options: GenerateOptions): Promise<SetGeneration> {
  const { home, sources, local, localDir } = options;
  const set = { ...given, metadata: { ...given.metadata, namespace: given.metadata.namespace || home.namespace } };
  const filesOf = localDir === undefined ? undefined : await workingTreeFor(set, localDir);
  return new Generations(sources).of(set, { home, local, notBefore: Date.now(), filesOf });
}

/** The generators that use the server's credentials beyond any project, and what a caller must be able to see for each. */
const NEEDS = {
  pullRequest: "repositories",
  scmProvider: "repositories",
  plugin: "repositories",
  clusterDecisionResource: "clusters",
} as const;

/** The configuration as far as the caller may read it. A token must be labelled as one, or any Secret could be sent out. */
function homeSeenBy({ caller }: CallerAccess, home: Home): Home {
  const data = { ...home.settings.data, "applicationsetcontroller.enable.tokenref.strict.mode": "true" };
  const clusters = home.clusters.filter((each) => caller.may("clusters", "get", policyName(each)));
  return { ...home, clusters, settings: { ...home.settings, data } };
}

/** What a caller's own set would generate. A template can print all that a generator reads, so each read is checked. */
export async function generateFor(access: CallerAccess, set: ApplicationSet, whole: Home): Promise<SetGeneration> {
  const { backend, caller, isAdministrator } = access;
  for (const [kind, resource] of Object.entries(NEEDS)) {
    if (generatorsIn(set).some((each) => each[kind as keyof typeof NEEDS]) && !caller.may(resource, "get", "*"))
      throw new RequestRefused("denied", `permission denied: to try a ${kind} generator takes ${resource}, get, *`);
  }
  const home = isAdministrator ? whole : homeSeenBy(access, whole);
  const checkRepository: SetReading["revisionOf"] = async ({ repoURL, project }) => {
    if (isAdministrator || permitsRepository(requireProject(home, project), repoURL)) return undefined;
    throw new TercetError(`The project "${project}" does not permit the repository ${displayUrl(repoURL)}.`, {
      code: "not-permitted",
      fix: "Add it to the project's spec.sourceRepos.",
    });
  };
  const reading = { home, local: backend.cluster, notBefore: Date.now(), revisionOf: checkRepository };
  return refusing("invalid", () => backend.withSources((sources) => new Generations(sources).of(set, reading)));
}
