// An edit of a stored Application: what of it is edited, how that is written, and how two people's edits are joined.
import type { Application } from "../api/types.ts";
import { isList, isMap, isSame, keysOf, type Path } from "../text/changes.ts";
import { valueAt, withValue } from "./draft.ts";

/** Annotations that programs write. They are not shown, and saving leaves them alone. */
const isBookkeeping = ([key]: [string, string]): boolean =>
  /^(?:tercet\.dev\/(?:state|freeze)|kubectl\.kubernetes\.io\/last-applied-configuration|argocd\.argoproj\.io\/refresh.*|notified\..*)$/.test(
    key,
  );

export function editableOf({ apiVersion, kind, metadata, spec }: Application): object {
  const { name, namespace, labels, finalizers } = metadata;
  const own = Object.entries(metadata.annotations ?? {}).filter((entry) => !isBookkeeping(entry));
  const annotations = own.length > 0 ? Object.fromEntries(own) : undefined;
  return { apiVersion, kind, metadata: { name, namespace, labels, annotations, finalizers }, spec };
}

export const withBookkeeping = (draft: object, stored: Application): unknown =>
  Object.entries(stored.metadata.annotations ?? {})
    .filter(isBookkeeping)
    .reduce((result: unknown, [key, value]) => withValue(result, ["metadata", "annotations", key], value), draft);

const ANNOTATIONS = ["metadata", "annotations"];

const pointer = (path: Path): string =>
  path.map((step) => `/${String(step).replaceAll("~", "~0").replaceAll("/", "~1")}`).join("");

/** A JSON patch that first tests each part that it replaces. A test with no value means that the part is absent. */
export function patchFor(base: Application, edited: object): object[] {
  const [after, { annotations, uid }] = [withBookkeeping(edited, base), base.metadata];
  // The controller's own annotations change all the time, so each is a part by itself.
  const annotated = annotations
    ? keysOf(annotations, valueAt(after, ANNOTATIONS) ?? {}).map((key) => [...ANNOTATIONS, key])
    : [ANNOTATIONS];
  const steps = [["spec"], ["metadata", "labels"], ["metadata", "finalizers"], ...annotated].flatMap((part) => {
    const [path, old, value] = [pointer(part), valueAt(base, part), valueAt(after, part) ?? undefined];
    if (isSame(old, value)) return [];
    return [
      { op: "test", path, value: old },
      value === undefined ? { op: "remove", path } : { op: "add", path, value },
    ];
  });
  return [{ op: "test", path: "/metadata/uid", value: uid }, ...steps];
}

const withItems = (list: readonly unknown[], more: readonly unknown[]): unknown[] => [
  ...list,
  ...more.filter((item) => !list.some((each) => isSame(each, item))),
];

interface Joined {
  readonly value: unknown;
  /** Where the two disagree. `value` has `mine` there. */
  readonly clashes: readonly Path[];
}

/** Two edits of `base` as one. */
export function joined(base: unknown, mine: unknown, theirs: unknown, path: Path = []): Joined {
  if (isSame(base, mine)) return { value: theirs, clashes: [] };
  if (isSame(base, theirs) || isSame(mine, theirs)) return { value: mine, clashes: [] };
  if (isMap(mine) && isMap(theirs)) {
    const parts = keysOf(mine, theirs).map(
      (key) => [key, joined(valueAt(base, [key]), mine[key], theirs[key], [...path, key])] as const,
    );
    return {
      value: Object.fromEntries(parts.flatMap(([key, { value }]) => (value === undefined ? [] : [[key, value]]))),
      clashes: parts.flatMap(([, { clashes }]) => clashes),
    };
  }
  const start = isList(base) ? base : [];
  const onlyAdds = (list: unknown): list is unknown[] => isList(list) && isSame(list.slice(0, start.length), start);
  if (onlyAdds(mine) && onlyAdds(theirs)) return { value: withItems(theirs, mine), clashes: [] };
  return { value: mine, clashes: [path] };
}

/** The value with a suggestion in it. Maps are merged, and lists get the items that they lack. */
export function withSuggestion(value: unknown, suggested: unknown): unknown {
  if (isList(value) && isList(suggested)) return withItems(value, suggested);
  if (!isMap(value) || !isMap(suggested)) return suggested;
  const merged = Object.entries(suggested).map(([key, each]) => [key, withSuggestion(value[key], each)]);
  return { ...value, ...Object.fromEntries(merged) };
}
