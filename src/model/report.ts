import type { IgnoreDifference } from "./application/types.ts";
import { capitalized } from "./printable.ts";
import type { FieldDetail, FieldReport, ObjectKey, Reason, ResourceBlocker, ResourceReport } from "./public.ts";

/** A typo in the name of a file or a field, which leaves manifests unread. It blocks the prunes that it would cause. */
export interface Slip {
  /** Names the file or the field, the cause and the fix. */
  readonly message: string;
  /** The objects left unread, with the namespace that they are written with. Absent where there is no telling. */
  readonly objects?: readonly ObjectKey[];
}

export const isDifference = (reason: Reason): boolean =>
  reason === "added" || reason === "changed" || reason === "removed" || reason === "drifted";

/** Whether the object is deleted all the same once someone confirms that. */
export const yieldsToConfirmation = ({ blocker }: Pick<ResourceReport, "blocker">): boolean =>
  ["confirm", "confirm-automated", "uncertain"].includes(blocker?.cause ?? "");

/** Git has it, and no sync takes it from the application that has it and declares it. */
export const isNotTaken = ({ requiresPruning, blocker }: ResourceReport): boolean =>
  !requiresPruning && blocker !== undefined;

export const differencesOf = ({ fields }: ResourceReport): FieldReport[] =>
  fields.filter(({ reason }) => isDifference(reason));

/** Why an object that has left Git is not simply pruned. */
export function describeBlocker({ cause, why }: ResourceBlocker, it = "It has left Git, but"): string {
  if (cause === "unseen") return `${it} cannot be looked for: ${why}.`;
  if (cause === "terminating") return `${capitalized(why)}.`;
  if (cause === "confirm") return "Pruning it needs confirmation (Prune=confirm).";
  if (cause === "confirm-automated") return `An automated sync prunes it only once that is confirmed: ${why}.`;
  if (cause === "uncertain") return `It is pruned only once that is confirmed: ${why}.`;
  return `${it} is not pruned: ${why}.`;
}

/** Git sets the replicas, and an autoscaler has changed them. No automated sync reverts that. */
export const isAutoscaled = ({ reason, detail }: { reason: string; detail?: FieldDetail }): boolean =>
  reason === "drifted" && detail === "autoscaled";

/** Git has the field, and the server stores it in another form. */
export const isRespelt = ({ reason, desired }: FieldReport): boolean => reason === "defaulted" && desired !== undefined;

/** One entry for all the drifted fields of an object. */
export function mergedEntry(entries: readonly IgnoreDifference[]): IgnoreDifference {
  const jsonPointers = entries.flatMap((entry) => entry.jsonPointers ?? []);
  const jqPathExpressions = entries.flatMap((entry) => entry.jqPathExpressions ?? []);
  return {
    ...(entries[0] as IgnoreDifference),
    ...(jsonPointers.length > 0 && { jsonPointers }),
    ...(jqPathExpressions.length > 0 && { jqPathExpressions }),
  };
}
