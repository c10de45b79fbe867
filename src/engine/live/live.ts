import pLimit from "p-limit";
import {
  type Cluster,
  isStatus,
  type ObjectRef,
  type ResourceType,
  unlessStatus,
  UnreachableError,
} from "../../cluster/index.ts";
import { foundBy, type KubeObject, messageOf, type Tracking } from "../../model/index.ts";
import { sleep } from "../../platform/index.ts";
import { isAway, isTransient, PARALLEL_REQUESTS } from "./persist.ts";

/** A kind, and the namespaces to look in where it may not be listed across the cluster. */
export interface Scope {
  readonly type: ResourceType;
  readonly namespaces: readonly string[];
  /** Only these namespaces may be looked in. */
  readonly confined?: boolean;
}

/** An application's own objects, perhaps as metadata only, and the kinds in which it may have more. */
export interface Listing {
  readonly objects: readonly KubeObject[];
  readonly unseen: readonly { readonly type: ResourceType; readonly cause: string }[];
}

/** An object as it was once read. */
export interface Seen {
  readonly ref?: ObjectRef;
  readonly live?: KubeObject;
}

/** The cluster as one application sees it: read directly by the CLI, and from watches by the controller. */
export interface LiveState {
  get(ref: ObjectRef): Promise<KubeObject | undefined>;
  /** Those that are known to be at the same version, or missing, still, which counts as reading them. Absent where that takes requests. */
  unchanged?<T extends Seen>(objects: readonly T[]): Promise<Set<T>>;
  /** It may leave out the objects with the key ids in `known`. */
  listOwned(
    instance: string,
    tracking: Tracking,
    scopes: readonly Scope[],
    known?: Pick<ReadonlySet<string>, "has">,
  ): Promise<Listing>;
  /** The metadata of everything in these scopes, whoever it belongs to, as the server has it now. */
  contents(scopes: readonly Scope[]): Promise<Listing>;
  /** Every object of a type in a namespace; nothing where they may not be listed. */
  all(type: ResourceType, namespace: string): Promise<readonly KubeObject[] | undefined>;
  /** Takes the reply to our own write, so that no later read is older. */
  written(ref: ObjectRef, object: KubeObject): void;
  /** Resolves when something that was read may have changed, and at the latest after `ms`. */
  changed(ms: number, signal: AbortSignal): Promise<void>;
}

/** Lists the metadata of each scope, across the cluster where that is allowed. */
export async function listMetadata(
  cluster: Cluster,
  scopes: readonly Scope[],
  keep: (object: KubeObject) => boolean,
): Promise<Listing> {
  const unseen: Listing["unseen"][number][] = [];
  const list = async (
    type: ResourceType,
    namespace?: string,
    narrower: readonly string[] = [],
  ): Promise<KubeObject[]> => {
    try {
      return (await cluster.list(type, { namespace, metadataOnly: true, keep })).items;
    } catch (error) {
      if (error instanceof UnreachableError && !type.group) throw error;
      // One API that is down must not stop all work, but a sync made during an outage would leave out its prunes.
      if (isTransient(error) && (await isAway(cluster))) throw error;
      if (isStatus(error, 403) && type.namespaced && narrower.length > 0) {
        return (await Promise.all(narrower.map((each) => list(type, each)))).flat();
      }
      if (!isStatus(error, 404, 405)) unseen.push({ type, cause: isStatus(error, 403) ? FORBIDDEN : messageOf(error) });
      return [];
    }
  };
  const lists = await pLimit(PARALLEL_REQUESTS).map(scopes, async ({ type, namespaces, confined }) =>
    confined
      ? (await Promise.all(namespaces.map((namespace) => list(type, namespace)))).flat()
      : list(type, undefined, namespaces),
  );
  return { objects: lists.flat(), unseen };
}

export const FORBIDDEN = "not permitted";

const FIRST_POLL_MS = 50;
const LONGEST_POLL_MS = 1000;

/** Asks the server each time. */
export function directLiveState(cluster: Cluster): LiveState {
  let pollMs = FIRST_POLL_MS;
  return {
    get: (ref) => cluster.get(ref),
    listOwned: (instance, tracking, scopes) =>
      listMetadata(cluster, scopes, (object) => foundBy(object, tracking) === instance),
    contents: (scopes) => listMetadata(cluster, scopes, () => true),
    all: async (type, namespace) => (await cluster.list(type, { namespace }).catch(unlessStatus(403, 404)))?.items,
    written() {
      pollMs = FIRST_POLL_MS;
    },
    changed(ms, signal) {
      pollMs = Math.min(pollMs * 1.3, LONGEST_POLL_MS);
      return sleep(Math.min(ms, pollMs), signal);
    },
  };
}
