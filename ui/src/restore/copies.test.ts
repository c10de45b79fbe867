import { expect, test } from "vitest";
import type { SavedObject } from "../api/types.ts";
import { appIdIn, linesWith, sortedOut, tickedOf, usualOf } from "./copies.ts";

const key = (name: string) => ({ group: "", kind: "Pod", namespace: "shop", name });
const saved = (name: string, more = {}): SavedObject => ({
  ...key(name),
  cause: "prune",
  savedAt: "",
  expiresAt: "",
  server: "https://kubernetes.default.svc",
  ...more,
});
const items = [saved("plain"), saved("back", { exists: true }), saved("once", { onlyByName: true })];

test("what exists is never sent, and what would run again only if it is ticked by itself", () => {
  expect(usualOf(items)).toEqual(["/Pod/shop/plain"]);
  expect(tickedOf(items, new Set(["/Pod/shop/back", "/Pod/shop/once"]))).toEqual([key("once")]);
});

test("a preview sets apart what comes along unticked", () => {
  expect(sortedOut(items, [key("once")])).toEqual({
    named: ["Pod shop/once: it runs again"],
    along: ["Pod shop/plain"],
    existing: ["Pod shop/back"],
  });
});

test("a copy from another cluster says where it goes", () => {
  const { named } = sortedOut([saved("far", { server: "https://old.example.com" })], [key("far")]);
  expect(named).toEqual(["Pod shop/far in https://old.example.com"]);
});

test("a failure has its cause", () => {
  const results = [
    { ...key("a"), outcome: "failed", message: "No." } as const,
    { ...key("b"), outcome: "restored" } as const,
  ];
  expect([linesWith(results, "failed"), linesWith(results, "restored")]).toEqual([["Pod shop/a: No."], ["Pod shop/b"]]);
});

test("an application is named with or without its namespace", () => {
  expect([" shop ", "team/shop", "a/b/c", "..", ""].map(appIdIn)).toEqual([
    { namespace: "", name: "shop" },
    { namespace: "team", name: "shop" },
    undefined,
    undefined,
    undefined,
  ]);
});
