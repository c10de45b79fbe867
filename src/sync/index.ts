// The plan of one sync or deletion, its next step, and the guard that decides every deletion. It does no I/O.
export {
  DELETE_POLICIES,
  deletePoliciesOf,
  HOOK_VALUES,
  hasResult,
  hookPhasesOf,
  isWaveNumber,
  waveOf,
} from "./hooks.ts";
export { kindRank } from "./kind-order.ts";
export { describeFailures, someOf, waveWait } from "./messages.ts";
export { next, type Step } from "./next.ts";
export { definedKind, type Plan, planDeletion, planSync, type Task, taskId, tasksOf } from "./plan.ts";
export { blocksSync, prunesInTheWay } from "./preflight.ts";
export {
  due,
  fromResults,
  type Observation,
  type Progress,
  pruned,
  prunedMeanwhile,
  runningHooks,
  type TaskResult,
  toResults,
} from "./progress.ts";
export {
  childFreezeOf,
  type Claim,
  type Contents,
  type Deletion,
  type GuardFacts,
  guard,
  holdsOthers,
  isClaim,
  isOwn,
  type Use,
  whyInUse,
} from "./guard/guard.ts";
export { misplacedMarkOf, pruneProtection } from "./guard/marks.ts";
export { isPassing, keep, type KeepCause, type Protection } from "./guard/protection.ts";
export { isNeededByPods, runsPods, uses } from "./guard/usage.ts";
export { retryDelay } from "./retry.ts";
export { awaited, type TaskBlocker, observed } from "./waiting.ts";
export { type Pinned, pinnedBy, pinnedTo, revisionsOf, syncResultFor } from "./pinned.ts";
export { type PlacedTask, storedView, syncView, wavesOf } from "./view.ts";
export { imagesIn } from "./images.ts";
