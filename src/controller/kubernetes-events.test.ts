import { expect, test } from "vitest";
import { dueAt } from "./kubernetes-events.ts";

const START = 1_000_000;
const every = (ms: number, count: number) => Array.from({ length: count }, (_, index) => START + index * ms);

test.each([
  ["one alone follows its write", every(0, 1), 100],
  ["so do a few at once", every(0, 19), 100],
  ["a rush is waited out", every(10, 100), 800 + 2000],
  ["but for a minute at most", every(50, 5000), 60_000],
])("%s", (_, times, afterMs) => {
  expect(dueAt(START, times) - START).toBe(afterMs);
});

test("a steady trickle is no rush", () => {
  const times = every(200, 100);
  expect(dueAt(times[99], times)).toBe(times[99] + 100);
});
