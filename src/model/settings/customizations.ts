import type { IgnoreDifference } from "../application/types.ts";
import { TercetError } from "../errors.ts";
import { compileGlob } from "../glob.ts";
import { isObject, type Json, objectsAt, own, stringAt } from "../json/json.ts";
import type { GroupKind } from "../kubernetes/object.ts";
import { fromSettings, isTrue, type Settings } from "./settings.ts";
import { didYouMean } from "../suggest.ts";
import { parseYaml } from "../yaml/parse.ts";

const MAP_KEY = "resource.customizations";
const SPLIT_KEY = /^resource\.customizations\.([^.]+)\.(.+)$/;

/** The types that a split key may name, each with its field in the older map. */
const FIELDS = {
  health: "health.lua",
  useOpenLibs: "health.lua.useOpenLibs",
  ignoreDifferences: "ignoreDifferences",
  ignoreResourceUpdates: "ignoreResourceUpdates",
  knownTypeFields: "knownTypeFields",
  actions: "actions",
};

interface Customization {
  readonly value: Json;
  /** Where it stands in argocd-cm. */
  readonly origin: string;
}

const olderMap = fromSettings(({ data }): [string, Json | undefined][] => {
  const map = parseYaml(data[MAP_KEY] ?? "", `argocd-cm: ${MAP_KEY}`) ?? {};
  if (isObject(map) && Object.values(map).every((entry) => entry === null || isObject(entry))) {
    return Object.entries(map);
  }
  throw new TercetError(`argocd-cm: ${MAP_KEY} must map each group/Kind to its settings, such as health.lua.`);
});

/** The customizations of one type, by `group/Kind` (plain `Kind` in the core group). A split key wins over the map. */
function customizations(settings: Settings, wanted: keyof typeof FIELDS): Map<string, Customization> {
  const found = new Map<string, Customization>();
  const add = (pattern: string, value: Json | undefined, origin: string): void => {
    if (value != null) found.set(pattern.replace(/^\//, ""), { value, origin });
  };
  for (const [pattern, entry] of olderMap(settings)) add(pattern, own(entry, FIELDS[wanted]), `${MAP_KEY}[${pattern}]`);
  for (const [key, value] of Object.entries(settings.data)) {
    const [, type, suffix] = SPLIT_KEY.exec(key) ?? [];
    if (!type || !suffix) continue;
    if (!Object.hasOwn(FIELDS, type)) {
      const hint = didYouMean(type, Object.keys(FIELDS)) || ` Use one of ${Object.keys(FIELDS).join(", ")}.`;
      throw new TercetError(`argocd-cm: ${key}: "${type}" is not a type of customization.${hint}`);
    }
    if (type === wanted) add(suffix === "all" ? "*/*" : suffix.replace("_", "/"), value, key);
  }
  return found;
}

type SystemIgnoreRule = IgnoreDifference & { origin: string };
const IGNORE_LISTS = ["jsonPointers", "jqPathExpressions", "managedFieldsManagers"] as const;

function ignoreRule(pattern: string, { value, origin }: Customization): SystemIgnoreRule {
  const lists = (typeof value === "string" ? parseYaml(value, `argocd-cm: ${origin}`) : value) ?? {};
  if (!isObject(lists)) throw new TercetError(`argocd-cm: ${origin} must be a map with ${IGNORE_LISTS.join(", ")}.`);
  const slash = pattern.indexOf("/");
  const [group, kind] = [pattern.slice(0, Math.max(slash, 0)), pattern.slice(slash + 1)];
  const rule: SystemIgnoreRule = { group, kind, origin };
  for (const name of IGNORE_LISTS) {
    const items = own(lists, name);
    if (items == null) continue;
    if (!Array.isArray(items) || !items.every((item) => typeof item === "string")) {
      throw new TercetError(`argocd-cm: ${origin}: ${name} must be a list of strings.`);
    }
    rule[name] = items;
  }
  return rule;
}

/** The ignore rules that hold for every application. Their group and kind may be globs. */
export const systemIgnoreRules: (settings: Settings) => SystemIgnoreRule[] = fromSettings((settings) =>
  [...customizations(settings, "ignoreDifferences")].map(([pattern, found]) => ignoreRule(pattern, found)),
);

interface CustomActions {
  /** The Lua script that lists a kind's actions. */
  readonly discovery?: string;
  readonly mergeBuiltIn: boolean;
  /** Each action's Lua script, by its name. */
  readonly definitions: ReadonlyMap<string, string>;
}

/** The actions that argocd-cm defines for exactly this kind. */
export function customActionsOf(settings: Settings, { group, kind }: GroupKind): CustomActions {
  const { value, origin } = customizations(settings, "actions").get(group ? `${group}/${kind}` : kind) ?? {};
  const actions = typeof value === "string" ? parseYaml(value, `argocd-cm: ${origin}`) : value;
  const definitions = objectsAt(actions, "definitions").map((each): [string, string] => [
    stringAt(each, "name") ?? "",
    stringAt(each, "action.lua") ?? "",
  ]);
  return {
    discovery: stringAt(actions, "discovery.lua"),
    mergeBuiltIn: own(actions, "mergeBuiltinActions") === true,
    definitions: new Map(definitions),
  };
}

interface HealthScript {
  readonly script: string;
  readonly origin: string;
  readonly openLibs: boolean;
}

/** How many characters a pattern fixes. */
const specificity = (pattern: string): number => pattern.replace(/\{[^}]*\}|\[[^\]]*\]|[*?]/g, "").length;

const healthScripts = fromSettings((settings) => {
  const openLibs = customizations(settings, "useOpenLibs");
  const scripts = [...customizations(settings, "health")].flatMap(([pattern, { value, origin }]) => {
    if (typeof value !== "string") throw new TercetError(`argocd-cm: ${origin}: health.lua must be a Lua script.`);
    if (value.trim() === "") return [];
    const flag = openLibs.get(pattern)?.value;
    const found = { script: value, origin, openLibs: typeof flag === "string" ? isTrue(flag.trim()) : flag === true };
    return [{ pattern, matches: compileGlob(pattern), found }];
  });
  return scripts.sort((a, b) => specificity(b.pattern) - specificity(a.pattern) || (a.pattern < b.pattern ? -1 : 1));
});

/** The user's health script for a kind: the one for exactly that kind, or else the most specific matching glob. */
export function healthScriptFor(settings: Settings, { group, kind }: GroupKind): HealthScript | undefined {
  const name = group ? `${group}/${kind}` : kind;
  const scripts = healthScripts(settings);
  return (scripts.find(({ pattern }) => pattern === name) ?? scripts.find(({ matches }) => matches(name)))?.found;
}
