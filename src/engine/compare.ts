import { applicationHealth, type Health } from "../health/index.ts";
import { ANNOTATION, annotationList, annotationOf, gvkOf, keyId, keyOf, type SyncStatus } from "../model/index.ts";
import type { Rendered } from "../source/index.ts";
import type { Comparison, Extra } from "./comparison.ts";
import type { Target } from "./target.ts";
import type { Context } from "./context.ts";
import { type Desired, desiredFrom } from "./desired.ts";
import { findExtras } from "./extras.ts";
import { type Inventory, inventoryOf } from "./inventory.ts";
import { discoveryFor } from "./kinds.ts";
import { ownershipWarnings } from "./ownership-warnings.ts";
import { managedNamespace } from "./subject.ts";
import { compareTargets, NAMESPACE_ORIGIN } from "./targets.ts";
import { comparisonWarnings } from "./warnings.ts";

export interface CompareOptions {
  /** In place of the spec's: an operation brings its own. */
  readonly syncOptions?: readonly string[];
  /** Where to look for objects to prune. Without one, every kind is listed. */
  readonly inventory?: Inventory;
  /** The Application is being deleted: old hooks are extras too, and the `Delete` option protects, not `Prune`. */
  readonly deleting?: boolean;
}

function overallStatus(targets: readonly Target[], extras: readonly Extra[]): SyncStatus {
  if (targets.some(({ status }) => status === "Unknown")) return "Unknown";
  const counts = ({ live }: Extra): boolean =>
    !annotationList(live, ANNOTATION.compareOptions).includes("IgnoreExtraneous");
  return targets.some(({ status }) => status === "OutOfSync") || extras.some(counts) ? "OutOfSync" : "Synced";
}

function overallHealth({ application }: Context, resources: readonly (Target | Extra)[]): Health {
  return applicationHealth(
    resources.map(({ key, live, health, status }) => {
      if (status === "Unknown") return { key, exists: true, health: { status, message: "it could not be compared" } };
      const isItself = live?.metadata.uid !== undefined && live.metadata.uid === application.metadata.uid;
      const ignored = isItself || (live && annotationOf(live, ANNOTATION.ignoreHealth) === "true");
      return { key, exists: live !== undefined, health, ignored };
    }),
  );
}

/** Compares a render with the cluster. It writes nothing. */
export async function compare(context: Context, rendered: Rendered, options: CompareOptions = {}): Promise<Comparison> {
  const { application } = context;
  const syncOptions = options.syncOptions ?? application.spec.syncPolicy?.syncOptions ?? [];
  const objects = rendered.objects();
  const discovery = await discoveryFor(
    context,
    objects.map(({ object }) => gvkOf(object)),
  );
  const fromGit = desiredFrom(objects, context, discovery);
  const namespace = managedNamespace(application, syncOptions);
  const implied =
    namespace && !fromGit.named.has(keyId(keyOf(namespace))) ? [{ object: namespace, origin: NAMESPACE_ORIGIN }] : [];
  const desired: Desired = {
    ...fromGit,
    resources: [...implied, ...fromGit.resources],
    named: new Set([...fromGit.named, ...implied.map(({ object }) => keyId(keyOf(object)))]),
  };
  context.memory.keepOnly(desired.named);

  const wanted = [...fromGit.resources, ...desired.hooks].map(({ object }) => keyOf(object));
  const [targets, found] = await Promise.all([
    compareTargets(context, discovery, desired, syncOptions),
    findExtras(context, discovery, desired, { ...options, syncOptions, wanted }),
  ]);
  // One object may be served under two API groups.
  const uids = new Set(targets.map(({ live }) => live?.metadata.uid));
  const extras = found.extras.filter(({ live }) => !uids.has(live.metadata.uid));

  return {
    rendered: { revisions: rendered.revisions, sourceTypes: rendered.sourceTypes, digest: rendered.digest },
    syncOptions,
    discovery,
    desired,
    targets,
    extras,
    unseen: found.unseen,
    status: overallStatus(targets, extras),
    health: overallHealth(context, [...targets, ...extras]),
    warnings: [
      ...rendered.warnings,
      ...desired.warnings,
      ...comparisonWarnings(context, targets),
      ...ownershipWarnings(context, targets, found.unseen),
    ],
    inventory: inventoryOf([...wanted, ...extras.map(({ key }) => key)], found.stillOpen),
  };
}
