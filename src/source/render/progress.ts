import type { RenderWait } from "../../model/index.ts";

/** A render was given up, as its caller asked. That says nothing about the source, so it is no TercetError. */
export class Dropped extends Error {
  constructor() {
    super("The render is no longer wanted.");
  }
}

/** Lets the caller of a render look into it while it runs. */
export class RenderProgress {
  readonly #steps = new Set<() => RenderWait | undefined>();
  /** Whether the sources, as of `notBefore`, differ in something that it has read. `Sources` sets it. */
  isOutdated: (notBefore: number) => Promise<boolean> = async () => false;

  get wait(): RenderWait | undefined {
    return [...this.#steps].map((step) => step()).findLast(Boolean);
  }

  async during<T>(step: () => RenderWait | undefined, work: Promise<T>): Promise<T> {
    this.#steps.add(step);
    try {
      return await work;
    } finally {
      this.#steps.delete(step);
    }
  }
}

/** Stops waiting once the signal aborts. The work may be others' too, so it goes on unless it heeds the signal itself. */
export function unlessAborted<T>(signal: AbortSignal, work: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener("abort", abort);
    void work.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}
