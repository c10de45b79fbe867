import type { Cluster } from "../../cluster/index.ts";
import { connectTo, type Home, knownClusters, type RegisteredCluster } from "../../home/index.ts";
import { ANNOTATION, annotationOf, hashJson, type Limits } from "../../model/index.ts";
import type { CacheFigures } from "./cluster-cache.ts";
import { type ConnectionState, Destination, type Tenant } from "./destination.ts";

/** What may be shown of a cluster. It has no credentials. */
export interface ClusterStatus
  extends Pick<RegisteredCluster, "name" | "server" | "namespaces" | "clusterResources" | "project"> {
  readonly connection: ConnectionState;
  /** How many of this controller's applications deploy there. */
  readonly applications: number;
  readonly cache?: CacheFigures;
}

const UNUSED: ConnectionState = { status: "Unknown", message: "No application uses it, so it is not watched." };

const ids = new WeakMap<RegisteredCluster, string>();

/** Equal for as long as the same client and the same watches will do. */
function idOf(cluster: RegisteredCluster, { requestSeconds, responseBytes }: Limits): string {
  const { server, connection, problem, namespaces, clusterResources, secret } = cluster;
  const renewedAt = secret && annotationOf(secret, ANNOTATION.refresh);
  if (!ids.has(cluster))
    ids.set(cluster, hashJson([server, connection, problem, namespaces, clusterResources, renewedAt]));
  return `${ids.get(cluster)} ${requestSeconds} ${responseBytes}`;
}

/** One client and one set of watches for each cluster that is in use. */
export class Destinations {
  readonly #local: Cluster;
  readonly #open = new Map<string, Destination>();

  constructor(local: Cluster) {
    this.#local = local;
  }

  /** The destination stays open for as long as it has a tenant. */
  join(cluster: RegisteredCluster, limits: Limits, tenant: Tenant): Destination {
    const id = idOf(cluster, limits);
    const destination = this.#open.get(id) ?? new Destination(cluster, connectTo(cluster, this.#local, limits));
    this.#open.set(id, destination);
    destination.tenants.add(tenant);
    return destination;
  }

  /** Closes the clusters whose Secret has changed or gone, so that old credentials are used no more. */
  follow(home: Home): void {
    const wanted = new Set(knownClusters(home).map((cluster) => idOf(cluster, home.settings.limits)));
    for (const id of this.#open.keys()) if (!wanted.has(id)) this.#close(id);
  }

  /** The client of a cluster that is in use. */
  clientOf(cluster: RegisteredCluster, limits: Limits): Cluster | undefined {
    return this.#open.get(idOf(cluster, limits))?.client;
  }

  /** Drops a cluster's watches. Its applications open it again. */
  renew(cluster: RegisteredCluster, limits: Limits): void {
    this.#close(idOf(cluster, limits));
  }

  /** Closes the clusters and the watches that no application uses. */
  tidy(): void {
    for (const [id, destination] of this.#open) {
      if (destination.tenants.size === 0) this.#close(id);
      else destination.stopUnusedWatches();
    }
  }

  statuses(home: Home): ClusterStatus[] {
    return knownClusters(home).map((cluster) => {
      const { name, server, namespaces, clusterResources, project, problem } = cluster;
      const destination = this.#open.get(idOf(cluster, home.settings.limits));
      const connection: ConnectionState = problem
        ? { status: "Failed", message: problem }
        : (destination?.state ?? UNUSED);
      const applications = destination?.tenants.size ?? 0;
      return {
        name,
        server,
        namespaces,
        clusterResources,
        project,
        connection,
        applications,
        cache: destination?.cacheFigures,
      };
    });
  }

  stop(): void {
    for (const id of this.#open.keys()) this.#close(id);
  }

  #close(id: string): void {
    const destination = this.#open.get(id);
    this.#open.delete(id);
    destination?.stop();
    if (destination?.client !== this.#local) destination?.client.close();
  }
}
