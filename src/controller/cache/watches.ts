import { type Informer, isStatus, type ResourceType } from "../../cluster/index.ts";
import { isTransient } from "../../engine/index.ts";
import type { Reach } from "../../home/index.ts";
import { kindId } from "../../model/index.ts";
import type { Observer } from "./watched-kind.ts";

/** How long a refused list is not asked for again. */
const FORBIDDEN_MS = 120_000;
const FAILED_MS = 5000;

interface Slot<Store> {
  readonly store: Store;
  /** Never rejects: it gives the error that the first list met. */
  readonly listed: Promise<Error | undefined>;
  readonly users: Set<Observer>;
  retryAt?: number;
}

type Open<Store> = (type: ResourceType, namespace: string | undefined, onError: (error: Error) => void) => Store;

export interface WatchesOptions {
  readonly reach: Reach;
  onKindGone(): void;
  /** A watch has failed, perhaps with the whole cluster. */
  onTrouble(): void;
}

/** Starts each watch when it is first needed: across the cluster where that is allowed, and else by namespace. */
export class Watches<Store extends { readonly informer: Informer }> {
  readonly #open: Open<Store>;
  readonly #options: WatchesOptions;
  readonly #slots = new Map<string, Slot<Store>>();
  #stopped = false;

  constructor(open: Open<Store>, options: WatchesOptions) {
    this.#open = open;
    this.#options = options;
  }

  /** The up-to-date store that covers a namespace, or why there is none: the caller must then ask the server itself. */
  async covering(
    type: ResourceType,
    namespace: string | undefined,
    user: Observer,
    used: Set<Set<Observer>>,
  ): Promise<Store | "failing" | undefined> {
    if (this.#stopped) return undefined;
    const use = async (scope: string | undefined): Promise<Slot<Store> | Error> => {
      const slot = this.#slot(type, scope);
      used.add(slot.users.add(user));
      return (await slot.listed) ?? slot.store.informer.failure ?? slot;
    };
    const { namespaces, clusterResources } = this.#options.reach;
    const confined = namespaces.length > 0;
    if (confined && !(type.namespaced ? namespaces.includes(namespace ?? "") : clusterResources)) return undefined;
    const first = await use(confined && type.namespaced ? namespace : undefined);
    const found = isStatus(first, 403) && type.namespaced && namespace ? await use(namespace) : first;
    if (this.#stopped) return undefined;
    if (!(found instanceof Error)) return found.store;
    return isTransient(found) ? "failing" : undefined;
  }

  /** The stores whose first list has not failed, each with its kind's id. */
  all(): { kind: string; store: Store }[] {
    return [...this.#slots].flatMap(([id, { store, retryAt }]) =>
      retryAt ? [] : [{ kind: id.slice(0, id.lastIndexOf("/")), store }],
    );
  }

  /** The stores of a type that are running. */
  running(type: ResourceType, namespace: string): Store[] {
    return [undefined, namespace].flatMap((scope) => this.#slots.get(slotId(type, scope))?.store ?? []);
  }

  stopUnused(): void {
    for (const [id, slot] of this.#slots) if (slot.users.size === 0) this.#stop(id);
  }

  /** A sync that still reads through these watches goes on by asking the server. */
  stopAll(): void {
    this.#stopped = true;
    for (const id of this.#slots.keys()) this.#stop(id);
  }

  #stop(id: string): void {
    const slot = this.#slots.get(id);
    slot?.store.informer.stop();
    this.#slots.delete(id);
    for (const user of slot?.users ?? []) user.touch();
  }

  #slot(type: ResourceType, namespace: string | undefined): Slot<Store> {
    const id = slotId(type, namespace);
    const known = this.#slots.get(id);
    if (known && Date.now() < (known.retryAt ?? Number.POSITIVE_INFINITY)) return known;
    let toldAt = 0;
    const store = this.#open(type, namespace, (error) => {
      if (!isStatus(error, 403, 404)) this.#options.onTrouble();
      if (isStatus(error, 404)) {
        this.#options.onKindGone();
        this.#stop(id);
      } else if (isStatus(error, 403)) {
        // The right was taken away. The users read again, and narrow the watch to their namespaces.
        store.informer.stop();
        slot.retryAt = Date.now() + FORBIDDEN_MS;
        for (const user of slot.users) user.touch();
      } else if (Date.now() - toldAt > FORBIDDEN_MS) {
        toldAt = Date.now();
        for (const user of slot.users) user.touch();
      }
    });
    const failed = (error: Error): Error => {
      if (isStatus(error, 404)) this.#options.onKindGone();
      else if (!isStatus(error, 403)) this.#options.onTrouble();
      slot.retryAt = Date.now() + (isStatus(error, 403) ? FORBIDDEN_MS : FAILED_MS);
      return error;
    };
    const slot: Slot<Store> = {
      store,
      listed: store.informer.ready.then(() => undefined, failed),
      users: known?.users ?? new Set(),
    };
    this.#slots.set(id, slot);
    return slot;
  }
}

const slotId = (type: ResourceType, namespace: string | undefined): string =>
  `${kindId(type)}/${type.version}:${namespace ?? "*"}`;
