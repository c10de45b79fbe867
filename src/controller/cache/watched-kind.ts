import { type Cluster, Informer, isNewer, type ResourceType, storeKey } from "../../cluster/index.ts";
import { NO_COPIES } from "../../home/index.ts";
import { foundBy, isSecret, type KubeObject, parseJson, stringifyJson, type Tracking } from "../../model/index.ts";
import { mapInSlices, packText, unpackText } from "../../platform/index.ts";

/** Someone who wants to know when an object changes. */
export interface Observer {
  touch(): void;
}

interface Entry {
  /** As text, which takes a third of the memory. Absent for an object that is known not to exist. */
  json: string | undefined;
  /** The text is compressed, to a third again. */
  isPacked: boolean;
  readonly version: string;
  readonly owner: string | undefined;
  /** It came from a request of ours, and the watch has yet to reach it. */
  ahead: boolean;
}

/** With more foreign objects than this, their names are not kept, and the server is asked instead. */
const FOREIGN_NAMES = 2000;
/** An object that has just changed is likely to be read, or to change again. */
const PACKED_AFTER_MS = 10_000;

function objectIn(entry: Entry | undefined): KubeObject | undefined {
  if (entry?.json === undefined) return undefined;
  return parseJson(entry.isPacked ? unpackText(entry.json).toString() : entry.json) as KubeObject;
}

function pack(entry: Entry): void {
  if (entry.json !== undefined && !entry.isPacked) [entry.json, entry.isPacked] = [packText(entry.json), true];
}

export interface WatchedKindOptions {
  readonly tracking: Tracking;
  readonly namespace: string | undefined;
  /** An object of this application has changed. */
  onOwned(instance: string): void;
  /** Any object of the kind has changed. */
  onEvent(): void;
  onError(error: Error): void;
}

/** The objects of one kind that applications own or name. Memory does not grow with the others. */
export class WatchedKind {
  readonly informer: Informer;
  readonly #cluster: Cluster;
  readonly #type: ResourceType;
  readonly #options: WatchedKindOptions;
  readonly #entries = new Map<string, Entry>();
  readonly #byOwner = new Map<string, Set<string>>();
  readonly #pins = new Map<string, Observer[]>();
  #foreign: Set<string> | undefined = new Set();
  #unlisted = new Set<string>();
  /** The objects that have changed since the last ones were packed, and those of the round before, which are next. */
  #changed = { lately: new Set<string>(), before: new Set<string>() };

  constructor(cluster: Cluster, type: ResourceType, options: WatchedKindOptions) {
    this.#cluster = cluster;
    this.#type = type;
    this.#options = options;
    this.informer = new Informer(cluster, type, {
      namespace: options.namespace,
      labelSelector: isSecret(type) ? NO_COPIES : undefined,
      onObject: (object) => this.#observe(storeKey(object), object.metadata.resourceVersion ?? "", object),
      onDelete: (object) => this.#observe(storeKey(object), object.metadata.resourceVersion ?? "", undefined),
      onListStart: () => {
        this.#unlisted = new Set([...this.#entries.keys(), ...(this.#foreign ?? [])]);
        for (const entry of this.#entries.values()) entry.ahead = false;
      },
      onListEnd: (version) => {
        for (const name of this.#unlisted) this.#observe(name, version, undefined);
      },
      onError: (error) => options.onError(error),
    });
  }

  get size(): number {
    return this.#entries.size;
  }

  /** Reads an object, and tells the observer of its changes until it is unpinned. */
  async get(namespace: string, name: string, observer: Observer): Promise<KubeObject | undefined> {
    const id = `${namespace}/${name}`;
    this.#pin(id, observer);
    if (!this.#entries.has(id) && this.#mayBeForeign(id)) {
      const object = await this.#cluster.get({ type: this.#type, namespace, name });
      // An event that came meanwhile is followed by all later ones, so it may stand.
      if (!this.#entries.has(id) && this.#pins.has(id))
        this.#store(id, object?.metadata.resourceVersion ?? "", object, true);
    }
    return objectIn(this.#entries.get(id));
  }

  /** Whether `get` would give the same version, or again nothing, without a request. It pins the object too. */
  stillHas(id: string, seen: KubeObject | undefined, observer: Observer): boolean {
    this.#pin(id, observer);
    const entry = this.#entries.get(id);
    if (!entry) return !seen && !this.#mayBeForeign(id);
    return entry.json === undefined ? !seen : entry.version === seen?.metadata.resourceVersion;
  }

  unpin(id: string, observer: Observer): void {
    const others = this.#pins.get(id)?.filter((each) => each !== observer) ?? [];
    if (others.length > 0) {
      this.#pins.set(id, others);
      return;
    }
    this.#pins.delete(id);
    const entry = this.#entries.get(id);
    if (!entry || entry.owner !== undefined) return;
    this.#entries.delete(id);
    if (entry.json !== undefined) this.#noteForeign(id);
  }

  ownedBy(instance: string, isWanted: (id: string) => boolean): KubeObject[] {
    const ids = [...(this.#byOwner.get(instance) ?? [])].filter(isWanted);
    return ids.flatMap((id) => objectIn(this.#entries.get(id)) ?? []);
  }

  /** Takes the reply to a write. Once the watch has passed it, the watch has shown the object or what became of it. */
  written(object: KubeObject, writer: Observer): void {
    const [id, version] = [storeKey(object), object.metadata.resourceVersion ?? ""];
    if (!isNewer(version, this.informer.resourceVersion) || !isNewer(version, this.#entries.get(id)?.version ?? ""))
      return;
    this.#store(id, version, object, true);
    for (const observer of this.#pins.get(id) ?? []) if (observer !== writer) observer.touch();
  }

  #mayBeForeign(id: string): boolean {
    return !this.#foreign || this.#foreign.has(id);
  }

  #pin(id: string, observer: Observer): void {
    const observers = this.#pins.get(id) ?? [];
    if (!observers.includes(observer)) this.#pins.set(id, observers.concat(observer));
  }

  #observe(id: string, version: string, object: KubeObject | undefined): void {
    // The informer has no version during its first list, which tells of no change.
    if (this.informer.resourceVersion) this.#options.onEvent();
    this.#unlisted.delete(id);
    const before = this.#entries.get(id);
    if (before?.ahead && isNewer(before.version, version)) return;
    if (before && (object ? before.version === version : before.json === undefined)) {
      before.ahead = false;
      return;
    }
    const owner = this.#store(id, version, object, false);
    for (const instance of new Set([before?.owner, owner])) if (instance !== undefined) this.#options.onOwned(instance);
    for (const observer of this.#pins.get(id) ?? []) observer.touch();
  }

  #store(id: string, version: string, object: KubeObject | undefined, ahead: boolean): string | undefined {
    const [previous, owner] = [this.#entries.get(id)?.owner, object && foundBy(object, this.#options.tracking)];
    if (previous !== undefined && previous !== owner) {
      const names = this.#byOwner.get(previous);
      if (names?.delete(id) && names.size === 0) this.#byOwner.delete(previous);
    }
    if (owner !== undefined) this.#byOwner.set(owner, (this.#byOwner.get(owner) ?? new Set<string>()).add(id));
    this.#foreign?.delete(id);
    if (owner !== undefined || this.#pins.has(id)) {
      this.#entries.set(id, { json: object && stringifyJson(object), isPacked: false, version, owner, ahead });
      const { lately, before } = this.#changed;
      if (lately.size + before.size === 0) this.#packLater();
      lately.add(id);
    } else {
      this.#entries.delete(id);
      if (object) this.#noteForeign(id);
    }
    return owner;
  }

  #packLater(): void {
    setTimeout(() => {
      const { lately, before } = this.#changed;
      const resting = [...before].flatMap((id) => (lately.has(id) ? [] : (this.#entries.get(id) ?? [])));
      this.#changed = { lately: new Set(), before: lately };
      if (lately.size > 0) this.#packLater();
      void mapInSlices(resting, pack);
    }, PACKED_AFTER_MS).unref();
  }

  #noteForeign(id: string): void {
    if (this.#foreign && this.#foreign.add(id).size > FOREIGN_NAMES) this.#foreign = undefined;
  }
}
