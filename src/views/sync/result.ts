import {
  formatDuration,
  type OperationState,
  shortRevisions,
  type SyncPhase,
  type TaskView,
} from "../../model/index.ts";
import { fromResults, revisionsOf, type TaskResult } from "../../sync/index.ts";
import { syncPlanText, type ShownSync } from "./tree.ts";
import { atMost, counted, groupBy, indent, inset, nameOf, prose, type Style, tally } from "../text.ts";

const PHASES: readonly SyncPhase[] = ["PreSync", "Sync", "PostSync", "SyncFail"];
const STATES = {
  due: "pending",
  clearing: "pending",
  running: "waiting",
  succeeded: "succeeded",
  failed: "failed",
} as const;

function actionOf({ task, status, message }: TaskResult): TaskView["action"] {
  if (task.action !== "apply") return status === "PruneSkipped" ? "keep" : task.action;
  return /\bunchanged\b/.test(message) ? "none" : /\bcreated$/.test(message) ? "create" : "update";
}

/** As much of a sync as a controller's stored state tells: the tasks that have started, by phase. */
export function storedView({ syncResult, message = "", retryCount = 0, phase, finishedAt }: OperationState): ShownSync {
  const results = [...fromResults(syncResult?.resources ?? [], 0).values()];
  const taskOf = (result: TaskResult): TaskView => {
    // An operation may end without waiting for its last wave.
    const state = result.state === "running" && phase === "Succeeded" ? "written" : STATES[result.state];
    return { ...result.task.key, action: actionOf(result), state, message: result.message };
  };
  const waves = PHASES.map((each) => ({
    phase: each,
    tasks: results.filter(({ task }) => task.phase === each).map(taskOf),
  }));
  const awaitsRetry = phase === "Running" && finishedAt !== undefined;
  const retryAt = awaitsRetry ? Date.parse(/starts at (\S+Z)/.exec(message)?.[1] ?? "") || undefined : undefined;
  const attempt = retryCount - (awaitsRetry ? 1 : 0);
  return { attempt, waves: waves.filter(({ tasks }) => tasks.length > 0), message, retryAt };
}

const isKept = ({ action, message }: TaskView): boolean =>
  action === "keep" || (action === "prune" && Boolean(message?.startsWith("not pruned")));

function countsOf(tasks: readonly TaskView[], dryRun: boolean): string {
  const count = (action: TaskView["action"]): number =>
    tasks.filter((task) => task.action === action && !isKept(task)).length;
  const hooks = count("hook") === 1 ? "hook" : "hooks";
  const counts = tally({
    [dryRun ? "to create" : "created"]: count("create"),
    [dryRun ? "to update" : "updated"]: count("update"),
    [dryRun ? "to prune" : "pruned"]: count("prune"),
    unchanged: count("none"),
    [`${hooks} ${dryRun ? "to run" : "run"}`]: count("hook"),
  });
  return counts || "nothing to do";
}

const MOST_NAMED = 20;

function keptLines(tasks: readonly TaskView[], style: Style): string[] {
  const causeOf = ({ message = "" }: TaskView): string => message.replace(/^not pruned: /, "");
  return groupBy(tasks.filter(isKept), causeOf).flatMap(([cause, kept]) => {
    const [have, them] = kept.length === 1 ? ["has", "it"] : ["have", "them"];
    const why = cause.includes("does not prune") ? `--prune deletes ${them}` : `not pruned: ${cause}`;
    return [
      ...prose(`${counted(kept.length, "object")} ${have} left Git (${why}):`, style).map(style.colors.yellow),
      ...indent(atMost(kept.map(nameOf), MOST_NAMED, "object"), 2),
    ];
  });
}

export interface SyncEnd {
  readonly application: string;
  readonly state: OperationState;
  readonly view: ShownSync;
  readonly elapsedMs: number;
}

/** How a sync ended; for a dry run, with its plan. */
export function syncResultText({ application, state, view, elapsedMs }: SyncEnd, style: Style): string {
  const { colors } = style;
  const dryRun = Boolean(state.operation.sync?.dryRun);
  const tasks = view.waves.flatMap((wave) => (wave.phase === "SyncFail" ? [] : wave.tasks));
  const revisions = revisionsOf(state.syncResult) ?? [];
  const version = revisions.every((each) => each === "local") ? "local files" : shortRevisions(revisions);
  const what = `${application}${revisions.length > 0 ? ` to ${version}` : ""}`;
  const took = formatDuration(elapsedMs);
  const plan = dryRun && view.waves.length > 0 ? [...syncPlanText(view, style), ""] : [];
  const headline = (color: "green" | "red", text: string): string[] =>
    prose(text, style).map((line) => colors.bold(colors[color](line)));
  const success = dryRun
    ? `Dry run: the server accepts the sync of ${what}: ${countsOf(tasks, true)}. Nothing was changed.`
    : `Synced ${what} in ${took}: ${countsOf(tasks, false)}.`;
  const failure = dryRun ? `Dry run: the sync of ${what} would fail.` : `The sync of ${what} failed after ${took}.`;
  const lines =
    state.phase === "Succeeded"
      ? [...headline("green", success), ...keptLines(tasks, style)]
      : [...headline("red", failure), ...indent(prose(state.message ?? "", inset(style, 2)), 2)];
  return `${[...plan, ...lines].join("\n")}\n`;
}
