// What goes over the wire: the types that the server, the CLI and the UI share, and the schemas of request bodies and
// of Tercet's own replies. It has no logic, and does no I/O.
export type {
  ActivityEntry,
  AppProject,
  Application,
  ApplicationSet,
  DiffReport,
  FieldReport,
  HealthStatus,
  Json,
  ObjectKey,
  Reason,
  ResourceReport,
  RestoredObject,
  SavedObject,
  SyncStatus,
  TaskView,
  WaveView,
} from "../model/index.ts";
export * from "./activity.ts";
export * from "./applications.ts";
export * from "./audit.ts";
export * from "./confirmation.ts";
export * from "./doctor.ts";
export { REFUSALS, RequestRefused } from "./errors.ts";
export * from "./notifications.ts";
export * from "./reports.ts";
export * from "./requests.ts";
export type * from "./resources.ts";
export * from "./session.ts";
export * from "./sets.ts";
export * from "./settings.ts";
export { HEALTH_STATES, SYNC_STATES } from "./values.ts";
