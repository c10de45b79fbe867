// The digest that proves that a sync is still the one that someone was shown.
import { differs } from "../../diff/index.ts";
import { hashJson, isSecret, keyId, type Operation } from "../../model/index.ts";
import type { Prepared } from "../compare/comparison.ts";
import { fieldReports } from "../report.ts";
import { Refused } from "./work.ts";

const REVIEWED_PLAN = "reviewedPlan";

/**
 * Changes whenever the sync would write or delete anything else. It covers every object, also where only some are selected.
 * It is made of masked values, so that it is of no use for guessing a secret.
 */
function planDigest({ context, comparison }: Prepared, { sync = {} }: Operation): string {
  const { targets, extras, held, desired, syncOptions, rendered } = comparison;
  const writes = targets
    .filter(({ key, status }) => status !== "Synced" && !held.has(keyId(key)))
    .map((target) => {
      const fields = fieldReports(context, target, differs).map((each) => [each.label, each.desired, each.live]);
      const { uid, resourceVersion } = target.live?.metadata ?? {};
      // Masks hide that a Secret has been edited again. It has no status, so its version tells.
      const version = isSecret(target.key) ? resourceVersion : undefined;
      return JSON.stringify([keyId(target.key), target.status, uid, version, hashJson(fields)]);
    });
  const prunes = (sync.prune ? extras : []).map(({ key, live, protection }) =>
    JSON.stringify([keyId(key), live.metadata.uid, protection.kind]),
  );
  const hooks = (sync.syncStrategy?.apply ? [] : desired.hooks).map(
    ({ object: { kind, metadata } }) => `${kind}/${metadata.name ?? metadata.generateName}`,
  );
  const { destination } = context.application.spec;
  const lists = [writes, prunes, hooks].map((each) => each.toSorted());
  return hashJson({ lists, destination, syncOptions, revisions: rendered.revisions, prune: Boolean(sync.prune) });
}

/** The entry of `operation.info` that binds the operation to its present plan. */
export const sealOf = (prepared: Prepared, operation: Operation): { name: string; value: string } => ({
  name: REVIEWED_PLAN,
  value: planDigest(prepared, operation),
});

/** A sync may start long after it was asked for: behind a sync window, a dependency, or a controller that was away. */
export function requireAsReviewed(prepared: Prepared, operation: Operation): void {
  const reviewed = operation.info?.find(({ name }) => name === REVIEWED_PLAN)?.value;
  if (reviewed !== undefined && reviewed !== planDigest(prepared, operation))
    throw new Refused("The plan has changed since it was reviewed, so nothing was written. Review it, and sync again.");
}
