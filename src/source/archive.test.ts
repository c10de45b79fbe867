import { gzipSync } from "node:zlib";
import { Header } from "tar";
import { expect, onTestFinished, test } from "vitest";
import { DEFAULT_LIMITS } from "../model/index.ts";
import { archiveSnapshot } from "./fetch/archive-snapshot.ts";
import { SourceFiles } from "./render/files.ts";

function entry(path, text, type = "File") {
  const block = Buffer.alloc(type === "File" ? 1024 : 512);
  new Header({ path, type, ...(type === "File" ? { size: text.length } : { size: 0, linkpath: text }) }).encode(block);
  if (type === "File") block.write(text, 512);
  return block;
}
const tar = (...entries) => Buffer.concat([...entries, Buffer.alloc(1024)]);

async function read(bytes, path) {
  const snapshot = archiveSnapshot("1", "the archive", DEFAULT_LIMITS, async () => ({ bytes, isChart: false }));
  onTestFinished(() => snapshot.release());
  const files = new SourceFiles(await snapshot.tree(), DEFAULT_LIMITS);
  return String(await files.readOne(await files.require(path, "file", path)));
}

test("an archive is read gzipped or plain, through its own symlinks", async () => {
  const bytes = tar(entry("./a/b", "text"), entry("link", "a/b", "SymbolicLink"));
  expect([await read(bytes, "link"), await read(gzipSync(bytes), "a/b")]).toEqual(["text", "text"]);
});

test.each([
  ["a path above the root", tar(entry("../a", "text")), "leads outside"],
  ["a symlink above the root", tar(entry("a", "../a", "SymbolicLink")), "leads outside"],
  ["a hard link", tar(entry("a", "b", "Link")), "is a Link"],
  ["an entry that only Helm would read", tar(entry("a", "", "SparseFile")), "of an unknown type"],
  ["a cut in a file", tar(entry("a", "text"), entry("b", "text")).subarray(0, 1538), "not a sound tar archive"],
  ["a cut in its compression", gzipSync(tar(entry("a", "text"))).subarray(0, 40), "not a sound tar archive"],
  ["other content", Buffer.from("<html>"), "not a sound tar archive"],
])("an archive with %s is refused", async (_name, bytes, message) => {
  await expect(read(bytes, "a")).rejects.toThrow(message);
});
