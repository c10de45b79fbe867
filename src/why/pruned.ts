import type { WhyStep } from "../api/index.ts";
import { activityOf, describeKey } from "../model/index.ts";
import { someOf } from "../sync/index.ts";
import type { Facts } from "./facts.ts";
import { appCommand } from "./words.ts";

const RECENT_ENTRIES = 5;

/** What a recent sync has deleted is in no status any more, and may be just what someone is looking for. */
export function prunedSteps(facts: Facts): WhyStep[] {
  const entry = activityOf(facts.application)
    .slice(0, RECENT_ENTRIES)
    .find(({ kind, deleted }) => kind !== "action" && deleted.length > 0);
  if (!entry) return [];
  const pruned = `The ${entry.kind} at ${entry.at} pruned ${someOf(entry.deleted.map(describeKey), ", ", 10)}.`;
  return [
    { kind: "operation", text: `${pruned} "${appCommand(facts, "restore", "--list")}" shows what can be put back.` },
  ];
}
