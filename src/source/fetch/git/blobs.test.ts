import { expect, test } from "vitest";
import { BlobReader } from "./blobs.ts";

test("reads at one moment go into one process, and a missing or cut-off blob gives nothing", async () => {
  const inputs = [];
  const reader = new BlobReader(async (input) => {
    inputs.push(input);
    return Buffer.from("a blob 3\n1\n2\nb missing\nc blob 9\ncut");
  });
  const contents = await Promise.all(["a", "b", "a", "c"].map((id) => reader.read({ id, size: 3 })));
  expect(contents.map((content) => content?.toString())).toEqual(["1\n2", undefined, "1\n2", undefined]);
  expect(inputs).toEqual(["a\nb\nc\n"]);
});
