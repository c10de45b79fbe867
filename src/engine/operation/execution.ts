import pLimit from "p-limit";
import { isStatus, UnreachableError } from "../../cluster/index.ts";
import { type Health, statusLag } from "../../health/index.ts";
import { AT_WORK, describeKey, type KubeObject, messageOf, TercetError, type Wait } from "../../model/index.ts";
import { timeSlices } from "../../platform/index.ts";
import {
  type GuardFacts,
  next,
  type Observation,
  observed,
  type Plan,
  prunesInTheWay,
  someOf,
  type Step,
  type Task,
  type TaskBlocker,
  type TaskResult,
  tasksOf,
  waveWait,
} from "../../sync/index.ts";
import { applyResource } from "./tasks/apply.ts";
import { WaitCauses, withCause } from "./causes.ts";
import { awaitsFirstConsumer } from "./tasks/first-consumer.ts";
import { assessHealth } from "../health.ts";
import { startHook, tidyHook } from "./tasks/hook.ts";
import { isAway, isTransient, PARALLEL_REQUESTS } from "../live/persist.ts";
import { pruneObject } from "./tasks/prune.ts";
import type { Run } from "./run.ts";

/** What a sync is doing. Only one that is `waiting` or `confirming` may be replaced: no hook of it runs. */
export type Activity = "writing" | "hook" | "waiting" | "confirming";

export type ActivityReport =
  | { readonly activity: "writing"; readonly message: string }
  | {
      readonly activity: Exclude<Activity, "writing">;
      readonly wait: Wait;
      readonly blockedBy?: readonly TaskBlocker[];
    };

/** A user's confirmation of deletions. */
export interface Approval {
  /** Whether to wait for one that is missing, or to give up before the first write. */
  readonly waits: boolean;
  /** The sentence that tells the user how to give it. */
  readonly how: string;
  given(): boolean;
}

export interface ExecutionHost {
  readonly awaitsLastWave: boolean;
  readonly approval: Approval;
  /** Stores the progress, before something that must not happen twice. */
  save(): Promise<void>;
  report(report: ActivityReport): void;
  /** Waits for as long as nothing may be written, and gives whether it had to. */
  pause?(): Promise<boolean>;
}

const ACTIONS = { apply: applyResource, hook: startHook, prune: pruneObject };
const LONGEST_WAIT_MS = 30_000;
const MOST_CLEARINGS = 4;
export const SYNCING: ActivityReport = { activity: "writing", message: AT_WORK.syncing };

const UNCHANGED = { kind: "unchanged" } as const;

function observationOf(object: KubeObject, health: Health | undefined): Observation {
  const { uid, generation, deletionTimestamp, finalizers = [] } = object.metadata;
  return { uid, generation, finalizers, health, deleting: Boolean(deletionTimestamp), lag: statusLag(object) };
}

/** Carries out the steps of a plan. All its decisions are `next`'s. */
export class Execution {
  readonly #run: Run;
  readonly #plan: Plan;
  readonly #progress: Map<string, TaskResult>;
  readonly #host: ExecutionHost;
  readonly #limit = pLimit(PARALLEL_REQUESTS);
  readonly #objects = new Map<string, KubeObject | undefined>();
  readonly #clearings = new Map<string, number>();
  /** The tasks that have once used up their tries without an answer. */
  readonly #unanswered = new Set<string>();
  readonly #causes: WaitCauses;
  #hasCopies = false;

  constructor(run: Run, plan: Plan, progress: Map<string, TaskResult>, host: ExecutionHost) {
    this.#run = run;
    this.#plan = plan;
    this.#progress = progress;
    this.#host = host;
    this.#causes = new WaitCauses(run);
  }

  /** Runs to the end, and gives the failures. It throws the signal's reason once that aborts. */
  async finish(): Promise<readonly TaskResult[]> {
    const { context, options } = this.#run;
    const { awaitsLastWave, approval } = this.#host;
    const slice = timeSlices();
    for (;;) {
      await slice();
      options.signal.throwIfAborted();
      try {
        const live = await this.#observe(observed(this.#plan, this.#progress, awaitsLastWave));
        const [now, deletionApproved] = [context.clock.now(), approval.given()];
        const step = next(this.#plan, this.#progress, { live, now, deletionApproved, awaitsLastWave });
        if (step.kind === "finish") return step.failures;
        if (step.kind === "run" && (await this.#host.pause?.())) continue;
        await this.#carryOut(step);
      } catch (error) {
        if (!isTransient(error)) throw error;
        this.#host.report({ activity: "hook", wait: { kind: "cluster", why: messageOf(error) } });
        await context.live.changed(2000, options.signal);
      }
    }
  }

  /** Deletes the hooks that still run, whatever their policy, and lets go of the others. With `leavesHooks`, of all. */
  async abandon(leavesHooks: boolean): Promise<void> {
    const { context } = this.#run;
    const stillRuns = async (live: KubeObject): Promise<boolean> => {
      const health = await assessHealth(live, context.settings, context.scripts);
      return health?.status === "Progressing" || health?.status === "Suspended";
    };
    const hooks = tasksOf(this.#plan).filter(({ action }) => action === "hook");
    await this.#limit.map(hooks, async (task) => {
      await tidyHook(this.#run, task, (live) => !leavesHooks && stillRuns(live), AbortSignal.timeout(LONGEST_WAIT_MS));
      const result = this.#progress.get(task.id);
      if (result?.state === "running")
        this.#progress.set(task.id, { ...result, state: "failed", message: "terminated" });
    });
  }

  async #observe(tasks: readonly Task[]): Promise<Map<string, Observation | undefined>> {
    const { context } = this.#run;
    this.#objects.clear();
    const observations = new Map<string, Observation | undefined>();
    const note = ({ id }: Task, object: KubeObject | undefined, health?: Health): void => {
      this.#objects.set(id, object);
      observations.set(id, object && observationOf(object, health));
    };
    for (const [task, { live, health }] of await this.#run.idleAmong(tasks)) {
      const isWell = (!health || health.status === "Healthy") && live.metadata.uid !== context.application.metadata.uid;
      if (isWell && this.#progress.get(task.id)?.uid === live.metadata.uid) note(task, live, health);
    }
    const slice = timeSlices();
    await this.#limit.map(
      tasks.filter(({ id }) => !observations.has(id)),
      async (task) => {
        await slice();
        const object = await this.#read(task);
        // An Application that manages itself is not Healthy until this very sync has ended.
        const isItself = object?.metadata.uid === context.application.metadata.uid;
        const isAwaited =
          object && task.action !== "prune" && !isItself && !(await awaitsFirstConsumer(context, object));
        note(task, object, isAwaited ? await assessHealth(object, context.settings, context.scripts) : undefined);
      },
    );
    return observations;
  }

  /** A watch may not have shown yet what was written, and only the server's word may fail a task for that. */
  async #read(task: Task): Promise<KubeObject | undefined> {
    const { live, cluster } = this.#run.context;
    const ref = await this.#run.refOf(task);
    const object = await live.get(ref);
    const { state, uid } = this.#progress.get(task.id) ?? {};
    const mayBeStale =
      task.action !== "prune" && state === "running" && (!object || (uid && uid !== object.metadata.uid));
    return mayBeStale ? cluster.get(ref) : object;
  }

  async #carryOut(step: Exclude<Step, { kind: "finish" }>): Promise<void> {
    switch (step.kind) {
      case "run":
        return this.#start(step.tasks);
      case "record":
        return this.#record(step.results);
      case "tidy":
        return this.#tidy(step.tasks, step.to);
      case "confirm":
        return this.#awaitConfirmation(step.tasks);
      case "wait":
        return this.#wait(step.blockedBy, step.until);
    }
  }

  async #start(tasks: readonly Task[]): Promise<void> {
    const run = this.#run;
    this.#host.report(SYNCING);
    if (tasks.some(({ action }) => action === "hook")) await this.#host.save();
    if (tasks.some((task) => this.#willDelete(task))) await this.#saveCopies();
    const facts = await run.factsFor(tasks);
    const idle = await run.idleAmong(tasks);
    for (const [task, { live }] of idle) {
      const { uid, generation } = live.metadata;
      this.#progress.set(task.id, { task, state: "running", outcome: UNCHANGED, uid, generation });
    }
    let outage: unknown;
    const slice = timeSlices();
    await this.#limit.map(
      tasks.filter((task) => !idle.has(task)),
      async (task) => {
        await slice();
        if (run.options.signal.aborted || outage) return;
        try {
          this.#progress.set(task.id, await this.#perform(task, facts));
        } catch (error) {
          if (run.options.signal.aborted) return;
          if (await this.#isOutage(task, error)) outage = error;
          else this.#progress.set(task.id, this.#refused(task, error));
        }
      },
    );
    this.#causes.restart();
    if (outage) throw outage;
    this.#host.report(SYNCING);
  }

  #willDelete(task: Task): boolean {
    return task.action === "prune" && this.#run.willWrite(task);
  }

  /** All of the plan at once, so that a large prune takes few writes. One that changes until its turn is saved again. */
  async #saveCopies(): Promise<void> {
    if (this.#hasCopies) return;
    const doomed = tasksOf(this.#plan).filter((task) => this.#willDelete(task));
    await this.#run.saver.save(doomed.map(({ object }) => object));
    this.#hasCopies = true;
  }

  /** A write that an object to prune stands in the way of has not failed yet. */
  #refused(task: Task, error: unknown): TaskResult {
    const failure = this.#run.failure(task, error);
    if (task.action !== "apply" || !isStatus(error)) return failure;
    const isLeft = (each: Task): boolean =>
      this.#willDelete(each) && this.#progress.get(each.id)?.state !== "succeeded";
    const behind = prunesInTheWay(task, error, tasksOf(this.#plan).filter(isLeft));
    return behind.length > 0 ? { ...failure, state: "clearing", behind } : failure;
  }

  /** While the cluster is away a task stays unstarted: failing it would end the attempt, and the next runs every hook again. */
  async #isOutage({ id, action }: Task, error: unknown): Promise<boolean> {
    // Whether a hook has started must be found out. Any other task gets one more round: the cluster may just have come back.
    if (error instanceof UnreachableError && (action === "hook" || !this.#unanswered.has(id))) {
      this.#unanswered.add(id);
      return true;
    }
    return isTransient(error) && isAway(this.#run.context.cluster);
  }

  async #perform(task: Task, facts: GuardFacts): Promise<TaskResult> {
    const clearings = this.#clearings.get(task.id) ?? 0;
    if (clearings >= MOST_CLEARINGS) throw new TercetError("each time it is deleted, something else creates it again.");
    await this.#run.checkPermitted(task);
    const result = await ACTIONS[task.action](this.#run, task, facts);
    if (result.state === "clearing") this.#clearings.set(task.id, clearings + 1);
    return result;
  }

  async #record(results: readonly TaskResult[]): Promise<void> {
    for (const result of results) {
      const { id } = result.task;
      this.#progress.set(id, result.message ? await withCause(this.#run, result, this.#objects.get(id)) : result);
    }
    this.#host.report(SYNCING);
  }

  async #tidy(tasks: readonly Task[], to: "released" | "removed"): Promise<void> {
    // Once a hook is let go of it may vanish, and its result with it.
    await this.#host.save();
    await this.#limit.map(tasks, async (task) => {
      const result = this.#progress.get(task.id);
      if (!result) return;
      await tidyHook(this.#run, task, () => to === "removed").catch((error: unknown) => {
        // A hook that could not be created may not be readable either.
        if (result.outcome?.kind !== "refused") throw error;
      });
      this.#progress.set(task.id, { ...result, tidied: to });
    });
  }

  #awaitConfirmation(tasks: readonly Task[]): Promise<void> {
    const { context, options } = this.#run;
    const what = someOf(tasks.map(({ key }) => describeKey(key)));
    const question = `Deleting ${what} needs confirmation.`;
    const { how } = this.#host.approval;
    this.#host.report({ activity: "confirming", wait: { kind: "confirmation", question, how } });
    return context.live.changed(LONGEST_WAIT_MS, options.signal);
  }

  async #wait(blockers: readonly TaskBlocker[], until = Number.POSITIVE_INFINITY): Promise<void> {
    const { context, options } = this.#run;
    const blockedBy = await this.#causes.explain(blockers, this.#objects);
    const activity = blockers.some(({ task }) => task.action === "hook") ? "hook" : "waiting";
    this.#host.report({ activity, wait: waveWait(blockedBy, this.#progress), blockedBy });
    const ms = Math.min(until, this.#causes.nextCheckAt) - context.clock.now();
    await context.live.changed(Math.max(0, ms), options.signal);
  }
}
