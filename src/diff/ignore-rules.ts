import {
  didYouMean,
  fromPointer,
  type IgnoreDifference,
  isObject,
  isSecret,
  isTypoOf,
  keyOf,
  type KubeObject,
  matchesGlob,
  type ObjectKey,
  type Path,
  toPointer,
  valueAt,
} from "../model/index.ts";

/** An `ignoreDifferences` entry, and where it is written. */
export type IgnoreRule = IgnoreDifference & { readonly origin: string };

type Selector = (rule: IgnoreDifference, key: ObjectKey) => boolean;

const SELECTORS: Readonly<Record<keyof ObjectKey, Selector>> = {
  kind: (rule, key) => matchesGlob(rule.kind, key.kind),
  group: (rule, key) => matchesGlob(rule.group ?? "", key.group),
  name: (rule, key) => !rule.name || rule.name === key.name,
  namespace: (rule, key) => !rule.namespace || rule.namespace === key.namespace,
};

export const selects = (rule: IgnoreDifference, key: ObjectKey): boolean =>
  Object.values(SELECTORS).every((matches) => matches(rule, key));

/** Whether a group was left out, misspelt or given as an apiVersion, as against being that of another kind of the same name. */
const isMeantAs = (given: string, group: string): boolean =>
  !given.includes(".") || given.includes("/") || isTypoOf(given, group);

/**
 * The likely cause of a rule that selects none of the objects. A rule for a kind that the application lacks has none,
 * since one template often serves many applications.
 */
export function whySelectsNothing(rule: IgnoreDifference, keys: readonly ObjectKey[]): string | undefined {
  const ofKind = keys.filter((key) => SELECTORS.kind(rule, key));
  const inGroup = ofKind.filter((key) => SELECTORS.group(rule, key));
  const named = inGroup.filter((key) => SELECTORS.name(rule, key));
  const names = inGroup.map(({ name }) => name);
  if (!ofKind[0]) {
    const meant = keys.find(({ kind }) => isTypoOf(rule.kind, kind));
    return meant && `The application has no ${rule.kind}. Did you mean "${meant.kind}"?`;
  }
  if (!inGroup[0]) {
    if (rule.kind.includes("*") || !isMeantAs(rule.group ?? "", ofKind[0].group)) return undefined;
    const fix = ofKind[0].group ? `Set "group: ${ofKind[0].group}".` : 'Remove "group".';
    return `${rule.group ? `${ofKind[0].kind} is not in the group "${rule.group}".` : "Without a group it selects only core kinds."} ${fix}`;
  }
  if (!named[0]) {
    const name = rule.name ?? "";
    const hint = /[*?]/.test(name) ? " A name is exact, not a glob." : didYouMean(name, names);
    return `No ${rule.kind} is named "${name}".${hint}`;
  }
  return named[0].namespace
    ? `The ${rule.kind} is in the namespace "${named[0].namespace}", not "${rule.namespace}".`
    : `${named[0].kind} has no namespace. Remove "namespace".`;
}

/** Git may write a Secret's value as `stringData`, and so may a rule; the cluster has it as `data`. */
export const asStored = (path: Path, object: KubeObject): Path =>
  isSecret(keyOf(object)) && path[0] === "stringData" ? ["data", ...path.slice(1)] : path;

/** An object in which a jq expression finds a Secret's keys under either name. */
export const asWritten = (object: KubeObject): KubeObject =>
  isSecret(keyOf(object)) ? { ...object, stringData: object.data } : object;

function mendPointer(pointer: string, object: KubeObject): string | undefined {
  const path = fromPointer(pointer);
  const depth = path.findIndex((_, index) => valueAt(object, ...path.slice(0, index + 1)) === undefined);
  const [step = "", ...rest] = path.slice(depth);
  const parent = valueAt(object, ...path.slice(0, depth));
  if (Array.isArray(parent)) {
    return /^\d+$/.test(step)
      ? undefined
      : "A pointer takes a list item by its index only; jqPathExpressions can pick by name, or all.";
  }
  if (!isObject(parent)) return undefined;
  const joined = [step, ...rest].join("/");
  if (Object.hasOwn(parent, joined)) {
    return `A slash in a key is written ~1: ${toPointer([...path.slice(0, depth), joined])}`;
  }
  return didYouMean(step, Object.keys(parent)).trim() || undefined;
}

/** The likely cause of a pointer that finds nothing in the objects. */
export function whyPointsAtNothing(pointer: string, objects: readonly KubeObject[]): string {
  if (!pointer.startsWith("/"))
    return `A pointer starts with a slash: /${pointer.replaceAll(".", "/").replace(/^\//, "")}`;
  const mended = objects.map((object) => mendPointer(pointer, object)).find(Boolean);
  return mended ?? "Neither Git nor the cluster has that field.";
}
