import { RequestRefused, type ResourceAction } from "../../api/index.ts";
import {
  customActionsOf,
  type KubeObject,
  keyOf,
  kindId,
  type Settings,
  timestamp,
  valueAt,
} from "../../model/index.ts";

export type ActionParameters = Readonly<Record<string, string | undefined>>;

interface Action extends Omit<ResourceAction, "disabled"> {
  readonly kinds: readonly string[];
  isDisabled?(object: KubeObject): boolean;
  patch(parameters: ActionParameters): object;
}

const setting = (name: string, kinds: readonly string[], field: string, value: boolean): Action => ({
  name,
  kinds,
  iconClass: `fa fa-fw fa-${value ? "pause" : "play"}-circle`,
  isDisabled: (object) => (valueAt(object, "spec", field) === true) === value,
  patch: () => ({ spec: { [field]: value } }),
});

const ACTIONS: readonly Action[] = [
  {
    name: "restart",
    iconClass: "fa fa-fw fa-redo",
    kinds: ["apps/Deployment", "apps/StatefulSet", "apps/DaemonSet"],
    patch() {
      const annotations = { "kubectl.kubernetes.io/restartedAt": timestamp(Date.now()) };
      return { spec: { template: { metadata: { annotations } } } };
    },
  },
  {
    name: "scale",
    iconClass: "fa fa-fw fa-plus-circle",
    kinds: ["apps/Deployment", "apps/StatefulSet"],
    params: [{ name: "replicas" }],
    patch({ replicas = "" }) {
      if (/^\d{1,9}$/.test(replicas)) return { spec: { replicas: Number(replicas) } };
      throw new RequestRefused("invalid", "The action scale needs the parameter replicas, a whole number from 0.");
    },
  },
  setting("pause", ["apps/Deployment"], "paused", true),
  setting("resume", ["apps/Deployment"], "paused", false),
  setting("suspend", ["batch/CronJob", "batch/Job"], "suspend", true),
  setting("resume", ["batch/CronJob", "batch/Job"], "suspend", false),
];

/** An action that argocd-cm redefines is left out: its script may forbid what the built-in one would do. */
function offeredFor(object: KubeObject, settings: Settings): Action[] {
  const key = keyOf(object);
  const redefined = customActionsOf(settings, key);
  return ACTIONS.filter(({ name, kinds }) => kinds.includes(kindId(key)) && !redefined.includes(name));
}

export const actionsOf = (object: KubeObject, settings: Settings): ResourceAction[] =>
  offeredFor(object, settings).map((action) => ({
    name: action.name,
    disabled: action.isDisabled?.(object) ?? false,
    params: action.params,
    iconClass: action.iconClass,
  }));

/** The merge patch that carries an action out. */
export function actionPatch(
  object: KubeObject,
  settings: Settings,
  name: string,
  parameters: ActionParameters,
): object {
  const offered = offeredFor(object, settings);
  const action = offered.find((each) => each.name === name);
  if (action) return action.patch(parameters);
  if (customActionsOf(settings, keyOf(object)).includes(name))
    throw new RequestRefused(
      "invalid",
      `argocd-cm defines the action "${name}" in Lua, and Tercet runs no Lua actions.`,
    );
  const known = offered.map((each) => each.name).join(", ") || "none";
  throw new RequestRefused("invalid", `A ${object.kind} has no action "${name}". It has: ${known}.`);
}

/** Every action as the policy names it. */
export const ACTION_RIGHTS = ACTIONS.flatMap(({ name, kinds }) => kinds.map((id) => `action/${id}/${name}`));
