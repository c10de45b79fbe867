import {
  FINALIZER,
  type GroupKind,
  isCrd,
  isNamespace,
  keyOf,
  kindId,
  type KubeObject,
  type ObjectKey,
} from "../../model/index.ts";
import { guessedResource, isBuiltIn, type Resource, type ResourceLookup, resourceLookup, runsPods } from "./kinds.ts";
import { minimal, type Permission, type Purpose } from "./permission.ts";
import { risksOf } from "./risks.ts";
import { delegations } from "./roles.ts";

/** All that one application touches. */
export interface Footprint {
  /** Git's objects and hooks, with their namespaces in place. One without is taken to be cluster-scoped. */
  readonly objects: readonly KubeObject[];
  /** Live objects that wait to be pruned. */
  readonly unwanted?: readonly KubeObject[];
  /** Further kinds in which objects to prune may lie. The names are not used. */
  readonly searched?: readonly ObjectKey[];
  /** What its charts read: their values, and what they look up. */
  readonly read?: readonly ObjectKey[];
  /** The namespace of `CreateNamespace=true`. */
  readonly createsNamespace?: string;
  /** Whether `managedNamespaceMetadata` is written to it. */
  readonly marksNamespace?: boolean;
}

export interface Derived {
  readonly permissions: readonly Permission[];
  readonly warnings: readonly string[];
}

type ResourceOf = (kind: GroupKind) => Resource;
type Place = Pick<Permission, "namespace" | "group" | "resource" | "name">;

const READ = ["get", "list", "watch"];

const allow = (purpose: Purpose, verbs: readonly string[], place: Place): Permission[] =>
  verbs.map((verb) => ({ ...place, verb, purpose }));

/** What lies between a workload and its pods. */
const MIDDLE = new Map([
  ["apps/Deployment", { group: "apps", resource: "replicasets" }],
  ["argoproj.io/Rollout", { group: "apps", resource: "replicasets" }],
  ["batch/CronJob", { group: "batch", resource: "jobs" }],
]);

function placesOf(key: ObjectKey, resourceOf: ResourceOf): { kind: Place; object: Place } {
  const kind = { namespace: key.namespace, group: key.group, resource: resourceOf(key).plural };
  // A namespace is the application's to fill. Across the cluster, it may change only the objects that it names.
  return { kind, object: key.namespace || !key.name ? kind : { ...kind, name: key.name } };
}

function toSync(object: KubeObject, resourceOf: ResourceOf): Permission[] {
  const key = keyOf(object);
  const places = placesOf(key, resourceOf);
  return [
    // Kubernetes cannot limit `create` or an unfiltered `list` by name.
    ...allow("sync", isNamespace(key) ? READ : [...READ, "create"], places.kind),
    // A CRD is never pruned.
    ...allow("sync", isCrd(key) ? ["patch"] : ["patch", "delete"], places.object),
  ];
}

function toKeepNamespace({ createsNamespace: name, marksNamespace }: Footprint): Permission[] {
  if (!name) return [];
  const namespaces = { namespace: "", group: "", resource: "namespaces" };
  // A request for a namespace counts as one inside it, so a Role can allow it.
  const itself = allow("sync", marksNamespace ? ["get", "patch"] : ["get"], { ...namespaces, namespace: name, name });
  return marksNamespace ? [...itself, ...allow("sync", ["list", "watch"], namespaces)] : itself;
}

function toPrune(live: KubeObject, resourceOf: ResourceOf): Permission[] {
  const places = placesOf(keyOf(live), resourceOf);
  const verbs = live.metadata.finalizers?.includes(FINALIZER.hook) ? ["patch", "delete"] : ["delete"];
  return [...allow("prune", READ, places.kind), ...allow("prune", verbs, places.object)];
}

const toSearch = (key: ObjectKey, resourceOf: ResourceOf): Permission[] =>
  allow("prune", key.namespace ? [...READ, "delete"] : READ, placesOf(key, resourceOf).kind);

/** By name where there is one. A change is then noticed at the next poll, unless the kind is watched anyway. */
function toRead(key: ObjectKey, resourceOf: ResourceOf): Permission[] {
  const { kind } = placesOf(key, resourceOf);
  return key.name ? allow("sync", ["get"], { ...kind, name: key.name }) : allow("sync", ["list"], kind);
}

function toObserve(object: KubeObject, resourceOf: ResourceOf): Permission[] {
  const key = keyOf(object);
  const { namespace } = key;
  if (!namespace) return [];
  const scalers = { namespace, group: "autoscaling", resource: "horizontalpodautoscalers" };
  const forScale = resourceOf(key).subresources.includes("scale")
    ? allow("autoscalers", ["list", "watch"], scalers)
    : [];
  if (!runsPods(object)) return forScale;
  const middle = MIDDLE.get(kindId(key));
  return [
    ...forScale,
    ...allow("children", READ, { namespace, group: "", resource: "pods" }),
    ...allow("children", ["get"], { namespace, group: "", resource: "pods/log" }),
    ...allow("children", ["list"], { namespace, group: "", resource: "events" }),
    ...(middle ? allow("children", READ, { namespace, ...middle }) : []),
  ];
}

/** A namespace that holds a Role exists before the first sync, so only the others have to be created. */
function toCreateNamespaces(objects: readonly KubeObject[], others: readonly Permission[]): Permission[] {
  const withRole = new Set(others.map(({ namespace }) => namespace));
  const isNeeded = objects.map(keyOf).some((key) => isNamespace(key) && !withRole.has(key.name));
  return isNeeded ? allow("sync", ["create"], { namespace: "", group: "", resource: "namespaces" }) : [];
}

/** The least that can compare, sync, watch and prune these applications. `served` gives the cluster's own kinds. */
export function deriveRules(footprints: readonly Footprint[], served?: ResourceLookup): Derived {
  const objects = footprints.flatMap((each) => each.objects);
  const lookUp = resourceLookup(objects, served);
  const resourceOf: ResourceOf = (kind) => lookUp(kind) ?? guessedResource(kind);
  const permissions = minimal([
    ...objects.flatMap((object) => toSync(object, resourceOf)),
    ...footprints.flatMap(toKeepNamespace),
    ...footprints.flatMap(({ read = [] }) => read.flatMap((key) => toRead(key, resourceOf))),
    ...footprints.flatMap(({ unwanted = [] }) => unwanted.flatMap((live) => toPrune(live, resourceOf))),
    ...footprints.flatMap(({ searched = [] }) => searched.flatMap((key) => toSearch(key, resourceOf))),
    ...objects.flatMap((object) => toObserve(object, resourceOf)),
    ...delegations(objects),
  ]);
  const guesses = objects
    .map(keyOf)
    .filter((key) => !lookUp(key) && (served || !isBuiltIn(key)))
    .map(
      (key) =>
        `No CRD of ${key.kind} in ${key.group || "the core group"} was found, so it is taken to be ${key.namespace ? "namespaced" : "cluster-scoped"}, with the plural ${resourceOf(key).plural}. Derive the role again once the CRD is installed.`,
    );
  return {
    permissions: [...permissions, ...toCreateNamespaces(objects, permissions)],
    warnings: [...new Set([...risksOf(objects), ...guesses])],
  };
}

interface ServedKind {
  readonly group: string;
  readonly plural: string;
  readonly namespaced: boolean;
  readonly verbs: readonly string[];
}

/** For applications that are not known yet: every kind that the cluster stores today, inside these namespaces only. */
export function namespaceRules(namespaces: readonly string[], kinds: readonly ServedKind[]): Permission[] {
  const stored = kinds.filter(
    ({ namespaced, verbs }) => namespaced && verbs.includes("list") && verbs.includes("create"),
  );
  return namespaces.flatMap((namespace): Permission[] => [
    ...stored.flatMap(({ group, plural: resource, verbs }) =>
      verbs.map((verb) => ({ namespace, verb, group, resource, purpose: "sync" as const })),
    ),
    { namespace, verb: "get", group: "", resource: "namespaces", name: namespace, purpose: "sync" },
    { namespace, verb: "get", group: "", resource: "pods/log", purpose: "children" },
  ]);
}
