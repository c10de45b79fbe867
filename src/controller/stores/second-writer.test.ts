import { expect, test } from "vitest";
import { foreignWrite, laterWrite, statusWritesOf } from "./second-writer.ts";

const at = (minute: number) => new Date(Date.UTC(2026, 0, 1, 12, minute)).toISOString();
const fieldsOf = (value) =>
  typeof value === "object" ? Object.fromEntries(Object.entries(value).map(([k, v]) => [`f:${k}`, fieldsOf(v)])) : {};
const status = {
  reconciledAt: at(10),
  sync: { status: "Synced" },
  operationState: { phase: "Running", startedAt: at(5) },
};
const before = { apiVersion: "argoproj.io/v1alpha1", kind: "Application", metadata: { uid: "1" }, status };

/** As the API server stores a write at minute 30. */
function after(manager: string, change: object, uid = "1") {
  const managedFields = [{ manager, time: at(30), fieldsV1: fieldsOf({ status: change }) }];
  return { ...before, metadata: { uid, managedFields }, status: { ...status, ...change } };
}

test.each([
  ["a verdict", "any", { reconciledAt: at(30) }],
  ["a verdict", "any", { sync: { status: "OutOfSync" } }],
  ["a verdict", "argocd-application-controller", { reconciledAt: at(1) }],
  ["a sync's progress", "any", { operationState: { phase: "Succeeded", startedAt: at(5), finishedAt: at(30) } }],
  ["a sync's progress", "any", { operationState: { phase: "Running", startedAt: at(5), message: "waiting" } }],
])("%s by %s is another controller's: %j", (what, manager, change) => {
  expect(foreignWrite(before, after(manager, change))).toEqual({ what, manager });
});

test.each([
  ["another replica", after("tercet", { reconciledAt: at(30) })],
  ["kubectl apply", after("kubectl-client-side-apply", { reconciledAt: at(30) })],
  ["a parent application", after("argocd-controller", { sync: { status: "Unknown" } })],
  ["a backup from before", after("velero", { reconciledAt: at(2), sync: { status: "OutOfSync" } })],
  ["a backup from another cluster", after("argocd", { reconciledAt: at(20), sync: { status: "OutOfSync" } })],
  ["a new object of the same name", after("any", { reconciledAt: at(30) }, "2")],
  ["a request to terminate", after("argocd-server", { operationState: { phase: "Terminating", startedAt: at(5) } })],
  ["a requested sync, which clears the last", after("argocd-server", { operationState: undefined })],
])("%s is none", (_, version) => {
  expect(foreignWrite(before, version)).toBeUndefined();
});

test.each([
  [true, { tercet: 1, other: 2 }],
  [true, { tercet: 2, other: 2 }],
  [true, { other: 2, tercet: 2 }],
  [false, { other: 1, tercet: 2 }],
  [false, { tercet: 1, "kubectl-edit": 2 }],
  [undefined, { "argocd-controller": 1 }],
])("that another controller wrote last is %s for the minutes %j", (isForeign, minutes) => {
  const managedFields = [
    ...Object.entries(minutes).map(([manager, minute]) => ({
      manager,
      time: at(minute),
      fieldsV1: fieldsOf({ status }),
    })),
    { manager: "argocd-server", time: at(9), fieldsV1: fieldsOf({ spec: {} }) },
  ];
  const writes = statusWritesOf({ ...before, metadata: { managedFields } });
  expect(writes.reduce(laterWrite, undefined)?.isForeign).toBe(isForeign);
});
