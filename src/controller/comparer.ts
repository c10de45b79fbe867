import { orphanWarnings } from "../access/index.ts";
import {
  admitSources,
  capabilitiesOf,
  compare,
  type Comparison,
  type Context,
  inventoryOf,
  keysOf,
  type PeerClaim,
  type Peers,
  type Pinned,
  standingOf,
  VerdictMemory,
} from "../engine/index.ts";
import {
  afterArgo,
  type Application,
  checkApplication,
  instanceName,
  type Inventory,
  type Json,
  jsonEqual,
  keyOfStatus,
  type ObjectKey,
  stateOf,
  type Warning,
} from "../model/index.ts";
import type { Rendered } from "../source/index.ts";
import { CachedLiveState } from "./cache/cached-live-state.ts";
import { type Findings, findingsOf } from "./findings.ts";
import { inputsOf } from "./inputs.ts";
import { findOrphans } from "./orphans.ts";
import type { Services } from "./services.ts";
import { InvalidSpec, reaching, Tenancy } from "./tenancy.ts";

export interface Look {
  readonly findings: Findings;
  /** Absent where nothing had changed, so that no comparison was made. */
  readonly fresh?: { readonly context: Context; readonly comparison: Comparison };
}

export interface Freshness {
  readonly notBefore: number;
  readonly hard?: boolean;
}

type CachedContext = Context & { readonly live: CachedLiveState };

/** Renders and compares one application, and remembers enough to do neither when nothing has changed. */
export class Comparer {
  readonly tenancy: Tenancy;
  /** As of the last look. */
  orphans: readonly ObjectKey[] = [];
  readonly #services: Services;
  readonly #onChange: (() => void) | undefined;
  /** Whatever was deployed before this time is found by a search that starts after it. */
  readonly #firstSeenAt = Date.now();
  #memory = new VerdictMemory();
  #live: CachedLiveState | undefined;
  #checked:
    | {
        readonly inputs: unknown;
        readonly spec?: Application["spec"];
        readonly faults: string[];
        readonly warnings: Warning[];
      }
    | undefined;
  #last: { readonly findings: Findings; readonly digest: string; readonly changes: number } | undefined;
  #notBefore: number | undefined;
  /** How recent Git's answer to the last render was. */
  #renderedAt = Date.now();

  /** Without `onChange` it only looks, and the application's own comparer goes on hearing of changes. */
  constructor(services: Services, key: string, onChange?: () => void) {
    this.tenancy = new Tenancy(services, key, (what) => {
      this.#last = undefined;
      // The server's verdicts were given to another account, perhaps.
      if (what === "rules") this.#memory = new VerdictMemory();
    });
    this.#services = services;
    this.#onChange = onChange;
  }

  get specWarnings(): readonly Warning[] {
    return this.#checked?.warnings ?? [];
  }

  /** Whether the last comparison holds for as long as Git stays as it is. */
  get isCurrent(): boolean {
    const { findings, changes } = this.#last ?? {};
    const stands = ({ key, standing }: PeerClaim): boolean =>
      standingOf(this.#services.applications.get(key)) === standing;
    return findings !== undefined && changes === this.#live?.changes && findings.claims.every(stands);
  }

  /** The application with a spec that can be trusted to have its types. */
  checked(application: Application): Application {
    const inputs = inputsOf(application);
    if (!this.#checked || !jsonEqual(inputs, this.#checked.inputs)) {
      const { apiVersion, kind, metadata, spec } = application;
      const { application: valid, problems } = checkApplication({ apiVersion, kind, metadata, spec } as Json);
      const messages = (severity: string): string[] =>
        problems.filter((problem) => problem.severity === severity).map(({ message }) => message);
      const warnings = messages("warning").map((message) => ({ type: "SpecWarning", message }));
      const checkedSpec = jsonEqual(valid?.spec, spec) ? spec : valid?.spec;
      this.#checked = { inputs, spec: checkedSpec, faults: messages("error"), warnings };
      this.#last = undefined;
    }
    if (!this.#checked.spec) throw new InvalidSpec(this.#checked.faults.join("\n"));
    return { ...application, spec: this.#checked.spec };
  }

  /** The next look compares, and asks again for whatever is older than `notBefore`. */
  distrust({ notBefore, hard }: Freshness): void {
    this.#last = undefined;
    this.#notBefore = notBefore;
    if (hard) this.#memory = new VerdictMemory();
  }

  /** The next look compares, unless every change is sure to have been told. */
  doubt(): void {
    if (this.#last?.findings.volatile || this.#last?.findings.status === "Unknown" || this.#live?.unwatched)
      this.#last = undefined;
  }

  /** Wakes a waiting sync. */
  wake(): void {
    this.#live?.wake();
  }

  contextFor(application: Application): CachedContext {
    const { scripts, clock } = this.#services;
    const { namespace, settings } = this.#services.home();
    const instance = instanceName(application, namespace);
    const admitted = this.tenancy.admit(application);
    const cache = admitted.destination.cacheUnder(settings);
    if (this.#live?.cache !== cache) {
      this.#stopWatching();
      this.#memory = new VerdictMemory();
      this.#live = new CachedLiveState(cache, instance, clock, this.#onChange);
    }
    const { server } = cache;
    const cluster = admitted.user ? cache.cluster.as(admitted.user) : cache.cluster;
    return {
      application,
      instance,
      settings,
      server,
      cluster: cluster.fenced(this.#services.fence),
      reach: admitted.cluster,
      forbidden: this.tenancy.guard(application, admitted),
      live: this.#live,
      peers: this.#peers(application),
      scripts,
      memory: this.#memory,
      clock,
      notBefore: this.#notBefore,
    };
  }

  render(application: Application, { sources, revisions }: Pinned, { notBefore, hard }: Freshness): Promise<Rendered> {
    const { namespace, settings, repositories } = this.#services.home();
    const { project, destination } = this.tenancy.admit(application);
    this.#renderedAt = notBefore;
    const permitsRepository = admitSources(project, sources);
    const capabilities = (): ReturnType<typeof capabilitiesOf> =>
      reaching(destination, () => capabilitiesOf(destination.client, notBefore));
    const instance = instanceName(application, namespace);
    const ended = this.#services.activity.onRenderStart?.(sources.map(({ repoURL }) => repoURL));
    const rendering = this.#services.sources.render({
      application,
      instance,
      sources,
      revisions,
      notBefore,
      hard,
      settings,
      repositories,
      permitsRepository,
      capabilities,
    });
    return rendering.finally(ended);
  }

  /** The kinds to search for the application's objects. The first look searches the whole cluster for them. */
  async inventoryFor(application: Application, rendered: Pick<Rendered, "objects"> | undefined): Promise<Inventory> {
    const { instance, live } = this.contextFor(application);
    const known = stateOf(application).inventory ?? this.#last?.findings.inventory;
    // Argo CD may have had the Application in the meantime, and has then listed what it deployed.
    const isOwnList =
      stateOf(application).inventory && !this.#services.readOnly && afterArgo(application) === application;
    const listed = (application.status?.resources ?? [])
      .filter(({ status }) => !isOwnList || status !== "Unknown")
      .map(keyOfStatus);
    if (known) return inventoryOf(listed, known);
    const named = rendered?.objects().map(({ object }) => object.metadata.namespace) ?? [];
    const namespaces = [...new Set([application.spec.destination.namespace, ...named])].flatMap(
      (namespace) => namespace || [],
    );
    const { destination } = this.tenancy.admit(application);
    const found = await reaching(destination, () =>
      live.cache.survey.inventory(instance, namespaces, this.#firstSeenAt),
    );
    return inventoryOf([...listed, ...keysOf(found)]);
  }

  /** `alone` says that no sync is reading through the same watches. */
  async look(application: Application, rendered: Rendered, inventory: Inventory, alone: boolean): Promise<Look> {
    const { project, destination } = this.tenancy.admit(application);
    const context = this.contextFor(application);
    return reaching(destination, async () => {
      const { findings, fresh } = await this.#compare(context, rendered, inventory, alone);
      const search = { application, project, findings, cache: context.live.cache, notBefore: this.#notBefore };
      this.orphans = await findOrphans(this.#services, search);
      const conditions = [...findings.conditions, ...(project ? orphanWarnings(project, this.orphans) : [])];
      const provisional = findings.provisional || context.live.failing;
      return { findings: { ...findings, conditions, provisional }, fresh };
    });
  }

  close(): void {
    this.#stopWatching();
    this.tenancy.end();
  }

  async #compare(context: CachedContext, rendered: Rendered, inventory: Inventory, alone: boolean): Promise<Look> {
    const { live } = context;
    const { changes } = live;
    if (this.#last?.digest === rendered.digest && this.isCurrent) {
      return { findings: { ...this.#last.findings, revisions: rendered.revisions } };
    }
    this.#last = undefined;
    const checked = this.#checked;
    const run = (): Promise<Comparison> => compare(context, rendered, { inventory });
    const comparison = await (alone ? live.refocus(run) : run());
    const findings = findingsOf(context, comparison);
    if (checked === this.#checked && context.notBefore === this.#notBefore)
      this.#last = { findings, digest: rendered.digest, changes };
    return { findings, fresh: { context, comparison } };
  }

  #peers({ metadata }: Application): Peers {
    const { applications, declarations, local } = this.#services;
    return {
      local,
      declarations,
      // A deletion may render nothing, and each of its attempts would then get the same old answer, or the same failure.
      notBefore: metadata.deletionTimestamp ? Date.now() : this.#renderedAt,
      home: () => this.#services.home(),
      applications: (fresh) =>
        fresh && applications.failure ? Promise.reject(applications.failure) : Promise.resolve(applications.all()),
    };
  }

  #stopWatching(): void {
    this.#live?.close();
    [this.#live, this.#last] = [undefined, undefined];
  }
}
