import { CronExpressionParser } from "cron-parser";
import { type AppProject, attempt, messageOf, parseGoDuration, TercetError } from "../../model/index.ts";
import { readSchedule } from "./cron.ts";

export type SyncWindow = NonNullable<AppProject["spec"]["syncWindows"]>[number];

/** Whether a window is active at some moment, and how long that holds at the least. */
export interface WindowState {
  readonly active: boolean;
  readonly until: number;
}

/** How far a zone's clocks are ahead of UTC at a moment. */
function offsetsIn(timeZone: string): (at: number) => number {
  const format = attempt(() => Intl.DateTimeFormat("en", { timeZone, timeZoneName: "longOffset" }));
  if (!format) throw new TercetError(`"${timeZone}" is no time zone. Write one such as Europe/Berlin`);
  return (at) => {
    const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d+):(\d+)/.exec(format.format(at)) ?? [];
    return (sign === "-" ? -60_000 : 60_000) * (Number(hours) * 60 + Number(minutes));
  };
}

/** `to`, or the moment before it at which the clocks are put forward or back. */
function sameOffsetUntil(offsetAt: (at: number) => number, from: number, to: number): number {
  const offset = offsetAt(from);
  let [same, end] = [from, to];
  if (offsetAt(end) === offset) return end;
  while (end - same > 1) {
    const middle = Math.floor((same + end) / 2);
    if (offsetAt(middle) === offset) same = middle;
    else end = middle;
  }
  return end;
}

/** As in Argo CD, a window goes by the clock on the wall: one that ends at 08:00 does so also after the clocks change. */
function stateAt({ kind, schedule = "", duration = "", timeZone }: SyncWindow, now: number): WindowState {
  const ms = parseGoDuration(duration);
  if (kind !== "allow" && kind !== "deny") throw new TercetError("its kind must be allow or deny");
  if (ms === undefined) throw new TercetError(`"${duration}" is no duration. Write one such as 1h30m`);
  const { expressions, zone = "UTC" } = readSchedule(schedule);
  offsetsIn(zone);
  const offsetAt = offsetsIn(timeZone || "UTC");
  const offset = offsetAt(now);
  const second = Math.floor((now + offset) / 1000) * 1000;
  const firings = (from: number, direction: "prev" | "next"): number[] =>
    expressions.map(
      (each) =>
        CronExpressionParser.parse(each, { tz: zone, currentDate: new Date(from) })
          [direction]()
          .getTime() - offset,
    );
  const end = Math.max(...firings(second + 1000, "prev")) + ms;
  const active = end > now;
  return { active, until: sameOffsetUntil(offsetAt, now, active ? end : Math.min(...firings(second, "next"))) };
}

const phases = new WeakMap<SyncWindow, { readonly from: number; readonly phase: WindowState }>();

/** A window's phase, or what is wrong with the window. Cron is slow, so an answer serves for as long as it holds. */
export function stateOf(window: SyncWindow, now: number): WindowState | string {
  const known = phases.get(window);
  if (known && known.from <= now && now < known.phase.until) return known.phase;
  try {
    const phase = stateAt(window, now);
    phases.set(window, { from: now, phase });
    return phase;
  } catch (error) {
    return messageOf(error);
  }
}
