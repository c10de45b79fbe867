import { setImmediate as nextTurn } from "node:timers/promises";
import { expect, test } from "vitest";
import { MemoryBudget } from "./memory.ts";

const { signal } = new AbortController();
const isGranted = (hold: Promise<unknown>) => Promise.race([hold.then(() => true), nextTurn(false)]);

test("what does not fit waits for a release, and holds up nothing smaller", async () => {
  const budget = new MemoryBudget(100);
  const release = await budget.hold("a", 60, signal);
  const second = budget.hold("b", 60, signal);
  expect([await isGranted(second), await isGranted(budget.hold("c", 40, signal))]).toEqual([false, true]);
  release();
  expect(await isGranted(second)).toBe(true);
});

test("an owner never waits for itself, and holds on until its last release", async () => {
  const budget = new MemoryBudget(100);
  const [first, second] = [await budget.hold("a", 90, signal), await budget.hold("a", 90, signal)];
  const other = budget.hold("b", 20, signal);
  first();
  expect(await isGranted(other)).toBe(false);
  second();
  expect(await isGranted(other)).toBe(true);
});

test("one who gives up takes nothing", async () => {
  const [budget, stop] = [new MemoryBudget(100), new AbortController()];
  const release = await budget.hold("a", 60, signal);
  const waiting = budget.hold("b", 60, stop.signal);
  stop.abort(new Error("unwanted"));
  await expect(waiting).rejects.toThrow("unwanted");
  release();
  expect(await isGranted(budget.hold("c", 100, signal))).toBe(true);
});
