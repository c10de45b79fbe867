import { LRUCache } from "lru-cache";
import type { ObjectRef } from "../../cluster/index.ts";
import { type Context, listMetadata, scopesOf } from "../../engine/index.ts";
import { keyOf } from "../../model/index.ts";

/** The objects of one namespace, or of none, by the uids of their owners. */
export type Owned = ReadonlyMap<string, readonly ObjectRef[]>;

export type Surveys = LRUCache<string, Promise<Owned>>;

/** A survey lists every kind, so viewers share it for longer than a list of pods. */
export const newSurveys = (): Surveys => new LRUCache({ max: 100, ttl: 10_000, ttlAutopurge: true });

/** Lists metadata alone. A kind that is excluded, or may not be listed, is passed over. */
export async function survey(context: Context, namespace: string): Promise<Owned> {
  const discovery = await context.cluster.discover();
  const everywhere = scopesOf(context, discovery, undefined, [namespace]);
  const scopes = namespace
    ? everywhere
        .filter(({ type, namespaces }) => type.namespaced && namespaces.includes(namespace))
        .map(({ type }) => ({ type, namespaces: [namespace], confined: true }))
    : everywhere.filter(({ type }) => !type.namespaced);
  const owned = new Map<string, ObjectRef[]>();
  await listMetadata(context.cluster, scopes, (object) => {
    const key = keyOf(object);
    const type = discovery.preferred(key);
    for (const { uid } of object.metadata.ownerReferences ?? []) {
      const refs = owned.get(uid) ?? [];
      if (type) refs.push({ type, namespace: key.namespace, name: key.name });
      owned.set(uid, refs);
    }
    return false;
  });
  return owned;
}
