import { type Ignored, type IgnoreRule, selects, whyPointsAtNothing, whySelectsNothing } from "../../../diff/index.ts";
import { type KubeObject, keyOf, valueAt, type Warning } from "../../../model/index.ts";
import type { Context } from "../../context.ts";
import { named, ownRules } from "../ignored.ts";

interface Covered {
  readonly desired: KubeObject;
  readonly live: KubeObject | undefined;
  readonly ignored: Ignored | undefined;
}

function idleParts(rule: IgnoreRule, selected: readonly Covered[]): string[] {
  const objects = selected.flatMap(({ desired, live }) => (live ? [desired, live] : []));
  // Status is never compared, so a rule for it is needless but not mistaken.
  const finds = (part: string): boolean =>
    /^[/.]status\b/.test(part) ||
    selected.some(({ desired, live, ignored }) =>
      ignored?.paths.some(
        ({ path, rule: name }) =>
          name === named(rule, part) && (valueAt(live, ...path) ?? valueAt(desired, ...path)) !== undefined,
      ),
    );
  const managers = new Set(
    objects.flatMap(({ metadata }) => metadata.managedFields ?? []).map(({ manager }) => manager),
  );
  return [
    ...(rule.jsonPointers ?? [])
      .filter((part) => !finds(part))
      .map((part) => `${part} matches nothing. ${whyPointsAtNothing(part, objects)}`),
    ...(rule.jqPathExpressions ?? [])
      .filter((part) => !finds(part))
      .map((part) => `${part} matches nothing. Try it with jq on the object; "[]?" passes over a missing list.`),
    ...(rule.managedFieldsManagers ?? [])
      .filter((manager) => !managers.has(manager))
      .map((manager) => `the manager "${manager}" owns nothing. The managers are ${[...managers].join(", ")}.`),
  ];
}

/** A warning for each of the application's own rules that hides nothing, with the likely cause. */
export function idleRuleWarnings(context: Context, resources: readonly Covered[]): Warning[] {
  const keys = resources.map(({ desired }) => keyOf(desired));
  const faults = ownRules(context).flatMap((rule) => {
    const selected = resources.filter(({ desired }) => selects(rule, keyOf(desired)));
    if (selected.length === 0) {
      const cause = whySelectsNothing(rule, keys);
      return cause ? [named(rule, `it selects no object. ${cause}`)] : [];
    }
    // Until an object exists and has been compared, there is no telling which fields it will have.
    return selected.every(({ ignored }) => ignored) ? idleParts(rule, selected).map((fault) => named(rule, fault)) : [];
  });
  return faults.map((message) => ({ type: "IgnoreRuleWarning", message }));
}
