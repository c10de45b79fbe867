import { ANNOTATION, annotationList, isNamespace, type KubeObject, keyOf, kindId } from "../model/index.ts";
import { runsPods } from "./guard/usage.ts";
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

/** Custom resources may need an operator to go, and workloads need their settings and accounts while they stop. */
function tierOf(live: KubeObject): number {
  if (isCustom(keyOf(live))) return runsPods(live) ? 1 : 0;
  return USED_BY_OTHERS.includes(live.kind) ? 2 : 1;
}

/** Users go before what they use: from the highest wave down, then `PruneLast`, then projects, then Namespaces. */
export function pruneGroups<T extends { readonly object: KubeObject }>(
  items: readonly T[],
  syncOptions: readonly string[],
): PruneGroup<T>[] {
  const saysLast = ({ object }: T): boolean =>
    [...syncOptions, ...annotationList(object, ANNOTATION.syncOptions)].includes("PruneLast=true");
  const marksItself = ({ object }: T): boolean =>
    annotationList(object, ANNOTATION.syncOptions).includes("PruneLast=true");
  const placeOf = (item: T): [stage: number, wave: number, tier: number] => {
    if (isNamespace(keyOf(item.object))) return [3, 0, 0];
    return isProject(item.object) ? [2, 0, 0] : [Number(marksItself(item)), -waveOf(item.object), tierOf(item.object)];
  };
  const groups = new Map<string, { place: ReturnType<typeof placeOf>; items: T[] }>();
  for (const item of items) {
    const place = placeOf(item);
    const group = groups.get(String(place)) ?? { place, items: [] };
    groups.set(String(place), group).get(String(place))?.items.push(item);
  }
  const sorted = [...groups.values()].sort(({ place: a }, { place: b }) => a[0] - b[0] || a[1] - b[1] || a[2] - b[2]);
  const firstLast = sorted.findIndex((group) => group.items.some(saysLast));
  return sorted.map(({ place: [stage, wave, tier], items: members }, index) => {
    const later = sorted.slice(index + 1);
    const endsWave = later.some(({ place }) => place[0] !== stage || place[1] !== wave);
    const mayNeedOperator = tier === 0 && later.some((group) => group.items.some(({ object }) => runsPods(object)));
    return { items: members, isLast: firstLast >= 0 && index >= firstLast, gates: endsWave || mayNeedOperator };
  });
}
