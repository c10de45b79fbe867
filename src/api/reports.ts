// The reports that lower layers make. Their types, with the meaning of each field, are in model/.
import * as z from "zod";
import type {
  Application,
  DiffReport,
  FieldReport,
  IgnoreDifference,
  Json,
  ResourceBlocker,
  TaskOutcome,
  TaskView,
  WaveView,
} from "../model/index.ts";
import { anything, flag, integer, KEY, list, object, syncStatus, text, variant } from "./values.ts";

export const applicationSchema = anything<Application>().meta({
  id: "Application",
  type: "object",
  description: "Argo CD's Application.",
});

const [note, value] = [text.optional(), anything<Json>().optional()];

/** With `words`, a difference says what the CLI says. */
export interface WordedField extends FieldReport {
  readonly words?: { readonly why: string; readonly who?: string; readonly sync: string };
}

export const fieldSchema: z.ZodType<WordedField> = object("Field", {
  path: text,
  label: text,
  reason: z.enum(["added", "changed", "removed", "drifted", "foreign", "defaulted", "ignored", "generated"]),
  detail: z.enum(["order", "clash", "autoscaled", "hand-edit", "immutable"]).optional(),
  desired: value,
  lastApplied: value,
  live: value,
  manager: note,
  managerTime: note,
  rule: note,
  ignoreEntry: anything<IgnoreDifference>().optional(),
  words: z.object({ why: text, who: note, sync: text }).optional(),
});

export const resourceBlockerSchema: z.ZodType<ResourceBlocker> = object("ResourceBlocker", {
  cause: z.enum([
    ...(["mark", "owner", "forbidden", "slip", "handover", "rollout", "contents", "unasked", "unseen"] as const),
    ...(["terminating", "confirm", "confirm-automated", "uncertain", "frozen"] as const),
  ]),
  why: text,
});

const resourceSchema = object("Resource", {
  ...KEY,
  version: text,
  status: syncStatus,
  requiresPruning: flag,
  action: z.enum(["create", "update", "prune", "keep", "none"]),
  fields: list(fieldSchema),
  message: note,
  blocker: resourceBlockerSchema.optional(),
  extraneous: flag.optional(),
  unconfirmed: note,
  applyMode: z.enum(["client", "server"]).optional(),
  origin: note,
  manifest: value,
});

export const diffSchema: z.ZodType<DiffReport> = object("Diff", {
  application: text,
  revision: text,
  revisions: list(text).optional(),
  status: syncStatus,
  resources: list(resourceSchema),
  warnings: list(z.object({ type: text, message: text, object: z.object(KEY).optional(), path: note })),
});

const taskSchema: z.ZodType<TaskView> = object("Task", {
  ...KEY,
  action: z.enum(["create", "update", "none", "hook", "prune", "keep"]),
  state: z.enum(["pending", "waiting", "written", "succeeded", "failed"]),
  message: note,
  waitsFor: note,
  uncertainty: note,
  outcome: variant<TaskOutcome>("created", "configured", "unchanged", "pruned", "taken", "kept", "refused").optional(),
});

export const waveSchema: z.ZodType<WaveView> = z.object({
  phase: z.enum(["PreSync", "Sync", "PostSync", "SyncFail", "PreDelete", "PostDelete"]),
  wave: integer.optional(),
  tasks: list(taskSchema),
});
