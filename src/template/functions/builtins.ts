// The functions of text/template itself.
import { scan } from "../budget.ts";
import { fail } from "../errors.ts";
import { formatValue, sprint, sprintf } from "../values/format.ts";
import { defineFunction as fn, type Functions, GoFunction } from "../values/functions.ts";
import { asBytes, asText, compareText, hex, join, queryEscape, replaceEach, UNPRINTABLE } from "../values/text.ts";
import {
  describe,
  elementsOf,
  entry,
  GoValue,
  integerOf,
  isDict,
  isNil,
  isTrue,
  itemsOf,
  keysOf,
  typed,
  typeOf,
  type Value,
  zeroOf,
} from "../values/values.ts";

const scalarOf = (value: Value): Value => integerOf(value) ?? value;

function incomparable(a: Value, b: Value): never {
  const types = [typeof scalarOf(a), typeof scalarOf(b)];
  const mixed = types.includes("number") && types.includes("bigint");
  const fix = mixed ? " A parameter's number is a float: write 1.0 for 1, or convert it with int." : "";
  return fail(`cannot compare ${describe(a)} with ${describe(b)}.${fix}`);
}

function equal(first: Value, second: Value): boolean {
  const [a, b] = [scalarOf(first), scalarOf(second)];
  if (isNil(a) || isNil(b)) return isNil(a) && isNil(b);
  if (a instanceof GoValue && b instanceof GoValue) return a.type === b.type && formatValue(a) === formatValue(b);
  if (typeof a === "string") scan(a.length);
  return typeof a === typeof b && typeof a !== "object" ? a === b : incomparable(first, second);
}

function less(first: Value, second: Value): boolean {
  const [a, b] = [scalarOf(first), scalarOf(second)];
  if (typeof a === "string" && typeof b === "string") return compareText(a, b) < 0;
  if (typeof a === "number" && typeof b === "number") return a < b;
  return typeof a === "bigint" && typeof b === "bigint" ? a < b : incomparable(first, second);
}

function position(index: Value, most: number): number {
  const at = integerOf(index) ?? fail(`an index must be an int, and is ${describe(index)}.`);
  return at >= 0 && at <= most ? Number(at) : fail("the index is out of range.");
}

function item(container: Value, index: Value): Value {
  if (isDict(container)) {
    if (typeof index !== "string") fail(`the key of a map must be a string, and is ${describe(index)}.`);
    const value = entry(container, index);
    return value === undefined ? zeroOf(container) : value;
  }
  const items = elementsOf(container) ?? fail(`cannot index ${describe(container)}.`);
  return items[position(index, items.length - 1)];
}

export function lengthOf(value: Value): bigint {
  if (typeof value === "string") return BigInt(asBytes(value).length);
  const items = isDict(value) ? keysOf(value) : itemsOf(value);
  return BigInt(items?.length ?? fail(`${describe(value)} has no length.`));
}

/** Go's `value[start:end]`. */
export function sliceOf<T extends string | Value[]>(value: T, start: number, end?: number): T {
  const whole = typeof value === "string" ? asBytes(value) : (value as Value[]);
  const stop = end ?? whole.length;
  if (start < 0 || start > stop || stop > whole.length) fail("the bounds are out of range.");
  return (
    typeof whole === "string" ? asText(whole.slice(start, stop)) : typed(whole.slice(start, stop), typeOf(value))
  ) as T;
}

const printed = (values: Value[]): string => sprint(values.map((value) => value ?? "<no value>"));

const HTML: Readonly<Record<string, string>> = {
  "\0": "\ufffd",
  '"': "&#34;",
  "'": "&#39;",
  "&": "&amp;",
  "<": "&lt;",
  ">": "&gt;",
};

function escapeForScript(character: string): string {
  if ("\\'\"".includes(character)) return `\\${character}`;
  if (character === "\x7f" || (character > "\x7f" && !UNPRINTABLE.test(character))) return character;
  return `\\u${hex(character.codePointAt(0) ?? 0, 4).toUpperCase()}`;
}

export const BUILTINS: Functions = {
  // The evaluator stops at the argument that decides, so these see only the last.
  and: fn("any ...any", (first, rest) => [first, ...rest].at(-1)),
  or: fn("any ...any", (first, rest) => [first, ...rest].at(-1)),
  not: fn("any", (value) => !isTrue(value)),
  eq: fn("any any ...any", (a, b, more) => [b, ...more].some((other) => equal(a, other))),
  ne: fn("any any", (a, b) => !equal(a, b)),
  lt: fn("any any", less),
  le: fn("any any", (a, b) => less(a, b) || equal(a, b)),
  gt: fn("any any", (a, b) => !less(a, b) && !equal(a, b)),
  ge: fn("any any", (a, b) => !less(a, b)),
  len: fn("any", lengthOf),
  index: fn("any ...any", (container, indexes) =>
    indexes.reduce(item, container ?? fail("cannot index nothing (nil, or an absent key).")),
  ),
  call: fn("any ...any", (callee, args, inputs) =>
    callee instanceof GoFunction ? callee.call(args, inputs) : fail(`cannot call ${describe(callee)}.`),
  ),
  print: fn("...any", sprint),
  println: fn("...any", (values) => `${join(values.map(formatValue), " ")}\n`),
  printf: fn("string ...any", sprintf),
  html: fn("...any", (values) => replaceEach(printed(values), /[\0"'&<>]/g, (found) => HTML[found] ?? found)),
  js: fn("...any", (values) => replaceEach(printed(values), /[\\'"<>&=]|[^ -~]/gu, escapeForScript)),
  urlquery: fn("...any", (values) => queryEscape(printed(values))),
};
