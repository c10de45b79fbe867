// How much of the container's memory the work on large inputs may take.
import { totalmem } from "node:os";
import { getHeapStatistics } from "node:v8";
import { TercetError } from "../../model/index.ts";

export interface MemoryShares {
  /** For the objects of large applications, while they are compared or synced. */
  readonly objects: number;
  /** For the last comparisons of those, which make the next ones cheap. */
  readonly comparisons: number;
  /** For all programs that render or parse at the same time. */
  readonly programs: number;
  /** For large files, while they are on their way to those. */
  readonly files: number;
  /** For each of the caches. */
  readonly cache: number;
}

const MiB = 1024 * 1024;

/** V8's own limit includes the young generation, which is up to 192 MiB in Node 24 and holds nothing for long. */
function oldSpaceLimit(): number {
  const flags = [process.env.NODE_OPTIONS, ...process.execArgv].join(" ");
  const given = [...flags.matchAll(/--max[-_]old[-_]space[-_]size=(\d+)/g)].at(-1)?.[1];
  return Math.min(getHeapStatistics().heap_size_limit, Number(given) * MiB || Infinity);
}

export function memoryShares(): MemoryShares {
  const container = Math.min(process.constrainedMemory() || Infinity, totalmem());
  const heap = Math.min(oldSpaceLimit(), container / 2);
  return {
    objects: heap * 0.6,
    comparisons: Math.min(heap / 4, 256 * MiB),
    programs: container * 0.5,
    files: container / 8,
    cache: Math.min(heap / 16, 128 * MiB),
  };
}

export const inMiB = (bytes: number): string => `${Math.ceil(bytes / MiB).toLocaleString("en")} MiB`;

/** `what` reads like "helm takes more". */
export const noRoom = (what: string, share: number): TercetError =>
  new TercetError(`${what} than the ${inMiB(share)} of memory that Tercet can spare for that.`, {
    fix: "Split the application, or give Tercet more memory: its container's limit, and --max-old-space-size in NODE_OPTIONS if that is set.",
  });

interface Request {
  readonly owner: unknown;
  readonly bytes: number;
  grant(): void;
}

/** Lets work begin while its sum fits, in the order of asking. What fits does not wait for what does not. */
export class MemoryBudget {
  readonly #total: number;
  readonly #held = new Map<unknown, { bytes: number; holds: number }>();
  readonly #waiting = new Set<Request>();

  constructor(total: number) {
    this.#total = total;
  }

  /** Gives the function that releases it. An owner's holds count once, so that it never waits for itself. */
  hold(owner: unknown, bytes: number, signal: AbortSignal): Promise<() => void> {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const abort = (): void => {
        this.#waiting.delete(request);
        reject(signal.reason);
        this.#admit();
      };
      const grant = (): void => {
        signal.removeEventListener("abort", abort);
        resolve(this.#take(owner, bytes));
      };
      const request = { owner, bytes, grant };
      signal.addEventListener("abort", abort);
      this.#waiting.add(request);
      this.#admit();
    });
  }

  #take(owner: unknown, bytes: number): () => void {
    const held = this.#held.get(owner) ?? { bytes, holds: 0 };
    this.#held.set(owner, Object.assign(held, { bytes: Math.max(held.bytes, bytes), holds: held.holds + 1 }));
    return () => {
      if (--held.holds === 0) this.#held.delete(owner);
      this.#admit();
    };
  }

  #admit(): void {
    for (const request of this.#waiting) {
      const used = [...this.#held.values()].reduce((sum, { bytes }) => sum + bytes, 0);
      const fits = used === 0 || used + request.bytes <= this.#total;
      if (!fits && !this.#held.has(request.owner)) continue;
      this.#waiting.delete(request);
      request.grant();
    }
  }
}
