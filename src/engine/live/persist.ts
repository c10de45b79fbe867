import { type Cluster, isStatus, UnreachableError } from "../../cluster/index.ts";
import { isRefusedFor } from "../../model/index.ts";
import { jitteredBackoff, sleep } from "../../platform/index.ts";
import { NAMESPACES } from "../../home/index.ts";

/** How many requests one application has under way at a time. */
export const PARALLEL_REQUESTS = 16;

const CONFLICTS = 12;
const FAILURES = 9;
/** A webhook that is starting gets a few seconds; after that the sync's own retries take over. */
const WEBHOOK_FAILURES = 4;

export const isTransient = (error: unknown): boolean =>
  error instanceof UnreachableError ||
  (isStatus(error) && (error.code >= 500 || error.code === 429) && !isRefusedFor(error, "ill-typed"));

/** Tells a cluster that is away from one that fails a single kind or object. A refusal is an answer too. */
export const isAway = (cluster: Cluster): Promise<boolean> =>
  cluster.get({ type: NAMESPACES, namespace: "", name: "default" }).then(() => false, isTransient);

/**
 * Repeats a read and write until it holds. A write whose reply was lost may have happened, so `attempt` must read the
 * object afresh whenever `tries` is above 0.
 */
export async function persist<T>(attempt: (tries: number) => Promise<T>, signal: AbortSignal): Promise<T> {
  let failures = 0;
  for (let tries = 0; ; tries++) {
    try {
      return await attempt(tries);
    } catch (error) {
      const vanished = isStatus(error, 404) && tries === 0;
      if ((isStatus(error, 409) || vanished) && tries - failures < CONFLICTS) continue;
      const allowed = isStatus(error) && isRefusedFor(error, "webhook-down") ? WEBHOOK_FAILURES : FAILURES;
      // An earlier task of the same sync cures these within moments.
      const isEarly = isStatus(error) && isRefusedFor(error, "no-service-account", "unknown-to-server");
      if (!(isTransient(error) || isEarly) || ++failures > allowed) throw error;
      await sleep(jitteredBackoff(failures, 200, 5000), signal);
      signal.throwIfAborted();
    }
  }
}
