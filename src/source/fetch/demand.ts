import { WOKEN } from "../../platform/index.ts";

/** Whoever gives up often asks again at once, as after an edit that leaves the repository the same. */
const GRACE_MS = 1000;

/** Tells work that several callers share when none of them wants it any more. */
export class Demand {
  readonly #callers = new Set<{ readonly signal?: AbortSignal }>();
  readonly #works = new Set<AbortController>();
  #timer: NodeJS.Timeout | undefined;

  /** A caller without a signal wants it to the end. */
  async of<T>(signal: AbortSignal | undefined, wait: () => Promise<T>): Promise<T> {
    const [caller, review] = [{ signal }, (): void => this.#review()];
    this.#callers.add(caller);
    signal?.addEventListener("abort", review);
    try {
      return await wait();
    } finally {
      signal?.removeEventListener("abort", review);
      this.#callers.delete(caller);
    }
  }

  /** Aborts `stop` if all callers give up before the work ends. */
  async serve<T>(stop: AbortController, work: () => Promise<T>): Promise<T> {
    this.#works.add(stop);
    this.#review();
    try {
      return await work();
    } finally {
      this.#works.delete(stop);
    }
  }

  #review(): void {
    if (this.#timer || !this.#isUnwanted()) return;
    this.#timer = setTimeout(() => {
      this.#timer = undefined;
      if (this.#isUnwanted()) for (const stop of this.#works) stop.abort(WOKEN);
    }, GRACE_MS).unref();
  }

  #isUnwanted(): boolean {
    return this.#works.size > 0 && this.#callers.size > 0 && [...this.#callers].every(({ signal }) => signal?.aborted);
  }
}
