import { type Limits, messageOf, overLimit, TercetError } from "../../../model/index.ts";
import { remembered } from "../../../platform/index.ts";
import type { SourceTree, TreeEntry } from "../../tree.ts";
import type { GitEntry } from "./listing.ts";

export interface CommitFiles {
  readonly root: GitEntry;
  readonly limits: Limits;
  read(files: readonly GitEntry[]): Promise<Buffer[]>;
  /** The files of the submodule at a path. Nothing for one that is switched off. */
  submodule(path: string, sha: string): Promise<CommitFiles | undefined>;
}

interface Found {
  readonly entry: GitEntry;
  /** The commit that holds the entry, and the entry's path in it. */
  readonly owner: CommitFiles;
  readonly inner: string;
}

const plain = ({ name, type, id, size, executable }: GitEntry): TreeEntry => ({ name, type, id, size, executable });

/** One commit's files. A submodule is fetched only when a path leads into it. */
export class CommitTree implements SourceTree {
  readonly #files: CommitFiles;
  readonly #submodules = new Map<string, Promise<CommitFiles | undefined>>();

  constructor(files: CommitFiles) {
    this.#files = files;
  }

  async entry(path: string): Promise<TreeEntry | undefined> {
    const found = await this.#find(path);
    return found && plain(found.entry);
  }

  async list(directory: string): Promise<readonly TreeEntry[]> {
    const found = await this.#find(directory);
    if (found?.entry.type !== "directory") return [];
    const { entry } = found.entry.children ? found : await this.#enter(found, directory);
    return [...(entry.children?.values() ?? [])].map(plain);
  }

  async read(paths: readonly string[]): Promise<Buffer[]> {
    const { limits } = this.#files;
    const byOwner = new Map<CommitFiles, Map<number, GitEntry>>();
    let bytes = 0;
    for (const [index, path] of paths.entries()) {
      const found = await this.#find(path);
      if (!found || found.entry.type === "directory")
        throw new TercetError(`${path}: there is no such file in this revision.`);
      const { owner, entry } = found;
      if (entry.size > limits.fileBytes) throw overLimit(`${path}: the file's size`, limits, "fileBytes", entry.size);
      bytes += entry.size;
      if (bytes > limits.extractedBytes)
        throw overLimit(`${path}: the size of the files read with it`, limits, "extractedBytes");
      byOwner.set(owner, (byOwner.get(owner) ?? new Map<number, GitEntry>()).set(index, entry));
    }
    const contents: Buffer[] = [];
    for (const [owner, entries] of byOwner) {
      const read = await owner.read([...entries.values()]);
      for (const [position, index] of [...entries.keys()].entries()) contents[index] = read[position] as Buffer;
    }
    return contents;
  }

  async #find(path: string): Promise<Found | undefined> {
    let found: Found = { entry: this.#files.root, owner: this.#files, inner: "" };
    const names = path ? path.split("/") : [];
    for (const [depth, name] of names.entries()) {
      if (found.entry.type !== "directory") return undefined;
      if (!found.entry.children) found = await this.#enter(found, names.slice(0, depth).join("/"));
      const entry = found.entry.children?.get(name);
      if (!entry) return undefined;
      found = { entry, owner: found.owner, inner: found.inner ? `${found.inner}/${name}` : name };
    }
    return found;
  }

  async #enter({ entry, owner, inner }: Found, path: string): Promise<Found> {
    try {
      const files = await remembered(this.#submodules, path, () => owner.submodule(inner, entry.id));
      return files ? { entry: files.root, owner: files, inner: "" } : { entry, owner, inner };
    } catch (error) {
      throw new TercetError(`Submodule ${path}: ${messageOf(error)}`, { cause: error });
    }
  }
}
