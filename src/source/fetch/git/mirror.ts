import { join } from "node:path";
import pLimit from "p-limit";
import { type Limits, overLimit, TercetError } from "../../../model/index.ts";
import { type Log, type RunOptions, runProgram } from "../../../platform/index.ts";
import { ISOLATED_GIT } from "../access/index.ts";
import { Demand } from "../demand.ts";
import { type Blob, BlobReader } from "./blobs.ts";
import { bytesUnder, ensureMirror, markUsed, removeMirror, removeStaleLocks } from "./disk.ts";
import { GitFailure, unfinished } from "./failures.ts";
import { type Listing, parseListing } from "./listing.ts";
import type { Remote } from "./remote.ts";

export interface MirrorContext {
  readonly log: Log;
  readonly signal: AbortSignal;
  /** Called after a fetch, so that the cache stays within its bounds. */
  readonly grew: (mirror: Mirror, limits: Limits) => void;
}

export type MirrorGit = (
  args: readonly string[],
  options?: Partial<RunOptions>,
) => Promise<{ readonly code: number; readonly stdout: Buffer; readonly stderr: string }>;

const EVERYTHING = ["+refs/heads/*:refs/mirror/heads/*", "+refs/tags/*:refs/mirror/tags/*"];
/** After these, a fetch of every branch and tag may still bring the commit. */
const MAY_NEED_ALL: readonly GitFailure["reason"][] = [undefined, "no-commit", "unknown-commit"];
const SIZE_CHECK_MS = 500;

/** A bare repository in the cache. It fetches only what a reader lacks, and starts afresh when it is damaged. */
export class Mirror {
  /** A fetch ends when all who wait for the mirror have given up. */
  readonly demand = new Demand();
  readonly #path: string;
  readonly #remote: Remote;
  readonly #context: MirrorContext;
  readonly #oneWriter = pLimit(1);
  #writes = 0;
  #blobs: BlobReader | undefined;

  constructor(path: string, remote: Remote, context: MirrorContext) {
    this.#path = path;
    this.#remote = remote;
    this.#context = context;
  }

  listing(sha: string, limits: Limits): Promise<Listing> {
    return this.#withCommit(sha, limits, async () => {
      const output = await this.#git(["ls-tree", "-r", "-t", "-l", "-z", `${sha}^{commit}`], limits);
      return output && parseListing(output, this.#remote.shown);
    });
  }

  /** The contents of files of one commit. */
  read(sha: string, blobs: readonly Blob[], limits: Limits): Promise<Buffer[]> {
    this.#blobs ??= new BlobReader((input, maxOutputBytes) =>
      this.#git(["cat-file", "--batch", "--buffer"], limits, { input, maxOutputBytes }),
    );
    const reader = this.#blobs;
    return this.#withCommit(sha, limits, async () => {
      const contents = await Promise.all(blobs.map((blob) => reader.read(blob)));
      return contents.every((content) => content !== undefined) ? contents : undefined;
    });
  }

  /** A commit in one of `git log`'s formats. */
  show(sha: string, format: string, limits: Limits): Promise<Buffer> {
    return this.#withCommit(sha, limits, () =>
      this.#git(["log", "-1", `--format=${format}`, `${sha}^{commit}`, "--"], limits),
    );
  }

  /** The commit whose name starts so, if there is exactly one. */
  async expand(prefix: string, limits: Limits): Promise<string | undefined> {
    const attempt = async (): Promise<string | undefined> =>
      (await this.#git(["rev-parse", "--verify", "--quiet", `${prefix}^{commit}`], limits))?.toString().trim();
    return (await attempt()) ?? this.#oneWriter(() => this.#fetch(EVERYTHING, limits).then(attempt));
  }

  /** Fetches the commits that it lacks, and gives a way to run git among them. */
  async holding(commits: readonly string[], limits: Limits): Promise<MirrorGit> {
    for (const sha of commits) await this.show(sha, "%H", limits);
    return (args, options) => this.#run(args, limits, options);
  }

  /** Packs loose objects and drops those that a force push left behind, when git finds it worth while. */
  async compact(limits: Limits): Promise<void> {
    await this.#git(["-c", "gc.autoDetach=false", "gc", "--auto", "--quiet"], limits);
  }

  /** `attempt` gives nothing when it cannot read what it needs. */
  async #withCommit<T>(sha: string, limits: Limits, attempt: () => Promise<T | undefined>): Promise<T> {
    const writes = this.#writes;
    const local = await attempt();
    if (local !== undefined) return local;
    return this.#oneWriter(async () => {
      let found = writes === this.#writes ? undefined : await attempt();
      for (let tries = 0; found === undefined && tries < 2; tries++) {
        const denied = await this.#fetchCommit(sha, limits);
        found = await attempt();
        // A mistyped commit is asked for at every comparison, and must not cost a check of the whole mirror.
        if (found !== undefined || denied) break;
        if (tries === 0) await this.#discardIfDamaged(limits);
      }
      if (found !== undefined) return found;
      throw new TercetError(`${this.#remote.shown}: there is no commit ${sha}. Push it, or choose another revision.`);
    });
  }

  /** True if the server said that it has no such commit. */
  async #fetchCommit(sha: string, limits: Limits): Promise<boolean> {
    try {
      // A reference tells the next fetch what is here already. Naming it by two digits bounds their number.
      await this.#fetch([`+${sha}:refs/mirror/commits/${sha.slice(0, 2)}`], limits);
      return false;
    } catch (error) {
      if (!(error instanceof GitFailure) || !MAY_NEED_ALL.includes(error.reason)) throw error;
      // Some servers give out only the tips of their references.
      await this.#fetch(EVERYTHING, limits);
      return error.reason === "unknown-commit";
    }
  }

  async #fetch(refspecs: readonly string[], limits: Limits): Promise<void> {
    try {
      await this.#download(refspecs, limits);
    } catch (error) {
      if (!(error instanceof GitFailure)) throw error;
      // Objects arrive before references are written, so a lock costs nothing but the reference.
      if (error.reason === "locked") return await removeStaleLocks(this.#path);
      if (error.reason) throw error;
      await this.#discardIfDamaged(limits);
      await this.#download(refspecs, limits);
    } finally {
      this.#writes++;
      this.#context.grew(this, limits);
    }
  }

  async #download(refspecs: readonly string[], limits: Limits): Promise<void> {
    await ensureMirror(this.#path);
    const stop = new AbortController();
    const abort = (): void => stop.abort();
    let tooLarge = false;
    const measure = async (): Promise<void> => {
      tooLarge ||= (await bytesUnder(join(this.#path, "objects", "pack"))) > limits.gitCacheBytes;
      if (tooLarge || this.#context.signal.aborted) abort();
    };
    const timer = setInterval(() => void measure(), SIZE_CHECK_MS);
    this.#context.signal.addEventListener("abort", abort);
    try {
      await this.demand.serve(stop, () => this.#remote.fetch(this.#path, refspecs, limits, stop.signal));
      await measure();
    } catch (error) {
      if (!tooLarge) throw error;
    } finally {
      clearInterval(timer);
      this.#context.signal.removeEventListener("abort", abort);
    }
    if (!tooLarge) return;
    await removeMirror(this.#path);
    throw overLimit(`${this.#remote.shown}: the repository's size`, limits, "gitCacheBytes");
  }

  async #discardIfDamaged(limits: Limits): Promise<void> {
    if (await this.#git(["fsck", "--no-dangling", "--no-progress"], limits)) return;
    this.#context.log.warn(
      { repository: this.#remote.shown },
      "The mirror is damaged or gone, and will be fetched again",
    );
    await removeMirror(this.#path);
  }

  /** Gives nothing if git fails. */
  async #git(args: readonly string[], limits: Limits, options?: Partial<RunOptions>): Promise<Buffer | undefined> {
    const { code, stdout } = await this.#run(args, limits, options);
    return code === 0 ? stdout : undefined;
  }

  /** Runs git on the mirror alone. */
  async #run(args: readonly string[], limits: Limits, options: Partial<RunOptions> = {}): ReturnType<MirrorGit> {
    const { shown } = this.#remote;
    void markUsed(this.#path);
    const result = await runProgram("git", [`--git-dir=${this.#path}`, ...args], {
      cwd: "/",
      timeoutMs: limits.fetchSeconds * 1000,
      maxOutputBytes: limits.gitListingBytes,
      signal: this.#context.signal,
      ...options,
      env: { ...ISOLATED_GIT, ...options.env },
    });
    if (result.ended === "exit") return result;
    if (result.ended === "timeout") throw overLimit(`${shown}: the time to read its mirror`, limits, "fetchSeconds");
    throw unfinished(result.ended, shown, limits, "the list of a commit's files", "while reading its mirror");
  }
}
