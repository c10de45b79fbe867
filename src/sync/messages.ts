import { describeKey, failureLine, type ObjectWait, type Wait } from "../model/index.ts";
import type { Progress, TaskResult } from "./progress.ts";
import type { TaskBlocker } from "./waiting.ts";

const SHOWN = 3;

/** The first few of a list, and how many more there are. */
export function someOf(texts: readonly string[], separator = ", ", shown = SHOWN): string {
  const rest = texts.length > shown ? [`and ${texts.length - shown} more`] : [];
  return [...texts.slice(0, shown), ...rest].join(separator);
}

/** The wait of the wave that these tasks hold up. */
export function waveWait(blockedBy: readonly TaskBlocker[], progress: Progress): Wait {
  const { phase = "Sync", wave = 0 } = blockedBy[0]?.task ?? {};
  const objects = blockedBy.slice(0, SHOWN).map(({ task: { id, action, key }, pod, why }): ObjectWait => {
    const deletes = action === "prune" || progress.get(id)?.state === "clearing";
    return {
      for: action === "hook" ? "hook" : deletes ? "deletion" : "health",
      kind: key.kind,
      name: key.name,
      pod,
      why,
    };
  });
  return { kind: "wave", phase, wave, objects, more: blockedBy.length - objects.length };
}

export function describeFailures(failures: readonly TaskResult[]): string {
  const describe = ({ task, message }: TaskResult): string =>
    failureLine(`${task.action === "hook" ? `${task.phase} hook ` : ""}${describeKey(task.key)}`, message);
  return someOf(failures.map(describe), "\n", 5);
}
