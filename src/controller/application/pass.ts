import { type Application, freezeOf, isUnderWay, messageOf, TercetError } from "../../model/index.ts";
import { dutiesOf } from "../../policy/index.ts";
import { Dropped } from "../../source/index.ts";
import { act, type PassResult } from "./act.ts";
import { compareIfChanged, reserveFor, summaryFor } from "./compare.ts";
import { startDeletion } from "./deletion.ts";
import { withoutEndedFreeze } from "./freeze.ts";
import { refreshRequestOf } from "./inputs.ts";
import { renderAt, resolve } from "./resolve.ts";
import { checked, checkSpec, InvalidSpec } from "./spec.ts";
import { runningSync, type Worker } from "./state.ts";
import type { Failure } from "./status.ts";
import { store } from "./store.ts";
import { adoptSync, endedSync, endIfIdle } from "./sync.ts";

/** One pass over an Application. Another follows when its freeze ends. */
export async function pass(worker: Worker, stored: Application): Promise<PassResult> {
  const until = freezeOf(stored, worker.services.clock.now())?.until;
  const application = await withoutEndedFreeze(worker, stored);
  const result = application ? await attend(worker, application) : {};
  return until ? { ...result, at: Math.min(result.at ?? Infinity, Date.parse(until)) } : result;
}

/** Sees to the sync or the deletion that it asks for, or else reconciles it. */
async function attend(worker: Worker, stored: Application): Promise<PassResult> {
  const { state, services } = worker;
  const [sync, isDeleted] = [runningSync(state), Boolean(stored.metadata.deletionTimestamp)];
  if (services.readOnly) return reconcile(worker, stored);
  if (sync?.end === "interrupted") {
    state.running = undefined;
    return { failed: true };
  }
  // While a sync writes, every comparison is out of date at once.
  if (sync && !sync.end && sync.activity === "writing") return {};
  if (sync && isDeleted) endIfIdle(sync, "The sync was ended because the Application is being deleted");
  const duties = dutiesOf(stored);
  const asksForSync = isUnderWay(stored.status?.operationState) || (stored.operation && !isDeleted);
  if (!state.running && asksForSync) await adoptSync(worker, stored);
  // Without a cascade, nothing is deleted that a running hook could need.
  else if (isDeleted && (!sync || (duties && !duties.cascade))) await startDeletion(worker);
  else return reconcile(worker, stored);
  return {};
}

/** Compares, stores the status with the decision, and starts what is due. */
async function reconcile(worker: Worker, stored: Application): Promise<PassResult> {
  const { state, connection } = worker;
  // A sync that ends during the comparison has written what that did not see, so it waits for the next pass.
  const ended = endedSync(state);
  const request = refreshRequestOf(stored);
  // The refresh request that this pass answers, and whether a failure now would be that of the render.
  let [answers, isRendering] = [request, false];
  const { signal } = (state.passing = new AbortController());
  try {
    state.spec = checkSpec(stored, state.spec);
    const application = checked(stored, state.spec);
    const { cache } = connection.open(application, state).live;
    const resolution = await resolve(worker, application, { waits: ended !== undefined });
    answers = resolution && !resolution.precedesRefresh ? request : undefined;
    // Git's answer brings the next pass.
    if (!resolution) return await act(worker, await store(worker, { stored, ended, answers }));
    isRendering = true;
    const rendered = await renderAt(worker, application, resolution, signal);
    isRendering = false;
    if (!summaryFor(worker, rendered)) await reserveFor(worker, rendered, signal);
    const inventory = await connection.inventory(application, rendered, state.compared?.summary.inventory);
    return await cache.inTurn(ended !== undefined, async () => {
      const { summary, fresh } = await compareIfChanged(worker, application, rendered, inventory, ended);
      // What has outdated it has asked for another pass.
      if (resolution.outdated) return {};
      return act(worker, await store(worker, { stored, ended, answers, application, summary, fresh }), fresh);
    });
  } catch (error) {
    // What has dropped the render has asked for another pass.
    if (worker.signal.aborted || (signal.aborted && error instanceof Dropped)) return {};
    if (!(error instanceof TercetError))
      worker.services.log.error({ application: stored.metadata.name, err: error }, messageOf(error));
    const type = error instanceof InvalidSpec ? "InvalidSpecError" : "ComparisonError";
    // A render that fails says nothing about health.
    const failure: Failure = { type, message: messageOf(error), keepsHealth: isRendering };
    const followup = await act(worker, await store(worker, { stored, ended, answers, failure }));
    return { ...followup, failed: type === "ComparisonError" };
  }
}
