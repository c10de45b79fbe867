import type { ObjectKey, PlanView, Reviewed, SyncRequest, TaskView } from "../api/types.ts";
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

/** The plan's warnings, less those about objects that are not selected. */
export function narrowed(plan: PlanView, selection?: ReadonlySet<string>): PlanView {
  if (!selection) return plan;
  const isSelected = (key: ObjectKey): boolean => selection.has(objectId(key));
  const prunesParent = prunesOf(chosenTasks(plan, selection)).some(({ group }) => group === "argoproj.io");
  return {
    ...plan,
    failures: plan.failures?.filter(isSelected),
    replaced: plan.replaced?.filter(isSelected),
    children: prunesParent ? plan.children : undefined,
  };
}

/** What ties a request to the plan that was shown. Without it, the server would sync whatever it finds. */
export function reviewedOf(plan: PlanView | undefined): Reviewed {
  if (!plan?.digest) throw new Error("There is no plan to go by.");
  return { revisions: plan.revisions ?? [], digest: plan.digest };
}

/** To the API, an empty list of resources means all of them, so a selection of nothing is refused here. */
export function syncRequest(plan: PlanView | undefined, prune: boolean, selection?: ReadonlySet<string>): SyncRequest {
  const reviewed = reviewedOf(plan);
  if (!plan || !selection) return { prune, reviewed };
  const resources = chosenTasks(plan, selection).map(({ group, kind, namespace, name }) => ({
    group,
    kind,
    namespace,
    name,
  }));
  if (resources.length === 0) throw new Error("None of the selected objects is in the plan.");
  return { prune, resources, reviewed };
}
