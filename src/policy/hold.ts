import {
  type Application,
  automationOf,
  type Operation,
  type OperationState,
  operationNote,
  printable,
  shortRevisions,
  sourcesOf,
  type State,
  stateOf,
  withState,
  writeCondition,
} from "../model/index.ts";
import { revisionsOf } from "../sync/index.ts";
import { deploymentId, hasMoved, isFullSync, wantedId } from "./last-sync.ts";
import type { Situation } from "./situation.ts";

/** In `operation.info`: someone has asked for this rollback, or `rollback-on-failure` has. */
export const ROLLBACK = { name: "Reason", value: "rollback" } as const;
export const ROLLBACK_ON_FAILURE = { name: "Reason", value: "rollback on failure" } as const;

/** Whether an operation restores an entry of the history. */
export const isRollback = ({ info = [], sync }: Operation): boolean =>
  Boolean(sync?.syncStrategy?.apply) &&
  sourcesOf(sync ?? {}).length > 0 &&
  info.some(({ name, value }) => [ROLLBACK, ROLLBACK_ON_FAILURE].some((it) => it.name === name && it.value === value));

const wordsOf = ({ sync, initiatedBy }: Operation): { good: string; user: string } => ({
  good: shortRevisions(revisionsOf(sync)),
  user: printable(initiatedBy?.username || "someone"),
});

/**
 * The hold that a requested rollback begins with. Git is not asked, since it may be what is broken: the hold is against
 * what was last compared, and against what was last synced.
 */
export function holdAtStart(application: Application, operation: Operation): State["held"] {
  const { held, deployed, operation: last } = stateOf(application);
  if (!isRollback(operation) || operation.initiatedBy?.automated || operation.sync?.dryRun) return held;
  const { sync } = application.status ?? {};
  return {
    fingerprint: held?.fingerprint ?? deployed ?? last?.fingerprint ?? "",
    of: deploymentId({ ...sync?.comparedTo, revisions: revisionsOf(sync) }),
    manual: !automationOf(application.spec) || undefined,
    message: writeCondition({ kind: "rollback-asked", ...wordsOf(operation) }),
  };
}

/** The hold once a full sync has succeeded. One by hand ends it. */
export function holdAfter(
  application: Application,
  { operation, syncResult, finishedAt }: OperationState,
): State["held"] {
  const [{ held }, { automated, username } = {}] = [stateOf(application), operation.initiatedBy];
  if (!held || !isRollback(operation)) return automated ? held : undefined;
  return {
    ...held,
    message: automated ? held.message : writeCondition({ kind: "rolled-back", ...wordsOf(operation) }),
    restored: {
      revisions: revisionsOf(syncResult) ?? [],
      fingerprint: operationNote(application)?.fingerprint,
      by: username,
      at: finishedAt,
    },
  };
}

/**
 * The Application after a sync that the controller did not run. One of anything but what was rolled back from, such as
 * a local hotfix, leaves the hold: automation would bring the abandoned revision back over it.
 */
export function afterOutsideSync(application: Application, ended: OperationState, fingerprint: string): Application {
  const endsHold =
    ended.phase === "Succeeded" && isFullSync(ended) && stateOf(application).held?.fingerprint === fingerprint;
  return endsHold ? withState(application, { held: undefined }) : application;
}

/** The hold, for as long as Git renders what was rolled back from. */
export function holdIn({ application, summary }: Situation): State["held"] {
  const [{ held }, { fingerprint }] = [stateOf(application), summary];
  if (!held || held.restored?.fingerprint === fingerprint) return undefined;
  // As in Argo CD, whoever turns automated sync on after a rollback asks for what Git has.
  if (held.manual && automationOf(application.spec)) return undefined;
  // The fingerprint also changes while Git stands still: with `automated.prune`, and with a render that is random.
  const of = wantedId(application, summary);
  const stands = held.fingerprint === fingerprint || (held.of === of && !hasMoved(application));
  return stands ? { ...held, fingerprint, of } : undefined;
}
