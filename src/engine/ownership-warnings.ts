import { describeKey, trackingOf, type Warning } from "../model/index.ts";
import { someOf } from "../sync/index.ts";
import type { Target } from "./target.ts";
import type { Context } from "./context.ts";
import { type Census, FORBIDDEN } from "./live.ts";

function sharingWarnings({ key, sharedWith }: Target): Warning[] {
  if (!sharedWith) return [];
  const message = `${describeKey(key)} belongs to the application ${sharedWith}. A sync takes it over; self-heal does not. Remove it from one of the two.`;
  return [{ type: "SharedResourceWarning", message }];
}

function unseenWarnings(unseen: Census["unseen"]): Warning[] {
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
  const message = `Only the label ${trackingOf(settings).labelKey} marks ${someOf(labelled)}, as under Argo CD 2. Tercet goes by the tracking annotation, so it would not prune or delete them. Set application.resourceTrackingMethod to label in argocd-cm, or sync once to mark them.`;
  return [{ type: "TrackingWarning", message }];
}

export const ownershipWarnings = (
  context: Context,
  targets: readonly Target[],
  unseen: Census["unseen"],
): Warning[] => [...targets.flatMap(sharingWarnings), ...labelWarnings(context, targets), ...unseenWarnings(unseen)];
