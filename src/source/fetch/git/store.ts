import { hash } from "node:crypto";
import { setMaxListeners } from "node:events";
import { join } from "node:path";
import { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import { displayUrl, type Limits, messageOf, TercetError } from "../../../model/index.ts";
import { cachePath, type Log, remembered, silentLog, sleep } from "../../../platform/index.ts";
import { accessFrom, type GitPolicy, parseGitUrl, type RepositoryAccess } from "../access/index.ts";
import { SharedCall } from "../shared-call.ts";
import { evictMirrors } from "./disk.ts";
import type { Listing } from "./listing.ts";
import { Mirror } from "./mirror.ts";
import { type GitRequest, Remote } from "./remote.ts";
import { GitRepository, type SharedRepository } from "./repository.ts";
import { submoduleUrl } from "./submodules.ts";

export interface GitStoreOptions extends GitPolicy {
  readonly log?: Log;
  readonly onRequest?: (request: GitRequest) => void;
  /** Where mirrors lie: `git` in Tercet's cache folder unless given. */
  readonly directory?: string;
}

const OPEN_REPOSITORIES = 10_000;
const LISTED_ENTRIES = 60_000;
const STARTING_EXCHANGES = 16;
/** An exchange that takes longer frees its slot, so that hanging servers block no other repository. */
const PLACE_HELD_MS = 250;
const TIDY_EVERY_MS = 600_000;

const digest = (...values: unknown[]): string => hash("sha256", JSON.stringify(values));

/** Git repositories, read through mirrors in the cache. Each set of credentials has its own, so a hit proves access. */
export class GitStore {
  readonly #options: GitStoreOptions;
  readonly #directory: string;
  readonly #log: Log;
  readonly #closing = new AbortController();
  readonly #repositories = new LRUCache<string, SharedRepository>({ max: OPEN_REPOSITORIES });
  readonly #listings = new LRUCache<string, Listing>({
    maxSize: LISTED_ENTRIES,
    // A huge listing is charged less than its size, so that it can be kept at all.
    sizeCalculation: ({ count }) => Math.min(count + 20, LISTED_ENTRIES / 3),
  });
  readonly #loading = new Map<string, Promise<Listing>>();
  readonly #places = pLimit(STARTING_EXCHANGES);
  readonly #exchanges = new Set<Promise<unknown>>();
  readonly #grown = new Set<Mirror>();
  #tidying = Promise.resolve();
  #tidiedAt = 0;

  constructor(options: GitStoreOptions) {
    this.#options = options;
    this.#directory = options.directory ?? cachePath("git");
    this.#log = options.log ?? silentLog;
    setMaxListeners(0, this.#closing.signal);
  }

  /** Costs no I/O. Throws for a URL that is malformed or not allowed. */
  open(url: string, access: RepositoryAccess, limits: Limits, signal?: AbortSignal): GitRepository {
    return new GitRepository(this.#shared(url, access), limits, signal);
  }

  /** Stops every git that is still running. */
  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.allSettled(this.#exchanges);
    await this.#tidying;
  }

  #shared(written: string, stored: RepositoryAccess): SharedRepository {
    const { url, transport, login } = parseGitUrl(written);
    if (transport === "file" && !this.#options.allowLocalRepos) {
      throw new TercetError(
        `${displayUrl(url)} is a local repository. To allow those, start tercet serve with --allow-local-repos.`,
      );
    }
    const access = stored.password || stored.bearerToken ? stored : { ...stored, ...login };
    const { username, password, bearerToken, sshPrivateKey, githubApp, tlsClientCertKey, insecure, proxy } = access;
    const credentials = [username, password, bearerToken, sshPrivateKey, githubApp, tlsClientCertKey];
    const cloud = access.cloud ? [access.cloud] : [];
    const identity = digest(url, credentials, insecure, proxy, this.#options.ambientCredentials, ...cloud).slice(0, 40);
    const key = digest(identity, access);
    const repository = this.#repositories.get(key) ?? this.#create(url, access, identity);
    this.#repositories.set(key, repository);
    return repository;
  }

  #create(url: string, access: RepositoryAccess, identity: string): SharedRepository {
    const { signal } = this.#closing;
    const remote = new Remote(url, access, {
      policy: this.#options,
      signal,
      admit: (exchange) => this.#admit(exchange),
      report: (request) => {
        this.#log.debug(request, "Git request");
        this.#options.onRequest?.(request);
      },
    });
    const grew = (mirror: Mirror, limits: Limits): void => this.#tidy(mirror, limits);
    const lfs: SharedRepository["lfs"] = async (pointer, limits, endpoint) => {
      const { downloadLfs } = await import("./lfs.ts");
      const server = endpoint
        ? { url: endpoint, endpoint, access: accessFrom(url, access, endpoint) }
        : { url, access };
      return this.#admit(() => downloadLfs({ ...server, policy: this.#options, signal }, pointer, limits));
    };
    return {
      identity,
      lfs: access.enableLfs && lfs,
      remote,
      refs: new SharedCall(),
      gitmodules: new LRUCache({ max: 8 }),
      mirror: new Mirror(join(this.#directory, `${identity}.git`), remote, { log: this.#log, signal, grew }),
      listing: (sha, load) => this.#listing(`${identity} ${sha}`, load),
      submodule: (written) => {
        const target = submoduleUrl(url, written);
        return this.#shared(target, accessFrom(url, access, target));
      },
    };
  }

  async #listing(key: string, load: () => Promise<Listing>): Promise<Listing> {
    const listing = this.#listings.get(key) ?? (await remembered(this.#loading, key, load));
    this.#listings.set(key, listing);
    this.#loading.delete(key);
    return listing;
  }

  #admit<T>(exchange: () => Promise<T>): Promise<T> {
    const result = new Promise<T>((resolve) => {
      void this.#places(() => {
        const ended = new AbortController();
        resolve(exchange().finally(() => ended.abort()));
        return sleep(PLACE_HELD_MS, ended.signal);
      });
    }).finally(() => this.#exchanges.delete(result));
    this.#exchanges.add(result);
    return result;
  }

  #tidy(mirror: Mirror, limits: Limits): void {
    this.#grown.add(mirror);
    if (Date.now() - this.#tidiedAt < TIDY_EVERY_MS) return;
    this.#tidiedAt = Date.now();
    const grown = [...this.#grown];
    this.#grown.clear();
    this.#tidying = this.#tidying
      .then(async () => {
        await evictMirrors(this.#directory, limits.gitCacheBytes);
        for (const each of grown) await each.compact(limits);
      })
      .catch((error: unknown) => this.#log.debug({ error: messageOf(error) }, "The Git cache was not tidied"));
  }
}
