import type { TaskOutcome } from "./stored/results.ts";
import type { Wait } from "./stored/waits.ts";
import type { SyncPhase, Task } from "./public.ts";

/** One task of a sync, as people see it. */
export interface TaskView extends Task {
  /** What was done. For an object that is kept, it is known beforehand. */
  readonly outcome?: TaskOutcome;
  /** Why the sync is waiting for it just now. */
  readonly waitsFor?: string;
  /** In a preview, for an object that is kept, and that a sync which selects it would prune: what is not known about it. */
  readonly uncertainty?: string;
}

export interface WaveView {
  readonly phase: SyncPhase;
  /** Absent where only an operation's stored results are known. */
  readonly wave?: number;
  readonly tasks: readonly TaskView[];
}

/** A sync's plan, and how far it has come. */
export interface SyncView {
  /** From 0. */
  readonly attempt: number;
  /** In the order that they run. SyncFail hooks come last, and run only after a failure. */
  readonly waves: readonly WaveView[];
  /** What it waits for and why, or how it ended. */
  readonly message: string;
  readonly wait?: Wait;
  /** While it waits for a retry: when that starts, in milliseconds since 1970. */
  readonly retryAt?: number;
  /** The latest attempts that failed and were retried. A start is absent where another process saw it. */
  readonly attempts?: readonly {
    readonly attempt: number;
    readonly startedAt?: string;
    readonly finishedAt: string;
    readonly message: string;
  }[];
}
