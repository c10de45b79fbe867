import type { PlanView, SyncRequest, TaskView } from "../api/types.ts";
import { objectId } from "../text/objects.ts";

export const tasksOf = ({ waves }: PlanView): TaskView[] => waves.flatMap(({ tasks }) => tasks);

/** Selecting an object settles the uncertainty that keeps it. */
export const asSelected = (task: TaskView): TaskView =>
  task.uncertainty ? { ...task, action: "prune", message: task.uncertainty } : task;

/** The tasks that a sync carries out. A selective one runs no hooks. */
export const chosenTasks = (plan: PlanView, selection?: ReadonlySet<string>): TaskView[] =>
  selection
    ? tasksOf(plan)
        .filter((task) => task.action !== "hook" && selection.has(objectId(task)))
        .map(asSelected)
    : tasksOf(plan);

export const prunesOf = (tasks: readonly TaskView[]): TaskView[] => tasks.filter(({ action }) => action === "prune");

/** Whether a later preview is still what the user agreed to: the same revisions, and no further deletion. */
export function isAsAgreed(agreed: PlanView, latest: PlanView, selection?: ReadonlySet<string>): boolean {
  const prunes = new Set(prunesOf(chosenTasks(agreed, selection)).map(objectId));
  return (
    String(agreed.revisions) === String(latest.revisions) &&
    prunesOf(chosenTasks(latest, selection)).every((task) => prunes.has(objectId(task)))
  );
}

/** To the API, an empty list of resources means all of them, so a selection of nothing is refused here. */
export function syncRequest(plan: PlanView, prune: boolean, selection?: ReadonlySet<string>): SyncRequest {
  if (!selection) return { prune };
  const resources = chosenTasks(plan, selection).map(({ group, kind, namespace, name }) => ({
    group,
    kind,
    namespace,
    name,
  }));
  if (resources.length === 0) throw new Error("None of the selected objects is in the plan.");
  return { prune, resources };
}
