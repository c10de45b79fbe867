import { type Cluster, ObjectStore, type ResourceType } from "../../cluster/index.ts";
import { CONFIG_MAPS, dataOf, SECRETS } from "../../home/index.ts";
import { messageOf, NOTIFICATIONS } from "../../model/index.ts";

const RETRY_MS = 60_000;

/** One object, which may be missing. Where it cannot be read, that is tried again. */
class Watched {
  data: Record<string, string> | undefined;
  fault: string | undefined;
  #store: ObjectStore | undefined;
  #retry: NodeJS.Timeout | undefined;

  constructor(cluster: Cluster, type: ResourceType, namespace: string, name: string, onChange: () => void) {
    const open = (): void => {
      const take = (): void => {
        [this.data, this.fault] = [dataOf(store.get(namespace, name)), undefined];
        if (this.#store === store) onChange();
      };
      const store = new ObjectStore(cluster, type, {
        namespace,
        fieldSelector: `metadata.name=${name}`,
        onChange: take,
      });
      this.#store = store;
      store.ready.then(take, (error: unknown) => {
        if (this.#store !== store) return;
        this.fault = `The ${type.kind} ${name} in ${namespace} cannot be read: ${messageOf(error)}`;
        this.#retry = setTimeout(open, RETRY_MS).unref();
        onChange();
      });
    };
    open();
  }

  stop(): void {
    clearTimeout(this.#retry);
    this.#store?.stop();
    this.#store = undefined;
  }
}

/** The notification settings of one namespace, as text. The Secret is watched only once there is a service. */
export class WatchedSettings {
  readonly #configMap: Watched;
  #secret: Watched | undefined;

  constructor(cluster: Cluster, namespace: string, onChange: () => void) {
    this.#configMap = new Watched(cluster, CONFIG_MAPS, namespace, NOTIFICATIONS.configMap, () => {
      if (this.hasServices) this.#secret ??= new Watched(cluster, SECRETS, namespace, NOTIFICATIONS.secret, onChange);
      onChange();
    });
  }

  get hasServices(): boolean {
    return Object.keys(this.#configMap.data ?? {}).some((key) => key.startsWith("service."));
  }

  get fault(): string | undefined {
    return this.#configMap.fault ?? this.#secret?.fault;
  }

  /** Nothing until both have been read. */
  get current(): { data: Record<string, string>; secrets: Record<string, string> | undefined } | undefined {
    const [{ data }, secrets] = [this.#configMap, this.#secret?.data];
    return data && (secrets || !this.#secret) ? { data, secrets } : undefined;
  }

  stop(): void {
    this.#configMap.stop();
    this.#secret?.stop();
  }
}
