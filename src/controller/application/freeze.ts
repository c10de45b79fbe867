import { Termination } from "../../engine/index.ts";
import {
  ANNOTATION,
  type Application,
  annotationOf,
  describeFreeze,
  freezeOf,
  type Warning,
} from "../../model/index.ts";
import type { RunningSync, Worker } from "./state.ts";

/** Argo CD's clients know nothing of the annotation, and show this. */
export function freezeWarnings(application: Application, now: number): Warning[] {
  const freeze = freezeOf(application, now);
  return freeze ? [{ type: "FreezeWarning", message: `It is ${describeFreeze(freeze)}.` }] : [];
}

/** Removes a freeze whose time is up. That write is how its parent, its set and the UI learn of the end. */
export async function withoutEndedFreeze(
  { record, services }: Worker,
  stored: Application,
): Promise<Application | undefined> {
  const thawed = (current: Application): Application => {
    if (annotationOf(current, ANNOTATION.freeze) === undefined || freezeOf(current, services.clock.now()))
      return current;
    const { [ANNOTATION.freeze]: _, ...annotations } = current.metadata.annotations ?? {};
    return { ...current, metadata: { ...current.metadata, annotations } };
  };
  return services.readOnly || thawed(stored) === stored ? stored : record.update(thawed);
}

/** Ends an automated sync of a frozen application. One that only paused would keep anyone from syncing or rolling back. */
export function endIfFrozen(sync: RunningSync, application: Application | undefined, now: number): void {
  if (!sync.automated || sync.end || sync.stop.signal.aborted || !application || !freezeOf(application, now)) return;
  sync.frozen = true;
  sync.stop.abort(new Termination("The sync was ended by a freeze"));
}

/** The same, unless that would cut short a hook or a step's writes. The sync then ends before its next step. */
export function endIfFrozenAndIdle(sync: RunningSync, application: Application | undefined, now: number): void {
  if (sync.activity === "waiting" || sync.activity === "confirming") endIfFrozen(sync, application, now);
}
