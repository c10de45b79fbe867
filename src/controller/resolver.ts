import { pinnedTo } from "../engine/index.ts";
import { type Application, jsonEqual, messageOf, sourcesOf } from "../model/index.ts";
import { sleep } from "../platform/index.ts";
import type { Rendered } from "../source/index.ts";
import type { Comparer, Freshness } from "./comparer.ts";
import { refreshRequestOf } from "./inputs.ts";

const PATIENCE_MS = 5000;

/** One question to Git about an application's sources, and its answer once that has come. */
export interface Resolution {
  readonly sources: unknown;
  revisions?: readonly string[];
  error?: unknown;
  /** The refresh annotation that it answers. */
  answers: string | undefined;
  /** Git may well have moved since, so that to act on it could undo a later commit. */
  outdated?: boolean;
}

/** Asks Git which revisions an application is at. That can take minutes, so it runs beside the application's other work. */
export class Resolver {
  readonly #comparer: Comparer;
  readonly #onResolved: () => void;
  #last: Resolution | undefined;
  #asking: Resolution | undefined;
  #answered: Promise<void> | undefined;
  #wanted: Freshness | undefined;
  #notBefore = 0;

  constructor(comparer: Comparer, onResolved: () => void) {
    this.#comparer = comparer;
    this.#onResolved = onResolved;
  }

  /** The next `current` asks Git again, unless another application has done so since `notBefore`. */
  want({ notBefore, hard }: Freshness): void {
    this.#wanted = { notBefore: Math.max(notBefore, this.#wanted?.notBefore ?? 0), hard: hard || this.#wanted?.hard };
  }

  /** Two refresh annotations may read the same, yet no earlier question answers the second. */
  onRefreshRequest(): void {
    for (const resolution of [this.#last, this.#asking]) if (resolution) resolution.answers = undefined;
  }

  /** Nothing is known until Git has answered again. */
  forget(notBefore: number): void {
    for (const resolution of [this.#last, this.#asking]) if (resolution) resolution.outdated = true;
    this.want({ notBefore });
  }

  /** A sync has asked Git for itself, and may have found a commit that is not known here yet. */
  onSync(application: Application, revisions: readonly string[], askedAt: number): void {
    if (jsonEqual(this.#known(application)?.revisions, revisions)) return;
    this.forget(askedAt);
    this.current(application);
  }

  /** What is known for the application's present sources, if anything. It starts asking where that is due. */
  current(application: Application): Resolution | undefined {
    const known = this.#known(application);
    // A sync that asked with an older Application may have used up the request's `want`.
    const request = refreshRequestOf(application);
    const isUnanswered = request !== undefined && known?.answers !== request;
    if (!this.#asking && (!known || this.#wanted || isUnanswered))
      this.#answered = this.#resolve(application, this.#wanted ?? { notBefore: Date.now() });
    return known;
  }

  /** The same, once Git has answered or has had a few seconds to. */
  async shortly(application: Application, signal: AbortSignal): Promise<Resolution | undefined> {
    if (!this.current(application)) await Promise.race([this.#answered, sleep(PATIENCE_MS, signal)]);
    return this.#known(application);
  }

  /** The objects at the resolved revisions, which the render cache has. */
  render(application: Application, { revisions, error }: Resolution): Promise<Rendered> {
    if (!revisions) return Promise.reject(error instanceof Error ? error : new Error(messageOf(error)));
    return this.#render(application, revisions, { notBefore: this.#notBefore });
  }

  #known({ spec }: Application): Resolution | undefined {
    return !this.#last?.outdated && jsonEqual(this.#last?.sources, sourcesOf(spec)) ? this.#last : undefined;
  }

  #render(application: Application, revisions: readonly string[] | undefined, freshness: Freshness): Promise<Rendered> {
    return this.#comparer.render(application, pinnedTo(application.spec, revisions), freshness);
  }

  async #resolve(application: Application, freshness: Freshness): Promise<void> {
    const asking: Resolution = { sources: sourcesOf(application.spec), answers: refreshRequestOf(application) };
    [this.#asking, this.#wanted, this.#notBefore] = [asking, undefined, freshness.notBefore];
    try {
      asking.revisions = (await this.#render(application, undefined, freshness)).revisions;
    } catch (error) {
      asking.error = error;
    }
    [this.#last, this.#asking] = [asking, undefined];
    this.#onResolved();
  }
}
