import { hash } from "node:crypto";
import { type Clock, jitteredBackoff, ownTurn, sleep } from "../platform/index.ts";

/** The share of the interval for which one answer from Git serves everyone who polls that repository. */
export const SHARED_ANSWER = 0.1;
const FIRST_RETRY_MS = 2000;
/** An object whose status never rests must not keep a worker busy without pause. */
const BURST = 8;
const BURST_MS = 1000;

/** When another pass is needed, with nothing else having happened. */
export interface Followup {
  readonly failed?: boolean;
  readonly at?: number;
}

export interface KeyedWork {
  /** It must not throw. */
  pass(): Promise<Followup>;
  /** The interval, or the wait after a failure, is over. An answer from `notBefore` or later will do. */
  onTimer(timer: "poll" | "retry", notBefore: number): void;
}

/** Decides when the work on one key gets a pass. Passes never overlap, and any number of events make one. */
export class KeyedWorker {
  readonly #work: KeyedWork;
  readonly #clock: Clock;
  readonly #intervalMs: number;
  readonly #stopping = new AbortController();
  readonly #cancel: Partial<Record<"poll" | "followup" | "retry", () => void>> = {};
  #due = false;
  #running = false;
  #failures = 0;
  #burst = { startedAt: 0, passes: 0 };

  constructor(key: string, { clock, intervalMs }: { clock: Clock; intervalMs: number }, work: KeyedWork) {
    this.#work = work;
    this.#clock = clock;
    this.#intervalMs = intervalMs;
    // A fixed share of the interval for each key spreads the polls evenly.
    this.#pollAfter(hash("sha256", key, "buffer").readUInt16BE() / 2 ** 16);
  }

  /** Aborts once the worker is stopped. */
  get signal(): AbortSignal {
    return this.#stopping.signal;
  }

  /** Whether a pass is waiting or running. */
  get busy(): boolean {
    return this.#running;
  }

  schedule(): void {
    this.#due = true;
    if (this.#running) return;
    this.#running = true;
    void ownTurn().then(() => this.#run());
  }

  stop(reason: Error): void {
    this.#stopping.abort(reason);
    for (const cancel of Object.values(this.#cancel)) cancel?.();
  }

  #pollAfter(share: number): void {
    this.#cancel.poll = this.#clock.after(share * this.#intervalMs * (1 - SHARED_ANSWER), () => {
      this.#pollAfter(1);
      this.#work.onTimer("poll", Date.now() - this.#intervalMs * SHARED_ANSWER);
    });
  }

  async #run(): Promise<void> {
    while (this.#due && !this.signal.aborted) {
      await this.#pace();
      this.#due = false;
      if (!this.signal.aborted) this.#follow(await this.#work.pass());
    }
    this.#running = false;
  }

  async #pace(): Promise<void> {
    if (++this.#burst.passes > BURST) await sleep(this.#burst.startedAt + BURST_MS - Date.now(), this.signal);
    if (this.#burst.passes > BURST || Date.now() - this.#burst.startedAt > BURST_MS)
      this.#burst = { startedAt: Date.now(), passes: 1 };
  }

  #follow({ failed, at }: Followup): void {
    const [clock, cancel] = [this.#clock, this.#cancel];
    if (this.signal.aborted) return;
    cancel.followup?.();
    cancel.followup = at === undefined ? undefined : clock.after(at - clock.now(), () => this.schedule());
    if (failed) cancel.retry ??= this.#retryLater();
    else {
      cancel.retry?.();
      [cancel.retry, this.#failures] = [undefined, 0];
    }
  }

  #retryLater(): () => void {
    const waitMs = jitteredBackoff(++this.#failures, FIRST_RETRY_MS, this.#intervalMs);
    return this.#clock.after(waitMs, () => {
      this.#cancel.retry = undefined;
      this.#work.onTimer("retry", Date.now() - waitMs / 2);
    });
  }
}
