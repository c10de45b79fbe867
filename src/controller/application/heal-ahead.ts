// To write an Application takes the API server longer than the heal itself, so a plain heal does not wait for its start to be stored.
import type { Prepared } from "../../engine/index.ts";
import {
  afterArgo,
  type Application,
  isUnderWay,
  jsonEqual,
  operationNote,
  stateOf,
  withState,
} from "../../model/index.ts";
import { afterHealing, type Decision } from "../../policy/index.ts";
import { type Pass, withDecision } from "./apply-pass.ts";
import { inputsOf } from "./inputs.ts";
import { runningSync, type Worker } from "./state.ts";
import { startSync, superviseSync } from "./sync.ts";

/**
 * Whether a restart would need nothing stored: it runs no hook, prunes nothing and takes nothing from another application, and
 * whatever a crash leaves undone is drift that is healed again.
 */
const isPlainHeal = ({ blocker, due }: Decision): boolean =>
  !blocker &&
  due.kind === "heal" &&
  due.healed.every(({ prune, shared, changedChild }) => !prune && !shared && !changedChild);

/** Starts the heal that a pass is about to store, if it may. Gives the Application with that start, once the heal first waits or ends. */
export async function healAhead(worker: Worker, pass: Pass, prepared: Prepared): Promise<Application | undefined> {
  const { state, services, record } = worker;
  const [{ situation }, current] = [pass, record.current];
  if (!situation || state.running) return undefined;
  if (situation.summary.status !== "OutOfSync" || !current || !jsonEqual(inputsOf(current), pass.inputs))
    return undefined;
  // An object that it creates must be found after a crash.
  if (!jsonEqual(stateOf(current).inventory, situation.summary.inventory)) return undefined;
  const { application, decision } = withDecision(afterArgo(current), situation, pass);
  if (decision.due.kind !== "heal" || !isPlainHeal(decision)) return undefined;
  // In place of the write's conflict: someone may have frozen the application just before they edited the object.
  if (!(await services.applications.isLatest(current).catch(() => false))) return undefined;
  state.heals = afterHealing(state.heals, decision.due.healed, services.clock.now());
  await startSync(worker, application, { prepared, ahead: true });
  return application;
}

/** Stores the start of that heal also where the spec has changed since. A requested sync or a deletion goes first. */
export function withStartOf(application: Application, started: Application): Application {
  const { operation, metadata, status } = application;
  if (operation || metadata.deletionTimestamp || isUnderWay(status?.operationState)) return application;
  return withState(
    {
      ...application,
      operation: started.operation,
      status: { ...status, operationState: started.status?.operationState },
    },
    { operation: operationNote(started) },
  );
}

/** After the write of its start, the heal goes on only if the Application holds it. */
export function superviseFromNow({ state, record }: Worker): void {
  const [sync, current] = [runningSync(state), record.current];
  if (sync) sync.ahead = false;
  if (sync && current) superviseSync(sync, current);
}
