const nothing = (): void => {};

/** Shares one call's outcome, failures too, among all who need it no fresher than its start. One call runs at a time. */
export class SharedCall<T> {
  #latest: { startedAt: number; result: Promise<T> } | undefined;

  get(notBefore: number, call: () => Promise<T>): Promise<T> {
    const previous = this.#latest;
    if (previous && previous.startedAt >= notBefore) return previous.result;
    // Until it starts, it is fresh enough for everyone.
    const next = {
      startedAt: Number.POSITIVE_INFINITY,
      result: Promise.resolve(previous?.result.then(nothing, nothing)).then((): Promise<T> => {
        next.startedAt = Date.now();
        return call();
      }),
    };
    this.#latest = next;
    return next.result;
  }
}
