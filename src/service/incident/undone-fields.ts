import { type Application, fieldName, isObject, jsonEqual, type Path, valueAt } from "../../model/index.ts";

const PARTS: readonly Path[] = [
  ["spec"],
  ["metadata", "labels"],
  ["metadata", "annotations"],
  ["metadata", "finalizers"],
];

/** A map that is set or removed is looked into, since its owner may care for only some of its keys. */
function changedBelow(before: unknown, after: unknown, path: Path): Path[] {
  if (jsonEqual(before, after)) return [];
  const isMap = (value: unknown): boolean => value === undefined || isObject(value);
  const areLists = Array.isArray(before) && Array.isArray(after) && before.length === after.length;
  const steps = areLists
    ? [...before.keys()]
    : isMap(before) && isMap(after)
      ? Object.keys({ ...(before as object), ...(after as object) })
      : [];
  if (steps.length === 0) return [path];
  const below = steps.flatMap((step) => changedBelow(valueAt(before, step), valueAt(after, step), [...path, step]));
  // That `automated` is there at all means something.
  return path.at(-1) === "automated" && (before === undefined || after === undefined) ? [path] : below;
}

/** The fields that an edit changes, and that its owner's next write, which leaves `restored`, changes again. */
export const undoneFields = (stored: Application, edited: Application, restored: object): string[] =>
  PARTS.flatMap((part) => changedBelow(valueAt(stored, ...part), valueAt(edited, ...part), part))
    .filter((path) => !jsonEqual(valueAt(edited, ...path), valueAt(restored, ...path)))
    .map((path) => fieldName(path));
