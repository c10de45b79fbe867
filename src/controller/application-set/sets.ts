import { mayHoldSets } from "../../access/index.ts";
import { isStatus, ObjectStore, storeKey, unlessStatus } from "../../cluster/index.ts";
import { APPLICATION_SETS } from "../../home/index.ts";
import {
  ANNOTATION,
  type Application,
  type ApplicationSet,
  applicationKey,
  attempt,
  FINALIZER,
  type KubeObject,
  messageOf,
  owningSet,
  setPolicy,
  setting,
} from "../../model/index.ts";
import { startOneByOne } from "../../platform/index.ts";
import type { Services } from "../services.ts";
import type { Leadership } from "../sharding/leadership.ts";
import { OtherNamespaces } from "../stores/other-namespaces.ts";
import { STATUS_MANAGER } from "../stores/second-writer.ts";
import { ArgoSetController } from "./argo.ts";
import type { SetServices } from "./services.ts";
import { goesWith } from "./succession.ts";
import type { SetWorker } from "./worker.ts";

/** A missing CRD or right is asked about again at the controller's next round, which comes each minute. */
const UNAVAILABLE_MS = 30_000;

export interface SetsOptions {
  readonly leadership: Leadership;
  /** Whether the Deployment of Argo CD's ApplicationSet controller has a pod. */
  readonly isArgoDeployed: () => boolean;
  /** Has the controller look again at whether it may work on an Application. */
  review(key: string, notBefore?: number): void;
}

/** The ApplicationSet objects by `namespace/name`, and a worker for each that this replica leads. */
export class ApplicationSets {
  readonly #services: SetServices;
  readonly #options: SetsOptions;
  readonly #others: OtherNamespaces;
  readonly #workers = new Map<string, SetWorker>();
  /** The Applications that a set is creating. */
  readonly #new = new Set<string>();
  #store: ObjectStore;
  #failedAt: number | undefined;
  #Worker: typeof SetWorker | undefined;
  #phase: "starting" | "running" | "stopped" = "starting";

  constructor(services: Services, options: SetsOptions) {
    this.#options = options;
    this.#services = {
      ...services,
      generations: services.declarations.generations,
      argo: new ArgoSetController(options.isArgoDeployed, services.log),
      sets: this,
      beforeComparing: (keys, work) => this.#beforeComparing(keys, work),
    };
    this.#others = new OtherNamespaces(services.local, services.namespace, APPLICATION_SETS, {
      onChange: (key) => this.#onChange(key),
      // A tenant who may write the status of a set must not be able to hold up all sets.
      onArrival() {},
      onError: (error) => services.log.warn({}, error.message),
    });
    this.#store = this.#open();
  }

  /** An installation that was upgraded without the CRD or the right goes on without sets. */
  get ready(): Promise<void> {
    return this.#store.ready.catch(unlessStatus(403, 404));
  }

  get(key: string): ApplicationSet | undefined {
    return this.#storeOf(key)?.get(key) as ApplicationSet | undefined;
  }

  all(): ApplicationSet[] {
    const all = [...this.#store.values(), ...this.#others.values()];
    return all.filter((each) => this.#storeOf(storeKey(each))) as unknown as ApplicationSet[];
  }

  /** Those that this replica leads. */
  get led(): ApplicationSet[] {
    return this.all().filter((set) => this.#options.leadership.fenceOf(applicationKey(set)));
  }

  remember(set: ApplicationSet): void {
    this.#storeOf(applicationKey(set))?.remember(set as unknown as KubeObject);
  }

  /** Whether an Application must be left alone for now: its set is still creating others, or is about to save it. */
  withholds(application: Application): boolean {
    if (this.#new.has(applicationKey(application))) return true;
    const { namespace, deletionTimestamp } = application.metadata;
    const owner = deletionTimestamp ? owningSet(application) : undefined;
    const set = owner && this.get(`${namespace}/${owner.name}`);
    if (!set || !set.metadata.finalizers?.includes(FINALIZER.resources) || !goesWith(set, application)) return false;
    return !attempt(() => setPolicy(set, this.#services.home().settings).deletes);
  }

  run(): void {
    this.#phase = "running";
  }

  /** Looks at every set again, after the settings or the leadership have changed. */
  review(notBefore = Date.now()): void {
    for (const key of new Set([...this.#workers.keys(), ...this.all().map(applicationKey)]))
      this.#onChange(key, notBefore);
    for (const worker of this.#workers.values()) worker.schedule();
  }

  /** Brings the watches in line with the settings, and tries again those that have failed. */
  async follow(): Promise<void> {
    if (this.#phase === "stopped") return;
    if (Date.now() - (this.#failedAt ?? Infinity) >= UNAVAILABLE_MS) this.#store = this.#open();
    await this.#others.follow(setting(this.#services.home().settings.data, "applicationsetcontroller.namespaces"));
  }

  onApplication(key: string, application: Application | undefined): void {
    for (const worker of this.#workers.values()) worker.onApplication(key, application);
  }

  onReferences(url: string): void {
    for (const worker of this.#workers.values()) worker.onReferences(url);
  }

  /** Has the selected sets ask their generators at once, whichever replica leads them. */
  refreshEverywhere(selects: (set: ApplicationSet, read: SetWorker["commits"]) => boolean): void {
    const { local, fence, log, readOnly, argo } = this.#services;
    for (const set of this.all()) {
      const worker = this.#workers.get(applicationKey(set));
      if (!selects(set, worker?.commits ?? []) || readOnly || argo.isDeployed) continue;
      if (worker) {
        worker.refresh("all");
        continue;
      }
      const { namespace = "", name } = set.metadata;
      const patch = { metadata: { annotations: { [ANNOTATION.setRefresh]: "true" } } };
      local
        .fenced(fence)
        .patch({ type: APPLICATION_SETS, namespace, name }, "merge", patch, { fieldManager: STATUS_MANAGER })
        .catch((error: unknown) =>
          log.warn({ applicationSet: name }, `A refresh could not be passed on: ${messageOf(error)}`),
        );
    }
  }

  stop(): void {
    this.#phase = "stopped";
    for (const worker of this.#workers.values()) worker.stop();
    this.#workers.clear();
    this.#store.stop();
    this.#others.stop();
  }

  #open(): ObjectStore {
    const { local, namespace, log, argo } = this.#services;
    const report = (error: unknown): void =>
      log[isStatus(error, 403, 404) ? "debug" : "warn"]({}, `The ApplicationSets cannot be read: ${messageOf(error)}`);
    const store = new ObjectStore(local, APPLICATION_SETS, {
      namespace,
      onChange: (key) => this.#onChange(key),
      onArrival: (_key, held, arrived) => argo.notice(held, arrived),
      onError: report,
    });
    this.#failedAt = undefined;
    store.ready.catch((error: unknown) => {
      if (this.#phase !== "stopped") report(error);
      this.#failedAt = Date.now();
    });
    return store;
  }

  #storeOf(key: string): ObjectStore | undefined {
    const namespace = key.slice(0, key.indexOf("/"));
    if (namespace === this.#services.namespace) return this.#store;
    return attempt(() => mayHoldSets(this.#services.home(), namespace)) ? this.#others.storeOf(key) : undefined;
  }

  #onChange(key: string, notBefore = Date.now()): void {
    const { readOnly, applications, log } = this.#services;
    if (this.#phase !== "running" || readOnly) return;
    const [set, worker, fence] = [this.get(key), this.#workers.get(key), this.#options.leadership.fenceOf(key)];
    if (!set || set.metadata.deletionTimestamp) {
      for (const each of applications.all())
        if (`${each.metadata.namespace}/${owningSet(each)?.name}` === key) this.#options.review(applicationKey(each));
    }
    if (set && fence && worker?.uid === set.metadata.uid) return worker?.update(set);
    worker?.stop();
    this.#workers.delete(key);
    if (worker) this.#services.events.emit({ type: "setReleased", key });
    if (!set || !fence) return;
    if (this.#Worker) this.#workers.set(key, new this.#Worker({ ...this.#services, fence }, key, set, notBefore));
    else {
      const start = ({ SetWorker: Worker }: typeof import("./worker.ts")): void => {
        this.#Worker = Worker;
        this.#onChange(key, notBefore);
      };
      import("./worker.ts").then(start).catch((error: unknown) => log.error({}, messageOf(error)));
    }
  }

  async #beforeComparing<T>(keys: readonly string[], work: () => Promise<T>): Promise<T> {
    for (const key of keys) this.#new.add(key);
    try {
      return await work();
    } finally {
      for (const key of keys) this.#new.delete(key);
      // One answer from Git will do for all of them.
      const now = Date.now();
      void startOneByOne(keys, (key) => this.#options.review(key, now));
    }
  }
}
