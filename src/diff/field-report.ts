import { type FieldReport, type IgnoreDifference, type Json, jsonEqual, type ObjectKey } from "../model/index.ts";
import { type Address, jqPathOf, labelOf, pointerOf } from "./merge/address.ts";
import type { Decision } from "./merge/decision.ts";
import { hasRole, latestOther, onlyWeApplied } from "./merge/owners.ts";
import { sameQuantity } from "./quantity.ts";
import type { Mask } from "./secrets.ts";

/** The `ignoreDifferences` entry that covers just this field of this object. */
function ignoreEntryFor({ group, kind, namespace, name }: ObjectKey, address: Address): IgnoreDifference {
  const jqPath = jqPathOf(address);
  return {
    ...(group && { group }),
    kind,
    ...(namespace && { namespace }),
    name,
    ...(jqPath ? { jqPathExpressions: [jqPath] } : { jsonPointers: [pointerOf(address)] }),
  };
}

export function fieldReport(key: ObjectKey, { site, reason, detail, rule, shown }: Decision, mask: Mask): FieldReport {
  const path = site.address.map((step) => (typeof step === "string" ? step : step.index));
  const masked = (value: Json | undefined): Json | undefined =>
    value === undefined ? undefined : mask.value(path, value);
  // What our server-side apply still owns has the value that we applied.
  const stillOurs = hasRole(site.owners, "applied") && (reason === "changed" || reason === "removed");
  const values = shown ?? { ...site, lastApplied: site.lastApplied ?? (stillOurs ? site.live : undefined) };
  const writer = reason === "defaulted" ? undefined : latestOther(site.owners)?.entry;
  const label = mask.label(labelOf(site.address));
  const isIgnorable = (reason === "drifted" || detail === "autoscaled") && label === labelOf(site.address);
  return {
    path: pointerOf(site.address),
    label,
    reason,
    detail,
    desired: masked(values.desired),
    lastApplied: masked(values.lastApplied),
    live: masked(values.live),
    manager: writer?.manager,
    managerTime: writer?.time,
    rule,
    ignoreEntry: isIgnorable ? ignoreEntryFor(key, site.address) : undefined,
  };
}

/** Whether Git has a new value for an ignored field, which no sync will write. */
export function ignoresNewValue({ site, reason }: Decision, hasLastApplied: boolean): boolean {
  const { desired, lastApplied, live } = site;
  if (reason !== "ignored" || desired == null || jsonEqual(desired, live) || sameQuantity(desired, live)) return false;
  // Without recorded values only a scalar tells: the server adds defaults to anything larger.
  return hasLastApplied ? !jsonEqual(lastApplied, desired) : typeof desired !== "object" && onlyWeApplied(site.owners);
}
