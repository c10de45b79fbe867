import type { Project } from "../../access/index.ts";
import type { ObjectRef } from "../../cluster/index.ts";
import {
  capabilitiesOf,
  type Context,
  type CopyKeeper,
  type DestinationAccess,
  inventoryOf,
  keysOf,
  openApplication,
  type Peers,
  renderApplication,
  type RenderOptions,
  type VerdictMemory,
} from "../../engine/index.ts";
import {
  type Admission,
  admit,
  findProject,
  type Home,
  requireProject,
  resolveDestination,
  UnregisteredCluster,
} from "../../home/index.ts";
import {
  afterArgo,
  ANNOTATION,
  annotationOf,
  type Application,
  instanceName,
  type Inventory,
  isUnderWay,
  jsonEqual,
  keyOfStatus,
  messageOf,
  sourcesOf,
  stateOf,
  TercetError,
} from "../../model/index.ts";
import type { Rendered } from "../../source/index.ts";
import { CachedLiveState } from "../cache/cached-live-state.ts";
import { type Destination, reaching, type Tenant } from "../cache/destination.ts";
import type { Services } from "../services.ts";
import { InvalidSpec } from "./spec.ts";

/** What has changed: a watched object, a chart's values, the rules, whether the cluster answers, or its Secret, which closes it. */
export type Listener = (what: "input" | "values" | "rules" | "connection" | "closed") => void;

export interface WatchedContext extends Context {
  readonly live: CachedLiveState;
  readonly project: Project | undefined;
  readonly destination: Destination;
}

interface Caches {
  readonly verdicts: VerdictMemory;
  readonly gitNotBefore: number;
  readonly clusterNotBefore?: number;
}

/** Each step of a pass asks whether the application is admitted. */
const admissions = new WeakMap<Application, { readonly home: Home; readonly admission: Admission }>();

/** One application's way to its cluster and its sources, under rules that may change at any time. It must be closed. */
export class Connection implements Tenant {
  /** What the application has read of its cluster, and so is told about. */
  live: CachedLiveState | undefined;
  readonly #services: Services;
  readonly #listener: Listener | undefined;
  /** Whatever was deployed before this time is found by a search that starts after it. */
  readonly #openedAt: number;
  /** The present destination, and the one that a running sync began on. */
  readonly #joined = new Set<Destination>();
  /** The objects that a chart takes its values from. Apart from `live`, which keeps only what a comparison reads. */
  #values: CachedLiveState | undefined;
  #rules: unknown;
  #release: (() => void) | undefined;
  #closed = false;

  /** Without a listener it only reads, and the application's worker goes on hearing of changes. */
  constructor(services: Services, listener?: Listener, openedAt = Date.now()) {
    this.#services = services;
    this.#listener = listener;
    this.#openedAt = openedAt;
  }

  onConnectionChange(): void {
    this.#listener?.("connection");
  }

  onClose(): void {
    this.#listener?.("closed");
  }

  /** It throws an InvalidSpec for an Application that may not deploy. */
  admit(application: Application): Admission & { readonly destination: Destination } {
    if (this.#closed) throw new TercetError("The controller has let go of the application.");
    const { limits } = this.#services.home().settings;
    let admitted: ReturnType<Connection["admit"]> | undefined;
    try {
      const admission = this.#admission(application);
      admitted = { ...admission, destination: this.#services.destinations.join(admission.cluster, limits, this) };
      this.#joined.add(admitted.destination);
      return admitted;
    } catch (error) {
      throw error instanceof TercetError ? new InvalidSpec(error.message) : error;
    } finally {
      const isBusy = isUnderWay(application.status?.operationState) || application.metadata.deletionTimestamp;
      if (!isBusy) this.#leaveAllBut(admitted?.destination);
      const rules = admitted && [admitted.project, admitted.user, admitted.cluster.name, admitted.cluster.project];
      if (!jsonEqual(rules, this.#rules)) this.#listener?.("rules");
      this.#rules = rules;
    }
  }

  open(application: Application, caches: Caches, gitNotBefore = caches.gitNotBefore): WatchedContext {
    const { applications, declarations, local, scripts, clock, fence, events } = this.#services;
    const [home, admitted, listener] = [this.#services.home(), this.admit(application), this.#listener];
    const { project, destination } = admitted;
    const cache = destination.cacheUnder(home.settings);
    let { live } = this;
    if (live?.cache !== cache) {
      live?.close();
      const instance = instanceName(application, home.namespace);
      live = this.live = new CachedLiveState(cache, instance, clock, listener && (() => listener("input")));
      listener?.("rules");
    }
    const peers: Peers = {
      local,
      declarations,
      notBefore: gitNotBefore,
      home: () => this.#services.home(),
      applications: (fresh) =>
        fresh && applications.failure ? Promise.reject(applications.failure) : Promise.resolve(applications.all()),
      sets: async () => this.#services.sets(),
    };
    const forbidden = this.#forbidden(application, admitted);
    const copies: CopyKeeper = {
      cluster: local.fenced(fence),
      namespace: home.namespace,
      onSaved: () => events.emit({ type: "copiesSaved" }),
      onUnsaved: (message) => events.emit({ type: "copiesUnsaved", application, message }),
    };
    const access = { cluster: cache.cluster.fenced(fence), forbidden, live, peers, copies, scripts, clock };
    const known = { memory: caches.verdicts, notBefore: caches.clusterNotBefore };
    const context = openApplication(home, application, admitted, { ...access, ...known });
    return { ...context, live, project, destination };
  }

  async render(
    application: Application,
    options: Omit<RenderOptions, "capabilities" | "destination">,
  ): Promise<Rendered> {
    const { sources, events } = this.#services;
    const { destination, user, forbidden } = this.admit(application);
    if (!annotationOf(application, ANNOTATION.helmValuesFrom)) this.#stopFollowing();
    const onRead: DestinationAccess["onRead"] = (ref, { follow }) =>
      follow ? this.#follow(destination, ref) : undefined;
    const access = (): DestinationAccess => ({ cluster: destination.client, user, forbidden, onRead });
    const capabilities = (): ReturnType<typeof capabilitiesOf> =>
      reaching(destination, () => capabilitiesOf(destination.client, options.notBefore));
    const rendering = renderApplication(this.#services.home(), sources, application, {
      ...options,
      capabilities,
      destination: access,
    });
    const repoURLs = (options.sources ?? sourcesOf(application.spec)).map(({ repoURL }) => repoURL);
    events.emit({ type: "renderStarted", repoURLs });
    return rendering.finally(() => events.emit({ type: "renderEnded", repoURLs }));
  }

  /** Holds the memory for a large render, in place of what it has held so far. */
  async reserve({ large }: Rendered, signal: AbortSignal): Promise<void> {
    const release = await large?.reserve(signal);
    this.release();
    this.#release = release;
    if (this.#closed) this.release();
  }

  release(): void {
    this.#release?.();
    this.#release = undefined;
  }

  /** The kinds to search for the application's objects. Where none are stored or `known`, the whole cluster is searched. */
  async inventory(
    application: Application,
    rendered?: Pick<Rendered, "objects" | "large">,
    known?: Inventory,
  ): Promise<Inventory> {
    const [{ destination }, home] = [this.admit(application), this.#services.home()];
    const { inventory } = stateOf(application);
    // Argo CD may have had the Application in the meantime, and has then listed what it deployed.
    const isOwnList = inventory && !this.#services.readOnly && afterArgo(application) === application;
    const listed = (application.status?.resources ?? [])
      .filter(({ status }) => !isOwnList || status !== "Unknown")
      .map(keyOfStatus);
    if (inventory ?? known) return inventoryOf(listed, inventory ?? known);
    await rendered?.large?.load();
    const named = rendered?.objects().map(({ object }) => object.metadata.namespace) ?? [];
    const namespaces = [...new Set([application.spec.destination.namespace, ...named].flatMap((each) => each || []))];
    const { survey } = destination.cacheUnder(home.settings);
    const found = await reaching(destination, () =>
      survey.inventory(instanceName(application, home.namespace), namespaces, this.#openedAt),
    );
    return inventoryOf([...listed, ...keysOf(found)]);
  }

  /** Whether nothing is registered for the destination, so that nothing there can be deleted. */
  isUnregistered({ spec }: Application): boolean {
    try {
      resolveDestination(this.#services.home(), spec.destination, this.#services.local.server);
      return false;
    } catch (error) {
      return error instanceof UnregisteredCluster;
    }
  }

  close(): void {
    this.#closed = true;
    this.release();
    this.live?.close();
    this.#stopFollowing();
    this.#leaveAllBut(undefined);
  }

  /** The watch only tells of changes. The render reads the object itself, as the project's account. */
  async #follow(destination: Destination, ref: ObjectRef): Promise<void> {
    const listener = this.#listener;
    if (!listener || this.#closed) return;
    const cache = destination.cacheUnder(this.#services.home().settings);
    if (this.#values?.cache !== cache) this.#stopFollowing();
    this.#values ??= new CachedLiveState(cache, undefined, this.#services.clock, () => listener("values"));
    await this.#values.get(ref);
  }

  #stopFollowing(): void {
    this.#values?.close();
    this.#values = undefined;
  }

  #leaveAllBut(kept: Destination | undefined): void {
    for (const destination of this.#joined)
      if (destination !== kept && this.#joined.delete(destination)) destination.tenants.delete(this);
  }

  #admission(application: Application): Admission {
    const home = this.#services.home();
    const known = admissions.get(application);
    if (known?.home === home) return known.admission;
    const deleting = Boolean(application.metadata.deletionTimestamp);
    // With its project gone, an application may still take away what it has deployed.
    const project = (deleting ? findProject : requireProject)(home, application.spec.project);
    const admission = admit(home, { application, project, connectedTo: this.#services.local.server, deleting });
    admissions.set(application, { home, admission });
    return admission;
  }

  /** Judges by the rules of the moment, so that they bind a sync that began under others. */
  #forbidden(application: Application, admitted: Admission): Admission["forbidden"] {
    // A deletion may take its own project along, and must still finish.
    if (application.metadata.deletionTimestamp) return admitted.forbidden;
    let [home, { forbidden }] = [this.#services.home(), admitted];
    return (key) => {
      try {
        if (home !== this.#services.home())
          [{ forbidden }, home] = [this.#admission(application), this.#services.home()];
        return forbidden(key);
      } catch (error) {
        return messageOf(error);
      }
    };
  }
}
