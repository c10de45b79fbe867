// The built-in functions of expr.
import { allocateItems, deeper } from "../budget.ts";
import { fail } from "../errors.ts";
import { lengthOf } from "../functions/builtins.ts";
import { concat, unique } from "../functions/collections.ts";
import { b64enc, mustFromJson, toJson, tryDecodeBase64 } from "../functions/encodings.ts";
import { trimPrefix, trimSuffix } from "../functions/strings.ts";
import { parseDuration } from "../time/duration.ts";
import { currentTime, LAYOUTS, Time } from "../time/time.ts";
import { zoneNamed } from "../time/zones.ts";
import { parseFloat64, parseInt64 } from "../values/floats.ts";
import { formatValue } from "../values/format.ts";
import { defineFunction as fn, type Functions, type GoFunction } from "../values/functions.ts";
import { asBytes, characters, join, lower, repeat, split, trimSet, trimSpace, upper } from "../values/text.ts";
import {
  describe,
  dictOf,
  elementsOf,
  entry,
  integerOf,
  isDict,
  kindOf,
  sortedKeys,
  typeOf,
  type Value,
} from "../values/values.ts";
import { isIn, numberOf, order } from "./operators.ts";
import { sortBy } from "./predicates.ts";

export const NOT_BUILT = "timezone bitand bitor bitxor bitnand bitnot bitshl bitshr bitushr".split(" ");

const asNumber = (value: Value): number | bigint =>
  numberOf(value) ?? fail(`it takes a number, and got ${describe(value)}.`);
const asString = (value: Value): string =>
  typeof value === "string" ? value : fail(`it takes a string, and got ${describe(value)}.`);
const asCount = (value: Value): number =>
  Number(integerOf(value) ?? fail(`it takes an int, and got ${describe(value)}.`));
const notNegative = (count: bigint): number => (count < 0n ? fail("the count is negative.") : Number(count));

function flatten(items: Value[], depth = 0): Value[] {
  const next = deeper(depth);
  return concat(items.map((item) => (Array.isArray(item) ? flatten(item, next) : [item])));
}

const ofNumbers = (answer: (numbers: (number | bigint)[]) => Value): GoFunction =>
  fn("any ...any", (first, rest) => answer(flatten([first, ...rest]).map(asNumber)));

const mean = (numbers: (number | bigint)[]): number =>
  numbers.length === 0 ? 0 : numbers.reduce<number>((sum, number) => sum + Number(number), 0) / numbers.length;

const rounding = (round: (value: number) => number): GoFunction => fn("any", (value) => round(Number(asNumber(value))));

function toInt(value: Value): bigint {
  if (typeof value === "string")
    return (
      (/^[-+]?\d+$/.test(value) ? parseInt64(value.replace(/(?<!\d)0+(?=\d)/, "")) : undefined) ??
      fail("the text is not an integer.")
    );
  const number = integerOf(value) ?? asNumber(value);
  if (typeof number === "bigint") return number;
  return Math.abs(number) < 2 ** 63 ? BigInt(Math.trunc(number)) : fail("the number is out of range.");
}

const { RFC3339, RFC822, RFC850, RFC1123 } = LAYOUTS;
const DATE_LAYOUTS = ["2006-01-02", "15:04:05", "2006-01-02 15:04:05", RFC3339, RFC822, RFC850, RFC1123];

function date(text: string, [layout, zoneName = "UTC"]: string[]): Time {
  const zone = zoneNamed(zoneName) ?? fail("the time zone is unknown.");
  for (const candidate of layout === undefined ? DATE_LAYOUTS : [layout]) {
    const time = Time.parse(candidate, text, zone);
    if (time) return time;
  }
  return fail("the text is not a date.");
}

/** Nothing where there is no such item. */
function get(container: Value, key: Value): Value {
  if (isDict(container)) return typeof key === "string" ? entry(container, key) : null;
  return elementsOf(container)?.at(asCount(key));
}

function typeName(value: Value): string {
  const kind = kindOf(value);
  if (typeOf(value).includes(".")) return typeOf(value);
  return kind === "invalid" ? "nil" : kind === "slice" ? "array" : kind.replace(/\d+$/, "");
}

export const FUNCTIONS: Functions = {
  len: fn("any", (value) => (typeof value === "string" ? BigInt(characters(value).length) : lengthOf(value))),
  type: fn("any", typeName),
  int: fn("any", toInt),
  float: fn("any", (value) =>
    typeof value === "string" ? (parseFloat64(value) ?? fail("the text is not a number.")) : Number(asNumber(value)),
  ),
  string: fn("any", formatValue),
  abs: fn("any", (value) => (asNumber(value) < 0 ? -asNumber(value) : value)),
  ceil: rounding(Math.ceil),
  floor: rounding(Math.floor),
  round: rounding((value) => Math.sign(value) * Math.round(Math.abs(value))),
  max: ofNumbers((numbers) => numbers.reduce((a, b) => (b > a ? b : a), numbers[0] ?? 0n)),
  min: ofNumbers((numbers) => numbers.reduce((a, b) => (b < a ? b : a), numbers[0] ?? 0n)),
  mean: ofNumbers(mean),
  median: ofNumbers((numbers) =>
    mean(numbers.toSorted(order).slice((numbers.length - 1) >> 1, (numbers.length >> 1) + 1)),
  ),
  upper: fn("string", upper),
  lower: fn("string", lower),
  trim: fn("string ...string", (text, [set]) => (set === undefined ? trimSpace(text) : trimSet(text, set))),
  trimPrefix: fn("string ...string", (text, [prefix = " "]) => trimPrefix(text, prefix)),
  trimSuffix: fn("string ...string", (text, [suffix = " "]) => trimSuffix(text, suffix)),
  split: fn("string string ...any", (text, separator, [most = -1n]) => split(text, separator, asCount(most))),
  splitAfter: fn("string string ...any", (text, separator, [most = -1n]) =>
    split(text, separator, asCount(most)).map((part, index, all) => (index < all.length - 1 ? part + separator : part)),
  ),
  replace: fn("string string string ...any", (text, old, replacement, [most = -1n]) => {
    const parts = old === "" ? ["", ...characters(text), ""] : split(text, old);
    const count = asCount(most) < 0 ? parts.length : asCount(most);
    const rest = parts.length > count ? [parts.slice(count).join(old)] : [];
    return join([...parts.slice(0, count), ...rest], replacement);
  }),
  repeat: fn("string int64", (text, count) => repeat(text, notNegative(count))),
  join: fn("list ...string", (items, [separator = ""]) => join(items.map(asString), separator)),
  indexOf: fn("string string", (text, part) => BigInt(asBytes(text).indexOf(asBytes(part)))),
  lastIndexOf: fn("string string", (text, part) => BigInt(asBytes(text).lastIndexOf(asBytes(part)))),
  hasPrefix: fn("string string", (text, prefix) => text.startsWith(prefix)),
  hasSuffix: fn("string string", (text, suffix) => text.endsWith(suffix)),
  toJSON: fn("any", (value) => toJson(value, { indent: true })),
  fromJSON: mustFromJson,
  toBase64: b64enc,
  fromBase64: fn("string", (text) => tryDecodeBase64(text) ?? fail("the text is not base64.")),
  now: fn("", currentTime),
  duration: fn("string", (text) => parseDuration(text) ?? fail("the text is not a duration, such as 1h30m.")),
  date: fn("string ...string", date),
  first: fn("any", (items) => elementsOf(items)?.[0]),
  last: fn("any", (items) => elementsOf(items)?.at(-1)),
  get: fn("any any", get),
  take: fn("list int64", (items, count) => items.slice(0, notNegative(count))),
  keys: fn("map", sortedKeys),
  values: fn("map", (dict) => sortedKeys(dict).map((key) => dict[key])),
  toPairs: fn("map", (dict) => {
    const keys = sortedKeys(dict);
    allocateItems(8 * keys.length);
    return keys.map((key) => [key, dict[key]]);
  }),
  fromPairs: fn("list", (pairs) =>
    dictOf(
      pairs.map((pair) =>
        Array.isArray(pair) && pair.length === 2 ? [asString(pair[0]), pair[1]] : fail("it takes pairs."),
      ),
    ),
  ),
  reverse: fn("list", (items) => items.toReversed()),
  uniq: fn("list", (items) => unique(items, (seen, item) => isIn(item, seen))),
  concat: fn("list ...list", (first, rest) => concat([first, ...rest])),
  flatten: fn("list", (items) => flatten(items)),
  sort: fn("any ...string", (items, [direction]) =>
    sortBy(Array.isArray(items) ? items : [], (item) => item, direction),
  ),
};
