import { expect, test } from "vitest";
import { holdsOf } from "./holds.ts";

test("a freeze says who, why and until when, and its reason stays as it was typed", () => {
  const reason = "down since 2026-03-01T10:00:00Z";
  expect(holdsOf({ freeze: { by: "ann", reason } })).toEqual([
    { kind: "freeze", title: "Frozen by ann until someone unfreezes it:", text: reason },
  ]);
  const title = holdsOf({ freeze: { reason, until: "2026-03-15T12:00:00Z" } })[0]?.title;
  expect(title).toMatch(/^Frozen until .*2026/);
  expect(title).not.toContain("T12");
});

test("a pause comes before a rollback, and names where its annotation is", () => {
  expect(holdsOf({})).toEqual([]);
  expect(holdsOf({ paused: "cluster", rollback: { revisions: ["a".repeat(40), "1.2.3"], by: "bo" } })).toMatchObject([
    { title: "Paused.", text: expect.stringContaining("Secret of its cluster") },
    { title: "Rolled back to aaaaaaa, 1.2.3 by bo." },
  ]);
});
