import { describeBlocker, type ResourceBlocker, type ResourceReport, withoutStop } from "../model/index.ts";
import { countsAsDifference, type Extra, type UnseenExtra } from "./compare/comparison.ts";

/** The guard's answer about an object that is due to be deleted. */
export function blockerOn(extra: Extra | UnseenExtra): ResourceBlocker | undefined {
  if ("why" in extra) return { cause: "unseen", why: withoutStop(extra.why) };
  const { live, protection } = extra;
  if (live.metadata.deletionTimestamp) {
    const finalizers = live.metadata.finalizers?.join(", ");
    return {
      cause: "terminating",
      why: `it is being deleted${finalizers ? `, and waits for the finalizer ${finalizers}` : ""}`,
    };
  }
  if (protection.kind === "none") return undefined;
  if (protection.kind === "confirm") return { cause: "confirm", why: "it is marked to ask first" };
  const why = withoutStop(protection.why);
  if (protection.kind === "keep") return { cause: protection.cause, why };
  return { cause: protection.binds === "automation" ? "confirm-automated" : "uncertain", why };
}

export function extraReport(extra: Extra | UnseenExtra): ResourceReport {
  const blocker = blockerOn(extra);
  const goes = !blocker || blocker.cause === "confirm" || blocker.cause === "confirm-automated";
  return {
    ...extra.key,
    version: extra.version,
    status: "OutOfSync",
    requiresPruning: true,
    fields: [],
    action: goes ? "prune" : "keep",
    message: blocker && describeBlocker(blocker),
    blocker,
    extraneous: ("live" in extra && !countsAsDifference(extra)) || undefined,
  };
}
