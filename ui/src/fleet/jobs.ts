import { ARGO, appUrl, get, hasStatus, send, TERCET } from "../api/http.ts";
import type { AppId, Application, FreezeRequest, SyncRequest } from "../api/types.ts";
import { withLocalTimes } from "../text/time.ts";
import type { Job, Outcome } from "./batch.ts";

export const refreshJob = (app: AppId, hard: boolean): Job => ({
  app,
  async send() {
    const { status } = await get<Application>(appUrl(ARGO, app, "", { refresh: hard ? "hard" : "normal" }));
    return refreshOutcome(status);
  },
});

/** A comparison that fails still ends the refresh, and leaves its cause as a condition. */
export function refreshOutcome({ sync, health, conditions }: Application["status"] = {}): Outcome {
  const error = sync?.status === "Unknown" && conditions?.find(({ type }) => type.endsWith("Error"));
  return error
    ? { state: "failed", message: error.message }
    : { state: "done", message: `${sync?.status ?? "Unknown"}, ${health?.status ?? "Unknown"}` };
}

const DONE: Outcome = { state: "done" };

export const freezeJob = (app: AppId, request: FreezeRequest): Job => ({
  app,
  send: () => send("POST", appUrl(TERCET, app, "/freeze"), request).then(() => DONE),
});

export const unfreezeJob = (app: AppId): Job => ({
  app,
  send: () => send("DELETE", appUrl(TERCET, app, "/freeze")).then(() => DONE),
});

export function syncOutcome({ operation, status }: Pick<Application, "operation" | "status">): Outcome {
  const { phase, message = "" } = status?.operationState ?? {};
  if (phase === "Running" || phase === "Terminating") return { state: "running", message: withLocalTimes(message) };
  // A phase that has ended is still that of the sync before.
  if (operation) return { state: "running", message: "Waiting for the controller." };
  if (phase === "Succeeded") return DONE;
  return { state: "failed", message: message || "The request was withdrawn before the sync began." };
}

/** A refusal, such as that of a plan that has changed, is the result. The sync is never sent again. */
export const syncJob = (app: AppId, request: SyncRequest): Job => ({
  app,
  send: () =>
    send<Application>("POST", appUrl(ARGO, app, "/sync"), { ...request, appNamespace: app.namespace }).then(
      syncOutcome,
    ),
  look: () =>
    get<Application>(appUrl(ARGO, app)).then(syncOutcome, (error: Error): Outcome => {
      const message = `The sync was started, but cannot be followed: ${error.message}`;
      return { state: hasStatus(error, 403, 404) ? "failed" : "running", message };
    }),
});
