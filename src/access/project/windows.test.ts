import { expect, test } from "vitest";
import type { Application } from "../../model/index.ts";
import type { SyncWindow } from "./schedule.ts";
import { windowBlock } from "./windows.ts";

const application = {
  metadata: { name: "shop" },
  spec: { project: "team", destination: { name: "prod", namespace: "web" } },
} as Application;
const at = (time: string) => Date.parse(`2031-01-06T${time}Z`);
const window = (kind: string, schedule: string, more: SyncWindow = {}) => ({
  kind,
  schedule,
  duration: "2h",
  applications: ["*"],
  ...more,
});

function blockAt(time: string, syncWindows: SyncWindow[], { manual = false, startedAt = "" } = {}) {
  const sync = { manual, now: at(time), startedAt: startedAt ? at(startedAt) : undefined };
  return windowBlock({ name: "team", spec: { syncWindows } }, application, sync);
}

test.each([
  ["08:59:59.999", undefined],
  ["09:00:00", at("11:00")],
  ["10:59:59.999", at("11:00")],
  ["11:00:00", undefined],
])("a deny window from nine to eleven, at %s", (time, until) => {
  expect(blockAt(time, [window("deny", "0 9 * * mon")])?.until).toBe(until);
});

// The day is Monday the 6th.
test.each([
  ["0 9 ? * MON", true],
  ["0 9 * *-3 *", true],
  ["0 1/4 * * *", true],
  ["0 9 */2 * mon", true],
  ["0 9 */2 * *", false],
  ["0 9 1-31 * tue", true],
  ["0 9 7 * sun-sat", true],
  ["0 9 7 * *,tue", false],
  ["0 9 30 jan,feb mon", true],
  ["0,0 9,8-9 * * *", true],
  ["CRON_TZ=Asia/Tokyo 0 18 * * *", true],
])("the schedule %j is active at ten: %s", (schedule, active) => {
  const block = blockAt("10:00", [window("deny", schedule)]);
  expect(block?.until).toBe(active ? at("11:00") : undefined);
});

test.each([
  ["2031-03-29T12:00:00Z", "2031-03-31T06:00:00Z"],
  ["2031-10-25T12:00:00Z", "2031-10-27T07:00:00Z"],
])("on %s, a weekend's window ends at eight by the wall, though the clocks change", (now, end) => {
  const syncWindows = [window("deny", "0 16 * * fri", { duration: "64h", timeZone: "Europe/Berlin" })];
  const block = windowBlock({ name: "team", spec: { syncWindows } }, application, {
    manual: false,
    now: Date.parse(now),
  });
  expect(block?.until).toBe(Date.parse(end));
});

test("a deny window beats an allow window, and the block lasts until both agree", () => {
  const windows = [
    window("allow", "0 8,14 * * *", { duration: "3h" }),
    window("deny", "0 9 * * *"),
    window("deny", "0 10 * * *"),
  ];
  expect(blockAt("08:30", windows)).toBeUndefined();
  expect(blockAt("09:30", windows)?.until).toBe(at("14:00"));
});

test("a sync by hand passes only where every blocking window has manualSync", () => {
  for (const [kind, schedule] of [
    ["deny", "0 9 * * *"],
    ["allow", "0 20 * * *"],
  ] as const) {
    const [open, closed] = [window(kind, schedule, { manualSync: true }), window(kind, schedule)];
    expect(blockAt("10:00", [open], { manual: true })).toBeUndefined();
    expect(blockAt("10:00", [open, closed], { manual: true })).toBeDefined();
    expect(blockAt("10:00", [open])).toBeDefined();
  }
});

test("an overrun needs a start that was permitted", () => {
  const windows = [window("deny", "0 9 * * *", { syncOverrun: true })];
  expect(blockAt("10:00", windows, { startedAt: "08:59" })).toBeUndefined();
  expect(blockAt("10:00", windows, { startedAt: "09:01" })).toBeDefined();
});

test.each([
  [{ applications: [] }, false],
  [{ applications: ["other"], clusters: ["pr*"] }, true],
  [{ applications: ["other"], clusters: ["pr*"], andOperator: true }, false],
  [{ applications: [], namespaces: ["web"], clusters: ["prod"], andOperator: true }, true],
])("%j selects the application: %s", (lists, selected) => {
  expect(blockAt("10:00", [window("deny", "0 9 * * *", lists)]) !== undefined).toBe(selected);
});

test("a window that never ends says so, and gives a time to look again", () => {
  const block = blockAt("10:00", [window("deny", "* * * * *")]);
  expect(block?.message).toContain("with no end in sight");
  expect(block?.until).toBeGreaterThan(at("23:00"));
});

test.each([
  [{ schedule: "0 0 9 * * *" }, "is no cron schedule"],
  [{ schedule: "H 9 * * *" }, '"H" in its schedule'],
  [{ schedule: "0 9 * * 7" }, "within 0 to 6"],
  [{ schedule: "@daily" }, "is no cron schedule"],
  [{ schedule: "0 0 30 feb *" }, "never fires"],
  [{ duration: "3600" }, "is no duration"],
  [{ schedule: "61 9 * * *" }, "61"],
  [{ duration: "1 day" }, "is no duration"],
  [{ timeZone: "Europe/Nowhere" }, "is no time zone"],
  [{ kind: "Deny" }, "allow or deny"],
])("a window with %j blocks every sync", (fault, cause) => {
  const windows = [window("deny", "0 3 * * *", { manualSync: true, ...fault })];
  expect(blockAt("10:00", windows, { manual: true })?.message).toContain(cause);
});
