import { isStatus } from "../cluster/index.ts";
import {
  type Comparison,
  type Context,
  diffReport,
  type Extra,
  inlineVerdictsOf,
  type Inventory,
  isTransient,
  refusalsOf,
  type Target,
  wouldPruneEverything,
} from "../engine/index.ts";
import type { Health } from "../health/index.ts";
import {
  type Application,
  describeKey,
  type FieldReport,
  hashJson,
  type InlineVerdicts,
  type KubeObject,
  keyId,
  kindId,
  type ObjectKey,
  type ResourceReport,
  type ResourceStatus,
  type SyncStatus,
  valueAt,
  type Warning,
} from "../model/index.ts";
import { hookPhasesOf, waveOf } from "../sync/index.ts";
import { type Summary, summaryOf } from "./summary.ts";

/** An object that an automated sync would write or prune. */
export interface Pending {
  readonly key: ObjectKey;
  readonly prune: boolean;
  /** Another application has it. */
  readonly shared: boolean;
  /** A missing Job that deletes itself when it has finished. */
  readonly expired: boolean;
  readonly drifted: readonly Pick<FieldReport, "path" | "label" | "reason" | "manager" | "ignoreEntry">[];
}

/** What the controller keeps of a comparison: all that status and policy need, and no object. */
export interface Findings {
  readonly revisions: readonly string[];
  readonly sourceTypes: readonly string[];
  readonly fingerprint: string;
  readonly status: SyncStatus;
  readonly health: Health;
  readonly resources: readonly ResourceStatus[];
  readonly conditions: readonly Warning[];
  readonly summary: Summary;
  readonly inventory: Inventory;
  readonly inline?: InlineVerdicts;
  readonly pending: readonly Pending[];
  readonly empty: boolean;
  /** Git has an object or a hook that the project or the cluster's Secret forbids. */
  readonly forbidden?: boolean;
  readonly deleteHooks: readonly ("PreDelete" | "PostDelete")[];
  /** It may come out differently with no change to Git or to any watched object. */
  readonly volatile: boolean;
  /** A watch or a dry run has failed for now, so it is made again soon. */
  readonly provisional: boolean;
}

/** Changes when a full sync is called for, and not with a commit that renders the same. */
export const fingerprintOf = ({ spec }: Application, digest: string): string =>
  hashJson([
    digest,
    spec.destination,
    spec.syncPolicy?.managedNamespaceMetadata,
    spec.syncPolicy?.automated?.prune ?? false,
  ]).slice(0, 16);

const isHeld = ({ reason, detail }: FieldReport): boolean => reason === "drifted" && detail === "autoscaled";

const hasExpired = ({ key, live, manifest }: Target): boolean =>
  !live && kindId(key) === "batch/Job" && typeof valueAt(manifest, "spec", "ttlSecondsAfterFinished") === "number";

function pendingOf(report: ResourceReport, target: Target | undefined): Pending[] {
  const { group, kind, namespace, name, action, fields } = report;
  if (action === "none" || action === "keep" || (fields.length > 0 && fields.every(isHeld))) return [];
  const drifted = fields
    .filter((field) => field.reason === "drifted" && !isHeld(field))
    .map(({ path, label, reason, manager, ignoreEntry }) => ({ path, label, reason, manager, ignoreEntry }));
  const [shared, expired] = [Boolean(target?.sharedWith), target !== undefined && hasExpired(target)];
  return [{ key: { group, kind, namespace, name }, prune: action === "prune", shared, expired, drifted }];
}

function problemsOf(report: ResourceReport): Warning[] {
  if (!report.message || report.requiresPruning) return [];
  const type = report.status === "Unknown" ? "ComparisonError" : "UnsyncableResourceWarning";
  return [{ type, message: `${describeKey(report)}: ${report.message}` }];
}

export function findingsOf(context: Context, comparison: Comparison): Findings {
  const { targets, extras, rendered, desired, status, health, warnings, inventory } = comparison;
  const reports = diffReport(context, comparison).resources;
  const targetsById = new Map(targets.map((target) => [keyId(target.key), target]));
  const statusOf = (resource: Target | Extra, object: KubeObject): ResourceStatus => ({
    group: resource.key.group || undefined,
    version: resource.version,
    kind: resource.key.kind,
    namespace: resource.key.namespace || undefined,
    name: resource.key.name,
    status: resource.status,
    health: resource.health
      ? { status: resource.health.status, message: resource.health.message }
      : !resource.live && resource.status === "OutOfSync"
        ? { status: "Missing" }
        : undefined,
    syncWave: waveOf(object) || undefined,
  });
  const phases = desired.hooks.flatMap(({ object }) => hookPhasesOf(object) ?? []);
  const forbiddenHooks = refusalsOf(
    context,
    desired.hooks.map(({ object }) => object),
  ).map((message) => ({ type: "ComparisonError", message }));
  return {
    revisions: rendered.revisions,
    sourceTypes: rendered.sourceTypes,
    fingerprint: fingerprintOf(context.application, rendered.digest),
    status,
    health,
    resources: [
      ...targets.map((target) => statusOf(target, target.manifest)),
      ...extras.map((extra) => ({
        ...statusOf(extra, extra.live),
        requiresPruning: true,
        requiresDeletionConfirmation: extra.protection.kind === "confirm" || undefined,
      })),
    ],
    conditions: [...reports.flatMap(problemsOf), ...forbiddenHooks, ...warnings],
    summary: summaryOf([...targets, ...extras].flatMap(({ live }) => live ?? [])),
    inventory,
    inline: inlineVerdictsOf(context, comparison),
    pending: reports.flatMap((report) => pendingOf(report, targetsById.get(keyId(report)))),
    forbidden: forbiddenHooks.length > 0 || targets.some(({ key, problem }) => problem && context.forbidden?.(key)),
    empty: wouldPruneEverything(comparison),
    deleteHooks: (["PreDelete", "PostDelete"] as const).filter((phase) => phases.includes(phase)),
    volatile: targets.some(
      ({ ref, verdict, unknownFields }) => !ref || verdict?.rejection || verdict?.unconfirmed || unknownFields?.length,
    ),
    provisional: targets.some(
      ({ verdict }) => isTransient(verdict?.unconfirmed) || isStatus(verdict?.unconfirmed, 409),
    ),
  };
}
