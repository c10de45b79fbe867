import { setMaxListeners } from "node:events";
import { rm } from "node:fs/promises";
import {
  applicationOptions,
  type ApplicationSource,
  ARGO_API_VERSION,
  displayUrl,
  hashJson,
  type Json,
  markedValues,
  messageOf,
  TercetError,
} from "../model/index.ts";
import { cachePath, DiskStore, ownTurn, packageVersion, silentLog } from "../platform/index.ts";
import { appsIn, detailsOf, type SourceDetails } from "./browse.ts";
import { type GitRepository, GitStore, type GitStoreOptions } from "./fetch/git/index.ts";
import { chartsIn, type ChartVersions, tagsIn } from "./fetch/registry/contents.ts";
import { Registries } from "./fetch/registry/registries.ts";
import { Remotes, type Stores } from "./fetch/remotes.ts";
import { allOrFirstFailure, naming, openAll, visibleTo } from "./open-sources.ts";
import { ParsedFiles } from "./parse/parsed-files.ts";
import { type PluginOptions, Plugins } from "./plugins/plugins.ts";
import { announcementOf, renderSource } from "./render-source.ts";
import { assemble, checkReferences } from "./render/assemble.ts";
import { type CachedRender, RenderCache } from "./render/cache.ts";
import { isOnlyReference, refuseUnsupported } from "./render/detect.ts";
import { buildEnvironment, factsOf } from "./render/facts.ts";
import { Job } from "./render/job.ts";
import { MemoryBudget, memoryShares } from "./render/memory.ts";
import { Programs } from "./render/programs.ts";
import { Dropped, type RenderProgress, unlessAborted } from "./render/progress.ts";
import { removeAbandonedScratches } from "./scratch.ts";
import type { ArmoredGpgKey } from "./signatures/gpg.ts";
import type { Decrypter } from "./sops/decrypt.ts";
import type { Snapshot } from "./tree.ts";
import type { Lookup, ParameterAnnouncement, Rendered, RenderRequest } from "./types.ts";

export interface SourcesOptions extends Omit<GitStoreOptions, "directory">, PluginOptions {
  /** Tercet's cache folder unless given. */
  readonly cacheDirectory?: string;
  /** Called after each render that the cache could not spare. */
  readonly onRender?: (source: ApplicationSource) => void;
}

const MiB = 1024 * 1024;
const CACHE_BYTES = { renders: 512 * MiB, archives: 2048 * MiB };
/** Of a cached render. It is part of the key, so that one in another format is never found. */
const FORMAT = 4;

type Underway = RenderRequest & { readonly signal: AbortSignal };

/** Turns the sources of applications into objects. One instance serves a whole process, and holds its caches. */
export class Sources {
  readonly #options: SourcesOptions;
  readonly #closing = new AbortController();
  readonly #stores: Stores;
  readonly #shares = memoryShares();
  readonly #objectMemory = { share: this.#shares.objects, budget: new MemoryBudget(this.#shares.objects) };
  readonly #programs = new Programs(this.#shares, this.#closing.signal);
  /** Stops each render that is under way. */
  readonly #stops = new Set<AbortController>();
  readonly #plugins: Plugins;
  readonly #cache: RenderCache;
  readonly #parsedFiles = new ParsedFiles(this.#shares.cache);
  readonly #rendering = new Map<string, { render: Promise<CachedRender>; progress?: RenderProgress }>();
  readonly #tidied: Promise<unknown>;
  readonly #version = packageVersion();
  #sops: Promise<Decrypter> | undefined;
  readonly #decrypter = (): Promise<Decrypter> =>
    (this.#sops ??= import("./sops/decrypt.ts").then(
      ({ Decrypter }) => new Decrypter(this.#options.ambientCredentials),
    ));

  constructor(options: SourcesOptions) {
    const { signal } = this.#closing;
    setMaxListeners(0, signal);
    const log = options.log ?? silentLog;
    const folder = (name: string): string => `${options.cacheDirectory ?? cachePath()}/${name}`;
    this.#options = options;
    this.#plugins = new Plugins(options, signal);
    this.#stores = {
      git: new GitStore({ ...options, directory: folder("git") }),
      registries: new Registries(new DiskStore(folder("archives"), CACHE_BYTES.archives, log)),
      signal,
    };
    this.#cache = new RenderCache(new DiskStore(folder("renders-v2"), CACHE_BYTES.renders, log), this.#shares.cache);
    // The first format of the cache held Secrets in the clear.
    this.#tidied = Promise.all([
      rm(folder("renders"), { recursive: true, force: true }),
      removeAbandonedScratches(),
    ]).catch((error: unknown) =>
      log.warn({ error: messageOf(error) }, "Cannot remove old renders, which may hold Secrets"),
    );
  }

  /** The objects of all sources, or a TercetError. A render is never partial. */
  async render(request: RenderRequest): Promise<Rendered> {
    const stop = new AbortController();
    const drop = (): void => stop.abort(new Dropped());
    if (request.signal?.aborted || this.#closing.signal.aborted) throw new Dropped();
    request.signal?.addEventListener("abort", drop);
    setMaxListeners(0, stop.signal);
    this.#stops.add(stop);
    try {
      return await unlessAborted(stop.signal, this.#render({ ...request, signal: stop.signal }));
    } finally {
      request.signal?.removeEventListener("abort", drop);
      this.#stops.delete(stop);
    }
  }

  /** What a revision of a source means now. Nothing is rendered. */
  async resolve(lookup: Lookup, source: ApplicationSource, wanted: string): Promise<string> {
    return (await new Remotes(this.#stores, lookup).open(source, wanted)).revision;
  }

  /** A Git repository, with the project's credentials: its revisions, folders, files and commits. */
  repository(lookup: Lookup, url: string): GitRepository {
    return new Remotes(this.#stores, lookup).repository(url);
  }

  commit(lookup: Lookup, source: ApplicationSource, wanted: string): ReturnType<Remotes["describe"]> {
    return new Remotes(this.#stores, lookup).describe(source, wanted);
  }

  /** The text of a packaged chart's Chart.yaml. */
  async chartFile(lookup: Lookup, source: ApplicationSource, version: string): Promise<string> {
    if (!source.chart) throw new TercetError(`${displayUrl(source.repoURL)} is not the source of a packaged chart.`);
    const snapshot = await new Remotes(this.#stores, lookup).open(source, version);
    try {
      const tree = await snapshot.tree();
      if ((await tree.entry("Chart.yaml"))?.type === "file") return String((await tree.read(["Chart.yaml"]))[0]);
      throw new TercetError(`The chart ${source.chart} ${snapshot.revision} has no Chart.yaml.`);
    } finally {
      await snapshot.release?.();
    }
  }

  charts(lookup: Lookup, url: string): Promise<ChartVersions[]> {
    return chartsIn(url, new Remotes(this.#stores, lookup).connectionTo(url));
  }

  /** Those of an OCI repository. */
  tags(lookup: Lookup, url: string): Promise<string[]> {
    return tagsIn(url, new Remotes(this.#stores, lookup).connectionTo(url));
  }

  apps(lookup: Lookup, url: string, revision: string): ReturnType<typeof appsIn> {
    return appsIn(new Remotes(this.#stores, lookup), url, revision, lookup.settings.limits);
  }

  details(lookup: Lookup, source: ApplicationSource, others: readonly ApplicationSource[]): Promise<SourceDetails> {
    return detailsOf(new Remotes(this.#stores, lookup), source, others, lookup.settings.limits);
  }

  /** As the program prints it. Nothing where it is not installed. */
  async programVersion(name: string): Promise<string | undefined> {
    return (await this.#programs.find(name))?.version;
  }

  /** Those of an OCI artifact's manifest. */
  annotations(lookup: Lookup, source: ApplicationSource, reference: string): Promise<Json | undefined> {
    return new Remotes(this.#stores, lookup).annotations(source, reference);
  }

  /** The public GPG keys in some texts. */
  async gpgKeys(texts: readonly string[]): Promise<ArmoredGpgKey[]> {
    return (await import("./signatures/gpg.ts")).readGpgKeys(texts, this.#closing.signal);
  }

  /** The parameters that a source's plugin announces. Nothing where no plugin takes the source. */
  async announcement(
    lookup: Lookup,
    source: ApplicationSource,
    name = "",
  ): Promise<ParameterAnnouncement[] | undefined> {
    const spec = { project: lookup.project, destination: {} };
    const application = { apiVersion: ARGO_API_VERSION, kind: "Application", metadata: { name }, spec } as const;
    const request = { ...lookup, application, instance: name, sources: [source], capabilities: async () => undefined };
    const tools = { remotes: new Remotes(this.#stores, lookup), programs: this.#programs, plugins: this.#plugins };
    const snapshot = await tools.remotes.open(source, source.targetRevision ?? "");
    try {
      const facts = factsOf(request, source, snapshot.revision, tools);
      const environment = buildEnvironment(request, source, snapshot.revision);
      return await announcementOf({
        request,
        signal: this.#closing.signal,
        source,
        snapshots: new Map([["", snapshot]]),
        facts,
        environment,
        decrypter: this.#decrypter,
        parsedFiles: this.#parsedFiles,
        ...tools,
      });
    } finally {
      await snapshot.release?.();
    }
  }

  /** Those of the sidecars. */
  pluginNames(): string[] {
    return this.#plugins.sidecarNames();
  }

  /** Stops every program and download that is still running. */
  async close(): Promise<void> {
    this.#closing.abort();
    for (const stop of this.#stops) stop.abort(new Dropped());
    await Promise.all([this.#stores.git.close(), this.#tidied]);
    await Promise.allSettled([...this.#rendering.values()].map(({ render }) => render));
  }

  async #render(request: Underway): Promise<Rendered> {
    const { sources, progress } = request;
    refuseUnsupported(request);
    checkReferences(sources);
    const remotes = new Remotes(this.#stores, { ...request, project: request.application.spec.project });
    const snapshots = await openAll(request, remotes);
    const jobs = new Map<number, Job>();
    if (progress) progress.isOutdated = (notBefore) => this.#isOutdated({ ...request, notBefore }, jobs);
    try {
      const renders = sources.map(async (source, index) => {
        if (isOnlyReference(source)) return undefined;
        const visible = visibleTo(index, sources, snapshots);
        const render = this.#renderOne(request, source, visible, remotes, (job) => jobs.set(index, job));
        return naming(sources, index, render).finally(() => jobs.delete(index));
      });
      return assemble(request, snapshots, await allOrFirstFailure(renders), this.#objectMemory);
    } finally {
      for (const snapshot of snapshots) await snapshot.release?.();
    }
  }

  async #isOutdated(request: RenderRequest, jobs: ReadonlyMap<number, Job>): Promise<boolean> {
    if (jobs.size === 0) return false;
    const remotes = new Remotes(this.#stores, { ...request, project: request.application.spec.project });
    const snapshots = await openAll({ ...request, progress: undefined }, remotes);
    try {
      for (const [index, job] of jobs)
        if (await job.isOutdatedBy(visibleTo(index, request.sources, snapshots))) return true;
      return false;
    } finally {
      for (const snapshot of snapshots) await snapshot.release?.();
    }
  }

  async #renderOne(
    request: Underway,
    source: ApplicationSource,
    snapshots: ReadonlyMap<string, Snapshot>,
    remotes: Remotes,
    onJob: (job: Job) => void,
  ): Promise<CachedRender> {
    await ownTurn();
    const { revision } = snapshots.get("") as Snapshot;
    const [programs, plugins] = [this.#programs, this.#plugins];
    const facts = factsOf(request, source, revision, { programs, remotes, plugins });
    const renderAnew = async (key?: string): Promise<CachedRender> => {
      const environment = buildEnvironment(request, source, revision);
      request.signal.throwIfAborted();
      const job = new Job({
        request,
        signal: request.signal,
        source,
        snapshots,
        facts,
        environment,
        remotes,
        programs,
        plugins,
        parsedFiles: this.#parsedFiles,
        decrypter: this.#decrypter,
      });
      onJob(job);
      const result = await renderSource(job);
      this.#options.onRender?.(source);
      if ("failure" in result) {
        if (key) this.#cache.addFailure(key, result.failure);
        throw new TercetError(result.failure.message);
      }
      if (key) await this.#cache.add(key, result.render, { persist: result.ranProgram });
      return result.render;
    };
    if (request.localDir !== undefined || request.upload) return renderAnew();

    const { metadata, spec } = request.application;
    const references = request.sources.flatMap(({ ref, repoURL }) => (ref ? [ref, repoURL] : []));
    const owner = [request.instance, metadata.name, spec.project, spec.destination.namespace];
    const { helmValuesFrom, helmLookup } = applicationOptions(request.application);
    const inherited = markedValues([request.application]);
    const context = [FORMAT, this.#version, ...owner, references, helmValuesFrom, helmLookup, inherited];
    const accessKeys = [...snapshots.values()].map(({ accessKey }) => accessKey ?? "");
    const key = hashJson([context, accessKeys, { ...source, targetRevision: undefined }]);
    const runningKey = [key, request.withoutSecrets, ...[...snapshots.values()].map((each) => each.revision)].join(" ");
    for (;;) {
      const cached = request.hard ? undefined : await this.#cache.find(key, { snapshots, facts });
      if (cached) return cached;
      const running = this.#rendering.get(runningKey);
      if (!running) break;
      // Whoever has begun it may give it up, and then this one does it.
      const ended = running.render.catch((error: unknown) => error instanceof Dropped || Promise.reject(error));
      await (request.progress?.during(() => running.progress?.wait, ended) ?? ended);
    }
    const render = renderAnew(key).finally(() => this.#rendering.delete(runningKey));
    this.#rendering.set(runningKey, { render, progress: request.progress });
    return render;
  }
}
