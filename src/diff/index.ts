// Predicts what a sync would make of one object, with a reason for each field, and builds the write from that.
// Start at predict.ts; merge/ is the three-way merge. It must do no I/O: the caller brings the server's answers.
export { furtherConcessions } from "./concessions.ts";
export { confirmed, questionOf, type Settled, settledBySchema, settledByServer, settledByWrite } from "./confirm.ts";
export { type Decision, differs, siteId } from "./merge/decision.ts";
export { fieldReport, ignoresNewValue } from "./field-report.ts";
export {
  asStored,
  asWritten,
  type IgnoreRule,
  selects,
  whyPointsAtNothing,
  whySelectsNothing,
} from "./ignore-rules.ts";
export type { IgnoredPath } from "./merge/ignores.ts";
export {
  applyModeOf,
  type Concessions,
  type Ignored,
  NO_CONCESSIONS,
  NOTHING_IGNORED,
  type Prediction,
  predict,
  type Subject,
} from "./predict.ts";
export { HAND_TOOLS } from "./merge/owners.ts";
export { describeUnknown, foldStringData, prepare } from "./prepare.ts";
export { isImmutable, markImmutable } from "./rejection.ts";
export { type Mask, maskFor } from "./secrets.ts";
export {
  applyBody,
  creationBody,
  needsCorrectivePatch,
  patchOf,
  predictedObject,
  requestOf,
  retirementPatch,
} from "./writes.ts";
export type { Holder } from "./generated/fields.ts";
export { type Kept, keepGeneratedValues } from "./generated/keep.ts";
