import { createHash } from "node:crypto";
import { ANNOTATION, type Application, annotationOf, jsonEqual, messageOf } from "../model/index.ts";
import { jitteredBackoff, ownTurn, sleep } from "../platform/index.ts";
import { refreshRequestOf, triggersOf } from "./inputs.ts";
import { type Followup, Reconciler } from "./reconciler.ts";
import { ApplicationRecord } from "./record.ts";
import type { Services } from "./services.ts";

/** The share of the interval for which one answer from Git serves every application of its repository. */
const SHARED_ANSWER = 0.1;
const FIRST_RETRY_MS = 2000;
/** An object whose status never rests must not keep its application comparing without pause. */
const BURST = 8;
const BURST_MS = 1000;

/** Decides when one application gets a pass. Passes never overlap, and any number of events make one. */
export class Worker {
  readonly reconciler: Reconciler;
  readonly uid: string | undefined;
  readonly #services: Services;
  readonly #record: ApplicationRecord;
  readonly #stopping = new AbortController();
  #seen: Application;
  #due = false;
  #running = false;
  #failures = 0;
  #awaits: Followup["awaits"];
  #burst = { startedAt: 0, passes: 0 };
  #cancelPoll: () => void;
  #cancelFollowup: (() => void) | undefined;
  #cancelRetry: (() => void) | undefined;

  constructor(services: Services, key: string, application: Application, notBefore: number) {
    const { signal } = this.#stopping;
    this.uid = application.metadata.uid;
    this.#services = services;
    this.#seen = application;
    this.#record = new ApplicationRecord(services, key, this.uid, signal);
    this.reconciler = new Reconciler(services, this.#record, signal, () => this.schedule());
    // A fixed share of the period for each application spreads the comparisons evenly.
    this.#cancelPoll = this.#pollAfter(createHash("sha256").update(key).digest().readUInt16BE() / 2 ** 16);
    this.refresh(notBefore, annotationOf(application, ANNOTATION.refresh) === "hard");
  }

  /** Whether a pass is waiting or running. */
  get busy(): boolean {
    return this.#running;
  }

  /** Takes in a new version of the Application. */
  update(application: Application): void {
    const before = this.#seen;
    this.#seen = application;
    const request = refreshRequestOf(application);
    if (request !== undefined && request !== refreshRequestOf(before)) {
      this.reconciler.refresh(
        { notBefore: Date.now(), hard: annotationOf(application, ANNOTATION.refresh) === "hard" },
        true,
      );
    }
    if (jsonEqual(triggersOf(application), triggersOf(before))) return;
    if (!jsonEqual(application.spec, before.spec)) this.reconciler.onSpecChange();
    this.reconciler.supervise(application);
    this.schedule();
  }

  /** Looks at Git again, unless its answer is from `notBefore` or later. */
  refresh(notBefore: number, hard = false): void {
    this.reconciler.refresh({ notBefore, hard }, hard);
    this.reconciler.retryDeletion();
    this.schedule();
  }

  onPeerChange(key: string): void {
    if (this.#awaits === "any" || this.#awaits?.includes(key)) this.schedule();
  }

  schedule(): void {
    this.#due = true;
    if (this.#running) return;
    this.#running = true;
    void ownTurn().then(() => this.#work());
  }

  stop(): void {
    this.#stopping.abort(new Error("The controller has let go of the application."));
    this.#cancelPoll();
    this.#services.waiting.delete(this);
    this.#cancelFollowup?.();
    this.#cancelRetry?.();
    this.reconciler.close();
  }

  #pollAfter(share: number): () => void {
    const { clock, intervalMs } = this.#services;
    return clock.after(share * intervalMs * (1 - SHARED_ANSWER), () => {
      this.#cancelPoll = this.#pollAfter(1);
      this.reconciler.refresh({ notBefore: Date.now() - intervalMs * SHARED_ANSWER }, false);
      // Git's answer brings a pass of its own, and at rest one before it would find nothing.
      if (this.#running || !this.reconciler.askGitAtRest()) this.schedule();
    });
  }

  async #work(): Promise<void> {
    const { signal } = this.#stopping;
    while (this.#due && !signal.aborted) {
      await this.#pace();
      this.#due = false;
      const application = this.#record.current;
      if (application && !signal.aborted) this.#follow(await this.#pass(application));
    }
    this.#running = false;
    if (signal.aborted) this.reconciler.close();
  }

  async #pace(): Promise<void> {
    if (++this.#burst.passes > BURST) await sleep(this.#burst.startedAt + BURST_MS - Date.now(), this.#stopping.signal);
    if (this.#burst.passes > BURST || Date.now() - this.#burst.startedAt > BURST_MS)
      this.#burst = { startedAt: Date.now(), passes: 1 };
  }

  async #pass(application: Application): Promise<Followup> {
    const startedAt = performance.now();
    try {
      return await this.reconciler.pass(application);
    } catch (error) {
      if (!this.#stopping.signal.aborted)
        this.#services.log.error({ application: application.metadata.name }, messageOf(error));
      return { failed: true };
    } finally {
      this.#services.activity.onPass?.(
        application,
        this.#services.serverOf(application),
        performance.now() - startedAt,
      );
    }
  }

  #follow({ failed, at, awaits }: Followup): void {
    const { clock, waiting } = this.#services;
    if (this.#stopping.signal.aborted) return;
    // A change may have come before it began to listen.
    if (awaits && !jsonEqual(awaits, this.#awaits)) this.schedule();
    this.#awaits = awaits;
    if (awaits) waiting.add(this);
    else waiting.delete(this);
    this.#cancelFollowup?.();
    this.#cancelFollowup = at === undefined ? undefined : clock.after(at - clock.now(), () => this.schedule());
    if (failed) this.#cancelRetry ??= this.#retryLater();
    else {
      this.#cancelRetry?.();
      this.#cancelRetry = undefined;
      this.#failures = 0;
    }
  }

  #retryLater(): () => void {
    const { clock, intervalMs } = this.#services;
    const waitMs = jitteredBackoff(++this.#failures, FIRST_RETRY_MS, intervalMs);
    return clock.after(waitMs, () => {
      this.#cancelRetry = undefined;
      this.refresh(Date.now() - waitMs / 2);
    });
  }
}
