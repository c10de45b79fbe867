import fc from "fast-check";
import { expect, test } from "vitest";
import { jsonEqual } from "./json.ts";
import { applyMergePatch, mergePatchBetween } from "./merge-patch.ts";

test("a patch holds only what changes, and lists whole", () => {
  const from = { same: 1, gone: 1, map: { same: 1, list: [1, 2] } };
  expect(mergePatchBetween(from, { same: 1, map: { same: 1, list: [1] } })).toEqual({ gone: null, map: { list: [1] } });
});

test("the patch between two objects turns one into the other", () => {
  const { object } = fc.letrec((tie) => ({
    object: fc.dictionary(fc.constantFrom("a", "b", "__proto__", "constructor"), tie("value"), { maxKeys: 3 }),
    value: fc.oneof({ maxDepth: 3 }, fc.nat(2), fc.array(fc.nat(1), { maxLength: 2 }), tie("object")),
  }));
  const arrives = fc.property(object, object, (from, to) => {
    expect(jsonEqual(applyMergePatch(from, mergePatchBetween(from, to)), to)).toBe(true);
  });
  fc.assert(arrives, { seed: 1 });
});
