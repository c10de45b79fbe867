import { setImmediate as turn } from "node:timers/promises";
import { expect, test } from "vitest";
import { SharedCall } from "./shared-call.ts";

test("callers who need a fresher answer than the running call's share the next one", async () => {
  const [freshest, finish] = [new SharedCall(), []];
  const call = () => new Promise((resolve) => finish.push(resolve));
  const early = [freshest.get(0, call), freshest.get(0, call)];
  await turn();
  const late = [1, 2].map((hours) => freshest.get(Date.now() + hours * 3_600_000, call));
  finish[0]("old");
  await turn();
  finish[1]("new");
  expect(await Promise.all([...early, ...late])).toEqual(["old", "old", "new", "new"]);
});
