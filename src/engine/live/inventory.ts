import type { Discovery } from "../../cluster/index.ts";
import { exclusionOf, type Inventory, isCrd, kindId, type ObjectKey } from "../../model/index.ts";
import type { Reach } from "../../home/index.ts";
import type { Context } from "../context.ts";
import type { Scope } from "./live.ts";

export function inventoryOf(keys: readonly ObjectKey[], base: Inventory = {}): Inventory {
  const kinds = new Map(Object.entries(base).map(([id, namespaces]) => [id, new Set(namespaces)]));
  let last: ObjectKey | undefined;
  for (const key of keys) {
    if (last?.kind === key.kind && last.group === key.group && last.namespace === key.namespace) continue;
    kinds.set(kindId(key), (kinds.get(kindId(key)) ?? new Set<string>()).add(key.namespace));
    last = key;
  }
  return Object.fromEntries([...kinds.keys()].sort().map((id) => [id, [...(kinds.get(id) ?? [])].sort()]));
}

export const covers = (inventory: Inventory, key: ObjectKey): boolean =>
  Object.hasOwn(inventory, kindId(key)) && Boolean(inventory[kindId(key)]?.includes(key.namespace));

/** The inventory as keys without names. */
export const keysOf = (inventory: Inventory): ObjectKey[] =>
  Object.entries(inventory).flatMap(([id, namespaces]) => {
    const [group = "", kind = ""] = id.split("/");
    return namespaces.map((namespace) => ({ group, kind, namespace, name: "" }));
  });

/** What is left of a scope on a cluster that is registered for some namespaces only. */
function within({ namespaces: allowed, clusterResources }: Reach, scope: Scope, everywhere: boolean): Scope[] {
  if (allowed.length === 0) return [scope];
  if (!scope.type.namespaced) return clusterResources ? [scope] : [];
  const namespaces = everywhere ? allowed : scope.namespaces.filter((namespace) => allowed.includes(namespace));
  return namespaces.length > 0 ? [{ type: scope.type, namespaces, confined: true }] : [];
}

/** The kinds in which to look for objects to prune: those of the inventory, or with none, all that can be listed. */
export function scopesOf(
  { settings, server, reach }: Pick<Context, "settings" | "server" | "reach">,
  discovery: Discovery,
  inventory: Inventory | undefined,
  fallbackNamespaces: readonly string[],
): Scope[] {
  return discovery.types
    .filter((type) => !inventory || Object.hasOwn(inventory, kindId(type)))
    .filter((type) => type.verbs.includes("list") && type.verbs.includes("delete") && !isCrd(type))
    .filter((type) => !exclusionOf(settings, type, server))
    .map((type) => ({ type, namespaces: (inventory?.[kindId(type)] ?? fallbackNamespaces).filter(Boolean) }))
    .flatMap((scope) => (reach ? within(reach, scope, !inventory || scope.namespaces.length === 0) : scope));
}
