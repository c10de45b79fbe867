import { setImmediate as nextTurn } from "node:timers/promises";
import { expect, test } from "vitest";
import { KeyedWorker } from "./keyed-worker.ts";

/** A worker whose passes give these follow-ups in turn, on a clock whose timers the test fires. */
async function workerAfter(followups: object[]) {
  const [timers, heard, left] = [new Set<{ ms: number; fire: () => void }>(), [], [...followups]];
  const after = (ms, fire) => {
    const timer = { ms, fire };
    timers.add(timer);
    return () => void timers.delete(timer);
  };
  const work = { pass: async () => left.shift(), onTimer: (timer) => heard.push(timer) };
  const worker = new KeyedWorker("argocd/shop", { clock: { now: () => 0, after }, intervalMs: 180_000 }, work);
  while (left.length > 0) {
    worker.schedule();
    while (worker.busy) await nextTurn();
  }
  const [, ...others] = timers;
  return { worker, timers, heard, waits: others.map(({ ms }) => ms) };
}

test("a heal or a sync window that is due is not put off by a retry", async () => {
  const { waits } = await workerAfter([{ failed: true }, { failed: true, at: 60_000 }]);
  expect(waits).toHaveLength(2);
  expect(waits).toContain(60_000);
});

test("failures share one retry, and a success ends it", async () => {
  expect((await workerAfter([{ failed: true }, { failed: true }])).waits).toHaveLength(1);
  expect((await workerAfter([{ failed: true, at: 60_000 }, {}])).waits).toEqual([]);
});

test("it tells of a poll and of a retry", async () => {
  const { timers, heard } = await workerAfter([{ failed: true }]);
  for (const { fire } of Array.from(timers)) fire();
  expect(heard).toEqual(["poll", "retry"]);
});

test("stopping it cancels every timer", async () => {
  const { worker, timers } = await workerAfter([{ failed: true, at: 60_000 }]);
  worker.stop(new Error("stopped"));
  expect(timers.size).toBe(0);
});
