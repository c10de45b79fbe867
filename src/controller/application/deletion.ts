import { AwaitsConfirmation, deleteApplication, deleteHooksFor } from "../../engine/index.ts";
import { findProject, requireProject } from "../../home/index.ts";
import {
  type Application,
  howToApprove,
  jsonEqual,
  messageOf,
  type ObjectKey,
  setting,
  stateOf,
  type Warning,
  withState,
  writeWait,
} from "../../model/index.ts";
import { jitteredBackoff, sleep } from "../../platform/index.ts";
import { dutiesOf, isApprovedSince, withoutOurFinalizers } from "../../policy/index.ts";
import type { Rendered, RenderedObject } from "../../source/index.ts";
import type { Pinned } from "../../sync/index.ts";
import { leavesObjects } from "../application-set/succession.ts";
import { withoutRefreshRequest } from "./inputs.ts";
import { checked } from "./spec.ts";
import type { RunningDeletion, Worker } from "./state.ts";
import { conditionsFrom } from "./status.ts";

const FIRST_RETRY_MS = 5000;
const LONGEST_RETRY_MS = 180_000;

/** Someone who takes a finalizer off means the deletion to stop there. */
export function superviseDeletion({ duties, stop }: RunningDeletion, application: Application): void {
  if (!jsonEqual(dutiesOf(application), duties)) stop.abort(new Error("The finalizers have changed."));
}

async function hooksOf({ services, connection }: Worker, application: Application): Promise<RenderedObject[]> {
  const home = services.home();
  const isAdmins =
    application.metadata.namespace === home.namespace &&
    !setting(home.settings.data, "application.sync.impersonation.enabled");
  // Only its project says where a tenant's hooks may run, and as whom.
  const project = (isAdmins ? findProject : requireProject)(home, application.spec.project);
  const render = (pinned: Pinned): Promise<Rendered> =>
    connection.render(application, { ...pinned, notBefore: Date.now() });
  return deleteHooksFor(application, { render, syncedOnly: !project });
}

/** Does what the finalizers ask for, and gives what has become of the objects. It throws while work is left. */
async function attemptDeletion(
  worker: Worker,
  { duties, stop }: RunningDeletion,
  stored: Application,
  tell: (condition: Warning) => void,
): Promise<{ objects: "deleted" | "unregistered" | "left"; deleted?: ObjectKey[] }> {
  const { record, connection, state } = worker;
  const application = checked(stored, state.spec);
  if (connection.isUnregistered(application)) return { objects: "unregistered" };
  if (await leavesObjects(worker.services, application)) return { objects: "left" };
  const hooks = duties.hooks ? await hooksOf(worker, application) : [];
  // A hook that has succeeded does not run again. One that has failed gets a new attempt.
  const { attempt: last = 0, hooks: before = [] } = stateOf(application).deletion ?? {};
  const results = before.filter(({ hookPhase }) => hookPhase !== "Failed");
  const attempt = results.length < before.length ? last + 1 : last;
  const deleted = await deleteApplication(connection.open(application, state, Date.now()), {
    hooks,
    inventory: await connection.inventory(application, { objects: () => hooks }, state.compared?.summary.inventory),
    cascade: duties.cascade,
    attempt,
    results,
    signal: stop.signal,
    howToApprove: howToApprove(application),
    approved: () => isApprovedSince(record.current, application.metadata.deletionTimestamp),
    saveHooks: async (latest) => {
      const deletion = { attempt, hooks: latest.map((result) => ({ ...result, message: undefined })) };
      await record.update((current) => withState(current, { deletion }));
    },
    onWait: (wait) => tell({ type: "DeletionWarning", message: writeWait(wait) }),
  });
  return { objects: "deleted", deleted };
}

/** Gives a function that makes a condition the Application's only one, unless it is that already. */
function teller({ services, record }: Worker): (condition: Warning) => void {
  let told = "";
  return (condition) => {
    if (condition.message === told) return;
    told = condition.message;
    if (condition.type === "DeletionError")
      services.log.warn({ application: record.current?.metadata.name }, condition.message);
    const withCondition = (current: Application): Application => ({
      ...current,
      status: { ...current.status, conditions: conditionsFrom(current.status, [condition], services.clock.now()) },
    });
    // It only informs, so a write that fails is not worth stopping for.
    record.update(withCondition).catch(() => {});
  };
}

async function runDeletion(worker: Worker, deletion: RunningDeletion): Promise<void> {
  const { services, record } = worker;
  const [{ signal }, tell] = [deletion.stop, teller(worker)];
  for (let failures = 1; record.current && !signal.aborted; failures++) {
    const application = record.current;
    deletion.woken = new AbortController();
    try {
      const outcome = await attemptDeletion(worker, deletion, application, tell);
      await record.update(withoutOurFinalizers);
      services.events.emit({ type: "deleted", application, ...outcome });
      break;
    } catch (error) {
      if (signal.aborted) break;
      const message = `${messageOf(error)}\nThe deletion is tried again. To give it up and leave what remains, remove the Application's finalizers.`;
      tell(
        error instanceof AwaitsConfirmation
          ? { type: "DeletionWarning", message: error.message }
          : { type: "DeletionError", message },
      );
      const waitMs = jitteredBackoff(failures, FIRST_RETRY_MS, LONGEST_RETRY_MS);
      await sleep(waitMs, AbortSignal.any([signal, deletion.woken.signal]), services.clock);
    }
  }
  worker.state.running = undefined;
  worker.invalidate({ kind: "input" });
}

/** Lets an Application go at once where nothing is to be deleted, and else starts its deletion beside the passes. */
export async function startDeletion(worker: Worker): Promise<void> {
  const { state, services, record, signal } = worker;
  // The watch may not have shown yet that someone has taken a finalizer off.
  const latest = state.running?.kind === "deletion" ? undefined : await record.latest();
  const { cascade, hooks = false } = (latest && dutiesOf(latest)) ?? {};
  if (latest && dutiesOf(latest) && !cascade) {
    await record.update(withoutOurFinalizers);
    services.events.emit({ type: "deleted", application: latest, objects: "left" });
  } else if (cascade && !state.running && !signal.aborted) {
    const [stop, woken] = [new AbortController(), new AbortController()];
    state.running = { kind: "deletion", duties: { cascade, hooks }, stop, woken };
    void runDeletion(worker, state.running);
  }
  // Nothing is compared any more, and nobody should wait for that.
  await record.update(withoutRefreshRequest);
}
