import { expect, test } from "vitest";
import { TercetError } from "../../model/index.ts";
import { silentLog, systemClock } from "../../platform/index.ts";
import { pass } from "./pass.ts";
import { initialState } from "./state.ts";
import { startSync } from "./sync.ts";

const spec = {
  project: "default",
  source: { repoURL: "https://git.example.invalid/shop", path: "." },
  destination: { name: "in-cluster" },
};
const operationState = { operation: { sync: {} }, phase: "Running", startedAt: "2026-01-01T00:00:00Z" };

function fail() {
  throw new TercetError("The settings cannot be read.");
}

/** A worker whose Application has a sync under way, and that can compare nothing. */
function workerOn(fields) {
  const head = { apiVersion: "argoproj.io/v1alpha1", kind: "Application", metadata: { name: "shop" } };
  const record = {
    current: { ...head, spec, operation: operationState.operation, status: { operationState }, ...fields },
    update: async (change) => (record.current = change(record.current)),
  };
  const services = {
    clock: systemClock,
    log: silentLog,
    events: { emit() {} },
    home: fail,
    notificationWarnings: () => [],
  };
  const { signal } = new AbortController();
  return { state: initialState(), record, services, connection: { open: fail }, signal, invalidate() {} };
}

test.for([
  { type: "ComparisonError", spec },
  { type: "InvalidSpecError", spec: { destination: "nowhere" } },
])("a request that has waited for a sync gets its pass at once, also after a $type", async ({ type, spec: given }) => {
  const operation = { sync: { prune: true } };
  const worker = workerOn({ spec: given, operation });
  worker.state.running = { kind: "sync", end: { ...operationState, phase: "Failed" } };
  const { at } = await pass(worker, worker.record.current);
  expect(worker.record.current).toMatchObject({ operation, status: { conditions: [{ type }] } });
  expect(at).toBeLessThanOrEqual(Date.now());
});

test("a sync does not change the spec under which a pass will keep its comparison", async () => {
  const worker = workerOn({ operation: undefined, status: {} });
  await pass(worker, worker.record.current);
  const ofThePass = worker.state.spec;
  worker.record.current = workerOn({ spec: { ...spec, project: "other" } }).record.current;
  await startSync(worker, worker.record.current, {});
  expect(worker.state.running.end.message).toMatch(/settings cannot be read/);
  expect(worker.state.spec).toBe(ofThePass);
});
