import type { Generation } from "../../appset/index.ts";
import { isApplicationKind } from "../../health/index.ts";
import { findProject, type Home } from "../../home/index.ts";
import {
  type Application,
  type ApplicationSet,
  applicationKey,
  generatorsIn,
  type KubeObject,
  keyId,
  type ObjectKey,
  owningSet,
  setPolicy,
  sourcesOf,
} from "../../model/index.ts";
import { sameRepository } from "../../source/index.ts";
import type { Claim } from "../../sync/index.ts";

const isOwner = ({ metadata }: ApplicationSet, application: Application): boolean =>
  owningSet(application)?.name === metadata.name && application.metadata.namespace === metadata.namespace;

const mayBeSourceOf = ({ spec }: Application, url: unknown): boolean =>
  typeof url === "string" &&
  (url.includes("{{") || sourcesOf(spec).some(({ repoURL }) => sameRepository(repoURL, url)));

const readsRepositoryOf = (set: ApplicationSet, application: Application): boolean =>
  generatorsIn(set).some(({ git }) => mayBeSourceOf(application, git?.repoURL));

/**
 * Whether the commit that has dropped an application's objects may also change what a set generates: the set is itself in
 * Git, is new, or reads that repository. Any set may want an Application that a parent has dropped.
 */
export const mayTakeFrom = (set: ApplicationSet, application: Application, keys: readonly ObjectKey[]): boolean =>
  !set.metadata.deletionTimestamp &&
  (!set.status?.conditions || readsRepositoryOf(set, application) || keys.some(isApplicationKind));

/**
 * The sets that may be the application's own under a new name: that one is gone, and these have made nothing yet and deploy
 * from its repository. A slip in the same commit must not cost the workloads.
 */
export function successorsAmong(sets: readonly ApplicationSet[], application: Application): ApplicationSet[] {
  const standing = sets.filter(({ metadata }) => !metadata.deletionTimestamp);
  if (!owningSet(application) || standing.some((set) => isOwner(set, application))) return [];
  return standing.filter(
    ({ spec, status }) =>
      !status?.resources?.length &&
      sourcesOf(spec.template?.spec ?? {}).some(({ repoURL }) => mayBeSourceOf(application, repoURL)),
  );
}

/** A set's own claims, by key id: on the Applications that it generates, or on everything while it cannot be read. */
export function claimsOfSet(
  set: ApplicationSet,
  generation: Generation | undefined,
  application: Application,
  keys: readonly ObjectKey[],
  isSuccessor: boolean,
): [string, Claim["kind"]][] {
  if (generation) {
    const asked = keys.filter(isApplicationKind);
    const generated = new Set(
      asked.length > 0 ? generation.applications.map((it) => applicationKey(it.application)) : [],
    );
    return asked.filter((key) => generated.has(`${key.namespace}/${key.name}`)).map((key) => [keyId(key), "declares"]);
  }
  // One that is broken must not hold up the prunes of a whole repository, nor any deletion, for as long as it stays so.
  const isBroken = set.status?.conditions?.some(({ type, status }) => type === "ErrorOccurred" && status === "True");
  const isClose = isOwner(set, application) && !application.metadata.deletionTimestamp;
  const holds = (key: ObjectKey): boolean =>
    set.metadata.uid ? readsRepositoryOf(set, application) && (!isBroken || isClose) : isApplicationKind(key);
  return keys.filter((key) => isSuccessor || holds(key)).map((key) => [keyId(key), "unknown"]);
}

/** Without those that the set will refuse to create. */
export function plannedBy({ applications }: Generation, home: Home): KubeObject[] {
  const nameAt = (index: number): string | undefined => applications[index]?.application.metadata.name;
  return applications
    .filter((_, index) => nameAt(index) !== nameAt(index - 1) && nameAt(index) !== nameAt(index + 1))
    .filter(({ application }) => home.projects.length === 0 || findProject(home, application.spec.project))
    .map(({ application }) => application as unknown as KubeObject);
}

/** Whether an Application that differs from what its set generates is about to be changed. */
export const rewritesSources = (set: ApplicationSet, { settings }: Home): boolean =>
  setPolicy(set, settings).updates && !set.spec.ignoreApplicationDifferences?.length;
