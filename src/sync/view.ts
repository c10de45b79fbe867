import {
  keyId,
  keyOfStatus,
  type ObjectKey,
  type OperationState,
  type ResourceStatus,
  type SyncPhase,
  type SyncView,
  type TaskView,
  waitOf,
  type WaveView,
  writeOutcome,
} from "../model/index.ts";
import type { Protection } from "./guard/protection.ts";
import { groupRuns } from "./plan.ts";
import { fromResults, hasStarted, type TaskResult } from "./progress.ts";
import { retryDelay } from "./retry.ts";

/** A task at its place in a sync, from a plan or from a stored status. */
export interface PlacedTask extends Omit<WaveView, "tasks">, Pick<TaskView, "action" | "waitsFor"> {
  readonly key: ObjectKey;
  readonly result?: TaskResult;
  readonly isAwaited?: boolean;
  readonly protection?: Protection;
}

function stateShown(state: TaskResult["state"], isAwaited = false): TaskView["state"] {
  if (state === "running" || state === "clearing") return isAwaited ? "waiting" : "written";
  return state === "due" ? "pending" : state;
}

function taskView({ key, action, result, isAwaited, waitsFor, protection }: PlacedTask): TaskView {
  const { state = "due", outcome: done, message }: Partial<TaskResult> = hasStarted(result) ? result : {};
  const outcome =
    done ?? (protection?.kind === "keep" ? { kind: "kept", why: protection.why, cause: protection.cause } : undefined);
  const held = protection?.kind === "hold" ? protection.why : undefined;
  return {
    ...key,
    action: outcome?.kind === "kept" ? "keep" : action,
    state: stateShown(state, isAwaited),
    outcome,
    waitsFor,
    message: waitsFor ?? message ?? (outcome ? writeOutcome(outcome) : held),
  };
}

/** The tasks must be in the order that they run. */
export function wavesOf(tasks: readonly PlacedTask[]): WaveView[] {
  return groupRuns(tasks, (a, b) => a.phase === b.phase && a.wave === b.wave).map((run) => ({
    phase: run[0]?.phase ?? "Sync",
    wave: run[0]?.wave,
    tasks: run.map(taskView),
  }));
}

/** An operation as people see it. `known` is what only the process that runs it can tell exactly. */
export function syncView(
  state: OperationState,
  tasks: readonly PlacedTask[],
  known: Pick<SyncView, "wait" | "retryAt" | "attempts"> = { wait: waitOf(state) },
): SyncView {
  const { finishedAt = "", retryCount = 0, message = "", operation } = state;
  const view = { ...known, attempt: retryCount, waves: wavesOf(tasks), message };
  if (known.wait?.kind !== "retry") return view;
  // The count is raised when a retry is announced, while the tasks are still those of the attempt before.
  const attempt = retryCount - 1;
  const {
    retryAt = Date.parse(finishedAt) + (retryDelay(operation.retry, retryCount) ?? 0),
    attempts = [{ attempt, finishedAt, message: known.wait.failure }],
  } = known;
  return { ...view, attempt, retryAt, attempts };
}

const PHASES: readonly SyncPhase[] = ["PreSync", "Sync", "PostSync", "SyncFail"];

function storedAction({ task, outcome }: TaskResult): TaskView["action"] {
  if (task.action !== "apply") return task.action;
  if (outcome?.kind === "created") return "create";
  return outcome?.kind === "unchanged" || outcome?.kind === "taken" ? "none" : "update";
}

/** Prunes follow the writes, whatever their own wave. */
function withPrunesLast(all: readonly PlacedTask[]): PlacedTask[] {
  const isPrune = ({ result }: PlacedTask): boolean =>
    result?.task.action === "prune" && result.outcome?.kind !== "kept";
  const waves = all.flatMap(({ phase, wave = 0, action }) => (phase === "Sync" && action !== "prune" ? wave : []));
  const wave = waves.reduce((a, b) => Math.max(a, b), waves[0] ?? 0);
  return [...all.filter((each) => !isPrune(each)), ...all.filter(isPrune).map((each) => ({ ...each, wave }))];
}

/**
 * As much of an operation as its stored state tells: the tasks that have started, by phase. `resources`, from the status,
 * add the waves, the objects to come and what each waits for. Nothing tells of a hook's wave, or of hooks to come.
 */
export function storedView(state: OperationState, resources?: readonly ResourceStatus[]): SyncView {
  const { syncResult, phase, operation } = state;
  const listed = new Map(resources?.map((each) => [keyId(keyOfStatus(each)), each]));
  const started = [...fromResults(syncResult?.resources ?? [], 0).values()].map((result): PlacedTask => {
    const { task } = result;
    const { syncWave, health } = listed.get(keyId(task.key)) ?? {};
    const isAwaited = phase === "Running" && result.state === "running";
    const wave = resources && (task.ownWave ?? syncWave ?? 0);
    const waitsFor = isAwaited ? health?.message : undefined;
    return { phase: task.phase, wave, key: task.key, action: storedAction(result), result, isAwaited, waitsFor };
  });
  for (const { key } of started) listed.delete(keyId(key));
  const isUnfinished = phase !== "Succeeded" && syncResult && !operation.sync?.resources?.length;
  const toCome = [...listed.values()]
    .filter((each) => isUnfinished && !each.requiresPruning)
    .map((each): PlacedTask => {
      const action = each.status === "Synced" ? "none" : each.health?.status === "Missing" ? "create" : "update";
      return { phase: "Sync", wave: each.syncWave ?? 0, key: keyOfStatus(each), action };
    });
  const tasks = resources ? withPrunesLast([...started, ...toCome]) : started;
  return syncView(
    state,
    tasks.sort((a, b) => PHASES.indexOf(a.phase) - PHASES.indexOf(b.phase) || (a.wave ?? 0) - (b.wave ?? 0)),
  );
}
