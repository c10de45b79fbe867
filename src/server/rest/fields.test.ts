import { expect, test } from "vitest";
import { fieldFilter } from "./fields.ts";

const reply = { metadata: { version: "1" }, items: [{ metadata: { name: "a", uid: "1" }, spec: { x: 1 } }] };

test("keeps the named paths, through lists", () => {
  expect(fieldFilter("items.metadata.name,items.spec,items.spec.y")(reply)).toEqual({
    items: [{ metadata: { name: "a" }, spec: { x: 1 } }],
  });
});

test("a leading dash keeps all the others", () => {
  expect(fieldFilter("-metadata,items.metadata.uid")(reply)).toEqual({
    items: [{ metadata: { name: "a" }, spec: { x: 1 } }],
  });
});
