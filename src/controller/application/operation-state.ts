import {
  afterArgo,
  type Application,
  AT_WORK,
  isUnderWay,
  jsonEqual,
  type Operation,
  operationNote,
  type OperationState,
  stateOf,
  timestamp,
  withState,
} from "../../model/index.ts";
import {
  destinationId,
  holdAfter,
  holdAtStart,
  isFullSync,
  isRollback,
  lastFailure,
  optionsId,
  withAttempt,
} from "../../policy/index.ts";
import { historyAfter, storable } from "./status.ts";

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
    { operation, phase: "Running", message: AT_WORK.starting, startedAt, syncResult },
  );
  const failedBefore = operation.sync?.dryRun ? lastFailure(application) : undefined;
  return withState(started, { operation: { id, startedAt, failedBefore }, held: holdAtStart(application, operation) });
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
  const { deployed, held } = stateOf(application);
  const endsHold = isFullSync(state) && !state.operation.initiatedBy?.automated && !isRollback(state.operation);
  // Its retries keep the options that it began with.
  const options = note.options ?? optionsId(compared);
  return withState(application, {
    operation: { ...note, fingerprint, options, destination: destinationId(compared) },
    deployed: deployed === fingerprint ? deployed : undefined,
    held: endsHold ? undefined : held,
  });
}

const isSame = (stored: OperationState | undefined, ours: OperationState): stored is OperationState =>
  isUnderWay(stored) && stored.startedAt === ours.startedAt;

/** Stores progress. A request to terminate stays. */
export function withProgress(application: Application, state: OperationState): Application {
  const stored = application.status?.operationState;
  if (!isSame(stored, state)) return application;
  const isRetried = (state.retryCount ?? 0) > (stored.retryCount ?? 0);
  const noted = isRetried ? withAttempt(application, state) : application;
  return withOperationState(noted, storable({ ...state, phase: stored.phase }));
}

/** Stores the end of an operation, once. A different request that has come meanwhile stays. */
export function withEnded(application: Application, ended: OperationState, byFreeze = false): Application {
  const stored = application.status?.operationState;
  if (!isSame(stored, ended)) return application;
  const operation = jsonEqual(application.operation, ended.operation) ? undefined : application.operation;
  const status = { ...application.status, operationState: storable(ended), history: historyAfter(application, ended) };
  const note = operationNote(application);
  const byUser = stored.phase === "Terminating" || !application.operation;
  const frozen = (byFreeze && ended.phase !== "Succeeded") || undefined;
  const succeeded = ended.phase === "Succeeded" && isFullSync(ended);
  return withState(
    // One that is ended while it waits for a retry has been noted.
    { ...(stored.finishedAt ? application : withAttempt(application, ended, frozen)), operation, status },
    {
      operation: note && { ...note, terminated: byUser || frozen, frozen },
      ...(succeeded && { deployed: note?.fingerprint, deferred: note?.fingerprint }),
      ...(succeeded && { held: holdAfter(application, ended) }),
      // Half a rollback on failure is nothing to hold on to.
      ...(frozen && isRollback(ended.operation) && { held: undefined }),
    },
  );
}
