import {
  type Application,
  applicationOptions,
  type ClosedWindow,
  type OperationState,
  setting,
  type Settings,
  type SyncView,
} from "../../model/index.ts";
import type { Clock } from "../../platform/index.ts";
import type { Pinned } from "../../sync/index.ts";
import type { Prepared } from "../compare/comparison.ts";
import type { Activity, Approval } from "./execution.ts";

/** As the reason of an abort, it ends the operation for good. Any other reason leaves it to be resumed. */
export class Termination extends Error {
  /** The hooks that run are let go of, and not deleted. */
  readonly leavesHooks: boolean;

  constructor(message: string, { leavesHooks = false } = {}) {
    super(message);
    this.leavesHooks = leavesHooks;
  }
}

/** A closed sync window. */
export interface Hold {
  readonly window: ClosedWindow;
  /** Resolves when it may have opened, or when the signal aborts. */
  changed(signal: AbortSignal): Promise<void>;
}

/** Where an operation runs: in the CLI, or in the controller. */
export interface OperationHost {
  /** Unique to the operation, and the same after a restart. */
  readonly id: string;
  /** Argo CD began the operation, so the hooks that it has started lack the id. */
  readonly inherited?: boolean;
  readonly application: Application;
  readonly clock: Clock;
  readonly signal: AbortSignal;
  readonly timeoutMs?: number;
  /** Whether the sync ends only once its last wave is Healthy too. */
  readonly awaitsLastWave: boolean;
  readonly approval: Approval;
  /** Asked before every step that writes. */
  hold?(): Hold | undefined;
  prepare(pinned: Pinned, signal?: AbortSignal): Promise<Prepared>;
  /** Stores the state for good. */
  save(state: OperationState): Promise<void>;
  /** Tells of progress. The functions give the latest state, and cost nothing until they are called. */
  onProgress(progress: OperationProgress): void;
}

export interface OperationProgress {
  readonly activity: Activity;
  state(): OperationState;
  view(): SyncView;
}

/** The application's own limit on a sync's duration, or else the one for all. */
export const syncTimeoutOf = (application: Application, { data }: Settings): number | undefined =>
  applicationOptions(application).syncTimeoutMs ??
  (setting(data, "controller.sync.timeout.seconds") * 1000 || undefined);
