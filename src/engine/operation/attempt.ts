import { AT_WORK, describeKey, type Operation, type ResourceResult, sourcesOf, writeWait } from "../../model/index.ts";
import {
  describeFailures,
  due,
  type PlacedTask,
  type Plan,
  prunedMeanwhile,
  someOf,
  type TaskBlocker,
  type TaskResult,
  tasksOf,
} from "../../sync/index.ts";
import type { Comparison } from "../compare/comparison.ts";
import type { Context } from "../context.ts";
import { Execution, type ExecutionHost } from "./execution.ts";
import { createNamespace, namespaceToCreate } from "./tasks/namespace.ts";
import { PermissionCheck } from "./permissions.ts";
import { Preflight } from "./preflight.ts";
import { Run, type RunOptions } from "./run.ts";
import { placedTasks, previewOf } from "./view.ts";
import { overPruneLimit, planFor, Refused } from "./work.ts";

export interface AttemptRequest {
  readonly operation: Operation;
  readonly attemptId: string;
  readonly startedAt: number;
  readonly inherited?: RunOptions["inherited"];
  /** Filled in as the attempt goes. Results already in it are those of before a restart. */
  readonly progress: Map<string, TaskResult>;
  readonly signal: AbortSignal;
}

/** One try at an operation: plan, check, and carry out. */
export class Attempt {
  readonly #request: AttemptRequest;
  readonly #host: ExecutionHost;
  readonly #run: Run;
  readonly #plan: Plan;
  readonly #overLimit: string | undefined;
  readonly #execution: Execution;

  constructor(context: Context, comparison: Comparison, request: AttemptRequest, host: ExecutionHost) {
    const { operation, attemptId, inherited, progress, signal } = request;
    const { apply, hook } = operation.sync?.syncStrategy ?? {};
    this.#request = request;
    this.#host = host;
    this.#overLimit = overPruneLimit(context, comparison, operation);
    // In the controller an approval may have been meant for something else, unless this sync has asked for it.
    const confirmed = host.approval.waits
      ? Boolean(this.#overLimit) && (progress.size === 0 || host.approval.given())
      : host.approval.given();
    this.#plan = planFor(context, comparison, { ...request, confirmed });
    this.#run = new Run(context, comparison, {
      attemptId,
      inherited,
      force: Boolean(apply?.force || hook?.force),
      automated: Boolean(operation.initiatedBy?.automated),
      followsGit: operation.initiatedBy?.automated && sourcesOf(operation.sync ?? {}).length === 0,
      deletion: "prune",
      signal,
    });
    this.#execution = new Execution(this.#run, this.#plan, progress, host);
  }

  tasks(blockedBy?: readonly TaskBlocker[]): PlacedTask[] {
    return placedTasks(this.#run, this.#plan, this.#request.progress, this.#host.awaitsLastWave, blockedBy);
  }

  preview(): ResourceResult[] {
    return previewOf(this.#run, this.#plan);
  }

  abandon(leavesHooks: boolean): Promise<void> {
    return this.#execution.abandon(leavesHooks);
  }

  /** Gives why it failed, or nothing if it succeeded. */
  async finish(): Promise<string | undefined> {
    const { operation, progress, signal } = this.#request;
    signal.throwIfAborted();
    if (operation.sync?.dryRun) return this.#check({ dryRun: true });
    if (progress.size === 0) {
      await this.#awaitApproval();
      await this.#host.pause?.();
      const refusal = await this.#check({ dryRun: false });
      if (refusal) return refusal;
      await this.#saveDueTasks();
    }
    for (const result of prunedMeanwhile(this.#plan, progress)) progress.set(result.task.id, result);
    const failures = await this.#execution.finish();
    return failures.length > 0 ? describeFailures(failures) : undefined;
  }

  /** Stores the tasks that a new comparison would leave out once they are carried out. */
  async #saveDueTasks(): Promise<void> {
    const skipsSynced = this.#run.syncOptions.includes("ApplyOutOfSyncOnly=true");
    const fleeting = tasksOf(this.#plan).filter(
      (task) => this.#run.willWrite(task) && (task.action === "prune" || (skipsSynced && task.action === "apply")),
    );
    for (const task of fleeting) this.#request.progress.set(task.id, due(task));
    if (fleeting.length > 0) await this.#host.save();
  }

  async #awaitApproval(): Promise<void> {
    const [{ context }, { approval }, { signal }] = [this.#run, this.#host, this.#request];
    const guarded = tasksOf(this.#plan).filter(({ protection }) => protection?.kind === "confirm");
    const names = guarded.map(({ key }) => describeKey(key));
    // A sync that can wait asks about single objects only when their turn comes.
    const why =
      this.#overLimit ?? (!approval.waits && names.length > 0 && `Pruning ${someOf(names)} needs confirmation.`);
    while (why && !approval.given()) {
      const wait = { kind: "confirmation", question: why, how: approval.how } as const;
      if (!approval.waits) throw new Refused(writeWait(wait));
      this.#host.report({ activity: "confirming", wait });
      await context.live.changed(30_000, signal);
      signal.throwIfAborted();
    }
  }

  /** The server cannot validate an object until its namespace exists, so those are checked once more after it is made. */
  async #check({ dryRun }: { dryRun: boolean }): Promise<string | undefined> {
    const [run, tasks] = [this.#run, tasksOf(this.#plan)];
    this.#host.report({ activity: "writing", message: AT_WORK.checking });
    // A prune goes early where it is in the way of a write, so each may cure a refusal.
    const prunesFirst = tasks.toSorted((a, b) => Number(b.action === "prune") - Number(a.action === "prune"));
    const preflight = new Preflight(run, prunesFirst);
    const comingNamespace = await namespaceToCreate(run, tasks);
    const permissions = await PermissionCheck.of(run, tasks, comingNamespace);
    if (!preflight.isNeeded && !permissions.lacksAny && !comingNamespace && !dryRun) return undefined;
    const refusal = async (failed: readonly TaskResult[], outcome: string): Promise<string | undefined> => {
      if (failed.length === 0) return undefined;
      for (const result of failed) this.#request.progress.set(result.task.id, result);
      const why = describeFailures(failed) + (await permissions.remedy(failed));
      return `The check before the first write failed, so ${outcome}.\n${why}`;
    };
    const failures = permissions.with(await preflight.failures({ comingNamespace }));
    if (failures.length > 0 || !comingNamespace || dryRun) return refusal(failures, "no object was written");
    run.options.signal.throwIfAborted();
    await createNamespace(run, comingNamespace);
    return refusal(await preflight.failures({ onlyIn: comingNamespace }), "only the namespace was created");
  }
}
