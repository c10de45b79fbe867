// Go's layouts, which spell out the time "Mon Jan 2 15:04:05 MST 2006".
import { spend } from "../budget.ts";
import { fail } from "../errors.ts";
import { replaceEach } from "../values/text.ts";
import { SECOND } from "./duration.ts";
import { fixedZone, UTC, type Zone } from "./zones.ts";

export const MONTHS = "January February March April May June July August September October November December".split(
  " ",
);
export const WEEKDAYS = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split(" ");

const ELEMENT =
  /January|Jan(?![a-z])|Monday|Mon(?![a-z])|MST|002|0[1-6]|15|2006|__2|_2(?!006)|[1-5]|PM|pm|[-Z]07(?:0000|:00:00|00|:00)?|[.,](?:0+|9+)(?!\d)/g;
const DAY_MS = 86_400_000;

export interface Moment {
  /** Nanoseconds since 1970. */
  readonly instant: bigint;
  readonly zone: Zone;
}

/** What a calendar and a clock on the wall show. */
export interface Wall {
  year: number;
  month: number;
  day: number;
  hour: number;
  minute: number;
  second: number;
  nanosecond: number;
}

export const remainder = (value: bigint, unit: bigint): bigint => ((value % unit) + unit) % unit;

/** Parts that are too large carry over. */
function wallDate({ year, month, day, hour, minute, second }: Wall): Date {
  const date = new Date(0);
  date.setUTCFullYear(year, month - 1, day);
  date.setUTCHours(hour, minute, second);
  return Number.isNaN(date.getTime()) ? fail("the time is out of range.") : date;
}

export function momentOf(wall: Wall, zone: Zone): Moment {
  const ms = wallDate(wall).getTime();
  const offset = zone.offset(ms - 1000 * zone.offset(ms));
  return { instant: BigInt(ms / 1000 - offset) * SECOND + BigInt(wall.nanosecond), zone };
}

export function wallOf({ instant, zone }: Moment): Wall & Record<"ms" | "offset" | "weekday" | "yearDay", number> {
  const nanosecond = remainder(instant, SECOND);
  const ms = Number((instant - nanosecond) / 1_000_000n);
  if (Math.abs(ms) > 8e15) fail("the time is out of range.");
  const offset = zone.offset(ms);
  const date = new Date(ms + 1000 * offset);
  return {
    year: date.getUTCFullYear(),
    month: date.getUTCMonth() + 1,
    day: date.getUTCDate(),
    hour: date.getUTCHours(),
    minute: date.getUTCMinutes(),
    second: date.getUTCSeconds(),
    nanosecond: Number(nanosecond),
    ms,
    offset,
    weekday: date.getUTCDay(),
    yearDay: (date.getTime() - new Date(date).setUTCMonth(0, 1)) / DAY_MS + 1,
  };
}

const padded = (value: number, width = 2, fill = "0"): string =>
  (value < 0 ? "-" : "") + String(Math.abs(value)).padStart(width, fill);

function formatOffset(element: string, offset: number): string {
  if (offset === 0 && element.startsWith("Z")) return "Z";
  const size = Math.abs(offset);
  const parts = [size / 3600, (size / 60) % 60, size % 60].map((part) => padded(Math.floor(part)));
  return (offset < 0 ? "-" : "+") + element.slice(1).replace(/\d\d/g, () => parts.shift() ?? "");
}

/** The elements that are numbers, with the part that each stands for. */
const NUMBERS: Readonly<Record<string, keyof Wall>> = {
  "2006": "year",
  "1": "month",
  "01": "month",
  "2": "day",
  "02": "day",
  _2: "day",
  "15": "hour",
  "4": "minute",
  "04": "minute",
  "5": "second",
  "05": "second",
};

export function formatTime(moment: Moment, layout: string): string {
  const wall = wallOf(moment);
  return replaceEach(layout, ELEMENT, (element) => {
    const part = NUMBERS[element];
    if (part) return padded(wall[part], element.length, element.startsWith("_") ? " " : "0");
    if (element === "06") return padded(wall.year % 100);
    if (element === "3" || element === "03") return padded(wall.hour % 12 || 12, element.length);
    if (element === "002" || element === "__2") return padded(wall.yearDay, 3, element === "002" ? "0" : " ");
    if (element === "PM" || element === "pm") return wall.hour >= 12 ? element : element === "PM" ? "AM" : "am";
    if (element === "MST") return moment.zone.abbreviation(wall.ms) || formatOffset("-0700", wall.offset);
    if (/^[-Z]/.test(element)) return formatOffset(element, wall.offset);
    if (/^[.,]/.test(element)) {
      const fraction = element.charAt(0) + padded(wall.nanosecond, 9).slice(0, element.length - 1);
      return element.endsWith("9") ? fraction.replace(/[.,]?0*$/, "") : fraction;
    }
    const name = (element.startsWith("Jan") ? MONTHS[wall.month - 1] : WEEKDAYS[wall.weekday]) ?? "";
    return element.length === 3 ? name.slice(0, 3) : name;
  });
}

const namesFor = (element: string): string[] =>
  (element.startsWith("Jan") ? MONTHS : WEEKDAYS).map((name) => (element.length === 3 ? name.slice(0, 3) : name));

/** What the text must hold for an element. */
function patternOf(element: string): RegExp {
  if (/^(Jan|Mon)/.test(element)) return new RegExp(`^(${namesFor(element).join("|")})`, "i");
  if (/^[-Z]/.test(element))
    return new RegExp(`^(${element.startsWith("Z") ? "Z|" : ""}[-+]${element.slice(1).replace(/\d/g, "\\d")})`);
  if (/^[.,]/.test(element))
    return element.endsWith("9") ? /^([.,]\d+)?/ : new RegExp(`^[.,]\\d{${element.length - 1}}`);
  if (element === "MST") return /^(UTC|[A-Z]{3,4}T|[A-Z]{3})(?![A-Z])/;
  if (element === "PM" || element === "pm") return element === "PM" ? /^[AP]M/ : /^[ap]m/;
  if (element.startsWith("_")) return element === "_2" ? /^ ?\d\d?/ : /^ {0,2}\d{1,3}/;
  return element.length === 1 || element === "15" ? /^\d\d?/ : new RegExp(`^\\d{${element.length}}`);
}

/** The text for each element of the layout; nothing if they do not fit. */
function readElements(layout: string, text: string): Map<string, string> | undefined {
  const found = new Map<string, string>();
  const pieces = layout.split(new RegExp(`(${ELEMENT.source})`));
  let rest = text;
  const take = (pattern: RegExp): string | undefined => {
    spend(10);
    const taken = pattern.exec(rest)?.[0];
    rest = rest.slice(taken?.length ?? 0);
    return taken;
  };
  for (const [index, piece] of pieces.entries()) {
    const literal = (): RegExp => new RegExp(`^${piece.replace(/[^\w ]/g, "\\$&").replace(/ +/g, "( +|$)")}`);
    const taken = take(index % 2 ? patternOf(piece) : literal());
    if (taken === undefined) return undefined;
    if (index % 2) found.set(piece, taken);
    // Seconds may have a fraction that the layout does not show.
    if (index % 2 && NUMBERS[piece] === "second" && !/^[.,]/.test(pieces[index + 2] ?? ""))
      found.set(".9", take(/^([.,]\d+)?/) ?? "");
  }
  return rest === "" ? found : undefined;
}

/** Go's `time.ParseInLocation`; nothing where it fails. */
export function parseTime(layout: string, text: string, local = UTC): Moment | undefined {
  const found = layout.length + text.length < 1000 ? readElements(layout, text) : undefined;
  if (!found) return undefined;
  const wall: Wall = { year: 0, month: 1, day: 1, hour: 0, minute: 0, second: 0, nanosecond: 0 };
  let [offset, yearDay]: (number | undefined)[] = [];
  for (const [element, value] of found) {
    const part = NUMBERS[element];
    if (part) wall[part] = Number(value);
    else if (element === "06") wall.year = Number(value) + (Number(value) >= 69 ? 1900 : 2000);
    else if (element === "3" || element === "03") wall.hour = Number(value) > 12 ? 24 : Number(value);
    else if (element === "002" || element === "__2") yearDay = Number(value);
    else if (element.startsWith("Jan"))
      wall.month = namesFor(element).findIndex((name) => name.toLowerCase() === value.toLowerCase()) + 1;
    else if (/^[.,]/.test(element)) wall.nanosecond = Number(value.slice(1, 10).padEnd(9, "0"));
    else if (/^[-Z]/.test(element)) {
      const [hours = 0, minutes = 0, seconds = 0] = (value.match(/\d\d/g) ?? []).map(Number);
      if (hours > 24 || minutes > 60 || seconds > 60) return undefined;
      offset = (value.startsWith("-") ? -1 : 1) * (hours * 3600 + minutes * 60 + seconds);
    }
  }
  const half = (found.get("PM") ?? found.get("pm"))?.toLowerCase();
  if (half === "pm" && wall.hour < 12) wall.hour += 12;
  if (half === "am" && wall.hour === 12) wall.hour = 0;
  const given = yearDay === undefined ? wall : { ...wall, month: 1, day: yearDay };
  const date = wallDate(given);
  const sound = yearDay === undefined ? date.getUTCMonth() + 1 === wall.month : date.getUTCFullYear() === wall.year;
  if (!sound || wall.hour > 23 || wall.minute > 59 || wall.second > 59) return undefined;
  const name = found.get("MST");
  const zone = name === undefined && !offset ? (offset === 0 ? UTC : local) : fixedZone(offset ?? 0, name);
  return momentOf(given, zone);
}
