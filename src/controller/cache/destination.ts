import { type Cluster, isStatus, UnreachableError } from "../../cluster/index.ts";
import type { RegisteredCluster } from "../../home/index.ts";
import { messageOf, type Settings, timestamp } from "../../model/index.ts";
import { jitteredBackoff } from "../../platform/index.ts";
import { type CacheFigures, ClusterCache } from "./cluster-cache.ts";

const FIRST_PROBE_MS = 500;
const LONGEST_PROBE_MS = 10_000;

/** In Argo CD's words. A cluster that no application uses is not connected to, and so is Unknown. */
export interface ConnectionState {
  readonly status: "Successful" | "Failed" | "Unknown";
  readonly message?: string;
  readonly attemptedAt?: string;
  /** Such as `1.34.3`. It stays known while the cluster is away. */
  readonly version?: string;
}

/** An application that deploys to a destination. */
export interface Tenant {
  /** The cluster has stopped answering, or answers again. */
  onConnectionChange(): void;
  /** The cluster's Secret has changed or gone, and this destination is closed. */
  onClose(): void;
}

/** One cluster in use: its client, its watches, and whether it answers. A cluster that is well is never polled. */
export class Destination {
  readonly client: Cluster;
  readonly tenants = new Set<Tenant>();
  state: ConnectionState = { status: "Unknown" };
  readonly #registered: RegisteredCluster;
  #cache: ClusterCache | undefined;
  #probing = false;
  #failures = 0;
  #nextProbe: NodeJS.Timeout | undefined;
  #stopped = false;

  constructor(registered: RegisteredCluster, client: Cluster) {
    this.#registered = registered;
    this.client = client;
    this.checkConnection();
  }

  get cacheFigures(): CacheFigures | undefined {
    return this.#cache?.figures;
  }

  /** The watches, which start anew when the settings change. */
  cacheUnder(settings: Settings): ClusterCache {
    if (this.#cache?.settings !== settings) {
      const outdated = this.#cache;
      this.#cache = new ClusterCache(this.client, this.#registered, settings, () => this.checkConnection());
      outdated?.stop();
    }
    return this.#cache;
  }

  /** Something has failed that the cluster may be to blame for, so it is asked, and then again until it answers. */
  checkConnection(): void {
    if (!this.#probing && !this.#stopped) void this.#probe();
  }

  stopUnusedWatches(): void {
    this.#cache?.stopUnused();
  }

  stop(): void {
    this.#stopped = true;
    clearTimeout(this.#nextProbe);
    for (const tenant of this.tenants) tenant.onClose();
    this.#cache?.stop();
  }

  async #probe(): Promise<void> {
    this.#probing = true;
    const [before, attemptedAt] = [this.state, timestamp(Date.now())];
    try {
      this.state = { status: "Successful", attemptedAt, version: await this.client.version({ notBefore: Date.now() }) };
    } catch (error) {
      // A cluster may hide its version, and has answered all the same.
      const outcome = isStatus(error, 403, 404)
        ? ({ status: "Successful" } as const)
        : ({ status: "Failed", message: messageOf(error) } as const);
      this.state = { ...outcome, attemptedAt, version: before.version };
    }
    if (this.#stopped) return;
    const failed = this.state.status === "Failed";
    [this.#probing, this.#failures] = [failed, failed ? this.#failures + 1 : 0];
    if (failed) {
      const waitMs = jitteredBackoff(this.#failures, FIRST_PROBE_MS, LONGEST_PROBE_MS);
      this.#nextProbe = setTimeout(() => void this.#probe(), waitMs).unref();
    }
    if (failed !== (before.status === "Failed")) for (const tenant of this.tenants) tenant.onConnectionChange();
  }
}

/** Fails at once while a cluster is known to be away, so that its applications do not each wait for a deadline. */
export async function reaching<T>(destination: Destination, work: () => Promise<T>): Promise<T> {
  const { status, message } = destination.state;
  if (status === "Failed") throw new UnreachableError(message ?? "");
  try {
    return await work();
  } catch (error) {
    if (error instanceof UnreachableError) destination.checkConnection();
    throw error;
  }
}
