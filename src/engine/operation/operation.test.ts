import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { type Application, type OperationState, type RetryStrategy, timestamp } from "../../model/index.ts";
import { systemClock } from "../../platform/index.ts";
import { runOperation } from "./operation.ts";
import { Termination } from "./host.ts";
import type { Pinned } from "../../sync/pinned.ts";

const START = Date.parse("2026-01-01T00:00:00Z");
const source = { repoURL: "https://git.example.com/shop.git", path: "." };
const application = { metadata: { name: "shop" }, spec: { source } } as Application;

beforeEach(() => vi.useFakeTimers({ now: START }));
afterEach(() => vi.useRealTimers());

const requested = (retry?: RetryStrategy, sync = {}): OperationState => ({
  operation: { sync, retry },
  phase: "Running",
  startedAt: timestamp(START),
});

/** An operation whose every attempt fails before it reaches a cluster. */
function failing(state: OperationState, timeoutMs?: number) {
  const stopping = new AbortController();
  const attempts: { second: number; pinned: Pinned }[] = [];
  const saved: OperationState[] = [];
  const ended = runOperation(
    {
      id: "one",
      application,
      clock: systemClock,
      signal: stopping.signal,
      timeoutMs,
      awaitsLastWave: false,
      approval: { waits: true, how: "", given: () => false },
      async prepare(pinned) {
        attempts.push({ second: (Date.now() - START) / 1000, pinned });
        throw new Error("The repository does not answer.");
      },
      save: async (latest) => void saved.push(latest),
      onProgress() {},
    },
    state,
  );
  const waits = () => attempts.slice(1).map(({ second }, index) => second - attempts[index]!.second);
  return { ended, attempts, waits, saved, stop: (reason: Error) => stopping.abort(reason) };
}

const pass = (seconds: number) => vi.advanceTimersByTimeAsync(seconds * 1000);

test.for<[RetryStrategy | undefined, number[]]>([
  [{ limit: 5, backoff: { duration: "5s", factor: 2, maxDuration: "3m" } }, [5, 10, 20, 40, 80]],
  [{ limit: 8 }, [5, 10, 20, 40, 80, 160, 180, 180]],
  [{ limit: 3, backoff: { duration: "2", factor: 3, maxDuration: "10s" } }, [2, 6, 10]],
  [{ limit: 3, backoff: { duration: "1m", factor: 10, maxDuration: "0" } }, [60, 600, 6000]],
  [{ limit: 0 }, []],
  [undefined, []],
])("%j waits %j seconds", async ([retry, waits]) => {
  const operation = failing(requested(retry));
  await pass(10_000);
  const { phase, retryCount = 0 } = await operation.ended;
  expect({ phase, retryCount, waits: operation.waits() }).toEqual({ phase: "Error", retryCount: waits.length, waits });
});

test("between attempts it is Running with finishedAt set, and says when the next starts", async () => {
  const operation = failing(requested({ limit: 2 }));
  await pass(6);
  expect(operation.saved.at(-1)).toMatchObject({
    phase: "Running",
    finishedAt: "2026-01-01T00:00:05Z",
    retryCount: 2,
    message: "The repository does not answer.\nRetry 2 of 2 starts at 2026-01-01T00:00:15Z, after 10s.",
  });
  await pass(9);
  expect((await operation.ended).message).toBe("The repository does not answer.\nIt was retried 2 times.");
});

test("a negative limit retries until the operation is terminated", async () => {
  const operation = failing(requested({ limit: -1 }));
  await pass(180 * 1100);
  expect(operation.waits().slice(1090, 1092)).toEqual([180, 180]);
  operation.stop(new Termination("The sync was terminated"));
  expect(await operation.ended).toMatchObject({
    phase: "Failed",
    message: "The sync was terminated, while waiting for a retry. The last attempt:\nThe repository does not answer.",
  });
});

test.each([
  [1, undefined],
  [6, 1],
])("terminated after %i seconds, it does not count the retry that it waited for", async (seconds, retries) => {
  const operation = failing(requested({ limit: 5 }));
  await pass(seconds);
  operation.stop(new Termination("The sync was terminated"));
  expect((await operation.ended).retryCount).toBe(retries);
});

test("the timeout counts the retries too", async () => {
  const operation = failing(requested({ limit: 5 }), 30_000);
  await pass(1000);
  expect(await operation.ended).toMatchObject({ phase: "Failed", finishedAt: "2026-01-01T00:00:30Z" });
  expect(operation.waits()).toEqual([5, 10]);
});

test("a restart in the middle of a wait keeps the schedule, the count and the timeout", async () => {
  const first = failing(requested({ limit: 5 }), 100_000);
  await pass(20);
  first.stop(new Error("The controller stops."));
  await expect(first.ended).rejects.toThrow("The controller stops.");
  await pass(5);
  const second = failing(first.saved.at(-1)!, 100_000);
  await pass(1000);
  expect([...first.attempts, ...second.attempts].map(({ second }) => second)).toEqual([0, 5, 15, 35, 75]);
  expect(await second.ended).toMatchObject({ phase: "Failed", retryCount: 4, finishedAt: "2026-01-01T00:01:41Z" });
});

test.for([
  [false, ["abc"]],
  [true, undefined],
] as const)("with refresh %s, a retry asks for the revisions %j", async ([refresh, revisions]) => {
  const state = requested({ limit: 1, refresh }, { revision: "v1" });
  const operation = failing({ ...state, syncResult: { revision: "abc", source } });
  // The attempt that was stored may have started a hook, so it gives its repository five minutes.
  await pass(400);
  const asked = operation.attempts.map(({ pinned }) => pinned.revisions);
  expect([asked[0], asked.at(-1), (await operation.ended).retryCount]).toEqual([["abc"], revisions, 1]);
});

test("a half-done attempt waits five minutes for its repository, and then names the hook that it leaves", async () => {
  const key = { group: "batch", version: "v1", kind: "Job", namespace: "shop", name: "migrate" };
  const resources = [{ ...key, hookType: "PreSync", syncPhase: "PreSync", hookPhase: "Running" as const }];
  const operation = failing({ ...requested(), syncResult: { revision: "abc", source, resources } });
  await pass(330);
  const { phase, message, finishedAt = "" } = await operation.ended;
  expect(Date.parse(finishedAt) - START).toBeGreaterThanOrEqual(300_000);
  expect([phase, message]).toEqual(["Error", expect.stringMatching(/does not answer.\n.*: Job shop\/migrate\.$/)]);
});

test("a dry run is not retried", async () => {
  expect((await failing(requested({ limit: 5 }, { dryRun: true })).ended).retryCount).toBeUndefined();
});

test("a duration that does not parse ends the operation, and is named", async () => {
  const { phase, message } = await failing(requested({ limit: 5, backoff: { duration: "1d" } })).ended;
  expect([phase, message]).toEqual(["Error", expect.stringContaining('retry.backoff.duration is "1d"')]);
});
