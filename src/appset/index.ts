// ApplicationSets as pure functions: which Applications a set generates and from what, what is to be written or deleted
// for that, a RollingSync's next step, and the set's status. All that it reads comes through `GeneratorInputs`.
export { withoutDisabledAutomation } from "./application.ts";
export {
  changesFor,
  isOwnedBy,
  type SetChanges,
  updated,
  withOwner,
  withoutOwner,
} from "./changes.ts";
export { checkSet } from "./check.ts";
export { DELETION_HELD, decideDeletion, farewellOf, isMuchAtOnce, losesFinalizer, needsFinalizer } from "./deletion.ts";
export { describeOrigins, generate, GenerationError } from "./generate.ts";
export { wantedFor } from "./ignored.ts";
export {
  stepOf,
  hasHadTurn,
  type Member,
  nextRollout,
  type Rollout,
  rolloutOperation,
  seenRevisions,
} from "./rollout.ts";
export { type SetFault, type SetOutcome, statusAfter, statusAhead } from "./status.ts";
export type * from "./types.ts";
