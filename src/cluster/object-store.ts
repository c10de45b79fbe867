import { jsonEqual, type KubeObject, withoutManagedFields } from "../model/index.ts";
import type { Cluster } from "./cluster.ts";
import { Informer } from "./informer.ts";
import { isNewer, type ResourceType, type Selection } from "./resource.ts";

export interface ObjectStoreOptions extends Selection {
  /** `key` is `namespace/name`, or `/name` for a cluster-scoped object. There is no object after a deletion. */
  readonly onChange?: (key: string, object: KubeObject | undefined) => void;
  /** Told before `onChange`, with the version that was held, if any, and the new one while it still has `managedFields`. */
  readonly onArrival?: (key: string, held: KubeObject | undefined, arrived: KubeObject) => void;
  readonly onError?: (error: Error) => void;
}

export const storeKey = ({ metadata }: KubeObject): string => `${metadata.namespace ?? ""}/${metadata.name ?? ""}`;
const versionOf = (object: KubeObject | undefined): string => object?.metadata.resourceVersion ?? "";

/** The current objects of one type, kept up to date by an informer. They lack `managedFields`, a third of their size. */
export class ObjectStore {
  readonly ready: Promise<void>;
  readonly #options: ObjectStoreOptions;
  readonly #informer: Informer;
  readonly #objects = new Map<string, KubeObject>();
  /** Keys whose object came from our own write, which the informer has yet to reach. */
  readonly #ahead = new Set<string>();
  #unlisted = new Set<string>();

  constructor(cluster: Cluster, type: ResourceType, options: ObjectStoreOptions = {}) {
    this.#options = { ...options, namespace: type.namespaced ? options.namespace : undefined };
    this.#informer = new Informer(cluster, type, {
      ...options,
      onObject: (object) => this.#observe(storeKey(object), versionOf(object), object),
      onDelete: (object) => this.#observe(storeKey(object), versionOf(object), undefined),
      onListStart: () => {
        this.#unlisted = new Set(this.#objects.keys());
      },
      onListEnd: (resourceVersion) => {
        for (const key of this.#unlisted) this.#observe(key, resourceVersion, undefined);
      },
    });
    this.ready = this.#informer.ready;
  }

  /** Set while the objects may be out of date. */
  get failure(): Error | undefined {
    return this.#informer.failure;
  }

  /** By key, or by namespace and name. */
  get(keyOrNamespace: string, name?: string): KubeObject | undefined {
    return this.#objects.get(name === undefined ? keyOrNamespace : `${keyOrNamespace}/${name}`);
  }

  values(): KubeObject[] {
    return [...this.#objects.values()];
  }

  /** Takes the reply to our own write (not to a dry run), so that the next read sees it before the watch does. */
  remember(object: KubeObject): void {
    const { namespace, labelSelector, fieldSelector } = this.#options;
    const [key, version] = [storeKey(object), versionOf(object)];
    const held = this.#objects.get(key);
    // Once the informer has passed this version, it has shown the object, or what became of it.
    if (!isNewer(version, this.#informer.resourceVersion) || !isNewer(version, versionOf(held))) return;
    // An object that the watch does not cover would stay for ever.
    if (!held && (labelSelector || fieldSelector || (namespace && namespace !== object.metadata.namespace))) return;
    if (!held) this.#unlisted.add(key);
    this.#ahead.add(key);
    this.#set(key, object);
  }

  stop(): void {
    this.#informer.stop();
  }

  #observe(key: string, version: string, object: KubeObject | undefined): void {
    this.#unlisted.delete(key);
    if (this.#ahead.has(key) && isNewer(versionOf(this.#objects.get(key)), version)) return;
    this.#ahead.delete(key);
    this.#set(key, object);
  }

  #set(key: string, object: KubeObject | undefined): void {
    const held = this.#objects.get(key);
    if (versionOf(held) === versionOf(object)) return;
    // Most versions change only the status. What has been worked out from the spec then stays valid, and shares its memory.
    const arrived = object && held?.spec && jsonEqual(held.spec, object.spec) ? { ...object, spec: held.spec } : object;
    if (arrived) this.#options.onArrival?.(key, held, arrived);
    const kept = arrived && withoutManagedFields(arrived);
    if (kept) this.#objects.set(key, kept);
    else this.#objects.delete(key);
    this.#options.onChange?.(key, kept);
  }
}
