import {
  type Activity,
  compare,
  type Comparison,
  type Context,
  type Hold,
  inventoryOf,
  keysOf,
  literalRender,
  type OperationProgress,
  type Pinned,
  Refused,
  runOperation,
  syncTimeoutOf,
  Termination,
} from "../engine/index.ts";
import {
  type Application,
  isUnderWay,
  messageOf,
  operationNote,
  type OperationState,
  regenerates,
  stateOf,
  type SyncView,
  TercetError,
  withState,
} from "../model/index.ts";
import { sleep, WOKEN } from "../platform/index.ts";
import { unmetDependency } from "../sync/index.ts";
import type { Comparer, Look } from "./comparer.ts";
import { fingerprintOf } from "./findings.ts";
import { howToApprove, isApprovedSince } from "./inputs.ts";
import { hasMoved, withFingerprint, withProgress } from "./operation-state.ts";
import type { ApplicationRecord } from "./record.ts";
import type { Resolver } from "./resolver.ts";
import { occasionOf } from "./restraint.ts";
import type { Services } from "./services.ts";

/** A wait shorter than this is not worth a write of the status. */
const PROGRESS_DELAY_MS = 300;
const DEPENDENCY_CHECK_MS = 500;

export interface Surroundings {
  readonly services: Services;
  readonly record: ApplicationRecord;
  readonly comparer: Comparer;
  readonly resolver: Resolver;
  /** Aborts when the controller lets go of the application. */
  readonly signal: AbortSignal;
  /** The work has begun to wait, or has ended. */
  onPause(): void;
}

/** Runs the operation that an Application's status holds, and keeps that status current. */
export class OperationDriver {
  activity: Activity = "writing";
  /** Set at the end: to the final state, or to null if it was broken off and must be resumed. */
  outcome: OperationState | null | undefined;
  readonly #around: Surroundings;
  readonly #state: OperationState;
  readonly #stopping = new AbortController();
  #prepared: Look["fresh"];
  #progress: OperationProgress | undefined;
  #cancelWrite: (() => void) | undefined;
  /** The Application as the present attempt has compared it. */
  #compared: Application | undefined;
  #wake: (() => void) | undefined;

  /** `prepared` is a comparison that has just been made of the very revision to sync. */
  constructor(around: Surroundings, application: Application, state: OperationState, prepared?: Look["fresh"]) {
    this.#around = around;
    this.#state = state;
    this.#prepared = prepared;
    this.supervise(application);
    void this.#drive(application);
  }

  get automated(): boolean {
    return Boolean(this.#state.operation.initiatedBy?.automated);
  }

  /** Whether it can be ended with no hook cut short. */
  get idle(): boolean {
    return this.outcome === undefined && (this.activity === "waiting" || this.activity === "confirming");
  }

  view(): SyncView | undefined {
    return this.#progress?.view();
  }

  terminate(why: string): void {
    this.#stopping.abort(new Termination(why));
  }

  giveUp(): void {
    this.#stopping.abort(new Termination("The Application was deleted", { leavesHooks: true }));
  }

  /** Has a paused sync look at its windows again. */
  reconsider(): void {
    this.#wake?.();
  }

  /** Takes in a change to the Application. */
  supervise({ operation, status }: Application): void {
    if (!operation || !isUnderWay(status?.operationState) || status.operationState.phase === "Terminating") {
      this.terminate("The sync was terminated");
    }
    this.#around.comparer.wake();
  }

  async #drive(application: Application): Promise<void> {
    const { services, record, signal } = this.#around;
    const letGo = (): void => this.#stopping.abort(signal.reason);
    signal.addEventListener("abort", letGo);
    try {
      const { startedAt } = this.#state;
      const host = {
        id: operationNote(application)?.id ?? startedAt,
        inherited: operationNote(application)?.inherited ?? !operationNote(application),
        // A sync that has waited takes its sources from the spec that also gives its destination.
        get application() {
          return record.current ?? application;
        },
        clock: services.clock,
        signal: this.#stopping.signal,
        timeoutMs: this.#timeoutOf(application),
        patience: "as-needed" as const,
        approval: {
          waits: true,
          how: howToApprove(application),
          given: () => isApprovedSince(record.current, startedAt),
        },
        hold: () => this.#hold(),
        prepare: async (pinned: Pinned) => {
          const prepared = await this.#prepare(pinned);
          this.#compared = prepared.context.application;
          return prepared;
        },
        async save(state: OperationState) {
          await record.update((current) => withProgress(current, state));
        },
        onProgress: (progress: OperationProgress) => this.#onProgress(progress),
      };
      await this.#awaitDependencies();
      this.outcome = await runOperation(host, this.#state);
    } catch (error) {
      if (!signal.aborted)
        services.log.error({ application: application.metadata.name }, `The sync was broken off: ${messageOf(error)}`);
      this.outcome = null;
    }
    signal.removeEventListener("abort", letGo);
    this.#cancelWrite?.();
    this.#around.onPause();
  }

  #hold(): Hold | undefined {
    const { services, record, comparer } = this.#around;
    const application = this.#compared ?? (record.current && comparer.checked(record.current));
    const block = application && comparer.tenancy.windowBlock(application, occasionOf(this.#state));
    if (!block) return undefined;
    // What was compared before the wait may be long out of date after it.
    this.#prepared = undefined;
    const changed = async (signal: AbortSignal): Promise<void> => {
      const woken = new AbortController();
      this.#wake = () => woken.abort(WOKEN);
      const waitMs = (block.until ?? Number.POSITIVE_INFINITY) - services.clock.now();
      await sleep(waitMs, AbortSignal.any([signal, woken.signal]), services.clock);
    };
    return { message: block.message, changed };
  }

  #timeoutOf(application: Application): number | undefined {
    try {
      return syncTimeoutOf(application, this.#around.services.home().settings);
    } catch {
      // Unreadable settings fail the attempt itself, with their message.
      return undefined;
    }
  }

  /** An automated sync has had its dependencies checked before it was requested. */
  async #awaitDependencies(): Promise<void> {
    const { services, record } = this.#around;
    const { signal } = this.#stopping;
    if (this.automated || this.#state.syncResult || this.#state.operation.sync?.dryRun) return;
    while (!signal.aborted) {
      const unmet = record.current && unmetDependency(record.current, (key) => services.applications.get(key));
      if (!unmet || unmet.cycle) break;
      if (this.activity !== "waiting") this.#around.onPause();
      this.activity = "waiting";
      await record.update((current) => withProgress(current, { ...this.#state, message: unmet.message }));
      await sleep(DEPENDENCY_CHECK_MS, signal, services.clock);
    }
    this.activity = "writing";
  }

  async #prepare(pinned: Pinned): Promise<{ context: Context; comparison: Comparison }> {
    const { services, record, comparer, resolver } = this.#around;
    const prepared = this.#prepared;
    this.#prepared = undefined;
    if (prepared) return prepared;
    const stored = record.current;
    if (!stored) throw new TercetError("The Application no longer exists.");
    const application = comparer.checked(stored);
    const { sync } = this.#state.operation;
    if (!sync) throw new Refused("The operation has no sync field, so it asks for nothing.");
    if (hasMoved(stored)) throw new Refused("The destination has changed since this sync began. Sync again.");
    // An automated sync has had its dependencies checked, and a heal or a rollback needs none.
    const unmet = this.automated ? undefined : unmetDependency(application, (key) => services.applications.get(key));
    if (unmet?.cycle) throw new TercetError(unmet.message);

    const { manifests, syncOptions = [], dryRun } = sync;
    const notBefore = Date.now();
    const rendered = manifests?.length
      ? literalRender(manifests, services.home().settings)
      : await comparer.render(application, pinned, { notBefore, hard: regenerates(syncOptions) });
    resolver.onSync(application, rendered.revisions, notBefore);
    const inventory = await comparer.inventoryFor(application, rendered);
    const context = comparer.contextFor(application);
    const comparison = await compare(context, rendered, { inventory, syncOptions });
    // The inventory must name a kind before its first object exists, or a crash would leave that object unknown.
    const extended = (current: Application): Application =>
      withState(current, { inventory: inventoryOf(keysOf(comparison.inventory), stateOf(current).inventory) });
    const fingerprint = fingerprintOf(application, rendered.digest);
    if (!dryRun) await record.update((current) => withFingerprint(extended(current), fingerprint, stored));
    return { context, comparison };
  }

  #onProgress(progress: OperationProgress): void {
    const { services, record } = this.#around;
    const paused = progress.activity !== "writing" && progress.activity !== this.activity;
    [this.#progress, this.activity] = [progress, progress.activity];
    if (paused) this.#around.onPause();
    if (progress.activity === "writing") return;
    const latest = (current: Application): Application =>
      this.outcome === undefined && this.#progress && isUnderWay(this.#progress.state())
        ? withProgress(current, this.#progress.state())
        : current;
    this.#cancelWrite ??= services.clock.after(PROGRESS_DELAY_MS, () => {
      this.#cancelWrite = undefined;
      // The next report or the final state makes up for a write that fails.
      record.update(latest).catch(() => {});
    });
  }
}
