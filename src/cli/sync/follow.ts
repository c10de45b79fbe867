import { type ApplicationRef, RequestRefused } from "../../api/index.ts";
import { type Application, formatDuration, isUnderWay, type OperationState, TercetError } from "../../model/index.ts";
import { storedView } from "../../sync/index.ts";
import type { Client } from "../client/calls.ts";
import { polling } from "../client/poll.ts";
import { onInterrupt } from "./interrupt.ts";
import { noteSkippedHooks, type Progress, reportEnd, startProgress } from "../output/progress.ts";
import { waitStateOf } from "../app/waiting.ts";

/** How an operation is seen through to its end. */
export interface FollowFlags {
  readonly wait?: boolean;
  readonly timeout?: number;
  readonly confirm?: boolean;
}

const PICK_UP_NOTE_MS = 5000;
/** Unless `--timeout` gives another. */
const PICK_UP_LIMIT_MS = 120_000;
/** How long a controller has to end an operation that ran out of time. */
const GRACE_MS = 60_000;

/** A request about an operation is too late once that has ended, which is no error. */
function unlessEnded(error: unknown): void {
  if (!(error instanceof RequestRefused && ["state", "invalid"].includes(error.reason))) throw error;
}

/** Sees an operation that a controller runs through to its end. */
class Follower {
  readonly #applications: Client["applications"];
  readonly #ref: ApplicationRef;
  readonly #flags: FollowFlags;
  readonly #next: () => Promise<Application>;
  readonly #progress: Progress;
  readonly #startedAt = Date.now();
  #latest: Application;
  interrupted = false;

  constructor(client: Client, ref: ApplicationRef, flags: FollowFlags, progress: Progress, asked: Application) {
    this.#applications = client.applications;
    this.#ref = ref;
    this.#flags = flags;
    this.#next = polling(client, ref);
    this.#progress = progress;
    this.#latest = asked;
  }

  get elapsedMs(): number {
    return Date.now() - this.#startedAt;
  }

  /** Gives the state that the controller first stores. A request that none takes is withdrawn, lest it run days later. */
  async pickUp(): Promise<OperationState> {
    const limit = this.#flags.timeout || PICK_UP_LIMIT_MS;
    const advice = `Is "tercet serve" running for the namespace ${this.#latest.metadata.namespace}? "tercet sync -f FILE" needs no controller.`;
    for (let told = false; ; await this.#advance()) {
      const { operation, status } = this.#latest;
      if (status?.operationState) return status.operationState;
      if (!operation) throw new TercetError("The request was withdrawn before a controller started it.");
      if (this.elapsedMs > limit) {
        await this.#applications.terminate(this.#ref);
        const withdrawn = `No controller picked the sync up in ${formatDuration(limit)}, so it is withdrawn.`;
        throw new TercetError(`${withdrawn} ${advice}`);
      }
      if (!told && this.elapsedMs > PICK_UP_NOTE_MS) {
        this.#progress.tell(`No controller has picked the sync up yet. ${advice}`);
        told = true;
      }
    }
  }

  async finish(first: OperationState): Promise<OperationState> {
    const { confirm, timeout } = this.#flags;
    // An approval counts from the operation's start by the controller's clock, so it cannot be given beforehand.
    if (confirm) await this.#applications.confirm(this.#ref).catch(unlessEnded);
    for (let overdue = false; ; await this.#advance()) {
      const state = this.#latest.status?.operationState;
      if (state?.startedAt !== first.startedAt) throw new TercetError("Another operation has replaced this sync.");
      if (!isUnderWay(state)) return state;
      this.#progress.update(() => storedView(state));
      if (!timeout || this.elapsedMs < timeout) continue;
      if (this.elapsedMs > timeout + GRACE_MS) throw new TercetError("The controller has not ended the sync.");
      if (overdue) continue;
      overdue = true;
      this.#progress.tell(`The sync timed out after ${formatDuration(timeout)}. Terminating it.`);
      await this.#applications.terminate(this.#ref).catch(unlessEnded);
    }
  }

  /** The state with the end of a failed hook's log, which is not stored, where this user may read it. */
  async withLogs(state: OperationState): Promise<OperationState> {
    if (state.phase !== "Failed") return state;
    // The result stands without the log.
    const plan = await this.#applications.plan(this.#ref).catch(() => undefined);
    const isSame = plan?.startedAt === state.startedAt && plan.phase === state.phase;
    return isSame ? { ...state, message: plan.message } : state;
  }

  /** Gives why the application is not Healthy, or nothing once it is. A refresh keeps an older status from counting. */
  async awaitHealth(): Promise<string | undefined> {
    const { timeout } = this.#flags;
    this.#latest = await this.#applications.get(this.#ref, { refresh: "normal" });
    for (let told = ""; ; await this.#advance()) {
      const state = waitStateOf(this.#latest, { health: true }, false, this.#ref.name);
      if (state.reached) return undefined;
      const { why } = state;
      if (state.hopeless) return why;
      if (timeout && this.elapsedMs > timeout) return `The wait timed out after ${formatDuration(timeout)}: ${why}`;
      if (why !== told) this.#progress.tell(`waiting for health: ${(told = why)}`);
    }
  }

  /** The generation tells a version from before the request, which another replica may still serve. */
  async #advance(): Promise<void> {
    if (this.interrupted) {
      throw new TercetError(`Stopped following. The sync goes on: "tercet terminate ${this.#ref.name}" ends it.`);
    }
    const version = await this.#next();
    if ((version.metadata.generation ?? 0) >= (this.#latest.metadata.generation ?? 0)) this.#latest = version;
  }
}

/** Shows an operation that the controller was asked for, as a sync of this process would be shown. */
export async function follow(
  client: Client,
  ref: ApplicationRef,
  flags: FollowFlags,
  asked: Application,
  records?: object[],
): Promise<void> {
  noteSkippedHooks(asked.operation ?? {});
  const progress = await startProgress("waiting for the controller");
  const follower = new Follower(client, ref, flags, progress, asked);
  const release = onInterrupt(() => (follower.interrupted = true));
  try {
    const state = await follower.withLogs(await follower.finish(await follower.pickUp()));
    const view = storedView(state);
    progress.close(view);
    const message = flags.wait && state.phase === "Succeeded" ? await follower.awaitHealth() : undefined;
    const ended: OperationState = message ? { ...state, phase: "Failed", message } : state;
    reportEnd({ application: ref.name, state: ended, view, elapsedMs: follower.elapsedMs }, records);
  } finally {
    release();
    progress.close();
  }
}
