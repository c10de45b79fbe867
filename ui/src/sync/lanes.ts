import type { PlanView, TaskView, WaveView } from "../api/types.ts";

const PLANNED = { create: "create", update: "update", hook: "run", prune: "prune", keep: "keep", none: "unchanged" };
const DONE = {
  create: "created",
  update: "updated",
  hook: "started",
  prune: "pruned",
  keep: "kept",
  none: "unchanged",
};

/** How far a task has come, in a few words. */
export function taskNote({ action, state, message, waitsFor }: TaskView): string {
  if (state === "failed") return `failed: ${message ?? ""}`;
  if (waitsFor) return `waiting: ${waitsFor}`;
  if (action === "keep") return message ?? "not pruned";
  if (state === "pending") return action === "none" ? PLANNED.none : `to ${PLANNED[action]}`;
  return action === "hook" && state === "succeeded" ? "succeeded" : DONE[action];
}

const isDone = ({ state }: TaskView): boolean => state === "succeeded" || state === "written";

/** An object in sync is worth a line only while it holds the sync up. */
const isQuiet = ({ action, state, waitsFor }: TaskView): boolean =>
  action === "none" && state !== "failed" && !waitsFor;

export interface Lane extends WaveView {
  readonly state: "pending" | "waiting" | "succeeded" | "failed";
  readonly done: number;
  readonly total: number;
  readonly unchanged: number;
}

function laneOf({ tasks, ...wave }: WaveView): Lane {
  const done = tasks.filter(isDone).length;
  const some = (wanted: TaskView["state"]): boolean => tasks.some(({ state }) => state === wanted);
  const urgency = ({ state, waitsFor }: TaskView): number => (state === "failed" ? 0 : waitsFor ? 1 : 2);
  const shown = tasks.filter((task) => !isQuiet(task)).sort((a, b) => urgency(a) - urgency(b));
  const underWay = done > 0 || some("waiting") ? "waiting" : "pending";
  const state = some("failed") ? "failed" : done === tasks.length ? "succeeded" : underWay;
  return { ...wave, tasks: shown, state, done, total: tasks.length, unchanged: tasks.length - shown.length };
}

/** A lane for each wave, with what blocks it first. SyncFail hooks appear once they run. */
export const lanesOf = ({ waves }: PlanView): Lane[] =>
  waves.map(laneOf).filter(({ phase, state }) => phase !== "SyncFail" || state !== "pending");
