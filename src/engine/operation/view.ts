import type { ResourceResult, TaskView, WaveView } from "../../model/index.ts";
import {
  awaited,
  type TaskBlocker,
  type Plan,
  type Progress,
  type Task,
  type TaskResult,
  toResults,
} from "../../sync/index.ts";
import type { Run } from "./run.ts";

function actionOf(run: Run, task: Task): TaskView["action"] {
  if (task.action === "hook") return "hook";
  if (task.action === "prune") return task.protection?.kind === "keep" ? "keep" : "prune";
  const target = run.targetOf(task);
  return target?.status === "Synced" ? "none" : target?.live ? "update" : "create";
}

const whyKept = ({ protection }: Task): string | undefined =>
  protection?.kind === "keep"
    ? `not pruned: ${protection.why}`
    : protection?.kind === "hold"
      ? protection.why
      : undefined;

export function shownState(state: TaskResult["state"], isAwaited: boolean): TaskView["state"] {
  if (state === "clearing" || state === "running") return isAwaited ? "waiting" : "written";
  return state === "due" ? "pending" : state;
}

/** A plan and its progress, as people see them. */
export function wavesOf(
  run: Run,
  plan: Plan,
  progress: Progress,
  awaitsLastWave: boolean,
  blockedBy: readonly TaskBlocker[] = [],
): WaveView[] {
  const waitedFor = new Set(awaited(plan, progress, awaitsLastWave));
  const reasons = new Map(blockedBy.map(({ task, why }) => [task.id, why]));
  const viewOf = (task: Task): TaskView => {
    const result = progress.get(task.id);
    return {
      ...task.key,
      action: actionOf(run, task),
      state: shownState(result?.state ?? "due", waitedFor.has(task)),
      waitsFor: reasons.get(task.id),
      message: reasons.get(task.id) ?? (result?.state === "due" ? undefined : result?.message) ?? whyKept(task),
    };
  };
  return [...plan.waves, ...(plan.onFailure ? [plan.onFailure] : [])].map(({ phase, number, batches }) => ({
    phase,
    wave: number,
    tasks: batches.flat().map(viewOf),
  }));
}

const WOULD = {
  create: "would be created",
  update: "would be configured",
  none: "unchanged",
  hook: "would be run",
  prune: "would be pruned",
};

/** What a dry run stores as its result. */
export function previewOf(run: Run, { waves }: Plan): ResourceResult[] {
  const preview = (task: Task): TaskResult => {
    const action = actionOf(run, task);
    const status = action === "keep" ? "PruneSkipped" : action === "prune" ? "Pruned" : "Synced";
    const message = action === "keep" ? whyKept(task) : WOULD[action];
    return { task, state: "succeeded", status, message: `${message} (dry run)` };
  };
  return toResults(new Map(waves.flatMap(({ batches }) => batches.flat()).map((task) => [task.id, preview(task)])));
}
