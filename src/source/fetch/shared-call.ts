import { ownTurn } from "../../platform/index.ts";

const nothing = (): void => {};

/** Shares one call's outcome, failures too, among all who need it no fresher than its start. One call runs at a time. */
export class SharedCall<T> {
  #latest: { startedAt: number; result: Promise<T>; isOver?: boolean } | undefined;

  get(notBefore: number, call: () => Promise<T>): Promise<T> {
    const previous = this.#latest;
    // Thousands may be waiting, and go on one by one.
    if (previous && previous.startedAt >= notBefore)
      return previous.isOver ? previous.result : previous.result.finally(ownTurn);
    // Until it starts, it is fresh enough for everyone.
    const next = {
      startedAt: Number.POSITIVE_INFINITY,
      isOver: false,
      result: Promise.resolve(previous?.result.then(nothing, nothing)).then((): Promise<T> => {
        next.startedAt = Date.now();
        return call().finally(() => (next.isOver = true));
      }),
    };
    this.#latest = next;
    return next.result;
  }
}
