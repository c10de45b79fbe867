import { DELETING } from "../model/index.ts";
import type { Observation, TaskResult } from "./progress.ts";

/** A status that does not name its generation gets this long to catch up with a write. */
const SETTLE_MS = 2000;

export type Readiness =
  | { readonly state: "succeeded" | "failed"; readonly message?: string }
  | { readonly state: "waiting"; readonly why: string; readonly until?: number };

const waiting = (why: string, until?: number): Readiness => ({ state: "waiting", why, until });

function goneYet(result: TaskResult, live: Observation | undefined): Readiness {
  const replaced = result.uid === undefined ? !live?.deleting : live?.uid !== result.uid;
  if (!live || replaced) return { state: "succeeded" };
  const finalizers = live.finalizers.filter((name) => name !== "foregroundDeletion");
  const which = result.state === "clearing" ? DELETING.earlier : DELETING.itself;
  return waiting(finalizers.length ? `${which}, held by the finalizer ${finalizers.join(", ")}` : which);
}

/** Whether a task that has been carried out is over. */
export function readinessOf(result: TaskResult, live: Observation | undefined, now: number): Readiness {
  if (result.task.action === "prune" || result.state === "clearing") return goneYet(result, live);
  if (!live) return { state: "failed", message: "it was deleted before it became Healthy" };
  const { health, lag, generation } = live;
  if (!health) return { state: "succeeded" };

  const isHook = result.task.action === "hook";
  if ((generation ?? 0) < (result.generation ?? 0) || (lag === "stale" && !isHook)) {
    return waiting("its controller has not yet seen the change");
  }
  const settledAt = (result.changedAt ?? Number.NEGATIVE_INFINITY) + SETTLE_MS;
  if (lag === "unknown" && now < settledAt) return waiting("its status may be older than the change", settledAt);

  if (health.status === "Healthy") return { state: "succeeded", message: isHook ? health.message : undefined };
  // A script that knows no status for a hook must not hold the sync for ever.
  if (isHook && (health.undecided || health.status === "Missing")) return { state: "succeeded" };
  const why = health.message || health.status;
  if (health.status === "Degraded" || (isHook && health.status === "Unknown")) return { state: "failed", message: why };
  if (isHook && live.deleting) return { state: "failed", message: "it was deleted before it finished" };
  return waiting(why);
}
