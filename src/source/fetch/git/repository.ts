import { LRUCache } from "lru-cache";
import { type Limits, TercetError, timestamp } from "../../../model/index.ts";
import { remembered } from "../../../platform/index.ts";
import { SharedCall } from "../shared-call.ts";
import type { SourceTree } from "../../tree.ts";
import { type CommitFiles, CommitTree } from "./commit-tree.ts";
import type { Listing } from "./listing.ts";
import type { Mirror, MirrorGit } from "./mirror.ts";
import { Refs } from "./refs.ts";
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

export interface GitRepository {
  /** The full name of the commit that a revision means, by a list of references asked for at or after `notBefore`. */
  resolve(revision: string, options: { readonly notBefore: number; readonly tagPrefix?: string }): Promise<string>;
  /** The branch that a revision follows, if it follows one. */
  branchOf(
    revision: string,
    options: { readonly notBefore: number; readonly tagPrefix?: string },
  ): Promise<string | undefined>;
  /** Runs git in the mirror, once that has these commits. */
  holding(commits: readonly string[]): Promise<MirrorGit>;
  /** Without `submodules`, each is an empty directory. */
  tree(sha: string, options?: { readonly submodules: boolean }): Promise<SourceTree>;
  commit(sha: string): Promise<Commit>;
  /** Throws unless the server answers now and accepts the credentials. */
  check(): Promise<void>;
}

export interface RepositoryParts {
  readonly remote: Remote;
  readonly mirror: Mirror;
  /** Keeps a commit's listing in the store's bounded cache. */
  readonly listing: (sha: string, load: () => Promise<Listing>) => Promise<Listing>;
  /** The repository at a URL as `.gitmodules` has it. */
  readonly submodule: (written: string) => SharedRepository;
}

const FULL_SHA = /^[\da-f]{40}$/i;
const SHORT_SHA = /^[\da-f]{7,39}$/i;
const DEEPEST_SUBMODULE = 10;

/** What all users of one URL and one set of credentials share. */
export class SharedRepository {
  readonly #parts: RepositoryParts;
  readonly #refs = new SharedCall<Refs>();
  #lastRefs: Refs | undefined;
  /** By the list of references, so that an unknown prefix costs one fetch for each list. */
  readonly #expansions = new WeakMap<Refs, Map<string, Promise<string | undefined>>>();
  readonly #gitmodules = new LRUCache<string, Promise<Map<string, Submodule>>>({ max: 8 });

  constructor(parts: RepositoryParts) {
    this.#parts = parts;
  }

  within(limits: Limits): GitRepository {
    return {
      resolve: (revision, { notBefore, tagPrefix }) => this.#resolve(revision, notBefore, tagPrefix, limits),
      branchOf: async (revision, { notBefore, tagPrefix }) =>
        FULL_SHA.test(revision) ? undefined : (await this.#listRefs(notBefore, limits)).branchOf(revision, tagPrefix),
      holding: async (commits) =>
        this.#parts.mirror.holding(
          commits.map((sha) => this.#checked(sha)),
          limits,
        ),
      tree: async (sha, { submodules } = { submodules: true }) => {
        const files = await this.#files(this.#checked(sha), limits, 0);
        return new CommitTree(submodules ? files : { ...files, submodule: async () => undefined });
      },
      commit: async (sha) => this.#commit(this.#checked(sha), limits),
      check: async () => {
        await this.#listRefs(Date.now(), limits);
      },
    };
  }

  #checked(sha: string): string {
    if (FULL_SHA.test(sha)) return sha.toLowerCase();
    throw new TercetError(
      `${this.#parts.remote.shown}: ${JSON.stringify(sha)} is not a commit's full name of 40 hex digits.`,
    );
  }

  #listRefs(notBefore: number, limits: Limits): Promise<Refs> {
    const { remote } = this.#parts;
    return this.#refs.get(notBefore, async () => {
      this.#lastRefs = new Refs((await remote.listRefs(limits)).toString(), remote.shown);
      return this.#lastRefs;
    });
  }

  async #resolve(revision: string, notBefore: number, tagPrefix: string | undefined, limits: Limits): Promise<string> {
    if (FULL_SHA.test(revision)) return revision.toLowerCase();
    const refs = await this.#listRefs(notBefore, limits);
    const sha = refs.commitOf(revision, tagPrefix) ?? (await this.#expand(revision, refs, limits));
    if (sha) return sha;
    throw new TercetError(`${this.#parts.remote.shown}: ${refs.whyNot(revision, tagPrefix)}`);
  }

  #expand(revision: string, refs: Refs, limits: Limits): Promise<string | undefined> | undefined {
    if (!SHORT_SHA.test(revision)) return undefined;
    const expansions = this.#expansions.get(refs) ?? new Map<string, Promise<string | undefined>>();
    this.#expansions.set(refs, expansions);
    return remembered(expansions, revision, () => this.#parts.mirror.expand(revision, limits));
  }

  async #commit(sha: string, limits: Limits): Promise<Commit> {
    const shown = await this.#parts.mirror.show(sha, "%an <%ae>%x00%at%x00%B", limits);
    const [author = "", seconds, message = ""] = shown.toString().split("\0");
    // Tags are an ornament: a pinned commit is described even while its server is down.
    const refs = this.#lastRefs ?? (await this.#listRefs(0, limits).catch(() => undefined));
    const ms = new Date(Number(seconds) * 1000).getTime() || 0;
    return { author, date: timestamp(ms), message: message.trim(), tags: refs?.tagsOf(sha) ?? [] };
  }

  async #files(sha: string, limits: Limits, depth: number): Promise<CommitFiles> {
    const { mirror, listing, submodule } = this.#parts;
    const { root } = await listing(sha, () => mirror.listing(sha, limits));
    const files: CommitFiles = {
      root,
      limits,
      read: (entries) => mirror.read(sha, entries, limits),
      submodule: async (path, commit) => {
        if (depth >= DEEPEST_SUBMODULE)
          throw new TercetError(`submodules are nested more than ${DEEPEST_SUBMODULE} deep.`);
        const { url, isOff } = (await this.#submodules(files)).get(path) ?? {};
        if (isOff) return undefined;
        if (!url)
          throw new TercetError(".gitmodules gives no URL for it. Add it with `git submodule add`, or remove it.");
        return submodule(url).#files(commit, limits, depth + 1);
      },
    };
    return files;
  }

  async #submodules(files: CommitFiles): Promise<Map<string, Submodule>> {
    const entry = files.root.children?.get(".gitmodules");
    if (entry?.type !== "file") return new Map();
    return remembered<Map<string, Submodule>>(this.#gitmodules, entry.id, async () => {
      const [content] = await new CommitTree(files).read([entry.name]);
      return parseGitmodules(content as Buffer, this.#parts.remote.shown, files.limits.fetchSeconds * 1000);
    });
  }
}
