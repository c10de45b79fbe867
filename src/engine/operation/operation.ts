import {
  describeKey,
  FINALIZER,
  formatDuration,
  messageOf,
  type OperationPhase,
  type OperationState,
  problemOf,
  retryIn,
  type SyncView,
  timestamp,
  waitOf,
  writeWait,
} from "../../model/index.ts";
import { jitteredBackoff, sleep, timeSlices } from "../../platform/index.ts";
import {
  fromResults,
  type Pinned,
  pinnedBy,
  retryDelay,
  revisionsOf,
  runningHooks,
  someOf,
  syncResultFor,
  syncView,
  type TaskResult,
  toResults,
} from "../../sync/index.ts";
import { Attempt } from "./attempt.ts";
import { type ActivityReport, SYNCING } from "./execution.ts";
import { type OperationHost, Termination } from "./host.ts";
import { requireAsReviewed } from "./review.ts";

const RESUME_TIMEOUT_MS = 5 * 60_000;

/** A sync may be retried without end. */
const ATTEMPTS_KEPT = 20;

interface AttemptResult {
  readonly phase: OperationPhase;
  readonly message: string;
  /** No retry would change it. */
  readonly final?: boolean;
}

const isFinal = (error: unknown): boolean => problemOf(error)?.retryable === false;

/** One operation with its retries. Its whole memory is the OperationState, so another process can resume it. */
class OperationRun {
  readonly #host: OperationHost;
  readonly #timeout = new AbortController();
  /** The host's signal, or the timeout. */
  readonly #signal: AbortSignal;
  #state: OperationState;
  #progress: Map<string, TaskResult>;
  /** The attempt was stored before a restart, so it may have started a hook that its progress lacks. */
  #isResumed: boolean;
  #attempt: Attempt | undefined;
  #retryAt: number | undefined;
  #attempts: SyncView["attempts"];
  #attemptStartedAt: string | undefined;

  constructor(host: OperationHost, state: OperationState) {
    this.#host = host;
    this.#signal = AbortSignal.any([host.signal, this.#timeout.signal]);
    this.#state = state;
    this.#attemptStartedAt = state.retryCount ? undefined : state.startedAt;
    this.#progress = fromResults(state.syncResult?.resources ?? [], host.clock.now());
    this.#isResumed = state.syncResult !== undefined;
  }

  get #hasBegun(): boolean {
    return this.#isResumed || this.#progress.size > 0;
  }

  async finish(): Promise<OperationState> {
    const { clock, timeoutMs = 0 } = this.#host;
    const expire = (): void =>
      this.#timeout.abort(new Termination(`The sync timed out after ${formatDuration(timeoutMs)}`));
    // `startedAt` is cut to the second, which must not shorten the limit.
    const elapsed = Math.max(0, clock.now() - Date.parse(this.#state.startedAt) - 1000);
    const cancelTimeout = timeoutMs ? clock.after(Math.max(0, timeoutMs - elapsed), expire) : undefined;
    try {
      return await this.#withRetries();
    } catch (error) {
      const reason: unknown = this.#signal.aborted ? this.#signal.reason : error;
      if (reason instanceof Termination) return await this.#terminate(reason);
      throw reason;
    } finally {
      cancelTimeout?.();
    }
  }

  async #withRetries(): Promise<OperationState> {
    let failedAt = this.#state.finishedAt ? Date.parse(this.#state.finishedAt) : undefined;
    for (;;) {
      if (failedAt !== undefined) await this.#awaitRetry(failedAt);
      const { phase, message, final } = await this.#tryOnce();
      if (phase === "Succeeded") return this.#end(phase, message);
      this.#signal.throwIfAborted();
      const { operation, retryCount = 0 } = this.#state;
      let delay: number | undefined;
      try {
        delay = final || operation.sync?.dryRun ? undefined : retryDelay(operation.retry, retryCount + 1);
      } catch (error) {
        return this.#end("Error", `${message}\nIt cannot be retried: ${messageOf(error)}`);
      }
      const retried = retryCount === 1 ? "once" : `${retryCount} times`;
      if (delay === undefined) return this.#end(phase, retryCount ? `${message}\nIt was retried ${retried}.` : message);
      failedAt = this.#host.clock.now();
      await this.#announceRetry(message, failedAt, delay);
    }
  }

  /** Between attempts the phase stays Running, with `finishedAt` set. */
  #announceRetry(failure: string, failedAt: number, delay: number): Promise<void> {
    const retryCount = (this.#state.retryCount ?? 0) + 1;
    const limit = this.#state.operation.retry?.limit ?? 0;
    const count = limit < 0 ? `${retryCount}` : `${retryCount} of ${limit}`;
    const message = writeWait({
      kind: "retry",
      failure,
      next: { count, at: timestamp(failedAt + delay), delay: formatDuration(delay) },
    });
    const times = { startedAt: this.#attemptStartedAt, finishedAt: timestamp(failedAt) };
    const failed = { attempt: retryCount - 1, ...times, message: failure };
    this.#attempts = [...(this.#attempts ?? []), failed].slice(-ATTEMPTS_KEPT);
    this.#state = { ...this.#state, message, finishedAt: timestamp(failedAt), retryCount };
    return this.#save();
  }

  async #awaitRetry(failedAt: number): Promise<void> {
    const { clock } = this.#host;
    const { operation, retryCount = 1, syncResult } = this.#state;
    this.#retryAt = failedAt + (retryDelay(operation.retry, retryCount) ?? 0);
    this.#report({ activity: "waiting", wait: retryIn(this.#state.message) });
    await sleep(this.#retryAt - clock.now(), this.#signal, clock);
    this.#signal.throwIfAborted();
    [this.#retryAt, this.#attempt, this.#progress, this.#isResumed] = [undefined, undefined, new Map(), false];
    this.#attemptStartedAt = timestamp(clock.now());
    this.#state = {
      ...this.#state,
      finishedAt: undefined,
      syncResult: operation.retry?.refresh ? undefined : syncResult,
    };
    this.#report({ activity: "writing", message: `starting retry ${retryCount}` });
    await this.#save();
  }

  /** Failing an attempt that is half done would start its hooks again, so after a restart a repository gets some time. */
  async #compare(pinned: Pinned): ReturnType<OperationHost["prepare"]> {
    const { clock } = this.#host;
    const deadline = clock.now() + (this.#hasBegun ? RESUME_TIMEOUT_MS : 0);
    for (let failures = 1; ; failures++) {
      try {
        // To stop its hooks, even a terminated attempt needs its plan.
        return await this.#host.prepare(pinned, this.#hasBegun ? undefined : this.#signal);
      } catch (error) {
        if (this.#signal.aborted || isFinal(error) || clock.now() >= deadline) throw error;
        const activity = runningHooks(this.#progress).length > 0 ? "hook" : "waiting";
        this.#report({ activity, wait: { kind: "resume", why: messageOf(error) } });
        await sleep(jitteredBackoff(failures, 1000, 30_000), this.#signal, clock);
      }
    }
  }

  /** Waits while a sync window is closed, and gives whether it had to. */
  async #awaitWindow(): Promise<boolean> {
    let hold = this.#state.operation.sync?.dryRun ? undefined : this.#host.hold?.();
    if (!hold) return false;
    const hookRuns = runningHooks(this.#progress).length > 0;
    for (; hold; hold = this.#host.hold?.()) {
      this.#report({ activity: hookRuns ? "hook" : "waiting", wait: { kind: "window", window: hold.window } });
      await hold.changed(this.#signal);
      this.#signal.throwIfAborted();
    }
    this.#report(SYNCING);
    return true;
  }

  async #prepare(): Promise<Attempt> {
    // A resumed sync needs its plan first, or terminating it could not stop its hooks.
    if (!this.#hasBegun) await this.#awaitWindow();
    const { id, approval, awaitsLastWave } = this.#host;
    const pinned = pinnedBy(this.#state, this.#host.application);
    const { context, comparison } = await this.#compare(pinned);
    const { operation, startedAt, retryCount = 0, syncResult: before } = this.#state;
    // A result is stored before the first write. From then on, the sync itself changes the plan.
    if (!before) requireAsReviewed({ context, comparison }, operation);
    const { revisions } = comparison.rendered;
    const { managedNamespaceMetadata } = context.application.spec.syncPolicy ?? {};
    this.#state = {
      ...this.#state,
      syncResult: { ...syncResultFor({ ...pinned, revisions }), managedNamespaceMetadata },
    };
    if (String(revisionsOf(before)) !== String(revisions)) await this.#save();
    const request = {
      operation,
      attemptId: `${id}/${retryCount}`,
      startedAt: Date.parse(startedAt),
      inherited: this.#host.inherited ? { startedAt: Date.parse(startedAt), isFirstAttempt: !retryCount } : undefined,
      progress: this.#progress,
      signal: this.#signal,
    };
    const slice = timeSlices();
    this.#attempt = new Attempt(context, comparison, request, {
      awaitsLastWave,
      approval,
      save: () => this.#save(),
      report: (report) => this.#report(report),
      pause: () => this.#awaitWindow(),
    });
    await slice();
    return this.#attempt;
  }

  async #tryOnce(): Promise<AttemptResult> {
    try {
      const failure = await (await this.#prepare()).finish();
      const success = this.#state.operation.sync?.dryRun
        ? "dry run: the server accepts the plan"
        : "successfully synced";
      return failure ? { phase: "Failed", message: failure } : { phase: "Succeeded", message: success };
    } catch (error) {
      this.#signal.throwIfAborted();
      const trouble = this.#hasBegun ? await this.#abandon() : "";
      return { phase: "Error", message: messageOf(error) + trouble, final: isFinal(error) };
    }
  }

  async #terminate({ message, leavesHooks }: Termination): Promise<OperationState> {
    const wait = waitOf(this.#state);
    if (wait?.kind === "retry" && this.#retryAt !== undefined) {
      // The retry was counted when it was announced, and now never starts.
      this.#state = { ...this.#state, retryCount: (this.#state.retryCount ?? 1) - 1 || undefined };
      return this.#end("Failed", `${message}, while waiting for a retry. The last attempt:\n${wait.failure}`);
    }
    const trouble = await this.#abandon(leavesHooks);
    const said =
      wait && wait.kind !== "confirmation" && wait.kind !== "retry"
        ? `${message}, while ${writeWait(wait)}`
        : `${message}.`;
    return this.#end(trouble ? "Error" : "Failed", said + trouble);
  }

  /** Stops the hooks, so that none is left holding our finalizer. Gives a line that tells of it if that fails. */
  async #abandon(leavesHooks = false): Promise<string> {
    try {
      await this.#attempt?.abandon(leavesHooks);
    } catch (error) {
      return `\nIts hooks could not be stopped: ${messageOf(error)}`;
    }
    const left = someOf(runningHooks(this.#progress).map(describeKey));
    return left && `\nThese hooks could not be stopped, and keep the finalizer ${FINALIZER.hook}: ${left}.`;
  }

  #end(phase: OperationPhase, message: string): OperationState {
    this.#retryAt = undefined;
    this.#state = { ...this.#state, phase, finishedAt: timestamp(this.#host.clock.now()) };
    this.#report({ activity: "writing", message });
    return this.#current();
  }

  #current(): OperationState {
    const { syncResult, operation, phase, finishedAt } = this.#state;
    const preview = operation.sync?.dryRun && phase === "Succeeded" ? this.#attempt?.preview() : undefined;
    // Tasks that never started are of use only to a restart.
    const resources = preview ?? toResults(this.#progress).filter(({ hookPhase }) => hookPhase || !finishedAt);
    return { ...this.#state, syncResult: syncResult && { ...syncResult, resources } };
  }

  #save(): Promise<void> {
    return this.#host.save(this.#current());
  }

  #report(report: ActivityReport): void {
    const { wait, blockedBy } = report.activity === "writing" ? {} : report;
    const state = { ...this.#state, message: report.activity === "writing" ? report.message : writeWait(report.wait) };
    this.#state = state;
    const known = { wait, retryAt: this.#retryAt, attempts: this.#attempts };
    const view = (): SyncView => syncView(state, this.#attempt?.tasks(blockedBy) ?? [], known);
    this.#host.onProgress({ activity: report.activity, state: () => this.#current(), view });
  }
}

/** Runs or resumes an operation to its end, and gives its final state, which the caller stores. */
export const runOperation = (host: OperationHost, state: OperationState): Promise<OperationState> =>
  new OperationRun(host, state).finish();
