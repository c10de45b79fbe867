import { asStored, asWritten, type Ignored, type IgnoredPath, type IgnoreRule, selects } from "../../diff/index.ts";
import { isApplicationKind } from "../../health/index.ts";
import { ANNOTATION, annotationOf, fromPointer, keyOf, type KubeObject, systemIgnoreRules } from "../../model/index.ts";
import type { Context } from "../context.ts";

export const ownRules = ({ application }: Context): IgnoreRule[] =>
  (application.spec.ignoreDifferences ?? []).map((rule, index) => ({ ...rule, origin: `ignoreDifferences[${index}]` }));

export const named = ({ origin }: IgnoreRule, part: string): string => `${origin}: ${part}`;

const NOTES = [
  [ANNOTATION.freeze, "a freeze"],
  [ANNOTATION.state, "the controller's state"],
  [ANNOTATION.notified, "the record of notifications"],
] as const;

/**
 * What is noted on a child Application, which its parent must leave alone: a rollback would end, and messages would repeat.
 * Only a copy that has got into Git puts it at risk, unless the whole object is replaced.
 */
export function childNotes(desired: KubeObject, isReplaced = false): IgnoredPath[] {
  return (isApplicationKind(keyOf(desired)) ? NOTES : [])
    .filter(([name]) => isReplaced || annotationOf(desired, name) !== undefined)
    .map(([name, rule]) => ({ path: ["metadata", "annotations", name], side: "either", rule }));
}

/** What the application's rules and those in argocd-cm cover in one object. */
export async function ignoredIn(context: Context, desired: KubeObject, live: KubeObject): Promise<Ignored> {
  const { scripts, settings } = context;
  const rules = [...ownRules(context), ...systemIgnoreRules(settings)].filter((rule) => selects(rule, keyOf(desired)));
  const byPointer = rules.flatMap((rule) =>
    (rule.jsonPointers ?? [])
      .filter((pointer) => pointer.startsWith("/"))
      .map(
        (pointer): IgnoredPath => ({
          path: asStored(fromPointer(pointer), desired),
          side: "either",
          rule: named(rule, pointer),
        }),
      ),
  );
  const byExpression = rules.flatMap((rule) =>
    (rule.jqPathExpressions ?? []).map(async (expression): Promise<IgnoredPath[]> => {
      const found = await scripts.jqPaths(expression, [desired, live].map(asWritten), settings.limits);
      return (["desired", "live"] as const).flatMap((side, index) =>
        (found[index] ?? []).map((path) => ({ path: asStored(path, desired), side, rule: named(rule, expression) })),
      );
    }),
  );
  const managers = rules.flatMap((rule) =>
    (rule.managedFieldsManagers ?? []).map((manager) => [manager, named(rule, `manager ${manager}`)] as const),
  );
  return {
    paths: [...childNotes(desired), ...byPointer, ...(await Promise.all(byExpression)).flat()],
    managers: new Map(managers),
  };
}
