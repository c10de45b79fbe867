import * as z from "zod";
import { flag, integer, KEY, list, object, phase, text, variant } from "./values.ts";
import type { Wait } from "../model/index.ts";
import { applicationSummarySchema, childDeletionSchema } from "./applications.ts";
import { waveSchema } from "./reports.ts";

/** Which application is meant. */
export interface ApplicationRef {
  readonly name: string;
  /** The home namespace unless given. */
  readonly appNamespace?: string;
  /** With it, a missing application gives 404 in place of 403. */
  readonly project?: string;
}

/** The query of `GET /api/v1/applications`, and of its stream. */
export interface ApplicationFilter {
  readonly name?: string;
  readonly appNamespace?: string;
  readonly projects?: readonly string[];
  readonly repo?: string;
  /** A label selector, as kubectl takes it. */
  readonly selector?: string;
}

export interface ItemList<T> {
  readonly metadata: { readonly resourceVersion?: string };
  readonly items: readonly T[];
}

const [maybeText, maybeFlag, maybeTexts] = [text.optional(), flag.optional(), list(text).optional()];
const strategy = z.object({ force: maybeFlag }).optional();
const backoff = z.object({ duration: maybeText, factor: integer.optional(), maxDuration: maybeText });

/** The `revisions` and `digest` of a preview. A request that has them gets 409 once the plan is another. */
const reviewedSchema = z.object({ revisions: list(text), digest: text });
export type Reviewed = z.infer<typeof reviewedSchema>;

/** The body of `POST /api/v1/applications/{name}/sync`. */
export const syncRequestSchema = z.object({
  revision: maybeText,
  revisions: maybeTexts,
  sourcePositions: list(integer).optional(),
  prune: maybeFlag,
  dryRun: maybeFlag,
  strategy: z.object({ apply: strategy, hook: strategy }).optional(),
  resources: z.array(z.object({ group: maybeText, kind: text, name: text, namespace: maybeText })).optional(),
  /** These replace the spec's. argocd-mcp sends the bare list. */
  syncOptions: z.union([list(text).transform((items) => ({ items })), z.object({ items: maybeTexts })]).optional(),
  retryStrategy: z.object({ limit: integer.optional(), refresh: maybeFlag, backoff: backoff.optional() }).optional(),
  infos: z.array(z.object({ name: text, value: text })).optional(),
  manifests: maybeTexts,
  reviewed: reviewedSchema.optional(),
});
export type SyncRequest = Readonly<z.infer<typeof syncRequestSchema>>;

/** Revisions in place of the spec's: one, or several with their sources' positions, counted from 1. */
export type RevisionChoice = Pick<SyncRequest, "revision" | "revisions" | "sourcePositions">;

/** The body of `POST /api/v1/applications/{name}/rollback`. */
export const rollbackRequestSchema = z.object({
  /** No id means the entry before the latest. On Argo CD's route it means 0, as its clients expect. */
  id: integer.optional(),
  prune: maybeFlag,
  dryRun: maybeFlag,
  reviewed: reviewedSchema.optional(),
});
export type RollbackRequest = Readonly<z.infer<typeof rollbackRequestSchema>>;

/** One object of an application's tree, as the queries of the resource routes name it. */
export interface ResourceQuery {
  readonly group?: string;
  readonly version?: string;
  readonly kind?: string;
  readonly namespace?: string;
  readonly resourceName?: string;
}

/** The pods below the objects that match, or all of the application's. */
export interface LogQuery extends ResourceQuery {
  readonly podName?: string;
  readonly container?: string;
  readonly follow?: boolean;
  readonly previous?: boolean;
  readonly tailLines?: number;
  readonly sinceSeconds?: number;
  readonly untilTime?: string;
  /** Text that a line must hold, or after `!` must not. */
  readonly filter?: string;
  readonly matchCase?: boolean;
}

export interface ResourceAction {
  readonly name: string;
  /** What a button says, in place of the name. */
  readonly displayName?: string;
  readonly disabled?: boolean;
  /** Font Awesome's classes, for the clients that draw one. */
  readonly iconClass?: string;
  readonly params?: readonly { readonly name: string }[];
}

export interface RevisionMetadata {
  readonly author: string;
  readonly date: string;
  readonly message: string;
  readonly tags?: readonly string[];
  /** These two only where the project demands signatures. The capitals are Argo CD's. */
  readonly signatureInfo?: string;
  readonly sourceIntegrityResult?: {
    readonly Checks: readonly { readonly Name: string; readonly Problems: readonly string[] | null }[];
  };
}

export interface GpgKeyItem {
  readonly keyID: string;
  readonly fingerprint: string;
  readonly owner: string;
  readonly trust: string;
  readonly subType: string;
  /** Armored. A list leaves it out. */
  readonly keyData?: string;
}

export interface GpgKeysCreated {
  readonly created: ItemList<GpgKeyItem>;
  /** The ids of those that were there already. */
  readonly skipped: readonly string[];
}

export interface ChartDetails {
  readonly description?: string;
  readonly home?: string;
  readonly maintainers: readonly string[];
}

/** From an OCI artifact's standard annotations. */
export type ArtifactDetails = Readonly<
  Partial<Record<"createdAt" | "authors" | "imageUrl" | "docsUrl" | "sourceUrl" | "version" | "description", string>>
>;

/** `GET /api/tercet/v1/applications/{name}/plan`. With no operation yet, it has no waves and no phase. */
export const planSchema = object("Plan", {
  attempt: integer,
  waves: list(waveSchema),
  message: text,
  wait: variant<Wait>(
    "wave",
    "confirmation",
    "retry",
    "window",
    "application",
    "cluster",
    "resume",
    "unknown",
  ).optional(),
  retryAt: integer.optional(),
  /** The earlier attempts, as far as the process that answers has seen them. */
  attempts: list(z.object({ attempt: integer, startedAt: text.optional(), finishedAt: text, message: text })),
  phase: phase.optional(),
  startedAt: text.optional(),
  finishedAt: text.optional(),
  revisions: list(text).optional(),
  /** The sync waits for `POST confirm`; in a preview, it would. */
  needsConfirmation: flag.optional(),
  /** In a preview: the sync would not start, and `message` says why. */
  refused: flag.optional(),
  /** In a preview: the objects that differ and have no task, since they are another application's or cannot be read. */
  leftOut: list(z.object({ ...KEY, why: text })).optional(),
  /** In a preview: the objects that cannot be written. */
  failures: list(z.object({ ...KEY, why: text })).optional(),
  /** In a preview: the objects that cannot be changed in place, and are deleted and created again. */
  replaced: list(z.object(KEY)).optional(),
  /** In a preview: the applications that go with what is pruned. */
  children: list(childDeletionSchema).optional(),
  /** In a preview: what to send as `reviewed`, with `revisions`. It also holds for a selection of the objects. */
  digest: text.optional(),
});
export type PlanView = z.infer<typeof planSchema>;

/** A line of `GET /api/tercet/v1/stream/applications`, inside `result`. */
export const summaryChangeSchema = object("SummaryChange", {
  type: z.enum(["ADDED", "MODIFIED", "DELETED"]),
  application: applicationSummarySchema,
});
export type SummaryChange = z.infer<typeof summaryChangeSchema>;

/** The reply of `POST /api/tercet/v1/validate`, whose body is an Application, or `{"yaml": TEXT}`. */
export const validationSchema = object("Validation", {
  valid: flag,
  problems: list(
    z.object({
      severity: z.enum(["error", "warning"]),
      message: text,
      code: text.optional(),
      path: list(z.union([text, integer])),
      /** For YAML, counted from 1. */
      line: integer.optional(),
    }),
  ),
});
export type Validation = z.infer<typeof validationSchema>;
