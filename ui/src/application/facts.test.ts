import { expect, test } from "vitest";
import { offersFor } from "./facts.ts";

const ALL = { sync: true, rollback: true, update: true, delete: true };
const IDLE = { metadata: {}, spec: {}, status: { history: [{ id: 0 }] } };
const offered = (change, may = ALL) =>
  Object.entries(offersFor({ ...IDLE, ...change }, may))
    .flatMap(([name, is]) => (is ? name : []))
    .join(" ");

test("only what the rights and the state both allow is offered", () => {
  expect(offered({})).toBe("sync prune rollback refresh edit delete");
  expect(offered({}, {})).toBe("refresh");
  expect(offered({ spec: { syncPolicy: { automated: {} } } })).toContain("rollback");
  expect(offered({ spec: { syncPolicy: { automated: { enabled: false } } } })).toContain("rollback");
  expect(offered({ operation: {}, status: { operationState: { phase: "Running" } } })).toBe(
    "terminate confirm refresh edit delete",
  );
  expect(offered({ status: { conditions: [{ type: "PruneConfirmationWarning", message: "…" }] } })).toContain(
    "confirm",
  );
  expect(offered({ metadata: { deletionTimestamp: "now" } }, { sync: true })).toBe("");
});
