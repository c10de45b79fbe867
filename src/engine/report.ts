// All that the engine shows of objects is masked here.
import { type ApiError, isStatus } from "../cluster/index.ts";
import {
  applyModeOf,
  type Decision,
  differs,
  fieldReport,
  foldStringData,
  isImmutable,
  type Mask,
  maskFor,
} from "../diff/index.ts";
import {
  ANNOTATION,
  describeBlocker,
  type DiffReport,
  type FieldReport,
  hasMultipleSources,
  isCrd,
  isNamespace,
  isPermissionDenied,
  isRefusedFor,
  isSecret,
  keyId,
  keyOf,
  type KubeObject,
  messageOf,
  missingNamespaceOf,
  type ObjectKey,
  type ResourceBlocker,
  type ResourceReport,
  type Settings,
  withoutLongValue,
  withoutStop,
} from "../model/index.ts";
import { type Comparison, countsAsDifference, type Extra, type UnseenExtra } from "./compare/comparison.ts";
import type { Target } from "./compare/target.ts";
import type { Context } from "./context.ts";

/** A manifest that may be shown. Its live version knows which of an Application's inline values are secret. */
export const masked = (
  object: KubeObject,
  settings: Settings,
  live?: KubeObject,
  decrypted?: readonly string[],
): KubeObject =>
  maskFor([object, live], settings, decrypted).value(
    [],
    isSecret(keyOf(object)) ? foldStringData(object) : object,
  ) as KubeObject;

/** Hides the values of every Secret in the application, for text that may quote any of them. */
export const maskOf = ({ settings }: Context, { targets, extras, desired }: Comparison): Mask =>
  maskFor(
    [
      ...targets.flatMap(({ manifest, live }) => [manifest, live]),
      ...extras.map(({ live }) => live),
      ...desired.hooks.map(({ object }) => object),
    ],
    settings,
  );

/** Why an object could not be compared. The error may quote it. */
export const describeFailure = ({ settings }: Context, manifest: KubeObject, error: unknown): string =>
  maskFor([manifest], settings).error(messageOf(error), isStatus(error) ? error.causes : []);

/** Those of an object's fields that are chosen, masked. */
export function fieldReports(
  { settings }: Pick<Context, "settings">,
  { key, manifest, live, verdict }: Target,
  isChosen: (decision: Decision) => boolean,
): FieldReport[] {
  const chosen = verdict?.decisions.filter(isChosen) ?? [];
  if (chosen.length === 0) return [];
  const mask = maskFor([manifest, live], settings);
  return chosen.map((decision) => fieldReport(key, decision, mask));
}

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

export function targetReport(context: Pick<Context, "settings">, target: Target, explain: boolean): ResourceReport {
  const { settings } = context;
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
    fields: fieldReports(context, target, (decision) => explain || differs(decision)),
    message: rejection ? `The server refuses this change: ${describeRefusal(key, rejection, mask)}` : target.problem,
    unconfirmed: isStatus(cause) ? describeRefusal(key, cause, mask) : cause,
    applyMode: mode === "unrecorded" ? "client" : mode,
    origin,
    manifest:
      explain && status === "OutOfSync" && !live ? masked(subject?.desired ?? manifest, settings, manifest) : undefined,
  };
}

/** The guard's answer about an object that is due to be deleted. */
export function blockerOn(extra: Omit<Extra, "ref"> | UnseenExtra): ResourceBlocker | undefined {
  if ("why" in extra) return { cause: "unseen", why: withoutStop(extra.why) };
  const { live, protection } = extra;
  if (live.metadata.deletionTimestamp) {
    const finalizers = live.metadata.finalizers?.join(", ");
    const held = finalizers ? `, and waits for the finalizer ${finalizers}` : "";
    return { cause: "terminating", why: `it is being deleted${held}` };
  }
  if (protection.kind === "none") return undefined;
  if (protection.kind === "confirm") return { cause: "confirm", why: "it is marked to ask first" };
  const why = withoutStop(protection.why);
  if (protection.kind === "keep") return { cause: protection.cause, why };
  return { cause: protection.binds === "automation" ? "confirm-automated" : "uncertain", why };
}

export function extraReport(extra: Omit<Extra, "ref"> | UnseenExtra): ResourceReport {
  const blocker = blockerOn(extra);
  const goes = !blocker || blocker.cause === "confirm" || blocker.cause === "confirm-automated";
  return {
    ...extra.key,
    version: extra.version,
    status: "OutOfSync",
    requiresPruning: true,
    fields: [],
    action: goes ? "prune" : "keep",
    message: blocker && describeBlocker(blocker),
    blocker,
    extraneous: ("live" in extra && !countsAsDifference(extra)) || undefined,
  };
}

/** What may be shown of a comparison. `explain` adds the fields that are no difference. */
export function diffReport(context: Context, comparison: Comparison, { explain = false } = {}): DiffReport {
  const { rendered, targets, extras, unseenExtras, held, status, warnings } = comparison;
  const reportOf = (target: Target): ResourceReport => {
    const [report, owner] = [targetReport(context, target, explain), held.get(keyId(target.key))?.application];
    if (!owner) return report;
    const why = `the application ${owner} has it and declares it`;
    return { ...report, action: "none", message: `No sync writes it while ${why}.`, blocker: { cause: "owner", why } };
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
