import { lstat, rm } from "node:fs/promises";
import { join } from "node:path";

/** Removes those of a folder's entries that are this user's, and have not changed for so long. */
export async function removeOlderThan(ageMs: number, folder: string, names: readonly string[]): Promise<void> {
  for (const path of names.map((name) => join(folder, name))) {
    const stats = await lstat(path).catch(() => undefined);
    if (stats && stats.uid === process.getuid?.() && Date.now() - stats.mtimeMs > ageMs)
      await rm(path, { recursive: true, force: true });
  }
}
