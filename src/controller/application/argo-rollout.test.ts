import { expect, test } from "vitest";
import { isRepeatedRollout, rolloutDelayMs } from "./argo-rollout.ts";

const NOW = Date.parse("2026-01-01T00:00:01.400Z");
const operation = { sync: {}, initiatedBy: { username: "applicationset-controller", automated: true } };
const source = { repoURL: "r" };
const operationState = {
  operation,
  phase: "Succeeded",
  finishedAt: "2026-01-01T00:00:01Z",
  syncResult: { revision: "a", source },
};
const asked = { operation, spec: { source }, status: { operationState, sync: { revision: "a" } } };

test("a sync of Argo CD's RollingSync starts in the next second, and any other at once", () => {
  expect([asked, { ...asked, operation: { sync: {} } }].map((each) => rolloutDelayMs(each, NOW))).toEqual([610, 0]);
});

test("only its request for what has just been synced is a repeat", () => {
  const others = [
    { ...asked, status: { operationState, sync: { revision: "b" } } },
    { ...asked, spec: { source: { ...source, path: "moved" } } },
    { ...asked, operation: { sync: {}, initiatedBy: { username: "kim" } } },
  ];
  expect([asked, ...others].map((each) => isRepeatedRollout(each, NOW))).toEqual([true, false, false, false]);
  expect(isRepeatedRollout(asked, NOW + 60_000)).toBe(false);
});
