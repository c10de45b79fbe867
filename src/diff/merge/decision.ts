import { type FieldDetail, isDifference, type Json, jsonEqual, type Reason } from "../../model/index.ts";
import { labelOf } from "./address.ts";
import { hasRole, latestOther } from "./owners.ts";
import { isItem, type Site } from "./site.ts";

/** What the merge made of one field, and why. */
export interface Decision {
  readonly site: Site;
  readonly reason: Reason;
  readonly detail?: FieldDetail;
  /** For a difference, the value after the sync. Absent where the sync deletes the field. */
  readonly wanted?: Json;
  /** For an ignored field. */
  readonly rule?: string;
  /** Shown in place of the site's values. */
  readonly shown?: Readonly<Partial<Record<"desired" | "lastApplied" | "live", Json>>>;
}

export const differs = ({ reason }: Decision): boolean => isDifference(reason);

/** Names a site across predictions for the same object. */
export const siteId = ({ address }: Site): string => labelOf(address);

export const isReplicas = ({ address }: Site): boolean =>
  address.length === 2 && address[0] === "spec" && address[1] === "replicas";

/** What the merge knows beyond the three states. */
export interface MergePolicy {
  /** Which records of an earlier apply the object has. */
  readonly hasLastApplied: boolean;
  readonly hasApplyEntry: boolean;
  /** Duplicate list keys have left the object without a record, so what our patches own stands in for one. */
  readonly unrecorded: boolean;
  /** The rule for each manager whose fields are ignored. */
  readonly ignoredManagers: ReadonlyMap<string, string>;
  readonly revertHandEdits: boolean;
  /** An autoscaler targets the object. */
  readonly autoscaled: boolean;
  /** Leave autoscaled replicas as they are, unless Git changed them. */
  readonly holdReplicas: boolean;
  /** After a rejection: the ids of others' fields that must make way for Git's. */
  readonly evicted: ReadonlySet<string>;
  /** After a rejection: an empty string in Git does not clear a value that the cluster assigned. */
  readonly keepAssigned: boolean;
}

export type Verdict = Pick<Decision, "reason" | "detail" | "rule">;

export const stays = ({ reason }: Verdict): boolean => reason === "foreign" || reason === "defaulted";

/** Why the cluster lacks Git's value. */
export function reasonOfDifference(site: Site, policy: MergePolicy): Reason {
  if (site.lastApplied !== undefined) return jsonEqual(site.lastApplied, site.desired) ? "drifted" : "changed";
  if (hasRole(site.owners, "applied")) return site.live === undefined ? "added" : "changed";
  // A server-side apply records no values. A field that another manager has since taken counts as drift.
  const taken = policy.hasApplyEntry && !policy.hasLastApplied && latestOther(site.owners);
  return taken || (policy.autoscaled && isReplicas(site) && !policy.hasLastApplied) ? "drifted" : "added";
}

/** Removing this one would restart the pods once more. */
const isRestartStamp = ({ address }: Site): boolean => address.at(-1) === "kubectl.kubernetes.io/restartedAt";

const isInDroppedItem = ({ dropped }: Site): boolean =>
  dropped !== undefined && (isItem(dropped) || isInDroppedItem(dropped));

/** Whose a value is that the cluster has and Git lacks: `foreign` and `defaulted` ones stay. */
export function leftoverVerdict(site: Site, policy: MergePolicy): Verdict {
  const { owners } = site;
  const byController = hasRole(owners, "controller");
  const other = latestOther(owners);
  if (isReplicas(site) && (policy.autoscaled || (byController && other?.entry.subresource === "scale"))) {
    return { reason: "foreign", detail: "autoscaled" };
  }
  // A dropped item is only looked into where it stays for a controller's sake.
  if (byController && isInDroppedItem(site)) return { reason: "foreign" };
  if (site.lastApplied !== undefined) return { reason: "removed" };
  if (site.within) return { reason: other ? "drifted" : "removed" };
  if (hasRole(owners, "applied") && !byController) return { reason: "removed" };

  const nulled = site.nulled || site.desired === null;
  if (!byController && other && (nulled || (policy.revertHandEdits && !isRestartStamp(site)))) {
    return { reason: "drifted", detail: "hand-edit" };
  }
  if (nulled && !byController && hasRole(owners, "updated")) return { reason: "removed" };
  // Our patches also own the defaults. A dry run fills those in again, and so tells them apart.
  if (policy.unrecorded && !other && hasRole(owners, "updated")) return { reason: "removed" };
  return { reason: other ? "foreign" : "defaulted" };
}
