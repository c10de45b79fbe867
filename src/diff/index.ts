// Predicts what a sync would make of one object, with a reason for each field, and builds the write from that.
// Start at predict.ts; merge/ is the three-way merge. It must do no I/O: the caller brings the server's answers.
export { furtherConcessions, isImmutable, markImmutable } from "./concessions.ts";
export { confirmed, questionOf, type Settled, settledBySchema, settledByServer, settledByWrite } from "./confirm.ts";
export { fieldReport, ignoresNewValue } from "./field-report.ts";
export type { Holder } from "./generated/fields.ts";
export { keepGeneratedValues, type Kept } from "./generated/keep.ts";
export {
  asStored,
  asWritten,
  type IgnoreRule,
  selects,
  whyPointsAtNothing,
  whySelectsNothing,
} from "./ignore-rules.ts";
export { type Decision, differs, siteId } from "./merge/decision.ts";
export type { IgnoredPath } from "./merge/ignores.ts";
export { HAND_TOOLS } from "./merge/owners.ts";
export {
  applyModeOf,
  type Concessions,
  type Ignored,
  NO_CONCESSIONS,
  NOTHING_IGNORED,
  predict,
  type Prediction,
  type Subject,
} from "./predict.ts";
export { describeUnknown, foldStringData, prepare } from "./prepare.ts";
export { decryptedIn, type Mask, maskFor } from "./secrets.ts";
export {
  applyBody,
  creationBody,
  needsCorrectivePatch,
  patchOf,
  predictedObject,
  requestOf,
  retirementPatch,
} from "./writes.ts";
