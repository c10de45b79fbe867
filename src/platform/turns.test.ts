import { expect, onTestFinished, test, vi } from "vitest";
import { ownTurn, startOneByOne, timeSlices } from "./turns.ts";

test("callers that wait together go on in order, with the event loop's other work between them", async () => {
  const seen: string[] = [];
  const work = async (name: string) => {
    await ownTurn();
    seen.push(name);
    setImmediate(() => seen.push("other"));
  };
  await Promise.all(["a", "b", "c", "d"].map(work));
  expect(seen.filter((name) => name !== "other")).toEqual(["a", "b", "c", "d"]);
  expect(seen.indexOf("other")).toBeLessThan(seen.indexOf("c"));
  expect(seen).toContain("other");
});

test("work that is started one by one ends before most of the rest begins, and others do not wait for all of it", async () => {
  let [underWay, most, ended] = [0, 0, 0];
  const work = async () => {
    most = Math.max(most, ++underWay);
    for (let step = 0; step < 3; step++) await ownTurn();
    underWay--;
    ended++;
  };
  const started = startOneByOne(Array.from({ length: 200 }), () => void work());
  await ownTurn();
  expect(ended).toBe(0);
  await started;
  expect(most).toBe(3);
});

test("work in time slices lets others have a turn once a slice is spent, and only then", async () => {
  const now = vi.spyOn(performance, "now").mockReturnValue(0);
  onTestFinished(() => now.mockRestore());
  const [slice, other] = [timeSlices(), vi.fn()];
  setImmediate(other);
  await slice();
  expect(other).not.toHaveBeenCalled();
  now.mockReturnValue(1000);
  await Promise.race([slice(), slice()]);
  expect(other).toHaveBeenCalled();
  expect(slice()).toBeUndefined();
});

test("time spent waiting is no part of a slice", async () => {
  const now = vi.spyOn(performance, "now").mockReturnValue(0);
  onTestFinished(() => now.mockRestore());
  const slice = timeSlices();
  await new Promise(setImmediate);
  now.mockReturnValue(1000);
  expect(slice()).toBeUndefined();
});

test("long computations take turns, and short work goes on between their slices", async () => {
  const now = vi.spyOn(performance, "now").mockReturnValue(0);
  onTestFinished(() => now.mockRestore());
  const seen: string[] = [];
  const slices = [timeSlices(), timeSlices(), timeSlices()];
  now.mockReturnValue(1000);
  const long = slices.map((slice) => slice().then(() => seen.push("long")));
  await ownTurn();
  seen.push("short");
  await Promise.all(long);
  expect(seen).toEqual(["long", "short", "long", "long"]);
});
