import { RequestRefused, type ResourceAction } from "../../../api/index.ts";
import { applyMergePatch, type JsonObject, type KubeObject, valueAt } from "../../../model/index.ts";

export type ActionParameters = Readonly<Record<string, string | undefined>>;

/** What an action does: a merge patch of its own object, or a new object. */
export type Effect = { readonly patch: JsonObject } | { readonly create: KubeObject };

interface ActionCall {
  readonly object: KubeObject;
  readonly parameters: ActionParameters;
  /** The time, as Kubernetes writes it. */
  readonly now: string;
}

export interface BuiltInAction extends Omit<ResourceAction, "disabled"> {
  readonly kinds: readonly string[];
  readonly isDisabled?: (object: KubeObject) => boolean;
  run(call: ActionCall): Effect;
}

export const icon = (name: string): string => `fa fa-fw fa-${name}`;

export const annotate = (annotations: Readonly<Record<string, string | null>>): Effect => ({
  patch: { metadata: { annotations } },
});

/** Two actions that turn a flag of the spec on and off. */
export const switches = (kinds: readonly string[], field: string, on: string, off: string): BuiltInAction[] =>
  [true, false].map((value) => ({
    name: value ? on : off,
    kinds,
    iconClass: icon(value ? "pause-circle" : "play-circle"),
    isDisabled: (object) => (valueAt(object, "spec", field) === true) === value,
    run: () => ({ patch: { spec: { [field]: value } } }),
  }));

export function replicasIn({ replicas = "" }: ActionParameters): number {
  if (/^\d{1,9}$/.test(replicas)) return Number(replicas);
  throw new RequestRefused("invalid", "This action needs the parameter replicas, a whole number from 0.");
}

/** An object that belongs to the one whose action makes it, and so is shown below it and deleted with it. */
export function childOf(owner: KubeObject, child: JsonObject, stamp: string): Effect {
  const { name = "", namespace, uid } = owner.metadata;
  const { apiVersion, kind } = owner;
  const metadata = {
    // A Job's name is also a label's value.
    name: `${name.slice(0, 62 - stamp.length)}-${stamp}`,
    namespace,
    ownerReferences: [{ apiVersion, kind, name, uid, controller: true, blockOwnerDeletion: true }],
  };
  return { create: applyMergePatch(child, { metadata }) as KubeObject };
}

/** The year, month, day, hour and minute. */
export const minuteOf = (now: string): string => now.replace(/\D/g, "").slice(0, 12);
