import { isStatus, type ObjectRef } from "../../cluster/index.ts";
import { type Mask, type Subject } from "../../diff/index.ts";
import { type KubeObject, messageOf, problemOf, TercetError } from "../../model/index.ts";
import {
  type Deletion,
  type GuardFacts,
  guard,
  type Protection,
  type Task,
  type TaskResult,
} from "../../sync/index.ts";
import type { Comparison } from "../compare/comparison.ts";
import type { Target } from "../compare/target.ts";
import type { Context } from "../context.ts";
import { gatherFacts } from "../guard/facts.ts";
import { awaitType, Schemas } from "../compare/kinds.ts";
import { describeRefusal, maskOf } from "../report.ts";
import { subjectOf } from "../compare/subject.ts";
import { Saver } from "../undo/saver.ts";

export interface RunOptions {
  /** Names this attempt of this operation, also after a restart. */
  readonly attemptId: string;
  /** Of an operation that Argo CD began: when it did, and whether this is still its first attempt. */
  readonly inherited?: { readonly startedAt: number; readonly isFirstAttempt: boolean };
  /** Delete and create again what cannot be changed. */
  readonly force: boolean;
  /** An automated sync leaves autoscaled replicas alone. */
  readonly automated: boolean;
  /** It syncs what a branch had, and so must not delete what the branch has again. */
  readonly followsGit?: boolean;
  /** What its prune tasks are. */
  readonly deletion: "prune" | "cascade";
  readonly signal: AbortSignal;
}

/** To judge the same version again would give the same verdict: that nothing is to be written. */
const isSettled = (target: Target): target is Target & { readonly live: KubeObject } => {
  const { status, verdict, live, completed, awaitsCrd } = target;
  if (status !== "Synced" || !verdict || verdict.unconfirmed || completed || awaitsCrd) return false;
  return verdict.prediction.recordCurrent && verdict.prediction.live === live;
};

/** What the tasks of one attempt share. */
export class Run {
  readonly context: Context;
  readonly options: RunOptions;
  readonly comparison: Comparison;
  readonly syncOptions: readonly string[];
  readonly saver: Saver;
  readonly #targets = new Map<KubeObject, Target>();
  #mask: Mask | undefined;

  constructor(context: Context, comparison: Comparison, options: RunOptions) {
    this.context = context;
    this.options = options;
    this.comparison = comparison;
    this.syncOptions = comparison.syncOptions;
    for (const target of comparison.targets) this.#targets.set(target.manifest, target);
    this.saver = new Saver(context, options.deletion, options.signal);
  }

  get mask(): Mask {
    return (this.#mask ??= maskOf(this.context, this.comparison));
  }

  /** How the comparison found the object of an `apply` task. */
  targetOf({ action, object }: Task): Target | undefined {
    return action === "apply" ? this.#targets.get(object) : undefined;
  }

  /** The tasks that have nothing to write, since their objects were in sync and are still at that version. With those objects. */
  async idleAmong(tasks: readonly Task[]): Promise<Map<Task, Target & { readonly live: KubeObject }>> {
    const { live: state, forbidden } = this.context;
    const candidates = new Map<Target, Task>();
    for (const task of state.unchanged ? tasks : []) {
      const target = this.targetOf(task);
      if (target && isSettled(target) && !forbidden?.(task.key)) candidates.set(target, task);
    }
    const unchanged = await state.unchanged?.([...candidates.keys()]);
    const idle = new Map<Task, Target & { readonly live: KubeObject }>();
    for (const [target, task] of candidates) if (unchanged?.has(target) && isSettled(target)) idle.set(task, target);
    return idle;
  }

  /** Whether a task will write, as far as the comparison could tell. */
  willWrite(task: Task): boolean {
    if (task.action !== "apply") return task.protection?.kind !== "keep";
    const target = this.targetOf(task);
    return target?.status !== "Synced" || !target.verdict?.prediction.recordCurrent;
  }

  /** What the guard needs to know for a batch of prunes, found out anew. */
  factsFor(tasks: readonly Task[]): Promise<GuardFacts> {
    const objects = tasks.filter((task) => task.action === "prune" && this.willWrite(task)).map(({ object }) => object);
    const [{ deletion, followsGit }, { guardBasis }] = [this.options, this.comparison];
    return gatherFacts(this.context, guardBasis, objects, deletion, { fresh: true, itself: followsGit });
  }

  /** The guard's objection to deleting one object for a hook or a replacement, if it has one. */
  async objectionTo(live: KubeObject, deletion: Deletion): Promise<Extract<Protection, { why: string }> | undefined> {
    const facts = await gatherFacts(this.context, this.comparison.guardBasis, [live], deletion, { fresh: true });
    const protection = guard(live, facts, deletion);
    return protection.kind === "keep" || (protection.kind === "hold" && this.options.automated)
      ? protection
      : undefined;
  }

  failure(task: Task, error: unknown): TaskResult {
    const message = isStatus(error) ? describeRefusal(task.key, error, this.mask) : this.mask.text(messageOf(error));
    return { task, state: "failed", outcome: { kind: "refused", code: problemOf(error)?.code }, message };
  }

  /** Waits a little for a kind that an earlier task has installed. */
  async refOf(task: Task): Promise<ObjectRef> {
    const { key, version } = task;
    const known = this.targetOf(task)?.ref;
    return known ?? { ...key, type: await awaitType(this.context, { ...key, version }, this.options.signal) };
  }

  /** The rules may have changed since the comparison, and a kind that was not served then shows its true scope only now. */
  async checkPermitted(task: Task): Promise<void> {
    if (!this.context.forbidden || task.protection?.kind === "keep") return;
    const { type } = await this.refOf(task);
    const refusal = this.context.forbidden({ ...task.key, namespace: type.namespaced ? task.key.namespace : "" });
    if (refusal) throw new TercetError(refusal);
  }

  async subjectOf(task: Task, manifest = task.object): Promise<Subject> {
    const target = this.targetOf(task);
    // A kind that was not yet served had no schema then, so it is read again.
    const schemas = new Schemas(this.context, this.comparison.desired.definitions);
    const prepared =
      target?.subject && !target.completed
        ? target.subject
        : await subjectOf(this.context, schemas, target?.completed ?? manifest, this.syncOptions);
    return { ...target?.subject, ...prepared, holdReplicas: this.options.automated };
  }
}
