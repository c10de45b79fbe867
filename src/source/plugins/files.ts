import { mkdir, symlink, writeFile } from "node:fs/promises";
import { dirname, join, posix } from "node:path";
import { compileGlob, type Limits, overLimit, TercetError } from "../../model/index.ts";
import { type ArchiveEntry, writeArchive } from "../archive.ts";
import { childOf, joinWithin, leavesRoot, parentOf } from "../paths.ts";
import type { Found, SourceFiles } from "../render/files.ts";

export const EXCLUSIONS_KEY = "reposerver.plugin.tar.exclusions";

/** Shares an archive among the sources of one revision. */
export type SharedArchive = (write: () => Promise<Buffer>) => Promise<Buffer>;

/** A whole revision, as a plugin gets it. Nothing is read before it is asked for. */
export class PluginFiles {
  readonly limits: Limits;
  readonly #files: SourceFiles;
  readonly #exclusions: readonly ((path: string) => boolean)[];
  readonly #shared: SharedArchive;
  #listed: Promise<Found[]> | undefined;
  #archive: Promise<Buffer> | undefined;

  constructor(files: SourceFiles, limits: Limits, exclusions = "", shared: SharedArchive = (write) => write()) {
    this.limits = limits;
    this.#files = files;
    this.#shared = shared;
    const patterns = exclusions.split(";").flatMap((pattern) => pattern.trim() || []);
    this.#exclusions = patterns.map((pattern) => compileGlob(pattern, { segments: true, dialect: "shell" }));
  }

  /** Every path, parents first. */
  list(): Promise<Found[]> {
    this.#listed ??= this.#below("", []);
    return this.#listed;
  }

  /** A symlink that leads outside is left out. Where that is in a source's own directory, objects may go missing. */
  async refuseOutwardLinks(directory: string): Promise<void> {
    for (const { path, entry } of await this.list()) {
      const isOwn = directory === "" || path.startsWith(`${directory}/`);
      if (isOwn && entry.type === "symlink" && (await this.#target(path)) === undefined)
        throw leavesRoot(`The symlink at ${path}`);
    }
  }

  async entries(): Promise<ArchiveEntry[]> {
    const listed = await this.list();
    const files = listed.filter(({ entry }) => entry.type === "file");
    const contents = await this.#files.read(files).catch((error: unknown) => {
      if (!(error instanceof TercetError)) throw error;
      throw new TercetError(
        `${error.message} A plugin gets the whole repository, but for what ${EXCLUSIONS_KEY} in argocd-cmd-params-cm names.`,
        { cause: error },
      );
    });
    const contentAt = new Map(files.map(({ path }, index) => [path, contents[index]]));
    const entries: ArchiveEntry[] = [];
    for (const { path, entry } of listed) {
      const target = entry.type === "symlink" ? await this.#target(path) : "";
      if (target === undefined) continue;
      const content = contentAt.get(path) ?? Buffer.from(target);
      entries.push({ path, type: entry.type, content, executable: entry.executable });
    }
    return entries;
  }

  archive(): Promise<Buffer> {
    this.#archive ??= this.#shared(async () => writeArchive(await this.entries()));
    return this.#archive;
  }

  async #below(directory: string, found: Found[]): Promise<Found[]> {
    for (const entry of await this.#files.list(directory)) {
      const path = childOf(directory, entry.name);
      if (this.#exclusions.some((excludes) => excludes(path))) continue;
      if (found.push({ path, entry }) > this.limits.archiveEntries)
        throw overLimit("The number of files for a plugin", this.limits, "archiveEntries");
      if (entry.type === "directory") await this.#below(path, found);
    }
    return found;
  }

  /** Written so that it cannot climb out through another link. Nothing for one that leads outside, or in a loop. */
  async #target(path: string): Promise<string | undefined> {
    try {
      const written = await this.#files.linkTarget(path);
      const target = (await this.#files.find(path))?.path ?? joinWithin(parentOf(path), written, path);
      return posix.relative(`/${parentOf(path)}`, `/${target}`) || ".";
    } catch (error) {
      if (error instanceof TercetError) return undefined;
      throw error;
    }
  }
}

const unlessThere = (error: NodeJS.ErrnoException): void => {
  if (error.code !== "EEXIST") throw error;
};

/** Writes entries into a private folder. What is there already stays. */
export async function writeEntries(root: string, entries: readonly ArchiveEntry[]): Promise<void> {
  for (const { path, type, content, executable } of entries) {
    const target = join(root, path);
    await mkdir(type === "directory" ? target : dirname(target), { recursive: true });
    if (type === "symlink") await symlink(content, target).catch(unlessThere);
    if (type === "file")
      await writeFile(target, content, { flag: "wx", mode: executable ? 0o755 : 0o644 }).catch(unlessThere);
  }
}
