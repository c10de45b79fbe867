import {
  type Application,
  applicationOptions,
  type Operation,
  operationNote,
  shortRevisions,
  stateOf,
  writeCondition,
} from "../model/index.ts";
import { revisionsOf } from "../sync/index.ts";
import { ROLLBACK_ON_FAILURE } from "./hold.ts";
import { hasMoved, isFullSync } from "./last-sync.ts";
import { restoreOperation } from "./operation.ts";
import type { ComparisonSummary } from "./situation.ts";

export interface Rollback {
  readonly kind: "rollback";
  readonly operation: Operation;
  readonly message: string;
}

/** The history entry to fall back on, noted as a new revision starts to sync: the running one, if it is Healthy. */
export function lastGoodOf(application: Application, { health }: ComparisonSummary): number | undefined {
  if (!applicationOptions(application).rollbackOnFailureMs || hasMoved(application)) return undefined;
  const { lastGood } = stateOf(application);
  const last = application.status?.operationState;
  const isWhole = !last || last.phase === "Succeeded" || !isFullSync(last);
  return health.status === "Healthy" && isWhole ? application.status?.history?.at(-1)?.id : lastGood;
}

/** Restores the last good revision once the automated sync of the present one has failed, or left it Degraded in time. */
export function rollbackFor(application: Application, summary: ComparisonSummary, now: number): Rollback | undefined {
  const { spec, status } = application;
  const windowMs = applicationOptions(application).rollbackOnFailureMs;
  const { lastGood, deployed } = stateOf(application);
  const good = status?.history?.find(({ id }) => id === lastGood);
  const last = status?.operationState;
  if (!windowMs || !good || !last || String(revisionsOf(good)) === String(summary.revisions)) return undefined;

  const note = operationNote(application);
  const failed =
    last.phase !== "Succeeded" &&
    isFullSync(last) &&
    last.operation.initiatedBy?.automated &&
    !note?.terminated &&
    note?.fingerprint === summary.fingerprint;
  const latest = status?.history?.at(-1);
  // `deployedAt` is cut to the second.
  const isFresh =
    latest !== good && latest?.initiatedBy?.automated && now <= Date.parse(latest.deployedAt) + windowMs + 1000;
  const degraded = isFresh && deployed === summary.fingerprint && summary.health.status === "Degraded";
  if (!failed && !degraded) return undefined;

  const why = (failed ? last.message?.split("\n").slice(0, 2).join(" ") : summary.health.message) ?? "";
  const { automated, retry } = spec.syncPolicy ?? {};
  return {
    kind: "rollback",
    message: writeCondition({
      kind: failed ? "rolled-back-failed" : "rolled-back-degraded",
      bad: shortRevisions(summary.revisions),
      good: shortRevisions(revisionsOf(good)),
      why,
    }),
    operation: restoreOperation(spec, good, {
      prune: automated?.prune,
      initiatedBy: { automated: true },
      info: [ROLLBACK_ON_FAILURE],
      retry: { ...(retry ?? { limit: 5 }), refresh: undefined },
    }),
  };
}
