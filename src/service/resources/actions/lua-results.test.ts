import { expect, test } from "vitest";
import { effectsOf } from "./lua-results.ts";

const pod = (spec) => ({ apiVersion: "v1", kind: "Pod", metadata: { name: "web" }, spec });

test("an empty table is a map again where it was one, also in an item that has moved", () => {
  const before = pod({ securityContext: {}, tolerations: [{}], containers: [{ name: "a", resources: {} }] });
  const containers = [
    { name: "new", args: [] },
    { name: "a", resources: [] },
  ];
  expect(effectsOf(before, pod({ securityContext: [], tolerations: [], containers }))).toEqual([
    { patch: { spec: { tolerations: [], containers: [containers[0], { name: "a", resources: {} }] } } },
  ]);
});

test.each([
  [null, "must return objects"],
  [[{ operation: "delete", resource: pod({}) }], '"create" or "patch"'],
  [[{ operation: "patch", resource: { ...pod({}), metadata: { name: "other" } } }], "only the object it is run on"],
])("the result %j is refused", (result, message) => {
  expect(() => effectsOf(pod({}), result)).toThrow(message);
});
