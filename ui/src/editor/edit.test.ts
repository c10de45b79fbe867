import { applyPatch } from "rfc6902";
import { expect, test } from "vitest";
import { withValue } from "./draft.ts";
import { editableOf, joined, patchFor } from "./edit.ts";
import { problemsOf } from "./problems.ts";
import { effectsOf, isForSpec, suggestedFor } from "./suggestion.ts";

const annotations = { "a/b": "1", "tercet.dev/state": "old" };
const base = {
  metadata: { name: "a", uid: "u", annotations },
  spec: { project: "p", ignoreDifferences: [{ kind: "A" }] },
};

/** What the server makes of an edit of `base` when it has `stored`. */
function saved(path, value, stored = base) {
  const [patch, result] = [patchFor(base, withValue(editableOf(base), path, value)), structuredClone(stored)];
  return applyPatch(result, JSON.parse(JSON.stringify(patch))).some(Boolean) ? "refused" : result;
}

test.each([
  [["spec", "project"], "q"],
  [["metadata", "labels"], { team: "blue" }],
  [["metadata", "annotations", "a/b"], undefined],
  [["metadata", "annotations", "c~d"], "2"],
])("an edit of %j is saved beside the controller's writes, and never over someone else's", (path, value) => {
  const busy = withValue(base, ["metadata", "annotations", "tercet.dev/state"], "new");
  expect(saved(path, value, busy)).toEqual(withValue(busy, path, value));
  expect(saved(path, value, withValue(base, path, "theirs"))).toBe("refused");
  expect(saved(path, value, withValue(base, ["metadata", "uid"], "another"))).toBe("refused");
});

test("two edits are joined, and a clash is named", () => {
  const start = { a: 1, b: 1, gone: 1, list: [1] };
  const [mine, theirs] = [
    { a: 2, b: 1, list: [1, 2], fresh: [1] },
    { a: 1, b: 3, gone: 1, list: [1, 3], fresh: [2] },
  ];
  expect(joined(start, mine, theirs)).toStrictEqual({
    value: { a: 2, b: 3, list: [1, 3, 2], fresh: [2, 1] },
    clashes: [],
  });
  expect(joined(start, { ...start, a: 2, list: [] }, { ...start, a: 3, list: [1, 2] })).toMatchObject({
    value: { a: 2, list: [] },
    clashes: [["a"], ["list"]],
  });
});

test("a suggestion adds to what is there, once, and says what automation will do", () => {
  const rule = "ignoreDifferences:\n- kind: B\n";
  const once = suggestedFor(base, rule);
  expect(suggestedFor(once, rule).spec).toEqual({ project: "p", ignoreDifferences: [{ kind: "A" }, { kind: "B" }] });
  const healing = withValue(base, ["spec", "syncPolicy"], { automated: { selfHeal: true }, retry: { limit: 1 } });
  const pruning = suggestedFor(healing, "syncPolicy: {automated: {prune: true}}");
  expect(pruning.spec.syncPolicy).toEqual({ automated: { selfHeal: true, prune: true }, retry: { limit: 1 } });
  expect(effectsOf(healing, pruning)).toEqual([expect.stringContaining("deletes what has left Git")]);
  expect([rule, "metadata: {}", "a [", undefined].map(isForSpec)).toEqual([true, false, false, false]);
});

test("an edit of the source says that automation prunes, unless that is switched off", () => {
  const at = (path: string, enabled?: boolean) => ({
    spec: { source: { path }, syncPolicy: { automated: { prune: true, enabled } } },
  });
  expect(effectsOf(at("one"), at("two"))).toEqual([expect.stringContaining("with no plan to review")]);
  expect(effectsOf(at("one", false), at("one"))).toEqual([expect.stringContaining("deletes what has left Git")]);
  expect([effectsOf(at("one"), at("one")), effectsOf(at("one"), at("two", false))]).toEqual([[], []]);
});

test.each([
  ["spec:\n  a: [1]\n  b: 2\n  a: [2]\n", 4, '"a" is there twice'],
  ["a: 1\n---\nb: 2\n", undefined, "more than one document"],
  ["metadata:\n  name: b\n", 2, "metadata.name cannot be changed"],
  ["metadata:\n  name: a\n  namespace: other\n", 3, "metadata.namespace cannot be changed"],
  ["spec: {}\noperation: {}\n", 2, "operation is not saved"],
])("%j is refused", (text, line, words) => {
  expect(problemsOf(text, [], base)).toMatchObject([
    { severity: "error", line, message: expect.stringContaining(words) },
  ]);
});

test("an unknown field is refused unless it is stored already, and a merge key may be overridden", () => {
  const unknown = (...path) => ({ severity: "warning", code: "unknown-field", message: "…", path });
  const found = [unknown("ignoreDifferences"), unknown("spec", "later")];
  const severities = problemsOf("a: 1", found, { spec: { later: true } }).map(({ severity }) => severity);
  expect(severities).toEqual(["error", "warning"]);
  expect(problemsOf("a: &a {x: 1}\nb:\n  <<: *a\n  x: 2\n", [])).toEqual([]);
});
