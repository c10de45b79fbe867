// Go's values. A number is a float64 and a bigint is an int; null is nil, and undefined is "no value".
import { type Json, type JsonObject, setOwn } from "../../model/index.ts";
import { allocateItems, deeper, scan, spend } from "../budget.ts";
import { compareText, toBytes } from "./text.ts";

export type Value = string | number | bigint | boolean | null | undefined | Value[] | Dict | Uint8Array | GoValue;

export interface Dict {
  [key: string]: Value;
}

/** A value that is no JSON: a function, a struct, a time or a named integer. */
export abstract class GoValue {
  abstract readonly type: string;
  abstract readonly kind: string;

  /** A field, or a method as a function. */
  member(_name: string): Value {
    return undefined;
  }

  /** What Go's `String()` gives, if the type has it. */
  text(): string | undefined {
    return undefined;
  }

  /** What stands for it in JSON. */
  abstract plain(): Value;
}

/** An integer of any type but `int`. */
export class TypedInt extends GoValue {
  constructor(
    readonly value: bigint,
    readonly type = "int64",
    readonly kind = type,
  ) {
    super();
  }

  plain(): Value {
    return this.value;
  }
}

export const int64 = (value: bigint): TypedInt => new TypedInt(BigInt.asIntN(64, value));

export const integerOf = (value: Value): bigint | undefined =>
  typeof value === "bigint" ? value : value instanceof TypedInt ? value.value : undefined;

export const isNil = (value: Value): value is null | undefined => value === null || value === undefined;

export const isDict = (value: Value): value is Dict =>
  typeof value === "object" &&
  value !== null &&
  !Array.isArray(value) &&
  !(value instanceof GoValue) &&
  !(value instanceof Uint8Array);

/** The items of a list, or of bytes. */
export function itemsOf(value: Value): Value[] | undefined {
  if (!(value instanceof Uint8Array)) return Array.isArray(value) ? value : undefined;
  spend(value.length);
  allocateItems(value.length);
  return Array.from(value, (byte) => new TypedInt(BigInt(byte), "uint8"));
}

/** The same, and the bytes of a string. */
export const elementsOf = (value: Value): Value[] | undefined =>
  itemsOf(typeof value === "string" ? toBytes(value) : value);

export const entry = (dict: Dict, key: string): Value => (Object.hasOwn(dict, key) ? dict[key] : undefined);

export const put = (dict: Dict, key: string, value: Value): void =>
  setOwn(dict as JsonObject, key, (value ?? null) as Json);

export function keysOf(dict: Dict): string[] {
  const keys = Object.keys(dict).filter((key) => dict[key] !== undefined);
  spend(keys.length);
  return keys;
}

export function sortText(texts: string[]): string[] {
  return texts.sort((a, b) => {
    spend();
    return compareText(a, b);
  });
}

export const sortedKeys = (dict: Dict): string[] => sortText(keysOf(dict));

export function dictOf(entries: readonly (readonly [string, Value])[]): Dict {
  const dict: Dict = {};
  allocateItems(8 + 8 * entries.length);
  spend(entries.length);
  for (const [key, value] of entries) put(dict, key, value);
  return dict;
}

/** The Go types of the lists and maps that do not hold just anything. */
const TYPES = new WeakMap<object, string>();
const NIL_LISTS = new WeakSet<object>();

export function typed<T extends object>(value: T, type: string): T {
  TYPES.set(value, type);
  return value;
}

/** Marks a map as Go's `map[string]string`, in which `index` finds "" for an absent key. */
export const stringMap = <T extends Record<string, string>>(map: T): T => typed(map, "map[string]string");

export const stringList = (items: string[]): string[] => typed(items, "[]string");

/** Some functions give Go's nil slice for no items, which is `null` in JSON. */
export function nilIfEmpty<T>(items: T[]): T[] {
  if (items.length === 0) NIL_LISTS.add(items);
  return items;
}

export const isNilList = (items: Value[]): boolean => items.length === 0 && NIL_LISTS.has(items);

/** What a map gives for an absent key. */
export const zeroOf = (dict: Dict): Value => (TYPES.get(dict) === "map[string]string" ? "" : null);

const SCALARS: Readonly<Record<string, string>> = {
  string: "string",
  number: "float64",
  bigint: "int",
  boolean: "bool",
};

export function typeOf(value: Value): string {
  if (isNil(value)) return "<nil>";
  if (typeof value !== "object") return SCALARS[typeof value] ?? "";
  if (value instanceof GoValue) return value.type;
  if (value instanceof Uint8Array) return "[]uint8";
  return TYPES.get(value) ?? (Array.isArray(value) ? "[]interface {}" : "map[string]interface {}");
}

export function kindOf(value: Value): string {
  if (isNil(value)) return "invalid";
  if (typeof value !== "object") return typeOf(value);
  if (value instanceof GoValue) return value.kind;
  return isDict(value) ? "map" : "slice";
}

const WORDS: Readonly<Record<string, string>> = {
  invalid: "nothing (nil, or an absent key)",
  slice: "a list",
  map: "a map",
  func: "a function",
};

/** A value's type, for a message. */
export function describe(value: Value): string {
  const type = typeOf(value);
  return WORDS[kindOf(value)] ?? `${type.startsWith("i") ? "an" : "a"} ${type}`;
}

export function isTrue(value: Value): boolean {
  if (typeof value !== "object" || value === null) return Boolean(value) || Number.isNaN(value);
  if (value instanceof GoValue) return integerOf(value) !== 0n;
  return (isDict(value) ? keysOf(value) : value).length > 0;
}

/** Go's `reflect.DeepEqual`, unless `sameScalar` is given: then the types of lists and maps do not count. */
export function deepEqual(a: Value, b: Value, sameScalar?: (a: Value, b: Value) => boolean, depth = 0): boolean {
  const next = deeper(depth);
  if (typeof a === "string") scan(a.length);
  if (a === b || (isNil(a) && isNil(b))) return true;
  if (!sameScalar && typeOf(a) !== typeOf(b)) return false;
  const same = (x: Value, y: Value): boolean => deepEqual(x, y, sameScalar, next);
  if (isDict(a) && isDict(b)) {
    const keys = keysOf(a);
    return keys.length === keysOf(b).length && keys.every((key) => entry(b, key) !== undefined && same(a[key], b[key]));
  }
  const [left, right] = [itemsOf(a), itemsOf(b)];
  if (left && right) return left.length === right.length && left.every((item, index) => same(item, right[index]));
  if (sameScalar) return sameScalar(a, b);
  return a instanceof GoValue && b instanceof GoValue && same(a.plain(), b.plain());
}

/** A copy of the lists and maps in a value, with everything else passed through `leaf`. */
export function copyValue(value: Value, leaf: (value: Value) => Value = (same) => same, depth = 0): Value {
  if (!Array.isArray(value) && !isDict(value)) return leaf(value);
  const next = deeper(depth);
  if (Array.isArray(value)) {
    allocateItems(value.length);
    spend(value.length);
  }
  const copy = Array.isArray(value)
    ? value.map((item) => copyValue(item, leaf, next))
    : dictOf(keysOf(value).map((key) => [key, copyValue(value[key], leaf, next)]));
  const type = TYPES.get(value);
  return type ? typed(copy, type) : copy;
}

/** A copy in which every number is a float, as Go reads JSON and YAML. */
export const withFloats = <T extends Value>(value: T): T =>
  copyValue(value, (leaf) => (typeof leaf === "bigint" ? Number(leaf) : leaf)) as T;

/** A copy in which whole numbers are int64, as Go reads Kubernetes objects. */
export const withIntegers = (value: Value): Value =>
  copyValue(value, (leaf) =>
    typeof leaf === "bigint" || (typeof leaf === "number" && Number.isSafeInteger(leaf)) ? int64(BigInt(leaf)) : leaf,
  );
