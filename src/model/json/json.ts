import { hash } from "node:crypto";
import { attempt } from "../attempt.ts";
import type { Json, JsonObject } from "../public.ts";

export type { Json, JsonObject };

export const isObject = (value: unknown): value is JsonObject =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** Reads a key without reaching the prototype: `constructor` and `__proto__` are ordinary keys. */
export const own = (value: unknown, key: string): Json | undefined =>
  isObject(value) && Object.hasOwn(value, key) ? value[key] : undefined;

export function setOwn(object: JsonObject, key: string, value: Json): void {
  if (key === "__proto__") {
    Object.defineProperty(object, key, { value, enumerable: true, writable: true, configurable: true });
  } else object[key] = value;
}

/** The value at a path of keys and indexes, if there is one. */
export function valueAt(root: unknown, ...path: readonly (string | number)[]): Json | undefined {
  let value = root as Json | undefined;
  for (const step of path) value = Array.isArray(value) ? value[Number(step)] : own(value, String(step));
  return value;
}

export function stringAt(root: unknown, ...path: readonly (string | number)[]): string | undefined {
  const value = valueAt(root, ...path);
  return typeof value === "string" ? value : undefined;
}

export function numberAt(root: unknown, ...path: readonly (string | number)[]): number | undefined {
  const value = valueAt(root, ...path);
  return typeof value === "number" ? value : undefined;
}

/** The object at a path; an empty one where there is none. */
export function objectAt(root: unknown, ...path: readonly (string | number)[]): JsonObject {
  const value = valueAt(root, ...path);
  return isObject(value) ? value : {};
}

/** The objects in the list at a path; none where there is no list. */
export function objectsAt(root: unknown, ...path: readonly (string | number)[]): JsonObject[] {
  const value = valueAt(root, ...path);
  return Array.isArray(value) ? value.filter(isObject) : [];
}

/** The strings in the list at a path; none if there is no list. */
export function stringsAt(root: unknown, ...path: readonly (string | number)[]): string[] {
  const value = valueAt(root, ...path);
  return Array.isArray(value) ? value.filter((item) => typeof item === "string") : [];
}

/** The values of the map at a path. */
export function valuesAt(root: unknown, ...path: readonly (string | number)[]): Json[] {
  const value = valueAt(root, ...path);
  return isObject(value) ? Object.values(value).filter((each) => each !== undefined) : [];
}

/** Deep equality. Key order does not count, and a key that holds `undefined` is absent. */
export function jsonEqual(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (Array.isArray(a)) return Array.isArray(b) && a.length === b.length && a.every((item, i) => jsonEqual(item, b[i]));
  if (!isObject(a) || !isObject(b)) return false;
  return (
    Object.keys(a).every((key) => jsonEqual(a[key], own(b, key))) &&
    Object.keys(b).every((key) => b[key] === undefined || own(a, key) !== undefined)
  );
}

// The second implies the first, which is ten times as fast when it is spelt out.
const HAS_LONG_NUMBER = /\d\d\d\d\d\d\d\d\d\d\d\d\d\d\d\d/;
const MAY_HOLD_INT64 = /(?:^|[:,[])\s*-?\d{16}/;
// Text that is no JSON must stay so: a number before a colon is left alone, and an open string is passed over once.
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"?|-?\d[\d.eE+-]*(?:\s*:)?/g;
// Stands for a bigint while the built-in parser or writer works. Random, so that no input can forge it.
const MARK = `int64-${Math.random().toString(36).slice(2)}:`;
const MARKED = new RegExp(`"${MARK}(-?\\d+)"`, "g");

/** `JSON.parse` that keeps 64-bit integers exact. */
export function parseJson(text: string): Json {
  if (!HAS_LONG_NUMBER.test(text) || !MAY_HOLD_INT64.test(text)) return JSON.parse(text) as Json;
  const marked = text.replace(STRING_OR_NUMBER, (token) =>
    /^-?[1-9]\d{15,400}$/.test(token) && !Number.isSafeInteger(Number(token)) ? `"${MARK}${token}"` : token,
  );
  return JSON.parse(marked, (_key, value: unknown) =>
    typeof value === "string" && value.startsWith(MARK) ? BigInt(value.slice(MARK.length)) : value,
  ) as Json;
}

/** Nothing for text that is no JSON. The parser's error is dropped, since it may quote a Secret. */
export const tryParseJson = (text = ""): Json | undefined => attempt(() => parseJson(text));

/** `JSON.stringify` that writes `bigint` as a number. */
export function stringifyJson(value: unknown, indent?: number): string {
  try {
    return JSON.stringify(value, undefined, indent);
  } catch {
    const mark = (_key: string, item: unknown): unknown => (typeof item === "bigint" ? MARK + item : item);
    return JSON.stringify(value, mark, indent).replace(MARKED, "$1");
  }
}

/** JSON with sorted keys: equal values give equal text. */
export function canonicalJson(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(canonicalJson).join(",")}]`;
  if (!isObject(value)) return typeof value === "bigint" ? String(value) : (JSON.stringify(value) ?? "null");
  let members = "";
  for (const key of Object.keys(value).sort())
    if (value[key] !== undefined) members += `${members && ","}${JSON.stringify(key)}:${canonicalJson(value[key])}`;
  return `{${members}}`;
}

export const hashJson = (value: unknown): string => hash("sha256", canonicalJson(value), "base64url");

/** Keys and list indexes, from an object's root to one of its values. */
export type Path = readonly (string | number)[];

/** A path as a JSON pointer (RFC 6901). */
export const toPointer = (path: Path): string =>
  path.map((step) => `/${String(step).replaceAll("~", "~0").replaceAll("/", "~1")}`).join("");

export const fromPointer = (pointer: string): string[] =>
  pointer
    .split("/")
    .slice(1)
    .map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
