import { Cluster, type Connection, type Fence, retryOnConflict } from "../../cluster/index.ts";
import { jsonEqual, messageOf, TercetError } from "../../model/index.ts";
import { type Log, silentLog, sleep } from "../../platform/index.ts";
import type { Leadership } from "./leadership.ts";
import { Leases, type Roster } from "./leases.ts";
import { MARGIN, Membership, RENEWALS_PER_LEASE } from "./membership.ts";
import { hasEnded, ownMark } from "./process-mark.ts";
import { balanced, SHARD_COUNT, shardOf, shardsOf, without } from "./shards.ts";
import { Silence } from "./silence.ts";
import { Terms } from "./terms.ts";

export interface ReplicaOptions {
  /** It gets a client of its own, so that no renewal queues behind a sync. */
  readonly connection: Connection;
  readonly namespace: string;
  /** How long a replica may be silent before the others take over. */
  readonly leaseMs: number;
  readonly log?: Log;
}

/** Short enough for a second try within the default lease, and for leaving within a pod's grace period. */
const REQUEST_MS = 10_000;

/** One of the controllers that share a namespace's applications. It leads none until it has joined. */
export class Replica implements Leadership {
  readonly fence: Fence = { beforeWrite: () => this.#assertLease() };
  readonly #cluster: Cluster;
  readonly #leases: Leases;
  readonly #leaseMs: number;
  readonly #log: Log;
  readonly #mark = ownMark();
  readonly #membership: Membership;
  readonly #silence: Silence;
  readonly #terms: Terms;
  readonly #listeners: (() => void)[] = [];
  readonly #leaving = new AbortController();
  /** Replicas that are known to write no more, and that the table may still name. */
  readonly #gone = new Set<string>();
  #nudge = new AbortController();
  #loops: Promise<unknown> | undefined;

  constructor({ connection, namespace, leaseMs, log = silentLog }: ReplicaOptions) {
    this.#cluster = new Cluster(connection, { requestMs: REQUEST_MS });
    this.#leases = new Leases(this.#cluster, namespace);
    this.#leaseMs = leaseMs;
    this.#log = log;
    this.#silence = new Silence(leaseMs);
    this.#terms = new Terms(this.fence.beforeWrite, () => this.#announce());
    this.#membership = new Membership({
      leases: this.#leases,
      leaseMs,
      mark: this.#mark,
      log,
      signal: this.#leaving.signal,
      onLapse: () => this.#terms.lead([]),
      onHeld: () => this.#nudge.abort(),
    });
  }

  /** How many shards it leads. */
  get shardCount(): number {
    return this.#terms.shards.length;
  }

  fenceOf(key: string): Fence | undefined {
    return this.#terms.fenceOf(shardOf(key));
  }

  onChange(listener: () => void): void {
    this.#listeners.push(listener);
  }

  /** Takes a lease. Free shards follow within moments. */
  async join(): Promise<void> {
    try {
      await this.#leases.watch(() => this.#nudge.abort()).ready;
      await this.#membership.renew();
    } catch (error) {
      throw this.#leases.explain(error);
    }
    this.#loops = Promise.all([this.#membership.keepRenewing(), this.#keepBalancing()]);
  }

  /** Stops all writes and frees the shards, so that others need not wait for the lease to expire. */
  async leave(): Promise<void> {
    this.#leaving.abort();
    this.#nudge.abort();
    this.#terms.lead([]);
    const deadline = setTimeout(() => this.#cluster.close(), 2 * REQUEST_MS);
    try {
      await Promise.all([this.#loops, this.#drain()]);
      const { name } = this.#membership;
      if (name === undefined) return;
      this.#gone.add(name);
      await retryOnConflict(async () => {
        const roster = await this.#leases.read();
        await this.#leases.assign(roster, without(roster.leaders, this.#gone));
      });
      await this.#leases.remove(name);
    } catch (error) {
      this.#log.warn({}, `The lease was not released, so it is left to expire: ${messageOf(error)}`);
    } finally {
      clearTimeout(deadline);
      this.#cluster.close();
    }
  }

  #assertLease(): void {
    if (!this.#membership.isHeld()) throw new TercetError("This replica holds no lease.");
  }

  #announce(): void {
    if (!this.#leaving.signal.aborted) this.#log.info({}, `Leading ${this.shardCount} of ${SHARD_COUNT} shards`);
    for (const listener of this.#listeners) listener();
  }

  async #keepBalancing(): Promise<void> {
    const { signal } = this.#leaving;
    while (!signal.aborted) {
      this.#nudge = new AbortController();
      await retryOnConflict(() => this.#balance()).catch((error: unknown) => {
        if (!signal.aborted) this.#log.warn({}, `The shards could not be shared out: ${messageOf(error)}`);
      });
      await sleep(this.#leaseMs / RENEWALS_PER_LEASE, this.#nudge.signal);
    }
  }

  async #balance(): Promise<void> {
    const self = this.#membership.name;
    if (self === undefined || !this.#mayLeadAs(self)) return;
    const roster = await this.#leases.read();
    if (!roster.members.some(({ name }) => name === self)) return this.#membership.forfeit(self);
    await this.#evict(roster, self);
    const replicas = roster.members.map(({ name }) => name).filter((name) => !this.#gone.has(name));
    const leaders = balanced(without(roster.leaders, this.#gone), replicas, self);
    const shards = shardsOf(leaders, self);
    // A shard is let go before the table says so, and taken up only after.
    this.#terms.lead(this.#terms.shards.filter((shard) => shards.includes(shard) && roster.leaders[shard] === self));
    if (!jsonEqual(leaders, roster.leaders)) {
      await this.#drain();
      await this.#leases.assign(roster, leaders);
    }
    this.#gone.clear();
    if (this.#mayLeadAs(self)) this.#terms.lead(shards);
  }

  #mayLeadAs(name: string): boolean {
    return this.#membership.isHeld() && this.#membership.name === name && !this.#leaving.signal.aborted;
  }

  async #evict(roster: Roster, self: string): Promise<void> {
    const { former } = this.#membership;
    const ended = roster.members.filter(({ mark }) => hasEnded(mark, this.#mark)).map(({ name }) => name);
    for (const name of new Set([...ended, ...this.#silence.expired(roster, performance.now())])) {
      if (name === self) continue;
      const member = roster.members.find((each) => each.name === name);
      if (member) await this.#leases.remove(name, member.version);
      this.#log.info({}, `The replica ${name} ${ended.includes(name) ? "has ended" : "has let its lease expire"}`);
      this.#gone.add(name);
    }
    for (const name of former) this.#gone.add(name);
  }

  /** A write that hangs is waited for as long as it would be after an expiry. */
  async #drain(): Promise<void> {
    const done = new AbortController();
    void this.#terms.drained().then(() => done.abort());
    await sleep(this.#leaseMs * MARGIN, done.signal);
  }
}
