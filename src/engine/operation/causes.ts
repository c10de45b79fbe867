import { type KubeObject, withoutStop } from "../../model/index.ts";
import type { TaskBlocker, TaskResult } from "../../sync/index.ts";
import { logTail, podReason } from "./pods.ts";
import type { Run } from "./run.ts";

const EXPLAINED = 3;
const FIRST_CHECK_MS = 1000;
const LONGEST_PAUSE_MS = 30_000;
const LONGEST_LINE = 300;

/** Says what a sync waits for, down to the pod. Pods are not watched, so a longer wait asks for them less often. */
export class WaitCauses {
  readonly #run: Run;
  #reasons = new Map<string, string | undefined>();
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
    return blockers.map(({ task, why }) => ({ task, why: mask.text(this.#reasons.get(task.id) ?? why) }));
  }
}

const LOG_HEADING = "The end of its log:";
/** As it is written, and inside JSON text such as the state annotation. */
const LOG_TAIL = new RegExp(
  String.raw`\n${LOG_HEADING}(?:\n  [^\n]*)*|\\n${LOG_HEADING}(?:\\n  (?:[^"\\]|\\[^n])*)*`,
  "g",
);

/** A message without the lines that were taken from a log. Earlier versions stored them in the status. */
export const withoutLogTail = (message: string): string =>
  message.includes(LOG_HEADING) ? message.replace(LOG_TAIL, "") : message;

const shortened = (line: string): string => (line.length > LONGEST_LINE ? `${line.slice(0, LONGEST_LINE)}…` : line);

/** A failed hook's message, followed by these lines of its log. */
export const withLogTail = (message: string, log: readonly string[]): string =>
  log.length ? [message, LOG_HEADING, ...log.map((line) => `  ${shortened(line)}`)].join("\n") : message;

/** Adds to a failure the pod's reason and, where nothing is stored, the end of a hook's log. */
export async function withCause(
  { context, mask }: Run,
  result: TaskResult,
  object: KubeObject | undefined,
): Promise<TaskResult> {
  if (result.state !== "failed" || !object) return { ...result, message: mask.text(result.message) };
  const reason = await podReason(context, object);
  const log = result.task.action === "hook" && context.showsLogs ? await logTail(context, object) : [];
  const head =
    reason && !result.message.includes(reason) ? `${withoutStop(result.message)} (${reason})` : result.message;
  const tail = log.map((line) => mask.text(line));
  return { ...result, message: withLogTail(mask.text(head), tail) };
}
