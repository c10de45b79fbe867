import { LRUCache } from "lru-cache";
import type { Clock } from "../../platform/index.ts";

/** What a run is for. Runs with the same `group` render the same chart or folder. */
export interface Claim {
  readonly repository: string;
  readonly group: string;
  /** It finishes what an earlier run has begun, whose output takes memory until then. */
  readonly continues?: boolean;
  /** It changes no file, so it may be stopped and started again. */
  readonly repeatable: boolean;
}

interface Entry extends Claim {
  /** Orders those that wait: by arrival, and a cheap one sooner. */
  readonly due: number;
  readonly isCheap: boolean;
  /** It has been stopped once for taking long. */
  readonly isLong: boolean;
  readonly stop: AbortController;
  startedAt: number;
  start(): void;
}

const CHEAP_MS = 1000;
/** For this long a run keeps other groups from its slot, */
const HELD_MS = 2000;
/** and for this long its own. After that it may be stopped, to make room. */
const LONG_MS = 10_000;
const RUNS_PER_SLOT = 4;
const REVIEW_MS = 250;
const MAKES_ROOM = "makes room";

/**
 * Shares the processors among programs. The group with the fewest runs goes next, one more slot is kept for those known
 * to be cheap, and a run that takes long gives up its slot. So no chart, however slow or often used, holds up another.
 */
export class Slots {
  readonly #size: number;
  readonly #clock: Clock;
  readonly #waiting = new Set<Entry>();
  readonly #running = new Set<Entry>();
  readonly #lastMs = new LRUCache<string, number>({ maxSize: 1_000_000, sizeCalculation: (_, key) => key.length });
  #latestMs = 0;
  #cancelReview: (() => void) | undefined;

  constructor(size: number, clock: Clock) {
    this.#size = size;
    this.#clock = clock;
  }

  /** Whether those who wait do so for slow runs, and not just for many. */
  get isCongested(): boolean {
    return this.#latestMs > CHEAP_MS || [...this.#running].some((run) => this.#ageOf(run) > HELD_MS);
  }

  /** `work` must end soon after its signal aborts. It throws the reason of `signal` once that has. */
  async run<T>(claim: Claim, signal: AbortSignal, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    for (let isLong = false; ; isLong = true) {
      signal.throwIfAborted();
      const [entry, turn] = this.#enter(claim, isLong);
      const abort = (): void => {
        entry.stop.abort(signal.reason);
        entry.start();
      };
      signal.addEventListener("abort", abort);
      try {
        await turn;
        signal.throwIfAborted();
        const result = await work(entry.stop.signal);
        signal.throwIfAborted();
        this.#lastMs.set(claim.group, (this.#latestMs = this.#ageOf(entry)));
        if (!entry.stop.signal.aborted) return result;
      } finally {
        signal.removeEventListener("abort", abort);
        this.#waiting.delete(entry);
        if (this.#running.delete(entry)) this.#review();
      }
    }
  }

  #enter(claim: Claim, isLong: boolean): [Entry, Promise<void>] {
    const expectedMs = this.#lastMs.get(claim.group) ?? CHEAP_MS;
    const due = claim.continues ? -Infinity : this.#clock.now() + 20 * expectedMs;
    let start = (): void => {};
    const turn = new Promise<void>((resolve) => void (start = resolve));
    const isCheap = expectedMs < CHEAP_MS;
    const entry = { ...claim, due, isCheap, isLong, stop: new AbortController(), startedAt: 0, start };
    this.#waiting.add(entry);
    // The others have been looked at, and nothing has changed for them.
    this.#review([entry]);
    return [entry, turn];
  }

  #ageOf({ startedAt }: Entry): number {
    return this.#clock.now() - startedAt;
  }

  #review(candidates: Iterable<Entry> = this.#waiting): void {
    for (let next = this.#next(candidates); next; next = this.#next(candidates)) {
      if (this.#running.size >= this.#size * RUNS_PER_SLOT) {
        this.#makeRoom();
        break;
      }
      this.#waiting.delete(next);
      this.#running.add(next);
      next.startedAt = this.#clock.now();
      next.start();
    }
    if (this.#waiting.size === 0) {
      this.#cancelReview?.();
      this.#cancelReview = undefined;
    } else
      this.#cancelReview ??= this.#clock.after(REVIEW_MS, () => {
        this.#cancelReview = undefined;
        this.#review();
      });
  }

  #next(candidates: Iterable<Entry>): Entry | undefined {
    const runs = [...this.#running].map((run) => ({ ...run, age: this.#ageOf(run) }));
    const count = (is: (run: (typeof runs)[0]) => boolean): number => runs.reduce((sum, run) => sum + +is(run), 0);
    const [young, old] = [count(({ age }) => age < HELD_MS), count(({ age, isLong }) => isLong || age >= LONG_MS)];
    let best: { entry: Entry; rank: number } | undefined;
    for (const entry of young > this.#size ? [] : candidates) {
      if (!this.#waiting.has(entry) || (entry.isLong && old >= this.#size)) continue;
      const own = count(({ group }) => group === entry.group);
      const held = young + count(({ group, age }) => group === entry.group && age >= HELD_MS && age < LONG_MS);
      if (held >= this.#size + (entry.isCheap && own === 0 ? 1 : 0)) continue;
      // Nothing is stopped for a group that has its share.
      if (own > 0 && runs.length >= this.#size * RUNS_PER_SLOT) continue;
      const rank = own * (runs.length + 1) + count(({ repository }) => repository === entry.repository);
      if (!best || rank < best.rank || (rank === best.rank && entry.due < best.entry.due)) best = { entry, rank };
    }
    return best?.entry;
  }

  /** Stops the long run that has the least to lose. It starts again once few others are long, and then goes to its end. */
  #makeRoom(): void {
    const runs = [...this.#running];
    if (runs.some(({ stop }) => stop.signal.aborted)) return;
    runs.findLast((run) => run.repeatable && !run.isLong && this.#ageOf(run) >= LONG_MS)?.stop.abort(MAKES_ROOM);
  }
}
