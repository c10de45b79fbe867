import { automationOf, describeKey, isUnderWay, type State, stateOf, type Warning } from "../model/index.ts";
import { type Unmet, unmetDependency } from "./dependencies.ts";
import { dueWork, isIdle, isInSync, owedIn, type Work } from "./due.ts";
import { blockerOf, closedWindowFor, failureConditions, type SyncBlocker } from "./gates.ts";
import { fights } from "./heals.ts";
import { awaitingOf, heldPruneWarnings } from "./held-prunes.ts";
import { holdIn } from "./hold.ts";
import { lastGoodOf } from "./rollback.ts";
import type { Pending, Situation } from "./situation.ts";

/** What automation does about an application, and why. */
export interface Decision {
  readonly due: Work;
  /** Without one, what is due starts now. */
  readonly blocker: SyncBlocker | undefined;
  readonly conditions: readonly Warning[];
  /** What to store in the Application's state. */
  readonly remember: Partial<State>;
  /** When time alone may change the decision. */
  readonly until: number | undefined;
  /** The dependency that it waits for, or their cycle. */
  readonly unmet: Unmet | undefined;
  /** All is in sync, and the objects' records of what was applied may be written. */
  readonly refreshesRecords: boolean;
}

const expiryWarning = ({ key }: Pending): Warning => ({
  type: "ExpiredResourceWarning",
  message: `${describeKey(key)} is gone, and self-heal would run it again each time it deletes itself. Make it a hook, or remove ttlSecondsAfterFinished.`,
});

/** What is left undone though nothing is due. */
function restingConditions(situation: Situation): Warning[] {
  const { application, summary } = situation;
  const expired = automationOf(application.spec)?.selfHeal ? summary.pending.filter((each) => each.expired) : [];
  return [
    ...(isIdle(situation) ? [] : failureConditions(application)),
    ...expired.map(expiryWarning),
    ...heldPruneWarnings(application, summary),
  ];
}

/** Thousands of applications with nothing to sync should not all be written to when a window closes. */
function windowConditions(situation: Situation): Warning[] {
  const state = situation.application.status?.operationState;
  const closed = isUnderWay(state)
    ? closedWindowFor(situation, state)
    : situation.summary.status === "OutOfSync" && closedWindowFor(situation);
  return closed ? [{ type: "SyncWindowWarning", message: closed.message }] : [];
}

/** The changes to the Application's stored `State`, whose fields are described in model/application/state.ts. */
function toRemember(situation: Situation, due: Work, blocker: SyncBlocker | undefined): Partial<State> {
  const { application, summary, now } = situation;
  const { fingerprint, heldPrunes, emptySources } = summary;
  const before = stateOf(application);
  const [starts, isBusy] = [blocker ? undefined : due.kind, blocker?.gate === "busy"];
  const isSettled = (!blocker || blocker.defers) && due.kind !== "sync" && due.kind !== "rollback";
  const isDeployed = isSettled
    ? isInSync(situation) || !isIdle(situation)
    : blocker?.gate === "manual" && isInSync(situation);
  // A comparison that could not see everything does not show that nothing is owed.
  const isUnsure = isBusy || summary.provisional || summary.status === "Unknown";
  const owes = summary.defers || owedIn(situation).length > 0 || (isUnsure && before.deferred === fingerprint);
  const notesHeldPrunes = starts === "prune" || (isSettled && due.kind === "none");
  const awaiting = heldPrunes.length > 0 ? before.awaiting : undefined;
  return {
    deployed: isDeployed ? fingerprint : before.deployed,
    deferred: owes ? fingerprint : undefined,
    awaiting: notesHeldPrunes ? awaitingOf(application, summary, now, starts === "prune") : awaiting,
    // A source counts as known to be empty once all that it had is gone.
    emptySources:
      isBusy || heldPrunes.length > 0 ? before.emptySources : emptySources.length > 0 ? emptySources : undefined,
    held: due.kind === "rollback" && !blocker ? { fingerprint, message: due.message } : holdIn(situation),
    lastGood: starts === "sync" ? lastGoodOf(application, summary) : before.lastGood,
  };
}

/** Will it sync, and if not, why? */
export function decide(situation: Situation): Decision {
  const { application, summary, heals, find, now } = situation;
  const due = dueWork(situation);
  const blocker = blockerOf(situation, due);
  const remember = toRemember(situation, due, blocker);
  const dependency = blocker?.unmet ?? (find && unmetDependency(application, find));
  const cycle = dependency?.cycle ? dependency : undefined;
  const rollback = remember.held;
  return {
    due,
    blocker,
    conditions: [
      ...(rollback ? [{ type: "RollbackWarning", message: rollback.message }] : []),
      ...(blocker?.conditions ?? []),
      ...(due.kind === "none" && (!blocker || blocker.defers) ? restingConditions(situation) : []),
      ...(cycle ? [{ type: "DependencyError", message: cycle.message }] : []),
      ...windowConditions(situation),
      ...fights(heals, summary.pending, now),
    ],
    remember,
    until: closedWindowFor(situation)?.until ?? (due.kind === "none" && !blocker ? due.until : undefined),
    unmet: blocker?.unmet ?? cycle,
    refreshesRecords: !blocker && due.kind === "none" && isInSync(situation),
  };
}
