import { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import { RequestRefused, type ResourceQuery } from "../../api/index.ts";
import { type ResourceType, unlessStatus } from "../../cluster/index.ts";
import type { Inspection } from "../../controller/index.ts";
import { type Mask, maskFor } from "../../diff/index.ts";
import { type Context, scopesOf } from "../../engine/index.ts";
import { isApplicationKind } from "../../health/index.ts";
import {
  type Application,
  exclusionOf,
  isDependent,
  keyId,
  keyOf,
  keyOfStatus,
  kindId,
  type KubeObject,
  managedIn,
  type ObjectKey,
  trackingOf,
} from "../../model/index.ts";
import { remembered } from "../../platform/index.ts";
import type { Backend } from "../backend.ts";
import type { CallerAccess } from "../caller-access.ts";
import { decryptedInTree, markedInGit } from "./decrypted.ts";
import { newSurveys, type Owned, survey, type Surveys } from "./owned.ts";

const PARALLEL_READS = 16;
const CHILD_LISTS = { max: 500, ttl: 1000, ttlAutopurge: true };

/** The kinds that a built-in kind makes. These are always listed afresh, under an operator's kinds too. */
const CHILD_KINDS: Readonly<Record<string, readonly string[]>> = {
  "apps/Deployment": ["apps/ReplicaSet"],
  "apps/ReplicaSet": ["/Pod"],
  "apps/StatefulSet": ["/Pod", "apps/ControllerRevision"],
  "apps/DaemonSet": ["/Pod", "apps/ControllerRevision"],
  "batch/CronJob": ["batch/Job"],
  "batch/Job": ["/Pod"],
  "/ReplicationController": ["/Pod"],
  "/Service": ["discovery.k8s.io/EndpointSlice"],
};
const OF_OPERATORS = ["/Pod", "/PersistentVolumeClaim", ...Object.keys(CHILD_KINDS)];

const WITHOUT_OPERATORS =
  /^(?:[^.]+|(?:rbac\.authorization|apiextensions|apiregistration|admissionregistration|discovery|networking|storage|scheduling|coordination)\.k8s\.io)?$/;

/** An operator may make any kind for such an object. */
const isOperated = (key: ObjectKey): boolean => !WITHOUT_OPERATORS.test(key.group) && !isApplicationKind(key);

/** cert-manager makes a Certificate for an Ingress that names an issuer. */
const asksForCertificate = ({ metadata }: KubeObject): boolean =>
  Object.keys(metadata.annotations ?? {}).some((name) => /^cert-manager\.io\/(?:cluster-)?issuer$/.test(name));

const childKindsOf = (key: ObjectKey): readonly string[] =>
  CHILD_KINDS[kindId(key)] ?? (isOperated(key) ? OF_OPERATORS : []);

/** Shared by all requests of one backend, so that many viewers of one namespace cost one list. */
interface ChildLists {
  readonly lists: LRUCache<string, Promise<KubeObject[]>>;
  readonly surveys: Surveys;
}

/** A project may act as an account of its own, so it shares with no other. */
const readerOf = ({ server, application: { spec } }: Context): string =>
  [server, spec.project, spec.destination.namespace].join(" ");

/** Nothing where the kind may not be listed. */
function listOnce(
  { lists }: ChildLists,
  context: Context,
  type: ResourceType,
  namespace: string,
): Promise<KubeObject[]> {
  const id = [readerOf(context), kindId(type), namespace].join(" ");
  const known = lists.get(id);
  if (known) return known;
  const listing = context.cluster.list(type, { namespace }).catch(unlessStatus(403, 404));
  const items = listing.then((list) => list?.items ?? []);
  lists.set(id, items);
  return items;
}

/** An application's live objects with all that they own. It holds Secret values. */
export interface Tree {
  readonly inspection: Inspection;
  readonly context: Context;
  readonly objects: readonly KubeObject[];
  /** What the status lists, and the cluster lacks. */
  readonly missing: readonly (ObjectKey & { readonly version: string })[];
  /** Hides the values of the application's Secrets in logs and events. */
  readonly mask: Mask;
  /** The decrypted values that these objects hold, now or from an earlier commit. */
  readonly decrypted: readonly string[];
  /** No render tells where its objects hold decrypted values, so none of their values may be shown. */
  readonly hidesAll: boolean;
  /** The tree as it is by now. */
  again(): Promise<Tree>;
}

async function rootsOf(inspection: Inspection, context: Context): Promise<Pick<Tree, "objects" | "missing">> {
  const { application, live, instance, settings, cluster, forbidden } = context;
  const [discovery, tracking] = [await cluster.discover(), trackingOf(settings)];
  const destination = application.spec.destination.namespace ?? "";
  const scopes = scopesOf(context, discovery, await inspection.inventory(), [destination]);
  const { objects: owned } = await live.listOwned(instance, tracking, scopes);
  const tracked = owned.filter((each) => !isDependent(each, tracking));
  const listed = managedIn(application.status).map((each) => ({
    ...keyOfStatus(each),
    version: each.version ?? "",
  }));
  const all = [...tracked.map((object) => ({ ...keyOf(object), version: "" })), ...listed];
  const keys = [...new Map(all.map((key) => [keyId(key), key])).values()].filter((key) => !forbidden?.(key));
  const found = await pLimit(PARALLEL_READS).map(keys, async (key) => {
    const type = discovery.find(key) ?? discovery.preferred(key);
    return type && live.get({ type, namespace: key.namespace, name: key.name }).catch(unlessStatus(403));
  });
  return {
    objects: found.flatMap((object) => object ?? []),
    missing: keys.filter(({ version }, index) => version && !found[index]),
  };
}

const isOwnedBy = (uids: ReadonlySet<string | undefined>, { metadata }: KubeObject): boolean =>
  metadata.ownerReferences?.some(({ uid }) => uids.has(uid)) ?? false;

/** What operators have made for these parents, of other kinds than the usual ones, as far as the project permits it. */
async function madeFor(
  context: Context,
  { surveys }: ChildLists,
  parents: readonly KubeObject[],
): Promise<KubeObject[]> {
  const found = parents
    .filter((parent) => isOperated(keyOf(parent)) || asksForCertificate(parent))
    .map(async (parent) => {
      const key = keyOf(parent);
      const places = key.namespace
        ? [key.namespace]
        : [...new Set(["", context.application.spec.destination.namespace ?? ""])];
      const owned = places.map((place) =>
        remembered<Owned>(surveys, `${readerOf(context)} ${place}`, () => survey(context, place)),
      );
      const listed = key.namespace ? childKindsOf(key) : [];
      return (await Promise.all(owned))
        .flatMap((each) => each.get(parent.metadata.uid ?? "") ?? [])
        .filter(
          ({ type, ...ref }) =>
            !listed.includes(kindId(type)) && !context.forbidden?.({ ...ref, group: type.group, kind: type.kind }),
        );
    });
  const read = await pLimit(PARALLEL_READS).map((await Promise.all(found)).flat(), (ref) =>
    context.cluster.get(ref).catch(unlessStatus(403)),
  );
  return read.flatMap((object) => object ?? []);
}

async function childrenOf(context: Context, lists: ChildLists, parents: readonly KubeObject[]): Promise<KubeObject[]> {
  const { types } = await context.cluster.discover();
  const places = new Set(
    parents.map(keyOf).flatMap((key) => (key.namespace ? childKindsOf(key).map((id) => `${id} ${key.namespace}`) : [])),
  );
  const candidates = await pLimit(PARALLEL_READS).map(places, (place) => {
    const [id, namespace = ""] = place.split(" ");
    const type = types.find((each) => kindId(each) === id);
    return type && !exclusionOf(context.settings, type, context.server)
      ? listOnce(lists, context, type, namespace)
      : [];
  });
  const uids = new Set(parents.map(({ metadata }) => metadata.uid));
  return [...candidates.flat(), ...(await madeFor(context, lists, parents))].filter((object) =>
    isOwnedBy(uids, object),
  );
}

async function treeOf(inspection: Inspection, backend: Backend, lists: ChildLists): Promise<Tree> {
  const context = inspection.context();
  const [{ objects: roots, missing }, marked] = await Promise.all([
    rootsOf(inspection, context),
    markedInGit(inspection, backend),
  ]);
  const objects = new Map<string | undefined, KubeObject>();
  for (let level = roots; level.length > 0; ) {
    for (const object of level) objects.set(object.metadata.uid, object);
    level = (await childrenOf(context, lists, level)).filter(({ metadata }) => !objects.has(metadata.uid));
  }
  const all = [...objects.values()];
  const again = (): Promise<Tree> => treeOf(inspection, backend, lists);
  const hidesAll = marked === "unknown";
  const decrypted = decryptedInTree(all, hidesAll ? [] : marked);
  return {
    inspection,
    context,
    objects: all,
    missing,
    decrypted,
    hidesAll,
    mask: maskFor(all, context.settings, decrypted),
    again,
  };
}

const listsByBackend = new WeakMap<Backend, ChildLists>();

/** The tree's clients stay open while `use` runs. After a write, the next tree is read anew. */
export function withTree<T>(
  access: CallerAccess,
  application: Application,
  use: (tree: Tree) => Promise<T>,
  { writes = false } = {},
): Promise<T> {
  const lists: ChildLists = listsByBackend.get(access.backend) ?? {
    lists: new LRUCache(CHILD_LISTS),
    surveys: newSurveys(),
  };
  listsByBackend.set(access.backend, lists);
  return access.inspect(application, async (inspection) =>
    use(await treeOf(inspection, access.backend, lists)).finally(() => writes && lists.lists.clear()),
  );
}

/** These objects, with everything below them. */
export function below({ objects }: Tree, tops: readonly KubeObject[]): KubeObject[] {
  const uids = new Set(tops.map(({ metadata }) => metadata.uid));
  for (let size = 0; size < uids.size; ) {
    size = uids.size;
    for (const object of objects) if (isOwnedBy(uids, object)) uids.add(object.metadata.uid);
  }
  return objects.filter(({ metadata }) => uids.has(metadata.uid));
}

export const keyIn = (query: ResourceQuery): ObjectKey => keyOfStatus({ ...query, name: query.resourceName });

export const outsideTree = ({ context }: Tree, what: string): RequestRefused =>
  new RequestRefused("invalid", `${what} is not part of the application ${context.application.metadata.name}.`);

export function objectIn(tree: Tree, query: ResourceQuery): KubeObject {
  const key = keyIn(query);
  const found = tree.objects.find((object) => keyId(keyOf(object)) === keyId(key));
  if (found) return found;
  throw outsideTree(tree, `${key.group ? kindId(key) : key.kind} ${key.namespace}/${key.name}`);
}
