import {
  type Application,
  keyOfStatus,
  type NewEntry,
  type ObjectKey,
  type OperationState,
  readResult,
  withActivity,
} from "../model/index.ts";
import { revisionsOf } from "../sync/index.ts";
import { isRollback } from "./hold.ts";

/** The objects, other than hooks, that have had this done to them by an operation's latest attempt. */
export const objectsThatWere = (outcome: "created" | "configured" | "pruned", state?: OperationState): ObjectKey[] =>
  (state?.operation.sync?.dryRun ? [] : (state?.syncResult?.resources ?? []))
    .filter((result) => !result.hookType && readResult(result).outcome?.kind === outcome)
    .map(keyOfStatus);

function kindOf({ operation }: OperationState): NewEntry["kind"] {
  if (isRollback(operation)) return "rollback";
  // Automation's other partial sync, a prune that was confirmed, gives a reason.
  return operation.initiatedBy?.automated && operation.sync?.resources?.length && !operation.info ? "heal" : "sync";
}

/**
 * An attempt that has ended. One that is retried counts too, since the next does not tell what this one did. Its
 * message is left out: that may quote a value which is known to be secret only for as long as the spec has it.
 */
export function attemptEntry(state: OperationState, byFreeze = false): NewEntry | undefined {
  const { operation, phase, startedAt, finishedAt = startedAt, syncResult } = state;
  if (operation.sync?.dryRun) return undefined;
  return {
    at: finishedAt,
    startedAt,
    kind: kindOf(state),
    ...(byFreeze ? { message: "ended by a freeze" } : { phase: phase === "Succeeded" ? phase : "Failed" }),
    ...(operation.initiatedBy?.username && { user: operation.initiatedBy.username }),
    automated: operation.initiatedBy?.automated || undefined,
    revisions: revisionsOf(syncResult),
    created: objectsThatWere("created", state),
    changed: objectsThatWere("configured", state),
    deleted: objectsThatWere("pruned", state),
  };
}

export function withAttempt(application: Application, state: OperationState, byFreeze = false): Application {
  const entry = attemptEntry(state, byFreeze);
  return entry ? withActivity(application, entry) : application;
}
