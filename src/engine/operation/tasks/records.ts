import { isStatus } from "../../../cluster/index.ts";
import { ignoresNewValue } from "../../../diff/index.ts";
import type { Comparison } from "../../compare/comparison.ts";
import type { Target } from "../../compare/target.ts";
import type { Context } from "../../context.ts";
import { update } from "./write.ts";

/** An ignored field's new value stays out of the record until a sync, so that the warning about it stays too. */
function hasStaleRecord({ status, verdict, sharedWith, labelOnly }: Target): boolean {
  if (status !== "Synced" || !verdict || verdict.unconfirmed || sharedWith || labelOnly) return false;
  const { recordCurrent, hasLastApplied } = verdict.prediction;
  return !recordCurrent && !verdict.decisions.some((decision) => ignoresNewValue(decision, hasLastApplied));
}

/**
 * Brings the record of what was applied up to date on objects whose content is in sync. Without that, a field that Git
 * adds with the value it already has, and later drops, would never be deleted. Gives whether all could be written.
 */
export async function refreshRecords(context: Context, { targets }: Comparison): Promise<boolean> {
  let complete = true;
  for (const { ref, verdict } of targets.filter(hasStaleRecord)) {
    try {
      if (ref && verdict)
        context.live.written(ref, (await update(context, ref, verdict, { keepsChanging: false })).latest);
    } catch (error) {
      if (!isStatus(error)) throw error;
      complete &&= error.code !== 409;
    }
  }
  return complete;
}
