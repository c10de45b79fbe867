import { expect, test } from "vitest";
import { storedView } from "../../sync/index.ts";
import { SyncLog } from "./log.ts";
import { syncResultText } from "./result.ts";
import { styleOf } from "../text.ts";
import { syncTree } from "./tree.ts";

const task = (name, action, state, more = {}) => ({
  group: "",
  kind: "Pod",
  namespace: "",
  name,
  action,
  state,
  ...more,
});
const viewOf = (tasks, more = {}) => ({
  attempt: 0,
  waves: [{ phase: "Sync", wave: 0, tasks }],
  message: "syncing",
  ...more,
});
const ended = (phase, sync = {}, more = {}) => ({
  operation: { sync },
  phase,
  startedAt: "",
  syncResult: { revision: "1.2.0" },
  ...more,
});
const result = (state, view) => syncResultText({ application: "shop", state, view, elapsedMs: 3000 }, styleOf());

test("the tree fits the screen, and keeps what failed or waits in view", () => {
  const done = Array.from({ length: 200 }, (_, n) => task(`done-${n}`, "create", "succeeded"));
  const stuck = task("db", "update", "waiting", { waitsFor: `ImagePullBackOff ${"x".repeat(200)}` });
  const view = viewOf([...done, stuck, task("bad", "create", "failed", { message: "refused\nat length" })]);
  const lines = syncTree(view, styleOf({ width: 50 }), { height: 8, now: 0 });
  expect(lines).toHaveLength(8);
  expect(Math.max(...lines.map((line) => line.length))).toBe(50);
  expect(lines.join("\n")).toMatch(
    /^Sync wave 0 {2}200\/202\n[^]*db {2}waiting: ImagePull.*\n.*bad {2}failed: refused\n.*197 more/,
  );
});

test("the tree counts down to a retry", () => {
  const view = viewOf([], { retryAt: 20_000 });
  const status = (now) => syncTree(view, styleOf(), { height: 10, now }).at(-1);
  expect(status(500)).toContain("Attempt 1 failed. The next starts in 20s.");
  expect(status(15_000)).toContain("in 5s.");
});

test("the log tells each change once, and again in a new attempt", () => {
  const log = new SyncLog();
  const step = (state, more = {}, view = {}) =>
    log.news(viewOf([task("db", "create", state, more), task("same", "none", "succeeded")], view));
  const waiting = () => step("waiting", { waitsFor: "Pending" }, { message: "waiting for wave 0: Pod db: Pending" });
  expect([step("pending"), step("waiting"), waiting(), step("waiting"), waiting(), step("succeeded")]).toEqual([
    [],
    ["Sync wave 0: Pod db created"],
    ["Sync wave 0: Pod db waiting: Pending"],
    [],
    [],
    ["Sync wave 0: Pod db is ready"],
  ]);
  expect(step("waiting", {}, { attempt: 1 })).toEqual(["Sync wave 0: Pod db created"]);
});

test("the result counts what was done, and names what was not pruned", () => {
  const view = viewOf([
    task("a", "create", "written"),
    task("b", "keep", "succeeded", { outcome: { kind: "kept", why: "this sync does not prune", cause: "unasked" } }),
    task("c", "keep", "succeeded", { outcome: { kind: "kept", why: "another object has taken its name" } }),
  ]);
  expect(result(ended("Succeeded"), view)).toBe(`Synced shop to 1.2.0 in 3s: 1 created.
1 object has left Git (--prune deletes it):
  Pod b
1 object has left Git (not pruned: another object has taken its name):
  Pod c
`);
});

test("a failure keeps the hook's log, without its control characters", () => {
  const state = ended("Failed", {}, { message: "hook failed\n  \u001b[31mERROR" });
  expect(result(state, viewOf([]))).toBe(
    "The sync of shop to 1.2.0 failed after 3s.\n  hook failed\n    \\u001b[31mERROR\n",
  );
});

test("a stored hook that has not started is not shown as done", () => {
  const hook = {
    group: "batch",
    version: "v1",
    kind: "Job",
    namespace: "",
    name: "m",
    hookType: "PreSync",
    syncPhase: "PreSync",
  };
  const stored = (more) =>
    storedView(ended("Running", {}, { syncResult: { revision: "", resources: [{ ...hook, ...more }] } }));
  expect(stored({}).waves).toMatchObject([{ phase: "PreSync", tasks: [{ action: "hook", state: "pending" }] }]);
  expect(stored({ hookPhase: "Running" }).waves[0].tasks[0].state).toBe("waiting");
});
