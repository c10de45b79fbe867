import { CONFIRMED, EMPTY_RENDER } from "../../engine/index.ts";
import {
  type Application,
  automationOf,
  describeKey,
  hasMultipleSources,
  type ObjectKey,
  type Operation,
  operationNote,
  stateOf,
  type Warning,
} from "../../model/index.ts";
import type { Findings, Pending } from "../findings.ts";
import { deploymentId, hasFailed, isSameWorkAs, lastFailure } from "../operation-state.ts";
import { type Heals, healDueAt } from "./heals.ts";
import { confirmedPrunes, heldPruneWarnings } from "./held-prunes.ts";
import { type Rollback, rollbackFor } from "./rollback.ts";

/** What automation does about an application that has no operation under way. */
export type Plan =
  | {
      readonly kind: "rest";
      readonly inSync?: boolean;
      /** Whatever differs is drift. */
      readonly deployed?: boolean;
      /** Nothing but a confirmation keeps the held prunes from going. */
      readonly asks?: boolean;
      readonly conditions?: readonly Warning[];
      readonly until?: number;
    }
  | { readonly kind: "sync"; readonly operation: Operation }
  | { readonly kind: "heal"; readonly operation: Operation; readonly healed: readonly Pending[] }
  /** Of the objects whose pruning someone has confirmed. */
  | { readonly kind: "prune"; readonly operation: Operation }
  | Rollback;

const DEFAULT_RETRY = { limit: 5 };

function operationFor({ spec }: Application, { revisions }: Findings): Operation {
  const pinned = hasMultipleSources(spec) ? { revisions: [...revisions] } : { revision: revisions[0] };
  const sync = { ...pinned, prune: automationOf(spec)?.prune || undefined, syncOptions: spec.syncPolicy?.syncOptions };
  return { sync, initiatedBy: { automated: true } };
}

function partialOperation(
  application: Application,
  findings: Findings,
  objects: readonly { key: ObjectKey }[],
): Operation {
  const { sync, initiatedBy } = operationFor(application, findings);
  const resources = objects.map(({ key }) => ({
    ...key,
    group: key.group || undefined,
    namespace: key.namespace || undefined,
  }));
  return { sync: { ...sync, resources }, initiatedBy };
}

const expiryWarning = ({ key }: Pending): Warning => ({
  type: "ExpiredResourceWarning",
  message: `${describeKey(key)} is gone, and self-heal would run it again each time it deletes itself. Make it a hook, or remove ttlSecondsAfterFinished.`,
});

function healing(
  application: Application,
  findings: Findings,
  pending: readonly Pending[],
  heals: Heals,
  now: number,
): Plan {
  const dueAt = (each: Pending): number => healDueAt(heals, each, now);
  // An object that waits for its heal may be the successor of one to prune.
  const writesWait = pending.some((each) => !each.prune && dueAt(each) > now);
  const open = pending.filter(({ prune }) => !prune || !writesWait);
  const healed = open.filter((each) => dueAt(each) <= now);
  if (healed.length > 0) return { kind: "heal", healed, operation: partialOperation(application, findings, healed) };
  return {
    kind: "rest",
    until: open.length > 0 ? open.reduce((first, each) => Math.min(first, dueAt(each)), Infinity) : undefined,
  };
}

/** What a sync has put off: a prune, or taking an object from another application. */
export const isOwed = ({ prune, shared }: Pending): boolean => prune || shared;

function hasNeverSynced({ status }: Application): boolean {
  const last = status?.operationState;
  return !status?.history?.length && (!last || Boolean(last.operation.sync?.dryRun));
}

export function planAutomation(application: Application, findings: Findings, heals: Heals, now: number): Plan {
  const { spec, status } = application;
  const automated = automationOf(spec);
  const { deployed, deferred, held } = stateOf(application);
  const pending = findings.pending.filter(({ prune }) => !prune || automated?.prune);
  const inSync = pending.length === 0 && findings.status !== "Unknown";
  if (!automated) return { kind: "rest", inSync };

  const last = status?.operationState;
  const failure = hasFailed(last) ? [{ type: "SyncError", message: `The last sync failed: ${last.message}` }] : [];
  if (held?.fingerprint === findings.fingerprint) {
    return { kind: "rest", conditions: [{ type: "RollbackWarning", message: held.message }, ...failure] };
  }
  const rollback = rollbackFor(application, findings, now);
  if (rollback) return rollback;

  const wanted = deploymentId({ ...spec, revisions: [...findings.revisions] });
  const unfinished = lastFailure(application);
  const isSameWork = !unfinished || isSameWorkAs(unfinished, application, findings);
  if (isSameWork && unfinished?.of === wanted) {
    const message = `Automated sync has stopped for this revision. Push a commit, or sync by hand. The last sync failed: ${unfinished.message}`;
    return { kind: "rest", conditions: inSync ? failure : [{ type: "SyncError", message }] };
  }
  // A sync that failed in its hooks leaves nothing OutOfSync, yet the commit that mends it must run.
  const hooksAreDue = findings.onlyHooks && !unfinished && hasNeverSynced(application);
  const isIdle = pending.length === 0 && isSameWork && !hooksAreDue;
  if (isIdle && !(automated.prune && findings.heldPrunes.length > 0)) return { kind: "rest", inSync };
  if (findings.empty && automated.prune && !automated.allowEmpty) {
    return {
      kind: "rest",
      conditions: [
        { type: "SyncError", message: `${EMPTY_RENDER} If that is meant, set syncPolicy.automated.allowEmpty.` },
      ],
    };
  }

  // An Application that Argo CD synced has no state of ours. It has a history, unless that is switched off.
  const lastSynced = last?.phase === "Succeeded" && !last.operation.sync?.dryRun ? last.syncResult : undefined;
  const isDeployed =
    deployed === undefined && !operationNote(application)
      ? deploymentId(status?.history?.at(-1) ?? lastSynced) === wanted
      : deployed === findings.fingerprint;
  if (!isIdle && (!isDeployed || unfinished || hooksAreDue)) {
    return {
      kind: "sync",
      operation: { ...operationFor(application, findings), retry: spec.syncPolicy?.retry ?? DEFAULT_RETRY },
    };
  }
  const confirmed = confirmedPrunes(application, findings);
  if (confirmed.length > 0) {
    return { kind: "prune", operation: { ...partialOperation(application, findings, confirmed), info: [CONFIRMED] } };
  }
  // Self-heal alone takes nothing from another application, and a Job that deletes itself would run for ever.
  const isHealed = (each: Pending): boolean =>
    (deferred === findings.fingerprint && isOwed(each)) ||
    (Boolean(automated.selfHeal) && !each.shared && !each.expired);
  const plan = healing(application, findings, pending.filter(isHealed), heals, now);
  if (plan.kind !== "rest") return plan;
  const expired = automated.selfHeal ? pending.filter((each) => each.expired).map(expiryWarning) : [];
  const conditions = [...(isIdle ? [] : failure), ...expired, ...heldPruneWarnings(application, findings)];
  return { ...plan, inSync, deployed: !isIdle, asks: true, conditions };
}
