import {
  type Operation,
  type PlannedResource,
  type ResourceResult,
  type TaskOutcome,
  type TaskView,
  type WaveView,
  withPod,
  writeOutcome,
} from "../../model/index.ts";
import {
  awaited,
  type PlacedTask,
  type Plan,
  type Progress,
  type Task,
  type TaskBlocker,
  type TaskResult,
  tasksOf,
  toResults,
  wavesOf,
} from "../../sync/index.ts";
import type { Comparison } from "../compare/comparison.ts";
import type { Context } from "../context.ts";
import { rehearsedReports } from "./rehearsal.ts";
import { sealOf } from "./review.ts";
import { Run } from "./run.ts";

import { overPruneLimit, planFor } from "./work.ts";

function actionOf(run: Run, task: Task): Exclude<TaskView["action"], "keep"> {
  if (task.action !== "apply") return task.action;
  const target = run.targetOf(task);
  return target?.status === "Synced" ? "none" : target?.live ? "update" : "create";
}

/** A plan's tasks, and how far each has come. */
export function placedTasks(
  run: Run,
  plan: Plan,
  progress: Progress,
  awaitsLastWave = false,
  blockedBy: readonly TaskBlocker[] = [],
): PlacedTask[] {
  const waitedFor = new Set(awaited(plan, progress, awaitsLastWave));
  const reasons = new Map(blockedBy.map((each) => [each.task.id, withPod(each)]));
  return tasksOf(plan).map((task) => ({
    ...task,
    action: actionOf(run, task),
    result: progress.get(task.id),
    isAwaited: waitedFor.has(task),
    waitsFor: reasons.get(task.id),
  }));
}

const OUTCOMES = {
  create: "created",
  update: "configured",
  none: "unchanged",
  hook: "created",
  prune: "pruned",
} as const;

/** What a dry run stores as its result. */
export function previewOf(run: Run, { waves }: Plan): ResourceResult[] {
  const preview = (task: Task): TaskResult => {
    const [action, { protection }] = [actionOf(run, task), task];
    const outcome: TaskOutcome =
      protection?.kind === "keep" ? { ...protection, kind: "kept" } : { kind: OUTCOMES[action] };
    const words = action === "hook" ? "run" : writeOutcome(outcome);
    const would = outcome.kind === "kept" || action === "none" ? "" : "would be ";
    return { task, state: "succeeded", outcome, message: `${would}${words} (dry run)` };
  };
  return toResults(new Map(waves.flatMap(({ batches }) => batches.flat()).map((task) => [task.id, preview(task)])));
}

/** For asking what a sync would do. It waits for nothing. */
export const previewRun = (context: Context, comparison: Comparison): Run =>
  new Run(context, comparison, {
    attemptId: "preview",
    force: false,
    automated: false,
    deletion: "prune",
    signal: AbortSignal.abort(),
  });

interface SyncPreview {
  readonly waves: WaveView[];
  readonly confirmation?: string;
  /** In `operation.info`, it lets the operation start only on this plan. Its value is the plan's digest. */
  readonly seal: () => { name: string; value: string };
  /** Each object's report, after a rehearsal of the updates. */
  readonly reports: () => Promise<PlannedResource[]>;
}

/** The plan that an operation would follow now. It throws `Refused` where the operation would not start. */
export function previewSync(context: Context, comparison: Comparison, operation: Operation): SyncPreview {
  const overLimit = overPruneLimit(context, comparison, operation);
  const request = { operation, startedAt: context.clock.now(), progress: new Map(), confirmed: Boolean(overLimit) };
  const plan = planFor(context, comparison, request);
  const run = previewRun(context, comparison);
  const isGuarded = tasksOf(plan).some(({ protection }) => protection?.kind === "confirm");
  return {
    waves: wavesOf(placedTasks(run, plan, new Map())),
    confirmation: overLimit ?? (isGuarded ? "An object to prune has Prune=confirm." : undefined),
    seal: () => sealOf({ context, comparison }, operation),
    reports: () => rehearsedReports(run, tasksOf(plan)),
  };
}
