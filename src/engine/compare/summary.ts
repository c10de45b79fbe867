import { isStatus } from "../../cluster/index.ts";
import { isApplicationKind } from "../../health/index.ts";
import { mapInSlices } from "../../platform/index.ts";
import type { ComparisonSummary, Pending } from "../../policy/index.ts";
import { type Context, refusalsOf } from "../context.ts";
import {
  type Application,
  describeKey,
  hashJson,
  isAutoscaled,
  isMarked,
  keyId,
  keyOfStatus,
  kindId,
  type KubeObject,
  type ResourceReport,
  type ResourceStatus,
  statusKeyOf,
  valueAt,
  type Warning,
  withoutStop,
} from "../../model/index.ts";
import { hookPhasesOf, isPassing, waveOf } from "../../sync/index.ts";
import { emptySourcesOf } from "../guard/empty-sources.ts";
import { isTransient } from "../live/persist.ts";
import { wouldPruneEverything } from "../operation/work.ts";
import { extraReport, masked, targetReport } from "../report.ts";
import { inlineVerdictsOf } from "./inline-secrets.ts";
import { type Comparison, countsAsDifference, type Extra } from "./comparison.ts";
import { joinOverviews, overviewOf } from "./overview.ts";
import type { Target } from "./target.ts";

const NONE = [] as const;

export const fingerprintOf = ({ spec }: Application, digest: string): string =>
  hashJson([
    digest,
    spec.destination,
    spec.syncPolicy?.managedNamespaceMetadata,
    spec.syncPolicy?.automated?.prune ?? false,
  ]).slice(0, 16);

const hasExpired = ({ key, live, manifest }: Target): boolean =>
  !live && kindId(key) === "batch/Job" && typeof valueAt(manifest, "spec", "ttlSecondsAfterFinished") === "number";

function pendingOf(report: ResourceReport, target: Target | undefined): Pending[] {
  const { group, kind, namespace, name, action, fields } = report;
  if (action === "none" || action === "keep" || (fields.length > 0 && fields.every(isAutoscaled))) return [];
  const drifted = fields
    .filter((field) => field.reason === "drifted" && !isAutoscaled(field))
    .map(({ path, label, reason, manager, ignoreEntry }) => ({ path, label, reason, manager, ignoreEntry }));
  const [shared, expired] = [Boolean(target?.sharedWith), target !== undefined && hasExpired(target)];
  const changedChild = isApplicationKind(report) && fields.some(({ reason }) => reason !== "drifted");
  const key = { group, kind, namespace, name };
  return [{ key, prune: action === "prune", shared, expired, drifted, ...(changedChild && { changedChild }) }];
}

function problemsOf(report: ResourceReport): Warning[] {
  if (!report.message) return [];
  const type = report.status === "Unknown" ? "ComparisonError" : "UnsyncableResourceWarning";
  return [{ type, message: `${describeKey(report)}: ${report.message}` }];
}

const unseenExtraWarning = ({ key, why }: Comparison["unseenExtras"][number]): Warning => ({
  type: "UnseenResourceWarning",
  message: `${describeKey(key)} has left Git, but cannot be looked for: ${withoutStop(why)}.`,
});

/** No watch tells when pods have stopped, a Namespace is empty, or another application's source is mended. */
const endsUnwatched = ({ protection }: Extra): boolean =>
  protection.kind === "keep" && (protection.cause === "rollout" || protection.cause === "contents");

/** An image or a host may have a decrypted value in it. */
function shownOverview({ settings }: Context, { live, manifest }: Partial<Target>): Shown["overview"] {
  return live && overviewOf(isMarked(live) || isMarked(manifest) ? masked(live, settings, manifest) : live);
}

const statusOf = (resource: Target | Extra, object: KubeObject): ResourceStatus => ({
  ...statusKeyOf(resource.key, resource.version),
  status: resource.status,
  health: resource.health
    ? { status: resource.health.status, message: resource.health.message }
    : !resource.live && resource.status === "OutOfSync"
      ? { status: "Missing" }
      : undefined,
  syncWave: waveOf(object) || undefined,
});

/** What one target adds to a summary. */
interface Shown {
  readonly status: ResourceStatus;
  readonly overview: ComparisonSummary["overview"] | undefined;
  readonly pending: readonly Pending[];
  readonly problems: readonly Warning[];
}

/** A target that the next comparison keeps is not looked at again. */
const shownTargets = new WeakMap<Target, Shown>();

function shownOf(context: Context, target: Target): Shown {
  const known = shownTargets.get(target);
  if (known) return known;
  const isWell = target.status === "Synced" && !target.problem && !target.verdict?.rejection;
  const report = isWell ? undefined : targetReport(context, target, false);
  const shown = {
    status: statusOf(target, target.manifest),
    overview: shownOverview(context, target),
    pending: report ? pendingOf(report, target) : NONE,
    problems: report ? problemsOf(report) : NONE,
  };
  shownTargets.set(target, shown);
  return shown;
}

export async function summarize(context: Context, comparison: Comparison): Promise<ComparisonSummary> {
  const { targets, extras, unseenExtras, held, claims, rendered, desired, status, health, warnings, inventory } =
    comparison;
  const shown = await mapInSlices(targets, (target) => shownOf(context, target));
  const others = await mapInSlices([...extras, ...comparison.liveHooks], (each) => shownOverview(context, each));
  const open = shown.filter(
    (each) => each.pending.length + each.problems.length > 0 && !held.has(keyId(keyOfStatus(each.status))),
  );
  const staying = extras.filter(({ live }) => !live.metadata.deletionTimestamp);
  const heldPrunes = staying.flatMap(({ key, live, protection }) =>
    protection.kind === "hold" && countsAsDifference({ live })
      ? { key, uid: live.metadata.uid, why: protection.why }
      : [],
  );
  const heldIds = new Set(heldPrunes.map(({ key }) => keyId(key)));
  const startsNoSync = new Set(
    extras
      .filter((extra) => extra.protection.kind === "hold" || !countsAsDifference(extra))
      .map(({ key }) => keyId(key)),
  );
  const defers =
    held.size > 0 ||
    targets.some(({ frozen }) => frozen?.differs) ||
    staying.some(({ protection }) => isPassing(protection));
  const hooks = desired.hooks.map(({ object }) => object);
  const phases = hooks.flatMap((hook) => hookPhasesOf(hook) ?? []);
  const forbiddenHooks = refusalsOf(context, hooks).map((message) => ({ type: "ComparisonError", message }));
  return {
    revisions: rendered.revisions,
    sourceTypes: rendered.sourceTypes,
    plugins: rendered.plugins,
    fingerprint: fingerprintOf(context.application, rendered.digest),
    status,
    health,
    resources: [
      ...shown.map((each) => each.status),
      ...extras.map((extra) => ({
        ...statusOf(extra, extra.live),
        requiresPruning: true,
        requiresDeletionConfirmation: extra.protection.kind === "confirm" || heldIds.has(keyId(extra.key)) || undefined,
      })),
      ...unseenExtras.map(({ key, version }) => ({
        ...statusKeyOf(key, version),
        status: "OutOfSync" as const,
        requiresPruning: true,
      })),
    ],
    hooks: comparison.liveHooks.map(({ key, version, live, health }) => ({
      ...statusKeyOf(key, version),
      health: health && { status: health.status, message: health.message },
      syncWave: waveOf(live) || undefined,
      hook: true,
      // As Argo CD marks every live object that is not a desired one. No sync prunes a hook.
      requiresPruning: true,
    })),
    conditions: [
      ...open.flatMap(({ problems }) => problems),
      ...forbiddenHooks,
      ...unseenExtras.map(unseenExtraWarning),
      ...warnings,
    ],
    overview: joinOverviews([...shown.map(({ overview }) => overview), ...others]),
    inventory,
    inline: inlineVerdictsOf(context, comparison),
    pending: [
      ...open.flatMap(({ pending }) => pending),
      ...[...extras, ...unseenExtras]
        .filter(({ key }) => !startsNoSync.has(keyId(key)))
        .flatMap((extra) => pendingOf(extraReport(extra), undefined)),
    ],
    heldPrunes,
    defers,
    claims,
    emptySources: emptySourcesOf(context.application, rendered),
    onlyHooks:
      targets.every(({ implied }) => implied) &&
      phases.some((phase) => ["PreSync", "Sync", "PostSync"].includes(phase)),
    forbidden: forbiddenHooks.length > 0 || targets.some(({ key, problem }) => problem && context.forbidden?.(key)),
    empty: wouldPruneEverything(comparison),
    deleteHooks: (["PreDelete", "PostDelete"] as const).filter((phase) => phases.includes(phase)),
    volatile:
      defers ||
      unseenExtras.length > 0 ||
      targets.some(
        ({ ref, verdict, subject }) =>
          !ref || verdict?.rejection || verdict?.unconfirmed || subject?.unknownFields?.length,
      ),
    provisional:
      staying.some(endsUnwatched) ||
      claims.some(({ kind }) => kind === "unknown") ||
      targets.some(({ verdict }) => isTransient(verdict?.unconfirmed) || isStatus(verdict?.unconfirmed, 409)),
  };
}
