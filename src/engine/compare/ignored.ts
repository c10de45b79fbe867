import { asStored, asWritten, type Ignored, type IgnoredPath, type IgnoreRule, selects } from "../../diff/index.ts";
import { isApplicationKind } from "../../health/index.ts";
import { ANNOTATION, annotationOf, fromPointer, keyOf, type KubeObject, systemIgnoreRules } from "../../model/index.ts";
import type { Context } from "../context.ts";

export const ownRules = ({ application }: Context): IgnoreRule[] =>
  (application.spec.ignoreDifferences ?? []).map((rule, index) => ({ ...rule, origin: `ignoreDifferences[${index}]` }));

export const named = ({ origin }: IgnoreRule, part: string): string => `${origin}: ${part}`;

/** Only `freeze` and `unfreeze` change it. A copy that has got into Git must not come back after each of them. */
const FREEZE: IgnoredPath = { path: ["metadata", "annotations", ANNOTATION.freeze], side: "either", rule: "a freeze" };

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
  const isInGit = isApplicationKind(keyOf(desired)) && annotationOf(desired, ANNOTATION.freeze) !== undefined;
  return {
    paths: [...(isInGit ? [FREEZE] : []), ...byPointer, ...(await Promise.all(byExpression)).flat()],
    managers: new Map(managers),
  };
}
