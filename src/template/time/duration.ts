import { parseGoDuration } from "../../model/index.ts";
import { defineFunction as fn } from "../values/functions.ts";
import { int64, TypedInt, type Value } from "../values/values.ts";

export const SECOND = 1_000_000_000n;
export const MINUTE = 60n * SECOND;
export const HOUR = 60n * MINUTE;

const UNITS = new Map([
  ["h", HOUR],
  ["m", MINUTE],
  ["s", SECOND],
  ["ms", 1_000_000n],
  ["µs", 1000n],
  ["us", 1000n],
  ["ns", 1n],
]);

function inUnit(size: bigint, name: string): string {
  const unit = UNITS.get(name) ?? 1n;
  const fraction = String(unit + (size % unit))
    .slice(1)
    .replace(/0+$/, "");
  return `${size / unit}${fraction && "."}${fraction}${name}`;
}

/** Go's `time.Duration`, in nanoseconds. */
export class Duration extends TypedInt {
  constructor(value: bigint) {
    super(BigInt.asIntN(64, value), "time.Duration", "int64");
  }

  get size(): bigint {
    return this.value < 0n ? -this.value : this.value;
  }

  override text(): string {
    const { size } = this;
    const sign = this.value < 0n ? "-" : "";
    if (size === 0n) return "0s";
    if (size < SECOND) return sign + inUnit(size, size < 1000n ? "ns" : size < 1_000_000n ? "µs" : "ms");
    const hours = size >= HOUR ? `${size / HOUR}h` : "";
    return `${sign}${hours}${size >= MINUTE ? `${(size % HOUR) / MINUTE}m` : ""}${inUnit(size % MINUTE, "s")}`;
  }

  /** To a multiple of the unit: the nearest, or the next towards zero. */
  rounded(unit: bigint, nearest = true): Duration {
    if (unit <= 0n) return this;
    const size = ((this.size + (nearest ? unit / 2n : 0n)) / unit) * unit;
    return new Duration(this.value < 0n ? -size : size);
  }

  override member(name: string): Value {
    const { value } = this;
    const count = (unit: bigint): Value => fn("", () => Number(value / unit) + Number(value % unit) / Number(unit));
    const whole = (unit: bigint): Value => fn("", () => int64(value / unit));
    switch (name) {
      case "Hours":
        return count(HOUR);
      case "Minutes":
        return count(MINUTE);
      case "Seconds":
        return count(SECOND);
      case "Milliseconds":
        return whole(1_000_000n);
      case "Microseconds":
        return whole(1000n);
      case "Nanoseconds":
        return whole(1n);
      case "String":
        return fn("", () => this.text());
      case "Abs":
        return fn("", () => new Duration(this.size));
      case "Round":
      case "Truncate":
        return fn("int64", (unit) => this.rounded(unit, name === "Round"));
      default:
        return undefined;
    }
  }
}

/** Go's `time.ParseDuration`, exact to the nanosecond; nothing where it fails. */
export function parseDuration(text: string): Duration | undefined {
  const bare = text.replace(/^[-+]/, "").replaceAll("μ", "µ");
  if (bare.length > 200 || parseGoDuration(bare) === undefined) return undefined;
  let size = 0n;
  for (const [, whole = "", fraction = "", unit = ""] of bare.matchAll(/(\d*)\.?(\d*)([a-zµ]+)/g))
    size += (BigInt(whole + fraction) * (UNITS.get(unit) ?? 0n)) / 10n ** BigInt(fraction.length);
  return new Duration(text.startsWith("-") ? -size : size);
}
