import { describeKey, type ObjectKey } from "../model/index.ts";
import type { Task } from "./plan.ts";
import type { TaskResult } from "./progress.ts";
import type { TaskBlocker } from "./waiting.ts";

const SHOWN = 3;

/** The first few of a list, and how many more there are. */
export function someOf(texts: readonly string[], separator = ", ", shown = SHOWN): string {
  const rest = texts.length > shown ? [`and ${texts.length - shown} more`] : [];
  return [...texts.slice(0, shown), ...rest].join(separator);
}

const shortName = ({ kind, name }: ObjectKey): string => `${kind} ${name}`;
const waveName = ({ phase, wave }: Task): string => (phase === "Sync" ? `wave ${wave}` : `${phase} wave ${wave}`);

/** `wave 0: Deployment db: pod db-x: ImagePullBackOff`. */
export function describeWait(blockedBy: readonly TaskBlocker[]): string {
  const reasons = blockedBy.map(
    ({ task, why }) => `${task.action === "hook" ? "hook " : ""}${shortName(task.key)}: ${why}`,
  );
  return blockedBy[0] ? `${waveName(blockedBy[0].task)}: ${someOf(reasons, "; ")}` : "";
}

export function describeFailures(failures: readonly TaskResult[]): string {
  const describe = ({ task, message }: TaskResult): string =>
    `${task.action === "hook" ? `${task.phase} hook ` : ""}${describeKey(task.key)} failed: ${message}`;
  return someOf(failures.map(describe), "\n", 5);
}
