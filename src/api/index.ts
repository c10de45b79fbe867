// What goes over the wire: the types that the server, the CLI and the UI share, and the schemas that describe Tercet's
// own replies. It has no logic, and does no I/O.
export type {
  AppProject,
  Application,
  DiffReport,
  FieldReport,
  HealthStatus,
  Json,
  ObjectKey,
  Reason,
  ResourceReport,
  SyncStatus,
  TaskView,
  WaveView,
} from "../model/index.ts";
export type * from "./applications.ts";
export type * from "./audit.ts";
export type * from "./doctor.ts";
export { REFUSALS, RequestRefused } from "./errors.ts";
export type * from "./reports.ts";
export type * from "./requests.ts";
export type * from "./resources.ts";
export type * from "./session.ts";
export type * from "./settings.ts";
export { applicationPageSchema, deletionViewSchema, permissionsSchema, whySchema } from "./applications.ts";
export { clusterAuditSchema } from "./audit.ts";
export { doctorProgressSchema, doctorReportSchema } from "./doctor.ts";
export { applicationSchema, diffSchema } from "./reports.ts";
export { planSchema, summaryChangeSchema, validationSchema } from "./requests.ts";
export { errorBodySchema, loginOptionsSchema } from "./session.ts";
export { HEALTH_STATES, SYNC_STATES } from "./values.ts";
