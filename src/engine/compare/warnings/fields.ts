import { differs, ignoresNewValue } from "../../../diff/index.ts";
import { describeKey, isAutoscaled, type Warning } from "../../../model/index.ts";
import { mapInSlices } from "../../../platform/index.ts";
import { conflictWarning } from "../../../policy/index.ts";
import { fieldReports } from "../../report.ts";
import type { Target } from "../target.ts";
import type { Context } from "../../context.ts";
import { idleRuleWarnings } from "./idle-rules.ts";
import { droppedFieldWarnings } from "./unknown-fields.ts";

function targetWarnings(context: Context, target: Target): Warning[] {
  const { key, origin, verdict, subject } = target;
  const contested = fieldReports(context, target, (decision) => differs(decision) && isAutoscaled(decision));
  const ignored = fieldReports(context, target, (each) =>
    ignoresNewValue(each, verdict?.prediction.hasLastApplied ?? false),
  );
  return [
    ...contested.map((field) => conflictWarning(key, field)),
    ...(subject ? droppedFieldWarnings(subject, origin) : []),
    ...ignored.map(({ path, rule }) => ({
      type: "IgnoredChangeWarning",
      message: `${describeKey(key)}: Git has a new value for ${path}, but no sync writes an ignored field (${rule}). Remove the rule, or set the field by hand.`,
    })),
  ];
}

export async function comparisonWarnings(context: Context, targets: readonly Target[]): Promise<Warning[]> {
  const eventful = targets.filter(
    ({ verdict, subject }) => verdict?.decisions.length || subject?.unknownFields?.length,
  );
  const covered = context.application.spec.ignoreDifferences?.length ? targets : [];
  return [
    ...(await mapInSlices(eventful, (target) => targetWarnings(context, target))).flat(),
    ...idleRuleWarnings(
      context,
      covered.map(({ subject, manifest, live, ignored }) => ({ desired: subject?.desired ?? manifest, live, ignored })),
    ),
  ];
}
