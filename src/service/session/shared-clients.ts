import type { Cluster } from "../../cluster/index.ts";
import { type LiveState, type Peers, snapshotLiveState } from "../../engine/index.ts";
import { connectTo, type Home, type RegisteredCluster } from "../../home/index.ts";
import { Scripts } from "../../scripts/index.ts";
import type { Sources } from "../../source/index.ts";
import { peersAt } from "../home.ts";

export interface SharedClientsOptions {
  readonly cluster: Cluster;
  readonly home: Home;
  /** Closing them is the caller's job. */
  readonly sources: Sources;
  /** Whether the server may be asked to confirm a difference. */
  readonly dryRuns?: boolean;
  /** Where the guard reads the sets' Git generators, if not at their own revisions. */
  readonly revisionOf?: Peers["revisionOf"];
}

function refuseWrite(): never {
  throw new Error("This client only reads.");
}

/**
 * What the sessions of one `doctor` or `plan` share, so that each repository is asked once and each kind
 * listed once. Its clients refuse to write.
 */
export class SharedClients {
  readonly cluster: Cluster;
  readonly home: Home;
  readonly sources: Sources;
  readonly peers: Peers;
  readonly scripts = new Scripts();
  readonly startedAt = Date.now();
  readonly cannotAsk: string | undefined;
  readonly #clients = new Map<string, Cluster>();
  readonly #lives = new Map<Cluster, LiveState>();

  constructor({ cluster, home, sources, dryRuns = true, revisionOf }: SharedClientsOptions) {
    this.cluster = cluster.fenced({ beforeWrite: refuseWrite });
    this.home = home;
    this.sources = sources;
    this.peers = { ...peersAt(this.cluster, home, sources), revisionOf };
    this.cannotAsk = dryRuns ? undefined : "dry runs are turned off";
  }

  clientOf(registered: RegisteredCluster): Cluster {
    const id = registered.secret?.metadata.name ?? "";
    const client = this.#clients.get(id) ?? connectTo(registered, this.cluster, this.home.settings.limits);
    this.#clients.set(id, client);
    return client;
  }

  liveOf(client: Cluster): LiveState {
    const live = this.#lives.get(client) ?? snapshotLiveState(client);
    this.#lives.set(client, live);
    return live;
  }

  close(): Promise<void> {
    for (const client of this.#clients.values()) client.close();
    return this.scripts.close();
  }
}
