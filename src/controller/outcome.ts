import { inventoryOf, keysOf, pinnedTo, syncResultFor } from "../engine/index.ts";
import {
  afterArgo,
  type Application,
  type ApplicationSpec,
  inlineVerdictsAfter,
  isUnderWay,
  jsonEqual,
  keyId,
  keyOfStatus,
  type OperationState,
  stateOf,
  timestamp,
  type Warning,
  withState,
} from "../model/index.ts";
import { type Unmet, unmetDependency } from "../sync/index.ts";
import { withHookFinalizers } from "./finalizers.ts";
import type { Findings } from "./findings.ts";
import { inputsOf, refreshRequestOf, withoutRefreshRequest } from "./inputs.ts";
import { withEnded, withFingerprint, withStarted } from "./operation-state.ts";
import { isOwed, type Plan, planAutomation } from "./policy/auto-sync.ts";
import { fights, type Heals } from "./policy/heals.ts";
import { awaitingOf } from "./policy/held-prunes.ts";
import { lastGoodOf } from "./policy/rollback.ts";
import { restrained, type Restraint } from "./restraint.ts";
import { type Failure, statusFrom, unknownStatus } from "./status.ts";

/** All that one pass over an application has learnt. */
export interface Pass {
  /** What was compared, as `inputsOf` gives it, and its spec once checked. */
  readonly inputs: unknown;
  readonly spec: ApplicationSpec;
  /** Nothing where there was nothing to compare yet. */
  readonly seen: Findings | Failure | undefined;
  readonly ended: OperationState | undefined;
  /** The refresh request that this pass answers. */
  readonly answers: string | undefined;
  readonly specWarnings: readonly Warning[];
  readonly heals: Heals;
  readonly restraint?: Restraint;
  readonly homeNamespace: string;
  /** For the operation, if this pass starts one. */
  readonly operationId: string;
  readonly now: number;
  find(key: string): Application | undefined;
  /** The applications that deploy to the same cluster. */
  neighbours(): readonly Application[];
}

export interface Outcome {
  readonly application: Application;
  readonly plan?: Plan;
  readonly unmet?: Unmet;
}

export const isFailure = (seen: Findings | Failure): seen is Failure => "type" in seen;

function started(
  application: Application,
  plan: Exclude<Plan, { kind: "rest" }>,
  findings: Findings,
  pass: Pass,
): Application {
  const { spec } = application;
  const start = { id: pass.operationId, operation: plan.operation, now: pass.now };
  if (plan.kind === "rollback") {
    return withStarted(
      withState(application, { held: { fingerprint: findings.fingerprint, message: plan.message } }),
      start,
    );
  }
  const syncResult = syncResultFor(pinnedTo(spec, findings.revisions));
  const noted =
    plan.kind === "sync" ? withState(application, { lastGood: lastGoodOf(application, findings) }) : application;
  return withFingerprint(withStarted(noted, { ...start, syncResult }), findings.fingerprint);
}

/**
 * Whether the owner of an object that Git has says that it no longer wants it. No sync need have put that off: the object
 * may have gone there and come back between two comparisons, so that Git renders what is deployed.
 */
function isOfferedAnObject({ pending }: Findings, pass: Pass): boolean {
  const wanted = new Set(pending.filter(({ shared }) => shared).map(({ key }) => keyId(key)));
  const offers = ({ status }: Application): boolean =>
    status?.resources?.some((each) => each.requiresPruning && wanted.has(keyId(keyOfStatus(each)))) ?? false;
  return wanted.size > 0 && pass.neighbours().some(offers);
}

function afterFindings(stored: Application, findings: Findings, pass: Pass): Outcome {
  const { heals, now } = pass;
  const current = isOfferedAnObject(findings, pass) ? withState(stored, { deferred: findings.fingerprint }) : stored;
  const busy =
    Boolean(current.operation) ||
    isUnderWay(current.status?.operationState) ||
    Boolean(current.metadata.deletionTimestamp);
  const checked = { ...current, spec: pass.spec };
  const wanted = busy ? undefined : restrained(planAutomation(checked, findings, heals, now), pass.restraint);
  const dependency = unmetDependency(current, (key) => pass.find(key), findings.revisions);
  const unmet = dependency?.cycle || wanted?.kind === "sync" ? dependency : undefined;
  const plan = wanted?.kind === "sync" && unmet ? ({ kind: "rest" } as const) : wanted;

  const { inventory, held, deferred, awaiting, emptySources } = stateOf(current);
  // A comparison that could not see everything does not show that nothing is owed.
  const isUnsure = busy || findings.provisional || findings.status === "Unknown";
  const owes = findings.defers || (deferred === findings.fingerprint && (isUnsure || findings.pending.some(isOwed)));
  const asks = plan?.kind === "prune" || (plan?.kind === "rest" && plan.asks);
  // A source counts as known to be empty once all that it had is gone.
  const isSettled = findings.heldPrunes.length === 0 && !busy;
  let application = withState(withHookFinalizers(current, findings), {
    inline: inlineVerdictsAfter(current, findings.inline),
    // A running operation may be writing kinds that this revision lacks.
    inventory: busy ? inventoryOf(keysOf(findings.inventory), inventory) : findings.inventory,
    deferred: owes ? findings.fingerprint : undefined,
    awaiting: asks
      ? awaitingOf(checked, findings, now, plan?.kind === "prune")
      : findings.heldPrunes.length > 0
        ? awaiting
        : undefined,
    emptySources: isSettled ? (findings.emptySources.length > 0 ? findings.emptySources : undefined) : emptySources,
    held: held?.fingerprint === findings.fingerprint ? held : undefined,
    ...(plan?.kind === "rest" && (plan.inSync || plan.deployed) && { deployed: findings.fingerprint }),
  });
  if (plan && plan.kind !== "rest") application = started(application, plan, findings, pass);

  const stillHeld = plan?.kind === "rest" ? undefined : stateOf(application).held;
  const conditions = [
    ...(plan?.kind === "rest" ? (plan.conditions ?? []) : []),
    ...(stillHeld ? [{ type: "RollbackWarning", message: stillHeld.message }] : []),
    ...(unmet ? [{ type: unmet.cycle ? "DependencyError" : "DependencyWarning", message: unmet.message }] : []),
    ...(pass.restraint?.conditions ?? []),
    ...fights(heals, findings.pending, now),
    ...pass.specWarnings,
  ];
  return { application: { ...application, status: statusFrom(application, findings, conditions, now) }, plan, unmet };
}

/** The Application as it should be stored after a pass, and what automation does next. Applying it twice changes nothing more. */
export function outcomeOf(stored: Application, pass: Pass): Outcome {
  const { seen, ended, answers, now } = pass;
  const current = ended ? withEnded(stored, ended) : stored;
  // What was found out about another spec says nothing of this one.
  if (!seen || !jsonEqual(inputsOf(current), pass.inputs)) return { application: current };
  const outcome: Outcome = isFailure(seen)
    ? { application: { ...current, status: unknownStatus(current, seen, pass.specWarnings, now) } }
    : afterFindings(afterArgo(current), seen, pass);

  const answered = answers !== undefined && answers === refreshRequestOf(current);
  const application = answered ? withoutRefreshRequest(outcome.application) : outcome.application;
  const status = { ...application.status, controllerNamespace: pass.homeNamespace };
  // A comparison that finds nothing new writes nothing, not even its time.
  if (answered || !jsonEqual(status, stored.status)) status.reconciledAt = timestamp(now);
  return { ...outcome, application: { ...application, status } };
}
