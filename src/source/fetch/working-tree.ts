import { existsSync, type Stats } from "node:fs";
import { lstat, readdir, readFile, readlink, realpath } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { TercetError } from "../../model/index.ts";
import { joinWithin } from "../paths.ts";
import type { SourceTree, TreeEntry } from "../tree.ts";

function toEntry(name: string, stats: Stats): TreeEntry | undefined {
  if (stats.isSymbolicLink()) return { name, type: "symlink", size: 0 };
  if (stats.isDirectory()) return { name, type: "directory", size: 0 };
  return stats.isFile() ? { name, type: "file", size: stats.size, executable: (stats.mode & 0o100) !== 0 } : undefined;
}

function absent(error: NodeJS.ErrnoException): undefined {
  if (error.code === "ENOENT" || error.code === "ENOTDIR" || error.code === "ENAMETOOLONG") return undefined;
  throw error;
}

/** The files in a folder on disk, without Git's own. */
export function folderTree(root: string): SourceTree {
  async function entry(path: string): Promise<TreeEntry | undefined> {
    if (basename(path) === ".git") return undefined;
    const stats = await lstat(join(root, path)).catch(absent);
    return stats && toEntry(basename(path), stats);
  }
  return {
    entry,
    async list(directory) {
      const names = await readdir(join(root, directory));
      const entries = await Promise.all(names.map((name) => entry(join(directory, name))));
      return entries.filter((item) => item !== undefined);
    },
    async read(paths) {
      const contents: Buffer[] = [];
      for (const path of paths) {
        const file = join(root, path);
        contents.push((await lstat(file)).isSymbolicLink() ? await readlink(file, "buffer") : await readFile(file));
      }
      return contents;
    },
  };
}

/** A tree that holds only another one, at a path. */
function mountedAt(mount: string, tree: SourceTree): SourceTree {
  const inner = (path: string): string => path.slice(mount.length + 1);
  const isInside = (path: string): boolean => `${path}/`.startsWith(`${mount}/`);
  const folder = (name = ""): TreeEntry => ({ name, type: "directory", size: 0 });
  const stepBelow = (path: string): TreeEntry => folder(mount.slice(path ? path.length + 1 : 0).split("/")[0]);
  return {
    async entry(path) {
      if (isInside(path)) return tree.entry(inner(path));
      return path === "" || mount.startsWith(`${path}/`) ? folder(basename(path)) : undefined;
    },
    list: async (directory) => (isInside(directory) ? tree.list(inner(directory)) : [stepBelow(directory)]),
    read: (paths) => tree.read(paths.map(inner)),
  };
}

/** The root of the Git working tree that holds a folder. */
export function workingRoot(folder: string): string | undefined {
  if (existsSync(join(folder, ".git"))) return folder;
  return dirname(folder) === folder ? undefined : workingRoot(dirname(folder));
}

/** Opens a local folder that is either the repository's root or the directory that one of `paths` names. */
export async function localTree(given: string, paths: readonly string[]): Promise<SourceTree> {
  const folder = await realpath(given).catch(absent);
  if (!folder || !(await lstat(folder)).isDirectory())
    throw new TercetError(`The local path ${given} is not a directory.`);
  const root = workingRoot(folder);
  if (root === folder) return folderTree(folder);
  const normal = paths.map((path) => joinWithin("", path, `The path "${path}"`));
  if (root && normal.some((path) => path !== "" && join(root, path) === folder)) return folderTree(root);
  const [first] = normal;
  if (!first || existsSync(join(folder, first))) return folderTree(folder);
  if (folder.endsWith(`/${first}`)) return folderTree(folder.slice(0, -first.length));
  return mountedAt(first, folderTree(folder));
}
