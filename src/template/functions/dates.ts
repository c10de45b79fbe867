import { fail } from "../errors.ts";
import { Duration, HOUR, MINUTE, parseDuration, SECOND } from "../time/duration.ts";
import { formatTime } from "../time/layout.ts";
import { asTime, currentTime, Time } from "../time/time.ts";
import { UTC, zoneNamed } from "../time/zones.ts";
import { defineFunction as fn, type Functions, type Inputs } from "../values/functions.ts";
import { integerOf, typeOf, type Value } from "../values/values.ts";

/** Sprig takes whatever is neither a time nor an integer for the present, a string too. */
function timeOf(value: Value, inputs: Inputs): Time {
  const seconds = ["int", "int64"].includes(typeOf(value)) ? integerOf(value) : undefined;
  return value instanceof Time ? value : seconds === undefined ? currentTime(inputs) : new Time(seconds * SECOND);
}

const format = (layout: string, value: Value, zone: string, inputs: Inputs): string =>
  formatTime({ instant: timeOf(value, inputs).instant, zone: zoneNamed(zone) ?? UTC }, layout);

const onlyInt64 = (value: Value): bigint => (typeOf(value) === "int64" && integerOf(value)) || 0n;

const DAY = 24n * HOUR;
const ROUND_UNITS = Object.entries({ y: 365n * DAY, mo: 30n * DAY, d: DAY, h: HOUR, m: MINUTE, s: SECOND });

function durationRound(value: Value, inputs: Inputs): string {
  const given = typeof value === "string" ? parseDuration(value) : new Duration(onlyInt64(value));
  const size = (value instanceof Time ? currentTime(inputs).since(value) : given)?.size ?? 0n;
  const [name, unit] = ROUND_UNITS.find(([, length]) => size > length) ?? [];
  return unit ? `${size / unit}${name}` : "0s";
}

const dateInZone = fn("string any string", format);
const dateModify = fn("string any", (span, time) => asTime(time).plus(parseDuration(span)?.value ?? 0n));
const mustDateModify = fn("string any", (span, time) =>
  asTime(time).plus(parseDuration(span)?.value ?? fail("the first argument is not a duration, such as -1.5h.")),
);

export const DATES: Functions = {
  now: fn("", currentTime),
  date: fn("string any", (layout, value, inputs) => format(layout, value, "Local", inputs)),
  dateInZone,
  date_in_zone: dateInZone,
  htmlDate: fn("any", (value, inputs) => format("2006-01-02", value, "Local", inputs)),
  htmlDateInZone: fn("any string", (value, zone, inputs) => format("2006-01-02", value, zone, inputs)),
  dateModify,
  date_modify: dateModify,
  mustDateModify,
  must_date_modify: mustDateModify,
  toDate: fn("string string", (layout, text) => Time.parse(layout, text) ?? new Time()),
  mustToDate: fn(
    "string string",
    (layout, text) => Time.parse(layout, text) ?? fail("the text does not fit the layout."),
  ),
  unixEpoch: fn("any", (time) => String(asTime(time).unix())),
  ago: fn("any", (value, inputs) => currentTime(inputs).since(timeOf(value, inputs)).rounded(SECOND).text()),
  duration: fn("any", (value) => {
    const seconds = typeof value === "string" && /^[-+]?\d{1,18}$/.test(value) ? BigInt(value) : onlyInt64(value);
    return new Duration(seconds * SECOND).text();
  }),
  durationRound: fn("any", durationRound),
};
