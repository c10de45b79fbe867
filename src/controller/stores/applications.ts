import { type Cluster, type Fence, isStatus, ObjectStore } from "../../cluster/index.ts";
import { persist } from "../../engine/index.ts";
import { APPLICATIONS } from "../../home/index.ts";
import {
  type Application,
  applicationKey,
  type KubeObject,
  mergePatchBetween,
  printable,
  TercetError,
} from "../../model/index.ts";
import { Editors } from "./editors.ts";
import { OtherNamespaces } from "./other-namespaces.ts";
import { foreignWrite, laterWrite, STATUS_MANAGER, type StatusWrite, statusWritesOf } from "./second-writer.ts";

const asApplication = (object: KubeObject | undefined): Application | undefined => object as Application | undefined;

export interface ApplicationsListener {
  /** There is no application after a deletion. */
  onChange(key: string, application: Application | undefined): void;
  /** Each version while it still has its `managedFields`, and the one before it. */
  onArrival?(held: KubeObject | undefined, arrived: KubeObject): void;
  onError(error: Error): void;
  /** Another controller has written an Application outside the home namespace, which is left to it from now on. */
  onContested?(error: Error): void;
}

/** The Application objects, by `namespace/name`. */
export class Applications {
  readonly #cluster: Cluster;
  readonly #namespace: string;
  readonly #store: ObjectStore;
  readonly #others: OtherNamespaces;
  readonly #displaced = new AbortController();
  readonly #contested = new Set<string | undefined>();
  readonly #editors = new Editors();
  #lastFound: StatusWrite | undefined;

  constructor(cluster: Cluster, namespace: string, listener: ApplicationsListener) {
    this.#cluster = cluster;
    this.#namespace = namespace;
    const told = {
      onChange: (key: string, object: KubeObject | undefined) => {
        if (!object) this.#editors.forget(key);
        listener.onChange(key, asApplication(object));
      },
      onArrival: (key: string, held: KubeObject | undefined, arrived: KubeObject) => {
        listener.onArrival?.(held, arrived);
        this.#editors.notice(key, asApplication(held), arrived as unknown as Application);
        if (held) this.#notice(key, held, arrived, listener);
        else if (arrived.metadata.namespace === namespace)
          this.#lastFound = statusWritesOf(arrived).reduce(laterWrite, this.#lastFound);
      },
      onError: (error: Error) => listener.onError(error),
    };
    this.#store = new ObjectStore(cluster, APPLICATIONS, { namespace, ...told });
    this.#others = new OtherNamespaces(cluster, namespace, APPLICATIONS, told);
  }

  get ready(): Promise<void> {
    return this.#store.ready;
  }

  /** Aborts, with the error to show, once another controller has written an Application in the home namespace. */
  get displaced(): AbortSignal {
    return this.#displaced.signal;
  }

  /** The latest write of a status that the Applications of the home namespace had when they were first seen. */
  get lastFound(): StatusWrite | undefined {
    return this.#lastFound;
  }

  /** What has made the latest edit of a spec, where Kubernetes tells. */
  editorOf(application: Application): string | undefined {
    return this.#editors.of(applicationKey(application));
  }

  /** Whether this Application is left to another controller. */
  isContested({ metadata }: Application): boolean {
    return this.displaced.aborted || this.#contested.has(metadata.uid);
  }

  /** Set while they may be out of date. */
  get failure(): Error | undefined {
    return this.#store.failure;
  }

  /** Whether every namespace that may hold Applications has been read, and is current. */
  get complete(): boolean {
    return !this.failure && this.#others.complete;
  }

  /** Also watches the namespaces that match these patterns. It resolves once they have been read, or have failed. */
  follow(patterns: readonly string[]): Promise<void> {
    return this.#others.follow(patterns);
  }

  get(key: string): Application | undefined {
    return asApplication(this.#storeOf(key)?.get(key));
  }

  all(): Application[] {
    return [...this.#store.values(), ...this.#others.values()].flatMap((object) => asApplication(object) ?? []);
  }

  /** Takes the reply to our own create, so that the next read sees it before the watch does. */
  remember(created: KubeObject): void {
    this.#storeOf(applicationKey(created))?.remember(created);
  }

  /** Asks the server, where the watch may be behind. False if the Application is gone. */
  async reread(key: string): Promise<boolean> {
    const [namespace = "", name = ""] = key.split("/");
    const current = await this.#cluster.get({ type: APPLICATIONS, namespace, name });
    if (current) this.#storeOf(key)?.remember(current);
    return current !== undefined;
  }

  /** Whether the server has no later version. Only metadata is asked for, so that it costs the same at any size. */
  async isLatest({ metadata: { namespace, name, resourceVersion } }: Application): Promise<boolean> {
    const selection = { namespace, fieldSelector: `metadata.name=${name}`, metadataOnly: true };
    const { items } = await this.#cluster.list(APPLICATIONS, selection);
    return items.some(({ metadata }) => metadata.resourceVersion === resourceVersion);
  }

  /**
   * Changes an Application, if `change` makes a difference. After a conflict or a lost reply, `change` gets the latest
   * version again, so it must give the same result when applied twice. Gives nothing once the Application is gone.
   */
  update(
    key: string,
    uid: string | undefined,
    change: (current: Application) => Application,
    signal: AbortSignal,
    fence: Fence,
  ): Promise<Application | undefined> {
    const [namespace = "", name = ""] = key.split("/");
    const ref = { type: APPLICATIONS, namespace, name };
    return persist(async (tries) => {
      signal.throwIfAborted();
      const current = asApplication(tries > 0 ? await this.#cluster.get(ref) : this.#storeOf(key)?.get(key));
      if (!current || current.metadata.uid !== uid) return undefined;
      // The write that caused the conflict may be another controller's, which ours would cover up.
      if (tries > 0) this.#storeOf(key)?.remember(current as unknown as KubeObject);
      signal.throwIfAborted();
      const patch = mergePatchBetween(current, change(current));
      const body = {
        ...patch,
        metadata: { ...(patch.metadata as object), resourceVersion: current.metadata.resourceVersion },
      };
      try {
        const written =
          Object.keys(patch).length > 0
            ? await this.#cluster.fenced(fence).patch(ref, "merge", body, { fieldManager: STATUS_MANAGER })
            : current;
        this.#storeOf(key)?.remember(written as KubeObject);
        return written as Application;
      } catch (error) {
        if (isStatus(error, 404)) return undefined;
        throw error;
      }
    }, signal);
  }

  stop(): void {
    this.#store.stop();
    this.#others.stop();
  }

  /** A tenant who may write in a namespace of their own must not be able to stop the whole controller. */
  #notice(key: string, held: KubeObject, arrived: KubeObject, listener: ApplicationsListener): void {
    if (this.#cluster.readOnly || this.#contested.has(arrived.metadata.uid)) return;
    const write = foreignWrite(held, arrived);
    if (!write) return;
    const seen = `Another controller has written ${write.what} into the Application ${key}, as the field manager "${printable(write.manager)}", and both would sync it.`;
    if (arrived.metadata.namespace === this.#namespace) {
      const advice = "Stop that controller, which may run in another namespace or cluster, or serve with --read-only.";
      this.#displaced.abort(new TercetError(`${seen} Tercet has stopped writing. ${advice}`));
      return;
    }
    this.#contested.add(arrived.metadata.uid);
    const advice = "Take its namespace out of application.namespaces, or stop that controller and restart Tercet.";
    listener.onContested?.(new TercetError(`${seen} Tercet leaves it alone from now on. ${advice}`));
  }

  #storeOf(key: string): ObjectStore | undefined {
    return key.startsWith(`${this.#namespace}/`) ? this.#store : this.#others.storeOf(key);
  }
}
