import { randomUUID } from "node:crypto";
import type { Project } from "../../access/index.ts";
import { type Cluster, unlessStatus } from "../../cluster/index.ts";
import type { Inspection } from "../../controller/index.ts";
import {
  capabilitiesOf,
  compare,
  type Context,
  type CopyKeeper,
  desiredFrom,
  diffReport,
  directLiveState,
  fingerprintOf,
  type Hold,
  masked,
  openApplication,
  type Peers,
  type Prepared,
  renderApplication,
  runOperation,
  syncTimeoutOf,
  VerdictMemory,
} from "../../engine/index.ts";
import {
  admit,
  APPLICATIONS,
  connectTo,
  findProject,
  type Home,
  homeFrom,
  readHome,
  resolveDestination,
  sweepCopies,
  UnregisteredCluster,
} from "../../home/index.ts";
import {
  type Application,
  applicationKey,
  type DiffReport,
  IN_CLUSTER,
  instanceName,
  type KubeObject,
  type Operation,
  type OperationState,
  regenerates,
  type SyncView,
  timestamp,
  type Warning,
} from "../../model/index.ts";
import { sleep, systemClock } from "../../platform/index.ts";
import {
  afterOutsideSync,
  attemptEntry,
  checkSyncRequest,
  closedWindowFor,
  dependenciesOf,
} from "../../policy/index.ts";
import { Scripts } from "../../scripts/index.ts";
import { type Rendered, type Sources, withFormerPlugins } from "../../source/index.ts";
import { type Pinned, pinnedTo } from "../../sync/index.ts";
import { initiator } from "../applications/operation.ts";
import { peersAt } from "../home.ts";
import { noteAfterwards } from "../undo/note.ts";
import { ownSources } from "./own-sources.ts";
import type { SharedClients } from "./shared-clients.ts";

export interface SessionOptions {
  /** Nothing for a render without a cluster. */
  readonly cluster: Cluster | undefined;
  readonly namespace: string;
  /** For each source, a revision in place of its `targetRevision`. */
  readonly revisions?: readonly (string | undefined)[];
  /** The same for the other applications. */
  readonly peerRevisions?: Peers["revisionsOf"];
  readonly localDir?: string;
  /** Files that define plugins, whose commands run on this machine. */
  readonly pluginFiles?: readonly string[];
}

export interface SyncOptions {
  /** Whether the last wave, too, must become Healthy. */
  readonly wait?: boolean;
  readonly timeoutMs?: number;
  readonly deletionApproved?: boolean;
  /** Abort it with a `Termination`. */
  readonly signal: AbortSignal;
  /** Called once, after the comparison and before any write. */
  readonly onWarnings?: (warnings: readonly Warning[]) => void;
  /** An object is about to be deleted, and no copy of it can be saved. */
  readonly onUnsaved?: (warning: Warning) => void;
  /** Called often. `view` costs nothing until it is called. */
  readonly onProgress?: (view: () => SyncView, ended: boolean) => void;
}

/**
 * Works on one Application in this process, with the user's own credentials or those of a cluster Secret that
 * they can read. It needs nothing installed, and follows the project where there is one.
 */
export class Session {
  readonly #application: Application;
  readonly #options: SessionOptions;
  readonly #home: Home;
  readonly #project: Project | undefined;
  readonly #clients: SharedClients | undefined;
  readonly #sources: Sources;
  readonly #scripts: Scripts;
  readonly #memory = new VerdictMemory();
  #client: Cluster | undefined;
  #peers: Peers | undefined;
  #stored: Promise<Application | undefined> | undefined;

  private constructor(application: Application, options: SessionOptions, home: Home, clients?: SharedClients) {
    this.#application = application;
    this.#options = options;
    this.#home = home;
    this.#project = findProject(home, application.spec.project);
    this.#clients = clients;
    this.#sources = clients?.sources ?? ownSources(options.pluginFiles);
    this.#scripts = clients?.scripts ?? new Scripts();
  }

  /** One of many that only read. It holds nothing of its own, so it needs no closing. */
  static on(clients: SharedClients, application: Application, peerRevisions?: Peers["revisionsOf"]): Session {
    const { cluster, home } = clients;
    return new Session(application, { cluster, namespace: home.namespace, peerRevisions }, home, clients);
  }

  static async open(application: Application, options: SessionOptions): Promise<Session> {
    const { cluster, namespace } = options;
    const [home] = await Promise.all([
      cluster ? readHome(cluster, namespace, application.spec.project) : homeFrom(namespace, [], []),
      cluster?.discover(),
    ]);
    return new Session(application, options, home);
  }

  /** What could not be read of the settings. */
  get warnings(): readonly Warning[] {
    return this.#home.warnings;
  }

  /** The desired objects, hooks included, with Secret values masked. */
  async manifests(): Promise<{ objects: KubeObject[]; warnings: readonly Warning[] }> {
    const [rendered, discovery] = await Promise.all([this.#render(), this.#describedBy()?.discover()]);
    const { settings, namespace } = this.#home;
    const application = this.#application;
    const server = application.spec.destination.server ?? IN_CLUSTER.server;
    const placement = { application, instance: instanceName(application, namespace), settings, server };
    const { resources, hooks, warnings } = desiredFrom(rendered.objects(), placement, discovery);
    const objects = [...resources, ...hooks].map(({ object }) => masked(object, settings));
    return { objects, warnings: [...rendered.warnings, ...warnings] };
  }

  async diff({ explain = false, hard = false } = {}): Promise<DiffReport> {
    const context = this.#context();
    return diffReport(context, await compare(context, await this.#render(undefined, hard)), { explain });
  }

  /** Runs one operation, with its retries. It throws if that cannot start. */
  async sync(operation: Operation, options: SyncOptions): Promise<OperationState> {
    const { wait, timeoutMs, deletionApproved = false, signal, onWarnings, onProgress } = options;
    let digest = "";
    const prepare = async (pinned?: Pinned): Promise<Prepared> => {
      const context = { ...this.#context(), copies: this.#copies(options) };
      const rendered = await this.#render(pinned, regenerates(operation.sync?.syncOptions));
      const comparison = await compare(context, rendered, { syncOptions: operation.sync?.syncOptions ?? [] });
      digest = rendered.digest;
      return { context, comparison };
    };
    const startedAt = timestamp(Date.now());
    await this.#checkRequest(operation);
    const first = [await prepare()];
    onWarnings?.(first[0]?.comparison.warnings ?? []);
    const ended = await runOperation(
      {
        id: randomUUID().slice(0, 13),
        application: this.#application,
        clock: systemClock,
        signal,
        timeoutMs: timeoutMs ?? syncTimeoutOf(this.#application, this.#home.settings),
        awaitsLastWave: Boolean(wait),
        approval: { waits: false, how: "If that is meant, sync again with --confirm.", given: () => deletionApproved },
        prepare: async (pinned) => first.pop() ?? prepare(pinned),
        hold: () => this.#hold({ operation, startedAt }),
        save: async () => {},
        onProgress: (progress) => onProgress?.(() => progress.view(), progress.state().phase !== "Running"),
      },
      { operation, phase: "Running", startedAt: timestamp(Date.now()) },
    );
    await this.#tellStored(ended, digest);
    return ended;
  }

  /** Only a controller looks for orphans. */
  inspection(): Inspection {
    return {
      application: this.#application,
      sources: this.#sources,
      context: () => this.#context(),
      render: ({ hard: _, ...pinned }) => this.#render({ ...pinnedTo(this.#application.spec), ...pinned }),
      inventory: async () => undefined,
      orphans: async () => [],
    };
  }

  async close(): Promise<void> {
    if (this.#clients) return;
    if (this.#client !== this.#options.cluster) this.#client?.close();
    await Promise.all([this.#sources.close(), this.#scripts.close()]);
  }

  /** A file does not say that a plugin renders the application. Its twin in the cluster may. */
  async #readStored(): Promise<Application | undefined> {
    const { name, namespace = this.#options.namespace } = this.#application.metadata;
    if (this.#application.status || this.#clients) return undefined;
    const stored = await this.#options.cluster
      ?.get({ type: APPLICATIONS, namespace, name })
      .catch(unlessStatus(403, 404));
    return stored as Application | undefined;
  }

  /** Notes a sync on the Application in the cluster, if there is one. */
  async #tellStored(ended: OperationState, digest: string): Promise<void> {
    const [{ cluster }, stored] = [this.#options, this.#application.status ? this.#application : await this.#stored];
    const [entry, { destination }] = [attemptEntry(ended), this.#application.spec];
    if (!cluster || !stored || !entry) return;
    await noteAfterwards(cluster, stored, initiator()?.username ?? "", entry, (latest) =>
      afterOutsideSync(latest, ended, fingerprintOf({ ...latest, spec: { ...latest.spec, destination } }, digest)),
    );
  }

  async #checkRequest(operation: Operation): Promise<void> {
    const { metadata } = this.#application;
    const namespace = metadata.namespace ?? this.#options.namespace;
    const application = { ...this.#application, metadata: { ...metadata, namespace } };
    const needed = operation.sync?.dryRun ? [] : dependenciesOf(application);
    const lists = [...new Set(needed.map((key) => key.slice(0, key.indexOf("/"))))].map(async (each) =>
      this.#options.cluster?.list(APPLICATIONS, { namespace: each }).catch(unlessStatus(404)),
    );
    const known = (await Promise.all(lists)).flatMap((list) => list?.items ?? []) as unknown as Application[];
    const find = (key: string): Application | undefined => known.find((other) => applicationKey(other) === key);
    const [project, isLocal] = [this.#project, this.#options.localDir !== undefined];
    checkSyncRequest({ application, operation, project, isLocal, now: Date.now(), find, via: "process" });
  }

  /** There may be no controller to clean up, so each save does. */
  #copies({ onUnsaved }: SyncOptions): CopyKeeper | undefined {
    const { cluster, namespace } = this.#options;
    return (
      cluster && {
        cluster,
        namespace,
        onSaved: async () => {
          await sweepCopies(cluster, namespace, this.#home.settings.limits).catch(() => {});
        },
        onUnsaved: (message) => onUnsaved?.({ type: "CopyWarning", message }),
      }
    );
  }

  #hold(state: Pick<OperationState, "operation" | "startedAt">): Hold | undefined {
    const now = Date.now();
    const block = closedWindowFor({ application: this.#application, project: this.#project, now }, state);
    return block && { window: block.window, changed: (signal) => sleep((block.until ?? Infinity) - now, signal) };
  }

  #destination(local: Cluster): Cluster {
    const registered = resolveDestination(this.#home, this.#application.spec.destination, local.server);
    this.#client ??= this.#clients?.clientOf(registered) ?? connectTo(registered, local, this.#home.settings.limits);
    return this.#client;
  }

  /** The cluster whose kinds a render goes by. Until the destination is registered, the user's own stands in. */
  #describedBy(): Cluster | undefined {
    const { cluster } = this.#options;
    try {
      return cluster && this.#destination(cluster);
    } catch (error) {
      if (error instanceof UnregisteredCluster) return cluster;
      throw error;
    }
  }

  async #render(pinned?: Pinned, hard?: boolean): Promise<Rendered> {
    const stored = await (this.#stored ??= this.#readStored());
    const cluster = this.#describedBy();
    const { revisions, localDir } = this.#options;
    return renderApplication(this.#home, this.#sources, withFormerPlugins(this.#application, stored), {
      sources: pinned?.sources,
      revisions: (localDir ? undefined : pinned?.revisions) ?? revisions,
      notBefore: this.#clients?.startedAt ?? Date.now(),
      hard,
      localDir,
      unverified: this.#options.peerRevisions !== undefined,
      capabilities: async () => cluster && capabilitiesOf(cluster),
      destination: () => {
        const local = this.#options.cluster;
        if (!local) return undefined;
        const applicant = { application: this.#application, project: this.#project, connectedTo: local.server };
        return { ...admit(this.#home, applicant), cluster: this.#destination(local) };
      },
    });
  }

  #peersIn(cluster: Cluster): Peers {
    const peers = this.#clients?.peers ?? (this.#peers ??= peersAt(cluster, this.#home, this.#sources));
    return { ...peers, revisionsOf: this.#options.peerRevisions };
  }

  #context(): Context {
    const { cluster } = this.#options;
    if (!cluster) throw new Error("This session was opened without a cluster.");
    const application = this.#application;
    const admitted = admit(this.#home, { application, project: this.#project, connectedTo: cluster.server });
    const client = this.#destination(cluster);
    return openApplication(this.#home, application, admitted, {
      cluster: client,
      live: this.#clients?.liveOf(client) ?? directLiveState(client),
      peers: this.#peersIn(cluster),
      cannotAsk: this.#clients?.cannotAsk,
      showsLogs: true,
      scripts: this.#scripts,
      memory: this.#memory,
      clock: systemClock,
    });
  }
}
