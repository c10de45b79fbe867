import { isObject, type Json, type JsonObject, own, setOwn } from "../model/index.ts";
import { formatValue, stringMap } from "../template/index.ts";

/** Joins keys and list indexes with dots, and prints each value. */
export function flattened(parameters: JsonObject): Record<string, string> {
  const flat: Record<string, string> = {};
  const visit = (value: Json | undefined, key: string): void => {
    if (typeof value !== "object" || value === null) setOwn(flat, key, formatValue(value ?? null));
    else for (const [step, item] of Object.entries(value)) visit(item, `${key}.${step}`);
  };
  for (const [key, value] of Object.entries(parameters)) visit(value, key);
  return flat;
}

const holdsTexts = (map: JsonObject): map is Record<string, string> =>
  Object.values(map).every((value) => typeof value === "string");

/** Maps merge, and everything else is replaced. */
export function overridden(base: JsonObject, over: JsonObject): JsonObject {
  const result = { ...base };
  for (const [key, value] of Object.entries(over)) {
    const below = own(base, key);
    const merged = isObject(value) && isObject(below) ? overridden(below, value) : undefined;
    // A copy has lost the mark by which `index` gives "" for an absent key.
    const isTextMap = merged && ["values", "labels", "annotations"].includes(key) && holdsTexts(merged);
    setOwn(result, key, isTextMap ? stringMap(merged) : (merged ?? value ?? null));
  }
  return result;
}
