import { expect, test } from "vitest";
import { DEFAULT_SETTINGS } from "../../model/index.ts";
import { ArgoSetController } from "./argo.ts";
import { Freshness } from "./timers.ts";

const setOf = (...generators) => ({ spec: { generators } });

test.each([
  [[{ list: {} }, { git: { requeueAfterSeconds: 0 } }], Infinity],
  [[{ git: {} }], 90_000],
  [[{ pullRequest: {} }], 1_800_000],
  [[{ matrix: { generators: [{ clusters: {} }, { plugin: { requeueAfterSeconds: 5 } }] } }], 5000],
])("%j is next asked at %d", (generators, at) => {
  expect(new Freshness(0, 0).poll(setOf(...generators), DEFAULT_SETTINGS, 100_000, 0)).toBe(at);
});

test("a poll of Git does not ask the hosts", () => {
  const freshness = new Freshness(0, 0);
  freshness.poll(setOf({ git: {} }, { scmProvider: {} }), DEFAULT_SETTINGS, 100_000, 90_000);
  expect(freshness.notBefore).toEqual({ git: 80_000, outside: 0 });
});

test("a failed answer is asked for again once the host's rate limit has ended", () => {
  const freshness = new Freshness(0, 0);
  freshness.retryAt = 40_000;
  const oldestAt = (now: number) => {
    freshness.poll(setOf({ pullRequest: {} }), DEFAULT_SETTINGS, 100_000, now);
    return freshness.notBefore.git;
  };
  expect([oldestAt(39_999), oldestAt(40_000)]).toEqual([0, 40_000]);
});

test.each([
  [true, "go"],
  [false, "wait"],
])("a controller that wrote last is asked before its work is done; the refresh is still there: %s", (isLeft, step) => {
  const argo = new ArgoSetController(() => false, { info() {} });
  argo.notice(undefined, { metadata: { managedFields: [{ manager: "argocd", subresource: "status", time: "t" }] } });
  const [wait, now] = [{}, Date.now()];
  const stepAt = (ms: number, isRefreshAsked = false) =>
    argo.next(wait, { isUrgent: true, isRefreshAsked }, now + ms).step;
  expect([argo.mayRun, stepAt(0), stepAt(5000), stepAt(10_000, isLeft), argo.mayRun]).toEqual([
    true,
    "wait",
    "probe",
    step,
    !isLeft,
  ]);
});
