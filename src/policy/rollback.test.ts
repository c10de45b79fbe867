import { expect, test } from "vitest";
import { withEnded, withFingerprint, withStarted } from "../controller/application/operation-state.ts";
import { lastGoodOf } from "./rollback.ts";

test("what was good at one destination is not rolled back to at another", () => {
  const source = { repoURL: "https://git.example.invalid/shop", path: "staging" };
  const application = {
    metadata: { name: "shop", annotations: { "tercet.dev/rollback-on-failure": "10m" } },
    spec: { source, destination: { name: "in-cluster", namespace: "staging" } },
  };
  const start = { id: "1", operation: { sync: {} }, now: 0, syncResult: { revision: "abc", source } };
  const running = withFingerprint(withStarted(application, start), "first");
  const synced = withEnded(running, { ...running.status.operationState, phase: "Succeeded" });
  const healthy = { health: { status: "Healthy" } };
  expect(lastGoodOf(synced, healthy)).toBe(0);
  const destination = { name: "in-cluster", namespace: "production" };
  expect(lastGoodOf({ ...synced, spec: { source, destination } }, healthy)).toBeUndefined();
});
