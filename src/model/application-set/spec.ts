import { objectsAt } from "../json/json.ts";
import type { GroupKind, ObjectMeta } from "../kubernetes/object.ts";
import { setting, type Settings } from "../settings/settings.ts";
import type { ApplicationSet, RolloutStep, SetGenerator } from "./schema.ts";

/** The user in whose name a RollingSync asks for its syncs. */
export const ROLLOUT_USER = "applicationset-controller";

/** In `operation.info`: stands for the turn of a RollingSync that the sync belongs to. */
export const ROLLOUT_INFO = "RollingSync";

export const isSetKind = ({ group, kind }: GroupKind): boolean => group === "argoproj.io" && kind === "ApplicationSet";

/** The set that controls an Application. It lies in the same namespace. */
export const owningSet = ({ metadata }: { metadata: ObjectMeta }): { name: string; uid: string } | undefined =>
  metadata.ownerReferences?.find(({ kind, controller }) => controller && kind === "ApplicationSet");

/** A set's generators, those in a matrix or a merge too. The set need not be valid. */
export function generatorsIn({ spec }: ApplicationSet): SetGenerator[] {
  const below = (holder: unknown, depth: number): SetGenerator[] =>
    (depth > 2 ? [] : objectsAt(holder, "generators")).flatMap((each) => [
      each as SetGenerator,
      ...below(each.matrix, depth + 1),
      ...below(each.merge, depth + 1),
    ]);
  return below(spec, 0);
}

/** What a set may do to its Applications, besides creating them. A policy that is not known allows neither. */
export function setPolicy({ spec }: ApplicationSet, { data }: Settings): { updates: boolean; deletes: boolean } {
  const forAll = setting(data, "applicationsetcontroller.policy");
  const mayChoose = forAll === "" || setting(data, "applicationsetcontroller.enable.policy.override");
  const policy = (mayChoose && spec?.syncPolicy?.applicationsSync) || forAll || "sync";
  return {
    updates: policy === "sync" || policy === "create-update",
    deletes: policy === "sync" || policy === "create-delete",
  };
}

/** None unless the set is a RollingSync. */
export const rolloutSteps = ({ spec }: ApplicationSet): readonly RolloutStep[] =>
  (spec?.strategy?.type === "RollingSync" && spec.strategy.rollingSync?.steps) || [];

export const deletesInReverse = (set: ApplicationSet): boolean =>
  rolloutSteps(set).length > 0 && set.spec.strategy?.deletionOrder?.toLowerCase() === "reverse";
