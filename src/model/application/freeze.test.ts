import { expect, test } from "vitest";
import { describeFreeze, freezeOf, writeFreeze } from "./freeze.ts";

const marked = (text: string) => ({ metadata: { annotations: { "tercet.dev/freeze": text } } });
const until = "2030-01-01T12:00:00Z";

test("a freeze lasts until its time, and without one for ever", () => {
  const freeze = { by: "ann", reason: "incident 12", since: "2030-01-01T10:00:00Z", until };
  expect(freezeOf(marked(writeFreeze(freeze)), Date.parse(until) - 1)).toEqual(freeze);
  expect(freezeOf(marked(writeFreeze(freeze)), Date.parse(until))).toBeUndefined();
  expect(freezeOf(marked(writeFreeze({ reason: "x" })), Number.MAX_SAFE_INTEGER)).toEqual({ reason: "x" });
  expect(freezeOf({ metadata: {} })).toBeUndefined();
});

test.each([
  "",
  "false",
  "{",
  "[]",
  `{"reason":"no version","until":"${until}"}`,
  `{"version":2,"reason":"later","until":"${until}"}`,
  '{"version":1,"reason":"no time","until":"1"}',
  '{"version":1,"reason":"no zone","until":"2030-01-01T12:00:00"}',
  '{"version":1,"reason":7}',
])("the annotation %j cannot be read, and freezes with no end", (text) => {
  expect(freezeOf(marked(text), Number.MAX_SAFE_INTEGER)).toMatchObject({ unreadable: true });
});

test("a reason cannot write to the terminal", () => {
  expect(describeFreeze({ reason: "a\u001b[2Jb" })).not.toContain("\u001b");
});
