import { allocate, allocateItems, scan, spend } from "../budget.ts";
import { fail } from "../errors.ts";
import { compile, matches } from "../functions/patterns.ts";
import { Duration } from "../time/duration.ts";
import { Time } from "../time/time.ts";
import { compareText } from "../values/text.ts";
import { deepEqual, describe, entry, integerOf, isDict, isNil, itemsOf, type Value } from "../values/values.ts";

/** An integer of any type is a bigint here. A duration is no number. */
export const numberOf = (value: Value): number | bigint | undefined =>
  typeof value === "number" ? value : value instanceof Duration ? undefined : integerOf(value);

export const asBoolean = (value: Value): boolean =>
  typeof value === "boolean" ? value : fail(`expected true or false, and found ${describe(value)}.`);

const mismatch = (operator: string, a: Value, b: Value): never =>
  fail(`cannot use "${operator}" on ${describe(a)} and ${describe(b)}.`);

/** Nothing if the two have no order. */
function tryOrder(a: Value, b: Value): number | undefined {
  if (typeof a === "string" && typeof b === "string") return compareText(a, b);
  if (a instanceof Time && b instanceof Time) return Number(a.instant - b.instant);
  if (a instanceof Duration && b instanceof Duration) return Number(a.value - b.value);
  const [x, y] = [numberOf(a), numberOf(b)];
  if (x === undefined || y === undefined) return undefined;
  return x < y ? -1 : x > y ? 1 : x >= y ? 0 : Number.NaN;
}

export const order = (a: Value, b: Value, operator = "<"): number => tryOrder(a, b) ?? mismatch(operator, a, b);

const equal = (a: Value, b: Value): boolean => deepEqual(a, b, (x, y) => tryOrder(x, y) === 0);

export function isIn(item: Value, container: Value): boolean {
  if (isNil(container)) return false;
  if (!isDict(container))
    return (itemsOf(container) ?? mismatch("in", item, container)).some((other) => equal(other, item));
  const key = item ?? "";
  return typeof key === "string" ? entry(container, key) !== undefined : mismatch("in", item, container);
}

function withTimes(operator: string, a: Value, b: Value): Value {
  if (a instanceof Time && b instanceof Time) return operator === "-" ? a.since(b) : undefined;
  if (operator === "*") {
    const [span, factor] = a instanceof Duration ? [a, b] : [b, a];
    if (!(span instanceof Duration)) return undefined;
    if (typeof factor === "number") return Number(span.value) * factor;
    const count = integerOf(factor);
    return count === undefined ? undefined : new Duration(span.value * count);
  }
  if (a instanceof Duration && b instanceof Time) return operator === "+" ? b.plus(a.value) : undefined;
  if (!(b instanceof Duration)) return undefined;
  const change = operator === "+" ? b.value : -b.value;
  return a instanceof Time ? a.plus(change) : a instanceof Duration ? new Duration(a.value + change) : undefined;
}

type Operator = (a: Value, b: Value, operator: string) => Value;

const arithmetic =
  (onFloats?: (a: number, b: number) => number, onIntegers?: (a: bigint, b: bigint) => bigint): Operator =>
  (a, b, operator) => {
    const [x, y] = [numberOf(a), numberOf(b)];
    if (onIntegers && typeof x === "bigint" && typeof y === "bigint") return BigInt.asIntN(64, onIntegers(x, y));
    if (onFloats && x !== undefined && y !== undefined) return onFloats(Number(x), Number(y));
    return (["+", "-", "*"].includes(operator) ? withTimes(operator, a, b) : undefined) ?? mismatch(operator, a, b);
  };

const addNumbers = arithmetic(
  (a, b) => a + b,
  (a, b) => a + b,
);

export function add(a: Value, b: Value): Value {
  if (typeof a !== "string" || typeof b !== "string") return addNumbers(a, b, "+");
  allocate(a.length + b.length);
  return a + b;
}

const onTexts =
  (test: (text: string, other: string) => boolean): Operator =>
  (a, b, operator) => {
    if (isNil(a) || isNil(b)) return false;
    if (typeof a !== "string" || typeof b !== "string") return mismatch(operator, a, b);
    scan(a.length + b.length);
    return test(a, b);
  };

function range(a: Value, b: Value): Value {
  const [first, last] = [integerOf(a), integerOf(b)];
  if (first === undefined || last === undefined) return mismatch("..", a, b);
  const length = Math.max(0, Number(last - first) + 1);
  allocateItems(3 * length);
  spend(length / 4);
  return Array.from({ length }, (_, index) => first + BigInt(index));
}

const power = arithmetic((a, b) => a ** b);

/** All but those that may skip their right side. */
export const OPERATORS: Readonly<Record<string, Operator>> = {
  "==": equal,
  "!=": (a, b) => !equal(a, b),
  "<": (a, b, operator) => order(a, b, operator) < 0,
  "<=": (a, b, operator) => order(a, b, operator) <= 0,
  ">": (a, b, operator) => order(a, b, operator) > 0,
  ">=": (a, b, operator) => order(a, b, operator) >= 0,
  in: isIn,
  contains: onTexts((text, part) => text.includes(part)),
  startsWith: onTexts((text, part) => text.startsWith(part)),
  endsWith: onTexts((text, part) => text.endsWith(part)),
  matches: onTexts((text, pattern) => matches(compile(pattern), text)),
  "..": range,
  "+": add,
  "-": arithmetic(
    (a, b) => a - b,
    (a, b) => a - b,
  ),
  "*": arithmetic(
    (a, b) => a * b,
    (a, b) => a * b,
  ),
  "/": arithmetic((a, b) => a / b),
  "%": arithmetic(undefined, (a, b) => (b === 0n ? fail("division by zero.") : a % b)),
  "**": power,
  "^": power,
};

export function unary(operator: string, value: Value): Value {
  if (operator === "not" || operator === "!") return !asBoolean(value);
  if (operator === "+") return value;
  const number = numberOf(value);
  return number === undefined ? fail(`cannot negate ${describe(value)}.`) : -number;
}
