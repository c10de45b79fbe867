import type { ObjectKey, ResourceBlocker } from "../../model/index.ts";

/** Whether an object may be deleted, and if not, why. `why` continues a sentence about the object. */
export type Protection =
  /** `after` names the workloads whose rollout must first stop using it. */
  | { readonly kind: "none"; readonly after?: readonly ObjectKey[] }
  /** It is marked to ask first. The sync or the deletion waits at its turn. */
  | { readonly kind: "confirm" }
  /** It stays until someone confirms, and the rest goes on. One that binds `automation` yields to a requested sync. */
  | { readonly kind: "hold"; readonly why: string; readonly binds: "automation" | "everyone" }
  | { readonly kind: "keep"; readonly why: string; readonly cause: KeepCause; readonly after?: readonly ObjectKey[] };

/** Here `confirm` is an object that could go, had someone confirmed that. */
export type KeepCause = Exclude<ResourceBlocker["cause"], "unseen" | "terminating" | "confirm-automated" | "uncertain">;

export const NONE: Protection = { kind: "none" };

export const keep = (cause: KeepCause, why: string): Protection => ({ kind: "keep", cause, why });

/** Whether it may lift while Git renders the same, so that the prune is only put off. */
export const isPassing = (protection: Protection): boolean =>
  protection.kind === "hold" ||
  (protection.kind === "keep" && ["handover", "rollout", "contents", "slip", "frozen"].includes(protection.cause));
