import type { PlanView, SyncRequest } from "../../api/index.ts";
import type { Inspection } from "../../controller/index.ts";
import { previewSync, Refused } from "../../engine/index.ts";
import {
  type Application,
  isNotTaken,
  keyId,
  keyOfStatus,
  type ObjectKey,
  type ResourceReport,
  type SyncView,
  type TaskView,
  type WaveView,
} from "../../model/index.ts";
import { restoreOperation } from "../../policy/index.ts";
import { revisionsOf, someOf, storedView } from "../../sync/index.ts";
import type { CallerAccess } from "../caller-access.ts";
import { childrenOf, uidsOf } from "./deletion.ts";
import { requestedOperation } from "./operations.ts";
import { historyEntry } from "./requests.ts";
import { preparedFor, shownDigest } from "./review.ts";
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

/** An update names its fields. With pruning, an object that only a selection would prune says so. */
function withDetails(waves: readonly WaveView[], resources: readonly ResourceReport[], prune = false): WaveView[] {
  const reports = new Map(resources.map((each) => [keyId(each), each]));
  const detailed = (task: TaskView): TaskView => {
    const { blocker, fields = [] } = reports.get(keyId(task)) ?? {};
    if (task.action === "update" && fields.length > 0)
      return { ...task, message: someOf(fields.map(({ label }) => label)) };
    const isUncertain = prune && task.action === "keep" && blocker?.cause === "uncertain";
    return isUncertain ? { ...task, uncertainty: blocker.why } : task;
  };
  return waves.map((wave) => ({ ...wave, tasks: wave.tasks.map(detailed) }));
}

const withWhy = (each: ResourceReport): ObjectKey & { why: string } => ({
  ...keyOfStatus(each),
  why: each.message ?? "",
});

/** `rollback` is the id of the history's entry to restore. */
export type PreviewRequest = Omit<SyncRequest, "manifests" | "reviewed"> & { readonly rollback?: number };

/** What a sync or a rollback would do now. A sync is of Git's latest revision unless the request names one. */
export async function previewOf(
  access: CallerAccess,
  inspection: Inspection,
  request: PreviewRequest,
): Promise<PlanView> {
  const [{ application }, { rollback, prune }] = [inspection, request];
  const operation =
    rollback === undefined
      ? requestedOperation(application, request)
      : restoreOperation(application.spec, historyEntry(application, rollback), { prune });
  const { context, comparison } = await preparedFor(inspection, operation);
  const base = { attempt: 0, attempts: [], revisions: comparison.rendered.revisions };
  try {
    const { waves, confirmation, seal, reports } = previewSync(context, comparison, operation);
    const [resources, tasks] = [await reports(), waves.flatMap((each) => each.tasks)];
    const applied = new Set(tasks.filter(({ action }) => action === "create" || action === "update").map(keyId));
    const writes = resources.filter((each) => applied.has(keyId(each)));
    const pruned = tasks.filter(({ action }) => action === "prune");
    const view = withoutCredentials({
      ...base,
      waves: withDetails(waves, resources, prune),
      leftOut: resources.filter((each) => isNotTaken(each) || each.blocker?.cause === "unseen").map(withWhy),
      failures: writes.filter(({ message }) => message !== undefined).map(withWhy),
      replaced: writes.filter(({ recreated }) => recreated).map(keyOfStatus),
      message: confirmation ?? "preview",
      needsConfirmation: confirmation ? true : undefined,
    });
    const { children } = await childrenOf(access, application, uidsOf(comparison, pruned));
    return { ...view, children, digest: shownDigest(access, application, seal().value) };
  } catch (error) {
    if (!(error instanceof Refused)) throw error;
    return { ...base, waves: [], message: error.message, refused: true };
  }
}
