import { formatDuration } from "../../model/index.ts";
import { DeadlineError } from "../errors.ts";

/** The signal that ends one call: at its deadline, or with any of the outer signals. */
export class CallScope {
  readonly #server: string;
  readonly #outer: readonly AbortSignal[];
  readonly #settable: number | undefined;
  readonly #controller = new AbortController();
  readonly signal = this.#controller.signal;
  #timer: NodeJS.Timeout | undefined;
  #endsAt = Number.POSITIVE_INFINITY;

  /** `settable` is the deadline that the settings give, as against one that a caller has chosen. */
  constructor(server: string, timeoutMs: number, outer: readonly AbortSignal[], settable?: number) {
    this.#settable = settable;
    this.#server = server;
    this.#outer = outer;
    for (const signal of outer) signal.throwIfAborted();
    for (const signal of outer) signal.addEventListener("abort", this.abort);
    this.allow(timeoutMs);
  }

  readonly abort = (): void => this.#controller.abort(this.#outer.find(({ aborted }) => aborted)?.reason);

  /** Replaces the deadline, or lifts it. */
  allow(ms: number | undefined): void {
    clearTimeout(this.#timer);
    this.#timer = ms === undefined ? undefined : setTimeout(() => this.#expire(ms), ms);
    this.#endsAt = Date.now() + (ms ?? Number.POSITIVE_INFINITY);
  }

  get msLeft(): number {
    return this.#endsAt - Date.now();
  }

  /** Starts the allowed time again. */
  extend(): void {
    this.#timer?.refresh();
  }

  release(): void {
    this.allow(undefined);
    for (const signal of this.#outer) signal.removeEventListener("abort", this.abort);
  }

  #expire(ms: number): void {
    const advice = ms === this.#settable ? " To wait longer, set tercet.limits.requestSeconds in argocd-cm." : "";
    this.#controller.abort(
      new DeadlineError(`The cluster at ${this.#server} did not answer in ${formatDuration(ms)}.${advice}`),
    );
  }
}
