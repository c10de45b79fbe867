import { ANNOTATION, annotationList, isNamespace, type KubeObject, keyOf, kindId, stringAt } from "../model/index.ts";
import { neededBy, referenceTo, runsPods } from "./guard/usage.ts";
import { waveOf } from "./hooks.ts";
import { isCustom } from "./kind-order.ts";

/** Objects that are deleted side by side. */
export interface PruneGroup<T> {
  readonly items: readonly T[];
  /** It goes only once every wave is Healthy. */
  readonly isLast: boolean;
  /** The later groups wait for it however long it takes. */
  readonly gates: boolean;
}

const USED_BY_OTHERS = [
  "ConfigMap",
  "Secret",
  "ServiceAccount",
  "Role",
  "RoleBinding",
  "ClusterRole",
  "ClusterRoleBinding",
  "NetworkPolicy",
  "PersistentVolume",
];

const isProject = (live: KubeObject): boolean => kindId(keyOf(live)) === "argoproj.io/AppProject";

const TIER = { custom: 0, customWorkload: 1, most: 2, used: 3 };

/** Custom resources may need an operator to go, and workloads need their settings and accounts while they stop. */
function tierOf(live: KubeObject): number {
  if (isCustom(keyOf(live))) return runsPods(live) ? TIER.customWorkload : TIER.custom;
  return USED_BY_OTHERS.includes(live.kind) ? TIER.used : TIER.most;
}

type Place = readonly [stage: number, wave: number, tier: number];

const byPlace = (a: Place, b: Place): number => a[0] - b[0] || a[1] - b[1] || a[2] - b[2];

function ownPlaceOf(live: KubeObject): Place {
  if (isNamespace(keyOf(live))) return [3, 0, 0];
  const isLast = annotationList(live, ANNOTATION.syncOptions).includes("PruneLast=true");
  return isProject(live) ? [2, 0, 0] : [Number(isLast), -waveOf(live), tierOf(live)];
}

/** The namespace of a volume's claim. One that a StatefulSet made goes only with that Namespace, and the volume after it. */
export const claimantOf = (live: KubeObject): string | undefined =>
  live.kind === "PersistentVolume" ? stringAt(live, "spec", "claimRef", "namespace") : undefined;

/** What a later object uses follows that one. A claim in use would never be gone, and so hold up its own user. */
function placesOf(objects: readonly KubeObject[]): (live: KubeObject) => Place {
  const moved = new Map<string, Place>();
  const namespaces = new Set(
    objects
      .map(keyOf)
      .filter(isNamespace)
      .map(({ name }) => name),
  );
  const placeOf = (live: KubeObject): Place => {
    if (namespaces.has(claimantOf(live) ?? "")) return [3, 0, TIER.used];
    const [own, user] = [ownPlaceOf(live), moved.get(referenceTo(keyOf(live)))];
    return user && byPlace(own, user) < 0 ? [user[0], user[1], TIER.used] : own;
  };
  // A claim's place is known only after the workloads, and its volume's after that.
  for (const user of [...objects.filter(runsPods), ...objects.filter((each) => !runsPods(each))]) {
    const place = placeOf(user);
    for (const used of neededBy(user)) if (byPlace(moved.get(used) ?? place, place) <= 0) moved.set(used, place);
  }
  return placeOf;
}

/** Users go before what they use: from the highest wave down, then `PruneLast`, then projects, then Namespaces. */
export function pruneGroups<T extends { readonly object: KubeObject }>(
  items: readonly T[],
  syncOptions: readonly string[],
): PruneGroup<T>[] {
  const saysLast = ({ object }: T): boolean =>
    [...syncOptions, ...annotationList(object, ANNOTATION.syncOptions)].includes("PruneLast=true");
  const placeOf = placesOf(items.map(({ object }) => object));
  const groups = new Map<string, { place: Place; items: T[] }>();
  for (const item of items) {
    const place = placeOf(item.object);
    const group = groups.get(String(place)) ?? { place, items: [] };
    groups.set(String(place), group).get(String(place))?.items.push(item);
  }
  const sorted = [...groups.values()].sort((a, b) => byPlace(a.place, b.place));
  const firstLast = sorted.findIndex((group) => group.items.some(saysLast));
  return sorted.map(({ place: [stage, wave, tier], items: members }, index) => {
    const later = sorted.slice(index + 1);
    const endsWave = later.some(({ place }) => place[0] !== stage || place[1] !== wave);
    const mayNeedOperator =
      tier < TIER.most && later.some((group) => group.items.some(({ object }) => runsPods(object)));
    return { items: members, isLast: firstLast >= 0 && index >= firstLast, gates: endsWave || mayNeedOperator };
  });
}
