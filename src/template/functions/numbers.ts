import { allocateItems, spend } from "../budget.ts";
import { fail } from "../errors.ts";
import { parseFloat64, parseInt64, shortestDigits } from "../values/floats.ts";
import { formatValue } from "../values/format.ts";
import { defineFunction as fn, type Functions, type GoFunction } from "../values/functions.ts";
import { int64, integerOf, typed, type Value } from "../values/values.ts";

const [SMALLEST, LARGEST] = [-(2n ** 63n), 2n ** 63n - 1n];

/** Sprig's conversion: what is no integer is 0. */
export function toInteger(value: Value): bigint {
  if (typeof value === "string") return parseInt64(value.replace(/\.0+$/, "")) ?? 0n;
  if (typeof value === "number") return Math.abs(value) < 2 ** 63 ? BigInt(Math.trunc(value)) : SMALLEST;
  return value === true ? 1n : (integerOf(value) ?? 0n);
}

const toFloat = (value: Value): number =>
  typeof value === "number" ? value : typeof value === "string" ? (parseFloat64(value) ?? 0) : Number(toInteger(value));

function atoi(text: string): bigint {
  if (!/^[-+]?\d+$/.test(text)) return 0n;
  const size = BigInt(text.replace(/^[-+]?0*/, "").slice(0, 20));
  const value = text.startsWith("-") ? -size : size;
  return value > LARGEST ? LARGEST : value < SMALLEST ? SMALLEST : value;
}

const divisor = (value: bigint): bigint => (value === 0n ? fail("division by zero.") : value);

const integers = (combine: (a: bigint, b: bigint) => bigint): GoFunction =>
  fn("any ...any", (first, rest) => int64(rest.map(toInteger).reduce(combine, toInteger(first))));

/** Sprig computes in decimals, so that 0.1 and 0.2 make 0.3. This stands for digits × 10^exponent. */
type Decimal = readonly [digits: bigint, exponent: number];

function toDecimal(value: Value): Decimal {
  const float = toFloat(value);
  if (!Number.isFinite(float)) fail("a number is not finite.");
  const { digits, point } = shortestDigits(Math.abs(float));
  return [float < 0 ? -BigInt(digits) : BigInt(digits), point - digits.length];
}

const shifted = (digits: bigint, places: number): bigint => digits * 10n ** BigInt(Math.max(0, places));

const sum = ([a, x]: Decimal, [b, y]: Decimal): Decimal => [shifted(a, x - y) + shifted(b, y - x), Math.min(x, y)];

/** To 16 places, with a half rounded away from zero. */
function quotient([a, x]: Decimal, [b, y]: Decimal): Decimal {
  const twice = (2n * shifted(a, x - y + 16)) / shifted(divisor(b), y - x - 16);
  return [(twice + (twice < 0n ? -1n : 1n)) / 2n, -16];
}

function decimals(values: Value[], combine: (a: Decimal, b: Decimal) => Decimal): number {
  spend(10 * values.length ** 2);
  const [digits, exponent] = values.map(toDecimal).reduce(combine);
  return Number(`${digits}e${exponent}`);
}

function steps(start: number, stop: number, step: number): bigint[] {
  const length = step === 0 ? 0 : Math.max(0, Math.ceil((stop - start) / step));
  allocateItems(3 * length);
  spend(length / 4);
  const items = Array.from({ length }, (_, index) => BigInt(start + index * step));
  return typed(items, "[]int");
}

function seq(bounds: number[]): string {
  const end = bounds.at(-1);
  if (end === undefined || bounds.length > 3) return "";
  const [start = 1, step] = bounds.slice(0, -1);
  const direction = end < start ? -1 : 1;
  return steps(start, end + direction, step ?? direction).join(" ");
}

export const NUMBERS: Functions = {
  atoi: fn("string", atoi),
  int: fn("any", toInteger),
  int64: fn("any", (value) => int64(toInteger(value))),
  float64: fn("any", toFloat),
  toDecimal: fn("any", (value) => {
    const [, sign, digits] = /^([-+]?)([0-7]+)$/.exec(formatValue(value)) ?? [];
    return int64(parseInt64(`${sign}0${digits}`) ?? 0n);
  }),
  add1: fn("any", (value) => int64(toInteger(value) + 1n)),
  add: fn("...any", (values) => int64(values.map(toInteger).reduce((a, b) => a + b, 0n))),
  sub: fn("any any", (a, b) => int64(toInteger(a) - toInteger(b))),
  div: fn("any any", (a, b) => int64(toInteger(a) / divisor(toInteger(b)))),
  mod: fn("any any", (a, b) => int64(toInteger(a) % divisor(toInteger(b)))),
  mul: integers((a, b) => BigInt.asIntN(64, a * b)),
  max: integers((a, b) => (b > a ? b : a)),
  biggest: integers((a, b) => (b > a ? b : a)),
  min: integers((a, b) => (b < a ? b : a)),
  add1f: fn("any", (value) => decimals([value, 1], sum)),
  addf: fn("...any", (values) => decimals([0, ...values], sum)),
  subf: fn("any ...any", (first, rest) => decimals([first, ...rest], (a, [b, y]) => sum(a, [-b, y]))),
  mulf: fn("any ...any", (first, rest) => decimals([first, ...rest], ([a, x], [b, y]) => [a * b, x + y])),
  divf: fn("any ...any", (first, rest) => decimals([first, ...rest], quotient)),
  maxf: fn("any ...any", (first, rest) => rest.map(toFloat).reduce((a, b) => Math.max(a, b), toFloat(first))),
  minf: fn("any ...any", (first, rest) => rest.map(toFloat).reduce((a, b) => Math.min(a, b), toFloat(first))),
  ceil: fn("any", (value) => Math.ceil(toFloat(value))),
  floor: fn("any", (value) => Math.floor(toFloat(value))),
  round: fn("any int ...float", (value, places, [threshold = 0.5]) => {
    const scale = Number(`1e${places}`);
    const scaled = scale * toFloat(value);
    return (scaled % 1 >= threshold ? Math.ceil(scaled) : Math.floor(scaled)) / scale;
  }),
  until: fn("int", (count) => steps(0, count, count < 0 ? -1 : 1)),
  untilStep: fn("int int int", steps),
  seq: fn("...int", seq),
};
