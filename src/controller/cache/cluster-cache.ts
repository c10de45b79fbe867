import pLimit from "p-limit";
import type { Cluster } from "../../cluster/index.ts";
import type { Reach } from "../../home/index.ts";
import { type GroupKind, kindId, type Settings, trackingOf } from "../../model/index.ts";
import { sleep, WOKEN } from "../../platform/index.ts";
import { Survey } from "./survey.ts";
import { Unowned } from "./unowned.ts";
import { type Observer, WatchedKind } from "./watched-kind.ts";
import { WatchedSpecs } from "./watched-specs.ts";
import { Watches } from "./watches.ts";

/** How many applications are compared or written at a time on one cluster. */
const PARALLEL_APPLICATIONS = 24;
const LONGEST_ENDING_MS = 10_000;

export interface CacheFigures {
  readonly since: number;
  readonly kinds: number;
  readonly objects: number;
  readonly events: readonly (GroupKind & { readonly count: number })[];
}

/** What the controller knows of one destination cluster, under one version of the settings. */
export class ClusterCache {
  readonly cluster: Cluster;
  /** The address as Argo CD's settings write it. */
  readonly server: string;
  readonly settings: Settings;
  readonly kinds: Watches<WatchedKind>;
  readonly specs: Watches<WatchedSpecs>;
  readonly survey: Survey;
  readonly unowned: Unowned;
  /** Who to tell when an object of an application changes, by its instance name. */
  readonly owners = new Map<string, Observer>();
  /** Each cluster has its own, so that a slow one holds up no other. */
  readonly #slots = pLimit(PARALLEL_APPLICATIONS);
  readonly #endingSlots = pLimit(PARALLEL_APPLICATIONS);
  readonly #since = Date.now();
  readonly #events = new Map<string, GroupKind & { count: number }>();

  constructor(cluster: Cluster, registered: Reach & { server: string }, settings: Settings, onTrouble: () => void) {
    const { server, namespaces, clusterResources } = registered;
    const reach = { namespaces, clusterResources };
    this.cluster = cluster;
    this.server = server;
    this.settings = settings;
    const tracking = trackingOf(settings);
    const onOwned = (instance: string): void => this.owners.get(instance)?.touch();
    const onKindGone = (): void => void cluster.discover({ notBefore: Date.now() }).catch(() => {});
    const options = { reach, onKindGone, onTrouble };
    this.kinds = new Watches(
      (type, namespace, onError) =>
        new WatchedKind(cluster, type, { tracking, namespace, onOwned, onError, onEvent: () => this.#count(type) }),
      options,
    );
    this.specs = new Watches(
      (type, namespace, onError) => new WatchedSpecs(cluster, type, { namespace, onError }),
      options,
    );
    this.survey = new Survey(cluster, { settings, server, reach });
    this.unowned = new Unowned(cluster, { settings, server, reach });
  }

  get figures(): CacheFigures {
    const watches = this.kinds.all();
    return {
      since: this.#since,
      kinds: new Set(watches.map(({ kind }) => kind)).size,
      objects: watches.reduce((sum, { store }) => sum + store.size, 0),
      events: [...this.#events.values()],
    };
  }

  /**
   * Runs a comparison once it has a slot. One that `endsSync` waits its turn too, by when the new objects have a status and
   * one write tells all. But it waits only so long, since the whole sync stays in memory and looks unfinished until then.
   */
  async inTurn<T>(endsSync: boolean, work: () => Promise<T>): Promise<T> {
    if (!endsSync) return this.#slots(work);
    const turn = new AbortController();
    void this.#slots(() => turn.abort(WOKEN));
    await sleep(LONGEST_ENDING_MS, turn.signal);
    return this.#endingSlots(work);
  }

  stopUnused(): void {
    this.kinds.stopUnused();
    this.specs.stopUnused();
    this.unowned.forgetUnused();
  }

  stop(): void {
    this.kinds.stopAll();
    this.specs.stopAll();
  }

  #count({ group, kind }: GroupKind): void {
    const id = kindId({ group, kind });
    this.#events.set(id, { group, kind, count: (this.#events.get(id)?.count ?? 0) + 1 });
  }
}
