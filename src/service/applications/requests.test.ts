import { expect, test } from "vitest";
import { rollbackOperation } from "./requests.ts";

const source = { repoURL: "https://example.invalid/shop", path: "new", targetRevision: "main" };
const history = [3, 4, 5].map((id) => ({ id, revision: `r${id}`, source: { ...source, path: "old" }, deployedAt: "" }));
const app = (syncPolicy = {}, more = {}) => ({
  metadata: { name: "shop" },
  spec: { source, syncPolicy },
  status: { history },
  ...more,
});

test("a rollback takes the entry's source and the spec's options, with no hooks, retry or pruning", () => {
  expect(rollbackOperation(app({ syncOptions: ["Prune=false"], retry: { limit: 3 } }))).toEqual({
    sync: { revision: "r4", source: history[1].source, syncOptions: ["Prune=false"], syncStrategy: { apply: {} } },
    info: [{ name: "Reason", value: "rollback" }],
  });
  expect(rollbackOperation(app(), 3).sync.revision).toBe("r3");
});

test("a rollback is refused to an entry that is not there", () => {
  expect(() => rollbackOperation(app(), 0)).toThrow("no entry 0. It has 3, 4, 5.");
  expect(() => rollbackOperation(app({}, { status: { history: [history[0]] } }))).toThrow("no earlier sync");
});
