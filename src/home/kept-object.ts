import { type Cluster, isStatus, ObjectStore, type ResourceType } from "../cluster/index.ts";
import type { KubeObject } from "../model/index.ts";

export interface KeptObjectListener {
  onChange(): void;
  onError?(error: Error): void;
}

/** Follows one ConfigMap or Secret of settings. One that vanishes is not an empty one: its last version stays. */
export class KeptObject {
  readonly store: ObjectStore;
  readonly #title: string;
  #last: KubeObject | undefined;
  #deleted = false;

  constructor(cluster: Cluster, type: ResourceType, namespace: string, name: string, listener: KeptObjectListener) {
    this.#title = `The ${type.kind} ${name} in ${namespace}`;
    this.store = new ObjectStore(cluster, type, {
      namespace,
      fieldSelector: `metadata.name=${name}`,
      onChange: (_key, object) => {
        this.#last = object ?? this.#last;
        this.#deleted = !object;
        listener.onChange();
      },
      onError: (error) => listener.onError?.(error),
    });
  }

  /** Nothing only where it has not existed since the start. */
  get last(): KubeObject | undefined {
    return this.#last;
  }

  get deleted(): boolean {
    return this.#deleted;
  }

  /** Why `last` is not what the cluster has. A server that is merely away is no fault of the settings. */
  get fault(): string | undefined {
    if (this.#deleted)
      return `${this.#title} has been deleted. What it last held stays in force until Tercet restarts. Restore it, or create it empty if that is meant.`;
    return isStatus(this.store.failure, 403)
      ? `${this.#title} may no longer be read. What it last held stays in force. Let Tercet list and watch it again.`
      : undefined;
  }
}
