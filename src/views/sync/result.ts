import {
  formatDuration,
  type OperationState,
  shortRevisions,
  type SyncView,
  type TaskView,
  writeOutcome,
} from "../../model/index.ts";
import { revisionsOf } from "../../sync/index.ts";
import { syncPlanText } from "./tree.ts";
import { counted, groupBy, tally } from "../counting.ts";
import { atMost, indent, inset, nameOf, prose, type Style } from "../text.ts";

function countsOf(tasks: readonly TaskView[], dryRun: boolean): string {
  const count = (action: TaskView["action"]): number => tasks.filter((task) => task.action === action).length;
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
  const whyKept = ({ outcome }: TaskView): string =>
    outcome?.kind !== "kept" || outcome.cause === "unasked" ? "" : writeOutcome(outcome);
  const staying = tasks.filter(({ action }) => action === "keep");
  return groupBy(staying, whyKept).flatMap(([cause, kept]) => {
    const [have, them] = kept.length === 1 ? ["has", "it"] : ["have", "them"];
    const why = cause || `--prune deletes ${them}`;
    return [
      ...prose(`${counted(kept.length, "object")} ${have} left Git (${why}):`, style).map(style.colors.yellow),
      ...indent(atMost(kept.map(nameOf), MOST_NAMED, "object"), 2),
    ];
  });
}

export interface SyncEnd {
  readonly application: string;
  readonly state: OperationState;
  readonly view: SyncView;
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
