// Objects travel through a render as text: that can be kept, shared, and made by another process.
import {
  ANNOTATION,
  canonicalJson,
  isMarked,
  isSecret,
  keyOf,
  stringifyJson,
  withValuesAt,
} from "../../model/index.ts";
import { packText, unpackText } from "../../platform/index.ts";
import { placeholderIn } from "../plugins/placeholders.ts";
import type { RenderedObject } from "../types.ts";

/** A stretch of text, short enough to be worked on in one turn of the event loop unless one object is longer. */
export interface Batch {
  /** Before compression. */
  readonly bytes: number;
  /** Packed, unless it `isPlain`. */
  readonly data: string;
  readonly isPlain?: boolean;
}

/** The objects of one file or one program's output, with all that a render has to know of them. */
export interface Part {
  readonly count: number;
  /** The number of values in them. */
  readonly nodes: number;
  /** Each holds objects as JSON, with commas between them. */
  readonly batches: readonly Batch[];
  /** What the render's digest is made of. */
  readonly canonical: readonly Batch[];
  /** The files that they are written in. */
  readonly files: readonly string[];
  /** It has a Secret, or a value that a chart makes up, which is often a password. */
  readonly sensitive: boolean;
  readonly hasMarks: boolean;
  /** Why it cannot be deployed, unless a plugin has made it. */
  readonly placeholder?: string;
}

const BATCH_BYTES = 64 * 1024;

const plainBatch = (data: string): Batch => ({ bytes: Buffer.byteLength(data), data, isPlain: true });

export const compressed = (batch: Batch): Batch =>
  batch.isPlain ? { bytes: batch.bytes, data: packText(batch.data) } : batch;

export const contentOf = ({ bytes, data, isPlain }: Batch): Buffer | string =>
  isPlain ? data : unpackText(data, bytes);

function canonicalOf({ object, generated = [] }: RenderedObject): string {
  const standIns = generated.map(({ path, standIn }) => ({ path, value: standIn ?? null }));
  // The marks have hashes of the text around them, which may be made up.
  if (generated.length > 0 && isMarked(object))
    standIns.push({ path: ["metadata", "annotations", ANNOTATION.masked], value: null });
  return canonicalJson(withValuesAt(object, standIns));
}

const nodesIn = (value: unknown): number =>
  typeof value === "object" && value ? Object.values(value).reduce<number>((sum, each) => sum + nodesIn(each), 1) : 1;

/** Cuts texts into batches. The last one stays plain, so that it can still be joined with others. */
export class Batcher {
  readonly #separator: string;
  readonly #batches: Batch[] = [];
  #texts: string[] = [];
  #length = 0;

  constructor(separator: string) {
    this.#separator = separator;
  }

  add(text: string): void {
    this.#texts.push(text);
    this.#length += text.length;
    if (this.#length >= BATCH_BYTES) this.#batches.push(...this.#rest().map(compressed));
  }

  /** Takes a batch as it is, so that it stays the same one. */
  keep(batch: Batch): void {
    this.#batches.push(...this.#rest().map(compressed), batch);
  }

  finish(): Batch[] {
    return [...this.#batches, ...this.#rest()];
  }

  #rest(): Batch[] {
    const texts = this.#texts;
    [this.#texts, this.#length] = [[], 0];
    return texts.length > 0 ? [plainBatch(texts.join(this.#separator))] : [];
  }
}

/** Makes a part of objects, and keeps none of them. */
export class PartWriter {
  count = 0;
  readonly #batches = new Batcher(",");
  readonly #canonical = new Batcher("");
  readonly #files = new Set<string>();
  #nodes = 0;
  #sensitive = false;
  #hasMarks = false;
  #placeholder: string | undefined;

  add(item: RenderedObject): void {
    const { object, origin, generated } = item;
    this.count++;
    this.#nodes += nodesIn(object);
    this.#batches.add(stringifyJson(item));
    this.#canonical.add(canonicalOf(item));
    this.#files.add(origin.replace(/:\d+$/, ""));
    this.#sensitive ||= Boolean(generated) || isSecret(keyOf(object));
    this.#hasMarks ||= isMarked(object);
    const placeholder = this.#placeholder ? undefined : placeholderIn(object);
    if (placeholder) this.#placeholder = `${origin}: ${placeholder}`;
  }

  finish(): Part {
    return {
      count: this.count,
      nodes: this.#nodes,
      batches: this.#batches.finish(),
      canonical: this.#canonical.finish(),
      files: [...this.#files],
      sensitive: this.#sensitive,
      hasMarks: this.#hasMarks,
      placeholder: this.#placeholder,
    };
  }
}
