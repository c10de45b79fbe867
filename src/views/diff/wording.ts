import type { WordedField } from "../../api/index.ts";
import {
  type DiffReport,
  type FieldReport,
  formatDuration,
  isAutoscaled,
  isDifference,
  isNotTaken,
  type ResourceReport,
  type SyncStatus,
} from "../../model/index.ts";

type Mode = ResourceReport["applyMode"];

/** A server-side apply records which fields were applied, but not their values. */
export const isUnrecorded = (field: FieldReport, mode: Mode): boolean =>
  mode === "server" && field.lastApplied === undefined;

const NO_VALUES = "Server-side apply records no values";

function whyAdded(field: FieldReport, mode: Mode): string {
  if (field.live !== undefined) return "Git sets it, and no sync has applied it yet. The cluster has its own value.";
  if (!isUnrecorded(field, mode)) return "It is new in Git.";
  return `It is new in Git, or it was deleted from the cluster. ${NO_VALUES}, so the two look alike.`;
}

function whyDrifted(field: FieldReport, mode: Mode): string {
  if (field.detail === "autoscaled") return "Git fixes the number of replicas, and an autoscaler sets it too.";
  if (field.detail === "hand-edit") {
    return "It was added by hand, and a null in Git or tercet.dev/hand-edits: revert asks for its removal.";
  }
  if (field.desired === undefined) return "It was added in the cluster, inside a value that Git sets as a whole.";
  if (isUnrecorded(field, mode)) {
    return `Another manager has overwritten it. ${NO_VALUES}, so Git may have changed it as well.`;
  }
  const what = field.live === undefined ? "deleted from" : "changed in";
  return `Git is the same as at the last sync. It was ${what} the cluster.`;
}

/** The reason in plain words. */
export function whyOf(field: FieldReport, mode: Mode): string {
  if (field.detail === "order") return "The list's items are in another order in the cluster than in Git.";
  if (field.detail === "clash") return "The server allows only one of this field and another that Git sets.";
  if (field.reason === "added") return whyAdded(field, mode);
  if (field.reason === "drifted") return whyDrifted(field, mode);
  if (field.reason === "removed") return "An earlier sync applied it, and Git no longer has it.";
  return `Git has changed it since the last sync.${field.manager ? " Another manager has set it too." : ""}`;
}

const DAY_MS = 86_400_000;

function ageOf(ms: number): string {
  if (ms >= 2 * DAY_MS) return `${Math.floor(ms / DAY_MS)} days`;
  // The largest unit is enough.
  return formatDuration(Math.max(1000, ms)).replace(/(?<=[hm]).+/, "");
}

/** The cluster records when a manager last wrote any of its fields, not when it wrote this one. */
export function whoOf({ manager, managerTime, reason, live }: FieldReport, now: number): string | undefined {
  if (!manager) {
    if (reason !== "drifted") return undefined;
    return `The cluster does not record who ${live === undefined ? "deletes a field" : "wrote this value"}.`;
  }
  const at = Date.parse(managerTime ?? "");
  if (Number.isNaN(at)) return manager;
  return `${manager}, which last wrote to this object ${ageOf(now - at)} ago (${managerTime}).`;
}

/** An update or a creation that has a message is one that the server turns down. */
export const isRefused = ({ action, message }: ResourceReport): boolean =>
  (action === "update" || action === "create") && message !== undefined;

/** What a sync does to a field that differs. */
export function effectOf(field: FieldReport, resource: ResourceReport): string {
  if (isNotTaken(resource)) return "Leaves it: the object is another application's.";
  if (field.detail === "immutable") return "Fails: the server does not let this field change.";
  if (isRefused(resource)) return "Fails: the server refuses the object's change as a whole.";
  if (field.detail === "order") return "Puts them in Git's order.";
  if (isAutoscaled(field)) {
    return "A requested sync resets it, until the autoscaler acts again. An automated one leaves it alone.";
  }
  if (field.desired == null) return "Deletes it.";
  if (field.live === undefined) return field.reason === "drifted" ? "Restores it." : "Adds it.";
  return field.reason === "drifted" ? "Sets it back to Git's value." : "Sets it to Git's value.";
}

/** A few words on a field, for a list that has no room for sentences. */
export function remarkOf({ detail, manager, reason }: FieldReport): string | undefined {
  if (detail === "autoscaled") return "set by an autoscaler";
  if (detail === "immutable") return "immutable";
  if (detail === "order") return "only the order";
  if (detail === "clash") return "clashes with a field in Git";
  return manager && reason !== "removed" ? `by ${manager}` : undefined;
}

/** One object that cannot be compared leaves the whole verdict open. */
export const verdictOf = (report: { status: SyncStatus; resources: readonly ResourceReport[] }): SyncStatus =>
  report.resources.some(({ status }) => status === "Unknown") ? "Unknown" : report.status;

/** The report with the sentences for each difference, so that no client needs wording of its own. */
export function withWords(report: DiffReport, now: number): DiffReport {
  const worded = (field: FieldReport, resource: ResourceReport): WordedField => ({
    ...field,
    words: { why: whyOf(field, resource.applyMode), who: whoOf(field, now), sync: effectOf(field, resource) },
  });
  const resources = report.resources.map((resource) => ({
    ...resource,
    fields: resource.fields.map((field) => (isDifference(field.reason) ? worded(field, resource) : field)),
  }));
  return { ...report, resources };
}
