import { spend } from "../budget.ts";
import { fail } from "../errors.ts";
import { defineFunction as fn, type Inputs } from "../values/functions.ts";
import { type Dict, describe, entry, GoValue, int64, TypedInt, type Value } from "../values/values.ts";
import { Duration, HOUR, MINUTE, SECOND } from "./duration.ts";
import { formatTime, MONTHS, type Moment, momentOf, parseTime, remainder, WEEKDAYS, wallOf } from "./layout.ts";
import { UTC, type Zone } from "./zones.ts";

export const LAYOUTS = {
  Layout: "01/02 03:04:05PM '06 -0700",
  ANSIC: "Mon Jan _2 15:04:05 2006",
  UnixDate: "Mon Jan _2 15:04:05 MST 2006",
  RubyDate: "Mon Jan 02 15:04:05 -0700 2006",
  RFC822: "02 Jan 06 15:04 MST",
  RFC822Z: "02 Jan 06 15:04 -0700",
  RFC850: "Monday, 02-Jan-06 15:04:05 MST",
  RFC1123: "Mon, 02 Jan 2006 15:04:05 MST",
  RFC1123Z: "Mon, 02 Jan 2006 15:04:05 -0700",
  RFC3339: "2006-01-02T15:04:05Z07:00",
  RFC3339Nano: "2006-01-02T15:04:05.999999999Z07:00",
  Kitchen: "3:04PM",
  Stamp: "Jan _2 15:04:05",
  StampMilli: "Jan _2 15:04:05.000",
  StampMicro: "Jan _2 15:04:05.000000",
  StampNano: "Jan _2 15:04:05.000000000",
};

/** The start of the year 1. */
const ZERO = -62_135_596_800n * SECOND;
const LONGEST = 2n ** 63n - 1n;

/** A month or a weekday: a number that prints as its name. */
class NamedInt extends TypedInt {
  constructor(
    value: number,
    type: string,
    private readonly name = "",
  ) {
    super(BigInt(value), type, "int");
  }

  override text(): string {
    return this.name;
  }

  override member(name: string): Value {
    return name === "String" ? fn("", () => this.name) : undefined;
  }
}

/** Go's `time.Time`. */
export class Time extends GoValue implements Moment {
  readonly type = "time.Time";
  readonly kind = "struct";

  constructor(
    readonly instant = ZERO,
    readonly zone: Zone = UTC,
  ) {
    super();
  }

  static fromMilliseconds(ms: number): Time {
    return new Time(BigInt(Math.floor(ms)) * 1_000_000n);
  }

  static parse(layout: string, text: string, zone?: Zone): Time | undefined {
    const moment = parseTime(layout, text, zone);
    return moment && new Time(moment.instant, moment.zone);
  }

  plus(nanoseconds: bigint): Time {
    return new Time(this.instant + nanoseconds, this.zone);
  }

  since(earlier: Time): Duration {
    const span = this.instant - earlier.instant;
    return new Duration(span > LONGEST ? LONGEST : span < -LONGEST ? -LONGEST - 1n : span);
  }

  /** Whole units since 1970. */
  unix(unit = SECOND): bigint {
    return (this.instant - remainder(this.instant, unit)) / unit;
  }

  override text(): string {
    return formatTime(this, "2006-01-02 15:04:05.999999999 -0700 MST");
  }

  plain(): Value {
    return formatTime(this, LAYOUTS.RFC3339Nano);
  }

  override member(name: string): Value {
    spend(10);
    const method = Object.hasOwn(METHODS, name) ? METHODS[name] : undefined;
    return method ? method(this) : entry(partsOf(this), name);
  }
}

export const asTime = (value: Value): Time =>
  value instanceof Time ? value : fail(`it takes a time, and got ${describe(value)}.`);

export const currentTime = ({ now }: Inputs): Time =>
  Time.fromMilliseconds(now ? now() : fail("the clock cannot be read here."));

const truncated = (time: Time, unit: bigint): Time =>
  unit > 0n ? time.plus(-remainder(time.instant - ZERO, unit)) : time;

const METHODS: Readonly<Record<string, (time: Time) => Value>> = {
  Add: (time) => fn("int64", (span) => time.plus(span)),
  Sub: (time) => fn("any", (other) => time.since(asTime(other))),
  Before: (time) => fn("any", (other) => time.instant < asTime(other).instant),
  After: (time) => fn("any", (other) => time.instant > asTime(other).instant),
  Equal: (time) => fn("any", (other) => time.instant === asTime(other).instant),
  Compare: (time) => fn("any", (other) => BigInt(Math.sign(Number(time.instant - asTime(other).instant)))),
  IsZero: (time) => fn("", () => time.instant === ZERO),
  Unix: (time) => fn("", () => int64(time.unix())),
  UnixMilli: (time) => fn("", () => int64(time.unix(1_000_000n))),
  UnixMicro: (time) => fn("", () => int64(time.unix(1000n))),
  UnixNano: (time) => fn("", () => int64(time.instant)),
  UTC: (time) => fn("", () => new Time(time.instant)),
  Local: (time) => fn("", () => new Time(time.instant)),
  Format: (time) => fn("string", (layout) => formatTime(time, layout)),
  String: (time) => fn("", () => time.text()),
  Truncate: (time) => fn("int64", (unit) => truncated(time, unit)),
  Round: (time) => fn("int64", (unit) => (unit > 0n ? truncated(time.plus(unit / 2n), unit) : time)),
  AddDate: (time) =>
    fn("int int int", (years, months, days) => {
      const wall = wallOf(time);
      const moved = { ...wall, year: wall.year + years, month: wall.month + months, day: wall.day + days };
      return new Time(momentOf(moved, time.zone).instant, time.zone);
    }),
  // The metadata of a commit holds Kubernetes' wrapper of a time.
  Time: (time) => time,
};

function partsOf(time: Time): Dict {
  const wall = wallOf(time);
  const part = (value: number): Value => fn("", () => BigInt(value));
  return {
    Year: part(wall.year),
    Month: fn("", () => new NamedInt(wall.month, "time.Month", MONTHS[wall.month - 1])),
    Day: part(wall.day),
    YearDay: part(wall.yearDay),
    Weekday: fn("", () => new NamedInt(wall.weekday, "time.Weekday", WEEKDAYS[wall.weekday])),
    Hour: part(wall.hour),
    Minute: part(wall.minute),
    Second: part(wall.second),
    Nanosecond: part(wall.nanosecond),
  };
}

/** The variable `time` of notifications. */
export const timeHelpers = (): Dict => ({
  ...LAYOUTS,
  Now: fn("", currentTime),
  Parse: fn("string", (text) => Time.parse(LAYOUTS.RFC3339, text) ?? fail("the text is not a time in RFC 3339.")),
  Nanosecond: new Duration(1n),
  Microsecond: new Duration(1000n),
  Millisecond: new Duration(1_000_000n),
  Second: new Duration(SECOND),
  Minute: new Duration(MINUTE),
  Hour: new Duration(HOUR),
});
