import {
  type Application,
  automationOf,
  keyId,
  keyOfStatus,
  managedIn,
  type ObjectKey,
  type Operation,
  operationNote,
  ROLLOUT_INFO,
  stateOf,
} from "../model/index.ts";
import { CONFIRMED } from "./approval.ts";
import { healDueAt } from "./heals.ts";
import { confirmedPrunes } from "./held-prunes.ts";
import { deploymentId, isSameWorkAs, lastFailure, wantedId } from "./last-sync.ts";
import { syncOperation } from "./operation.ts";
import { type Rollback, rollbackFor } from "./rollback.ts";
import type { Pending, Situation } from "./situation.ts";

/** What automation would do if nothing held it back. */
export type Work =
  | Rollback
  | { readonly kind: "sync"; readonly operation: Operation }
  /** Of the objects whose pruning someone has confirmed. */
  | { readonly kind: "prune"; readonly operation: Operation }
  | { readonly kind: "heal"; readonly operation: Operation; readonly healed: readonly Pending[] }
  /** `until` is when a heal falls due. */
  | { readonly kind: "none"; readonly until?: number };

const DEFAULT_RETRY = { limit: 5 };

function operationOn({ application: { spec }, summary }: Situation, only?: readonly { key: ObjectKey }[]): Operation {
  const resources = only?.map(({ key }) => ({
    ...key,
    group: key.group || undefined,
    namespace: key.namespace || undefined,
  }));
  const choice = { revisions: summary.revisions, prune: automationOf(spec)?.prune, resources };
  return syncOperation(spec, { ...choice, initiatedBy: { automated: true }, retry: undefined });
}

/** The objects that the application's automation would change. */
const pendingIn = ({ application, summary }: Situation): Pending[] =>
  summary.pending.filter(({ prune }) => !prune || automationOf(application.spec)?.prune);

export const isInSync = (situation: Situation): boolean =>
  pendingIn(situation).length === 0 && situation.summary.status !== "Unknown";

/** Whether hooks call for a sync though no object does: they failed and have been mended, or are all that Git has. */
function hooksAreDue({ application, summary }: Situation): boolean {
  const [failure, { history, operationState: last }] = [lastFailure(application), application.status ?? {}];
  if (failure) return !isSameWorkAs(failure, application, summary);
  return summary.onlyHooks && !history?.length && (!last || Boolean(last.operation.sync?.dryRun));
}

export const isIdle = (situation: Situation): boolean => pendingIn(situation).length === 0 && !hooksAreDue(situation);

/** Whether what Git renders has been synced in full, so that whatever differs is drift. */
function isDeployed({ application, summary }: Situation): boolean {
  const { deployed } = stateOf(application);
  if (deployed !== undefined || operationNote(application)) return deployed === summary.fingerprint;
  // An Application that Argo CD synced has no state of ours. It has a history, unless that is switched off.
  const { history, operationState: last } = application.status ?? {};
  const lastSynced = last?.phase === "Succeeded" && !last.operation.sync?.dryRun ? last.syncResult : undefined;
  return deploymentId(history?.at(-1) ?? lastSynced) === wantedId(application, summary);
}

function fullSync(situation: Situation): Work | undefined {
  const { application } = situation;
  if (isIdle(situation) || (isDeployed(situation) && !lastFailure(application) && !hooksAreDue(situation)))
    return undefined;
  const retry = application.spec.syncPolicy?.retry ?? DEFAULT_RETRY;
  return { kind: "sync", operation: { ...operationOn(situation), retry } };
}

function confirmedPrune(situation: Situation): Work | undefined {
  const confirmed = confirmedPrunes(situation.application, situation.summary);
  return confirmed.length > 0
    ? { kind: "prune", operation: { ...operationOn(situation, confirmed), info: [CONFIRMED] } }
    : undefined;
}

/**
 * The prunes, handovers and changes to frozen children that a sync has put off. So is an object whose owner no longer wants it, or is
 * deleted: that may have gone there and come back between two comparisons, so that Git renders what is deployed.
 */
export function owedIn({ application, summary, neighbours }: Situation): Pending[] {
  const wanted = new Set(summary.pending.filter(({ shared }) => shared).map(({ key }) => keyId(key)));
  const offers = ({ metadata, status }: Application): boolean =>
    managedIn(status).some(
      (each) => (each.requiresPruning || metadata.deletionTimestamp) && wanted.has(keyId(keyOfStatus(each))),
    );
  const owes =
    stateOf(application).deferred === summary.fingerprint || (wanted.size > 0 && neighbours?.().some(offers));
  return owes ? summary.pending.filter(({ prune, shared, changedChild }) => prune || shared || changedChild) : [];
}

function heal(situation: Situation): Work {
  const { application, heals, now } = situation;
  const owed = new Set(owedIn(situation));
  // Self-heal alone takes nothing from another application, and a Job that deletes itself would run for ever.
  const selfHeals = ({ shared, expired }: Pending): boolean =>
    Boolean(automationOf(application.spec)?.selfHeal) && !shared && !expired;
  const wanted = pendingIn(situation).filter((each) => owed.has(each) || selfHeals(each));
  const dueAt = (each: Pending): number => healDueAt(heals, each, now);
  // An object that waits for its heal may be the successor of one to prune.
  const writesWait = wanted.some((each) => !each.prune && dueAt(each) > now);
  const open = wanted.filter(({ prune }) => !prune || !writesWait);
  const healed = open.filter((each) => dueAt(each) <= now);
  if (healed.length > 0) return { kind: "heal", healed, operation: operationOn(situation, healed) };
  const until = open.reduce((first, each) => Math.min(first, dueAt(each)), Infinity);
  return { kind: "none", until: open.length > 0 ? until : undefined };
}

/** A RollingSync turns automation off. What its sync has put off is done all the same, in the name of that sync. */
function restOfTurn(situation: Situation): Work {
  const { application, summary } = situation;
  const last = application.status?.operationState;
  const { initiatedBy, info, sync } = last?.operation ?? {};
  const isTurn = last?.phase === "Succeeded" && info?.some(({ name }) => name === ROLLOUT_INFO);
  if (!isTurn || stateOf(application).deployed !== summary.fingerprint) return { kind: "none" };
  const syncPolicy = { ...application.spec.syncPolicy, automated: { prune: sync?.prune } };
  const work = heal({ ...situation, application: { ...application, spec: { ...application.spec, syncPolicy } } });
  return work.kind === "heal" ? { ...work, operation: { ...work.operation, initiatedBy, info } } : work;
}

export function dueWork(situation: Situation): Work {
  const { application, summary, now } = situation;
  if (!automationOf(application.spec)) return restOfTurn(situation);
  return rollbackFor(application, summary, now) ?? fullSync(situation) ?? confirmedPrune(situation) ?? heal(situation);
}
