import * as z from "zod";
import type { ApplicationSet } from "../model/index.ts";
import { type ApplicationChange, whySchema } from "./applications.ts";
import { flag, healthStatus, integer, list, object, syncStatus, text } from "./values.ts";

export interface SetRef {
  readonly name: string;
  /** The home namespace unless given. */
  readonly appsetNamespace?: string;
}

export interface SetFilter extends Partial<SetRef> {
  readonly projects?: readonly string[];
  readonly selector?: string;
}

/** A line of Argo CD's `GET /api/v1/stream/applicationsets`, inside `result`. */
export interface SetChange {
  readonly type: ApplicationChange["type"];
  readonly applicationSet: ApplicationSet;
}

const summaryShape = {
  name: text,
  namespace: text,
  /** As the template writes it. */
  project: text,
  /** Their kinds, at any depth. */
  generators: list(text),
  /** How many of its Applications the caller may see. */
  applicationCount: integer,
  state: whySchema.unwrap().shape.state,
  /** Its state in one sentence. */
  why: text,
  awaitsConfirmation: flag,
  deleting: flag,
};

const setSummarySchema = object("SetSummary", summaryShape);
export type SetSummary = z.infer<typeof setSummarySchema>;

/** `GET /api/tercet/v1/applicationsets`. */
export const setSummariesSchema = object("SetSummaries", { items: list(setSummarySchema) });

const originSchema = object("Origin", {
  generator: text,
  /** Where the set has it, such as `spec.generators[0].git`. */
  field: text,
  /** The folder, file, cluster, element or pull request. */
  item: text,
  repoURL: text.optional(),
  revision: text.optional(),
});
export type OriginView = z.infer<typeof originSchema>;

const memberSchema = object("SetMember", {
  name: text,
  sync: syncStatus,
  health: healthStatus,
  problem: text.optional(),
  /** Whether its objects go with it. */
  cascades: flag,
  /** Whether the set no longer generates it. */
  dropped: flag,
  origins: list(originSchema),
  /** In a RollingSync. `step` counts from 1, and is -1 where no step selects it. */
  rollout: z.object({ step: integer, status: text, message: text }).optional(),
});
export type SetMember = z.infer<typeof memberSchema>;

/** `GET /api/tercet/v1/applicationsets/{name}`. */
export const setViewSchema = object("Set", {
  ...summaryShape,
  explanation: whySchema,
  applications: list(memberSchema),
  /** Why the origins are not known. */
  generationError: text.optional(),
  steps: list(z.object({ selector: text, maxUpdate: text.optional() })),
  /**
   * A deletion that waits. A confirmation may name its `question`, and then covers no other. `applications` is empty
   * where they cannot all be named.
   */
  heldDeletion: z.object({ question: text, since: text.optional(), applications: list(text) }).optional(),
  /** Whether deleting the set deletes its Applications. */
  deletesApplications: flag,
  permissions: z.object({ delete: flag, confirm: flag, preview: flag }),
});
export type SetView = z.infer<typeof setViewSchema>;
