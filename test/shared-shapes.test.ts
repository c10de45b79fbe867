import { expect, test } from "vitest";
import { withSharedShapes } from "../scripts/shared-shapes.mjs";

test.each([
  ["x = {...a, b: {...c, d}}", "x = {...null,...a, b: {...null,...c, d}}"],
  ['x = ["é😀", {...a, b}]', 'x = ["é😀", {...null,...a, b}]'],
  ["x = {...a}"],
  ["x = {b, ...a}"],
  ["({...rest} = x)"],
  ['x = "{...a, b}" + `{...a, b}`'],
])("the build makes of %s what means the same", (source, built = source) => {
  expect(withSharedShapes("a.js", source)).toBe(built);
});
