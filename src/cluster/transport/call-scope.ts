import { formatDuration } from "../../model/index.ts";
import { DeadlineError } from "../errors.ts";
import { Endpoint } from "./endpoint.ts";

/** The signal that ends one call: at its deadline, with the caller's signal, or when the client is closed. */
export class CallScope {
  readonly #endpoint: Endpoint;
  readonly #outer: readonly AbortSignal[];
  /** The deadline that the settings give, as against one that a caller has chosen. */
  readonly #settable: number;
  readonly #controller = new AbortController();
  readonly signal = this.#controller.signal;
  #timer: NodeJS.Timeout | undefined;
  #endsAt = Number.POSITIVE_INFINITY;

  constructor(endpoint: Endpoint, call: { timeoutMs?: number; signal?: AbortSignal }) {
    this.#endpoint = endpoint;
    this.#settable = endpoint.limits.requestMs;
    this.#outer = call.signal ? [endpoint.closed, call.signal] : [endpoint.closed];
    for (const signal of this.#outer) signal.throwIfAborted();
    for (const signal of this.#outer) signal.addEventListener("abort", this.abort);
    this.allow(call.timeoutMs ?? this.#settable);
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
    const message = `The cluster at ${this.#endpoint.server} did not answer in ${formatDuration(ms)}.${advice}`;
    this.#controller.abort(new DeadlineError(message));
  }
}
