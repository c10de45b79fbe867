import { type Cluster, type Freshness, type ResourceType, refreshed } from "../../cluster/index.ts";
import { FORBIDDEN, inventoryOf, keysOf, listMetadata, scopesOf } from "../../engine/index.ts";
import type { Reach } from "../../home/index.ts";
import { foundBy, type Inventory, keyOf, type KubeObject, type Settings, trackingOf } from "../../model/index.ts";

interface SearchResult {
  readonly inventories: ReadonlyMap<string, Inventory>;
  readonly forbidden: readonly ResourceType[];
  /** Kinds whose list failed, and which may hold any application's objects. */
  readonly failed: readonly ResourceType[];
}

interface Search {
  readonly find: (freshness?: Freshness) => Promise<SearchResult>;
  latest?: Promise<SearchResult>;
}

/** Finds the kinds in which applications have objects, for the first comparison of one. Those that wait share one search. */
export class Survey {
  readonly #cluster: Cluster;
  readonly #place: { readonly settings: Settings; readonly server: string; readonly reach: Reach };
  readonly #searches = new Map<string, Search>();

  constructor(cluster: Cluster, place: { settings: Settings; server: string; reach: Reach }) {
    this.#cluster = cluster;
    this.#place = place;
  }

  /** `namespaces` are searched for the kinds that may not be listed across the cluster. */
  async inventory(instance: string, namespaces: readonly string[], notBefore: number): Promise<Inventory> {
    const wide = await this.#searched("", notBefore);
    const hasSearched = this.#place.reach.namespaces.length > 0;
    const narrow = !hasSearched && wide.forbidden.some(({ namespaced }) => namespaced) ? namespaces : [];
    const all = [wide, ...(await Promise.all(narrow.map((namespace) => this.#searched(namespace, notBefore))))];
    const keys = all.flatMap(({ inventories, failed }) => [
      ...keysOf(inventories.get(instance) ?? {}),
      ...failed.map(({ group, kind }) => ({ group, kind, namespace: "", name: "" })),
    ]);
    return inventoryOf(keys);
  }

  /** One search runs at a time, so that a stream of new applications does not start one each. */
  async #searched(namespace: string, notBefore: number): Promise<SearchResult> {
    const search: Search = this.#searches.get(namespace) ?? { find: refreshed(() => this.#list(namespace)) };
    this.#searches.set(namespace, search);
    await search.latest?.catch(() => {});
    const result = search.find({ notBefore });
    search.latest = result;
    return result;
  }

  async #list(namespace: string): Promise<SearchResult> {
    const tracking = trackingOf(this.#place.settings);
    const scopes = namespace
      ? (await this.#searched("", 0)).forbidden
          .filter(({ namespaced }) => namespaced)
          .map((type) => ({ type, namespaces: [namespace] }))
      : scopesOf(this.#place, await this.#cluster.discover({ notBefore: Date.now() }), undefined, []);
    const inventories = new Map<string, Inventory>();
    const note = (object: KubeObject): false => {
      const owner = foundBy(object, tracking);
      if (owner !== undefined) inventories.set(owner, inventoryOf([keyOf(object)], inventories.get(owner)));
      return false;
    };
    const { unseen } = await listMetadata(this.#cluster, scopes, note);
    const typesWhere = (forbidden: boolean): ResourceType[] =>
      unseen.filter(({ cause }) => (cause === FORBIDDEN) === forbidden).map(({ type }) => type);
    return { inventories, forbidden: typesWhere(true), failed: typesWhere(false) };
  }
}
