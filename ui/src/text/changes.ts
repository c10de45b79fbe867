import { stringifyJson } from "../api/json.ts";

export type Path = readonly (string | number)[];

export interface Change {
  readonly path: Path;
  readonly before: unknown;
  readonly after: unknown;
}

export const isMap = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export const isList = (value: unknown): value is unknown[] => Array.isArray(value);

export const keysOf = (...maps: object[]): string[] => [...new Set(maps.flatMap((map) => Object.keys(map)))];

/** The innermost values that differ. The order of a map's keys is no difference. */
export function changesBetween(before: unknown, after: unknown, path: Path = []): Change[] {
  if (isMap(before) && isMap(after))
    return keysOf(before, after).flatMap((key) => changesBetween(before[key], after[key], [...path, key]));
  if (isList(before) && isList(after) && before.length === after.length)
    return before.flatMap((item, index) => changesBetween(item, after[index], [...path, index]));
  return before === after ? [] : [{ path, before, after }];
}

export const isSame = (a: unknown, b: unknown): boolean => changesBetween(a, b).length === 0;

export const fieldName = (path: Path): string =>
  path.map((step, index) => (typeof step === "number" ? `[${step}]` : index > 0 ? `.${step}` : step)).join("");

const shown = (value: unknown): string => (value === undefined ? "absent" : stringifyJson(value));

export const describeChange = ({ path, before, after }: Change): string =>
  `${fieldName(path)}: ${shown(before)} → ${shown(after)}`;
