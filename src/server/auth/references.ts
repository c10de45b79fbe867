import { type Cluster, ObjectStore } from "../../cluster/index.ts";
import { dataOf, SECRETS } from "../../home/index.ts";
import { messageOf } from "../../model/index.ts";
import type { Log } from "../../platform/index.ts";

const PART_OF_LABEL = "app.kubernetes.io/part-of";
export const PART_OF = { [PART_OF_LABEL]: "argocd" };
const RETRY_MS = 10_000;

/** `$key` stands for a key of argocd-secret, and `$name:key` for one of another Secret. */
export function referenceIn(value: string | undefined): { name?: string; key: string } | undefined {
  const [, name, key] = /^\$(?:([a-z\d][a-z\d.-]*):)?(.+)$/.exec(value ?? "") ?? [];
  return key ? { name, key } : undefined;
}

/** Follows the other Secrets that the settings refer to. One counts only while it is labelled as Argo CD's. */
export class ReferredSecrets {
  readonly #open: (name: string) => ObjectStore;
  readonly #log: Log;
  readonly #stores = new Map<string, ObjectStore>();

  constructor(cluster: Cluster, namespace: string, log: Log, onChange: () => void) {
    const labelSelector = `${PART_OF_LABEL}=argocd`;
    this.#open = (name) =>
      new ObjectStore(cluster, SECRETS, { namespace, labelSelector, fieldSelector: `metadata.name=${name}`, onChange });
    this.#log = log;
  }

  /** Resolves once each Secret has been read, or could not be. */
  get settled(): Promise<unknown> {
    return Promise.allSettled([...this.#stores.values()].map(({ ready }) => ready));
  }

  value(name: string, key: string): string | undefined {
    return dataOf(this.#stores.get(name)?.values()[0])[key];
  }

  follow(names: readonly string[]): void {
    for (const [name, store] of this.#stores) {
      if (names.includes(name)) continue;
      store.stop();
      this.#stores.delete(name);
    }
    for (const name of names) if (!this.#stores.has(name)) this.#start(name);
  }

  #start(name: string): void {
    const store = this.#open(name);
    const isWanted = (): boolean => this.#stores.get(name) === store;
    this.#stores.set(name, store);
    store.ready.catch((error: unknown) => {
      if (!isWanted()) return;
      this.#log.error({}, `The settings refer to the Secret ${name}, which cannot be read: ${messageOf(error)}`);
      setTimeout(() => isWanted() && this.#start(name), RETRY_MS).unref();
    });
  }
}
