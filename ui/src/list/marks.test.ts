import { expect, test } from "vitest";
import { marksOf } from "./marks.ts";

test("a row says what holds its application still", () => {
  const [freeze, rollback] = [{ by: "ada", reason: "incident 12" }, { revisions: ["1.2.0"] }];
  expect(marksOf({ freeze, rollback, paused: "cluster" })).toEqual([
    { word: "frozen", text: "Frozen by ada: incident 12" },
    { word: "rolled back", text: "Rolled back to 1.2.0" },
    { word: "paused", text: "Not compared: the cluster has skip-reconcile" },
  ]);
  expect(marksOf({})).toEqual([]);
});
