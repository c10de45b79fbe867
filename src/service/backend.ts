import type { ConnectionState } from "../api/index.ts";
import { type Cluster, ObjectStore } from "../cluster/index.ts";
import { type Controller, type Inspection, ObservedApplications } from "../controller/index.ts";
import { Generations, type SetGeneration } from "../engine/index.ts";
import { APPLICATIONS, type Home, readHome } from "../home/index.ts";
import { type Application, type ApplicationSet, applicationKey, type SyncView } from "../model/index.ts";
import { sleep } from "../platform/index.ts";
import type { Sources } from "../source/index.ts";
import { listClusters } from "./clusters/registry.ts";
import { withOwnSources } from "./session/own-sources.ts";
import { Session } from "./session/session.ts";

/** There is no application after a deletion. */
type ApplicationListener = (key: string, application: Application | undefined) => void;

/** Where the handlers read. They write to `cluster`. */
export interface Backend {
  /** The cluster that holds the Applications, and the home namespace in it. */
  readonly cluster: Cluster;
  readonly namespace: string;
  readonly allowLocalRepos: boolean;
  /** Whether callers differ in what they may see, so that a missing application must look like a forbidden one. */
  readonly shared: boolean;
  /** `project` is there even for a user who may read it, but not list all. */
  home(project?: string): Promise<Home>;
  /** What is known of the way to each cluster. */
  clusters(): Promise<readonly { server: string; connection: ConnectionState; version?: string }[]>;
  /** A controller's open clusters: what one serves, and dropping its watches. */
  readonly watched?: Pick<Controller["inspector"], "capabilities" | "renew">;
  withSources<T>(use: (sources: Sources) => Promise<T>): Promise<T>;
  /** `wanted` names a namespace that must be covered, besides or instead of the home namespace. */
  applications(wanted?: string): Promise<readonly Application[]>;
  application(namespace: string, name: string): Promise<Application | undefined>;
  /** Resolves once reads show a write that has just been made. */
  catchUp(application: Application): Promise<unknown>;
  /** Of a read-only controller: takes the annotations that ask for a refresh, which may not be written. */
  readonly askRefresh?: (application: Application, annotations: Record<string, string>) => void;
  /** Tells of every change from when it resolves until the signal aborts. */
  subscribe(listener: ApplicationListener, signal: AbortSignal, wanted?: string): Promise<void>;
  inspect<T>(application: Application, use: (inspection: Inspection) => Promise<T>): Promise<T>;
  /** What a stored set generates. */
  generation(set: ApplicationSet): Promise<SetGeneration>;
  /** The stored operation's plan, if this process has run it. */
  syncView(application: Application): SyncView | undefined;
}

/** Reads from a controller's caches, whichever replica leads an application. */
export function controllerBackend(controller: Controller): Backend {
  const { cluster, namespace, allowLocalRepos, inspector, applications } = controller;
  return {
    cluster,
    namespace,
    allowLocalRepos,
    shared: true,
    home: async () => controller.home,
    clusters: async () => controller.clusters().map((each) => ({ ...each, version: each.connection.version })),
    watched: inspector,
    withSources: (use) => use(inspector.sources),
    applications: async () => applications.all(),
    application: async (namespace, name) => applications.get(`${namespace}/${name}`),
    catchUp: (application) => applications.reread(applicationKey(application)),
    askRefresh: applications instanceof ObservedApplications ? applications.ask.bind(applications) : undefined,
    subscribe: async (listener, signal) =>
      controller.events.subscribe(
        (event) => event.type === "changed" && listener(event.key, event.application),
        signal,
      ),
    inspect: (application, use) => inspector.inspect(application, use),
    generation: (set) => controller.generation(set),
    syncView: (application) => inspector.syncView(application),
  };
}

/** Asks the cluster each time, with the user's own credentials. Closing the cluster is the caller's job. */
export function directBackend(cluster: Cluster, namespace: string): Backend {
  return {
    cluster,
    namespace,
    allowLocalRepos: true,
    shared: false,
    home: (project) => readHome(cluster, namespace, project),
    clusters: () => listClusters(cluster, namespace),
    withSources: withOwnSources,
    applications: async (wanted) =>
      (await cluster.list(APPLICATIONS, { namespace: wanted || namespace })).items as unknown as Application[],
    application: async (inside, name) =>
      (await cluster.get({ type: APPLICATIONS, namespace: inside, name })) as Application | undefined,
    catchUp: async () => {},
    async subscribe(listener, signal, wanted) {
      signal.throwIfAborted();
      const store = new ObjectStore(cluster, APPLICATIONS, {
        namespace: wanted || namespace,
        onChange: (key, object) => listener(key, object as Application | undefined),
      });
      signal.addEventListener("abort", () => store.stop());
      await store.ready;
    },
    async inspect(application, use) {
      const session = await Session.open(application, { cluster, namespace });
      return use(session.inspection()).finally(() => session.close());
    },
    async generation(set) {
      const reading = { home: await readHome(cluster, namespace), local: cluster, notBefore: Date.now() };
      return withOwnSources((sources) => new Generations(sources).of(set, reading));
    },
    syncView: () => undefined,
  };
}

const CATCH_UP = { tries: 250, pauseMs: 20 };

/** Waits until the configuration shows a write, so that the client's next request can build on it. */
export async function homeShows(backend: Backend, test: (home: Home) => boolean): Promise<void> {
  if (!backend.shared) return;
  for (let tries = 0; tries < CATCH_UP.tries && !test(await backend.home()); tries++) await sleep(CATCH_UP.pauseMs);
}
