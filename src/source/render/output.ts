import { createHash } from "node:crypto";
import { promisify } from "node:util";
import { deflate, deflateSync, inflateSync } from "node:zlib";
import {
  ANNOTATION,
  canonicalJson,
  isMarked,
  type Limits,
  overLimit,
  parseJson,
  stringifyJson,
  withValuesAt,
} from "../../model/index.ts";
import type { RenderedObject } from "../types.ts";

/** The objects of one source, compressed: a controller keeps those of every application. */
export interface PackedObjects {
  readonly digest: string;
  readonly count: number;
  /** Before compression. */
  readonly bytes: number;
  /** One character a byte. Unlike a small Buffer, a string does not keep a larger allocation alive. */
  readonly data: string;
}

const BACKGROUND_BYTES = 256 * 1024;
const SMALL_CHUNKS = { chunkSize: 2048 };

export async function packObjects(objects: readonly RenderedObject[]): Promise<PackedObjects> {
  const hash = createHash("sha256");
  for (const { object, generated = [] } of objects) {
    const standIns = generated.map(({ path, standIn }) => ({ path, value: standIn ?? null }));
    // The marks have hashes of the text around them, which may be made up.
    if (generated.length > 0 && isMarked(object))
      standIns.push({ path: ["metadata", "annotations", ANNOTATION.masked], value: null });
    hash.update(canonicalJson(withValuesAt(object, standIns)));
  }

  const text = Buffer.from(stringifyJson(objects));
  // A deflation in the background holds 256 KiB while it waits its turn, and a thousand renders may end at once.
  const packed = text.length > BACKGROUND_BYTES ? await promisify(deflate)(text) : deflateSync(text, SMALL_CHUNKS);
  const data = packed.toString("latin1");
  return { digest: hash.digest("base64url"), count: objects.length, bytes: text.length, data };
}

export function unpackObjects({ data, bytes }: PackedObjects): RenderedObject[] {
  const text = inflateSync(Buffer.from(data, "latin1"), { chunkSize: bytes + 64 });
  return parseJson(text.toString()) as unknown as RenderedObject[];
}

export function checkRenderSize(parts: readonly PackedObjects[], limits: Limits): void {
  const count = parts.reduce((sum, part) => sum + part.count, 0);
  const bytes = parts.reduce((sum, part) => sum + part.bytes, 0);
  if (count > limits.renderObjects) throw overLimit("The number of rendered objects", limits, "renderObjects", count);
  if (bytes > limits.renderBytes) throw overLimit("The size of the rendered objects", limits, "renderBytes", bytes);
}
