import { type ApplicationRef, RequestRefused } from "../../api/index.ts";
import type { Application } from "../../model/index.ts";
import { sleep } from "../../platform/index.ts";
import type { Client } from "./calls.ts";

const FIRST_MS = 100;
const LONGEST_MS = 1000;
/** A server that is restarting must not fail a pipeline. */
const OUTAGE_MS = 60_000;

/** Gives a function that reads an application again after a pause, which is short while it keeps changing. */
export function polling({ applications }: Client, ref: ApplicationRef): () => Promise<Application> {
  let [pauseMs, version] = [FIRST_MS, ""];
  return async () => {
    for (const since = Date.now(); ; ) {
      await sleep(pauseMs);
      pauseMs = Math.min(pauseMs * 1.3, LONGEST_MS);
      try {
        const application = await applications.get(ref);
        if (application.metadata.resourceVersion !== version)
          [pauseMs, version] = [FIRST_MS, application.metadata.resourceVersion ?? ""];
        return application;
      } catch (error) {
        if (!(error instanceof RequestRefused && error.reason === "unavailable") || Date.now() - since > OUTAGE_MS)
          throw error;
      }
    }
  };
}

/** A server does not tell a missing application from a forbidden one. */
export const isGone = (error: unknown): boolean =>
  error instanceof RequestRefused && ["missing", "denied"].includes(error.reason);
