import type { PlanView, SyncRequest } from "../../api/index.ts";
import type { Inspection } from "../../controller/index.ts";
import { diffReport, previewSync, Refused, shownState } from "../../engine/index.ts";
import {
  type Application,
  isNotTaken,
  keyId,
  keyOfStatus,
  type OperationState,
  type ResourceReport,
  type ResourceStatus,
  type SyncPhase,
  type SyncView,
  type TaskView,
  type WaveView,
} from "../../model/index.ts";
import { fromResults, retryDelay, revisionsOf, type TaskResult } from "../../sync/index.ts";
import { awaitsConfirmation } from "../../why/index.ts";
import { compared } from "./compared.ts";
import { requestedOperation } from "./operations.ts";
import { withoutCredentials } from "../redact.ts";

const PHASES: readonly SyncPhase[] = ["PreSync", "Sync", "PostSync", "SyncFail"];

interface Placed {
  readonly phase: SyncPhase;
  readonly wave: number;
  readonly task: TaskView;
}

function actionOf({ task, status, message }: TaskResult): TaskView["action"] {
  if (task.action === "hook") return "hook";
  if (task.action === "prune") return status === "PruneSkipped" ? "keep" : "prune";
  return /\bcreated\b/.test(message) ? "create" : /\bunchanged\b/.test(message) ? "none" : "update";
}

function placedResult(result: TaskResult, listed: ResourceStatus | undefined, running: boolean): Placed {
  const { task, message } = result;
  const state = shownState(result.state, running);
  const waitsFor = state === "waiting" ? listed?.health?.message : undefined;
  return {
    phase: task.phase,
    wave: task.ownWave ?? listed?.syncWave ?? 0,
    task: { ...task.key, action: actionOf(result), state, message: waitsFor ?? message, waitsFor },
  };
}

function placedPending(listed: ResourceStatus): Placed {
  const action = listed.status === "Synced" ? "none" : listed.health?.status === "Missing" ? "create" : "update";
  return { phase: "Sync", wave: listed.syncWave ?? 0, task: { ...keyOfStatus(listed), action, state: "pending" } };
}

/** Prunes follow the writes, whatever their own wave. */
function withPrunesLast(all: readonly Placed[]): Placed[] {
  const isPrune = ({ task }: Placed): boolean => task.action === "prune";
  const others = all.filter((each) => !isPrune(each));
  const waves = others.flatMap(({ phase, wave, task }) => (phase === "Sync" && task.action !== "keep" ? wave : []));
  const wave = waves.reduce((a, b) => Math.max(a, b), waves[0] ?? 0);
  return [...others, ...all.filter(isPrune).map((each) => ({ ...each, wave }))];
}

/** The status has no hook's wave, and nothing of hooks that have yet to start. */
function storedWaves({ status }: Application, { syncResult, phase, operation }: OperationState): WaveView[] {
  const listed = new Map(status?.resources?.map((resource) => [keyId(keyOfStatus(resource)), resource]));
  const results = [...fromResults(syncResult?.resources ?? [], 0).values()];
  const started = new Set(results.map(({ task }) => keyId(task.key)));
  const isUnfinished = phase !== "Succeeded" && syncResult && !operation.sync?.resources?.length;
  const pending = isUnfinished ? [...listed].filter(([id, each]) => !started.has(id) && !each.requiresPruning) : [];
  const placed = withPrunesLast([
    ...results.map((result) => placedResult(result, listed.get(keyId(result.task.key)), phase === "Running")),
    ...pending.map(([, resource]) => placedPending(resource)),
  ]).sort((a, b) => PHASES.indexOf(a.phase) - PHASES.indexOf(b.phase) || a.wave - b.wave);
  const waves: (WaveView & { tasks: TaskView[] })[] = [];
  for (const { task, ...place } of placed) {
    const last = waves.at(-1);
    if (last?.phase === place.phase && last.wave === place.wave) last.tasks.push(task);
    else waves.push({ ...place, tasks: [task] });
  }
  return waves;
}

function rebuiltView(application: Application, state: OperationState): SyncView {
  const { phase, finishedAt, retryCount = 0, message = "", operation } = state;
  const waves = storedWaves(application, state);
  if (phase !== "Running" || !finishedAt) return { attempt: retryCount, waves, message };
  const retryAt = Date.parse(finishedAt) + (retryDelay(operation.retry, retryCount) ?? 0);
  const failed = { attempt: retryCount - 1, finishedAt, message: message.replace(/\nRetry .*$/, "") };
  return { attempt: failed.attempt, waves, message, retryAt, attempts: [failed] };
}

/** The running or last operation. `own` is the view of the process that ran it, which knows more than the status. */
export function planOf(application: Application, own: SyncView | undefined): PlanView {
  const state = application.status?.operationState;
  if (!state) {
    const message = application.operation ? "waiting for the controller to start the sync" : "no sync has run";
    return { attempt: 0, waves: [], attempts: [], message };
  }
  const view = own ?? rebuiltView(application, state);
  return withoutCredentials({
    ...view,
    attempts: view.attempts ?? [],
    phase: state.phase,
    startedAt: state.startedAt,
    finishedAt: state.phase === "Running" ? undefined : state.finishedAt,
    revisions: revisionsOf(state.syncResult) ?? revisionsOf(state.operation.sync),
    needsConfirmation: (state.phase === "Running" && awaitsConfirmation(view.message)) || undefined,
  });
}

function withUncertainties(waves: readonly WaveView[], resources: readonly ResourceReport[]): WaveView[] {
  const uncertainties = new Map(
    resources.flatMap((each) =>
      each.blocker?.cause === "uncertain" ? [[keyId(each), each.blocker.why] as const] : [],
    ),
  );
  const marked = (task: TaskView): TaskView =>
    task.action === "keep" ? { ...task, uncertainty: uncertainties.get(keyId(task)) } : task;
  return waves.map((wave) => ({ ...wave, tasks: wave.tasks.map(marked) }));
}

const leftOutOf = (resources: readonly ResourceReport[]): PlanView["leftOut"] =>
  resources
    .filter((each) => isNotTaken(each) || each.blocker?.cause === "unseen")
    .map((each) => ({ ...keyOfStatus(each), why: each.message ?? "" }));

/** What a sync would do now, at Git's latest revision unless the request names one. */
export async function previewOf(inspection: Inspection, request: SyncRequest): Promise<PlanView> {
  const operation = requestedOperation(inspection.application, request);
  const { context, comparison } = await compared(
    inspection,
    { ...request, latest: true },
    operation.sync?.syncOptions ?? [],
  );
  const base = { attempt: 0, attempts: [], revisions: comparison.rendered.revisions };
  try {
    const { waves, confirmation } = previewSync(context, comparison, operation);
    const { resources } = diffReport(context, comparison);
    return withoutCredentials({
      ...base,
      waves: request.prune ? withUncertainties(waves, resources) : waves,
      leftOut: leftOutOf(resources),
      message: confirmation ?? "preview",
      needsConfirmation: confirmation ? true : undefined,
    });
  } catch (error) {
    if (!(error instanceof Refused)) throw error;
    return { ...base, waves: [], message: error.message, refused: true };
  }
}
