import type { DeletionView } from "../../api/index.ts";
import type { Inspection } from "../../controller/index.ts";
import type { Comparison } from "../../engine/index.ts";
import {
  type Application,
  FINALIZER,
  hashJson,
  keyOf,
  keyOfStatus,
  type PlannedHook,
  yieldsToConfirmation,
} from "../../model/index.ts";
import { type Duties, dutiesOf } from "../../policy/index.ts";
import { hookPhasesOf } from "../../sync/index.ts";
import { withoutCredentials } from "../redact.ts";
import { previewDeletion } from "../session/deletion.ts";

/** The hooks that a sync or a deletion runs, and any other that the merge brings. */
export function hooksOf(
  after: Comparison,
  before: Comparison | undefined,
  occasion: "sync" | "deletion",
): PlannedHook[] {
  const known = new Set(before?.desired.hooks.map(({ object }) => hashJson(object)));
  const deleting = occasion === "deletion";
  return after.desired.hooks.flatMap(({ object }) => {
    const key = { ...keyOf(object), name: object.metadata.name ?? `${object.metadata.generateName}*` };
    const changed = !deleting && !known.has(hashJson(object));
    return (hookPhasesOf(object) ?? [])
      .filter((phase) => phase.endsWith("Delete") === deleting || changed)
      .map((phase) => ({ ...key, phase, changed }));
  });
}

const NO_DUTIES: Duties = { cascade: undefined, hooks: false };

/** A cascading request adds the resources finalizer, unless the deletion has begun: Kubernetes then takes no new one. */
function requestedDuties(application: Application, cascade: boolean): Duties {
  if (!cascade) return NO_DUTIES;
  const { metadata } = application;
  const finalizers = [...(metadata.finalizers ?? []), ...(metadata.deletionTimestamp ? [] : [FINALIZER.resources])];
  return dutiesOf({ ...application, metadata: { ...metadata, finalizers } }) ?? NO_DUTIES;
}

/** What a request to delete the application would do now. */
export async function deletionOf(inspection: Inspection, cascade: boolean): Promise<DeletionView> {
  const duties = requestedDuties(inspection.application, cascade);
  const { comparison, resources, warnings } = await previewDeletion(inspection, duties);
  const hooks = hooksOf(comparison, undefined, "deletion").map((hook) => ({ ...keyOfStatus(hook), phase: hook.phase }));
  return withoutCredentials({
    cascade: duties.cascade !== undefined,
    resources: resources.map((each) => ({
      ...keyOfStatus(each),
      action: each.action === "keep" ? "keep" : yieldsToConfirmation(each) ? "confirm" : "delete",
      blocker: each.blocker,
    })),
    hooks: ["PreDelete", "PostDelete"].flatMap((phase) => hooks.filter((hook) => hook.phase === phase)),
    warnings,
  });
}
