import type { Health } from "../health/index.ts";
import {
  type ObjectKey,
  readResult,
  type ResourceResult,
  type SyncPhase,
  type TaskOutcome,
  writeResult,
} from "../model/index.ts";
import { shownImages } from "./images.ts";
import { type Plan, type Task, taskId, tasksOf } from "./plan.ts";

/** How far one task has come. */
export interface TaskResult {
  readonly task: Pick<Task, "id" | "action" | "phase" | "key" | "version" | "ownWave"> &
    /** A task that was read back after a restart has no object, only its images. */
    Partial<Pick<Task, "object"> & Pick<ResourceResult, "images">>;
  /**
   * `due` has not started, and is noted so that a restart still knows of it. `clearing` waits for an older object to
   * go, after which the task is due again.
   */
  readonly state: "due" | "clearing" | "running" | "succeeded" | "failed";
  readonly outcome?: TaskOutcome;
  /** Why it failed, or whatever else says more than the outcome. */
  readonly message?: string;
  /** While `clearing`: the prunes that stand in its way, where it is no object of its own name. */
  readonly behind?: readonly Task[];
  /** Of the object that was written or deleted. */
  readonly uid?: string;
  readonly generation?: number;
  /** When its spec was changed, or its deletion asked for. */
  readonly changedAt?: number;
  /** A finished hook: whether its finalizer is off, and whether its delete policy has been carried out. */
  readonly tidied?: "released" | "removed";
}

export type Progress = ReadonlyMap<string, TaskResult>;

/** A task's object as the cluster has it now. */
export interface Observation {
  readonly uid: string | undefined;
  readonly generation: number | undefined;
  readonly deleting: boolean;
  readonly finalizers: readonly string[];
  readonly health: Health | undefined;
  /** Whether the status speaks of this generation. */
  readonly lag: "current" | "stale" | "unknown";
}

export const isFinished = ({ state }: TaskResult): boolean => state === "succeeded" || state === "failed";
export const hasStarted = (result: TaskResult | undefined): result is TaskResult =>
  result !== undefined && result.state !== "due";

export const due = (task: TaskResult["task"]): TaskResult => ({ task, state: "due" });
export const pruned = (task: TaskResult["task"]): TaskResult => ({
  task,
  state: "succeeded",
  outcome: { kind: "pruned" },
});

const HOOK_PHASES = { running: "Running", succeeded: "Succeeded", failed: "Failed" } as const;

/** Progress as `syncResult.resources` stores it. What a restart cannot work out again comes first, ahead of any cap. */
export function toResults(progress: Progress): ResourceResult[] {
  const urgency = ({ task, state }: TaskResult): number =>
    task.action === "hook" || state === "failed" ? 0 : task.action === "prune" ? 1 : 2;
  return [...progress.values()]
    .sort((a, b) => urgency(a) - urgency(b))
    .map(({ task: { key, version, phase, action, ownWave, object, images: known }, state, outcome, message }) => {
      const images = known ?? (action === "prune" ? [] : [...new Set(shownImages(object))]);
      const unstarted = state === "due" || state === "clearing";
      return {
        ...key,
        version,
        ...writeResult(unstarted ? { action, ownWave } : { action, ownWave, outcome, message }),
        hookType: action === "hook" ? phase : undefined,
        hookPhase: unstarted ? undefined : HOOK_PHASES[state],
        syncPhase: phase,
        ...(images.length > 0 && { images }),
      };
    });
}

function stateOf({ hookPhase }: ResourceResult): TaskResult["state"] {
  if (!hookPhase) return "due";
  return hookPhase === "Succeeded" ? "succeeded" : hookPhase === "Running" ? "running" : "failed";
}

/** The progress that stored results stand for. The time of their writes is lost, so they count as made `now`. */
export function fromResults(results: readonly ResourceResult[], now: number): Map<string, TaskResult> {
  const entries = results.map((result): [string, TaskResult] => {
    const { group, kind, namespace, name, version, hookType } = result;
    const key: ObjectKey = { group, kind, namespace, name };
    const phase = (result.syncPhase ?? "Sync") as SyncPhase;
    const { action, ownWave, outcome, message } = readResult(result);
    // A hoisted Namespace or CRD keeps the id of its own phase.
    const id = taskId(hookType ? phase : "Sync", key);
    const task = { id, action, phase, key, version, ownWave, ...(result.images && { images: result.images }) } as const;
    return [id, { task, state: stateOf(result), outcome, message, changedAt: now }];
  });
  return new Map(entries);
}

/** The prunes from before a restart that a new plan lacks, because their objects are gone. */
export function prunedMeanwhile(plan: Plan, progress: Progress): TaskResult[] {
  const planned = new Set(tasksOf(plan).map(({ id }) => id));
  return [...progress.values()]
    .filter((result) => result.task.action === "prune" && !isFinished(result) && !planned.has(result.task.id))
    .map(({ task }) => pruned(task));
}

export const runningHooks = (progress: Progress): ObjectKey[] =>
  [...progress.values()].flatMap(({ task, state }) => (task.action === "hook" && state === "running" ? task.key : []));
