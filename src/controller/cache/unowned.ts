import { type Cluster, type Freshness, refreshed } from "../../cluster/index.ts";
import { listMetadata, scopesOf } from "../../engine/index.ts";
import { holdsCopies } from "../../home/index.ts";
import { type KubeObject, keyId, keyOf, type ObjectKey, trackedBy, trackingOf } from "../../model/index.ts";

/** An object that no other object owns, and the application that it is tracked to, if any. */
export interface TopLevelObject {
  readonly key: ObjectKey;
  readonly instance: string | undefined;
}

type Place = Parameters<typeof scopesOf>[0];

interface Listing {
  readonly list: (freshness: Freshness) => Promise<TopLevelObject[]>;
  readonly usedAt: number;
}

const UNUSED_MS = 3600_000;

/**
 * Lists the namespaces in which a project wants orphans found. Watching every kind there would cost far more than one
 * list of metadata an interval, which all applications of the namespace share.
 */
export class Unowned {
  readonly #cluster: Cluster;
  readonly #place: Place;
  readonly #lists = new Map<string, Listing>();

  constructor(cluster: Cluster, place: Place) {
    this.#cluster = cluster;
    this.#place = place;
  }

  in(namespace: string, freshness: Freshness): Promise<TopLevelObject[]> {
    const list = this.#lists.get(namespace)?.list ?? refreshed(() => this.#list(namespace));
    this.#lists.set(namespace, { list, usedAt: Date.now() });
    return list(freshness);
  }

  /** Namespaces come and go, as those of previews do. */
  forgetUnused(): void {
    for (const [namespace, { usedAt }] of this.#lists)
      if (Date.now() - usedAt > UNUSED_MS) this.#lists.delete(namespace);
  }

  async #list(namespace: string): Promise<TopLevelObject[]> {
    const scopes = scopesOf(this.#place, await this.#cluster.discover(), undefined, [namespace])
      .filter(({ type, namespaces }) => type.namespaced && namespaces.includes(namespace))
      .map(({ type }) => ({ type, namespaces: [namespace], confined: true }));
    const tracking = trackingOf(this.#place.settings);
    const found: TopLevelObject[] = [];
    const note = (object: KubeObject): false => {
      if (!object.metadata.ownerReferences?.length && !holdsCopies(object))
        found.push({ key: keyOf(object), instance: trackedBy(object, tracking) });
      return false;
    };
    await listMetadata(this.#cluster, scopes, note);
    return found.sort((a, b) => (keyId(a.key) < keyId(b.key) ? -1 : 1));
  }
}
