import type { ResourceResult } from "../application/types.ts";
import type { ProblemCode } from "../errors.ts";
import { form, readForm } from "./forms.ts";
import type { ResourceBlocker } from "../public.ts";

/** What a task has done. */
export type TaskOutcome =
  | { readonly kind: "created" | "configured" | "unchanged" | "pruned" }
  /** Another application has taken the object, so it was not written. */
  | { readonly kind: "taken"; readonly by: string }
  /** Of the causes, only `unasked` is stored. */
  | { readonly kind: "kept"; readonly why: string; readonly cause?: ResourceBlocker["cause"] }
  /** The code is not stored. */
  | { readonly kind: "refused"; readonly code?: ProblemCode };

/** As much of a task's result as `status` and `message` hold. With neither an outcome nor a message it has not started. */
interface StoredResult {
  readonly action: "apply" | "hook" | "prune";
  /** The wave that a pruned object names. */
  readonly ownWave?: number;
  readonly outcome?: TaskOutcome;
  /** In place of the outcome's own words. */
  readonly message?: string;
}

const STATUS = {
  created: "Synced",
  configured: "Synced",
  unchanged: "Synced",
  pruned: "Pruned",
  taken: undefined,
  kept: "PruneSkipped",
  refused: "SyncFailed",
} as const;
const DUE = { apply: "to be applied", hook: "to be run", prune: "to be pruned" };
const TAKEN = form`unchanged, since it now belongs to the application ${"by"}`;
const KEPT = form`not pruned: ${"why"}`;
const OWN_WAVE = / \(sync-wave (-?\d+)\)$/;
export const NOT_PRUNING = "this sync does not prune";

export const writeOutcome = (outcome: TaskOutcome): string =>
  outcome.kind === "kept" ? KEPT.write(outcome) : outcome.kind === "taken" ? TAKEN.write(outcome) : outcome.kind;

export const writeResult = ({
  action,
  ownWave,
  outcome,
  message,
}: StoredResult): Pick<ResourceResult, "status" | "message"> => ({
  status: outcome && STATUS[outcome.kind],
  message: `${message ?? (outcome ? writeOutcome(outcome) : DUE[action])}${ownWave ? ` (sync-wave ${ownWave})` : ""}`,
});

function readOutcome(status: ResourceResult["status"], message: string): TaskOutcome | undefined {
  if (status === "SyncFailed") return { kind: "refused" };
  if (status === "Pruned") return { kind: "pruned" };
  if (status === "PruneSkipped") {
    const { why = message } = KEPT.read(message) ?? {};
    return { kind: "kept", why, cause: why.startsWith(NOT_PRUNING) ? "unasked" : undefined };
  }
  if (!status) return readForm({ taken: TAKEN }, message);
  // Argo CD stores kubectl's line, and a dry run says "would be created".
  const word = /(?:^| )(created|unchanged)\b/.exec(message)?.[1];
  return { kind: word === "created" || word === "unchanged" ? word : "configured" };
}

export function readResult({ status, hookType, message: text = "" }: ResourceResult): StoredResult {
  const message = text.replace(OWN_WAVE, "");
  const isPrune = status === "Pruned" || status === "PruneSkipped" || message === DUE.prune;
  return {
    action: hookType ? "hook" : isPrune ? "prune" : "apply",
    ownWave: isPrune ? Number(OWN_WAVE.exec(text)?.[1] ?? 0) : undefined,
    outcome: readOutcome(status, message),
    message,
  };
}
