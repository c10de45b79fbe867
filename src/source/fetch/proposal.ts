import { type ApplicationSource, displayUrl, TercetError } from "../../model/index.ts";
import { remembered } from "../../platform/index.ts";
import { sameRepository } from "./access/index.ts";
import { commitWorkingTree, type GitRepository, type Merged, mergeCommits } from "./git/index.ts";
import { isGitSource } from "./remotes.ts";
import type { Sources } from "../sources.ts";
import type { Lookup } from "../types.ts";

export interface ProposalOptions {
  readonly repository: string;
  /** The branch to merge into, or HEAD for the default one. */
  readonly base: string;
  /** A pushed revision, or the root of a working tree. */
  readonly head: { readonly revision: string } | { readonly local: string };
}

export interface Merge extends Merged {
  readonly branch: string;
  /** The commits of both sides. A working tree is `local`. */
  readonly base: string;
  readonly head: string;
}

/** A change that may be merged into one branch of one repository. */
export class Proposal {
  readonly #sources: Sources;
  readonly #options: ProposalOptions;
  /** Each URL and set of credentials has its own mirror, and each mirror needs the merge. */
  readonly #merges = new Map<string, Promise<Merge>>();

  constructor(sources: Sources, options: ProposalOptions) {
    this.#sources = sources;
    this.#options = options;
  }

  concerns(source: ApplicationSource): boolean {
    return isGitSource(source) && sameRepository(source.repoURL, this.#options.repository);
  }

  /** The merge, made with the URL and credentials of one of the repository's sources. */
  merge(lookup: Lookup, { repoURL }: ApplicationSource): Promise<Merge> {
    return remembered(this.#merges, `${lookup.project} ${repoURL}`, () =>
      this.#merge(this.#sources.repository(lookup, repoURL), lookup.notBefore),
    );
  }

  /** The merge, if it would move this source: one that is pinned, or follows another branch, stays where it is. */
  async mergeFor(lookup: Lookup, source: ApplicationSource): Promise<Merge | undefined> {
    if (!this.concerns(source)) return undefined;
    const { repoURL, targetRevision = "", tagPrefix } = source;
    const merge = await this.merge(lookup, source);
    const options = { notBefore: lookup.notBefore, tagPrefix };
    const branch = await this.#sources.repository(lookup, repoURL).branchOf(targetRevision, options);
    return branch === merge.branch ? merge : undefined;
  }

  async #merge(repository: GitRepository, notBefore: number): Promise<Merge> {
    const { base: wanted, head: given } = this.#options;
    const base = await repository.resolve(wanted, { notBefore });
    const branch = await repository.branchOf(wanted, { notBefore });
    if (!branch) {
      throw new TercetError(
        `${displayUrl(this.#options.repository)}: "${wanted}" is no branch. Give --base a branch's name.`,
      );
    }
    if ("local" in given) {
      const git = await repository.holding([base]);
      const head = await commitWorkingTree(git, base, given.local);
      const merged = await mergeCommits(git, base, head, `the local files into ${branch}`);
      return { ...merged, branch, base, head: "local" };
    }
    const head = await repository.resolve(given.revision, { notBefore });
    const git = await repository.holding([base, head]);
    return { ...(await mergeCommits(git, base, head, `${given.revision} into ${branch}`)), branch, base, head };
  }
}
