import pLimit from "p-limit";
import type { Cluster } from "../../cluster/index.ts";
import { findProject, type Home, normalizeServer, resolveDestination } from "../../home/index.ts";
import {
  type Application,
  applicationKey,
  type ApplicationSet,
  checkApplication,
  hashJson,
  IN_CLUSTER,
  instanceName,
  isNamespace,
  type Json,
  jsonEqual,
  keyId,
  keyOfStatus,
  type KubeObject,
  type ObjectKey,
  sourcesOf,
  trackedBy,
  trackingOf,
} from "../../model/index.ts";
import { sleep, WOKEN } from "../../platform/index.ts";
import { sameRepository } from "../../source/index.ts";
import type { Claim } from "../../sync/index.ts";
import { PARALLEL_REQUESTS } from "../live/persist.ts";
import type { SetReading } from "../sets/reading.ts";
import { childrenAmong, type Declaration, type Declarations, type Reading, setsAmong } from "./declarations.ts";
import { claimsOfSet, mayTakeFrom, plannedBy, rewritesSources, successorsAmong } from "./planned-by-sets.ts";

/** Where the other applications are found. */
export interface Peers extends Pick<Reading, "revisionsOf">, Pick<SetReading, "revisionOf"> {
  /** The cluster that holds the Applications. */
  readonly local: Cluster;
  readonly declarations: Declarations;
  /** An answer from Git will do for a comparison if it is from this time or later. */
  readonly notBefore: number;
  home(): Home;
  /** Nothing where these credentials may not list them. With `fresh`, it throws where they may be out of date. */
  applications(fresh?: boolean): Promise<readonly Application[] | undefined>;
  /** None where there is no such kind, or it may not be listed. */
  sets(): Promise<readonly ApplicationSet[]>;
}

export interface PeerClaim extends Claim {
  /** The Application's `namespace/name`, and its `declarationsId` when it was asked. */
  readonly key: string;
  readonly declarations: string;
}

/** Changes when what an application declares may have changed. */
export function declarationsId(application: Application | undefined): string {
  const { metadata, spec, status } = application ?? {};
  const { revision, revisions, status: verdict } = status?.sync ?? {};
  return hashJson([metadata?.uid, metadata?.deletionTimestamp, spec, revision, revisions, verdict === "Unknown"]);
}

export interface ClaimQuery {
  readonly application: Application;
  readonly server: string;
  readonly cluster: Cluster;
  readonly keys: readonly ObjectKey[];
  /** The asker's own objects, among which may be Applications that do not exist yet. */
  readonly objects: readonly KubeObject[];
  /** Asks only these applications. */
  readonly only?: ReadonlySet<string>;
  /** Asks Git now, as a deletion does. */
  readonly fresh?: boolean;
  /** Also asks the application itself, whose branch may have moved on since it was compared. */
  readonly itself?: boolean;
}

const TIMEOUT_MS = 20_000;
/** For one that is known to be broken, and so may be the kind that hangs, or that is unlikely to have the object. */
const SHORT_TIMEOUT_MS = 3000;

async function within<T>(ms: number, work: Promise<T>): Promise<T | undefined> {
  const over = new AbortController();
  const late = sleep(ms, over.signal).then(() => undefined);
  return Promise.race([work.catch(() => undefined), late]).finally(() => over.abort(WOKEN));
}

const lastSeen = new WeakMap<Application, Declaration>();

/** What an application declared when it was last compared. */
function lastDeclared(application: Application): Declaration {
  const known = lastSeen.get(application);
  if (known) return known;
  const keys = (application.status?.resources ?? []).filter((each) => !each.requiresPruning).map(keyOfStatus);
  const namespaces = new Set(keys.flatMap(({ namespace }) => namespace || []));
  const declaration = { named: new Set(keys.map(keyId)), namespaces, children: [] };
  lastSeen.set(application, declaration);
  return declaration;
}

const gitUrlsOf = ({ spec }: Application): string[] =>
  sourcesOf(spec).flatMap(({ chart, repoURL }) => (chart || typeof repoURL !== "string" ? [] : repoURL));

const isParent = ({ status }: Application): boolean =>
  status?.resources?.some(({ group, kind }) => group === "argoproj.io" && /^Application(?:Set)?$/.test(kind ?? "")) ??
  false;

const validOrNothing = ({ apiVersion, kind, metadata, spec }: Application | KubeObject): Application | undefined =>
  checkApplication({ apiVersion, kind, metadata, spec } as Json).application;

/**
 * Asks the applications that could declare one of some objects: those that deploy to the same namespace, listed the object
 * when they were last compared, or read a Git repository that the asker reads. Parents are asked for the children that
 * they are about to create or change, and ApplicationSets for those that they are about to generate.
 */
class ClaimSearch {
  readonly claims = new Map<string, PeerClaim[]>();
  readonly #peers: Peers;
  readonly #query: ClaimQuery;
  readonly #reading: Reading;
  readonly #stored: ReadonlyMap<string, Application>;
  readonly #server: string | undefined;
  readonly #ids: readonly string[];
  readonly #namespaces: ReadonlySet<string>;
  /** A cluster-scoped object has left Git, and no namespace tells where it may have gone. */
  readonly #mayGoAnywhere: boolean;
  readonly #shared = new Map<string, boolean>();
  readonly #planned = new Set<string>();
  /** The keys of the children that each application declares, by its instance name. Only for those that could be read. */
  readonly #childrenOf = new Map<string, ReadonlySet<string>>();
  readonly #limit = pLimit(PARALLEL_REQUESTS);
  #sawSharedRepository = false;

  constructor(peers: Peers, query: ClaimQuery, applications: readonly Application[]) {
    const { application, keys, fresh } = query;
    this.#peers = peers;
    this.#query = query;
    this.#reading = {
      home: peers.home(),
      connectedTo: peers.local.server,
      notBefore: fresh ? Date.now() : peers.notBefore,
      resolved: new Map(),
      revisionsOf: peers.revisionsOf,
    };
    this.#stored = new Map(applications.map((each) => [applicationKey(each), each]));
    this.#server = this.#serverOf(application);
    this.#ids = keys.map(keyId);
    this.#mayGoAnywhere = !application.metadata.deletionTimestamp && keys.some(({ namespace }) => !namespace);
    this.#namespaces = new Set(keys.map((key) => this.#placeOf(key)));
  }

  async run(): Promise<void> {
    const { application, server, objects, only, itself } = this.#query;
    const instance = this.#instanceOf(application);
    const others = [...this.#stored.values()].filter((each) => {
      const name = this.#instanceOf(each);
      return name !== instance && !each.metadata.deletionTimestamp && (!only || only.has(name));
    });
    const children = only ? [] : childrenAmong(objects, { server }, this.#reading.home);
    await Promise.all([...others.map((each) => this.#ask(each)), this.#askPlanned(children, true)]);
    if (!only) {
      const sets = [...(await this.#peers.sets()), ...setsAmong(objects, server, this.#reading.home)];
      await this.#askSets(sets, successorsAmong(sets, application));
      this.#forgetAbandoned(children);
    }
    // An object that goes there and back again is in one of the two at every commit.
    if (itself && this.#sawSharedRepository) await this.#ask(application);
  }

  /**
   * A commit that removes a child mostly removes its folder too. That child cannot be read, but nothing has moved to it,
   * nor to its own children.
   */
  #forgetAbandoned(own: readonly KubeObject[]): void {
    this.#childrenOf.set(this.#instanceOf(this.#query.application), new Set(own.map(applicationKey)));
    const wanted = new Set([...this.#childrenOf.values()].flatMap((children) => [...children]));
    const byInstance = new Map([...this.#stored.values()].map((each) => [this.#instanceOf(each), each]));
    const tracking = trackingOf(this.#reading.home.settings);
    const isAbandoned = (child: Application | undefined, seen: readonly Application[] = []): boolean => {
      if (!child || seen.includes(child) || wanted.has(applicationKey(child))) return false;
      const name = trackedBy(child as unknown as KubeObject, tracking) ?? "";
      const parent = byInstance.get(name);
      return (
        this.#childrenOf.has(name) ||
        Boolean(parent?.metadata.deletionTimestamp) ||
        isAbandoned(parent, [...seen, child])
      );
    };
    const counts = ({ kind, key }: PeerClaim): boolean => kind !== "unknown" || !isAbandoned(this.#stored.get(key));
    for (const [id, claims] of this.claims) this.claims.set(id, claims.filter(counts));
  }

  #instanceOf(application: Application): string {
    return instanceName(application, this.#reading.home.namespace);
  }

  /** The namespace whose other applications are the likeliest to get an object. */
  #placeOf(key: ObjectKey): string {
    return isNamespace(key) ? key.name : key.namespace || (this.#query.application.spec.destination.namespace ?? "");
  }

  #serverOf({ spec }: Application): string | undefined {
    const { home, connectedTo } = this.#reading;
    try {
      const { server } = resolveDestination(home, spec.destination, connectedTo);
      // The local cluster may also be registered under its real address.
      return server === normalizeServer(connectedTo) ? IN_CLUSTER.server : server;
    } catch {
      return undefined;
    }
  }

  #sharesRepository(peer: Application): boolean {
    return gitUrlsOf(peer).some((url) => {
      const shares =
        this.#shared.get(url) ?? gitUrlsOf(this.#query.application).some((own) => sameRepository(own, url));
      this.#shared.set(url, shares);
      return shares;
    });
  }

  async #ask(peer: Application): Promise<void> {
    const { application, cluster, only } = this.#query;
    const server = peer.spec && this.#serverOf(peer);
    if (server === undefined) return;
    const [last, sharesCluster] = [lastDeclared(peer), server === this.#server];
    const isNear = (namespace: string): boolean =>
      namespace === peer.spec.destination.namespace || last.namespaces.has(namespace);
    const sharesRepository = this.#sharesRepository(peer);
    const mayDeclare =
      sharesCluster &&
      (only || sharesRepository || [...this.#namespaces].some(isNear) || this.#ids.some((id) => last.named.has(id)));
    const isOwnParent = last.named.has(
      keyId({
        group: "argoproj.io",
        kind: "Application",
        namespace: application.metadata.namespace ?? "",
        name: application.metadata.name,
      }),
    );
    const mayPlan = !only && server === IN_CLUSTER.server && isParent(peer) && (sharesRepository || isOwnParent);
    const isBroken = peer.status?.sync?.status === "Unknown";
    const isLikely = mayDeclare || mayPlan;
    if (!isLikely && (!sharesCluster || isBroken || !this.#mayGoAnywhere)) return;
    this.#sawSharedRepository ||= sharesRepository;

    const read = (): Promise<Declaration | undefined> =>
      within(
        isBroken || !isLikely ? SHORT_TIMEOUT_MS : TIMEOUT_MS,
        this.#peers.declarations.of(peer, sharesCluster ? cluster : this.#peers.local, this.#reading),
      );
    const declared = await this.#limit(read);
    const { named, namespaces, children } = declared ?? last;
    const identity = { application: this.#instanceOf(peer), key: applicationKey(peer) };
    if (declared) this.#childrenOf.set(identity.application, new Set(children.map(applicationKey)));
    const kindOf = (key: ObjectKey, id: string): Claim["kind"] | undefined => {
      if (sharesCluster && named.has(id)) return "declares";
      if (sharesCluster && isNamespace(key) && namespaces.has(key.name)) return "inside";
      if (declared || !isLikely || this.#lostSameProject(peer)) return undefined;
      // One that is broken and far away must not hold up the prunes of a whole repository for as long as it stays so.
      const isClose = isNear(this.#placeOf(key)) || (sharesRepository && this.#mayGoAnywhere && !key.namespace);
      return !isBroken || (sharesCluster && isClose) ? "unknown" : undefined;
    };
    let declarations: string | undefined;
    for (const [index, key] of this.#query.keys.entries()) {
      const id = this.#ids[index] ?? "";
      const kind = kindOf(key, id);
      if (!kind) continue;
      declarations ??= declarationsId(this.#stored.get(identity.key));
      this.claims.set(id, [...(this.claims.get(id) ?? []), { ...identity, kind, declarations }]);
    }
    if (!only) await this.#askPlanned(children, !this.#isSettled(peer, declared));
    if (!only && declared?.sets && !this.#isSettled(peer, declared)) await this.#askSets(declared.sets);
  }

  async #askSets(sets: readonly ApplicationSet[], successors: readonly ApplicationSet[] = []): Promise<void> {
    const { application, keys } = this.#query;
    const { home, notBefore } = this.#reading;
    const { local, revisionOf, declarations } = this.#peers;
    const reading = { home, local, notBefore, outsideNotBefore: 0, revisionOf };
    const ask = async (set: ApplicationSet): Promise<void> => {
      const generation = await within(TIMEOUT_MS, declarations.generations.of(set, reading));
      const claim = { application: `set ${set.metadata.name}`, key: applicationKey(set) };
      const unheard = declarationsId(this.#stored.get(claim.key));
      for (const [id, kind] of claimsOfSet(set, generation, application, keys, successors.includes(set)))
        this.claims.set(id, [...(this.claims.get(id) ?? []), { ...claim, kind, declarations: unheard }]);
      if (generation) await this.#askPlanned(plannedBy(generation, home), rewritesSources(set, home));
    };
    await Promise.all(sets.filter((set) => successors.includes(set) || mayTakeFrom(set, application, keys)).map(ask));
  }

  /** With their project gone, neither can be rendered. Each is taken to declare what it did before, so that it can be deleted. */
  #lostSameProject({ spec, status }: Application): boolean {
    const { project } = this.#query.application.spec;
    const { home } = this.#reading;
    const isGone = home.projects.length > 0 && !findProject(home, project);
    return isGone && spec.project === project && status?.resources !== undefined;
  }

  /** Whether a parent has nothing left to write, so that a child which differs from Git is meant to. */
  #isSettled({ status }: Application, declared: Declaration | undefined): boolean {
    const { status: verdict, revision, revisions = [revision] } = status?.sync ?? {};
    return verdict === "Synced" && jsonEqual(revisions, declared?.revisions);
  }

  /** Asks the children that do not exist yet, and with `changed` those whose parent is about to give them other sources. */
  async #askPlanned(children: readonly KubeObject[], changed: boolean): Promise<void> {
    const { application } = this.#query;
    const whereAndWhat = ({ spec }: Application): unknown => spec && [sourcesOf(spec), spec.destination];
    const planned = children.flatMap((child) => {
      const key = applicationKey(child);
      const stored = this.#stored.get(key);
      const isNew =
        !stored || (changed && !jsonEqual(whereAndWhat(stored), whereAndWhat(child as unknown as Application)));
      const isGoing = key === applicationKey(application) && application.metadata.deletionTimestamp;
      if (!isNew || isGoing || this.#planned.has(key)) return [];
      this.#planned.add(key);
      return validOrNothing(child) ?? [];
    });
    await Promise.all(planned.map((each) => this.#ask(each)));
  }
}

/** What other applications have to do with these objects, by key id. Nothing where the applications may not be listed. */
export async function claimsOn(peers: Peers, query: ClaimQuery): Promise<Map<string, PeerClaim[]> | undefined> {
  const applications = await peers.applications(query.fresh);
  if (!applications) return undefined;
  const search = new ClaimSearch(peers, query, applications);
  await search.run();
  return search.claims;
}
