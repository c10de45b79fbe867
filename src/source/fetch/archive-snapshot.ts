import { symlink } from "node:fs/promises";
import type { Limits } from "../../model/index.ts";
import { type ArchiveEntry, readArchive } from "../archive.ts";
import { parentOf } from "../paths.ts";
import { Scratch } from "../scratch.ts";
import type { Snapshot } from "../tree.ts";
import { folderTree } from "./working-tree.ts";

export interface Archive {
  readonly bytes: Buffer;
  /** A chart's files lie in one top directory, which is no part of their paths. */
  readonly isChart: boolean;
}

/** Extracts into a folder of a scratch. Symlinks are made last, so that nothing is written through one. */
async function extract(archive: Archive, name: string, limits: Limits, scratch: Scratch): Promise<void> {
  const links: ArchiveEntry[] = [];
  for await (const entry of readArchive(archive.bytes, name, limits)) {
    const path = archive.isChart ? entry.path.split("/").slice(1).join("/") : entry.path;
    if (path === "") continue;
    if (entry.type === "file") await scratch.write(path, entry.content);
    else await scratch.folder(entry.type === "directory" ? path : parentOf(path));
    if (entry.type === "symlink") links.push({ ...entry, path });
  }
  for (const { path, content } of links) await symlink(content, scratch.path(path));
}

/** The files of a chart or an OCI artifact, downloaded and extracted on first use. */
export function archiveSnapshot(
  revision: string,
  name: string,
  limits: Limits,
  download: () => Promise<Archive>,
): Snapshot {
  let scratch: Scratch | undefined;
  let extracted: Promise<string> | undefined;
  async function unpack(): Promise<string> {
    const archive = await download();
    scratch = await Scratch.create(limits);
    await extract(archive, name, limits, scratch);
    return scratch.root;
  }
  return {
    revision,
    tree: async () => folderTree(await (extracted ??= unpack())),
    release: async () => scratch?.remove(),
  };
}
