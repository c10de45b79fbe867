import * as z from "zod";
import { flag, integer, list, object, syncStatus, text } from "./values.ts";

const severitySchema = z.enum([
  /** Moving to Tercet would break it, or change the cluster. */
  "blocker",
  /** It could not be checked from here. */
  "unchecked",
  /** It is wrong today, and no reason to stay. */
  "problem",
  "note",
]);
export type Severity = z.infer<typeof severitySchema>;

const findingSchema = object("Finding", {
  severity: severitySchema,
  check: z.enum([
    "unsupported",
    "would-change",
    "false-out-of-sync",
    "out-of-sync",
    "operation",
    "health",
    "comparison",
    "field-fight",
    "ignore-rule",
    "option",
    "manifest",
    "cluster",
    "cluster-admin",
    "setting",
    "access",
    "application-set",
    "argo-cd",
  ]),
  message: text,
  details: list(text).optional(),
  fix: text.optional(),
  command: text.optional(),
  /** YAML that belongs to the fix. */
  snippet: text.optional(),
});
export type Finding = z.infer<typeof findingSchema>;

const applicationFindingsSchema = object("ApplicationFindings", {
  name: text,
  namespace: text,
  project: text,
  /** Tercet's verdict. */
  sync: syncStatus,
  /** What the Application's status says. */
  storedSync: syncStatus.optional(),
  findings: list(findingSchema),
});
export type ApplicationFindings = z.infer<typeof applicationFindingsSchema>;

/** The output of `tercet doctor -o json`, and of `GET /api/tercet/v1/doctor`. */
export const doctorReportSchema = object("DoctorReport", {
  /** `Unsafe` with a blocker, and else `Unknown` with anything unchecked. */
  verdict: z.enum(["Safe", "Unsafe", "Unknown"]),
  summary: text,
  namespace: text,
  /** False where applications were selected, or the caller may not see all. The verdict is then of those listed. */
  complete: flag,
  /** Of findings. */
  counts: z.record(severitySchema, integer),
  /** Of settings, clusters, repositories and Argo CD's other parts. */
  installation: list(findingSchema),
  applications: list(applicationFindingsSchema),
});
export type DoctorReport = z.infer<typeof doctorReportSchema>;

export interface DoctorQuery {
  /** Each is `name` or `namespace/name`. */
  readonly names?: readonly string[];
  readonly selector?: string;
  readonly projects?: readonly string[];
  /** False sends no dry run to any cluster. */
  readonly dryRun?: boolean;
}

/** A line of `GET /api/tercet/v1/stream/doctor`, inside `result`. The last has the report. */
export const doctorProgressSchema = object("DoctorProgress", {
  checked: integer,
  total: integer,
  report: doctorReportSchema.optional(),
});
export type DoctorProgress = z.infer<typeof doctorProgressSchema>;
