import { posix } from "node:path";
import { didYouMean, type Limits, overLimit, TercetError } from "../../model/index.ts";
import { childOf, leavesRoot, parentOf } from "../paths.ts";
import { isNearName } from "./slips/names.ts";
import type { SourceTree, TreeEntry } from "../tree.ts";

/** A file or directory, after symlinks. */
export interface Found {
  readonly path: string;
  readonly entry: TreeEntry;
}

/** A file met in a walk. `name` is relative to where the walk began, and `path` is where its content lies. */
export interface WalkedFile extends Found {
  readonly name: string;
}

/** Each path that a render looked at with what it saw there, parents first. As JSON, which takes a third of the memory. */
export type Reads = string;

const MOST_LINKS = 40;
const LONGEST_PATH = 4096;
const ABSENT = "absent";
/** Seen of a directory that was only passed through. Its content does not matter. */
const ANY_DIRECTORY = "directory";
/** Seen of an absent path, before the name beside it that is a slip for its own, if any is. */
const ABSENT_BESIDE = "absent beside:";

const namesIn = async (tree: SourceTree, directory: string): Promise<string[]> =>
  (await tree.list(directory)).map(({ name }) => name).sort();

const nearestTo = async (path: string, tree: SourceTree): Promise<string> =>
  (await namesIn(tree, parentOf(path))).find((name) => isNearName(name, posix.basename(path))) ?? "";

const fingerprint = (entry: TreeEntry | undefined): string => (entry ? `${entry.type}:${entry.id}` : ABSENT);

/** Whether another revision holds the same at every path that a render looked at. */
export async function readsHold(reads: Reads, tree: SourceTree): Promise<boolean> {
  for (const [path, seen] of JSON.parse(reads) as [string, string][]) {
    const entry = await tree.entry(path);
    if (seen.startsWith(ABSENT_BESIDE)) {
      if (entry || seen !== ABSENT_BESIDE + (await nearestTo(path, tree))) return false;
    } else if (seen === ANY_DIRECTORY ? entry?.type !== "directory" : fingerprint(entry) !== seen) return false;
  }
  return true;
}

/** A render's only way to a source's files. It follows symlinks without leaving the root, and notes what it reads. */
export class SourceFiles {
  readonly #tree: SourceTree;
  readonly #limits: Limits;
  readonly #seen = new Map<string, string>();
  readonly #listed = new Set<string>();
  #identified = true;

  constructor(tree: SourceTree, limits: Limits) {
    this.#tree = tree;
    this.#limits = limits;
  }

  /** Nothing if some content had no id, so that no other revision can be shown to hold the same. */
  get reads(): Reads | undefined {
    return this.#identified ? JSON.stringify([...this.#seen]) : undefined;
  }

  async find(path: string): Promise<Found | undefined> {
    const pending = path.split("/").reverse();
    let [current, links] = ["", 0];
    for (let step = pending.pop(); step !== undefined; step = pending.pop()) {
      if (step === "" || step === ".") continue;
      if (step === "..") {
        if (current === "") throw leavesRoot(`The symlink at ${path}`);
        current = parentOf(current);
        continue;
      }
      const next = childOf(current, step);
      const entry = await this.#entry(next);
      if (!entry) return undefined;
      if (entry.type === "file") return pending.length === 0 ? { path: next, entry } : undefined;
      if (entry.type === "directory") {
        current = next;
        continue;
      }
      if (++links > MOST_LINKS) throw new TercetError(`${path}: its symlinks form a loop. Remove one of them.`);
      const target = await this.linkTarget(next);
      if (target.startsWith("/")) throw leavesRoot(`The symlink at ${next}`);
      pending.push(...target.split("/").reverse());
    }
    return { path: current, entry: { name: posix.basename(current), type: "directory", size: 0 } };
  }

  /** The file at a path that does not exist, but for slips in the names along it. */
  async findNear(path: string): Promise<Found | undefined> {
    let found = await this.find("");
    for (const step of path.split("/")) {
      if (found?.entry.type !== "directory") return undefined;
      const wanted = childOf(found.path, step);
      found = await this.find(wanted);
      if (found || (await this.#tree.entry(wanted))) continue;
      const near = await nearestTo(wanted, this.#tree);
      if (!this.#isCovered(wanted)) this.#seen.set(wanted, ABSENT_BESIDE + near);
      if (near) found = await this.find(childOf(parentOf(wanted), near));
    }
    return found?.entry.type === "file" ? found : undefined;
  }

  /** As `find`, but a path that is missing or of another type is an error that starts with `what`. */
  async require(path: string, type: "file" | "directory" | "any", what: string): Promise<Found> {
    const found = await this.find(path);
    if (!found) throw new TercetError(`${what} does not exist.${await this.#nearName(path)}`);
    if (type !== "any" && found.entry.type !== type) throw new TercetError(`${what} is not a ${type}.`);
    return found;
  }

  /** The file of the first of these names that the directory has. */
  async firstFile(directory: string, names: readonly string[]): Promise<WalkedFile | undefined> {
    for (const name of names) {
      const found = await this.find(childOf(directory, name));
      if (found?.entry.type === "file") return { ...found, name };
    }
    return undefined;
  }

  async list(directory: string): Promise<TreeEntry[]> {
    if (!this.#isCovered(directory)) this.#note(directory, await this.#tree.entry(directory));
    this.#listed.add(directory);
    return (await this.#tree.list(directory)).toSorted((a, b) => (a.name < b.name ? -1 : 1));
  }

  /** The files below a directory in lexical order, through symlinks too. */
  async walk(directory: string, options: WalkOptions = {}): Promise<WalkedFile[]> {
    const { depth = Infinity, wanted = () => true, entersLink = () => true, onDangling } = options;
    const files: WalkedFile[] = [];
    let visited = 0;
    const visit = async (ancestors: readonly string[], at: string, prefix: string): Promise<void> => {
      if (ancestors.includes(at))
        throw new TercetError(`${childOf(directory, prefix)}: a symlink leads to its own parent. Remove it.`);
      for (const entry of await this.list(at)) {
        if (++visited > this.#limits.archiveEntries) {
          throw overLimit(`The number of files in ${directory || "the source"}`, this.#limits, "archiveEntries");
        }
        const [name, path] = [childOf(prefix, entry.name), childOf(at, entry.name)];
        const isLink = entry.type === "symlink";
        const isWanted = entry.type !== "directory" && wanted(name, isLink);
        const mayEnter = entry.type !== "file" && ancestors.length < depth && (!isLink || entersLink(name));
        if (!isWanted && !mayEnter) continue;
        const found = isLink ? await this.find(path) : { path, entry };
        if (!found) onDangling?.(name);
        else if (found.entry.type === "file" && isWanted) files.push({ ...found, name });
        else if (found.entry.type === "directory" && mayEnter) await visit([...ancestors, at], found.path, name);
      }
    };
    await visit([], directory, "");
    return files;
  }

  checkSizes(files: readonly Found[]): void {
    const limits = this.#limits;
    let total = 0;
    for (const { path, entry } of files) {
      if (entry.size > limits.fileBytes) throw overLimit(`${path}: the file's size`, limits, "fileBytes", entry.size);
      total += entry.size;
    }
    if (total > limits.renderBytes) throw overLimit("The size of the source's files", limits, "renderBytes", total);
  }

  /** Sizes are checked before anything is loaded. */
  async read(files: readonly Found[]): Promise<Buffer[]> {
    this.checkSizes(files);
    return files.length === 0 ? [] : this.#tree.read(files.map((file) => file.path));
  }

  async readOne(file: Found): Promise<Buffer> {
    return (await this.read([file]))[0] as Buffer;
  }

  /** As the symlink at a path has it. */
  async linkTarget(path: string): Promise<string> {
    return String((await this.#tree.read([path]))[0]);
  }

  async #entry(path: string): Promise<TreeEntry | undefined> {
    const entry = await this.#tree.entry(path);
    if (this.#seen.has(path) || this.#isCovered(path)) return entry;
    if (entry?.type === "directory") this.#seen.set(path, ANY_DIRECTORY);
    else this.#note(path, entry);
    return entry;
  }

  #note(path: string, entry: TreeEntry | undefined): void {
    if (entry ? entry.id === undefined : path === "") this.#identified = false;
    this.#seen.set(path, fingerprint(entry));
  }

  /** The id of a listed directory stands for everything below it. */
  #isCovered(path: string): boolean {
    return this.#listed.has(path) || (path !== "" && this.#isCovered(parentOf(path)));
  }

  async #nearName(path: string): Promise<string> {
    if (path.length > LONGEST_PATH) return "";
    const parent = await this.find(parentOf(path));
    if (!parent) return this.#nearName(parentOf(path));
    if (parent.entry.type !== "directory") return "";
    const names = await namesIn(this.#tree, parent.path);
    const shown = names.slice(0, 12).join(", ") + (names.length > 12 ? ", ..." : "");
    return didYouMean(posix.basename(path), names) || ` ${parentOf(path) || "The root"} holds: ${shown || "nothing"}`;
  }
}

interface WalkOptions {
  /** 0 keeps to the directory itself. */
  readonly depth?: number;
  /** Chooses files by name, before any link is followed. */
  readonly wanted?: (name: string, isLink: boolean) => boolean;
  /** Chooses by name the symlinks that are followed into a directory. */
  readonly entersLink?: (name: string) => boolean;
  /** Told of a chosen symlink that leads nowhere, and so is left out. */
  readonly onDangling?: (name: string) => void;
}
