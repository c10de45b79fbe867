import { matchesNamespace } from "../../access/index.ts";
import { type Cluster, ObjectStore, type ResourceType, storeKey } from "../../cluster/index.ts";
import { APPLICATIONS } from "../../home/index.ts";
import { type KubeObject, messageOf, TercetError } from "../../model/index.ts";

interface Listener {
  onChange(key: string, object: KubeObject | undefined): void;
  onArrival(key: string, held: KubeObject | undefined, arrived: KubeObject): void;
  onError(error: Error): void;
}

interface Watch {
  readonly store: ObjectStore;
  /** Never rejects. */
  readonly settled: Promise<void>;
  state: "listing" | "listed" | "failed";
}

const EVERYWHERE = "";
const isPlainName = (pattern: string): boolean => /^[a-z\d-]+$/.test(pattern);

/** The Applications, or the ApplicationSets, outside the home namespace. Plain names are watched one by one, so a Role in each is enough. */
export class OtherNamespaces {
  readonly #cluster: Cluster;
  readonly #home: string;
  readonly #type: ResourceType;
  readonly #listener: Listener;
  readonly #watches = new Map<string, Watch>();
  #patterns: readonly string[] = [];
  #matches = new Map<string, boolean>();

  constructor(cluster: Cluster, home: string, type: ResourceType, listener: Listener) {
    this.#cluster = cluster;
    this.#home = home;
    this.#type = type;
    this.#listener = listener;
  }

  get complete(): boolean {
    return [...this.#watches.values()].every(({ state, store }) => state === "listed" && !store.failure);
  }

  /** Nothing for a key in a namespace that no pattern covers. */
  storeOf(key: string): ObjectStore | undefined {
    const namespace = key.slice(0, key.indexOf("/"));
    if (!this.#matches.has(namespace)) this.#matches.set(namespace, matchesNamespace(this.#patterns, namespace));
    return this.#matches.get(namespace)
      ? (this.#watches.get(namespace) ?? this.#watches.get(EVERYWHERE))?.store
      : undefined;
  }

  values(): KubeObject[] {
    return [...this.#watches.values()].flatMap(({ store }) =>
      store.values().filter((object) => this.storeOf(storeKey(object)) === store),
    );
  }

  /** It also tries again the namespaces that could not be listed. */
  async follow(patterns: readonly string[]): Promise<void> {
    const changed = String(patterns) !== String(this.#patterns);
    const before = changed ? this.values() : [];
    if (changed) [this.#patterns, this.#matches] = [patterns, new Map()];
    const scopes = patterns.every(isPlainName) ? patterns.filter((name) => name !== this.#home) : [EVERYWHERE];
    for (const [scope, { store, state }] of this.#watches) {
      if (scopes.includes(scope) && state !== "failed") continue;
      store.stop();
      this.#watches.delete(scope);
    }
    for (const scope of scopes) if (!this.#watches.has(scope)) this.#watches.set(scope, this.#open(scope));
    for (const key of new Set([...before, ...(changed ? this.values() : [])].map(storeKey)))
      this.#listener.onChange(key, this.storeOf(key)?.get(key));
    await Promise.all([...this.#watches.values()].map(({ settled }) => settled));
  }

  stop(): void {
    for (const { store } of this.#watches.values()) store.stop();
  }

  #open(scope: string): Watch {
    const store = new ObjectStore(this.#cluster, this.#type, {
      ...(scope ? { namespace: scope } : { fieldSelector: `metadata.namespace!=${this.#home}` }),
      onChange: (key, object) => this.storeOf(key) && this.#listener.onChange(key, object),
      onArrival: (key, held, arrived) => this.storeOf(key) && this.#listener.onArrival(key, held, arrived),
      onError: (error) => this.#listener.onError(error),
    });
    const where = scope ? `in ${scope}` : "across the cluster, as a pattern needs";
    const failed = (error: unknown): void => {
      watch.state = "failed";
      const key = this.#type === APPLICATIONS ? "application.namespaces" : "applicationsetcontroller.namespaces";
      const message = `${key}: cannot list ${this.#type.kind}s ${where}: ${messageOf(error)}`;
      this.#listener.onError(new TercetError(message));
    };
    const settled = store.ready.then(() => void (watch.state = "listed"), failed);
    const watch: Watch = { store, settled, state: "listing" };
    return watch;
  }
}
