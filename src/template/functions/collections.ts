// Sprig's lists, dictionaries, defaults and types.
import { allocateItems, deeper, spend } from "../budget.ts";
import { fail } from "../errors.ts";
import { toText } from "../values/format.ts";
import { defineFunction as fn, type Functions, withMust } from "../values/functions.ts";
import {
  copyValue,
  type Dict,
  deepEqual,
  describe,
  dictOf,
  entry,
  isDict,
  isNil,
  isTrue,
  itemsOf,
  keysOf,
  kindOf,
  nilIfEmpty,
  put,
  sortedKeys,
  stringList,
  typed,
  typeOf,
  type Value,
} from "../values/values.ts";
import { sliceOf } from "./builtins.ts";
import { toInteger } from "./numbers.ts";

const includes = (items: Value[], sought: Value): boolean => items.some((item) => deepEqual(item, sought));

function select(items: Value[], keep: (item: Value) => boolean): Value[] {
  spend(items.length);
  return items.filter(keep);
}

export function unique(items: Value[], holds: (items: Value[], item: Value) => boolean): Value[] {
  const [texts, others] = [new Set<string>(), [] as Value[]];
  return select(items, (item) =>
    typeof item === "string" ? texts.size < texts.add(item).size : !holds(others, item) && others.push(item) > 0,
  );
}

export function concat(lists: Value[][]): Value[] {
  allocateItems(lists.reduce((sum, list) => sum + list.length, 0));
  const all: Value[] = [];
  for (const list of lists) for (const item of list) all.push(item);
  return all;
}

function chunk(size: number, items: Value[]): Value[] {
  if (size < 1) fail("the size must be at least 1.");
  allocateItems(4 * items.length);
  const length = Math.ceil(items.length / size);
  const chunks = Array.from({ length }, (_, index) => items.slice(index * size, (index + 1) * size));
  return typed(chunks, "[][]interface {}");
}

/** Without `overwrite`, only what is absent or empty in the target is filled. */
function mergeInto(target: Dict, source: Dict, overwrite: boolean, depth = 0): Dict {
  const next = deeper(depth);
  for (const key of keysOf(source)) {
    const [old, value] = [entry(target, key), source[key]];
    if (isDict(old) && isDict(value)) mergeInto(old, value, overwrite, next);
    else if (overwrite || (value !== null && !isTrue(old))) set(target, key, value);
  }
  return target;
}

function set(dict: Dict, key: string, value: Value): Dict {
  allocateItems(8);
  put(dict, key, value);
  return dict;
}

function dig(args: Value[]): Value {
  if (args.length < 3) fail("it takes keys, a default and a map.");
  let value = args.at(-1);
  for (const key of args.slice(0, -2)) {
    if (typeof key !== "string") fail(`a key must be a string, and is ${describe(key)}.`);
    if (!isDict(value)) fail(`cannot look for a key in ${describe(value)}.`);
    value = entry(value, key);
    if (value === undefined) return args.at(-2);
  }
  return value;
}

function pickWhere(dict: Dict, keys: string[], wanted: boolean): Dict {
  const named = new Set(keys);
  return dictOf(keysOf(dict).flatMap((key) => (named.has(key) === wanted ? [[key, dict[key]] as const] : [])));
}

const list = fn("...any", (items) => items);
const append = fn("list any", (items, item) => [...items, item]);

export const COLLECTIONS: Functions = {
  list,
  tuple: list,
  concat: fn("...list", (lists) => nilIfEmpty(concat(lists))),
  ...withMust({
    append,
    push: append,
    prepend: fn("list any", (items, item) => [item, ...items]),
    first: fn("list", (items) => items[0]),
    last: fn("list", (items) => items.at(-1)),
    rest: fn("list", (items) => (items.length > 0 ? items.slice(1) : nilIfEmpty([]))),
    initial: fn("list", (items) => (items.length > 0 ? items.slice(0, -1) : nilIfEmpty([]))),
    reverse: fn("list", (items) => items.toReversed()),
    compact: fn("list", (items) => select(items, isTrue)),
    uniq: fn("list", (items) => unique(items, includes)),
    without: fn("list ...any", (items, dropped) => select(items, (item) => !includes(dropped, item))),
    has: fn("any any", (item, items) =>
      isNil(items) ? false : includes(itemsOf(items) ?? fail(`cannot search ${describe(items)}.`), item),
    ),
    slice: fn("list ...any", (items, bounds) => {
      const [start = 0, end] = bounds.map((bound) => Number(toInteger(bound)));
      return items.length > 0 ? sliceOf(items, start, end) : null;
    }),
    chunk: fn("int list", chunk),
    merge: fn("map ...map", (target, sources) => sources.reduce((into, from) => mergeInto(into, from, false), target)),
    mergeOverwrite: fn("map ...map", (target, sources) =>
      sources.reduce((into, from) => mergeInto(into, from, true), target),
    ),
    deepCopy: fn("any", (value) => copyValue(value ?? fail("cannot copy nothing (nil, or an absent key)."))),
  }),
  dict: fn("...any", (args) =>
    dictOf(
      args.flatMap((key, at) => (at % 2 ? [] : [[toText(key), at + 1 < args.length ? args[at + 1] : ""] as const])),
    ),
  ),
  get: fn("map string", (dict, key) => (entry(dict, key) === undefined ? "" : dict[key])),
  set: fn("any string any", (dict, key, value) =>
    isDict(dict) ? set(dict, key, value) : fail(`cannot set a key of ${describe(dict)}.`),
  ),
  unset: fn("map string", (dict, key) => {
    delete dict[key];
    return dict;
  }),
  hasKey: fn("map string", (dict, key) => entry(dict, key) !== undefined),
  pluck: fn("string ...map", (key, dicts) =>
    dicts.map((dict) => entry(dict, key)).filter((value) => value !== undefined),
  ),
  // Go gives these two in any order.
  keys: fn("...map", (dicts) => stringList(dicts.flatMap(sortedKeys))),
  values: fn("map", (dict) => sortedKeys(dict).map((key) => dict[key])),
  pick: fn("map ...string", (dict, keys) => pickWhere(dict, keys, true)),
  omit: fn("map ...string", (dict, keys) => pickWhere(dict, keys, false)),
  dig: fn("...any", dig),
  default: fn("any ...any", (fallback, [value]) => (isTrue(value) ? value : fallback)),
  empty: fn("any", (value) => !isTrue(value)),
  coalesce: fn("...any", (values) => values.find(isTrue)),
  all: fn("...any", (values) => values.every(isTrue)),
  any: fn("...any", (values) => values.some(isTrue)),
  ternary: fn("any any bool", (yes, no, condition) => (condition ? yes : no)),
  typeOf: fn("any", typeOf),
  typeIs: fn("string any", (type, value) => typeOf(value) === type),
  typeIsLike: fn("string any", (type, value) => [type, `*${type}`].includes(typeOf(value))),
  kindOf: fn("any", kindOf),
  kindIs: fn("string any", (kind, value) => kindOf(value) === kind),
  deepEqual: fn("any any", (a, b) => deepEqual(a, b)),
};
