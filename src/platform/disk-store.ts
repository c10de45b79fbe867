import { createHash, randomUUID } from "node:crypto";
import { chmod, lstat, mkdir, readdir, readFile, rename, rm, stat, utimes, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { messageOf } from "../model/index.ts";
import type { Log } from "./log.ts";

const CHECKSUM_BYTES = 32;
const checksum = (key: string, content: Buffer): Buffer => createHash("sha256").update(key).update(content).digest();

/**
 * Files by key in a folder that only this user can read, the least recently used going first.
 * It is only a cache: a damaged file is a miss, and a failed write is logged.
 */
export class DiskStore {
  readonly #folder: string;
  readonly #maxBytes: number;
  readonly #log: Log;
  /** What may be written before the folder is measured again. */
  #room = 0;

  constructor(folder: string, maxBytes: number, log: Log) {
    this.#folder = folder;
    this.#maxBytes = maxBytes;
    this.#log = log;
  }

  async get(key: string): Promise<Buffer | undefined> {
    const file = join(this.#folder, key);
    try {
      if ((await stat(file)).uid !== (process.getuid?.() ?? 0)) return undefined;
      const stored = await readFile(file);
      const content = stored.subarray(CHECKSUM_BYTES);
      if (!checksum(key, content).equals(stored.subarray(0, CHECKSUM_BYTES))) return undefined;
      await utimes(file, new Date(), new Date());
      return content;
    } catch {
      return undefined;
    }
  }

  async set(key: string, content: Buffer): Promise<void> {
    try {
      await mkdir(this.#folder, { recursive: true, mode: 0o700 });
      await chmod(this.#folder, 0o700);
      const draft = join(this.#folder, `${randomUUID()}.draft`);
      await writeFile(draft, [checksum(key, content), content], { mode: 0o600 });
      await rename(draft, join(this.#folder, key));
      this.#room -= content.length + CHECKSUM_BYTES;
      if (this.#room < 0) await this.#trim();
    } catch (error) {
      this.#log.warn({ folder: this.#folder, error: messageOf(error) }, "Cannot write to the cache");
    }
  }

  async #trim(): Promise<void> {
    this.#room = this.#maxBytes / 10;
    const files: { path: string; size: number; usedAt: number }[] = [];
    for (const name of await readdir(this.#folder)) {
      const path = join(this.#folder, name);
      const stats = await stat(path).catch(() => undefined);
      if (stats) files.push({ path, size: stats.size, usedAt: stats.mtimeMs });
    }
    let kept = 0;
    for (const file of files.sort((a, b) => b.usedAt - a.usedAt)) {
      kept += file.size;
      if (kept > this.#maxBytes * 0.9) await rm(file.path, { force: true });
    }
  }
}

/** Removes those of a folder's entries that are this user's, and have not changed for so long. */
export async function removeOlderThan(ageMs: number, folder: string, names: readonly string[]): Promise<void> {
  for (const path of names.map((name) => join(folder, name))) {
    const stats = await lstat(path).catch(() => undefined);
    if (stats && stats.uid === process.getuid?.() && Date.now() - stats.mtimeMs > ageMs)
      await rm(path, { recursive: true, force: true });
  }
}
