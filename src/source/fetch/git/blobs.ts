import { sleep } from "../../../platform/index.ts";
import type { GitEntry } from "./listing.ts";

export type Blob = Pick<GitEntry, "id" | "size">;

interface Wanted {
  readonly size: number;
  readonly content: Promise<Buffer | undefined>;
  readonly settle: (content: Promise<Buffer | undefined>) => void;
}

const BATCH_BYTES = 16 * 1024 * 1024;
const HEADER_BYTES = 80;
/** Where this many reads have come during one process, more are on their way, and the next waits a moment for them. */
const RUSH = { reads: 3, waitMs: 100 };

/** Reads the output of `git cat-file --batch`, as far as it is whole. */
function parseBatch(output: Buffer): Map<string, Buffer> {
  const contents = new Map<string, Buffer>();
  for (let start = 0, end = output.indexOf("\n"); end >= 0; end = output.indexOf("\n", start)) {
    const [id = "", type, size] = output.toString("latin1", start, end).split(" ");
    start = end + 1;
    if (type !== "blob") continue;
    const stop = start + Number(size);
    const content = output.subarray(start, stop);
    // A copy, so that one kept file does not hold a much larger batch in memory.
    if (stop < output.length) contents.set(id, content.length > output.length / 2 ? content : Buffer.from(content));
    start = stop + 1;
  }
  return contents;
}

/** Gathers the reads of all callers into few `git cat-file` processes, one at a time. */
export class BlobReader {
  readonly #catFile: (input: string, maxOutputBytes: number) => Promise<Buffer | undefined>;
  readonly #wanted = new Map<string, Wanted>();
  #reading = false;

  constructor(catFile: (input: string, maxOutputBytes: number) => Promise<Buffer | undefined>) {
    this.#catFile = catFile;
  }

  /** Nothing if the mirror lacks the blob or is damaged. */
  read({ id, size }: Blob): Promise<Buffer | undefined> {
    const known = this.#wanted.get(id);
    if (known) return known.content;
    let settle: Wanted["settle"] = () => {};
    const content = new Promise<Buffer | undefined>((resolve) => {
      settle = resolve;
    });
    this.#wanted.set(id, { size, content, settle });
    if (!this.#reading) setImmediate(() => void this.#drain());
    this.#reading = true;
    return content;
  }

  async #drain(): Promise<void> {
    while (this.#wanted.size > 0) {
      const batch = new Map<string, Wanted>();
      let bytes = 0;
      for (const [id, wanted] of this.#wanted) {
        if (bytes >= BATCH_BYTES) break;
        batch.set(id, wanted);
        this.#wanted.delete(id);
        bytes += wanted.size + HEADER_BYTES;
      }
      const contents = this.#catFile(`${[...batch.keys()].join("\n")}\n`, bytes).then(
        (output) => output && parseBatch(output),
      );
      for (const [id, { settle }] of batch) settle(contents.then((found) => found?.get(id)));
      const left = this.#wanted.size;
      await Promise.allSettled([contents]);
      if (left === 0 && this.#wanted.size >= RUSH.reads) await sleep(RUSH.waitMs);
    }
    this.#reading = false;
  }
}
