import { type WindowBlock, windowBlock } from "../access/index.ts";
import {
  ANNOTATION,
  annotationOf,
  type Application,
  automationOf,
  freezeOf,
  isTrue,
  isUnderWay,
  type OperationState,
  type PolicyCondition,
  type Warning,
  wasEndedByFreeze,
  writeCondition,
} from "../model/index.ts";
import { type Unmet, unmetDependency } from "./dependencies.ts";
import { isIdle, isInSync, type Work } from "./due.ts";
import { holdIn } from "./hold.ts";
import { hasFailed, isSameWorkAs, lastFailure, wantedId } from "./last-sync.ts";
import type { Situation } from "./situation.ts";

/** Why automation does not sync an application. */
export interface SyncBlocker {
  readonly gate:
    | "skipped"
    | "busy"
    | "manual"
    | "rollback"
    | "frozen"
    | "failure"
    | "empty"
    | "window"
    | "forbidden"
    | "read-only"
    | "dependency";
  /** It only puts the work off, and says nothing about what is deployed. */
  readonly defers?: boolean;
  readonly conditions?: readonly Warning[];
  readonly unmet?: Unmet;
}

type Gate = (situation: Situation, due: Work) => SyncBlocker | false | undefined;

const syncError = (condition: PolicyCondition): Warning[] => [
  { type: "SyncError", message: writeCondition(condition) },
];

/** Whether the Application or its cluster has the annotation that keeps the controller away. */
export const isSkipped = (application: Application, cluster?: Situation["cluster"]): boolean =>
  isTrue(annotationOf(application, ANNOTATION.skipReconcile)) || Boolean(cluster?.skipReconcile);

/** What the project's windows have against an operation, or with none, against the application's next sync. */
export function closedWindowFor(
  { application, project, now }: Pick<Situation, "application" | "project" | "now">,
  state?: Pick<OperationState, "operation" | "startedAt">,
): WindowBlock | undefined {
  const manual = state ? !state.operation.initiatedBy?.automated : !automationOf(application.spec);
  return project && windowBlock(project, application, { manual, now, startedAt: state && Date.parse(state.startedAt) });
}

export function failureConditions(application: Application): Warning[] {
  const last = application.status?.operationState;
  return hasFailed(last) && !wasEndedByFreeze(application)
    ? syncError({ kind: "sync-failed", failure: last.message ?? "" })
    : [];
}

const skipped: Gate = ({ application, cluster }) => isSkipped(application, cluster) && { gate: "skipped" };

const busy: Gate = ({ application: { operation, status, metadata } }) =>
  Boolean(operation || isUnderWay(status?.operationState) || metadata.deletionTimestamp) && { gate: "busy" };

const manual: Gate = ({ application }, due) =>
  !automationOf(application.spec) && due.kind === "none" && { gate: "manual" };

const heldRollback: Gate = (situation) =>
  holdIn(situation) && { gate: "rollback", conditions: failureConditions(situation.application) };

const frozen: Gate = ({ application, now }) => freezeOf(application, now) && { gate: "frozen", defers: true };

const failedRevision: Gate = (situation, due) => {
  const { application, summary } = situation;
  const failure = due.kind === "rollback" ? undefined : lastFailure(application);
  if (failure?.of !== wantedId(application, summary) || !isSameWorkAs(failure, application, summary)) return undefined;
  const stopped = syncError({ kind: "sync-stopped", failure: failure.message ?? "" });
  return { gate: "failure", conditions: isInSync(situation) ? failureConditions(application) : stopped };
};

const emptyRender: Gate = (situation, due) => {
  const { prune, allowEmpty } = automationOf(situation.application.spec) ?? {};
  const { empty, heldPrunes } = situation.summary;
  if (!empty || !prune || allowEmpty || due.kind === "rollback" || (isIdle(situation) && heldPrunes.length === 0))
    return undefined;
  const fix = "set syncPolicy.automated.allowEmpty.";
  return { gate: "empty", conditions: syncError({ kind: "empty-render", fix }) };
};

const closedWindow: Gate = (situation) => closedWindowFor(situation) && { gate: "window", defers: true };

const forbiddenObject: Gate = ({ summary }) => summary.forbidden && { gate: "forbidden", defers: true };

const readOnly: Gate = (situation) => situation.readOnly && { gate: "read-only", defers: true };

/** A heal or a rollback waits for no dependency. */
const dependency: Gate = ({ application, summary, find }, due) => {
  const unmet = find && due.kind === "sync" ? unmetDependency(application, find, summary.revisions) : undefined;
  const conditions = unmet && !unmet.cycle ? [{ type: "DependencyWarning", message: unmet.message }] : [];
  return unmet && { gate: "dependency", defers: true, unmet, conditions };
};

/** The first that objects is the reason. A new gate is one function, and one entry here. */
const GATES = [
  skipped,
  busy,
  manual,
  heldRollback,
  failedRevision,
  frozen,
  emptyRender,
  closedWindow,
  forbiddenObject,
  readOnly,
  dependency,
];

export function blockerOf(situation: Situation, due: Work): SyncBlocker | undefined {
  for (const gate of GATES) {
    const blocker = gate(situation, due);
    if (blocker) return blocker;
  }
  return undefined;
}
