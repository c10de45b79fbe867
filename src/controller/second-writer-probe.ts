import { type Log, sleep } from "../platform/index.ts";
import type { Controller } from "./controller.ts";
import { RefreshRequests } from "./stores/refresh-requests.ts";

/** A controller that is too busy to answer by then gives itself away by its other writes. */
const ANSWER_MS = 5000;

/**
 * An idle controller may write nothing for minutes, and a Tercet that has stopped for it is restarted by its pod.
 * So if another controller wrote last, this asks it for a refresh, and its answer aborts `applications.displaced`.
 */
export async function probeForSecondWriter(
  { applications, cluster }: Controller,
  log: Log,
  stopped: AbortSignal,
): Promise<void> {
  const last = applications.lastFound;
  if (!last?.isForeign) return;
  log.info({}, `Another controller wrote the last status, into ${last.key}. Checking that it has stopped`);
  new RefreshRequests(cluster, applications, log).add(last.key);
  await sleep(ANSWER_MS, stopped);
}
