import { type KubeObject, withLogTail, withoutStop, withPod } from "../../model/index.ts";
import type { TaskBlocker, TaskResult } from "../../sync/index.ts";
import { logTail, podReason, type PodReason } from "../live/pods.ts";
import type { Run } from "./run.ts";

const EXPLAINED = 3;
const FIRST_CHECK_MS = 1000;
const LONGEST_PAUSE_MS = 30_000;

/** Says what a sync waits for, down to the pod. Pods are not watched, so a longer wait asks for them less often. */
export class WaitCauses {
  readonly #run: Run;
  #reasons = new Map<string, PodReason | undefined>();
  #since = 0;
  /** When the pods are asked for again. */
  nextCheckAt = 0;

  constructor(run: Run) {
    this.#run = run;
    this.restart();
  }

  /** A new wait begins. Most are over before the first check. */
  restart(): void {
    this.#since = this.#run.context.clock.now();
    this.nextCheckAt = this.#since + FIRST_CHECK_MS;
    this.#reasons.clear();
  }

  async explain(
    blockers: readonly TaskBlocker[],
    objects: ReadonlyMap<string, KubeObject | undefined>,
  ): Promise<TaskBlocker[]> {
    const { context, mask } = this.#run;
    const now = context.clock.now();
    if (now >= this.nextCheckAt) {
      const reasons = blockers.slice(0, EXPLAINED).map(async ({ task }) => {
        const object = objects.get(task.id);
        const isLeaving = task.action === "prune" || object?.metadata.deletionTimestamp;
        return [task.id, object && !isLeaving ? await podReason(context, object) : undefined] as const;
      });
      this.#reasons = new Map(await Promise.all(reasons));
      this.nextCheckAt = now + Math.min(LONGEST_PAUSE_MS, Math.max(FIRST_CHECK_MS, (now - this.#since) / 4));
    }
    return blockers.map((each) => {
      const { pod, why } = this.#reasons.get(each.task.id) ?? each;
      return { task: each.task, pod, why: mask.text(why) };
    });
  }
}

/** Adds to a failure the pod's reason and, where nothing is stored, the end of a hook's log. */
export async function withCause(
  { context, mask }: Run,
  result: TaskResult,
  object: KubeObject | undefined,
): Promise<TaskResult> {
  const { message } = result;
  if (result.state !== "failed" || !object || !message) return { ...result, message: message && mask.text(message) };
  const reason = await podReason(context, object);
  const log = result.task.action === "hook" && context.showsLogs ? await logTail(context, object) : [];
  const head = reason && !message.includes(withPod(reason)) ? `${withoutStop(message)} (${withPod(reason)})` : message;
  const tail = log.map((line) => mask.text(line));
  return { ...result, message: withLogTail(mask.text(head), tail) };
}
