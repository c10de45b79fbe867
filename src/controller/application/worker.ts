import { Termination } from "../../engine/index.ts";
import { type Application, jsonEqual, messageOf, type SyncView } from "../../model/index.ts";
import { WOKEN } from "../../platform/index.ts";
import { type Followup, KeyedWorker } from "../keyed-worker.ts";
import type { Services } from "../services.ts";
import type { PassResult } from "./act.ts";
import { Connection, type Listener } from "./connection.ts";
import { superviseDeletion } from "./deletion.ts";
import { endIfFrozenAndIdle } from "./freeze.ts";
import { isHardRefresh, refreshRequestOf, renderInputsOf, triggersOf } from "./inputs.ts";
import { pass } from "./pass.ts";
import { ApplicationRecord } from "./record.ts";
import { askGitAtRest } from "./resolve.ts";
import { type Cause, forget, initialState, runningSync, type Worker } from "./state.ts";
import { superviseSync } from "./sync.ts";

/** One for all, since thousands may stop at once and a stack costs more than the rest. */
const LET_GO = new Error("The controller has let go of the application.");

/** One without finalizers goes with no mark. */
const asDeleted = (application: Application): Application => ({
  ...application,
  metadata: { ...application.metadata, deletionTimestamp: new Date().toISOString() },
});

/** The work on one Application. It alone holds state, and `invalidate` is the one way to tell it of a change. */
export class ApplicationWorker implements Worker {
  readonly services: Services;
  readonly record: ApplicationRecord;
  readonly connection: Connection;
  readonly signal: AbortSignal;
  readonly state = initialState();
  readonly #passes: KeyedWorker;
  #seen: Application;

  constructor(services: Services, key: string, application: Application, notBefore: number) {
    this.services = services;
    this.#seen = application;
    this.#passes = new KeyedWorker(key, services, {
      pass: () => this.#pass(),
      onTimer: (timer, since) => this.invalidate({ kind: timer === "poll" ? "poll" : "git", notBefore: since }),
    });
    this.signal = this.#passes.signal;
    this.record = new ApplicationRecord(services, key, application.metadata.uid, this.signal);
    // A sync that is under way resumes with the cluster's new credentials, as it would after a restart.
    const listener: Listener = (kind) => {
      if (kind === "closed") services.restart(key);
      // The render is made again, for which Git's last answer will do.
      else this.invalidate(kind === "values" ? { kind: "git", notBefore: this.state.gitNotBefore } : { kind });
    };
    // Workers that start together share one search of the cluster, as they share Git's answer.
    this.connection = new Connection(services, listener, notBefore);
    this.invalidate(
      isHardRefresh(application) ? { kind: "refresh", notBefore, hard: true } : { kind: "git", notBefore },
    );
  }

  /** Whether a pass is waiting or running. */
  get busy(): boolean {
    return this.#passes.busy;
  }

  /** The plan and progress of the sync that started then, where the status does not tell all of it. */
  syncView(startedAt: string): SyncView | undefined {
    const { lastSync } = this.state;
    return runningSync(this.state)?.progress?.view() ?? (lastSync?.startedAt === startedAt ? lastSync.view : undefined);
  }

  /** Takes in a new version of the Application. Our own writes of its status call for nothing. */
  update(application: Application): void {
    const [before, notBefore] = [this.#seen, Date.now()];
    this.#seen = application;
    const request = refreshRequestOf(application);
    if (request !== undefined && request !== refreshRequestOf(before))
      this.invalidate({ kind: "refresh", notBefore, hard: isHardRefresh(application) });
    if (jsonEqual(triggersOf(application), triggersOf(before))) return;
    if (!jsonEqual(renderInputsOf(application), renderInputsOf(before)))
      this.invalidate({ kind: "sources", notBefore });
    this.invalidate({ kind: "application", application });
  }

  onPeerChange(key: string): void {
    const { awaits } = this.state;
    if (awaits === "any" || awaits?.includes(key)) this.invalidate({ kind: "input" });
  }

  invalidate(cause: Cause): void {
    const { running } = this.state;
    forget(this.state, cause);
    // Running work reacts at once, whatever a pass is waiting for.
    if (running && cause.kind === "application") {
      if (running.kind === "sync") superviseSync(running, cause.application);
      else superviseDeletion(running, cause.application);
      if (running.kind === "sync") endIfFrozenAndIdle(running, cause.application, this.services.clock.now());
      this.connection.live?.wake();
    }
    if (!["poll", "input", "rules"].includes(cause.kind)) running?.woken.abort(WOKEN);
    // New rules are noticed by a pass or a sync, which then goes by them. Git's answer to a poll brings a pass of its own.
    const needsNoPass = cause.kind === "rules" || (cause.kind === "poll" && !this.busy && askGitAtRest(this));
    if (!needsNoPass) this.#passes.schedule();
  }

  /** Once the Application `isGone`, nobody will resume its sync, so that must take the finalizer off its hooks. */
  stop({ isGone = false } = {}): void {
    this.state.running?.stop.abort(
      isGone ? new Termination("The Application was deleted", { leavesHooks: true }) : LET_GO,
    );
    if (isGone) this.services.departed.set(this.record.key, asDeleted(this.#seen));
    for (const stop of [this.state.asking?.stop, this.state.passing]) stop?.abort(LET_GO);
    this.#passes.stop(LET_GO);
    this.services.waiting.delete(this);
    this.services.comparisons.delete(this.record.key);
    this.connection.close();
  }

  async #pass(): Promise<Followup> {
    const { services, state, signal } = this;
    const [application, startedAt] = [this.record.current, performance.now()];
    if (!application) return {};
    const { awaits, ...followup } = await pass(this, application).catch((error: unknown): PassResult => {
      if (!signal.aborted) services.log.error({ application: application.metadata.name }, messageOf(error));
      return { failed: true };
    });
    state.passing = undefined;
    if (!state.running) this.connection.release();
    const ms = performance.now() - startedAt;
    services.events.emit({ type: "passEnded", application, server: services.serverOf(application), ms });
    // A change may have come before it began to listen.
    if (awaits && !jsonEqual(awaits, state.awaits)) this.#passes.schedule();
    state.awaits = awaits;
    if (awaits && !signal.aborted) services.waiting.add(this);
    else services.waiting.delete(this);
    return followup;
  }
}
