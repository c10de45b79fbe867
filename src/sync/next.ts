import { isClaim } from "./guard/guard.ts";
import { uses } from "./guard/usage.ts";
import { deletePoliciesOf } from "./hooks.ts";
import { type Plan, type Task, tasksOf, type Wave } from "./plan.ts";
import { hasStarted, isFinished, type Progress, type TaskResult } from "./progress.ts";
import { assess, type TaskBlocker, failuresIn, rolloutsBefore, type Observations } from "./waiting.ts";

export type Step =
  /** Apply, start or prune these side by side. */
  | { readonly kind: "run"; readonly tasks: readonly Task[] }
  | { readonly kind: "record"; readonly results: readonly TaskResult[] }
  /** Take the finalizer off hooks whose result is known, or delete them by their policy. */
  | { readonly kind: "tidy"; readonly tasks: readonly Task[]; readonly to: "released" | "removed" }
  | { readonly kind: "confirm"; readonly tasks: readonly Task[] }
  | { readonly kind: "wait"; readonly blockedBy: readonly TaskBlocker[]; readonly until: number | undefined }
  | { readonly kind: "finish"; readonly failures: readonly TaskResult[] };

/** The next batch of a wave that may start, if the ones before it allow. */
function startable(wave: Wave, progress: Progress, mayStart: (task: Task) => boolean): Task[] | undefined {
  const isRunning = ({ id }: Task): boolean => progress.get(id)?.state === "running";
  const holds = (task: Task): boolean =>
    progress.get(task.id)?.state === "clearing" || (isRunning(task) && (task.gates || task.action === "prune"));
  for (const batch of wave.batches) {
    const unstarted = batch.filter((task) => !hasStarted(progress.get(task.id)) && mayStart(task));
    // A hook may yet fail, and then nothing is pruned.
    const awaitsHook =
      unstarted[0]?.turn !== undefined && wave.batches.flat().some((task) => task.action === "hook" && isRunning(task));
    if (unstarted.length > 0) return awaitsHook ? undefined : unstarted;
    if (batch.some(holds)) return undefined;
  }
  return undefined;
}

/** The prunes that go before their turn, since a write was refused because of them. */
function inTheWay(progress: Progress): Task[] | undefined {
  const tasks = [...progress.values()]
    .flatMap(({ behind = [] }) => behind)
    .filter(({ id }) => !hasStarted(progress.get(id)));
  return tasks.length > 0 ? [...new Set(tasks)] : undefined;
}

/** The next batch of the first wave that is not over, or `"wait"` while that wave has nothing more to start. */
function advance(plan: Plan, progress: Progress, blockedBy: readonly TaskBlocker[]): Task[] | "wait" | undefined {
  const hasFailed = failuresIn(progress).length > 0;
  const blockers = new Set(blockedBy.map(({ task }) => task));
  for (const wave of plan.waves) {
    const tasks = wave.batches.flat();
    const failedHere = tasks.filter(({ id }) => progress.get(id)?.state === "failed");
    // One refused object does not hold back the rest of its wave, which may be what it needs on the next attempt.
    const goesOn = failedHere.length > 0 && failedHere.every(({ action, gates }) => action === "apply" && !gates);
    const batch = startable(wave, progress, ({ action }) => !hasFailed || (goesOn && action === "apply"));
    if (batch) return batch;
    if (tasks.some((task) => blockers.has(task))) return "wait";
    if (failedHere.length > 0) break;
  }
  return undefined;
}

function tidying(
  plan: Plan,
  progress: Progress,
  to: "released" | "removed",
  applies: (task: Task) => boolean = () => true,
): Step | undefined {
  const tasks = tasksOf(plan).filter((task) => {
    const result = progress.get(task.id);
    const done = result?.tidied === to || result?.tidied === "removed";
    return task.action === "hook" && result && isFinished(result) && !done && applies(task);
  });
  return tasks.length ? { kind: "tidy", tasks, to } : undefined;
}

/** The pod of a finished hook keeps a claim from going for as long as it exists. */
const pinsClaimOf = (hook: Task, batch: readonly Task[]): boolean =>
  batch.some(({ key, turn }) => turn !== undefined && isClaim(key) && uses(hook.object, key));

/** As in Argo CD, one prune that asks holds all of its sync-wave, so that nothing of it is gone if the answer is no. */
function toConfirm(batch: readonly Task[], plan: Plan, progress: Progress): Task[] {
  const waves = new Set(batch.flatMap(({ turn, ownWave }) => (turn === undefined ? [] : [ownWave])));
  const held = waves.size > 0 ? tasksOf(plan).filter(({ ownWave }) => waves.has(ownWave)) : [];
  return held.filter(({ id, protection }) => protection?.kind === "confirm" && !hasStarted(progress.get(id)));
}

/** What a sync does next. It depends on its arguments alone, so a restarted sync goes on as it would have. */
export function next(plan: Plan, progress: Progress, observations: Observations): Step {
  const { results, blockedBy, until } = assess(plan, progress, observations);
  if (results.length > 0) return { kind: "record", results };
  const release = tidying(plan, progress, "released");
  if (release) return release;

  const batch = inTheWay(progress) ?? advance(plan, progress, blockedBy);
  if (batch === "wait") return { kind: "wait", blockedBy, until };
  if (batch) {
    const rolling = rolloutsBefore(batch, plan, progress, observations);
    if (rolling.blockedBy.length > 0) return { kind: "wait", ...rolling };
    const guarded = observations.deletionApproved ? [] : toConfirm(batch, plan, progress);
    if (guarded.length > 0) return { kind: "confirm", tasks: guarded };
    return tidying(plan, progress, "removed", (hook) => pinsClaimOf(hook, batch)) ?? { kind: "run", tasks: batch };
  }

  const failures = failuresIn(progress);
  const onFailure = failures.length > 0 && plan.onFailure && startable(plan.onFailure, progress, () => true);
  if (onFailure) return { kind: "run", tasks: onFailure };
  if (blockedBy.length > 0) return { kind: "wait", blockedBy, until };

  const policy = failures.length > 0 ? "HookFailed" : "HookSucceeded";
  const removal = tidying(plan, progress, "removed", ({ object }) => deletePoliciesOf(object).includes(policy));
  return removal ?? { kind: "finish", failures };
}
