import { mkdir, mkdtemp, readdir, readFile, realpath, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { type Limits, overLimit } from "../model/index.ts";
import { removeOlderThan } from "../platform/index.ts";
import type { SourceFiles, WalkedFile } from "./render/files.ts";
import { joinWithin } from "./paths.ts";

const PREFIX = "tercet-render-";
/** Far longer than a render may take by default. */
const ABANDONED_AFTER_MS = 60 * 60 * 1000;

/** A process that is killed in a render leaves its folder behind, with the values that it was given. */
export async function removeAbandonedScratches(): Promise<void> {
  const scratches = (await readdir(tmpdir())).filter((name) => name.startsWith(PREFIX));
  await removeOlderThan(ABANDONED_AFTER_MS, tmpdir(), scratches);
}

/**
 * A private folder that holds just the files that one render needs. It has no symlinks,
 * so a path that stays inside it as text stays inside it on disk.
 */
export class Scratch {
  readonly root: string;
  readonly #limits: Limits;
  readonly #written = new Set<string>();
  readonly #folders = new Set<string>();
  #bytes = 0;

  private constructor(root: string, limits: Limits) {
    this.root = root;
    this.#limits = limits;
  }

  static async create(limits: Limits): Promise<Scratch> {
    return new Scratch(await realpath(await mkdtemp(join(tmpdir(), PREFIX))), limits);
  }

  /** Of the files written so far. */
  get bytes(): number {
    return this.#bytes;
  }

  /** The absolute form of a path in the folder. */
  path(relative: string): string {
    return join(this.root, joinWithin("", relative, `The file ${relative}`));
  }

  has(relative: string): boolean {
    return this.#written.has(relative);
  }

  async folder(relative: string): Promise<string> {
    if (!this.#folders.has(relative)) await mkdir(this.path(relative), { recursive: true });
    this.#folders.add(relative);
    return this.path(relative);
  }

  async write(relative: string, content: Buffer | string): Promise<void> {
    const limits = this.#limits;
    this.#bytes += content.length;
    this.#written.add(relative);
    if (this.#bytes > limits.extractedBytes)
      throw overLimit("The size of the source's files", limits, "extractedBytes");
    if (this.#written.size > limits.archiveEntries)
      throw overLimit("The source's number of files", limits, "archiveEntries");
    await this.folder(dirname(relative));
    await writeFile(this.path(relative), content, { mode: 0o600 });
  }

  /** Copies files into a folder under their names, and gives their content. What is there already stays. */
  async copy(from: SourceFiles, files: readonly WalkedFile[], folder: string): Promise<Buffer[]> {
    const contents = await from.read(files);
    for (const [index, file] of files.entries()) {
      const target = join(folder, file.name);
      if (!this.has(target)) await this.write(target, contents[index] as Buffer);
    }
    return contents;
  }

  /** The files written so far that are wanted. */
  async *contents(wanted: (name: string) => boolean = () => true): AsyncGenerator<{ name: string; content: Buffer }> {
    for (const name of this.#written) if (wanted(name)) yield { name, content: await readFile(this.path(name)) };
  }

  remove(): Promise<void> {
    return rm(this.root, { recursive: true, force: true });
  }
}
