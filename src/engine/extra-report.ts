import type { ResourceReport, Restraint } from "../model/index.ts";
import { countsAsDifference } from "./compare/compare.ts";
import type { Extra, OutOfSight } from "./compare/comparison.ts";

const withoutStop = (text: string): string => text.replace(/\.$/, "");

/** The guard's answer about an object that is due to be deleted. */
export function restraintOn(extra: Extra | OutOfSight): Restraint | undefined {
  if ("why" in extra) return { cause: "unseen", why: withoutStop(extra.why) };
  const { live, protection } = extra;
  if (live.metadata.deletionTimestamp) {
    const finalizers = live.metadata.finalizers?.join(", ");
    return {
      cause: "going",
      why: `it is being deleted${finalizers ? `, and waits for the finalizer ${finalizers}` : ""}`,
    };
  }
  if (protection.kind === "none") return undefined;
  if (protection.kind === "confirm") return { cause: "confirm", why: "it is marked to ask first" };
  const why = withoutStop(protection.why);
  if (protection.kind === "keep") return { cause: protection.cause, why };
  return { cause: protection.binds === "automation" ? "precaution" : "doubt", why };
}

function remarkOn({ cause, why }: Restraint): string {
  if (cause === "unseen") return `It has left Git, but cannot be looked for: ${why}.`;
  if (cause === "going") return `${why.replace(/^i/, "I")}.`;
  if (cause === "confirm") return "Pruning it needs confirmation (Prune=confirm).";
  if (cause === "precaution") return `An automated sync prunes it only once that is confirmed: ${why}.`;
  if (cause === "doubt") return `It is pruned only once that is confirmed: ${why}.`;
  return `It has left Git, but is not pruned: ${why}.`;
}

export function extraReport(extra: Extra | OutOfSight): ResourceReport {
  const restraint = restraintOn(extra);
  const goes = !restraint || restraint.cause === "confirm" || restraint.cause === "precaution";
  return {
    ...extra.key,
    version: extra.version,
    status: "OutOfSync",
    requiresPruning: true,
    fields: [],
    action: goes ? "prune" : "keep",
    message: restraint && remarkOn(restraint),
    restraint,
    extraneous: ("live" in extra && !countsAsDifference(extra)) || undefined,
  };
}
