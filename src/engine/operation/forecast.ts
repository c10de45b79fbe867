import pLimit from "p-limit";
import { differs, patchOf, siteId } from "../../diff/index.ts";
import {
  applyMergePatch,
  automationOf,
  canonicalJson,
  isDifference,
  jsonEqual,
  keyId,
  kindId,
  type KubeObject,
  type ObjectKey,
  type PlannedResource,
  trackingOf,
} from "../../model/index.ts";
import { isOwn, tasksOf } from "../../sync/index.ts";
import { PARALLEL_REQUESTS } from "../live/persist.ts";
import { type DryRunResult, tryOut } from "./rehearsal.ts";
import type { Comparison } from "../compare/comparison.ts";
import type { Target } from "../compare/target.ts";
import type { Context } from "../context.ts";
import { previewRun } from "./view.ts";
import { diffReport } from "../report.ts";
import { overPruneLimit, planFor, Refused } from "./work.ts";

/** What a sync that prunes would do after a change to Git, told apart from what it would do without that change. */
export interface Forecast {
  readonly changes: readonly PlannedResource[];
  readonly drift: readonly PlannedResource[];
  /** Why the sync would not start. */
  readonly refusal?: string;
  /** It would prune more than the application allows, and so write nothing until that is confirmed. */
  readonly overLimit: boolean;
  readonly warnings: readonly string[];
}

/** The two comparisons that a forecast is made from. There is no `before` where all is new. */
interface Comparisons {
  readonly before?: Comparison;
  readonly after: Comparison;
}

/** The object as a sync would leave it. It holds Secret values. */
export const afterSync = ({ manifest, verdict, frozen, live }: Target): KubeObject =>
  verdict
    ? (applyMergePatch(verdict.prediction.live, patchOf(verdict.prediction, { record: false })) as KubeObject)
    : (frozen && live) || manifest;

/** One text for each difference, in the report's order. Masks are numbered anew in each report, so these hold the values. */
const writesOf = (target: Target | undefined): string[] =>
  (target?.verdict?.decisions ?? [])
    .filter(differs)
    .map(({ site, wanted }) => canonicalJson([siteId(site), wanted ?? null]));

/** Splits an object's report into what is new, and what was to be done already. */
function attributed(
  report: PlannedResource,
  after: Target,
  before: Target | undefined,
): [fresh?: PlannedResource, old?: PlannedResource] {
  if (!before) return [report];
  if (report.fields.length === 0) {
    const isSame = jsonEqual(before.manifest, after.manifest) && before.status === after.status;
    return isSame ? [undefined, report] : [report];
  }
  const pending = new Set(writesOf(before));
  const isOld = writesOf(after).map((write) => pending.has(write));
  const [fresh, old] = [report.fields.filter((_, at) => !isOld[at]), report.fields.filter((_, at) => isOld[at])];
  if (fresh.length === 0) return [undefined, report];
  const rest = { ...report, fields: old, message: undefined, recreated: undefined };
  return [{ ...report, fields: fresh }, old.length > 0 ? rest : undefined];
}

type Rehearsal = { results: Map<string, DryRunResult>; refusal?: string; confirmation?: string };

async function rehearse(context: Context, comparison: Comparison): Promise<Rehearsal> {
  const automated = Boolean(automationOf(context.application.spec));
  const operation = { sync: { prune: true }, initiatedBy: { automated } };
  try {
    const plan = planFor(context, comparison, { operation, startedAt: context.clock.now(), progress: new Map() });
    const [run, tasks] = [previewRun(context, comparison), tasksOf(plan)];
    const results = await pLimit(PARALLEL_REQUESTS).map(
      tasks.filter(({ action }) => action === "apply"),
      async (task) => [keyId(task.key), await tryOut(run, task, tasks)] as const,
    );
    return { results: new Map(results), confirmation: overPruneLimit(context, comparison, operation) };
  } catch (error) {
    if (error instanceof Refused) return { results: new Map(), refusal: error.message };
    throw error;
  }
}

const byKey = <T extends { key: ObjectKey }>(items: readonly T[] = []): Map<string, T> =>
  new Map(items.map((item) => [keyId(item.key), item]));

/** What leaves Git and may well be pruned, though the search for objects to prune could not reach it. */
function unseenPrunes(context: Context, { before, after }: Comparisons): PlannedResource[] {
  const found = byKey([...after.extras, ...after.unseenExtras]);
  const unseen = new Set(after.unseen.map(({ type }) => kindId(type)));
  const mayBeOwn = ({ key, live, status }: Target): boolean =>
    live
      ? isOwn(live, { instance: context.instance, tracking: trackingOf(context.settings) })
      : status === "Unknown" && unseen.has(kindId(key));
  return (before?.targets ?? [])
    .filter(({ key, implied }) => !implied && !after.desired.named.has(keyId(key)) && !found.has(keyId(key)))
    .filter(mayBeOwn)
    .map(({ key, version }) => ({
      ...key,
      version,
      status: "Unknown",
      requiresPruning: false,
      action: "none",
      fields: [],
      message: "It leaves Git, so a sync may delete it. It could not be looked for with these credentials.",
    }));
}

/** It writes nothing. */
export async function forecast(context: Context, { before, after }: Comparisons): Promise<Forecast> {
  const { results, refusal, confirmation } = await rehearse(context, after);
  const [targets, earlier, unwanted] = [byKey(after.targets), byKey(before?.targets), byKey(before?.extras)];
  const pairs = diffReport(context, after, { explain: true })
    .resources.filter(({ status }) => status !== "Synced")
    .map((full): ReturnType<typeof attributed> => {
      const id = keyId(full);
      const { warning: _, ...found } = results.get(id) ?? {};
      const report = { ...full, ...found, fields: full.fields.filter(({ reason }) => isDifference(reason)) };
      const target = targets.get(id);
      if (target) return attributed(report, target, earlier.get(id));
      return unwanted.has(id) ? [undefined, report] : [report];
    });
  // An old warning is no news, unless it says that the plan may be incomplete.
  const old = new Set(
    before?.warnings.filter(({ type }) => type !== "UnseenResourceWarning").map(({ message }) => message),
  );
  const warnings = [
    confirmation && `${confirmation} It waits for confirmation.`,
    ...[...results.values()].map(({ warning }) => warning),
    ...after.warnings.map(({ message }) => message).filter((message) => !old.has(message)),
  ];
  return {
    changes: [...pairs.flatMap(([fresh]) => fresh ?? []), ...unseenPrunes(context, { before, after })],
    drift: pairs.flatMap(([, pending]) => pending ?? []),
    refusal,
    overLimit: confirmation !== undefined,
    warnings: [...new Set(warnings.flatMap((warning) => warning ?? []))],
  };
}
