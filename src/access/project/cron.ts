import { TercetError } from "../../model/index.ts";

interface Field {
  readonly least: number;
  readonly most: number;
  readonly names?: readonly string[];
}

const MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split(" ");
const WEEKDAYS = "sun mon tue wed thu fri sat".split(" ");
const DAYS_IN_MONTH = [31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
/** Argo CD takes a range from a star, such as `*-3`, for the star alone. */
const ITEM = /^(?:[*?](?:-\w*)?|(\+?\w+)(?:-(\+?\w+))?)(?:\/(\+?\d+))?$/;

interface Choice {
  readonly values: readonly number[];
  /** Written as a star with no step, which is not the same as naming every value. */
  readonly isAny: boolean;
}

function readItem(item: string, { least, most, names = [] }: Field): Choice {
  const numberOf = (word: string): number =>
    /^\+?\d+$/.test(word) ? Number(word) : names.includes(word) ? names.indexOf(word) + least : Number.NaN;
  const [whole, low, high, stride] = ITEM.exec(item.toLowerCase()) ?? [];
  const first = low ? numberOf(low) : least;
  const last = high ? numberOf(high) : low && !stride ? first : most;
  const step = Number(stride ?? 1);
  if (!whole || !(least <= first && first <= last && last <= most && step > 0))
    throw new TercetError(`"${item}" in its schedule is no value, range or step within ${least} to ${most}`);
  const values = Array.from({ length: Math.floor((last - first) / step) + 1 }, (_, index) => first + index * step);
  return { values, isAny: !low && step === 1 };
}

function readField(text: string, field: Field): Choice {
  const items = text.split(",").flatMap((item) => (item ? readItem(item, field) : []));
  return { values: [...new Set(items.flatMap(({ values }) => values))], isAny: items.some(({ isAny }) => isAny) };
}

export interface Schedule {
  /** It fires whenever one of these does. They hold only lists and stars, which every cron library reads alike. */
  readonly expressions: readonly string[];
  /** From a `CRON_TZ=` or `TZ=` in front. */
  readonly zone: string | undefined;
}

/** Reads a schedule in Argo CD's dialect. Where both the day and the weekday are narrowed, either is enough. */
export function readSchedule(schedule: string): Schedule {
  const [prefix = "", zone] = /^(?:CRON_)?TZ=(\S+) /.exec(schedule) ?? [];
  const texts = schedule.slice(prefix.length).trim().split(/\s+/);
  if (texts.length !== 5)
    throw new TercetError(`"${schedule}" is no cron schedule. Write five fields, such as "0 22 * * *"`);
  const next = (field: Field): Choice => readField(texts.shift() ?? "", field);
  const minute = next({ least: 0, most: 59 });
  const hour = next({ least: 0, most: 23 });
  const day = next({ least: 1, most: 31 });
  const month = next({ least: 1, most: 12, names: MONTHS });
  const weekday = next({ least: 0, most: 6, names: WEEKDAYS });
  const on = (days: readonly number[] | "*", weekdays: readonly number[] | "*"): string[] => {
    const fields = [minute.values, hour.values, days, month.values, weekdays];
    return fields.some(({ length }) => length === 0) ? [] : [fields.join(" ")];
  };
  const days = day.values.filter((each) => month.values.some((number) => each <= (DAYS_IN_MONTH[number - 1] ?? 0)));
  const expressions = [
    ...(day.isAny ? [] : on(days, "*")),
    ...(day.isAny || !weekday.isAny ? on("*", weekday.values) : []),
  ];
  if (expressions.length === 0) throw new TercetError(`"${schedule}" never fires`);
  return { expressions, zone };
}
