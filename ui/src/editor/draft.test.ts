import { expect, test } from "vitest";
import { toYaml } from "../text/yaml.ts";
import { newDraft, readDraft, withOption, withText, withValue } from "./draft.ts";
import { editableOf, patchFor, withBookkeeping } from "./edit.ts";

test("setting one field leaves all others, also in a list", () => {
  const draft = { sources: [{ path: "a", helm: { x: 1 } }, { path: "b" }] };
  expect(withValue(draft, ["sources", 0, "path"], "c")).toEqual({
    sources: [{ path: "c", helm: { x: 1 } }, { path: "b" }],
  });
  expect(withValue({ automated: { prune: true } }, ["automated", "prune"], undefined)).toStrictEqual({ automated: {} });
  expect(withValue({}, ["automated", "prune"], undefined)).toStrictEqual({});
  expect(withOption(["Prune=false", "CreateNamespace=false"], "CreateNamespace", true)).toEqual([
    "Prune=false",
    "CreateNamespace=true",
  ]);
});

test("a draft reads as kubectl reads it, and only a mapping is one", () => {
  const text = "a: yes\nb: 0644\nc: 2026-01-02\nd: 9007199254740993\ne: '1'\nf: 1.5";
  expect(readDraft(text)).toEqual({ a: true, b: 420, c: "2026-01-02", d: 9007199254740993n, e: "1", f: 1.5 });
  expect(["a: [", "- a", ""].map(readDraft)).toEqual([undefined, undefined, undefined]);
});

test("saving an untouched draft changes nothing", () => {
  const values = {
    texts: ["on", "n", "0644", "1e3", "1_000", "2026-01-02", "null", "a\nb\n", "089"],
    numbers: [0.5, -3, 1e21],
  };
  const annotations = { team: "blue", "kubectl.kubernetes.io/last-applied-configuration": "{}" };
  const stored = { metadata: { name: "a", annotations, finalizers: ["keep"] }, spec: { values } };
  const text = toYaml(editableOf({ ...stored, status: { sync: {} } }));
  expect(text).not.toMatch(/last-applied|status/);
  expect(withBookkeeping(readDraft(text), stored)).toEqual(stored);
  expect(patchFor(stored, readDraft(text))).toEqual([{ op: "test", path: "/metadata/uid" }]);
});

test.each(["a: 1\n---\n", "---\na: 1\n---\n# the end\n", "\uFEFFa: 1\r\n---\r\n", "a: 1\n...\n"])(
  "%j is one document",
  (text) => expect(readDraft(text)).toEqual({ a: 1 }),
);

test("an emptied field is removed, unless it says which field the form shows", () => {
  expect(withText({ path: "a", ref: "b" }, ["path"], "")).toStrictEqual({ ref: "b" });
  expect(withText({ chart: "a" }, ["chart"], "")).toStrictEqual({ chart: "" });
});

test("a new application starts in a project that the user may use", () => {
  const projectOf = (usable) => readDraft(newDraft(usable)).spec.project;
  expect([["a", "default"], ["team"], []].map(projectOf)).toEqual(["default", "team", ""]);
});
