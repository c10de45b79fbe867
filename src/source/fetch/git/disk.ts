// The folders of mirrors. Several processes share them without a lock: a mirror appears and goes by one rename, and
// whoever finds one gone fetches it again.
import { randomUUID } from "node:crypto";
import { lstat, mkdir, readdir, rename, rm, utimes, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { messageOf, TercetError } from "../../../model/index.ts";

const nothing = (): undefined => undefined;
const erase = (path: string): Promise<void> => rm(path, { recursive: true, force: true, maxRetries: 3 }).catch(nothing);
const aside = (path: string): string => join(dirname(path), `tmp_${randomUUID()}`);
const modifiedAt = async (path: string): Promise<number | undefined> => (await lstat(path).catch(nothing))?.mtimeMs;

async function pathsUnder(folder: string): Promise<string[]> {
  const names = await readdir(folder, { recursive: true }).catch(() => []);
  return names.map((name) => join(folder, name));
}

export async function bytesUnder(folder: string): Promise<number> {
  let bytes = 0;
  for (const path of await pathsUnder(folder)) bytes += ((await lstat(path).catch(nothing))?.blocks ?? 0) * 512;
  return bytes;
}

const mirrorExists = async (path: string): Promise<boolean> => (await modifiedAt(path)) !== undefined;

/** Makes an empty bare repository, unless one is there or another process makes it first. */
export async function ensureMirror(path: string): Promise<void> {
  if (await mirrorExists(path)) return;
  const draft = aside(path);
  try {
    for (const folder of ["objects/pack", "refs"]) await mkdir(join(draft, folder), { recursive: true, mode: 0o700 });
    await writeFile(join(draft, "HEAD"), "ref: refs/heads/unused\n");
    await writeFile(join(draft, "config"), "[core]\n\trepositoryformatversion = 0\n\tbare = true\n");
    await rename(draft, path);
  } catch (error) {
    await erase(draft);
    if (await mirrorExists(path)) return;
    throw new TercetError(
      `Cannot make a Git mirror: ${messageOf(error)}. Set XDG_CACHE_HOME to a folder that can be written.`,
    );
  }
}

export async function removeMirror(path: string): Promise<void> {
  const doomed = aside(path);
  await rename(path, doomed).catch(nothing);
  await erase(doomed);
}

export const markUsed = (path: string): Promise<void> => utimes(path, new Date(), new Date()).catch(nothing);

const LOCK_LIFE_MS = 10_000;
const LEFTOVER_LIFE_MS = 3_600_000;

async function eraseOlder(paths: readonly string[], ageMs: number): Promise<void> {
  for (const path of paths) if (((await modifiedAt(path)) ?? 0) < Date.now() - ageMs) await erase(path);
}

/** git holds a reference's lock for a moment only, so an older one was left by a killed process. */
export async function removeStaleLocks(path: string): Promise<void> {
  const locks = (await pathsUnder(join(path, "refs"))).filter((file) => file.endsWith(".lock"));
  await eraseOlder([...locks, join(path, "packed-refs.lock")], LOCK_LIFE_MS);
}

/** Removes what killed processes left, then the least recently used mirrors until the rest fit. The newest always stays. */
export async function evictMirrors(root: string, maxBytes: number): Promise<void> {
  const mirrors: { path: string; usedAt: number }[] = [];
  for (const name of await readdir(root).catch(() => [])) {
    const path = join(root, name);
    const isMirror = name.endsWith(".git");
    const candidates = isMirror ? await pathsUnder(join(path, "objects", "pack")) : [path];
    const leftovers = candidates.filter((file) => /\/tmp_[^/]*$/.test(file));
    await eraseOlder(leftovers, LEFTOVER_LIFE_MS);
    if (isMirror) mirrors.push({ path, usedAt: (await modifiedAt(path)) ?? 0 });
  }
  let total = 0;
  for (const [index, { path }] of mirrors.sort((a, b) => b.usedAt - a.usedAt).entries()) {
    total += await bytesUnder(path);
    if (total > maxBytes && index > 0) await removeMirror(path);
  }
}
