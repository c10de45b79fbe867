import { expect, test } from "vitest";
import { operationFrom } from "./operation.ts";

const source = { repoURL: "https://example.invalid/shop" };
const several = {
  sources: [
    { ...source, name: "chart" },
    { ...source, name: "values" },
  ],
};

test("a flag replaces its own option, and leaves the spec's others and its backoff", () => {
  const retry = { limit: 5, backoff: { duration: "1s" } };
  const spec = { source, syncPolicy: { syncOptions: ["Prune=false", "ServerSideApply=false"], retry } };
  expect(operationFrom(spec, {})).toMatchObject({ sync: { syncOptions: spec.syncPolicy.syncOptions }, retry });
  expect(operationFrom(spec, { serverSide: true, retryLimit: 0 })).toMatchObject({
    sync: { syncOptions: ["Prune=false", "ServerSideApply=true"] },
    retry: { ...retry, limit: 0 },
  });
});

test("a revision goes to the source that is named or counted", () => {
  expect(operationFrom({ source }, { revision: "v2" }).sync.revision).toBe("v2");
  expect(operationFrom(several, { revisions: ["v2"], sourcePositions: [2] }).sync.revisions).toEqual(["", "v2"]);
  expect(operationFrom(several, { revisions: ["v2"], sourceNames: ["chart"] }).sync.revisions).toEqual(["v2", ""]);
});

test.each([
  [{ revision: "v2" }, "has 2 sources"],
  [{ revisions: ["v2"] }, "once for each source"],
  [{ revisions: ["v2"], sourcePositions: [0] }, "Choose from 1 to 2"],
  [{ revisions: ["v2"], sourceNames: ["value"] }, 'Did you mean "values"?'],
  [{ revision: "v2", local: "." }, "--revision or --local"],
])("%o is refused", (flags, message) => {
  expect(() => operationFrom(several, flags)).toThrow(message);
});
