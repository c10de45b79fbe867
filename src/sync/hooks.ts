import {
  ANNOTATION,
  annotationList,
  annotationOf,
  type KubeObject,
  keyOf,
  kindId,
  type SyncPhase,
  valueAt,
} from "../model/index.ts";

const PHASES: readonly SyncPhase[] = ["PreSync", "Sync", "PostSync", "SyncFail", "PreDelete", "PostDelete"];

const HELM_PHASES = new Map<string, SyncPhase>([
  ["pre-install", "PreSync"],
  ["pre-upgrade", "PreSync"],
  ["post-install", "PostSync"],
  ["post-upgrade", "PostSync"],
  ["pre-delete", "PreDelete"],
  ["post-delete", "PostDelete"],
]);

export const HOOK_VALUES: readonly string[] = [...PHASES, "Skip"];

/** The phases in which a hook runs: none for `Skip` and for Helm's test hooks. Nothing for an ordinary resource. */
export function hookPhasesOf(object: KubeObject): SyncPhase[] | undefined {
  const argo = annotationList(object, ANNOTATION.hook);
  const helm = annotationList(object, "helm.sh/hook").filter((name) => name !== "crd-install");
  // As in Argo CD, the annotation makes a hook even where it is empty.
  const { [ANNOTATION.hook]: mark, "helm.sh/hook": helmMark = "crd-install" } = object.metadata.annotations ?? {};
  if (mark === undefined && helmMark === "crd-install") return undefined;
  const named = argo.some((name) => HOOK_VALUES.includes(name)) ? argo : helm.map((name) => HELM_PHASES.get(name));
  return PHASES.filter((phase) => named.includes(phase));
}

export type DeletePolicy = "BeforeHookCreation" | "HookSucceeded" | "HookFailed";

export const DELETE_POLICIES: ReadonlyMap<DeletePolicy, string> = new Map([
  ["BeforeHookCreation", "before-hook-creation"],
  ["HookSucceeded", "hook-succeeded"],
  ["HookFailed", "hook-failed"],
]);

export function deletePoliciesOf(hook: KubeObject): DeletePolicy[] {
  const argo = annotationList(hook, ANNOTATION.hookDeletePolicy);
  const helm = annotationList(hook, "helm.sh/hook-delete-policy");
  const named = [...DELETE_POLICIES].filter(([name, inHelm]) => argo.includes(name) || helm.includes(inHelm));
  return named.length ? named.map(([name]) => name) : ["BeforeHookCreation"];
}

const RUN_ONCE = ["/Pod", "batch/Job", "argoproj.io/Workflow"];

/** Whether an object runs once and then only tells how that went, so that writing it again would run nothing. */
export const hasResult = (live: KubeObject): boolean =>
  RUN_ONCE.includes(kindId(keyOf(live))) ||
  ["completionTime", "finishedAt"].some((field) => valueAt(live, "status", field) !== undefined);

export const isWaveNumber = (text: string | undefined): boolean => /^[+-]?\d{1,15}$/.test(text?.trim() ?? "");

export const waveOf = (object: KubeObject): number =>
  Number(
    [ANNOTATION.syncWave, "helm.sh/hook-weight"].map((name) => annotationOf(object, name)).find(isWaveNumber) ?? 0,
  );

/** A name that is fixed for the operation, so that a restart finds the hook again. */
export function hookName(hook: KubeObject, phase: SyncPhase, revision: string, startedAt: number): string {
  const { name, generateName = "" } = hook.metadata;
  if (name) return name;
  const short = (revision.length >= 8 ? revision.slice(0, 7) : revision).replace(/[^A-Za-z0-9.-]/g, "-");
  const suffix = `${short}-${phase}-${Math.floor(startedAt / 1000)}`.toLowerCase();
  // A Job's name becomes a label value, which holds 63 characters.
  return generateName.slice(0, 63 - suffix.length) + suffix;
}
