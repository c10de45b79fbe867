import { describeKey, keyId, trackingOf, type Warning } from "../../../model/index.ts";
import { someOf } from "../../../sync/index.ts";
import type { Comparison, Extra } from "../comparison.ts";
import type { Target } from "../target.ts";
import type { Context } from "../../context.ts";
import { type Listing, FORBIDDEN } from "../../live/live.ts";

function sharingWarnings({ key, sharedWith }: Target, held: Comparison["held"]): Warning[] {
  if (!sharedWith) return [];
  const next = held.has(keyId(key))
    ? "which still declares it, so no sync takes it over. Remove it from one of the two."
    : "and the next sync takes it over.";
  const message = `${describeKey(key)} belongs to the application ${sharedWith}, ${next}`;
  return [{ type: "SharedResourceWarning", message }];
}

const BLIND: Warning = {
  type: "UnseenResourceWarning",
  message:
    "These credentials may not list Applications, so an object that has moved to another one counts as one to prune.",
};

function unseenWarnings(unseen: Listing["unseen"]): Warning[] {
  return [...new Set(unseen.map(({ cause }) => cause))].map((cause) => {
    const kinds = [...new Set(unseen.filter((entry) => entry.cause === cause).map(({ type }) => type.kind))];
    const why = cause === FORBIDDEN ? "these credentials may not list them" : cause;
    return {
      type: "UnseenResourceWarning",
      message: `Objects to prune could not be looked for among ${someOf(kinds, ", ", 5)}: ${why}.`,
    };
  });
}

function labelWarnings({ settings }: Context, targets: readonly Target[]): Warning[] {
  const labelled = targets.filter(({ labelOnly }) => labelOnly).map(({ key }) => describeKey(key));
  if (labelled.length === 0) return [];
  const message = `Only the label ${trackingOf(settings).labelKey} marks ${someOf(labelled)}, as under Argo CD 2. Tercet goes by the tracking annotation, so it would prune or delete them only once that is confirmed. Set application.resourceTrackingMethod to label in argocd-cm, or sync once to mark them.`;
  return [{ type: "TrackingWarning", message }];
}

function undoneWarnings({ key, protection }: Extra): Warning[] {
  if (protection.kind !== "keep" || protection.cause !== "forbidden") return [];
  const message = `${describeKey(key)} has left Git, but may not be pruned: ${protection.why}`;
  return [{ type: "PruneForbiddenWarning", message }];
}

export const ownershipWarnings = (
  context: Context,
  { targets, extras, held, unseen }: Pick<Comparison, "targets" | "extras" | "held" | "unseen">,
  blind = false,
): Warning[] => [
  ...targets.flatMap((target) => sharingWarnings(target, held)),
  ...labelWarnings(context, targets),
  ...extras.flatMap(undoneWarnings),
  ...unseenWarnings(unseen),
  ...(blind ? [BLIND] : []),
];
