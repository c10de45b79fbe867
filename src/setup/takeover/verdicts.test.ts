import { expect, test } from "vitest";
import { ANNOTATION, writeFreeze } from "../../model/index.ts";
import { FREEZER, needsFreeze } from "./verdicts.ts";

const [SOON, UNTIL, LATER] = ["2100-01-01T00:00:00.000Z", "2100-01-02T00:00:00.000Z", "2100-01-03T00:00:00.000Z"];
const frozen = (by, until?) => ({
  metadata: { name: "web", annotations: { [ANNOTATION.freeze]: writeFreeze({ by, until, reason: "why" }) } },
});

test.for([
  ["is automated", {}, true, true],
  ["is synced by hand", { spec: {} }, false, true],
  ["is syncing", { operation: { sync: {} } }, false, true],
  ["someone else has frozen", frozen("ann", SOON), false, false],
  ["someone else had frozen", frozen("ann", "2020-01-01T00:00:00.000Z"), true, true],
  ["it has frozen for a shorter time", frozen(FREEZER, SOON), true, true],
  ["it has frozen for a longer time", frozen(FREEZER, LATER), false, true],
  ["it has held back", frozen(FREEZER), false, false],
])("whether a takeover freezes an application that %s", ([, fields, forAWhile, forGood]) => {
  const application = { metadata: { name: "web" }, spec: { syncPolicy: { automated: {} } }, ...fields };
  expect([needsFreeze(application, UNTIL), needsFreeze(application, undefined)]).toEqual([forAWhile, forGood]);
});
