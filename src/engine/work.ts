import { applicationOptions, describeKey, keyId, type ObjectKey, type Operation, TercetError } from "../model/index.ts";
import { type Plan, planSync, type Progress, type Protection, someOf, taskId, tasksOf } from "../sync/index.ts";
import { refusalsOf } from "./admission.ts";
import type { Comparison } from "./comparison.ts";
import type { Target } from "./target.ts";
import type { Context } from "./context.ts";

/** An operation that must not start. No retry would change that. */
export class Refused extends TercetError {}

/** In `operation.info`: lets a requested sync prune every object. */
export const ALLOW_EMPTY = { name: "allowEmpty", value: "true" } as const;

/** Whether Git has nothing left, so that a sync with pruning would delete the whole application. */
export const wouldPruneEverything = ({ targets, extras }: Comparison): boolean =>
  targets.every(({ implied }) => implied) && extras.some(({ protection }) => protection.kind !== "keep");

export const EMPTY_RENDER = "Git renders no objects, so pruning would delete everything.";

/** A selective sync matches group, kind and name. An empty namespace matches any. */
function selection({ sync }: Operation): (key: ObjectKey) => boolean {
  const ids = new Set(
    sync?.resources?.map(({ group = "", kind, namespace = "", name }) => keyId({ group, kind, namespace, name })),
  );
  return (key) => ids.size === 0 || ids.has(keyId(key)) || ids.has(keyId({ ...key, namespace: "" }));
}

/** Why an operation must not start at all, if it must not. */
function whyRefused(
  { application }: Context,
  comparison: Comparison,
  operation: Operation,
  progress: Progress,
): string | undefined {
  const { targets, extras, syncOptions } = comparison;
  const { prune, resources = [] } = operation.sync ?? {};
  const pickedByHand = resources.length > 0 && !operation.initiatedBy?.automated;
  const mayEmpty =
    pickedByHand ||
    application.spec.syncPolicy?.automated?.allowEmpty ||
    operation.info?.some(({ name, value }) => name === ALLOW_EMPTY.name && value === ALLOW_EMPTY.value);
  if (prune && !mayEmpty && wouldPruneEverything(comparison)) {
    return `${EMPTY_RENDER} If that is meant, sync with --allow-empty, or set syncPolicy.automated.allowEmpty.`;
  }
  const shared = targets.filter(({ sharedWith }) => sharedWith);
  if (shared.length > 0 && syncOptions.includes("FailOnSharedResource=true")) {
    const which = someOf(shared.map(({ key, sharedWith }) => `${describeKey(key)} belongs to ${sharedWith}`));
    return `FailOnSharedResource is set, and ${which}. Remove it from one of the two applications.`;
  }
  const isSelected = selection(operation);
  // After a restart, the selected objects may be gone because this very sync has pruned them.
  if (pickedByHand && progress.size === 0 && ![...targets, ...extras].some(({ key }) => isSelected(key))) {
    return `The application has none of the selected objects: ${someOf(resources.map(({ kind, name }) => `${kind} ${name}`))}.`;
  }
  return undefined;
}

const UNASKED: Protection = { kind: "keep", why: "this sync does not prune" };

/** The plan for an operation, which `progress` resumes if it has any. It throws where the operation must not start. */
export function planFor(
  context: Context,
  comparison: Comparison,
  { operation, startedAt, progress }: { operation: Operation; startedAt: number; progress: Progress },
): Plan {
  const { targets, extras, desired, syncOptions, rendered } = comparison;
  const { prune, resources, syncStrategy } = operation.sync ?? {};
  const refusal = whyRefused(context, comparison, operation, progress);
  if (refusal) throw new Refused(refusal);

  const isSelected = selection(operation);
  const skipsSynced = syncOptions.includes("ApplyOutOfSyncOnly=true");
  const isSkipped = ({ key, status, verdict }: Target): boolean =>
    skipsSynced &&
    status === "Synced" &&
    Boolean(verdict?.prediction.recordCurrent) &&
    !progress.has(taskId("Sync", key));
  const work = {
    resources: targets.filter((target) => isSelected(target.key) && !isSkipped(target)).map(({ manifest }) => manifest),
    hooks: resources?.length || syncStrategy?.apply ? [] : desired.hooks.map(({ object }) => object),
    unwanted: extras
      .filter(({ key }) => isSelected(key))
      .map(({ live, protection }) => ({
        live,
        protection: prune || protection.kind === "keep" ? protection : UNASKED,
      })),
    syncOptions,
    goneWaves: [...progress.values()].flatMap(({ task }) => task.ownWave ?? []),
  };
  const forbidden = refusalsOf(context, [...work.resources, ...work.hooks]);
  if (forbidden.length > 0) throw new Refused(`The sync is not permitted.\n${forbidden.join("\n")}`);
  return planSync(work, { revision: rendered.revisions.length === 1 ? (rendered.revisions[0] ?? "") : "", startedAt });
}

/** Why the whole sync waits for confirmation: it would prune more than the application allows. */
export function overPruneLimit(
  { application }: Context,
  { targets, extras }: Comparison,
  plan: Plan,
): string | undefined {
  const limit = applicationOptions(application).pruneLimit;
  const prunes = tasksOf(plan).filter(
    ({ action, protection, object }) =>
      action === "prune" && protection?.kind !== "keep" && !object.metadata.deletionTimestamp,
  );
  const existing = targets.filter(({ live, implied }) => live && !implied).length + extras.length;
  if (!limit || prunes.length <= ("count" in limit ? limit.count : (existing * limit.percent) / 100)) return undefined;
  const allowed = "count" in limit ? limit.count : `${limit.percent}%`;
  return `This sync would prune ${prunes.length} of ${existing} objects, over the limit of ${allowed}: ${someOf(prunes.map(({ key }) => describeKey(key)))}.`;
}
