import { isObject, type Json, jsonEqual, type JsonObject, own, type Path, setOwn } from "./json.ts";

/** The JSON merge patch (RFC 7386) that turns one object into another. */
export function mergePatchBetween(from: object, to: object): JsonObject {
  const patch: JsonObject = {};
  for (const key of Object.keys(from)) {
    if (own(from, key) !== undefined && own(to, key) === undefined) setOwn(patch, key, null);
  }
  for (const key of Object.keys(to)) {
    const [before, after] = [own(from, key), own(to, key)];
    if (after === undefined || jsonEqual(before, after)) continue;
    setOwn(patch, key, isObject(before) && isObject(after) ? mergePatchBetween(before, after) : after);
  }
  return patch;
}

export function applyMergePatch(target: Json | undefined, patch: Json): Json {
  if (!isObject(patch)) return patch;
  const result: JsonObject = isObject(target) ? { ...target } : {};
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) delete result[key];
    else if (value !== undefined) setOwn(result, key, applyMergePatch(own(result, key), value));
  }
  return result;
}

function withValueAt(target: Json | undefined, [step, ...rest]: Path, value: Json): Json {
  if (step === undefined) return value;
  if (Array.isArray(target)) return target.with(Number(step), withValueAt(target[Number(step)], rest, value));
  const result: JsonObject = isObject(target) ? { ...target } : {};
  setOwn(result, String(step), withValueAt(own(target, String(step)), rest, value));
  return result;
}

/** A copy with these values in place of those that it has. */
export const withValuesAt = <T extends object>(object: T, values: readonly { path: Path; value: Json }[]): T =>
  values.reduce((result, { path, value }) => withValueAt(result, path, value), object as Json) as T;
