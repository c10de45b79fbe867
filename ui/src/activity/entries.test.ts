import { expect, test } from "vitest";
import type { ActivityEntry } from "../api/types.ts";
import { detailsOf, matchesEntry, titleOf, touchedBy, whoOf } from "./entries.ts";

const key = (name: string) => ({ group: "", kind: "ConfigMap", namespace: "shop", name });
const entry = (more: object): ActivityEntry => ({
  at: "",
  kind: "sync",
  created: [],
  changed: [],
  deleted: [],
  ...more,
});

test("an entry says what was done, by whom and with what", () => {
  const heal = entry({ kind: "heal", phase: "Failed", automated: true, times: 3, revisions: ["b".repeat(40)] });
  expect([titleOf(heal), whoOf(heal), detailsOf({ ...heal, author: "Ann <ann@example.com>" })]).toEqual([
    "Self-heal failed",
    "automation",
    "bbbbbbb · commit by Ann · 3 times",
  ]);
  expect(titleOf(entry({ kind: "constructor" }))).toBe("constructor");
});

test("objects whose names were not kept still count", () => {
  expect(touchedBy(entry({ created: [key("a")], deleted: [key("b")], omitted: { deleted: 2 } }))).toEqual([
    { verb: "deleted", count: 3, lines: ["ConfigMap shop/b", "and 2 more, whose names were not kept"] },
    { verb: "created", count: 1, lines: ["ConfigMap shop/a"] },
  ]);
});

test("a search finds the user, the application and the objects", () => {
  const pruned = { ...entry({ user: "ann", deleted: [key("flags")] }), application: "web" };
  expect(["ann web", "deleted flags", "created"].map((search) => matchesEntry(search, pruned))).toEqual([
    true,
    true,
    false,
  ]);
});
