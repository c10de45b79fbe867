import { randomUUID } from "node:crypto";
import { localFilesViolation } from "../../access/index.ts";
import {
  compare,
  fingerprintOf,
  inventoryOf,
  keysOf,
  literalRender,
  type OperationHost,
  type Prepared,
  Refused,
  runOperation,
  syncTimeoutOf,
  Termination,
} from "../../engine/index.ts";
import { requireProject } from "../../home/index.ts";
import {
  type Application,
  howToApprove,
  isUnderWay,
  jsonEqual,
  messageOf,
  operationNote,
  type OperationState,
  regenerates,
  sourcesOf,
  stateOf,
  TercetError,
  withState,
} from "../../model/index.ts";
import { sleep, WOKEN } from "../../platform/index.ts";
import { closedWindowFor, hasMoved, isApprovedSince, unmetDependency } from "../../policy/index.ts";
import { RenderProgress } from "../../source/index.ts";
import type { Pinned } from "../../sync/index.ts";
import { isRepeatedRollout, rolloutDelayMs } from "./argo-rollout.ts";
import { reserveFor } from "./compare.ts";
import { endIfFrozen, endIfFrozenAndIdle } from "./freeze.ts";
import { withFingerprint, withProgress, withStarted } from "./operation-state.ts";
import { askGit, resolvedFor } from "./resolve.ts";
import { checked } from "./spec.ts";
import { runningSync, type RunningSync, type Worker, type WorkerState } from "./state.ts";
import { telling } from "./waiting.ts";

/** A wait shorter than this is not worth a write of the status. */
const PROGRESS_DELAY_MS = 300;
const DEPENDENCY_CHECK_MS = 500;
/** How long a sync that writes may keep its cluster's slot, which stops a thousand of them from starting at once. */
const SLOT_MS = 2000;

export const newOperationId = (): string => randomUUID().slice(0, 13);

export function endedSync(state: WorkerState): OperationState | undefined {
  const end = runningSync(state)?.end;
  return end === "interrupted" ? undefined : end;
}

/** Terminates a sync if that cuts no hook short. */
export function endIfIdle({ end, activity, stop }: RunningSync, why: string): void {
  if (!end && (activity === "waiting" || activity === "confirming")) stop.abort(new Termination(why));
}

export function superviseSync({ stop, ahead }: RunningSync, { operation, status }: Application): void {
  if (ahead) return;
  const isWanted = operation && isUnderWay(status?.operationState) && status.operationState.phase !== "Terminating";
  if (!isWanted) stop.abort(new Termination("The sync was terminated"));
}

/** Starts a requested operation, or resumes one that was under way. */
export async function adoptSync(worker: Worker, stored: Application): Promise<void> {
  const { record, services } = worker;
  const delayMs = rolloutDelayMs(stored, services.clock.now());
  if (delayMs > 0) await sleep(delayMs, worker.signal, services.clock);
  if (!(await record.latest())) return;
  const start = { id: newOperationId(), now: services.clock.now() };
  const application = await record.update((current) => {
    const { operation, metadata } = current;
    if (!operation || metadata.deletionTimestamp) return current;
    return isRepeatedRollout(current, start.now)
      ? { ...current, operation: undefined }
      : withStarted(current, { ...start, operation });
  });
  if (application) void startSync(worker, application, { resumed: isUnderWay(stored.status?.operationState) });
}

/** Renders and compares for one attempt, and stores what a restart must know before its first write. */
async function prepare(
  worker: Worker,
  { operation }: OperationState,
  pinned: Pinned,
  signal: AbortSignal,
): Promise<Prepared> {
  const { services, record, connection, state } = worker;
  const stored = record.current;
  if (!stored) throw new TercetError("The Application no longer exists.");
  const application = checked(stored, state.spec);
  if (!operation.sync) throw new Refused("The operation has no sync field, so it asks for nothing.");
  if (hasMoved(stored)) throw new Refused("The destination has changed since this sync began. Sync again.");
  const unmet = operation.initiatedBy?.automated
    ? undefined
    : unmetDependency(application, (key) => services.applications.get(key));
  if (unmet?.cycle) throw new TercetError(unmet.message);

  const { manifests, syncOptions = [], dryRun } = operation.sync;
  const unsigned =
    manifests?.length &&
    localFilesViolation(requireProject(services.home(), application.spec.project), sourcesOf(application.spec));
  if (unsigned) throw new Refused(unsigned);
  const [notBefore, progress] = [Date.now(), new RenderProgress()];
  const options = { ...pinned, notBefore, hard: regenerates(syncOptions), signal, progress };
  const rendered = manifests?.length
    ? literalRender(manifests, services.home().settings)
    : await telling(worker, () => progress.wait, connection.render(application, options));
  // It has asked Git for itself, and may have found a commit that the passes do not know yet.
  if (!jsonEqual(resolvedFor(state, application)?.revisions, rendered.revisions)) {
    worker.invalidate({ kind: "sources", notBefore });
    askGit(worker, application);
  }
  await reserveFor(worker, rendered, signal);
  const inventory = await connection.inventory(application, rendered, state.compared?.summary.inventory);
  const context = connection.open(application, state, notBefore);
  const comparison = await compare(context, rendered, { inventory, syncOptions });
  // The inventory must name a kind before its first object exists, or a crash would leave that object unknown.
  const extended = (current: Application): Application =>
    withState(current, { inventory: inventoryOf(keysOf(comparison.inventory), stateOf(current).inventory) });
  const fingerprint = fingerprintOf(application, rendered.digest);
  if (!dryRun) await record.update((current) => withFingerprint(extended(current), fingerprint, stored));
  return { context, comparison };
}

/** An automated sync has had its dependencies checked before it began, and a resumed one before its first write. */
async function awaitDependencies(
  { services, record }: Worker,
  sync: RunningSync,
  state: OperationState,
  onPause: () => void,
): Promise<void> {
  const { signal } = sync.stop;
  if (sync.automated || state.syncResult || state.operation.sync?.dryRun) return;
  while (!signal.aborted) {
    const unmet = record.current && unmetDependency(record.current, (key) => services.applications.get(key));
    if (!unmet || unmet.cycle) break;
    if (sync.activity !== "waiting") onPause();
    sync.activity = "waiting";
    await record.update((current) => withProgress(current, { ...state, message: unmet.message }));
    await sleep(DEPENDENCY_CHECK_MS, signal, services.clock);
  }
  sync.activity = "writing";
}

function timeoutOf({ services }: Worker, application: Application): number | undefined {
  try {
    return syncTimeoutOf(application, services.home().settings);
  } catch {
    // Unreadable settings fail the attempt itself, with their message.
    return undefined;
  }
}

/** What the engine needs of the controller to run an operation. */
function hostFor(
  worker: Worker,
  sync: RunningSync,
  application: Application,
  state: OperationState,
  prepared: Prepared | undefined,
  onPause: () => void,
): OperationHost {
  const { services, record } = worker;
  const [{ clock }, note] = [services, operationNote(application)];
  /** The Application as the present attempt has compared it. */
  let compared: Application | undefined;
  let isSaveDue = false;
  const withLatestProgress = (current: Application): Application => {
    const latest = sync.end ? undefined : sync.progress?.state();
    return isUnderWay(latest) ? withProgress(current, latest) : current;
  };
  return {
    id: note?.id ?? state.startedAt,
    inherited: note?.inherited ?? !note,
    // A sync that has waited takes its sources from the spec that also gives its destination.
    get application() {
      return record.current ?? application;
    },
    clock,
    signal: sync.stop.signal,
    timeoutMs: timeoutOf(worker, application),
    awaitsLastWave: false,
    approval: {
      waits: true,
      how: howToApprove(application),
      given: () => isApprovedSince(record.current, state.startedAt),
    },
    hold() {
      endIfFrozen(sync, record.current, clock.now());
      if (sync.frozen) sync.stop.signal.throwIfAborted();
      const current = compared ?? (record.current && checked(record.current, worker.state.spec));
      const project = current && requireProject(services.home(), current.spec.project);
      const closed = current && closedWindowFor({ application: current, project, now: clock.now() }, state);
      if (!closed) return undefined;
      // What was compared before the wait may be long out of date after it.
      [prepared, sync.woken] = [undefined, new AbortController()];
      const waitMs = (closed.until ?? Number.POSITIVE_INFINITY) - clock.now();
      return {
        window: closed.window,
        changed: (signal) => sleep(waitMs, AbortSignal.any([signal, sync.woken.signal]), clock),
      };
    },
    async prepare(pinned, signal = worker.signal) {
      const result = prepared ?? (await prepare(worker, state, pinned, signal));
      [prepared, compared] = [undefined, result.context.application];
      return result;
    },
    async save(latest) {
      await record.update((current) => withProgress(current, latest));
    },
    onProgress(progress) {
      const isNewWait = progress.activity !== "writing" && progress.activity !== sync.activity;
      [sync.progress, sync.activity] = [progress, progress.activity];
      endIfFrozenAndIdle(sync, record.current, clock.now());
      if (isNewWait) onPause();
      if (progress.activity === "writing" || isSaveDue) return;
      isSaveDue = true;
      clock.after(PROGRESS_DELAY_MS, () => {
        isSaveDue = false;
        // The next report or the final state makes up for a write that fails.
        if (!sync.end) record.update(withLatestProgress).catch(() => {});
      });
    },
  };
}

/**
 * Runs the operation that the Application's status holds, beside the passes. `prepared` is a comparison that has just been
 * made of the very revision to sync. It resolves once the sync first waits or ends, and at the latest when its slot is up.
 */
export function startSync(
  worker: Worker,
  application: Application,
  { prepared, resumed = false, ahead }: { prepared?: Prepared; resumed?: boolean; ahead?: boolean },
): Promise<void> {
  const { services, signal } = worker;
  const state = application.status?.operationState;
  if (!isUnderWay(state) || signal.aborted) return Promise.resolve();
  const [stop, woken, paused] = [new AbortController(), new AbortController(), new AbortController()];
  const automated = Boolean(state.operation.initiatedBy?.automated);
  const sync: RunningSync = { kind: "sync", automated, activity: "writing", stop, woken, ahead };
  const onPause = (): void => {
    paused.abort(WOKEN);
    worker.invalidate({ kind: "input" });
  };
  const host = hostFor(worker, sync, application, state, prepared, onPause);
  const run = async (): Promise<void> => {
    try {
      await awaitDependencies(worker, sync, state, onPause);
      sync.end = await runOperation(host, state);
    } catch (error) {
      if (!signal.aborted)
        services.log.error({ application: application.metadata.name }, `The sync was broken off: ${messageOf(error)}`);
      sync.end = "interrupted";
    }
    onPause();
  };
  worker.state.running = sync;
  services.events.emit({ type: "syncStarted", application, state, resumed });
  superviseSync(sync, application);
  void run();
  return sleep(SLOT_MS, paused.signal, services.clock);
}
