import { type Cluster, isStatus, UnreachableError } from "../../cluster/index.ts";
import { jitteredBackoff, sleep } from "../../platform/index.ts";
import { NAMESPACES } from "../../home/index.ts";

/** How many requests one application has under way at a time. */
export const PARALLEL_REQUESTS = 16;

const CONFLICTS = 12;
const FAILURES = 9;
/** A webhook that is starting gets a few seconds; after that the sync's own retries take over. */
const WEBHOOK_FAILURES = 4;

/** Errors that an earlier task of the same sync cures within moments. */
const NOT_YET =
  /serviceaccount "[^"]+" not found|strict decoding error|field not declared in schema|could not find the requested resource/;

/** The server calls a value of the wrong type in an apply an internal error, but no retry will mend it. */
const ILL_TYPED = /failed to create typed patch object|unable to convert unstructured object/;

export const isTransient = (error: unknown): boolean =>
  error instanceof UnreachableError ||
  (isStatus(error) && (error.code >= 500 || error.code === 429) && !ILL_TYPED.test(error.message));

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
      const message = isStatus(error) ? error.message : "";
      const vanished = isStatus(error, 404) && tries === 0;
      if ((isStatus(error, 409) || vanished) && tries - failures < CONFLICTS) continue;
      const allowed = /failed calling webhook/.test(message) ? WEBHOOK_FAILURES : FAILURES;
      if (!(isTransient(error) || NOT_YET.test(message)) || ++failures > allowed) throw error;
      await sleep(jitteredBackoff(failures, 200, 5000), signal);
      signal.throwIfAborted();
    }
  }
}
