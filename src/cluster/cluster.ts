import { LRUCache } from "lru-cache";
import {
  DEFAULT_LIMITS,
  FIELD_MANAGER,
  type FieldSchema,
  type GroupVersionKind,
  type JsonObject,
  type KubeObject,
  stringAt,
  TercetError,
} from "../model/index.ts";
import {
  listPages,
  type Page,
  type PageOptions,
  type WatchEvent,
  type WatchOptions,
  watchEvents,
} from "./collection.ts";
import type { Connection } from "./connection.ts";
import { type Discovery, discoveryReader } from "./discovery.ts";
import { dryRunCheck, type WhyNoDryRun } from "./dry-runs.ts";
import { unlessStatus } from "./errors.ts";
import { type CallLimits, Endpoint } from "./transport/endpoint.ts";
import { type Freshness, refreshed } from "./refreshed.ts";
import { type Call, type ClusterOptions, type Fence, Requester, type ReviewKind } from "./transport/requester.ts";
import { collectionPath, type ObjectRef, objectPath, type ResourceType, withQuery } from "./resource.ts";
import { Schemas } from "./schemas.ts";

export interface WriteOptions {
  readonly dryRun?: boolean;
  readonly fieldManager?: string;
  readonly fieldValidation?: "Strict" | "Warn" | "Ignore";
  readonly subresource?: string;
}

export interface DeleteOptions {
  /** A precondition, like `resourceVersion`. One that fails is a 409. */
  readonly uid?: string;
  readonly resourceVersion?: string;
  readonly propagation?: "Foreground" | "Background" | "Orphan";
  readonly dryRun?: boolean;
}

export interface ListOptions extends PageOptions {
  /** Filters page by page, so that what is not wanted is never held all at once. */
  readonly keep?: (object: KubeObject) => boolean;
}

export interface LogOptions {
  readonly container?: string;
  readonly tailLines?: number;
  readonly follow?: boolean;
  readonly sinceSeconds?: number;
  readonly previous?: boolean;
  readonly timestamps?: boolean;
  /** Ends the lines, without an error. */
  readonly signal?: AbortSignal;
}

const PATCH_TYPES = {
  merge: "application/merge-patch+json",
  strategic: "application/strategic-merge-patch+json",
  json: "application/json-patch+json",
  apply: "application/apply-patch+yaml",
};
export type PatchType = keyof typeof PATCH_TYPES;

const PODS = { group: "", version: "v1", kind: "Pod", plural: "pods", namespaced: true };
const LASTING_ANSWER_KEPT_MS = 300_000;
const ANSWER_KEPT_MS = 1000;
const VERSION_KEPT_MS = 10 * 60_000;

/** What is the same for every identity, and is asked for as the connection's own. */
interface SharedCaches {
  readonly discover: (freshness?: Freshness) => Promise<Discovery>;
  readonly version: (freshness?: Freshness) => Promise<string>;
  readonly schemas: Schemas;
  readonly whyNoDryRun: WhyNoDryRun;
  /** By identity and question. */
  readonly answers: LRUCache<string, Promise<object | undefined>>;
}

const cachesOf = (requester: Requester, schemas = new Schemas(requester)): SharedCaches => ({
  discover: refreshed(discoveryReader(requester)),
  version: refreshed(async () => {
    const gitVersion = stringAt(await requester.json({ path: "/version" }), "gitVersion") ?? "";
    return /\d+\.\d+\.\d+/.exec(gitVersion)?.[0] ?? gitVersion;
  }),
  schemas,
  whyNoDryRun: dryRunCheck(requester, schemas),
  answers: new LRUCache({ max: 100, ttl: ANSWER_KEPT_MS }),
});

/** A client of one Kubernetes cluster. Objects stay plain JSON, and every call has a deadline. */
export class Cluster {
  readonly server: string;
  /** Aborts when the client is closed. */
  readonly closed: AbortSignal;
  readonly #connection: Connection;
  readonly #requester: Requester;
  readonly #caches: SharedCaches;
  readonly #ownsConnections: boolean;

  /** `parent` is for `as` and `fenced`. */
  constructor(connection: Connection, options: ClusterOptions = {}, parent?: Cluster) {
    const { requestMs = DEFAULT_LIMITS.requestSeconds * 1000, responseBytes = DEFAULT_LIMITS.responseBytes } = options;
    const endpoint = parent ? parent.#requester.endpoint : new Endpoint(connection, { requestMs, responseBytes });
    this.server = endpoint.server;
    this.closed = endpoint.closed;
    this.#connection = connection;
    this.#requester = new Requester(endpoint, options, connection.impersonate);
    this.#caches = parent ? parent.#caches : cachesOf(this.#requester);
    this.#ownsConnections = !parent;
  }

  get readOnly(): boolean {
    return this.#requester.options.readOnly ?? false;
  }

  discover(freshness?: Freshness): Promise<Discovery> {
    return this.#caches.discover(freshness);
  }

  /** Such as `1.34.3`, without a vendor's suffix. */
  version({ notBefore = Date.now() - VERSION_KEPT_MS }: Freshness = {}): Promise<string> {
    return this.#caches.version({ notBefore });
  }

  /** The server publishes a CRD's schema a moment after the CRD is Established. */
  schemaOf(gvk: GroupVersionKind, freshness?: Freshness): Promise<FieldSchema | undefined> {
    return this.#caches.schemas.of(gvk, freshness);
  }

  /** Why a dry run of this kind might change the cluster. Every dry run of such a kind is refused here, unsent. */
  whyNoDryRun(gvk: GroupVersionKind): Promise<string | undefined> {
    return this.#caches.whyNoDryRun(gvk);
  }

  /**
   * Lets an answer serve these credentials for a second, so that many syncs at once ask only once, and one that `lasts`
   * for longer. Use it only for a check ahead of a write, which the server checks again anyway. The lack of an answer is not kept.
   */
  async cachedBriefly<T extends object | undefined>(
    question: string,
    ask: () => Promise<T>,
    lasts?: (answer: T) => boolean,
  ): Promise<T> {
    const key = JSON.stringify([this.#connection.impersonate, question]);
    const { answers } = this.#caches;
    const asked = answers.get(key);
    const known = asked && (await asked.catch(() => undefined));
    if (known) return known as T;
    const answer = ask();
    answers.set(key, answer);
    if (lasts?.(await answer)) answers.set(key, Promise.resolve(await answer), { ttl: LASTING_ANSWER_KEPT_MS });
    return answer;
  }

  async get(ref: ObjectRef): Promise<KubeObject | undefined> {
    return this.#requester.object({ path: objectPath(ref) }).catch(absent);
  }

  async list(type: ResourceType, options: ListOptions = {}): Promise<{ items: KubeObject[]; resourceVersion: string }> {
    let [kept, resourceVersion]: [KubeObject[][], string] = [[], ""];
    for await (const page of this.pages(type, options)) {
      if (page.first) [kept, resourceVersion] = [[], page.resourceVersion];
      kept.push(options.keep ? page.items.filter(options.keep) : page.items);
    }
    return { items: kept.flat(), resourceVersion };
  }

  pages(type: ResourceType, options: PageOptions): AsyncIterable<Page> {
    return listPages(this.#requester, type, options);
  }

  /** One watch request. An `Informer` keeps watching. */
  watch(type: ResourceType, options: WatchOptions): AsyncIterable<WatchEvent> {
    return watchEvents(this.#requester, type, options);
  }

  async create(type: ResourceType, namespace: string, object: object, options: WriteOptions = {}): Promise<KubeObject> {
    const name = stringAt(object, "metadata", "name") ?? "";
    const { subresource } = options;
    const path = subresource ? objectPath({ type, namespace, name }, subresource) : collectionPath(type, namespace);
    return this.#write(type, { method: "POST", path, body: object }, options);
  }

  async update(ref: ObjectRef, object: object, options: WriteOptions = {}): Promise<KubeObject> {
    return this.#write(ref.type, { method: "PUT", path: objectPath(ref, options.subresource), body: object }, options);
  }

  /** An apply always forces. */
  async patch(ref: ObjectRef, type: PatchType, body: object, options: WriteOptions = {}): Promise<KubeObject> {
    const [path, headers] = [objectPath(ref, options.subresource), { "content-type": PATCH_TYPES[type] }];
    return this.#write(ref.type, { method: "PATCH", path, headers, body }, options, type === "apply");
  }

  /** False if the object was already gone. */
  async delete(ref: ObjectRef, options: DeleteOptions = {}): Promise<boolean> {
    const { uid, resourceVersion, propagation = "Background", dryRun } = options;
    if (dryRun) await this.#requireDryRuns(ref.type);
    const body = {
      apiVersion: "v1",
      kind: "DeleteOptions",
      preconditions: { uid, resourceVersion },
      propagationPolicy: propagation,
      dryRun: dryRun ? ["All"] : undefined,
    };
    // The server goes by the body. The query says it again for audit logs, which would show a real deletion.
    const path = withQuery(objectPath(ref), { dryRun: dryRun && "All" });
    const call = { method: "DELETE", path, body, writes: !dryRun };
    return (await this.#requester.object(call).catch(absent)) !== undefined;
  }

  review(kind: ReviewKind, spec?: object): Promise<JsonObject> {
    return this.#requester.review(kind, spec);
  }

  async *logs(namespace: string, pod: string, options: LogOptions = {}): AsyncIterable<string> {
    const { container, tailLines, follow, sinceSeconds, previous, timestamps, signal } = options;
    const query = { container, tailLines, follow, sinceSeconds, previous, timestamps };
    const path = withQuery(objectPath({ type: PODS, namespace, name: pod }, "log"), query);
    const silenceMs = follow ? undefined : this.#requester.endpoint.limits.requestMs;
    try {
      yield* this.#requester.lines({ path, headers: { accept: "application/json, */*" }, signal, silenceMs });
    } catch (error) {
      if (!signal?.aborted) throw error;
    }
  }

  /** The same cluster as another user. It shares this client's connections and caches, and closes with it. */
  as(user: string): Cluster {
    return new Cluster({ ...this.#connection, impersonate: { user } }, this.#requester.options, this);
  }

  /** A client with this one's options and connections of its own. `connect` is given this client's connection. */
  sibling(connect: (own: Connection) => Connection, options: ClusterOptions = {}): Cluster {
    return new Cluster(connect(this.#connection), { ...this.#requester.options, ...options });
  }

  /** The same client, whose writes must also pass a fence. */
  fenced({ beforeWrite, onWrite }: Fence): Cluster {
    const { options } = this.#requester;
    const both = (): void => {
      options.beforeWrite?.();
      beforeWrite();
    };
    return new Cluster(this.#connection, { ...options, beforeWrite: both, onWrite: onWrite ?? options.onWrite }, this);
  }

  /** For the calls from now on, also those of the clients that share these connections. */
  setLimits(limits: CallLimits): void {
    this.#requester.endpoint.limits = limits;
  }

  /** Ends every call and informer. Idle connections do not keep the process alive, closed or not. */
  close(): void {
    if (this.#ownsConnections) this.#requester.endpoint.close();
  }

  async #requireDryRuns(type: ResourceType): Promise<void> {
    const why = await this.whyNoDryRun(type);
    if (why) throw new TercetError(`No dry run was sent: ${why}.`);
  }

  async #write(type: ResourceType, call: Call, options: WriteOptions, force = false): Promise<KubeObject> {
    const { dryRun, fieldManager = FIELD_MANAGER, fieldValidation } = options;
    if (dryRun) await this.#requireDryRuns(type);
    const path = withQuery(call.path, { dryRun: dryRun && "All", fieldManager, fieldValidation, force });
    return this.#requester.object({ ...call, path, writes: !dryRun });
  }
}

const absent = unlessStatus(404);
