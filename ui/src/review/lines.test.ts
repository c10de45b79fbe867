import { expect, test } from "vitest";
import { childLines, deletionLines, newsBetween, objectLines, planLines } from "./lines.ts";

const pod = (name, action, rest = {}) => ({ kind: "Pod", namespace: "n", name, action, ...rest });

test("a child's objects and hooks are listed with its name, and what is kept is not among what goes", () => {
  const resources = [pod("b", "delete"), pod("c", "keep", { blocker: { why: "it is marked" } })];
  const child = {
    name: "child",
    cascade: true,
    resources,
    hooks: [pod("h", "", { phase: "PreDelete" })],
    warnings: [],
  };
  const view = {
    resources: [pod("a", "delete")],
    children: [child, { ...child, name: "bare", cascade: false, resources: [], hooks: [] }],
  };
  expect(deletionLines(view)).toEqual([
    "delete Pod n/a",
    "delete Pod n/b (of child)",
    "run PreDelete: Pod n/h (of child)",
  ]);
  expect(objectLines(view, "keep")).toEqual(["Pod n/c: it is marked (of child)"]);
  expect(childLines(view)).toEqual(["child, with its objects", "bare, which leaves its objects behind"]);
});

test("a changed plan is told by what is new in it, and by what is gone", () => {
  const lines = (...tasks) => planLines({ revisions: ["1"], waves: [{ tasks }] });
  const before = lines(pod("a", "none"), pod("b", "create"));
  expect(newsBetween(before, lines(pod("a", "update", { message: "image" })))).toEqual([
    "Now: update Pod n/a: image",
    "No longer: create Pod n/b",
  ]);
  expect(newsBetween(before, before)).toEqual([expect.stringContaining("the same steps")]);
});
