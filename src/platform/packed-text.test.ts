import { expect, test } from "vitest";
import { packText, unpackText } from "./packed-text.ts";

test.each(["", "plain", "größer 🙂 \u0000", "x".repeat(1_000_000)])("text %# comes back as it was", (text) => {
  expect(unpackText(packText(text)).toString()).toBe(text);
});
