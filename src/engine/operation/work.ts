import {
  applicationOptions,
  describeKey,
  keyId,
  NOT_PRUNING,
  type ObjectKey,
  type Operation,
  TercetError,
  writeCondition,
} from "../../model/index.ts";
import { ALLOW_EMPTY, CONFIRMED } from "../../policy/index.ts";
import { keep, type Plan, planSync, type Progress, type Protection, someOf, taskId } from "../../sync/index.ts";
import type { Comparison, Extra } from "../compare/comparison.ts";
import type { Target } from "../compare/target.ts";
import { type Context, refusalsOf } from "../context.ts";

/** An operation that must not start. No retry would change that. */
export class Refused extends TercetError {
  constructor(message: string) {
    super(message, { retryable: false });
  }
}

const says = ({ info }: Operation, item: typeof ALLOW_EMPTY | typeof CONFIRMED): boolean =>
  info?.some(({ name, value }) => name === item.name && value === item.value) ?? false;

const isPickedByHand = ({ sync, initiatedBy }: Operation): boolean =>
  Boolean(sync?.resources?.length) && !initiatedBy?.automated;

/** Whether Git has nothing left, so that a sync with pruning would delete the whole application. */
export const wouldPruneEverything = ({ targets, extras }: Comparison): boolean =>
  targets.every(({ implied }) => implied) && extras.some(({ protection }) => protection.kind !== "keep");

/** A selective sync matches group, kind and name. An empty namespace matches any. */
function selection({ sync }: Operation): (key: ObjectKey) => boolean {
  const ids = new Set(
    sync?.resources?.map(({ group = "", kind, namespace = "", name }) => keyId({ group, kind, namespace, name })),
  );
  const names = new Set(sync?.resources?.map(({ name }) => name));
  return (key) =>
    ids.size === 0 || (names.has(key.name) && (ids.has(keyId(key)) || ids.has(keyId({ ...key, namespace: "" }))));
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
  const pickedByHand = isPickedByHand(operation);
  const mayEmpty = pickedByHand || application.spec.syncPolicy?.automated?.allowEmpty || says(operation, ALLOW_EMPTY);
  const fix = "sync with --allow-empty, or set syncPolicy.automated.allowEmpty.";
  if (prune && !mayEmpty && wouldPruneEverything(comparison)) return writeCondition({ kind: "empty-render", fix });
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

/** Unless `tercet.dev/prune-limit` or `allowEmpty` says otherwise, an automated sync asks before it prunes more than both. */
const MUCH_AT_ONCE = { count: 20, percent: 50 };

const isHeld = (protection: Protection, { initiatedBy }: Operation): protection is Protection & { kind: "hold" } =>
  protection.kind === "hold" && (protection.binds === "everyone" || Boolean(initiatedBy?.automated));

/** Why the whole sync waits for confirmation: it would prune more than the application allows. */
export function overPruneLimit(
  { application }: Context,
  { targets, extras }: Comparison,
  operation: Operation,
): string | undefined {
  if (!operation.sync?.prune || says(operation, CONFIRMED)) return undefined;
  const isSelected = selection(operation);
  const due = extras.filter(
    ({ key, live, protection }) => isSelected(key) && protection.kind !== "keep" && !live.metadata.deletionTimestamp,
  );
  const prunes = due.filter(({ protection }) => !isHeld(protection, operation));
  const existing = targets.filter(({ live, implied }) => live && !implied).length + extras.length;
  const isGuarded = operation.initiatedBy?.automated && !application.spec.syncPolicy?.automated?.allowEmpty;
  const limit: Partial<typeof MUCH_AT_ONCE> | undefined =
    applicationOptions(application).pruneLimit ?? (isGuarded ? MUCH_AT_ONCE : undefined);
  const { count = 0, percent = 0 } = limit ?? {};
  if (!limit || prunes.length <= Math.max(count, (existing * percent) / 100)) return undefined;
  const allowed = [limit.count, limit.percent === undefined ? undefined : `${percent}%`]
    .filter((each) => each !== undefined)
    .join(" and ");
  const held = due.flatMap(({ key, protection }) =>
    isHeld(protection, operation) ? `${describeKey(key)} (${protection.why})` : [],
  );
  const along = held.length > 0 ? ` It would also prune ${someOf(held, ", ", 10)}.` : "";
  return `This sync would prune ${prunes.length} of ${existing} objects, over the limit of ${allowed}: ${someOf(prunes.map(({ key }) => describeKey(key)))}.${along}`;
}

export interface PlanRequest {
  readonly operation: Operation;
  readonly startedAt: number;
  /** What is done already, after a restart. */
  readonly progress: Progress;
  /** Whoever runs it has confirmed, or will be asked before the first write, whatever the guard holds. */
  readonly confirmed?: boolean;
}

/** What the guard's answer comes to in one operation. `applied` holds the key ids of what that writes or waits for. */
function protectionIn(
  { protection }: Extra,
  { operation, confirmed }: PlanRequest,
  applied: ReadonlySet<string>,
): Protection {
  if (protection.kind === "keep" && !protection.after?.every((key) => applied.has(keyId(key)))) return protection;
  if (!operation.sync?.prune) return keep("unasked", NOT_PRUNING);
  // The rollout that it waits for is part of this sync.
  if (protection.kind === "keep") return { kind: "none", after: protection.after };
  if (!isHeld(protection, operation) || confirmed || says(operation, CONFIRMED) || isPickedByHand(operation))
    return protection;
  const how = operation.initiatedBy?.automated
    ? "That needs confirmation"
    : "To prune it all the same, sync it alone, with --resource";
  return keep("confirm", `${protection.why}. ${how}`);
}

/** The plan for an operation. It throws where the operation must not start. */
export function planFor(context: Context, comparison: Comparison, request: PlanRequest): Plan {
  const { operation, startedAt, progress } = request;
  const { targets, extras, held, desired, syncOptions, rendered } = comparison;
  const { resources, syncStrategy } = operation.sync ?? {};
  const refusal = whyRefused(context, comparison, operation, progress);
  if (refusal) throw new Refused(refusal);

  const isSelected = selection(operation);
  const skipsSynced = syncOptions.includes("ApplyOutOfSyncOnly=true");
  const isSkipped = ({ key, status, verdict }: Target): boolean =>
    skipsSynced &&
    status === "Synced" &&
    Boolean(verdict?.prediction.recordCurrent) &&
    !progress.has(taskId("Sync", key));
  const chosen = targets.filter(
    (target) => isSelected(target.key) && !isSkipped(target) && !target.frozen && !held.has(keyId(target.key)),
  );
  const applied = new Set(extras.length > 0 ? chosen.map(({ key }) => keyId(key)) : []);
  const work = {
    resources: chosen.map(({ manifest }) => manifest),
    hooks: resources?.length || syncStrategy?.apply ? [] : desired.hooks.map(({ object }) => object),
    unwanted: extras
      .filter(({ key }) => isSelected(key))
      .map((extra) => ({ live: extra.live, protection: protectionIn(extra, request, applied) })),
    syncOptions,
  };
  const forbidden = refusalsOf(context, [...work.resources, ...work.hooks]);
  if (forbidden.length > 0) throw new Refused(`The sync is not permitted.\n${forbidden.join("\n")}`);
  return planSync(work, { revision: rendered.revisions.length === 1 ? (rendered.revisions[0] ?? "") : "", startedAt });
}
