import { inventoryOf, keysOf } from "../../engine/index.ts";
import {
  afterArgo,
  type Application,
  type ApplicationSpec,
  inlineVerdictsAfter,
  jsonEqual,
  type OperationState,
  stateOf,
  timestamp,
  type Warning,
  withState,
} from "../../model/index.ts";
import {
  type ComparisonSummary,
  decide,
  type Decision,
  type Situation,
  withHookFinalizers,
  type Work,
} from "../../policy/index.ts";
import { pinnedTo, syncResultFor } from "../../sync/index.ts";
import { inputsOf, refreshRequestOf, withoutRefreshRequest } from "./inputs.ts";
import { withEnded, withFingerprint, withStarted } from "./operation-state.ts";
import { type Failure, statusFrom, unknownStatus } from "./status.ts";

/** All that one pass over an application has learnt. */
export interface Pass {
  /** What was compared, as `inputsOf` gives it. */
  readonly inputs: unknown;
  /** What a decision needs besides the latest Application. With neither this nor a failure, Git has yet to answer. */
  readonly situation?: Omit<Situation, "application" | "now"> & { readonly spec: ApplicationSpec };
  readonly failure?: Failure;
  /** The final state of a sync, which is stored along. */
  readonly ended: OperationState | undefined;
  readonly endedByFreeze?: boolean;
  /** The refresh request that this pass answers. */
  readonly answers: string | undefined;
  readonly warnings: readonly Warning[];
  readonly homeNamespace: string;
  /** For the operation, if this pass starts one. */
  readonly operationId: string;
  readonly now: number;
}

interface Applied {
  readonly application: Application;
  readonly decision?: Decision;
}

function withWork(
  application: Application,
  work: Work,
  { fingerprint, revisions }: ComparisonSummary,
  pass: Pass,
): Application {
  if (work.kind === "none") return application;
  const start = { id: pass.operationId, operation: work.operation, now: pass.now };
  if (work.kind === "rollback") return withStarted(application, start);
  const syncResult = syncResultFor(pinnedTo(application.spec, revisions));
  return withFingerprint(withStarted(application, { ...start, syncResult }), fingerprint);
}

/** The Application with what is decided and started, but for its status. */
export function withDecision(
  current: Application,
  { spec, ...situation }: NonNullable<Pass["situation"]>,
  pass: Pass,
): Required<Applied> {
  const { summary } = situation;
  const decision = decide({ ...situation, application: { ...current, spec }, now: pass.now });
  // A running operation may be writing kinds that this revision lacks.
  const kept = decision.blocker?.gate === "busy" ? stateOf(current).inventory : undefined;
  const noted = withState(withHookFinalizers(current, summary), {
    inventory: kept ? inventoryOf(keysOf(summary.inventory), kept) : summary.inventory,
    inline: inlineVerdictsAfter(current, summary.inline),
    plugins: summary.plugins,
    ...decision.remember,
  });
  return { application: decision.blocker ? noted : withWork(noted, decision.due, summary, pass), decision };
}

function withComparison(current: Application, situation: NonNullable<Pass["situation"]>, pass: Pass): Applied {
  const { application, decision } = withDecision(current, situation, pass);
  const status = statusFrom(application, situation.summary, [...decision.conditions, ...pass.warnings], pass.now);
  return { application: { ...application, status }, decision };
}

/** The Application as it should be stored after a pass, and what automation has decided. Applying it twice changes nothing more. */
export function applyPass(stored: Application, pass: Pass): Applied {
  const { situation, failure, ended, answers, now } = pass;
  const current = ended ? withEnded(stored, ended, pass.endedByFreeze) : stored;
  // What was found out about another spec says nothing of this one.
  if (!jsonEqual(inputsOf(current), pass.inputs)) return { application: current };
  const applied: Applied | undefined = failure
    ? { application: { ...current, status: unknownStatus(current, failure, pass.warnings, now) } }
    : situation && withComparison(afterArgo(current), situation, pass);
  if (!applied) return { application: current };

  const answered = answers !== undefined && answers === refreshRequestOf(current);
  const application = answered ? withoutRefreshRequest(applied.application) : applied.application;
  const status = { ...application.status, controllerNamespace: pass.homeNamespace };
  // A comparison that finds nothing new writes nothing, not even its time.
  if (answered || !jsonEqual(status, stored.status)) status.reconciledAt = timestamp(now);
  return { ...applied, application: { ...application, status } };
}
