import { keyOf, kindId, type KubeObject } from "../../../model/index.ts";
import type { BuiltInAction } from "./action.ts";
import { ARGO_ACTIONS } from "./argo.ts";
import { KUBERNETES_ACTIONS } from "./kubernetes.ts";
import { OPERATOR_ACTIONS } from "./operators.ts";

const ACTIONS: readonly BuiltInAction[] = [...KUBERNETES_ACTIONS, ...ARGO_ACTIONS, ...OPERATOR_ACTIONS];

export const builtInActionsOf = (object: KubeObject): BuiltInAction[] =>
  ACTIONS.filter(({ kinds }) => kinds.includes(kindId(keyOf(object))));

/** Every built-in action as the policy names it. */
export const BUILT_IN_RIGHTS = ACTIONS.flatMap(({ name, kinds }) => kinds.map((id) => `action/${id}/${name}`));
