import { applicationNamespaces } from "../access/index.ts";
import { type Cluster, isStatus } from "../cluster/index.ts";
import { Declarations, type SetGeneration } from "../engine/index.ts";
import {
  type Application,
  type ApplicationSet,
  applicationKey,
  messageOf,
  type ObjectKey,
  TercetError,
} from "../model/index.ts";
import type { Informant } from "../notify/index.ts";
import { type Clock, filterInSlices, type Log, silentLog, startOneByOne, systemClock } from "../platform/index.ts";
import { isSkipped } from "../policy/index.ts";
import { Scripts } from "../scripts/index.ts";
import { type GitRequest, Sources } from "../source/index.ts";
import { Workers } from "./application/workers.ts";
import { ApplicationSets } from "./application-set/sets.ts";
import { type ControllerListener, EventStream } from "./events.ts";
import { KubernetesEvents } from "./kubernetes-events.ts";
import { Notifications } from "./notifications/notifications.ts";
import { Applications } from "./stores/applications.ts";
import { type ClusterStatus, Destinations } from "./cache/destinations.ts";
import { type Home, HomeWatch, limitHome, type RegisteredCluster, resolveDestination } from "../home/index.ts";
import { Inspector } from "./inspection.ts";
import { CopySweeper } from "./stores/copy-sweeper.ts";
import { ObservedApplications } from "./stores/observed-applications.ts";
import { releaseProjects } from "./stores/project-finalizers.ts";
import { RefreshRequests } from "./stores/refresh-requests.ts";
import { departedApplications, keptComparisons, type Services } from "./services.ts";
import { type Leadership, SOLE_LEADER } from "./sharding/leadership.ts";

export interface ControllerOptions {
  /** The cluster that holds the Applications. Closing it is the caller's job. A read-only one makes the controller only compare. */
  readonly cluster: Cluster;
  readonly namespace: string;
  /** The longest time between two questions to Git. */
  readonly intervalMs: number;
  readonly allowLocalRepos: boolean;
  /** Without it, the controller takes no lease and leads every application. */
  readonly leadership?: Leadership;
  /** Whether Argo CD's ApplicationSet controller is known to run. The sets are then left to it. */
  readonly isBesideSetController?: () => boolean;
  /** Without it, none are sent. */
  readonly notifications?: {
    /** Whether Argo CD's notifications controller is known to run. They are then left to it. */
    readonly isArgoDeployed: () => boolean;
    readonly informantFor: (controller: Controller) => Promise<Informant>;
  };
  readonly onEvent?: ControllerListener;
  readonly log?: Log;
  readonly clock?: Clock;
}

const TIDY_MS = 60_000;

/** Keeps every Application compared and synced. */
export class Controller {
  readonly applications: Applications;
  readonly sets: ApplicationSets;
  readonly events = new EventStream();
  readonly inspector: Inspector;
  readonly allowLocalRepos: boolean;
  /** The cluster that holds the Applications. */
  readonly cluster: Cluster;
  readonly #home: HomeWatch;
  readonly #services: Services;
  readonly #leadership: Leadership;
  readonly #refreshRequests: RefreshRequests;
  readonly #kubernetesEvents: KubernetesEvents;
  readonly #notifications: Notifications | undefined;
  readonly #copies: CopySweeper;
  readonly #workers: Workers;
  readonly #startedAt = Date.now();
  /** The projects that have changed, and "" for any other part of the configuration. */
  readonly #changed = new Set<string>();
  #phase: "starting" | "running" | "stopped" = "starting";
  #tidy: NodeJS.Timeout | undefined;

  private constructor(options: ControllerOptions) {
    const { cluster, namespace, intervalMs, allowLocalRepos, onEvent } = options;
    const { leadership = SOLE_LEADER, log = silentLog, clock = systemClock } = options;
    const onError = (error: Error): void => log.warn({}, `A watch of ${namespace} failed: ${error.message}`);
    this.cluster = cluster;
    this.#home = new HomeWatch(cluster, namespace, {
      onChange: (project) => this.#onHomeChange(project),
      onFault: (message) => log.error({}, message),
      onError,
    });
    this.applications = new (cluster.readOnly ? ObservedApplications : Applications)(cluster, namespace, {
      onChange: (key, application) => {
        this.#review(key);
        this.sets.onApplication(key, application);
        this.#notifications?.onApplication(key, application);
        this.events.emit({ type: "changed", key, application });
      },
      onArrival: (held, arrived) => this.#notifications?.onArrival(held, arrived),
      onContested: (error) => log.error({}, error.message),
      onError,
    });
    this.#leadership = leadership;
    this.#refreshRequests = new RefreshRequests(cluster.fenced(leadership.fence), this.applications, log);
    this.#kubernetesEvents = new KubernetesEvents(cluster.fenced(leadership.fence), log);
    this.events.subscribe((event) => this.#kubernetesEvents.record(event));
    this.#copies = new CopySweeper(cluster, namespace, () => this.home.settings.limits, log);
    this.events.subscribe(({ type }) => type === "copiesSaved" && this.#copies.sweep());
    if (onEvent) this.events.subscribe(onEvent);
    const onRequest = (request: GitRequest): void => {
      this.events.emit({ type: "gitRequest", request });
      if (request.type === "ls-remote" && !request.failed) this.sets.onReferences(request.url);
    };
    const sources = new Sources({ allowLocalRepos, ambientCredentials: false, log, onRequest });
    this.#services = {
      applications: this.applications,
      destinations: new Destinations(cluster),
      sources,
      declarations: new Declarations(sources),
      local: cluster,
      scripts: new Scripts(),
      events: this.events,
      comparisons: keptComparisons(),
      fence: leadership.fence,
      clock,
      log,
      namespace,
      intervalMs,
      readOnly: cluster.readOnly,
      departed: departedApplications(),
      waiting: new Set(),
      home: () => this.#home.current,
      sets: () => this.sets.all(),
      notificationWarnings: (key) => this.#notifications?.warningsOf(key) ?? [],
      restart: (key) => this.#workers.restart(key),
      serverOf: (application) => this.serverOf(application),
      refresh: (key) => this.#requestRefresh(key, Date.now()),
    };
    this.#workers = new Workers(this.#services, leadership, (application) => this.#isSkipped(application));
    this.sets = new ApplicationSets(this.#services, {
      leadership,
      isArgoDeployed: options.isBesideSetController ?? (() => false),
      review: (key, notBefore) => this.#review(key, notBefore),
    });
    const notifying = cluster.readOnly ? undefined : options.notifications;
    this.#notifications =
      notifying &&
      new Notifications(this.#services, {
        leadership,
        isArgoDeployed: notifying.isArgoDeployed,
        informant: () => notifying.informantFor(this),
        onFaults: (key) => this.#workers.get(key)?.invalidate({ kind: "input" }),
      });
    this.allowLocalRepos = allowLocalRepos;
    this.inspector = new Inspector(this.#services, (key, at) => this.#workers.get(key)?.syncView(at));
  }

  /** Resolves once the Applications and the settings have been read. */
  static async start(options: ControllerOptions): Promise<Controller> {
    const controller = new Controller(options);
    try {
      await Promise.all([controller.applications.ready, controller.#home.ready, controller.sets.ready]);
      await controller.#followHome();
    } catch (error) {
      await controller.stop();
      throw isStatus(error, 404)
        ? new TercetError(
            'The cluster lacks the Application or AppProject CRD. Run "tercet install --crds-only" first.',
          )
        : error;
    }
    controller.#run();
    return controller;
  }

  /** Whether it runs on a current list of Applications. */
  get ready(): boolean {
    return this.#phase === "running" && !this.applications.failure;
  }

  /** What a stored set generates. Whatever its generators have last answered will do. */
  generation(set: ApplicationSet): Promise<SetGeneration> {
    return this.#services.declarations.generations.of(set, { home: this.home, local: this.cluster, notBefore: 0 });
  }

  /** It throws while the settings cannot be read. */
  get home(): Home {
    return this.#home.current;
  }

  get namespace(): string {
    return this.#services.namespace;
  }

  /** The applications that this replica leads. */
  get led(): Application[] {
    return this.applications.all().filter((application) => this.#leadership.fenceOf(applicationKey(application)));
  }

  /** The address of an application's cluster, or "" where its destination names none. */
  serverOf(application: Application): string {
    return this.#clusterOf(application)?.server ?? "";
  }

  /** Each cluster with its connection state and version. It throws while the settings cannot be read. */
  clusters(): ClusterStatus[] {
    return this.#services.destinations.statuses(this.#home.current);
  }

  /** The orphaned objects in an application's namespace, where its project asks for them and this replica leads it. */
  orphansOf(application: Application): readonly ObjectKey[] {
    return this.#workers.get(applicationKey(application))?.state.orphans ?? [];
  }

  /** How many applications have a pass waiting or running. */
  get queueDepth(): number {
    return this.#workers.busy;
  }

  /** Has the selected applications ask Git at once, whichever replica leads them. */
  refreshEverywhere(selects: (application: Application) => boolean): void {
    const now = Date.now();
    void filterInSlices(this.applications.all(), selects).then((selected) =>
      startOneByOne(selected.map(applicationKey), (key) => this.#requestRefresh(key, now)),
    );
  }

  /** Running syncs stop where they are, and the next controller resumes them. */
  async stop(): Promise<void> {
    this.#phase = "stopped";
    clearInterval(this.#tidy);
    for (const part of [this.#notifications, this.#refreshRequests, this.#copies, this.sets]) part?.stop();
    await this.#workers.stop();
    for (const part of [this.applications, this.#home, this.#services.destinations, this.#kubernetesEvents])
      part.stop();
    await Promise.all([this.#services.sources.close(), this.#services.scripts.close()]);
  }

  #run(): void {
    this.#phase = "running";
    this.sets.run();
    this.#copies.sweep();
    this.#notifications?.run();
    this.#tidy = setInterval(() => {
      this.#services.destinations.tidy();
      void this.#followHome();
    }, TIDY_MS).unref();
    this.#leadership.onChange(() => this.#reviewAll(Date.now()));
    this.#reviewAll(this.#startedAt);
  }

  #reviewAll(notBefore: number): void {
    void this.#workers.reviewAll(notBefore);
    this.sets.review(notBefore);
    this.#notifications?.review();
  }

  #review(key: string, notBefore?: number): void {
    if (this.#phase !== "running") return;
    this.#workers.review(key, notBefore);
    if (!this.applications.get(key)) void this.#followHome();
  }

  #requestRefresh(key: string, notBefore: number): void {
    if (this.#leadership.fenceOf(key)) this.#workers.refresh(key, notBefore);
    else this.#refreshRequests.add(key);
  }

  #clusterOf({ spec }: Application): RegisteredCluster | undefined {
    try {
      return resolveDestination(this.#home.current, spec.destination, this.cluster.server);
    } catch {
      return undefined;
    }
  }

  #isSkipped(application: Application): boolean {
    return (
      this.applications.isContested(application) ||
      this.sets.withholds(application) ||
      isSkipped(application, this.#clusterOf(application))
    );
  }

  /** Changes that come together, as those of a list do, are taken in together. */
  #onHomeChange(project = ""): void {
    if (this.#changed.size === 0) setImmediate(() => void this.#takeInHome());
    this.#changed.add(project);
  }

  async #takeInHome(): Promise<void> {
    const changed = new Set(this.#changed);
    this.#changed.clear();
    if (this.#phase !== "running") return;
    const following = this.#followHome();
    const bindsAll = changed.has("") || this.#home.hasGlobalProjects;
    if (changed.has("")) this.#reviewAll(Date.now());
    else this.sets.review();
    if (!changed.has("")) this.#notifications?.review();
    void this.#workers.refreshAll(({ spec }) => bindsAll || changed.has(spec?.project || "default"));
    await following;
  }

  /** Brings clusters, namespaces and deleted projects in line with the configuration. */
  async #followHome(): Promise<void> {
    const { destinations, applications, log, fence } = this.#services;
    const isStopped = (): boolean => this.#phase === "stopped";
    if (isStopped()) return;
    try {
      limitHome(this.cluster, this.home.settings.limits);
      destinations.follow(this.home);
      await applications.follow(applicationNamespaces(this.home.settings));
      await this.sets.follow();
      if (!isStopped() && !this.cluster.readOnly)
        releaseProjects(this.cluster.fenced(fence), this.home, applications, log);
    } catch (error) {
      log.warn({}, messageOf(error));
    }
  }
}
