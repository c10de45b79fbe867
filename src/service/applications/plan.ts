import type { PlanView, SyncRequest } from "../../api/index.ts";
import type { Inspection } from "../../controller/index.ts";
import { diffReport, previewSync, Refused } from "../../engine/index.ts";
import {
  type Application,
  isNotTaken,
  keyId,
  keyOfStatus,
  type ResourceReport,
  type SyncView,
  type TaskView,
  type WaveView,
} from "../../model/index.ts";
import { revisionsOf, storedView } from "../../sync/index.ts";
import { compared } from "./compared.ts";
import { requestedOperation } from "./operations.ts";
import { withoutCredentials } from "../redact.ts";

/** The running or last operation. `own` is the view of the process that ran it, which knows more than the status. */
export function planOf(application: Application, own: SyncView | undefined): PlanView {
  const state = application.status?.operationState;
  if (!state) {
    const message = application.operation ? "waiting for the controller to start the sync" : "no sync has run";
    return { attempt: 0, waves: [], attempts: [], message };
  }
  const view = own ?? storedView(state, application.status?.resources ?? []);
  return withoutCredentials({
    ...view,
    attempts: view.attempts ?? [],
    phase: state.phase,
    startedAt: state.startedAt,
    finishedAt: state.phase === "Running" ? undefined : state.finishedAt,
    revisions: revisionsOf(state.syncResult) ?? revisionsOf(state.operation.sync),
    needsConfirmation: (state.phase === "Running" && view.wait?.kind === "confirmation") || undefined,
  });
}

function withUncertainties(waves: readonly WaveView[], resources: readonly ResourceReport[]): WaveView[] {
  const uncertain = resources.filter(({ blocker }) => blocker?.cause === "uncertain");
  const uncertainties = new Map(uncertain.map((each) => [keyId(each), each.blocker?.why]));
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
  const syncOptions = operation.sync?.syncOptions ?? [];
  const { context, comparison } = await compared(inspection, { ...request, latest: true }, syncOptions);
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
