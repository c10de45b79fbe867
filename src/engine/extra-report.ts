import type { ResourceReport } from "../model/index.ts";
import type { Extra } from "./comparison.ts";

export function extraReport({ key, version, status, live, protection }: Extra): ResourceReport {
  const finalizers = live.metadata.finalizers?.join(", ");
  const going =
    live.metadata.deletionTimestamp &&
    `It is being deleted${finalizers ? `, and waits for the finalizer ${finalizers}` : ""}.`;
  const kept = protection.kind === "keep" ? `It has left Git, but is not pruned: ${protection.why}.` : undefined;
  const message =
    going || kept || (protection.kind === "confirm" ? "Pruning it needs confirmation (Prune=confirm)." : undefined);
  return {
    ...key,
    version,
    status,
    requiresPruning: true,
    action: going || kept ? "keep" : "prune",
    fields: [],
    message,
  };
}
