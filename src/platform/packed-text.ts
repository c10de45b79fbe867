// Text that is kept for long, compressed to one character a byte. Unlike a small Buffer, a string keeps no larger allocation alive.
import { deflateSync, inflateSync } from "node:zlib";

export const packText = (text: string): string => deflateSync(text, { chunkSize: 2048 }).toString("latin1");

/** `bytes` is about the size before compression, for which room is made at once. */
export const unpackText = (packed: string, bytes = packed.length * 5): Buffer =>
  inflateSync(Buffer.from(packed, "latin1"), { chunkSize: bytes + 64 });
