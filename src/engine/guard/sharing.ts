import { keyId } from "../../model/index.ts";
import type { Context } from "../context.ts";
import type { Target } from "../target.ts";
import { claimsOn, type PeerClaim } from "./peers.ts";

/** The objects that Git has, and that no sync takes because their owner still declares them. By key id. */
export async function heldByOwners(context: Context, targets: readonly Target[]): Promise<Map<string, PeerClaim>> {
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
