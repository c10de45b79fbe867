import type { PlanView, RevisionMetadata, Why, WhyStep } from "../api/index.ts";
import {
  type Application,
  type DiffReport,
  keyOfStatus,
  managedIn,
  type ObjectKey,
  type ResourceStatus,
  type TaskView,
  wasEndedByFreeze,
  type WaveView,
} from "../model/index.ts";

/** What the cluster says of the object that is to blame. */
export interface Evidence {
  readonly pod?: { readonly key: ObjectKey; readonly trouble: string; readonly log: string };
  readonly event?: { readonly object: ObjectKey; readonly reason: string; readonly message: string };
}

/** The Application alone gives an answer, and each further fact makes it more exact. All are already masked. */
export interface Facts {
  readonly application: Application;
  readonly homeNamespace?: string;
  /** The Secret of its cluster has `skip-reconcile`. */
  readonly onPausedCluster?: boolean;
  readonly plan?: PlanView;
  readonly commit?: RevisionMetadata;
  readonly diff?: DiffReport;
  /** For one that a set generates. */
  readonly origin?: WhyStep;
  /** About `suspectOf`'s object. */
  readonly evidence?: Evidence;
}

export type Answer = Omit<Why, "application">;

export const conditionOf = ({ application }: Facts, type: string): string | undefined =>
  application.status?.conditions?.find((condition) => condition.type === type)?.message;

/** A failed sync is history once the application is in sync, unless the controller still reports it. */
export function failureMatters(facts: Facts): boolean {
  const { operationState: last, sync } = facts.application.status ?? {};
  if (!last || !["Failed", "Error"].includes(last.phase) || last.operation.sync?.dryRun) return false;
  if (wasEndedByFreeze(facts.application)) return false;
  const { revision, revisions } = last.syncResult ?? {};
  const isOfThisRevision =
    !last.syncResult || String(revisions ?? revision) === String(sync?.revisions ?? sync?.revision);
  const hookFailed = last.syncResult?.resources?.some(({ hookType, hookPhase }) => hookType && hookPhase === "Failed");
  return (
    isOfThisRevision && (sync?.status !== "Synced" || Boolean(hookFailed) || Boolean(conditionOf(facts, "SyncError")))
  );
}

/** The task that failed, or else the one that the running sync waits for. */
export function blockingTask(facts: Facts): { wave: WaveView; task: TaskView } | undefined {
  if (facts.plan?.phase !== "Running" && !failureMatters(facts)) return undefined;
  const all = facts.plan?.waves.flatMap((wave) => wave.tasks.map((task) => ({ wave, task }))) ?? [];
  const waiting = all.filter(({ task }) => task.state === "waiting");
  return all.find(({ task }) => task.state === "failed") ?? waiting.find(({ task }) => task.waitsFor) ?? waiting[0];
}

/** The listed object that gives the application its health. */
export function unhealthyResource({ application: { status } }: Facts): ResourceStatus | undefined {
  const health = status?.health?.status;
  return health === "Healthy" ? undefined : managedIn(status).find((each) => health && each.health?.status === health);
}

/** The object whose pods and events may tell why. */
export function suspectOf(facts: Facts): ObjectKey | undefined {
  const found = blockingTask(facts)?.task ?? unhealthyResource(facts);
  return found && keyOfStatus(found);
}
