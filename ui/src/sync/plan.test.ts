import { expect, test } from "vitest";
import { lanesOf, taskNote } from "./lanes.ts";
import { narrowed, syncRequest } from "./plan.ts";
import { isAtLatestEntry, restoredSources } from "./rollback.ts";

const task = (name, action = "update", state = "pending", rest = {}) => ({
  group: "",
  kind: "Pod",
  namespace: "n",
  name,
  action,
  state,
  ...rest,
});
const plan = (tasks, revisions = ["1"]) => ({ revisions, digest: "d", waves: [{ phase: "Sync", wave: 0, tasks }] });

test("a lane puts what blocks it first, and only counts what is unchanged", () => {
  const [lane] = lanesOf(
    plan([
      task("a", "create", "succeeded"),
      task("b", "none", "succeeded"),
      task("c", "none", "waiting", { waitsFor: "a pod" }),
    ]),
  );
  expect(lane).toMatchObject({ state: "waiting", done: 2, total: 3, unchanged: 1 });
  expect(lane.tasks.map(taskNote)).toEqual(["waiting: a pod", "created"]);
});

test("SyncFail hooks have a lane only once they run", () => {
  const lanes = (state) => lanesOf({ waves: [{ phase: "SyncFail", wave: 0, tasks: [task("a", "hook", state)] }] });
  expect([lanes("pending").length, lanes("failed")[0].state]).toEqual([0, "failed"]);
});

test("a request names the plan that was shown, and none is made without one", () => {
  expect(syncRequest(plan([]), true)).toEqual({ prune: true, reviewed: { revisions: ["1"], digest: "d" } });
  expect(() => syncRequest({ ...plan([]), digest: undefined }, true)).toThrow("no plan");
});

test("a selection is warned only of its own objects", () => {
  const all = { ...plan([task("a"), task("b")]), failures: [task("a")], replaced: [task("b")], children: [{}] };
  expect(narrowed(all)).toBe(all);
  expect(narrowed(all, new Set(["/Pod/n/b"]))).toMatchObject({
    failures: [],
    replaced: [task("b")],
    children: undefined,
  });
});

test("a rollback says what it restores of the source, whatever the branch", () => {
  const source = { repoURL: "r", path: "new", targetRevision: "main" };
  expect(restoredSources({ spec: { source } }, { source: { ...source, targetRevision: "v1" } })).toEqual([]);
  expect(
    restoredSources({ spec: { source } }, { source: { ...source, path: "old", helm: { releaseName: "a" } } }),
  ).toEqual(['path: "new" → "old"', 'helm: absent → {"releaseName":"a"}']);
  expect(restoredSources({ spec: { sources: [source, source] } }, { sources: [source, { repoURL: "r" }] })).toEqual([
    'sources[1].path: "new" → absent',
  ]);
});

test.each([
  ["Succeeded", {}, true],
  ["Failed", {}, false],
  ["Error", {}, false],
  ["Succeeded", { resources: [{}] }, false],
  ["Succeeded", { dryRun: true }, false],
])("after a sync that is %s with %j, the cluster is known to be at the latest entry: %s", (phase, sync, is) => {
  expect(isAtLatestEntry({ status: { operationState: { phase, operation: { sync } } } })).toBe(is);
});

test("a selection never widens into a sync of everything", () => {
  const all = plan([task("a"), task("b"), task("hook", "hook")]);
  expect(syncRequest(all, true, new Set(["/Pod/n/b"])).resources).toEqual([
    { group: "", kind: "Pod", namespace: "n", name: "b" },
  ]);
  expect(() => syncRequest(all, true, new Set(["/Pod/n/gone", "/Pod/n/hook"]))).toThrow("None of the selected");
});
