import type { ResourceReport } from "../model/index.ts";
import type { Protection } from "../sync/index.ts";
import type { Extra, OutOfSight } from "./comparison.ts";

const withStop = (text: string): string => text.replace(/\.?$/, ".");

function remarkOn(protection: Protection): string | undefined {
  if (protection.kind === "keep") return withStop(`It has left Git, but is not pruned: ${protection.why}`);
  if (protection.kind === "confirm") return "Pruning it needs confirmation (Prune=confirm).";
  if (protection.kind === "none") return undefined;
  const who = protection.binds === "automation" ? "An automated sync prunes it" : "It is pruned";
  return withStop(`${who} only once that is confirmed: ${protection.why}`);
}

export function extraReport(extra: Extra | OutOfSight): ResourceReport {
  const report = {
    ...extra.key,
    version: extra.version,
    status: "OutOfSync",
    requiresPruning: true,
    fields: [],
  } as const;
  if ("why" in extra)
    return { ...report, action: "keep", message: withStop(`It has left Git, but cannot be looked for: ${extra.why}`) };
  const { live, protection } = extra;
  const finalizers = live.metadata.finalizers?.join(", ");
  if (live.metadata.deletionTimestamp) {
    const message = `It is being deleted${finalizers ? `, and waits for the finalizer ${finalizers}` : ""}.`;
    return { ...report, action: "keep", message };
  }
  const stays = protection.kind === "keep" || (protection.kind === "hold" && protection.binds === "everyone");
  return { ...report, action: stays ? "keep" : "prune", message: remarkOn(protection) };
}
