import { type Json, TercetError } from "../../../model/index.ts";

/** The host wants no request before `retryAt`, in milliseconds since 1970. */
export class RateLimited extends TercetError {
  readonly retryAt: number;

  constructor(origin: string, retryAt: number) {
    super(`${origin} limits the rate of requests until ${new Date(retryAt).toISOString()}.`, {
      fix: "If this happens often, raise requeueAfterSeconds and add a webhook, or use a token with a higher limit.",
    });
    this.retryAt = retryAt;
  }
}

/** When a rate limit that is the cause of this error ends. */
export const rateLimitEnd = (error: unknown): number | undefined =>
  error instanceof RateLimited ? error.retryAt : error instanceof Error ? rateLimitEnd(error.cause) : undefined;

/** A 404. Hosts also give it for what the token may not see. */
export class NotFound extends TercetError {
  /** Not enumerable, so that no log prints what a host has echoed. */
  readonly #body: Json | undefined;

  constructor(message: string, body?: Json) {
    super(message, { fix: "Check the address and the names, and that the token may read them." });
    this.#body = body;
  }

  get body(): Json | undefined {
    return this.#body;
  }
}

/** For `catch`: nothing for a 404 that `means` accepts. */
export const ifNotFound =
  (means: (body: Json | undefined) => boolean = () => true) =>
  (error: unknown): undefined => {
    if (error instanceof NotFound && means(error.body)) return undefined;
    throw error;
  };
