// Opens an application, compares it with its cluster, and carries out a sync or a deletion. Commands, the controller and
// the API all run this code. It stores nothing and does not decide when to sync. Secret values leave it only in a Comparison.
export { openApplication } from "./open.ts";
export { fingerprintOf, summarize } from "./compare/summary.ts";
export { compare } from "./compare/compare.ts";
export type { Comparison, Extra, Prepared } from "./compare/comparison.ts";
export type { Target } from "./compare/target.ts";
export { type Context, type CopyKeeper, refusalsOf } from "./context.ts";
export { AwaitsConfirmation, compareForDeletion, deleteApplication, livesOn } from "./operation/deletion.ts";
export { deleteHooksFor } from "./operation/delete-hooks.ts";
export { childrenAmong, Declarations } from "./guard/declarations.ts";
export { type Peers, declarationsId } from "./guard/peers.ts";
export { Generations, type SetGeneration } from "./sets/generations.ts";
export type { SetReading } from "./sets/reading.ts";
export { type Desired, desiredFrom, type Placement } from "./compare/desired.ts";
export { compareRenders } from "./compare/renders.ts";
export type { Activity } from "./operation/execution.ts";
export { assessHealth } from "./health.ts";
export { inventoryOf, keysOf, scopesOf } from "./live/inventory.ts";
export {
  type Listing,
  directLiveState,
  FORBIDDEN,
  type LiveState,
  listMetadata,
  type Scope,
  type Seen,
} from "./live/live.ts";
export { snapshotLiveState } from "./live/snapshot.ts";
export { runOperation } from "./operation/operation.ts";
export { type Hold, type OperationHost, type OperationProgress, syncTimeoutOf, Termination } from "./operation/host.ts";
export type { DestinationAccess } from "./destination-reader.ts";
export { capabilitiesOf, literalRender, type RenderOptions, renderApplication } from "./render.ts";
export { blockerOn, diffReport, masked, maskOf } from "./report.ts";
export { VerdictMemory } from "./compare/verdict-memory.ts";
export { Refused } from "./operation/work.ts";
export { refreshRecords } from "./operation/tasks/records.ts";
export { isTransient, persist } from "./live/persist.ts";
export { findExtras } from "./compare/extras.ts";
export { heldIn, lackedOf, userOf } from "./identity.ts";
export { previewSync } from "./operation/view.ts";
export { logTail } from "./live/pods.ts";
export { afterSync, forecast } from "./operation/forecast.ts";
export { externalUrlsOf } from "./compare/overview.ts";
export { PARALLEL_REQUESTS } from "./live/persist.ts";
export { placeOf, restoreObjects } from "./undo/restore.ts";
export { runsOnce } from "./undo/revive.ts";
