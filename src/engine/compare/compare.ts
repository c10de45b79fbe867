import { applicationHealth, type Health, isApplicationKind } from "../../health/index.ts";
import {
  ANNOTATION,
  annotationOf,
  describeFreeze,
  describeKey,
  FINALIZER,
  gvkOf,
  hasOnlyLabel,
  instanceName,
  type Inventory,
  isMarked,
  keyId,
  keyOf,
  kindId,
  type KubeObject,
  type ObjectKey,
  optionValue,
  type SyncStatus,
  type Warning,
} from "../../model/index.ts";
import { timeSlices } from "../../platform/index.ts";
import type { Rendered } from "../../source/index.ts";
import { guard } from "../../sync/index.ts";
import { withoutDecrypted } from "../decrypted.ts";
import { type Comparison, countsAsDifference, type Extra } from "./comparison.ts";
import { keepGenerated } from "./generated.ts";
import { emptiedSourceOf } from "../guard/empty-sources.ts";
import type { Target } from "./target.ts";
import type { Context } from "../context.ts";
import { basisOf } from "./basis.ts";
import type { Desired } from "./desired.ts";
import { findExtras } from "./extras.ts";
import { childrenAmong } from "../guard/declarations.ts";
import { type GuardBasis, gatherFacts } from "../guard/facts.ts";
import { heldByOwners } from "../guard/sharing.ts";
import { covers, inventoryOf, keysOf } from "../live/inventory.ts";
import { FORBIDDEN } from "../live/live.ts";
import { ownershipWarnings } from "./warnings/ownership.ts";
import { managedNamespace } from "./subject.ts";
import { compareTargets, NAMESPACE_ORIGIN } from "./targets.ts";
import { hookWarnings } from "./warnings/unknown-fields.ts";
import { comparisonWarnings } from "./warnings/fields.ts";

export interface CompareOptions {
  /** In place of the spec's: an operation brings its own. */
  readonly syncOptions?: readonly string[];
  /** Where to look for objects to prune. Without one, every kind is listed. */
  readonly inventory?: Inventory;
  /** The Application is being deleted: old hooks are extras too, and the `Delete` option protects, not `Prune`. */
  readonly deleting?: boolean;
  /** One of the same spec, options, rules and settings. An object that has not changed since, in Git or live, keeps its verdict. */
  readonly previous?: Comparison;
}

function overallStatus(targets: readonly Target[], hasLeftovers: boolean): SyncStatus {
  if (targets.some(({ status }) => status === "Unknown")) return "Unknown";
  return hasLeftovers || targets.some(({ status }) => status === "OutOfSync") ? "OutOfSync" : "Synced";
}

function frozenChildWarnings({ key, frozen }: Target): Warning[] {
  if (!frozen?.differs) return [];
  const message = `${describeKey(key)} differs from Git, and is left so while it is ${describeFreeze(frozen.freeze)}.`;
  return [{ type: "FrozenChildWarning", message }];
}

/** The instance names of the child Applications that are deleted, with their objects, before anything else. */
function leavingAmong(
  context: Context,
  lives: readonly KubeObject[],
  isFree: (live: KubeObject) => boolean,
): Set<string> {
  const home = lives.some((live) => isApplicationKind(gvkOf(live))) ? context.peers?.home() : undefined;
  const children = home ? childrenAmong(lives, context, home) : [];
  const cascading = children.filter(
    (child) => child.metadata.finalizers?.some((name) => name.startsWith(FINALIZER.resources)) && isFree(child),
  );
  return new Set(
    cascading.map(({ metadata }) =>
      instanceName({ metadata: { ...metadata, name: metadata.name ?? "" } }, home?.namespace ?? ""),
    ),
  );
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
  const ownOptions = application.spec.syncPolicy?.syncOptions ?? [];
  const syncOptions = options.syncOptions ?? ownOptions;
  const slice = timeSlices();
  const { basis, discovery } = await basisOf(context, rendered, options.previous);
  await slice();
  const fromGit = await keepGenerated(context, discovery, basis.desired, syncOptions);
  const namespace = managedNamespace(application, syncOptions);
  const desired: Desired =
    namespace && !fromGit.named.has(keyId(keyOf(namespace)))
      ? {
          ...fromGit,
          resources: [{ object: namespace, origin: NAMESPACE_ORIGIN }, ...fromGit.resources],
          named: new Set([...fromGit.named, keyId(keyOf(namespace))]),
        }
      : fromGit;
  context.memory.keepOnly(desired.named);

  const [targets, found] = await Promise.all([
    compareTargets(context, discovery, desired, syncOptions, options.previous),
    findExtras(context, discovery, desired, { ...options, wanted: keysOf(basis.inventory) }),
  ]);
  await slice();
  // One object may be served under two API groups.
  const hasOthers = found.extras.length > 0 || found.liveHooks.length > 0;
  const uids = new Set(hasOthers ? targets.map(({ live }) => live?.metadata.uid) : []);
  const unwanted = found.extras.filter(({ live }) => !uids.has(live.metadata.uid));
  const lives = unwanted.map(({ live }) => live);

  const deletion = options.deleting ? "cascade" : "prune";
  const guardBasis: GuardBasis = {
    discovery,
    objects: options.deleting ? [] : targets.map(({ manifest }) => manifest),
    // An operation that brings its own options does not thereby lift the application's protection.
    syncOptions: optionValue(syncOptions, "Prune") ? syncOptions : [...syncOptions, ...ownOptions],
    namespacesInUse: new Set(options.deleting ? [] : Object.values(basis.inventory).flat()),
    slips: rendered.slips,
    unserved: targets
      .filter(({ key, ref }) => !ref && !discovery.preferred(key) && !desired.definitions.has(kindId(key)))
      .map(({ key }) => key),
    emptiedSource: emptiedSourceOf(application, rendered),
  };
  const [gathered, held] = await Promise.all([
    gatherFacts(context, guardBasis, lives, deletion),
    heldByOwners(context, targets),
  ]);
  const facts = {
    ...gathered,
    leaving: leavingAmong(context, lives, (child) => guard(child, gathered, deletion).kind === "none"),
  };
  const isDeclared = (key: ObjectKey): boolean =>
    facts.claims?.get(keyId(key))?.some(({ kind }) => kind === "declares") ?? false;
  const extras = unwanted
    // A chart's label on an object that another application declares says nothing of this one.
    .filter(({ key, live }) => !(isDeclared(key) && hasOnlyLabel(live, context.instance, facts.tracking)))
    .map((extra) => ({ ...extra, protection: guard(extra.live, facts, deletion) }));

  const { unseenExtras, unseen } = found;
  // A kind that could never be read holds nothing of the application's.
  const isRefused = ({ key, status }: Target): boolean =>
    status === "Unknown" &&
    (Boolean(context.forbidden?.(key)) ||
      unseen.some(({ type, cause }) => cause === FORBIDDEN && kindId(type) === kindId(key)));
  const unread = new Set(
    targets
      .filter((target) => isRefused(target) && !covers(options.inventory ?? {}, target.key))
      .map(({ key }) => keyId(key)),
  );
  const wanted =
    unread.size > 0
      ? [...fromGit.resources, ...fromGit.hooks]
          .map(({ object }) => keyOf(object))
          .filter((key) => !unread.has(keyId(key)))
      : keysOf(basis.inventory);
  const keys = [...wanted, ...[...extras, ...unseenExtras].map(({ key }) => key)];
  const { revisions, sourceTypes, plugins, counts, digest, byOwnKey } = rendered;
  const warnings = [
    ...rendered.warnings,
    ...desired.warnings,
    ...(await comparisonWarnings(context, targets)),
    ...targets.filter(({ frozen }) => frozen).flatMap(frozenChildWarnings),
    ...(await hookWarnings(context, desired, syncOptions)),
    ...ownershipWarnings(context, { targets, extras, held, unseen }, facts.blind),
  ];
  const versions =
    warnings.length > 0
      ? [...targets.flatMap(({ manifest, live }) => [manifest, live]), ...desired.hooks.map(({ object }) => object)]
      : [];
  return {
    rendered: { revisions, sourceTypes, plugins, counts, digest, byOwnKey },
    syncOptions,
    discovery,
    desired,
    basis,
    notBefore: context.notBefore,
    targets,
    extras,
    liveHooks: found.liveHooks.filter(({ live }) => !uids.has(live.metadata.uid)),
    unseenExtras,
    held,
    claims: [...held.values(), ...extras.flatMap(({ key }) => facts.claims?.get(keyId(key)) ?? [])],
    guardBasis,
    unseen,
    status: overallStatus(targets, extras.some(countsAsDifference) || unseenExtras.length > 0),
    health: overallHealth(context, [...targets, ...extras]),
    warnings: versions.some(isMarked) ? warnings.map((warning) => withoutDecrypted(warning, versions)) : warnings,
    inventory: inventoryOf(keys, found.stillOpen),
  };
}
