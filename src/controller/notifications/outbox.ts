import { Undelivered } from "../../delivery/index.ts";
import { messageOf } from "../../model/index.ts";
import { type Clock, jitteredBackoff } from "../../platform/index.ts";

const RETRY_MS = { first: 1000, longest: 300_000 };
const KEPT_MS = 24 * 3_600_000;
const MOST_WAITING = 50;
/** After so many failures a message no longer keeps later ones back: the fault may be its own. */
const PATIENCE = 3;

export interface Waiting<T> {
  readonly item: T;
  readonly since: number;
  failures: number;
  /** `mayPass` is false where someone must change something first. */
  fault?: { readonly message: string; readonly mayPass: boolean };
}

export interface OutboxWork<T> {
  send(item: T): Promise<void>;
  /** A message has waited too long, or too many have come after it. */
  onLost(item: T): void;
  /** An attempt has ended. */
  onChange(): void;
}

/** The messages about one Application to one recipient. They go in order, and one that fails is tried again. */
export class Outbox<T> {
  readonly #waiting = new Map<string, Waiting<T>>();
  readonly #clock: Clock;
  readonly #work: OutboxWork<T>;
  #cancel: (() => void) | undefined;
  #isSending = false;
  #isWoken = false;
  #rounds = 0;

  constructor(clock: Clock, work: OutboxWork<T>) {
    this.#clock = clock;
    this.#work = work;
  }

  get waiting(): Waiting<T>[] {
    return [...this.#waiting.values()];
  }

  get isIdle(): boolean {
    return !this.#isSending && this.#waiting.size === 0;
  }

  add(key: string, item: T): void {
    if (this.#waiting.has(key)) return;
    this.#waiting.set(key, { item, since: this.#clock.now(), failures: 0 });
    this.#lose((_entry, index, all) => index < all.length - MOST_WAITING);
    this.wake();
  }

  /** Withdraws the messages that fail the test. */
  keep(test: (entry: Waiting<T>) => boolean): void {
    for (const [key, entry] of this.#waiting) if (!test(entry)) this.#waiting.delete(key);
    if (this.#waiting.size === 0) this.#cancel?.();
  }

  /** Tries now what would have waited. */
  wake(): void {
    this.#isWoken = true;
    if (!this.#isSending) void this.#run();
  }

  #lose(test: (entry: Waiting<T>, index: number, all: Waiting<T>[]) => boolean): void {
    const lost = this.waiting.filter(test);
    this.keep((entry) => !lost.includes(entry));
    for (const { item } of lost) this.#work.onLost(item);
  }

  async #run(): Promise<void> {
    this.#cancel?.();
    this.#isSending = true;
    let pauseMs = 0;
    while (this.#isWoken) {
      this.#isWoken = false;
      pauseMs = await this.#round();
    }
    this.#isSending = false;
    this.#lose(({ since }) => this.#clock.now() - since > KEPT_MS);
    this.#rounds = this.#waiting.size > 0 ? this.#rounds + 1 : 0;
    const waitMs = Math.max(pauseMs, jitteredBackoff(this.#rounds, RETRY_MS.first, RETRY_MS.longest));
    if (this.#waiting.size > 0) this.#cancel = this.#clock.after(waitMs, () => this.wake());
    this.#work.onChange();
  }

  /** Gives the pause that the service has asked for. */
  async #round(): Promise<number> {
    for (const [key, entry] of this.#waiting) {
      try {
        await this.#work.send(entry.item);
        this.#waiting.delete(key);
      } catch (error) {
        const mayPass = error instanceof Undelivered;
        entry.failures++;
        entry.fault = { message: messageOf(error), mayPass };
        if (mayPass && (error.pauseMs > 0 || entry.failures <= PATIENCE)) return error.pauseMs;
      }
    }
    return 0;
  }
}
