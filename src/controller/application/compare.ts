import { orphanWarnings } from "../../access/index.ts";
import { compare, type Comparison, type Prepared, declarationsId, summarize } from "../../engine/index.ts";
import type { Application, Inventory, OperationState } from "../../model/index.ts";
import { ownTurn } from "../../platform/index.ts";
import type { ComparisonSummary } from "../../policy/index.ts";
import type { Rendered } from "../../source/index.ts";
import { reaching } from "../cache/destination.ts";
import type { WatchedContext } from "./connection.ts";
import { findOrphans } from "./orphans.ts";
import type { Worker } from "./state.ts";
import { telling } from "./waiting.ts";

/** To compare a smaller application anew costs too little to be worth the memory. */
const KEPT_FROM_OBJECTS = 100;
const USUAL_OBJECT_BYTES = 15_000;

/** Whether the last comparison holds for as long as Git stays as it is. */
export function isCurrent({ state: { compared, spec }, connection, services }: Worker): boolean {
  if (!compared || compared.spec !== spec || compared.changes !== connection.live?.changes) return false;
  return compared.summary.claims.every(
    ({ key, declarations }) => declarationsId(services.applications.get(key)) === declarations,
  );
}

/** The summary that still holds for a render. */
export const summaryFor = (worker: Worker, { digest }: Rendered): ComparisonSummary | undefined =>
  worker.state.compared?.digest === digest && isCurrent(worker) ? worker.state.compared.summary : undefined;

/** Waits until a large render fits beside the others. The memory is held until no pass and no sync is running. */
export async function reserveFor(worker: Worker, rendered: Rendered, signal: AbortSignal): Promise<void> {
  if (rendered.large) await telling(worker, () => ({ kind: "memory" }), worker.connection.reserve(rendered, signal));
}

async function compareNow(
  worker: Worker,
  context: WatchedContext,
  rendered: Rendered,
  inventory: Inventory,
  dropsUnusedWatches: boolean,
): Promise<{ summary: ComparisonSummary; fresh: Prepared }> {
  const { state, services, record } = worker;
  const [{ live }, { spec, generation, epoch }] = [context, state];
  const { changes } = live;
  const kept = services.comparisons.get(record.key);
  const previous = kept && kept.spec === spec && kept.epoch === epoch ? kept.comparison : undefined;
  state.compared = undefined;
  const run = (): Promise<Comparison> => compare(context, rendered, { inventory, previous });
  const comparison = await (dropsUnusedWatches ? live.watchingOnly(run) : run());
  const found = await summarize(context, comparison);
  const summary = { ...found, volatile: found.volatile || found.status === "Unknown" || live.unwatched };
  if (state.generation === generation) state.compared = { summary, spec, digest: rendered.digest, changes };
  if (comparison.targets.length >= KEPT_FROM_OBJECTS) {
    const size = Math.ceil(rendered.large?.heapBytes ?? comparison.targets.length * USUAL_OBJECT_BYTES);
    services.comparisons.set(record.key, { spec, epoch, comparison }, { size });
  }
  return { summary, fresh: { context, comparison } };
}

/** The summary of the application as it is. `fresh` is absent where nothing had changed, so that no comparison was made. */
export async function compareIfChanged(
  worker: Worker,
  application: Application,
  rendered: Rendered,
  inventory: Inventory,
  ended: OperationState | undefined,
): Promise<{ summary: ComparisonSummary; fresh?: Prepared }> {
  const { state, connection } = worker;
  await ownTurn();
  const context = connection.open(application, state);
  return reaching(context.destination, async () => {
    const last = summaryFor(worker, rendered);
    // A running sync reads through the same watches, which must then all stay.
    const { summary, fresh } = last
      ? { summary: { ...last, revisions: rendered.revisions }, fresh: undefined }
      : await compareNow(worker, context, rendered, inventory, !state.running || ended !== undefined);
    state.orphans = await findOrphans(worker.services, context, summary.resources);
    const conditions = summary.conditions.concat(context.project ? orphanWarnings(context.project, state.orphans) : []);
    return { summary: { ...summary, conditions, provisional: summary.provisional || context.live.failing }, fresh };
  });
}
