import { Readable } from "node:stream";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { BrokenError } from "../errors.ts";
import { readAnswer } from "./reply.ts";

const TEXT = JSON.stringify({ data: "größer 大 ".repeat(50) });
const byteByByte = (bytes: Buffer) =>
  Readable.from(
    [...bytes].map((byte) => Buffer.of(byte)),
    { objectMode: false },
  );

describe.for([
  ["identity", Buffer.from(TEXT)],
  ["gzip", gzipSync(TEXT)],
] as const)("an answer in %s", ([encoding, bytes]) => {
  const read = (body: Readable, { isCut = false, responseBytes = Buffer.byteLength(TEXT) } = {}) =>
    readAnswer({ status: 200, headers: { "content-encoding": encoding }, body, cut: () => isCut }, {
      server: "https://cluster.example",
      limits: { responseBytes },
    } as never);

  test("reads the same wherever it is split", async () => {
    expect((await read(byteByByte(bytes))).text).toBe(TEXT);
  });

  test("may be empty", async () => {
    expect((await read(byteByByte(Buffer.of()))).text).toBe("");
  });

  test("is refused one byte past the limit", async () => {
    const responseBytes = Buffer.byteLength(TEXT) - 1;
    await expect(read(byteByByte(bytes), { responseBytes })).rejects.toThrow("An answer of the cluster");
  });

  test("is broken when it is cut short, or closed before its end", async () => {
    await expect(read(byteByByte(bytes.subarray(0, 20)), { isCut: true })).rejects.toThrow(BrokenError);
    await expect(read(byteByByte(bytes).destroy())).rejects.toThrow(BrokenError);
    const body = new Readable({ read: () => {} });
    const reading = read(body);
    body.push(bytes.subarray(0, 20));
    setImmediate(() => body.destroy());
    await expect(reading).rejects.toThrow(BrokenError);
  });
});
