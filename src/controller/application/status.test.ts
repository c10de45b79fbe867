import { expect, test } from "vitest";
import { withEnded, withProgress, withStarted } from "./operation-state.ts";
import { stateOf } from "../../model/index.ts";
import { statusFrom, storable } from "./status.ts";

const source = { repoURL: "https://git.example.invalid/shop", path: "." };
const application = {
  metadata: { name: "shop", namespace: "argocd" },
  spec: { project: "default", source, destination: { name: "in-cluster" } },
};
const findings = (resources, conditions = []) => ({
  revisions: ["abc"],
  sourceTypes: ["Directory"],
  status: "Synced",
  health: { status: "Healthy" },
  overview: {},
  resources,
  conditions,
});

test("50,000 objects fit an Application, problems first, and the status says that it is cut", () => {
  const resources = Array.from({ length: 50_000 }, (_, index) => ({
    kind: "ConfigMap",
    name: `c${index}`,
    status: index === 49_999 ? "OutOfSync" : "Synced",
  }));
  const warnings = resources.map(({ name }) => ({ type: "UnknownFieldWarning", message: name.repeat(2000) }));
  const status = statusFrom(application, findings(resources, warnings.slice(0, 500)), [], 0);
  expect(JSON.stringify(status).length).toBeLessThan(600_000);
  expect(status.resources[0].name).toBe("c49999");
  expect(status.conditions.filter(({ type }) => type === "TruncatedStatusWarning")).toHaveLength(2);
});

test("the same findings later give the same status", () => {
  const found = findings([], [{ type: "SpecWarning", message: "x" }]);
  const status = statusFrom(application, found, [], 0);
  expect(statusFrom({ ...application, status }, found, [], 60_000)).toEqual(status);
});

const operation = { sync: {} };
const started = withStarted(application, { id: "one", operation, now: 0 });
const ended = {
  ...started.status.operationState,
  phase: "Succeeded",
  finishedAt: "1970-01-01T00:00:09Z",
  syncResult: { revision: "abc", source },
};

test("storing a start or an end again, as after a lost reply, changes nothing", () => {
  expect(withStarted(started, { id: "two", operation, now: 5000 })).toBe(started);
  const once = withEnded(started, ended);
  expect(withEnded(once, ended)).toBe(once);
  expect(once).toMatchObject({ operation: undefined, status: { history: [{ id: 0, revision: "abc" }] } });
});

test("progress keeps a request to terminate, and an end keeps the next request", () => {
  const terminating = {
    ...started,
    status: { operationState: { ...started.status.operationState, phase: "Terminating" } },
  };
  expect(withProgress(terminating, started.status.operationState).status.operationState.phase).toBe("Terminating");
  const next = { sync: { prune: true } };
  expect(withEnded({ ...started, operation: next }, ended).operation).toEqual(next);
});

test("the first format of the state opens whole", () => {
  const state = {
    version: 1,
    inventory: { "apps/Deployment": ["shop"], "/Namespace": [""] },
    deployed: "hGq1yQ0cK2m9d3Zt",
    operation: { id: "0c1d2e3f-4a5b", startedAt: "2026-01-02T03:04:05Z", fingerprint: "hGq1yQ0cK2m9d3Zt" },
    lastGood: 3,
    held: { fingerprint: "p0Lx7sVb1nWq4eRt", message: "rolled back" },
    deletion: { attempt: 1, hooks: [] },
  };
  expect(stateOf({ metadata: { annotations: { "tercet.dev/state": JSON.stringify(state) } } })).toEqual(state);
});

test("where a sync's results do not all fit, those that changed something are kept", () => {
  const result = (name, message) => ({ kind: "ConfigMap", name, status: "Synced", hookPhase: "Succeeded", message });
  const resources = [
    ...Array.from({ length: 10_000 }, (_, index) => result(`c${index}`, "unchanged")),
    result("last", "configured"),
  ];
  const kept = storable({ phase: "Succeeded", message: "done", syncResult: { resources } }).syncResult.resources;
  expect(kept[0]).toEqual(result("last", "configured"));
  expect(JSON.stringify(kept).length).toBeLessThan(60_000);
});
