import { type JsonObject, type ScmProviderGenerator, TercetError, withoutFinalSlashes } from "../../model/index.ts";
import { normalize } from "../../template/index.ts";
import { APIS } from "./apis/index.ts";
import { NotFound } from "./client/errors.ts";
import { mapFew } from "./few.ts";
import { matcher } from "./filters.ts";
import { chosenHost } from "./sign-in.ts";
import type { Branch, HostContext, Organization, Repository } from "./types.ts";

const HOSTS = { ...APIS, azureDevOps: () => import("./apis/azure-devops.ts") };

interface Filter {
  /** As in Argo CD, a result must pass one filter of each group that has any. */
  readonly group: "repository" | "branch" | undefined;
  takesRepository(repository: Repository): boolean;
  takesBranch(name: string): boolean;
  /** Each with whether it must exist. */
  readonly paths: readonly (readonly [string, boolean])[];
}

function compile(filter: NonNullable<ScmProviderGenerator["filters"]>[number]): Filter {
  const { repositoryMatch, labelMatch, branchMatch, pathsExist, pathsDoNotExist } = filter;
  const [name, label] = [matcher("repositoryMatch", repositoryMatch), matcher("labelMatch", labelMatch)];
  const ofBranch = (branchMatch ?? pathsExist ?? pathsDoNotExist) !== undefined;
  const paths = (list: string[] = [], exists: boolean): Filter["paths"] =>
    list.map((path) => [withoutFinalSlashes(path), exists]);
  return {
    group: ofBranch ? "branch" : (repositoryMatch ?? labelMatch) === undefined ? undefined : "repository",
    takesRepository: (repository) => name(repository.name) && label(...repository.labels),
    takesBranch: matcher("branchMatch", branchMatch),
    paths: [...paths(pathsExist, true), ...paths(pathsDoNotExist, false)],
  };
}

async function branchesOf(host: Organization, repository: Repository): Promise<Branch[]> {
  if (host.allBranches) return host.branches(repository);
  try {
    const branch = await host.defaultBranch(repository);
    return branch ? [branch] : [];
  } catch (error) {
    if (!(error instanceof NotFound)) throw error;
    // A bare 404 may be a lost right or a fault. Only the list of branches can say that the repository is empty.
    const branches = await host.branches(repository);
    const found = branches.filter(({ name }) => name === repository.defaultBranch);
    if (found.length === 0 && branches.length > 0) throw error;
    return found;
  }
}

async function passes(filters: Filter[], host: Organization, repository: Repository, branch: Branch): Promise<boolean> {
  const matches = async ({ paths }: Filter): Promise<boolean> => {
    for (const [path, exists] of paths) if ((await host.hasPath(repository, branch, path)) !== exists) return false;
    return true;
  };
  for (const filter of filters) {
    if (filter.takesRepository(repository) && filter.takesBranch(branch.name) && (await matches(filter))) return true;
  }
  return filters.length === 0;
}

export async function generate(generator: ScmProviderGenerator, context: HostContext): Promise<JsonObject[]> {
  if (generator.awsCodeCommit) {
    throw new TercetError("Tercet does not support awsCodeCommit in the scmProvider generator.", {
      code: "unsupported",
      fix: "Name the repositories in a list generator, or in a plugin.",
    });
  }
  const name = chosenHost("scmProvider", generator, Object.keys(HOSTS) as (keyof typeof HOSTS)[], context);
  const protocol = generator.cloneProtocol || "ssh";
  if (protocol !== "ssh" && protocol !== "https")
    throw new TercetError(`cloneProtocol is ${JSON.stringify(protocol)}. Write ssh or https.`);
  const filters = (generator.filters ?? []).map(compile);
  const ofRepository = filters.filter(({ group }) => group === "repository");
  const ofBranch = filters.filter(({ group }) => group === "branch");

  const host = await (await HOSTS[name]()).organization(generator, context);
  const repositories = (await host.repositories()).filter((repository) =>
    [ofRepository, ofBranch].every(
      (group) => group.length === 0 || group.some((filter) => filter.takesRepository(repository)),
    ),
  );
  const branches = await mapFew(repositories, async (repository) =>
    (await branchesOf(host, repository)).map((branch) => ({ repository, branch })),
  );
  const results = await mapFew(branches.flat(), async ({ repository, branch }) =>
    (await passes(ofBranch, host, repository, branch)) ? [parametersOf(repository, branch, protocol, context)] : [],
  );
  return results.flat();
}

function parametersOf(
  repository: Repository,
  branch: Branch,
  protocol: "ssh" | "https",
  { set }: HostContext,
): JsonObject {
  const { id, organization, name, urls, labels } = repository;
  const url = urls[protocol];
  if (!url)
    throw new TercetError(`The host gives no ${protocol} address for ${organization}/${name}. Change cloneProtocol.`);
  return {
    organization,
    repository: name,
    // Other numbers are floats in a Go template, and a large one would print with an exponent.
    repository_id: typeof id === "number" && set.goTemplate ? BigInt(id) : String(id),
    url,
    branch: branch.name,
    branchNormalized: normalize(branch.name),
    sha: branch.sha,
    short_sha: branch.sha.slice(0, 8),
    short_sha_7: branch.sha.slice(0, 7),
    labels: labels.join(","),
  };
}
