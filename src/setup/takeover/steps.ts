import type { Finding } from "../../api/index.ts";
import { describeKey, type JsonObject, keyOf, type KubeObject, mergePatchBetween } from "../../model/index.ts";
import { replicasOf } from "./found.ts";
import { type Target, targetOf, type Verdicts } from "./record.ts";

/** Each can be repeated. `says` is its line in the plan. */
export type Step = { readonly says: string } & (
  | {
      readonly kind: "create";
      readonly object: KubeObject;
      /** An undo does not delete it. */
      readonly stays?: boolean;
    }
  /** Without `restore` it is itself an undo, and is not recorded. */
  | { readonly kind: "patch"; readonly target: Target; readonly patch: JsonObject; readonly restore?: JsonObject }
  /** Under a field manager of its own, so that a later install or chart upgrade leaves these fields alone. */
  | { readonly kind: "apply"; readonly object: KubeObject; readonly restore: JsonObject }
  | { readonly kind: "delete"; readonly target: Target; readonly uid?: string }
  | { readonly kind: "await-ready"; readonly target: Target; readonly otherwise?: readonly Step[] }
  | { readonly kind: "await-stopped"; readonly target: Target }
  | { readonly kind: "await-syncs" }
  /** Notes the verdicts, unless it goes on with those in the record. `held` stay frozen. */
  | { readonly kind: "freeze"; readonly anew: boolean; readonly held: readonly string[] }
  | { readonly kind: "check"; readonly held: readonly string[] }
  | { readonly kind: "unfreeze" }
  | { readonly kind: "hand-back"; readonly refresh: boolean }
  | { readonly kind: "forget" }
  | { readonly kind: "compare"; readonly verdicts: Verdicts }
);

export interface Stage {
  readonly title: string;
  readonly steps: readonly Step[];
}

export interface TakeoverPlan {
  readonly stages: readonly Stage[];
  /** With a blocker among them, the plan must not be carried out. */
  readonly findings: readonly Finding[];
}

/** What one subject adds to a plan. */
export interface Contribution {
  readonly steps: readonly Step[];
  readonly findings: readonly Finding[];
}

export const blocker = (message: string, fix: string, more: Partial<Finding> = {}): Finding => ({
  severity: "blocker",
  check: "argo-cd",
  message,
  fix,
  ...more,
});

export const note = (message: string, fix?: string): Finding => ({ severity: "note", check: "argo-cd", message, fix });

export const titleOf = (object: KubeObject): string => `${object.kind} ${object.metadata.name}`;

export const create = (object: KubeObject, why = ""): Step => ({
  kind: "create",
  says: `Create ${describeKey(keyOf(object))}${why && `, ${why}`}`,
  object,
});

/** `before` and `after` are the part of the object that changes. Nothing where they are the same. */
export function change(says: string, target: Target, before: object, after: object): Step[] {
  const [patch, restore] = [mergePatchBetween(before, after), mergePatchBetween(after, before)];
  return Object.keys(patch).length > 0 ? [{ kind: "patch", says, target, patch, restore }] : [];
}

export const scaleDown = (workload: KubeObject): Step[] =>
  change(
    `Scale ${titleOf(workload)} from ${replicasOf(workload)} to 0`,
    targetOf(workload),
    { spec: { replicas: replicasOf(workload) } },
    { spec: { replicas: 0 } },
  );

export const awaitStopped = (workload: KubeObject): Step => ({
  kind: "await-stopped",
  says: `Wait until ${titleOf(workload)} has no pod`,
  target: targetOf(workload),
});

export const awaitReady = (workload: KubeObject, otherwise?: readonly Step[]): Step => ({
  kind: "await-ready",
  says: `Wait until ${titleOf(workload)} is ready`,
  target: targetOf(workload),
  otherwise,
});

export const stagesOf = (stages: Readonly<Record<string, readonly Step[]>>): Stage[] =>
  Object.entries(stages).flatMap(([title, steps]) => (steps.length > 0 ? { title, steps } : []));
