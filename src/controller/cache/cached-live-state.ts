import type { Informer, ObjectRef, ResourceType } from "../../cluster/index.ts";
import { type Listing, directLiveState, type LiveState, type Scope, type Seen } from "../../engine/index.ts";
import { kindId, type KubeObject, type Tracking } from "../../model/index.ts";
import { type Clock, sleep, WOKEN } from "../../platform/index.ts";
import type { ClusterCache } from "./cluster-cache.ts";
import type { Observer } from "./watched-kind.ts";
import type { Watches } from "./watches.ts";

interface Pinnable {
  unpin(id: string, observer: Observer): void;
}

/** What one application has read, and so is told about. */
class Interests {
  readonly watches = new Set<Set<Observer>>();
  readonly pins = new Map<Pinnable, Set<string>>();

  pin(store: Pinnable, id: string): void {
    if (!this.pins.get(store)?.add(id)) this.pins.set(store, new Set([id]));
  }

  /** Gives up all that `kept` lacks. */
  release(observer: Observer, kept?: Interests): void {
    for (const users of this.watches) if (!kept?.watches.has(users)) users.delete(observer);
    for (const [store, ids] of this.pins) {
      for (const id of ids) if (!kept?.pins.get(store)?.has(id)) store.unpin(id, observer);
    }
  }
}

const UNWATCHED_POLL_MS = 2000;

/** One application's view of a cluster's watches. What cannot be watched is read from the server. */
export class CachedLiveState implements LiveState, Observer {
  readonly cache: ClusterCache;
  /** Counts the changes to what has been read. */
  changes = 0;
  /** Something was read past the watches, so that no change to it will be told. */
  unwatched = false;
  /** The reason was a watch that fails for now, and is worth trying again soon. */
  failing = false;
  /** Nothing for a view that follows only the objects that it reads. */
  readonly #instance: string | undefined;
  readonly #clock: Clock;
  readonly #onChange: (() => void) | undefined;
  #interests = new Interests();
  #closed = false;
  #woken = false;
  #sleeper: AbortController | undefined;

  constructor(cache: ClusterCache, instance: string | undefined, clock: Clock, onChange?: () => void) {
    this.cache = cache;
    this.#instance = instance;
    this.#clock = clock;
    this.#onChange = onChange;
    if (onChange && instance) cache.owners.set(instance, this);
  }

  touch(): void {
    this.changes++;
    this.wake();
    this.#onChange?.();
  }

  /** Ends a waiting sync's sleep, or spares it the next one. */
  wake(): void {
    this.#woken = true;
    this.#sleeper?.abort(WOKEN);
  }

  async changed(ms: number, signal: AbortSignal): Promise<void> {
    if (!this.#woken && !signal.aborted) {
      const sleeper = new AbortController();
      const stop = (): void => sleeper.abort(WOKEN);
      this.#sleeper = sleeper;
      signal.addEventListener("abort", stop);
      await sleep(this.unwatched ? Math.min(ms, UNWATCHED_POLL_MS) : ms, sleeper.signal, this.#clock);
      signal.removeEventListener("abort", stop);
      this.#sleeper = undefined;
    }
    this.#woken = false;
  }

  async get(ref: ObjectRef): Promise<KubeObject | undefined> {
    const namespace = ref.type.namespaced ? ref.namespace : "";
    const kind = await this.#covering(this.cache.kinds, ref.type, namespace);
    if (!kind || this.#closed) return this.#direct().get(ref);
    this.#interests.pin(kind, `${namespace}/${ref.name}`);
    return kind.get(namespace, ref.name, this);
  }

  async unchanged<T extends Seen>(objects: readonly T[]): Promise<Set<T>> {
    const groups = new Map<ResourceType, Map<string, T[]>>();
    for (const each of objects) {
      if (!each.ref) continue;
      const { type, namespace } = each.ref;
      const byNamespace = groups.get(type) ?? new Map<string, T[]>();
      if (!byNamespace.get(namespace)?.push(each)) groups.set(type, byNamespace.set(namespace, [each]));
    }
    const found = new Set<T>();
    for (const [type, byNamespace] of groups) {
      for (const [given, group] of byNamespace) {
        const namespace = type.namespaced ? given : "";
        const kind = await this.#covering(this.cache.kinds, type, namespace);
        if (!kind || this.#closed) continue;
        for (const each of group) {
          const id = `${namespace}/${each.ref?.name}`;
          this.#interests.pin(kind, id);
          if (kind.stillHas(id, each.live, this)) found.add(each);
        }
      }
    }
    return found;
  }

  async listOwned(
    instance: string,
    tracking: Tracking,
    scopes: readonly Scope[],
    known?: Pick<ReadonlySet<string>, "has">,
  ): Promise<Listing> {
    const search = async (scope: Scope): Promise<Listing> => {
      const namespaces = scope.namespaces.length > 0 ? scope.namespaces : [undefined];
      const kinds = await Promise.all(
        namespaces.map((namespace) => this.#covering(this.cache.kinds, scope.type, namespace)),
      );
      if (kinds.includes(undefined)) return this.#direct().listOwned(instance, tracking, [scope]);
      const prefix = `${kindId(scope.type)}:`;
      const isWanted = (id: string): boolean => !known?.has(prefix + id);
      return { objects: [...new Set(kinds)].flatMap((kind) => kind?.ownedBy(instance, isWanted) ?? []), unseen: [] };
    };
    const parts = await Promise.all(scopes.map(search));
    return { objects: parts.flatMap(({ objects }) => objects), unseen: parts.flatMap(({ unseen }) => unseen) };
  }

  contents(scopes: readonly Scope[]): Promise<Listing> {
    return directLiveState(this.cache.cluster).contents(scopes);
  }

  async all(type: ResourceType, namespace: string): Promise<readonly KubeObject[] | undefined> {
    const specs = await this.#covering(this.cache.specs, type, namespace);
    if (!specs || this.#closed) return directLiveState(this.cache.cluster).all(type, namespace);
    this.#interests.pin(specs, namespace);
    return specs.all(namespace, this);
  }

  written({ type, namespace }: ObjectRef, object: KubeObject): void {
    this.changes++;
    for (const kind of this.cache.kinds.running(type, namespace)) kind.written(object, this);
  }

  /** Runs a comparison that reads all that matters now, and then stops watching whatever it did not read. */
  async watchingOnly<T>(comparison: () => Promise<T>): Promise<T> {
    const before = this.#interests;
    this.#interests = new Interests();
    this.unwatched = false;
    this.failing = false;
    try {
      return await comparison();
    } finally {
      before.release(this, this.#closed ? undefined : this.#interests);
    }
  }

  /** Work that is still under way goes on by asking the server. */
  close(): void {
    this.#closed = true;
    this.wake();
    this.#interests.release(this);
    if (this.#instance && this.cache.owners.get(this.#instance) === this) this.cache.owners.delete(this.#instance);
  }

  async #covering<Store extends { informer: Informer }>(
    watches: Watches<Store>,
    type: ResourceType,
    namespace: string | undefined,
  ): Promise<Store | undefined> {
    const found = this.#closed ? undefined : await watches.covering(type, namespace, this, this.#interests.watches);
    if (found !== "failing") return found;
    this.failing = this.unwatched = true;
    return undefined;
  }

  #direct(): LiveState {
    this.unwatched = true;
    return directLiveState(this.cache.cluster);
  }
}
