import * as z from "zod";
import { anything, flag, healthStatus, integer, KEY, list, map, object, phase, syncStatus, text } from "./values.ts";
import {
  type Application,
  type Freeze,
  type HealthStatus,
  isObject,
  type Rollback,
  type SyncStatus,
  type Undoing,
} from "../model/index.ts";
import { fieldSchema, resourceBlockerSchema } from "./reports.ts";

const freezeSchema: z.ZodType<Freeze> = object("Freeze", {
  by: text.optional(),
  reason: text,
  since: text.optional(),
  until: text.optional(),
  unreadable: flag.optional(),
});

const rollbackSchema: z.ZodType<Rollback> = object("Rollback", {
  revisions: list(text),
  by: text.optional(),
  at: text.optional(),
});

/** One row of `GET /api/tercet/v1/applications`. */
export const applicationSummarySchema = object("ApplicationSummary", {
  name: text,
  namespace: text,
  project: text,
  labels: map(text),
  /** Of the first source, without credentials. */
  repoURL: text,
  /** The path, or the chart. */
  path: text,
  targetRevision: text,
  revision: text,
  /** The destination's name or address. */
  cluster: text,
  destinationNamespace: text,
  sync: syncStatus,
  health: healthStatus,
  /** Of the running or last operation. */
  phase: phase.optional(),
  automated: flag,
  deleting: flag,
  freeze: freezeSchema.optional(),
  /** The rollback that holds. `revision` is then Git's, and this has the one that runs. */
  rollback: rollbackSchema.optional(),
  /** What has the annotation `skip-reconcile`. No controller compares it then, so `sync` and `health` may be stale. */
  paused: z.enum(["application", "cluster"]).optional(),
  /** In one line, what is wrong. Absent where nothing is. */
  problem: text.optional(),
  syncedAt: text.optional(),
});
export type ApplicationSummary = z.infer<typeof applicationSummarySchema>;

/** The query of that route. A repeated filter matches any of its values. */
export interface ApplicationQuery {
  /**
   * Words, each of which must occur in the name, project, repository, path, destination, problem, a label or a freeze's
   * reason. `frozen`, `rolled-back` and `paused` find the applications that are.
   */
  readonly search?: string;
  readonly project?: readonly string[];
  readonly cluster?: readonly string[];
  readonly sync?: readonly SyncStatus[];
  readonly health?: readonly HealthStatus[];
  /** `problems`, the default, puts the worst first. */
  readonly sort?: "problems" | "name";
  readonly offset?: number;
  /** 100 unless given, and at most 1,000. */
  readonly limit?: number;
}

export const applicationPageSchema = object("ApplicationPage", {
  items: list(applicationSummarySchema),
  /** How many match the query, and how many the caller may see in all. */
  total: integer,
  unfiltered: integer,
  /** For each filter, how many applications have each value, given the other filters. */
  counts: z.record(z.enum(["sync", "health", "project", "cluster"]), map(integer)),
});
export type ApplicationPage = z.infer<typeof applicationPageSchema>;

/** The reply to `counts=false`, which comes sooner in a large fleet. */
export const applicationRowsSchema = object("ApplicationRows", { items: list(applicationSummarySchema) });
export type ApplicationRows = z.infer<typeof applicationRowsSchema>;

/** One link in the chain from the commit to the cause. */
const whyStepSchema = object("WhyStep", {
  kind: z.enum([
    "commit",
    "spec",
    "source",
    "cluster",
    "window",
    "dependency",
    "policy",
    "operation",
    "wave",
    "hook",
    "resource",
    "field",
    "pod",
    "event",
  ]),
  text: text,
  object: z.object(KEY).optional(),
  /** With the kind `field`. */
  field: fieldSchema.optional(),
  /** Preformatted lines, such as the end of a log. */
  detail: text.optional(),
});
export type WhyStep = z.infer<typeof whyStepSchema>;

const nextStepSchema = object("NextStep", {
  text: text,
  /** A shell command that takes it. */
  command: text.optional(),
  /** YAML to paste. */
  snippet: text.optional(),
  /** What a client can offer as a button. */
  action: z.enum(["sync", "prune", "confirm", "terminate", "refresh", "rollback", "edit"]).optional(),
});
export type NextStep = z.infer<typeof nextStepSchema>;

/** `GET /api/tercet/v1/applications/{name}/why`. */
export const whySchema = object("Why", {
  application: text,
  /** `working` needs only patience. */
  state: z.enum(["well", "working", "problem"]),
  /** The cause in one sentence. */
  summary: text,
  steps: list(whyStepSchema),
  next: nextStepSchema.optional(),
});
export type Why = z.infer<typeof whySchema>;

const deletedObjectSchema = object("DeletedObject", {
  ...KEY,
  /** With `confirm`, it goes once someone has confirmed that. */
  action: z.enum(["delete", "confirm", "keep"]),
  blocker: resourceBlockerSchema.optional(),
});
export type DeletedObject = z.infer<typeof deletedObjectSchema>;

const CONSEQUENCES = {
  /** Without it, every object is kept and no hook runs. */
  cascade: flag,
  resources: list(deletedObjectSchema),
  /** PreDelete hooks come first. */
  hooks: list(z.object({ ...KEY, phase: text })),
  warnings: list(text),
};

/** An application that is deleted as another's object, or with its set. A warning says if its objects are not known. */
export const childDeletionSchema = object("ChildDeletion", { name: text, namespace: text, ...CONSEQUENCES });
export type ChildDeletion = z.infer<typeof childDeletionSchema>;

/** What deleting an application would do: `GET /api/tercet/v1/applications/{name}/deletion`. */
export const deletionViewSchema = object("Deletion", {
  ...CONSEQUENCES,
  /** At any depth. */
  children: list(childDeletionSchema),
  /** Sent with the deletion, it has that refused with 409 once anything else would be deleted or run. */
  digest: text,
});
export type DeletionView = z.infer<typeof deletionViewSchema>;

/** What the caller may do with one application: `GET /api/tercet/v1/applications/{name}/permissions`. */
export const permissionsSchema = object("Permissions", {
  sync: flag,
  rollback: flag,
  update: flag,
  delete: flag,
  logs: flag,
  actions: flag,
});
export type ApplicationPermissions = z.infer<typeof permissionsSchema>;

/** The body of `POST /api/tercet/v1/applications/{name}/freeze`. */
export const freezeRequestSchema = object("FreezeRequest", {
  reason: text,
  /** Such as `2h`. Without it, the freeze lasts until someone lifts it. */
  duration: text.optional(),
});
export type FreezeRequest = z.infer<typeof freezeRequestSchema>;

/** The body of `POST /api/tercet/v1/applications/{name}/check-edit`: the whole Application as edited, or `delete`. */
export const editCheckRequestSchema = object("EditCheckRequest", {
  application: anything<object>().refine(isObject, "expected an object").optional(),
  delete: flag.optional(),
});
export type EditCheckRequest = z.infer<typeof editCheckRequestSchema>;

const DECLARED = {
  owner: z.object({ kind: z.enum(["Application", "ApplicationSet"]), name: text, namespace: text }),
  files: list(z.object({ repoURL: text, path: text })),
};

const undoingSchema: z.ZodType<Undoing> = object("Undoing", {
  ...DECLARED,
  when: z.enum(["now", "later"]),
  fields: list(text),
  message: text,
});

/** Its answer. There is no `undone` where the edit would last. `declared` names a parent or set even then. */
export const editCheckSchema = object("EditCheck", {
  undone: undoingSchema.optional(),
  declared: z.object(DECLARED).optional(),
});
export type EditCheck = z.infer<typeof editCheckSchema>;

/** `GET /api/tercet/v1/paused`: the applications, as `namespace/name`, whose cluster has `skip-reconcile`. */
export const pausedSchema = object("Paused", { applications: list(text) });
export type Paused = z.infer<typeof pausedSchema>;

/** A line of Argo CD's `GET /api/v1/stream/applications`, inside `result`. */
export interface ApplicationChange {
  readonly type: "ADDED" | "MODIFIED" | "DELETED";
  readonly application: Application;
}
