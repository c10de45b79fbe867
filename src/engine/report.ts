import { type ApiError, isStatus } from "../cluster/index.ts";
import { applyModeOf, differs, fieldReport, isImmutable, type Mask, maskFor } from "../diff/index.ts";
import {
  ANNOTATION,
  type DiffReport,
  hasMultipleSources,
  isCrd,
  isNamespace,
  isPermissionDenied,
  isRefusedFor,
  isSecret,
  keyId,
  missingNamespaceOf,
  type ObjectKey,
  type ResourceReport,
  withoutLongValue,
  withoutStop,
} from "../model/index.ts";
import type { Comparison } from "./compare/comparison.ts";
import type { Target } from "./compare/target.ts";
import type { Context } from "./context.ts";
import { extraReport } from "./extra-report.ts";
import { masked } from "./secrets.ts";

function wayOut(key: ObjectKey, error: ApiError): string {
  if (isCrd(key) && isRefusedFor(error, "stored-versions")) {
    return " Objects are still stored in that version: keep it in spec.versions (served: false will do) until they are migrated and it has left status.storedVersions.";
  }
  if (missingNamespaceOf(error)) return " Create the namespace, or add the sync option CreateNamespace=true.";
  if (!error.causes.some(isImmutable) || isCrd(key) || isNamespace(key)) return "";
  return ` Undo the change in Git, give the object a new name, or have it deleted and created again with the annotation ${ANNOTATION.syncOptions}: Force=true.`;
}

/** The server's refusal and the way out, with no Secret value and no dump of a whole struct. */
export function describeRefusal(key: ObjectKey, error: ApiError, mask: Mask): string {
  const causes = error.causes
    .filter(({ field }) => field)
    .map((cause) => ({ ...cause, message: withoutLongValue(cause.message ?? "") }));
  const text = causes.length ? causes.map(({ field, message }) => `${field}: ${message}`).join("; ") : error.message;
  const safe = isSecret(key) ? mask.error(text, causes) : mask.text(text);
  return `${withoutStop(safe)}.${wayOut(key, error)}`;
}

function targetReport({ settings }: Context, target: Target, explain: boolean): ResourceReport {
  const { key, version, status, origin, manifest, subject, live, verdict } = target;
  const mask = maskFor([manifest, live], settings);
  const { rejection, unconfirmed } = verdict ?? {};
  const cause =
    isStatus(unconfirmed) && isPermissionDenied(unconfirmed)
      ? "these credentials may not patch it, even as a dry run"
      : unconfirmed;
  const mode = verdict?.prediction.mode ?? (subject && applyModeOf(subject));
  return {
    ...key,
    version,
    status,
    requiresPruning: false,
    action: status !== "OutOfSync" ? "none" : live ? "update" : "create",
    fields: (verdict?.decisions ?? [])
      .filter((decision) => explain || differs(decision))
      .map((decision) => fieldReport(key, decision, mask)),
    message: rejection ? `The server refuses this change: ${describeRefusal(key, rejection, mask)}` : target.problem,
    unconfirmed: isStatus(cause) ? describeRefusal(key, cause, mask) : cause,
    applyMode: mode === "unrecorded" ? "client" : mode,
    origin,
    manifest: explain && status === "OutOfSync" && !live ? masked(subject?.desired ?? manifest, settings) : undefined,
  };
}

/** What may be shown of a comparison. `explain` adds the fields that are no difference. */
export function diffReport(context: Context, comparison: Comparison, { explain = false } = {}): DiffReport {
  const { rendered, targets, extras, unseenExtras, held, status, warnings } = comparison;
  const reportOf = (target: Target): ResourceReport => {
    const [report, owner] = [targetReport(context, target, explain), held.get(keyId(target.key))?.application];
    return owner
      ? {
          ...report,
          action: "none",
          message: `No sync writes it while the application ${owner} has it and declares it.`,
          blocker: { cause: "owner", why: `the application ${owner} has it and declares it` },
        }
      : report;
  };
  return {
    application: context.application.metadata.name,
    revision: rendered.revisions[0] ?? "",
    revisions: hasMultipleSources(context.application.spec) ? rendered.revisions : undefined,
    status,
    resources: [...targets.map(reportOf), ...[...extras, ...unseenExtras].map(extraReport)],
    warnings,
  };
}
