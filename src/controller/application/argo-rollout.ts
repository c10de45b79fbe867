// Argo CD's ApplicationSet controller asks for a RollingSync's syncs in a way that needs a slow controller.
import { type Application, isUnderWay, jsonEqual, ROLLOUT_INFO, ROLLOUT_USER, sourcesOf } from "../../model/index.ts";
import { revisionsOf } from "../../sync/index.ts";

/** A true request that is taken for a repeat is made again, and so is put off for this long at the most. */
const REPEATS_WITHIN_MS = 30_000;

const isAskedByArgo = ({ operation, status }: Application): boolean =>
  operation?.initiatedBy?.username === ROLLOUT_USER &&
  !operation.info?.some(({ name }) => name === ROLLOUT_INFO) &&
  !isUnderWay(status?.operationState);

/** It asks until a sync has started later than its step, in whole seconds. So its sync waits for the next second. */
export const rolloutDelayMs = (application: Application, now: number): number =>
  isAskedByArgo(application) ? 1010 - (now % 1000) : 0;

/** The pass in which it sees that the sync has started asks once more, and by then that sync may have ended. */
export function isRepeatedRollout(application: Application, now: number): boolean {
  const { operationState: last, sync } = application.status ?? {};
  return (
    isAskedByArgo(application) &&
    last?.operation.initiatedBy?.username === ROLLOUT_USER &&
    now - Date.parse(last.finishedAt ?? "") < REPEATS_WITHIN_MS &&
    jsonEqual(revisionsOf(last.syncResult), revisionsOf(sync)) &&
    jsonEqual(sourcesOf(last.syncResult ?? {}), sourcesOf(application.spec))
  );
}
