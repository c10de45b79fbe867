import { expect, test } from "vitest";
import { automatedApplication, pending, summaryWith } from "../../../test/support/situation.ts";
import { stateOf } from "../../model/index.ts";
import { applyPass } from "./apply-pass.ts";
import { inputsOf } from "./inputs.ts";

const REFRESH = "argocd.argoproj.io/refresh";
const differs = { status: "OutOfSync", pending: [pending("web")] };
const fresh = automatedApplication({ prune: true });
const owing = automatedApplication({ prune: true }, { deployed: "now", deferred: "now" });

function after(application, found = {}, more = {}) {
  const situation = { spec: application.spec, summary: summaryWith(found) };
  return applyPass(application, {
    inputs: inputsOf(application),
    situation,
    warnings: [],
    operationId: "one",
    now: 0,
    ...more,
  });
}

test("the status and the start of the sync that is due are one write, which changes nothing when it is made again", () => {
  const { application } = after(fresh, differs);
  expect(application).toMatchObject({
    operation: { sync: { revision: "abc", prune: true }, initiatedBy: { automated: true } },
    status: { sync: { status: "OutOfSync" }, operationState: { phase: "Running", syncResult: { revision: "abc" } } },
  });
  expect(after(application, differs).application).toEqual(application);
});

test("the end of a sync is stored with the comparison after it, and then drift starts none", () => {
  const running = after(fresh, differs).application;
  const ended = { ...running.status.operationState, phase: "Succeeded" };
  const { application, decision } = after(running, differs, { ended });
  expect([application.operation, application.status.history.length, decision.due.kind]).toEqual([undefined, 1, "none"]);
});

test("a comparison that finds nothing new writes nothing, not even its time", () => {
  const { application } = after(fresh);
  expect(after(application, {}, { now: 60_000 }).application).toEqual(application);
});

test("what was found for another spec is dropped", () => {
  expect(after(fresh, differs, { inputs: "older" })).toEqual({ application: fresh });
});

test("only the refresh request that the pass answers is removed", () => {
  const asking = { ...fresh, metadata: { ...fresh.metadata, annotations: { [REFRESH]: "hard" } } };
  const left = (answers) => after(asking, {}, { answers }).application.metadata.annotations[REFRESH];
  expect([left(undefined), left("normal "), left("hard ")]).toEqual(["hard", "hard", undefined]);
});

test("a failure makes the application Unknown, and starts nothing", () => {
  const { application } = after(fresh, differs, { failure: { type: "ComparisonError", message: "no" } });
  expect([application.status.sync.status, application.operation]).toEqual(["Unknown", undefined]);
});

test("the inventory only grows while a sync runs", () => {
  const running = after(fresh, { ...differs, inventory: { "/Secret": ["shop"] } }).application;
  const { application } = after(running, { inventory: { "/ConfigMap": ["shop"] } });
  expect(Object.keys(stateOf(application).inventory)).toEqual(["/ConfigMap", "/Secret"]);
});

test.for([{ provisional: true }, { status: "Unknown" }])("a prune stays owed after a comparison with %j", (found) => {
  const { application } = after(after(owing, found).application, { pending: [pending("old", { prune: true })] });
  expect(application).toMatchObject({ operation: { sync: { prune: true, resources: [{ name: "old" }] } } });
});

test("nothing is owed after a comparison that sees everything and finds nothing to do", () => {
  expect(stateOf(after(owing).application).deferred).toBeUndefined();
});
