import type { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import {
  type Limits,
  messageOf,
  overLimit,
  TercetError,
  timestamp,
  withoutFinalSlashes,
} from "../../../model/index.ts";
import { ownTurn, remembered } from "../../../platform/index.ts";
import type { SharedCall } from "../shared-call.ts";
import type { SourceTree } from "../../tree.ts";
import { type CommitFiles, CommitTree } from "./commit-tree.ts";
import { parseGitConfig } from "./config.ts";
import { type LfsPointer, readPointer } from "./lfs-pointer.ts";
import type { GitEntry, Listing } from "./listing.ts";
import type { Mirror, MirrorGit } from "./mirror.ts";
import { type AnnotatedTag, Refs } from "./refs.ts";
import type { Remote } from "./remote.ts";
import { parseGitmodules, type Submodule } from "./submodules.ts";

export interface Commit {
  /** `Name <address>`. */
  readonly author: string;
  /** RFC 3339. */
  readonly date: string;
  readonly message: string;
  readonly tags: readonly string[];
}

/** What all users of one URL and one set of credentials share. */
export interface SharedRepository {
  /** Stands for the URL and the credentials. */
  readonly identity: string;
  /** Absent unless the repository has LFS turned on. */
  readonly lfs?: (pointer: LfsPointer, limits: Limits, endpoint?: string) => Promise<Buffer>;
  readonly remote: Remote;
  readonly mirror: Mirror;
  readonly refs: SharedCall<Refs>;
  lastRefs?: Refs;
  readonly gitmodules: LRUCache<string, Promise<Map<string, Submodule>>>;
  /** Keeps a commit's listing in the store's bounded cache. */
  readonly listing: (sha: string, load: () => Promise<Listing>) => Promise<Listing>;
  /** The repository at a URL as `.gitmodules` has it. */
  readonly submodule: (written: string) => SharedRepository;
}

type RevisionOptions = { readonly notBefore: number; readonly tagPrefix?: string };

const FULL_SHA = /^[\da-f]{40}$/i;
export const isCommitName = (revision: string): boolean => FULL_SHA.test(revision);
const SHORT_SHA = /^[\da-f]{7,39}$/i;
const DEEPEST_SUBMODULE = 10;
const PARALLEL_DOWNLOADS = 4;

/** By the list of references, so that an unknown prefix costs one fetch for each list. */
const expansionsOf = new WeakMap<Refs, Map<string, Promise<string | undefined>>>();

/** A repository, read within one caller's limits. */
export class GitRepository {
  readonly #shared: SharedRepository;
  readonly #limits: Limits;
  readonly #signal: AbortSignal | undefined;

  /** `signal` says that the caller has given up. */
  constructor(shared: SharedRepository, limits: Limits, signal?: AbortSignal) {
    this.#signal = signal;
    this.#shared = shared;
    this.#limits = limits;
  }

  get identity(): string {
    return this.#shared.identity;
  }

  /** The full name of the commit that a revision means, by a list of references asked for at or after `notBefore`. */
  async resolve(revision: string, { notBefore, tagPrefix }: RevisionOptions): Promise<string> {
    if (FULL_SHA.test(revision)) return revision.toLowerCase();
    const refs = await this.#listRefs(notBefore);
    const sha = refs.commitOf(revision, tagPrefix) ?? (await this.#wanting(async () => this.#expand(revision, refs)));
    if (sha) return sha;
    throw new TercetError(`${this.#shared.remote.shown}: ${refs.whyNot(revision, tagPrefix)}`);
  }

  /** The branch that a revision follows, if it follows one. */
  async branchOf(revision: string, { notBefore, tagPrefix }: RevisionOptions): Promise<string | undefined> {
    return FULL_SHA.test(revision) ? undefined : (await this.#listRefs(notBefore)).branchOf(revision, tagPrefix);
  }

  /**
   * The annotated tag by which `revision` leads to a commit. A sync names the commit that it has resolved, so in place of
   * a commit's full name, `target` is asked: the revision that the source follows.
   */
  async annotatedTagOf(
    sha: string,
    [revision, target]: readonly [string, string],
    { notBefore, tagPrefix }: RevisionOptions,
  ): Promise<AnnotatedTag | undefined> {
    const name = FULL_SHA.test(revision) ? target : revision;
    if (name === "" || name === "HEAD" || FULL_SHA.test(name)) return undefined;
    // A rollback works while the server is down.
    const refs = await this.#listRefs(notBefore).catch(
      (error: unknown) => this.#shared.lastRefs ?? Promise.reject(error),
    );
    return refs.annotatedTagOf(name, sha, tagPrefix);
  }

  /** Runs git in the mirror, once that has these commits. */
  async holding(commits: readonly string[]): Promise<MirrorGit> {
    const checked = commits.map((sha) => this.#checked(sha));
    return this.#wanting(() => this.#shared.mirror.holding(checked, this.#limits));
  }

  /** Without `submodules`, each is an empty directory. */
  async tree(sha: string, { submodules } = { submodules: true }): Promise<SourceTree> {
    const files = await this.#files(this.#checked(sha), 0);
    return new CommitTree(submodules ? files : { ...files, submodule: async () => undefined });
  }

  async commit(name: string): Promise<Commit> {
    const sha = this.#checked(name);
    const shown = await this.#wanting(() => this.#shared.mirror.show(sha, "%an <%ae>%x00%at%x00%B", this.#limits));
    const [author = "", seconds, message = ""] = shown.toString().split("\0");
    // Tags are an ornament: a pinned commit is described even while its server is down.
    const refs = this.#shared.lastRefs ?? (await this.#listRefs(0).catch(() => undefined));
    const ms = new Date(Number(seconds) * 1000).getTime() || 0;
    return { author, date: timestamp(ms), message: message.trim(), tags: refs?.tagsOf(sha) ?? [] };
  }

  async refNames(notBefore: number): Promise<Refs["names"]> {
    return (await this.#listRefs(notBefore)).names;
  }

  /** Throws unless the server answers now and accepts the credentials. */
  async check(): Promise<void> {
    await this.#listRefs(Date.now());
  }

  #wanting<T>(wait: () => Promise<T>): Promise<T> {
    return this.#shared.mirror.demand.of(this.#signal, wait);
  }

  #checked(sha: string): string {
    if (FULL_SHA.test(sha)) return sha.toLowerCase();
    const { shown } = this.#shared.remote;
    throw new TercetError(`${shown}: ${JSON.stringify(sha)} is not a commit's full name of 40 hex digits.`);
  }

  #listRefs(notBefore: number): Promise<Refs> {
    const { remote, refs } = this.#shared;
    return refs.get(notBefore, async () => {
      this.#shared.lastRefs = new Refs((await remote.listRefs(this.#limits)).toString(), remote.shown);
      return this.#shared.lastRefs;
    });
  }

  #expand(revision: string, refs: Refs): Promise<string | undefined> | undefined {
    if (!SHORT_SHA.test(revision)) return undefined;
    const expansions = expansionsOf.get(refs) ?? new Map<string, Promise<string | undefined>>();
    expansionsOf.set(refs, expansions);
    return remembered(expansions, revision, () => this.#shared.mirror.expand(revision, this.#limits));
  }

  async #files(sha: string, depth: number): Promise<CommitFiles> {
    const { mirror, listing, submodule } = this.#shared;
    const limits = this.#limits;
    const { root } = await this.#wanting(() => listing(sha, () => mirror.listing(sha, limits)));
    // Thousands of applications may have waited for this one listing.
    await ownTurn();
    const files: CommitFiles = {
      root,
      limits,
      read: async (entries) =>
        this.#withLfsFiles(entries, await this.#wanting(() => mirror.read(sha, entries, limits)), () =>
          this.#lfsEndpoint(sha, root),
        ),
      submodule: async (path, commit) => {
        if (depth >= DEEPEST_SUBMODULE)
          throw new TercetError(`submodules are nested more than ${DEEPEST_SUBMODULE} deep.`);
        const { url, isOff } = (await this.#submodules(files)).get(path) ?? {};
        if (isOff) return undefined;
        if (!url)
          throw new TercetError(".gitmodules gives no URL for it. Add it with `git submodule add`, or remove it.");
        return new GitRepository(submodule(url), limits, this.#signal).#files(commit, depth + 1);
      },
    };
    return files;
  }

  /** The LFS server that a commit's `.lfsconfig` names. Its other settings can name programs, and are not read. */
  async #lfsEndpoint(sha: string, root: GitEntry): Promise<string | undefined> {
    const [{ mirror, remote }, entry] = [this.#shared, root.children?.get(".lfsconfig")];
    if (entry?.type !== "file") return undefined;
    const [content] = await this.#wanting(() => mirror.read(sha, [entry], this.#limits));
    const config = await parseGitConfig(
      content as Buffer,
      `${remote.shown}: .lfsconfig`,
      this.#limits.fetchSeconds * 1000,
    );
    const url = config.get("lfs.url") ?? config.get("remote.origin.lfsurl");
    return url && /^https?:\/\//.test(url) ? withoutFinalSlashes(url) : undefined;
  }

  /** The same contents, with each LFS pointer replaced by its file. */
  async #withLfsFiles(
    entries: readonly GitEntry[],
    contents: Buffer[],
    endpointOf: () => Promise<string | undefined>,
  ): Promise<Buffer[]> {
    const [{ lfs }, limits] = [this.#shared, this.#limits];
    if (!lfs) return contents;
    const pointers = entries.flatMap(({ name, type }, index) => {
      const pointer = type === "file" && readPointer(contents[index] as Buffer);
      return pointer ? { ...pointer, name, index } : [];
    });
    let bytes = 0;
    for (const { name, size } of pointers) {
      bytes += size;
      if (size > limits.fileBytes) throw overLimit(`${name}: the file's size`, limits, "fileBytes", size);
      if (bytes > limits.extractedBytes)
        throw overLimit(`${name}: the size of the files read with it`, limits, "extractedBytes");
    }
    if (pointers.length === 0) return contents;
    const [files, endpoint] = [[...contents], await endpointOf()];
    const downloads = pLimit(PARALLEL_DOWNLOADS);
    await downloads.map(pointers, async (pointer) => {
      files[pointer.index] = await lfs(pointer, limits, endpoint).catch((error: unknown) => {
        downloads.clearQueue();
        throw new TercetError(`${pointer.name}: ${messageOf(error)}`, { cause: error });
      });
    });
    return files;
  }

  async #submodules(files: CommitFiles): Promise<Map<string, Submodule>> {
    const entry = files.root.children?.get(".gitmodules");
    if (entry?.type !== "file") return new Map();
    return remembered<Map<string, Submodule>>(this.#shared.gitmodules, entry.id, async () => {
      const [content] = await new CommitTree(files).read([entry.name]);
      return parseGitmodules(content as Buffer, this.#shared.remote.shown, files.limits.fetchSeconds * 1000);
    });
  }
}
