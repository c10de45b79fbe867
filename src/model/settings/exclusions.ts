import { TercetError } from "../errors.ts";
import { matchesGlob } from "../glob.ts";
import { isObject } from "../json/json.ts";
import type { GroupKind } from "../kubernetes/object.ts";
import { fromSettings, type Settings, setting } from "./settings.ts";
import { parseYaml } from "../yaml/parse.ts";

interface KindFilter {
  readonly apiGroups: readonly string[];
  readonly kinds: readonly string[];
  readonly clusters: readonly string[];
}

const ALWAYS_EXCLUDED: readonly KindFilter[] = [
  { apiGroups: ["events.k8s.io", "metrics.k8s.io"], kinds: [], clusters: [] },
  { apiGroups: [""], kinds: ["Event"], clusters: [] },
  { apiGroups: ["coordination.k8s.io"], kinds: ["Lease"], clusters: [] },
];

function readFilters({ data }: Settings, key: "resource.exclusions" | "resource.inclusions"): KindFilter[] {
  const value = parseYaml(setting(data, key), `argocd-cm: ${key}`) ?? [];
  const malformed = new TercetError(`argocd-cm: ${key} must be a list of {apiGroups, kinds, clusters}, each a list.`);
  if (!Array.isArray(value) || !value.every(isObject)) throw malformed;
  return value.map((entry) => {
    const list = (name: string): string[] => {
      // Argo CD takes these names in any case, and a list that is missed would cover everything.
      const items = Object.entries(entry).findLast(([given]) => given.toLowerCase() === name.toLowerCase())?.[1] ?? [];
      if (!Array.isArray(items) || !items.every((item) => typeof item === "string")) throw malformed;
      return items;
    };
    return { apiGroups: list("apiGroups"), kinds: list("kinds"), clusters: list("clusters") };
  });
}

const filtersOf = fromSettings((settings) => ({
  exclusions: readFilters(settings, "resource.exclusions"),
  inclusions: readFilters(settings, "resource.inclusions"),
}));

const anyGlob = (patterns: readonly string[], text: string): boolean =>
  patterns.length === 0 || patterns.some((pattern) => matchesGlob(pattern, text));

/** Why a kind is not watched, compared, applied or pruned on a cluster; nothing if it is. */
export function exclusionOf(settings: Settings, { group, kind }: GroupKind, server: string): string | undefined {
  const { exclusions, inclusions } = filtersOf(settings);
  const covers = ({ apiGroups, kinds, clusters }: KindFilter): boolean =>
    anyGlob(apiGroups, group) &&
    (kinds.length === 0 || kinds.includes("*") || kinds.includes(kind)) &&
    anyGlob(clusters, server);
  if (ALWAYS_EXCLUDED.some(covers)) return "this kind is always excluded";
  if (exclusions.some(covers)) return "resource.exclusions in argocd-cm covers its kind";
  const limited = inclusions.some(({ clusters }) => anyGlob(clusters, server));
  return limited && !inclusions.some(covers) ? "resource.inclusions in argocd-cm leaves its kind out" : undefined;
}
