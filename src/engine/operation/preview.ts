import type { Operation, WaveView } from "../../model/index.ts";
import { tasksOf, wavesOf } from "../../sync/index.ts";
import type { Comparison } from "../compare/comparison.ts";
import type { Context } from "../context.ts";
import { Run } from "./run.ts";
import { placedTasks } from "./view.ts";
import { overPruneLimit, planFor } from "./work.ts";

/** For asking what a sync would do. It waits for nothing. */
export const previewRun = (context: Context, comparison: Comparison): Run =>
  new Run(context, comparison, {
    attemptId: "preview",
    force: false,
    automated: false,
    deletion: "prune",
    signal: AbortSignal.abort(),
  });

/** The plan that an operation would follow now. It throws `Refused` where the operation would not start. */
export function previewSync(
  context: Context,
  comparison: Comparison,
  operation: Operation,
): { waves: WaveView[]; confirmation?: string } {
  const overLimit = overPruneLimit(context, comparison, operation);
  const request = { operation, startedAt: context.clock.now(), progress: new Map(), confirmed: Boolean(overLimit) };
  const plan = planFor(context, comparison, request);
  const run = previewRun(context, comparison);
  const isGuarded = tasksOf(plan).some(({ protection }) => protection?.kind === "confirm");
  return {
    waves: wavesOf(placedTasks(run, plan, new Map())),
    confirmation: overLimit ?? (isGuarded ? "An object to prune has Prune=confirm." : undefined),
  };
}
