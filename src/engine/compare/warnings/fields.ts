import { type Decision, differs, fieldReport, ignoresNewValue, maskFor } from "../../../diff/index.ts";
import { describeKey, type FieldReport, type Warning } from "../../../model/index.ts";
import { conflictWarning } from "../../../policy/index.ts";
import type { Target } from "../target.ts";
import type { Context } from "../../context.ts";
import { idleRuleWarnings } from "./idle-rules.ts";
import { droppedFieldWarnings } from "./unknown-fields.ts";

function targetWarnings(context: Context, target: Target): Warning[] {
  const { key, origin, verdict, subject } = target;
  const report = (decision: Decision): FieldReport =>
    fieldReport(key, decision, maskFor([target.manifest, target.live], context.settings));
  const decisions = verdict?.decisions ?? [];
  const warnings = decisions
    .filter((decision) => differs(decision) && decision.reason === "drifted" && decision.detail === "autoscaled")
    .map((decision) => conflictWarning(key, report(decision)));
  if (subject) warnings.push(...droppedFieldWarnings(subject, origin));
  for (const decision of decisions.filter((each) =>
    ignoresNewValue(each, verdict?.prediction.hasLastApplied ?? false),
  )) {
    const message = `${describeKey(key)}: Git has a new value for ${report(decision).path}, but no sync writes an ignored field (${decision.rule}). Remove the rule, or set the field by hand.`;
    warnings.push({ type: "IgnoredChangeWarning", message });
  }
  return warnings;
}

export const comparisonWarnings = (context: Context, targets: readonly Target[]): Warning[] => [
  ...targets.flatMap((target) => targetWarnings(context, target)),
  ...idleRuleWarnings(
    context,
    targets.map(({ subject, manifest, live, ignored }) => ({ desired: subject?.desired ?? manifest, live, ignored })),
  ),
];
