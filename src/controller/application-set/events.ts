import { jsonEqual } from "../../model/index.ts";
import type { ControllerEvent } from "../events.ts";

/** More would take as long to write as the Applications themselves. */
const MOST_NAMED = 50;

interface SetEvent {
  readonly reason: string;
  readonly message: string;
  readonly warning?: boolean;
}

/** The Kubernetes events on a set: each write of an Application, and each new error or question. */
export function setEventsFor(event: ControllerEvent): SetEvent[] {
  if (event.type === "setStatusStored") {
    return (event.set.status?.conditions ?? [])
      .filter(({ type, status }) => (type === "ErrorOccurred" || type === "DeletionHeld") && status === "True")
      .filter((each) => !event.before.status?.conditions?.some((before) => jsonEqual(before, each)))
      .map(({ reason, message }) => ({ reason, message, warning: true }));
  }
  if (event.type !== "setPassEnded") return [];
  return [...new Set(event.writes.map(({ verb }) => verb))].flatMap((reason) => {
    const names = event.writes.flatMap(({ verb, name }) => (verb === reason ? name : []));
    const named = names.slice(0, MOST_NAMED).map((name) => `Application "${name}"`);
    const rest = names.length > MOST_NAMED ? [`${names.length - MOST_NAMED} more Applications`] : [];
    return [...named, ...rest].map((what) => ({ reason, message: `${reason} ${what}` }));
  });
}
