import { attempt } from "../../model/index.ts";
import { spend } from "../budget.ts";
import { fail } from "../errors.ts";

export interface Zone {
  /** Seconds east of UTC, at a time in milliseconds since 1970. */
  offset(ms: number): number;
  /** Such as "CET". Empty for a bare offset. */
  abbreviation(ms: number): string;
}

export const fixedZone = (offset: number, name = ""): Zone => ({ offset: () => offset, abbreviation: () => name });

/** Also the local zone, as in Argo CD's image: a template must give the same on a laptop and in the cluster. */
export const UTC = fixedZone(0, "UTC");

/** Node knows an abbreviation only in the language of a place that uses it. */
const LOCALES = ["en-US", "en-GB", "en-AU", "en-NZ", "en-IN", "en-ZA", "en-CA", "ja-JP"];
/** Those that Go's database spells as Node does. */
const SHARED_NAME = /^(UTC|GMT|BST|[CEW]ES?T|(AK|[ECMPHAN])[SD]T|A[ECW][SD]T|NZ[SD]T|IST|JST|SAST|[EWC]AT)$/;
const zones = new Map<string, Zone>();

function namedZone(timeZone: string): Zone {
  const reader = (locale: string, timeZoneName: "short" | "longOffset"): ((ms: number) => string) => {
    const format = new Intl.DateTimeFormat(locale, { timeZone, timeZoneName });
    return (ms) => {
      spend(50);
      return format.formatToParts(ms).find(({ type }) => type === "timeZoneName")?.value ?? "";
    };
  };
  const offsetAt = reader("en-US", "longOffset");
  let names: ((ms: number) => string)[] | undefined;
  return {
    offset(ms) {
      const [, sign, hours = 0, minutes = 0, seconds = 0] = /([-+−])(\d+):(\d+)(?::(\d+))?/.exec(offsetAt(ms)) ?? [];
      return (sign && sign !== "+" ? -1 : 1) * (Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds));
    },
    abbreviation(ms) {
      names ??= LOCALES.map((locale) => reader(locale, "short"));
      const name = names.map((nameAt) => nameAt(ms)).find((found) => SHARED_NAME.test(found));
      return (
        name ?? fail("the abbreviation of this time zone is not built in Tercet. Write -0700 for MST in the layout.")
      );
    },
  };
}

/** Nothing for an unknown name. */
export function zoneNamed(name: string): Zone | undefined {
  if (["", "UTC", "Local"].includes(name)) return UTC;
  // Node takes any case and bare offsets, and Go does not.
  if (!/^[A-Z][\w+-]*(\/[A-Z][\w+-]*)*$/.test(name)) return undefined;
  const zone = zones.get(name) ?? attempt(() => namedZone(name));
  spend(zone ? 100 : 1000);
  if (zones.size > 100) zones.clear();
  if (zone) zones.set(name, zone);
  return zone;
}
