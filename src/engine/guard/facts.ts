import pLimit from "p-limit";
import { type Discovery, unlessStatus } from "../../cluster/index.ts";
import {
  isNamespace,
  keyId,
  keyOf,
  kindId,
  type KubeObject,
  type ObjectKey,
  stringAt,
  trackedBy,
  trackingOf,
} from "../../model/index.ts";
import {
  type Contents,
  type Deletion,
  type GuardFacts,
  guard,
  isClaim,
  isNeededByPods,
  runsPods,
  type Use,
  uses,
} from "../../sync/index.ts";
import type { Context } from "../context.ts";
import { assessHealth } from "../health.ts";
import { scopesOf } from "../live/inventory.ts";
import { PARALLEL_REQUESTS } from "../live/persist.ts";
import { podsOf } from "../live/pods.ts";
import { claimsOn, type PeerClaim, type ClaimQuery } from "./peers.ts";

/** What a comparison knows without asking, and hands to the deletions that follow it. */
export interface GuardBasis
  extends Pick<GuardFacts, "syncOptions" | "namespacesInUse" | "slips" | "unserved" | "emptiedSource" | "leaving"> {
  readonly discovery: Discovery;
  /** Git's objects. */
  readonly objects: readonly KubeObject[];
}

export interface GatheredFacts extends GuardFacts {
  readonly claims?: ReadonlyMap<string, readonly PeerClaim[]>;
  /** The other applications could not be listed. */
  readonly blind?: boolean;
}

const plainFacts = ({ instance, settings, forbidden }: Context, basis: GuardBasis): GatheredFacts => ({
  ...basis,
  instance,
  tracking: trackingOf(settings),
  forbidden,
});

const CLAIMS = { group: "", kind: "PersistentVolumeClaim" };

async function contentsOf(context: Context, discovery: Discovery, namespace: string): Promise<Contents> {
  const claims = discovery.preferred(CLAIMS);
  const types = scopesOf({ ...context, reach: undefined }, discovery, undefined, [namespace]).map(({ type }) => type);
  // Claims go with their Namespace, also where the settings exclude them.
  const scopes = [...new Set([...types, ...(claims ? [claims] : [])])]
    .filter(({ namespaced }) => namespaced)
    .map((type) => ({ type, namespaces: [namespace], confined: true }));
  const allowed = context.reach?.namespaces ?? [];
  const { objects, unseen } =
    allowed.length > 0 && !allowed.includes(namespace)
      ? { objects: [], unseen: scopes }
      : await context.live.contents(scopes);
  const whole = async (object: KubeObject): Promise<KubeObject[]> => {
    if (!claims || !isClaim(keyOf(object))) return [object];
    return [await context.live.get({ ...keyOf(object), type: claims })].flatMap((claim) => claim ?? []);
  };
  const unlisted = unseen.map(({ type }) => type).sort((a, b) => Number(isClaim(b)) - Number(isClaim(a)));
  return {
    objects: (await pLimit(PARALLEL_REQUESTS).map(objects, whole)).flat(),
    unlisted: [...unlisted.map(({ plural }) => plural), ...discovery.brokenGroups.keys()],
  };
}

/** A volume is deleted as soon as its claim lets go of it, so it must stay for as long as that does. */
async function claimOf(context: Context, discovery: Discovery, volume: KubeObject): Promise<Contents> {
  const [namespace = "", name] = ["namespace", "name"].map((field) => stringAt(volume, "spec", "claimRef", field));
  const type = discovery.preferred(CLAIMS);
  const claim = type && name ? await context.live.get({ type, namespace, name }).catch(unlessStatus(403)) : undefined;
  return { objects: claim ? [claim] : [], unlisted: [] };
}

const mayYetStart = (pod: KubeObject): boolean =>
  !["Succeeded", "Failed"].includes(stringAt(pod, "status", "phase") ?? "");

/** For each of these objects, Git's workloads that no longer name it, and still use it. */
async function usesOf(context: Context, basis: GuardBasis, keys: readonly ObjectKey[]): Promise<Map<string, Use[]>> {
  const found = new Map<string, Use[]>();
  const workloads =
    keys.length > 0 ? basis.objects.filter((each) => each.kind !== "Pod" && each.kind !== "Job" && runsPods(each)) : [];
  await pLimit(PARALLEL_REQUESTS).map(workloads, async (manifest) => {
    const workload = keyOf(manifest);
    const dropped = keys.filter((key) => key.namespace === workload.namespace && !uses(manifest, key));
    const type = dropped.length > 0 && !context.forbidden?.(workload) && basis.discovery.preferred(workload);
    const live = type && (await context.live.get({ ...workload, type }).catch(unlessStatus(403)));
    if (!live) return;
    const pods = (await podsOf(context, live))?.filter(mayYetStart);
    // A rollout that has failed or is paused keeps its old pods too.
    const health = pods ? undefined : await assessHealth(live, context.settings, context.scripts);
    const mayBeRolling = health !== undefined && health.status !== "Healthy";
    for (const key of dropped) {
      const by = uses(live, key) ? "template" : mayBeRolling || pods?.some((pod) => uses(pod, key)) ? "pod" : undefined;
      if (by) found.set(keyId(key), [...(found.get(keyId(key)) ?? []), { workload, by }]);
    }
  });
  return found;
}

/** Looks up what the guard needs to know of these objects. Nothing is asked about one that is kept anyway. */
export async function gatherFacts(
  context: Context,
  basis: GuardBasis,
  objects: readonly KubeObject[],
  deletion: Deletion,
  asking: Pick<ClaimQuery, "fresh" | "itself"> = {},
): Promise<GatheredFacts> {
  const plain = plainFacts(context, basis);
  const isPruning = deletion === "prune" || deletion === "cascade";
  const isOpen =
    (facts: GuardFacts) =>
    (live: KubeObject): boolean => {
      const protection = guard(live, facts, deletion);
      // What the project forbids is no work left undone once another application wants it.
      const isFinal = protection.kind === "keep" && (protection.cause !== "forbidden" || facts !== plain);
      return !live.metadata.deletionTimestamp && !isFinal;
    };
  const ownerOf = (live: KubeObject): string => trackedBy(live, plain.tracking) ?? context.instance;
  const open = objects.filter(isOpen(plain)).filter((live) => isPruning || ownerOf(live) !== context.instance);
  if (open.length === 0) return plain;

  const only = isPruning ? undefined : new Set(open.map(ownerOf));
  const question = { ...context, ...asking, keys: open.map(keyOf), objects: basis.objects, only };
  const claims = context.peers && (await claimsOn(context.peers, question));
  const claimed = { ...plain, claims, blind: context.peers && !claims };
  const left = isPruning ? open.filter(isOpen(claimed)) : [];
  const contents = new Map<string, Contents>();
  for (const live of left) {
    const key = keyOf(live);
    if (isNamespace(key)) contents.set(keyId(key), await contentsOf(context, basis.discovery, key.name));
    if (kindId(key) === "/PersistentVolume") contents.set(keyId(key), await claimOf(context, basis.discovery, live));
  }
  return { ...claimed, contents, uses: await usesOf(context, basis, left.map(keyOf).filter(isNeededByPods)) };
}
