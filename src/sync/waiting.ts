import { DELETING } from "../model/index.ts";
import { type Plan, type Task, taskId, tasksOf } from "./plan.ts";
import { due, hasStarted, isFinished, type Observation, type Progress, type TaskResult } from "./progress.ts";
import { type Readiness, readinessOf } from "./readiness.ts";

/** A prune in the last wave is waited for only this long: a finalizer may hold the object for ever. */
const LAST_PRUNE_MS = 30_000;

export interface TaskBlocker {
  readonly task: Task;
  readonly pod?: string;
  readonly why: string;
}

export interface Observations {
  /** The objects of the tasks that `observed` names. */
  readonly live: ReadonlyMap<string, Observation | undefined>;
  readonly now: number;
  readonly deletionApproved: boolean;
  /** Whether the last wave, too, must become Healthy. */
  readonly awaitsLastWave: boolean;
}

export const failuresIn = (progress: Progress): TaskResult[] =>
  [...progress.values()].filter(({ state }) => state === "failed");

const isInLastWave = ({ waves }: Plan, { phase, wave }: Task): boolean =>
  phase === waves.at(-1)?.phase && wave === waves.at(-1)?.number;

/** The tasks under way that the sync cannot pass. */
export function awaited(plan: Plan, progress: Progress, awaitsLastWave: boolean): Task[] {
  const failed = failuresIn(progress).length > 0;
  const lastHasHook = plan.waves.at(-1)?.batches.some((batch) => batch.some(({ action }) => action === "hook"));
  const lastCounts = awaitsLastWave || (plan.waves.length > 1 && lastHasHook);
  return tasksOf(plan).filter((task) => {
    const result = progress.get(task.id);
    if (!hasStarted(result) || isFinished(result)) return false;
    if (task.action === "hook" || result.state === "clearing") return true;
    if (task.action === "prune") return !failed;
    return task.gates || (!failed && (lastCounts || !isInLastWave(plan, task)));
  });
}

/** The written workloads whose rollout these prunes wait for. */
function rolloutsOf(prunes: readonly Task[], plan: Plan, progress: Progress): Task[] {
  const after = prunes.flatMap(({ protection }) => (protection?.kind === "none" && protection.after) || []);
  const ids = new Set(after.map((key) => taskId("Sync", key)));
  return ids.size > 0 ? tasksOf(plan).filter(({ id }) => ids.has(id) && progress.get(id)?.state === "running") : [];
}

/** The tasks whose objects the next step depends on. */
export function observed(plan: Plan, progress: Progress, awaitsLastWave: boolean): Task[] {
  const unstarted = tasksOf(plan).filter(({ id }) => !hasStarted(progress.get(id)));
  return [...new Set([...awaited(plan, progress, awaitsLastWave), ...rolloutsOf(unstarted, plan, progress)])];
}

/** The rollouts under way that a batch waits for. One that is paused or has failed is left to the guard. */
export function rolloutsBefore(
  batch: readonly Task[],
  plan: Plan,
  progress: Progress,
  { live, now }: Observations,
): Pick<Assessment, "blockedBy" | "until"> {
  const waits = rolloutsOf(batch, plan, progress).flatMap((task) => {
    const [result, seen] = [progress.get(task.id), live.get(task.id)];
    const readiness = result && readinessOf(result, seen, now);
    const isStopped = seen?.lag !== "stale" && ["Suspended", "Unknown"].includes(seen?.health?.status ?? "");
    return readiness?.state === "waiting" && !isStopped ? { task, ...readiness } : [];
  });
  return {
    blockedBy: waits.map(({ task, why }) => ({ task, why })),
    until: waits.find(({ until }) => until !== undefined)?.until,
  };
}

/** A refused write is tried again once the prunes in its way are over. After any failure none of them starts. */
function readinessBehind({ behind = [], message }: TaskResult, progress: Progress): Readiness {
  if (failuresIn(progress).length > 0) return { state: "failed", message };
  const left = behind.find(({ id }) => progress.get(id)?.state !== "succeeded");
  return left
    ? { state: "waiting", why: `${left.key.kind} ${left.key.name} ${DELETING.other}` }
    : { state: "succeeded" };
}

function readinessIn(
  plan: Plan,
  task: Task,
  result: TaskResult,
  { live, now, awaitsLastWave }: Observations,
): Readiness {
  const readiness = readinessOf(result, live.get(task.id), now);
  const givesUp = task.action === "prune" && !task.gates && !awaitsLastWave && isInLastWave(plan, task);
  if (readiness.state !== "waiting" || !givesUp) return readiness;
  const until = (result.changedAt ?? 0) + LAST_PRUNE_MS;
  return now < until ? { ...readiness, until } : { state: "succeeded", message: `still ${readiness.why}` };
}

export interface Assessment {
  /** Of the tasks that are waited for no longer. */
  readonly results: readonly TaskResult[];
  readonly blockedBy: readonly TaskBlocker[];
  /** When time alone may change the answer. */
  readonly until: number | undefined;
}

/** Looks at every task that is waited for. */
export function assess(plan: Plan, progress: Progress, observations: Observations): Assessment {
  const [results, blockedBy]: [TaskResult[], TaskBlocker[]] = [[], []];
  let until: number | undefined;
  for (const task of awaited(plan, progress, observations.awaitsLastWave)) {
    const result = progress.get(task.id);
    if (!result) continue;
    const readiness = result.behind ? readinessBehind(result, progress) : readinessIn(plan, task, result, observations);
    if (readiness.state === "waiting") {
      blockedBy.push({ task, why: readiness.why });
      if (readiness.until !== undefined) until = Math.min(until ?? readiness.until, readiness.until);
    } else if (result.state === "clearing" && readiness.state === "succeeded") results.push(due(task));
    else
      results.push({
        ...result,
        behind: undefined,
        state: readiness.state,
        message: readiness.message || result.message,
      });
  }
  return { results, blockedBy, until };
}
