import type { Duties, Inspection } from "../controller/index.ts";
import { compareForDeletion, type Comparison, type Context, deleteHooksFor, type Extra } from "../engine/index.ts";
import { type ResourceReport, timestamp } from "../model/index.ts";

export interface DeletionPreview {
  readonly context: Context;
  readonly comparison: Comparison;
  /** Each of the application's objects, and whether it goes. */
  readonly resources: readonly ResourceReport[];
}

function fateOf(extra: Extra | Comparison["outOfSight"][number], cascades: boolean): ResourceReport {
  const object = {
    ...extra.key,
    version: extra.version,
    status: "OutOfSync",
    requiresPruning: true,
    fields: [],
  } as const;
  const kept = (why: string): ResourceReport => ({
    ...object,
    action: "keep",
    message: `It is kept: ${why.replace(/\.?$/, ".")}`,
  });
  if (!cascades) return { ...object, action: "keep" };
  if ("why" in extra) return kept(extra.why);
  const { protection } = extra;
  if (protection.kind === "keep") return kept(protection.why);
  if (protection.kind === "none") return { ...object, action: "prune" };
  const why = protection.kind === "hold" ? `: ${protection.why}` : "";
  return { ...object, action: "prune", message: `Deleting it needs confirmation${why}.` };
}

/** The guard's answer to deleting an Application. It writes nothing. */
export async function previewDeletion(inspection: Inspection, duties: Duties): Promise<DeletionPreview> {
  const { application } = inspection;
  // What an Application renders again after its deletion is no longer its own.
  const going = { ...application, metadata: { ...application.metadata, deletionTimestamp: timestamp(Date.now()) } };
  const context = { ...inspection.context(), application: going };
  const hooks = duties.hooks
    ? await deleteHooksFor(application, { render: (pinned) => inspection.render(pinned) })
    : [];
  const request = { hooks, inventory: await inspection.inventory(), cascade: duties.cascade ?? "foreground" };
  const comparison = await compareForDeletion(context, request);
  const resources = [...comparison.extras, ...comparison.outOfSight].map((each) =>
    fateOf(each, duties.cascade !== undefined),
  );
  return { context, comparison, resources };
}
