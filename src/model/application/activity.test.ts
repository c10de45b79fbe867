import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { ACTIVITY_CAP, activityOf, type NewEntry, readActivity, withActivity } from "./activity.ts";
import { digestOf, withEdits } from "./edits.ts";
import { stateOf } from "./state.ts";
import type { Application } from "./types.ts";

const application = { metadata: { name: "shop" }, spec: { project: "a", source: { path: "a" } } } as Application;
const keys = (count: number, seed: string) =>
  Array.from({ length: count }, (_, index) => ({
    group: "",
    kind: "ConfigMap",
    namespace: "shop",
    name: createHash("md5").update(`${seed}${index}`).digest("hex").slice(0, 12),
  }));
const logged = (entries: Omit<NewEntry, "at">[]) =>
  entries.reduce((all, entry, at) => withActivity(all, { at: String(at), ...entry }), application);

test("the oldest entries go", () => {
  const entries = activityOf(logged(Array.from({ length: 60 }, () => ({ kind: "sync" }))));
  expect([entries.length, entries[0]?.at]).toEqual([ACTIVITY_CAP.entries, "59"]);
});

test("a full log gives up the names of what was written before those of what was deleted, and counts them", () => {
  const large = ["a", "b", "c"].map((seed) => ({ kind: "sync" as const, changed: keys(2000, seed) }));
  const noted = logged([{ kind: "sync", deleted: keys(100, "gone") }, ...large]);
  expect(stateOf(noted).activity?.log?.length).toBeLessThanOrEqual(ACTIVITY_CAP.bytes);
  const entries = activityOf(noted);
  expect(entries.map(({ changed, omitted }) => changed.length + (omitted?.changed ?? 0))).toEqual([
    2000, 2000, 2000, 0,
  ]);
  expect(entries[3]?.deleted).toEqual(keys(100, "gone"));
});

test("a fight is one entry", () => {
  const heals = Array.from({ length: 100 }, () => ({ kind: "heal" as const, changed: keys(1, "a") }));
  expect(activityOf(logged([{ kind: "sync" }, ...heals]))).toMatchObject([{ times: 100, at: "100" }, { kind: "sync" }]);
});

test("a damaged log is empty", () => expect(readActivity("bm90IGEgbG9n")).toEqual([]));

test("an edit is noted once, with its fields and without their values", () => {
  const edited = { ...application, spec: { project: "a", source: { chart: "marker" } } } as Application;
  const once = withEdits(edited, digestOf(application), { user: "ann" }, 0);
  expect(withEdits(once, stateOf(once).activity?.seen ?? "", {}, 1)).toBe(once);
  expect(activityOf(once)).toMatchObject([{ user: "ann", fields: ["spec.source.chart", "spec.source.path"] }]);
  expect(JSON.stringify([activityOf(once), once.metadata])).not.toContain("marker");
});
