import * as z from "zod";
import type { ActivityEntry, RestoredObject, SavedObject } from "../model/index.ts";
import { flag, integer, KEY, list, object, text } from "./values.ts";

const keys = list(z.object(KEY));
const count = integer.optional();

const ENTRY = {
  at: text,
  kind: z.enum(["sync", "heal", "rollback", "freeze", "unfreeze", "edit", "action", "restore", "delete"]),
  startedAt: text.optional(),
  phase: z.enum(["Succeeded", "Failed"]).optional(),
  user: text.optional(),
  automated: flag.optional(),
  via: text.optional(),
  revisions: list(text).optional(),
  author: text.optional(),
  message: text.optional(),
  until: text.optional(),
  fields: list(text).optional(),
  times: count,
  created: keys,
  changed: keys,
  deleted: keys,
  omitted: z.object({ created: count, changed: count, deleted: count }).optional(),
};

const entrySchema: z.ZodType<ActivityEntry> = object("ActivityEntry", ENTRY);

/** The newest first. */
export const activitySchema = object("Activity", { items: list(entrySchema) });
export type ActivityList = z.infer<typeof activitySchema>;

export const allActivitySchema = object("AllActivity", {
  items: list(object("ApplicationActivityEntry", { application: text, appNamespace: text, project: text, ...ENTRY })),
});
export type AllActivity = z.infer<typeof allActivitySchema>;

const savedSchema: z.ZodType<SavedObject> = object("SavedObject", {
  ...KEY,
  cause: z.enum(["prune", "cascade", "namespace"]),
  savedAt: text,
  expiresAt: text,
  server: text,
  exists: flag.optional(),
  onlyByName: flag.optional(),
});

export const savedObjectsSchema = object("SavedObjects", { items: list(savedSchema), warnings: list(text) });
export type SavedObjects = z.infer<typeof savedObjectsSchema>;

export const restoreRequestSchema = z.strictObject({
  /** Without it, everything. An object that names no namespace is looked for in all. */
  resources: list(z.strictObject({ group: text.optional(), kind: text, namespace: text.optional(), name: text }))
    .refine((given) => given.length > 0, "name an object, or leave it out to restore all")
    .optional(),
  /** Of the preview. With it, the request is refused with 409 once anything else would come back. */
  digest: text.optional(),
  appNamespace: text.optional(),
  project: text.optional(),
});
export type RestoreRequest = Pick<z.infer<typeof restoreRequestSchema>, "resources" | "digest">;

/** The copies that a request would put back: those that it names, and those that they need. */
export const restorePreviewSchema = object("RestorePreview", { items: list(savedSchema), digest: text });
export type RestorePreview = z.infer<typeof restorePreviewSchema>;

const restoredSchema: z.ZodType<RestoredObject> = object("RestoredObject", {
  ...KEY,
  outcome: z.enum(["restored", "exists", "skipped", "failed"]),
  message: text.optional(),
});

export const restorationSchema = object("Restoration", { items: list(restoredSchema), warnings: list(text) });
export type Restoration = z.infer<typeof restorationSchema>;
