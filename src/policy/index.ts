// Whether and when to sync: what is due, the gates that may hold it back, and what to remember of the decision.
// The controller, `why`, `doctor` and `plan` all ask here. It does no I/O, and is told the time.
export { ALLOW_EMPTY, CONFIRMED, isApprovedSince } from "./approval.ts";
export { type Decision, decide } from "./decide.ts";
export { dependenciesOf, unmetDependency } from "./dependencies.ts";
export type { Work } from "./due.ts";
export { type Duties, dutiesOf, withHookFinalizers, withoutOurFinalizers } from "./finalizers.ts";
export { closedWindowFor, isSkipped } from "./gates.ts";
export { afterHealing, conflictWarning } from "./heals.ts";
export { afterOutsideSync, holdAfter, holdAtStart, isRollback, ROLLBACK } from "./hold.ts";
export { deploymentId, destinationId, hasMoved, isFullSync, isOvertaken, lastFailure, optionsId } from "./last-sync.ts";
export { restoreOperation, type SyncChoice, syncOperation } from "./operation.ts";
export { checkSyncRequest, type RequestedSync } from "./request-gates.ts";
export type { ComparisonSummary, Heals, Pending, Situation } from "./situation.ts";
export { attemptEntry, objectsThatWere, withAttempt } from "./activity.ts";
