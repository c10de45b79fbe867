import { gvkOf, hashJson, isObject, type Json, jsonEqual, type KubeObject } from "../model/index.ts";
import { locate } from "./merge/address.ts";
import { type Decision, differs, siteId } from "./merge/decision.ts";
import { hasRole, latestOther } from "./merge/owners.ts";
import type { Prediction } from "./predict.ts";
import { contentOf } from "./prepare.ts";
import { sameQuantity } from "./quantity.ts";
import { isItem, type Site } from "./merge/site.ts";

/** The ids of predicted differences that are none: the server would store what it has already. */
export type Settled = ReadonlySet<string>;

const idsWhere = ({ decisions }: Prediction, isSettled: (decision: Decision) => boolean): Settled =>
  new Set(decisions.filter((decision) => differs(decision) && isSettled(decision)).map(({ site }) => siteId(site)));

/**
 * Reads the server's answer to a dry run, only where the prediction differed: a webhook may stamp every write.
 */
export function settledByServer(prediction: Prediction, answer: KubeObject): Settled {
  const content = contentOf(answer, prediction.withStatus);
  const known = new Map<Site, boolean>();
  const unchanged = (site: Site | undefined): boolean => {
    if (!site) return false;
    const same = known.get(site) ?? jsonEqual(locate(content, site.address).value, site.live);
    known.set(site, same);
    return same;
  };
  return idsWhere(prediction, ({ site }) => unchanged(site.enclosure) || unchanged(site));
}

/** In the reply to our own write, whatever still differs is how the server stores it. */
export const settledByWrite = (prediction: Prediction): Settled => idsWhere(prediction, () => true);

const isBlank = (value: Json | undefined): boolean =>
  value === "" || (Array.isArray(value) ? value.length === 0 : isObject(value) && Object.values(value).every(isBlank));

const isBuiltIn = (group: string): boolean => /^[^.]*$|\.k8s\.io$/.test(group) && !group.startsWith("gateway.");

/** Built-in fields in which an empty string or a zero asks the cluster to choose. */
const ASSIGNED: readonly unknown[] = [
  "clusterIP",
  "nodePort",
  "targetPort",
  "protocol",
  "volumeName",
  "imagePullPolicy",
];

/** Built-in schemas omit most defaults. What appeared in an atomic value that only we wrote is taken for one. */
function isLikelyDefault(site: Site, hasLastApplied: boolean): boolean {
  const isScalar = typeof site.live !== "object" || site.address.at(-1) === "status";
  const neverApplied = site.lastApplied === undefined && (hasLastApplied || isScalar);
  return site.within === "atomic" && !isItem(site) && neverApplied && !latestOther(site.owners);
}

/** Whether a built-in kind is likely to store Git's value as the live one. */
function isLikelyNormalized(site: Site, wanted: Json, hasLastApplied: boolean): boolean {
  const { address, desired, lastApplied, live, schema, owners } = site;
  if (schema?.quantity) return sameQuantity(wanted, live);
  if (!wanted && !lastApplied && ASSIGNED.includes(address.at(-1))) return !hasRole(owners, "hand");
  if (live !== undefined) return wanted === "" && !lastApplied && !latestOther(owners) && !hasRole(owners, "applied");
  const wasApplied = jsonEqual(lastApplied, desired) || !hasLastApplied;
  return isBlank(wanted) || (wasApplied && (wanted === false || wanted === 0));
}

/** A judgement from the schema and the records alone, for when the server cannot be asked. */
export function settledBySchema(prediction: Prediction): Settled {
  const { hasLastApplied } = prediction;
  const builtIn = isBuiltIn(gvkOf(prediction.live).group);
  return idsWhere(prediction, ({ site, wanted, detail }) => {
    if (detail === "order") return false;
    if (wanted !== undefined) return builtIn && isLikelyNormalized(site, wanted, hasLastApplied);
    return jsonEqual(site.schema?.default, site.live) || (builtIn && isLikelyDefault(site, hasLastApplied));
  });
}

/** Equal for two predictions about which the server would say the same. Others' labels and annotations do not count. */
export function questionOf({ live, decisions }: Prediction): string {
  const { metadata: _, ...body } = contentOf(live, false);
  const asked = decisions.filter(differs).map(({ site, wanted }) => [siteId(site), [wanted], [site.live]]);
  return hashJson([live.metadata.uid, body, asked]);
}

/** The decisions, with the settled ones turned into what they are: the server's own spelling or default. */
export const confirmed = ({ decisions }: Prediction, settled: Settled): Decision[] =>
  decisions.map((decision) =>
    differs(decision) && settled.has(siteId(decision.site)) ? { site: decision.site, reason: "defaulted" } : decision,
  );
