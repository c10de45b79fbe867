import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { systemClock } from "../../platform/index.ts";
import { Slots } from "./slots.ts";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function twoSlots() {
  const [slots, started] = [new Slots(2, systemClock), [] as string[]];
  const run = (group: string, ms: number, signal = new AbortController().signal, repeatable = true) =>
    slots.run({ repository: "one", group, repeatable }, signal, (stop) => {
      started.push(group);
      return new Promise((resolve) => {
        if (ms < Infinity) setTimeout(resolve, ms, "done");
        stop.addEventListener("abort", () => resolve("stopped"));
      });
    });
  return { started, run };
}

test("a chart that fifty applications use lets another go next", async () => {
  const { started, run } = twoSlots();
  for (let count = 0; count < 50; count++) void run("heavy", 1500);
  void run("light", 50);
  await vi.advanceTimersByTimeAsync(1500);
  expect(started.slice(0, 3)).toEqual(["heavy", "heavy", "light"]);
});

test("a chart that is known to be cheap waits for no slot", async () => {
  const { started, run } = twoSlots();
  void run("light", 50);
  await vi.advanceTimersByTimeAsync(50);
  for (const group of ["heavy", "heavy", "heavy", "light"]) void run(group, 1500);
  await vi.advanceTimersByTimeAsync(0);
  expect(started).toEqual(["light", "heavy", "heavy", "light"]);
});

test.each([2, 8, 20])("%i endless charts hold up another only for a while", async (count) => {
  const { run } = twoSlots();
  for (let index = 0; index < count; index++) void run(`endless-${index}`, Infinity);
  const ended = vi.fn();
  void run("light", 50).then(ended);
  await vi.advanceTimersByTimeAsync(count * 1500 + 1000);
  expect(ended).toHaveBeenCalledWith("done");
});

test("a slow run that had to make room starts again, and ends", async () => {
  const { run } = twoSlots();
  const all = Promise.all(Array.from({ length: 12 }, (_, index) => run(`slow-${index}`, 30_000)));
  await vi.advanceTimersByTimeAsync(300_000);
  expect(new Set(await all)).toEqual(new Set(["done"]));
});

test("a run that changes files is never started twice", async () => {
  const { started, run } = twoSlots();
  for (let index = 0; index < 12; index++) void run(`slow-${index}`, 30_000, undefined, false);
  await vi.advanceTimersByTimeAsync(300_000);
  expect(started).toHaveLength(12);
});

test("a run that is given up while it waits never starts", async () => {
  const [{ started, run }, stop] = [twoSlots(), new AbortController()];
  for (const group of ["a", "b"]) void run(group, 1500);
  const waiting = run("c", 50, stop.signal);
  stop.abort(new Error("unwanted"));
  await expect(waiting).rejects.toThrow("unwanted");
  await vi.advanceTimersByTimeAsync(5000);
  expect(started).toEqual(["a", "b"]);
});
