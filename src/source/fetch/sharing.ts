const nothing = (): void => {};

/** Shares one call's outcome, failures too, among all who need it no fresher than its start. One call runs at a time. */
export class Freshest<T> {
  #latest: { startedAt: number; outcome: Promise<T> } | undefined;

  get(notBefore: number, call: () => Promise<T>): Promise<T> {
    const previous = this.#latest;
    if (previous && previous.startedAt >= notBefore) return previous.outcome;
    // Until it starts, it is fresh enough for everyone.
    const next = {
      startedAt: Number.POSITIVE_INFINITY,
      outcome: Promise.resolve(previous?.outcome.then(nothing, nothing)).then((): Promise<T> => {
        next.startedAt = Date.now();
        return call();
      }),
    };
    this.#latest = next;
    return next.outcome;
  }
}
