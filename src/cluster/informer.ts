import { type KubeObject, TercetError } from "../model/index.ts";
import { jitteredBackoff, mapInSlices, sleep } from "../platform/index.ts";
import type { Cluster } from "./cluster.ts";
import { isStatus, UnreachableError } from "./errors.ts";
import { isNewer, type ResourceType, type Selection } from "./resource.ts";

export interface InformerOptions extends Selection {
  /** An object was listed, added or modified. */
  readonly onObject: (object: KubeObject) => void;
  readonly onDelete: (object: KubeObject) => void;
  /** Called before a list is asked for. A list that fails or expires starts again without having ended. */
  readonly onListStart?: () => void;
  /** Whatever has not been seen since the last start is gone. */
  readonly onListEnd?: (resourceVersion: string) => void;
  /** Each failed try after the first list, and whatever a callback throws. */
  readonly onError?: (error: Error) => void;
  /** A watch that says nothing for this long is opened again. A healthy one has a bookmark every minute. */
  readonly silenceMs?: number;
}

const SILENCE_MS = 100_000;
const FIRST_RETRY_MS = 200;
const LONGEST_RETRY_MS = 10_000;
/** A watch that lasted this long was healthy, however it ended. */
const HEALTHY_MS = 1000;

/** Lists a type, then watches it until stopped. It stores no objects. */
export class Informer {
  /** Settles with the first list. After a rejection the informer has stopped. */
  readonly ready: Promise<void>;
  readonly #cluster: Cluster;
  readonly #type: ResourceType;
  readonly #options: InformerOptions;
  readonly #stopping = new AbortController();
  readonly #signal = this.#stopping.signal;
  #resourceVersion = "";
  #failure: Error | undefined;
  #failures = 0;

  constructor(cluster: Cluster, type: ResourceType, options: InformerOptions) {
    this.#cluster = cluster;
    this.#type = type;
    this.#options = options;
    cluster.closed.addEventListener("abort", this.stop);
    // Deferred, so that no callback runs before the owner holds the informer.
    this.ready = Promise.resolve().then(() => this.#list());
    this.ready.then(() => this.#keepWatching(), this.stop);
  }

  /** The last one seen, bookmarks included. */
  get resourceVersion(): string {
    return this.#resourceVersion;
  }

  /** Set while the informer cannot keep up to date. It keeps trying. */
  get failure(): Error | undefined {
    return this.#failure;
  }

  readonly stop = (): void => {
    this.#cluster.closed.removeEventListener("abort", this.stop);
    this.#stopping.abort(new TercetError(`The watch of ${this.#type.plural} was stopped.`));
  };

  async #keepWatching(): Promise<void> {
    let mustList = false;
    while (!this.#signal.aborted) {
      try {
        if (mustList) await this.#list();
        // A watch that throws calls for no list by itself.
        mustList = false;
        mustList = (await this.#watch()) === "went back";
      } catch (error) {
        const expired = isExpired(error);
        // A kind that comes back has a new history.
        mustList ||= expired || isStatus(error, 404);
        if (!expired) this.#fail(error as Error);
      }
      await sleep(jitteredBackoff(++this.#failures, FIRST_RETRY_MS, LONGEST_RETRY_MS), this.#signal);
    }
  }

  async #list(): Promise<void> {
    const { onObject, onListStart, onListEnd } = this.#options;
    let listedAt: string | undefined;
    this.#tell(onListStart, undefined);
    for await (const page of this.#cluster.pages(this.#type, { ...this.#options, signal: this.#signal })) {
      if (page.first && listedAt !== undefined) this.#tell(onListStart, undefined);
      listedAt = page.resourceVersion;
      await mapInSlices(page.items, (object) => this.#tell(onObject, object));
    }
    // Once stopped it has told of no further object, and a part must not pass for the whole.
    this.#signal.throwIfAborted();
    this.#resourceVersion = listedAt ?? "";
    this.#tell(onListEnd, this.#resourceVersion);
  }

  /** An event from the past would pass for the present, so the watch ends there, and a list says what is true. */
  async #watch(): Promise<"went back" | "ended"> {
    const { onObject, onDelete, silenceMs = SILENCE_MS } = this.#options;
    let openedAt: number | undefined;
    const onOpen = (): void => {
      openedAt = Date.now();
      this.#failure = undefined;
    };
    const resourceVersion = this.#resourceVersion;
    const options = { ...this.#options, resourceVersion, signal: this.#signal, silenceMs, onOpen };
    try {
      for await (const { type, object } of this.#cluster.watch(this.#type, options)) {
        const version = object.metadata.resourceVersion ?? this.#resourceVersion;
        // A watch from no version starts with the present objects, in any order.
        if (resourceVersion && isBefore(version, this.#resourceVersion)) return "went back";
        this.#resourceVersion = version;
        this.#failures = 0;
        if (type !== "BOOKMARK") this.#tell(type === "DELETED" ? onDelete : onObject, object);
      }
    } catch (error) {
      // A watch that breaks or falls silent is routine. It is a failure if the next one cannot be opened.
      if (openedAt === undefined || !(error instanceof UnreachableError) || this.#failures > 2) throw error;
    } finally {
      if (openedAt !== undefined && Date.now() - openedAt >= HEALTHY_MS) this.#failures = 0;
    }
    return "ended";
  }

  /** One object that its owner cannot handle must not hold up the others. */
  #tell<T>(callback: ((value: T) => void) | undefined, value: T): void {
    try {
      if (!this.#signal.aborted) callback?.(value);
    } catch (error) {
      this.#options.onError?.(error as Error);
    }
  }

  #fail(error: Error): void {
    if (this.#signal.aborted) return;
    this.#failure = error;
    this.#options.onError?.(error);
  }
}

/** An aggregated API may have versions that are no numbers, and so have no order. */
const isBefore = (version: string, other: string): boolean => isNewer(other, version) && /^\d+$/.test(version + other);

/** The server has forgotten our version, or has never reached it because it was restored from a backup. */
const isExpired = (error: unknown): boolean =>
  isStatus(error) && (error.code === 410 || error.causes.some(({ reason }) => reason === "ResourceVersionTooLarge"));
