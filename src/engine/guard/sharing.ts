import { isCrd, type KubeObject, keyId, trackedBy, trackingOf } from "../../model/index.ts";
import type { Context } from "../context.ts";
import type { Target } from "../compare/target.ts";
import { claimsOn, type PeerClaim } from "./peers.ts";

/** The other application that has a target's object. Any number may share a CRD or a destination namespace. */
export function otherOwnerOf(
  context: Context,
  { key, implied }: Pick<Target, "key" | "implied">,
  live: KubeObject,
): string | undefined {
  const owner = isCrd(key) || implied ? undefined : trackedBy(live, trackingOf(context.settings));
  return owner === context.instance ? undefined : owner;
}

/** The objects that Git has, and that no sync takes because their owner still declares them. By key id. */
export async function heldByOwners(
  context: Context,
  targets: readonly Pick<Target, "key" | "sharedWith">[],
): Promise<Map<string, PeerClaim>> {
  const shared = targets.filter(({ sharedWith }) => sharedWith);
  if (shared.length === 0 || !context.peers) return new Map();
  const only = new Set(shared.flatMap(({ sharedWith }) => sharedWith ?? []));
  const claims = await claimsOn(context.peers, { ...context, keys: shared.map(({ key }) => key), objects: [], only });
  return new Map(
    shared.flatMap(({ key, sharedWith }) => {
      const claim = claims
        ?.get(keyId(key))
        ?.find(({ application, kind }) => application === sharedWith && kind !== "inside");
      return claim ? [[keyId(key), claim] as const] : [];
    }),
  );
}

/**
 * The application that holds an object about to be written. Since the comparison, another may have created it, or its
 * owner may have come to declare it again.
 */
export async function newHolderOf(context: Context, target: Target, live: KubeObject): Promise<string | undefined> {
  const sharedWith = otherOwnerOf(context, target, live);
  const [claim] = (await heldByOwners(context, [{ key: target.key, sharedWith }])).values();
  // An owner that has let go of it, and cannot be read now, has not changed its mind.
  return claim && (claim.kind === "declares" || sharedWith !== target.sharedWith) ? sharedWith : undefined;
}
