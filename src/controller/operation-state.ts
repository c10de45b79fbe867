import { revisionsOf } from "../engine/index.ts";
import {
  afterArgo,
  type Application,
  type ApplicationSpec,
  type FailedSync,
  hashJson,
  isObject,
  isUnderWay,
  jsonEqual,
  type Operation,
  operationNote,
  type OperationState,
  sourcesOf,
  stateOf,
  timestamp,
  withState,
} from "../model/index.ts";
import type { Findings } from "./findings.ts";
import { historyAfter, isFullSync, storable } from "./status.ts";

export interface Start {
  readonly id: string;
  readonly operation: Operation;
  readonly now: number;
  readonly syncResult?: OperationState["syncResult"];
}

const withOperationState = (application: Application, operationState: OperationState): Application => ({
  ...application,
  status: { ...application.status, operationState },
});

/** Stores the start of an operation, unless one is under way. */
export function withStarted(application: Application, { id, operation, now, syncResult }: Start): Application {
  if (isUnderWay(application.status?.operationState)) return application;
  const startedAt = timestamp(now);
  const started = withOperationState(
    { ...application, operation },
    { operation, phase: "Running", message: "starting", startedAt, syncResult },
  );
  const failedBefore = operation.sync?.dryRun ? lastFailure(application) : undefined;
  return withState(started, { operation: { id, startedAt, failedBefore } });
}

/** How the last sync went, if it was a full one and failed. A dry run since then does not count. */
export function lastFailure(application: Application): FailedSync | undefined {
  const [note, last] = [operationNote(application), application.status?.operationState];
  if (last?.operation.sync?.dryRun) return note?.failedBefore;
  if (!hasFailed(last) || !isFullSync(last)) return undefined;
  return {
    fingerprint: note?.fingerprint,
    options: note?.options,
    of: deploymentId(last.syncResult),
    message: last.message,
  };
}

export const hasFailed = (state: OperationState | undefined): state is OperationState & { phase: "Failed" | "Error" } =>
  state?.phase === "Failed" || state?.phase === "Error";

type Deployment = Pick<ApplicationSpec, "source" | "sources"> & { revision?: string; revisions?: string[] };

/** Argo CD's copy of a source leaves out what is empty or false, and adds an empty `jsonnet`. Helm's values are data. */
function meaningOf(value: unknown): unknown {
  if (Array.isArray(value)) return value.length > 0 ? value.map(meaningOf) : undefined;
  if (!isObject(value)) return value || undefined;
  const entries = Object.entries(value)
    .map(([key, item]) => [key, key === "valuesObject" ? item : meaningOf(item)])
    .filter(([, item]) => item !== undefined);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** Equal for the same revisions of the same sources. */
export const deploymentId = (deployment: Deployment = {}): string =>
  hashJson([revisionsOf(deployment), meaningOf(sourcesOf(deployment))]).slice(0, 16);

/** Whoever changes one of these after a failure does so to mend it. */
const optionsId = ({ spec }: Application): string =>
  hashJson([spec.project, spec.syncPolicy?.syncOptions, spec.ignoreDifferences]).slice(0, 16);

/** Whether a sync now would do just what an earlier one set out to do. What was not noted counts as the same. */
export function isSameWorkAs(
  earlier: Pick<FailedSync, "fingerprint" | "options">,
  application: Application,
  findings: Findings,
): boolean {
  const { fingerprint = findings.fingerprint, options = optionsId(application) } = earlier;
  return fingerprint === findings.fingerprint && options === optionsId(application);
}

/** Whether Git or the spec has moved on from what the stored operation syncs. */
export function isOvertaken(application: Application, findings: Findings): boolean {
  const { fingerprint, revisions } = findings;
  const [{ held }, note] = [stateOf(application), operationNote(application)];
  if (held) return held.fingerprint !== fingerprint;
  if (note) return !note.fingerprint || !isSameWorkAs(note, application, findings);
  // One that Argo CD began has no note until it has been rendered here.
  const syncing = application.status?.operationState?.syncResult;
  return deploymentId(syncing) !== deploymentId({ ...application.spec, revisions: [...revisions] });
}

const destinationId = ({ spec }: Application): string => hashJson(spec.destination).slice(0, 16);

/** Whether the operation was prepared for another destination. Its sources are fixed, and were not meant for this one. */
export function hasMoved(application: Application): boolean {
  const noted = operationNote(application)?.destination;
  return noted !== undefined && noted !== destinationId(application);
}

/**
 * Notes what an operation is about to write, and where: the spec may have changed since it was `compared`. From then on
 * the cluster no longer holds what was deployed before.
 */
export function withFingerprint(stored: Application, fingerprint: string, compared = stored): Application {
  const state = stored.status?.operationState;
  if (!state || state.operation.sync?.dryRun) return stored;
  const application = afterArgo(stored);
  const { startedAt } = state;
  const note = operationNote(application) ?? { id: startedAt, startedAt, inherited: true };
  const { deployed } = stateOf(application);
  // Its retries keep the options that it began with.
  const options = note.options ?? optionsId(compared);
  return withState(application, {
    operation: { ...note, fingerprint, options, destination: destinationId(compared) },
    deployed: deployed === fingerprint ? deployed : undefined,
  });
}

const isSame = (stored: OperationState | undefined, ours: OperationState): stored is OperationState =>
  isUnderWay(stored) && stored.startedAt === ours.startedAt;

/** Stores progress. A request to terminate stays. */
export function withProgress(application: Application, state: OperationState): Application {
  const stored = application.status?.operationState;
  return isSame(stored, state)
    ? withOperationState(application, storable({ ...state, phase: stored.phase }))
    : application;
}

/** Stores the end of an operation, once. A different request that has come meanwhile stays. */
export function withEnded(application: Application, ended: OperationState): Application {
  const stored = application.status?.operationState;
  if (!isSame(stored, ended)) return application;
  const operation = jsonEqual(application.operation, ended.operation) ? undefined : application.operation;
  const status = { ...application.status, operationState: storable(ended), history: historyAfter(application, ended) };
  const note = operationNote(application);
  const byUser = stored.phase === "Terminating" || !application.operation;
  const succeeded = ended.phase === "Succeeded" && isFullSync(ended);
  return withState(
    { ...application, operation, status },
    {
      operation: note && { ...note, terminated: byUser || undefined },
      ...(succeeded && { deployed: note?.fingerprint, deferred: note?.fingerprint }),
      ...(succeeded && !ended.operation.initiatedBy?.automated && { held: undefined }),
    },
  );
}
