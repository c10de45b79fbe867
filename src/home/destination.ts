import type { Cluster, Connection } from "../cluster/index.ts";
import {
  DEFAULT_LIMITS,
  type Destination,
  didYouMean,
  IN_CLUSTER,
  type Limits,
  printable,
  TercetError,
  setting,
} from "../model/index.ts";
import { LOCAL_CLUSTER, normalizeServer, type RegisteredCluster } from "./clusters.ts";
import type { Home } from "./home.ts";

/** No cluster answers to the destination's address or name. A Secret that is only broken does not count as that. */
export class UnregisteredCluster extends TercetError {}

const isLocal = ({ server }: RegisteredCluster): boolean => server === IN_CLUSTER.server;
const allowsLocal = ({ settings }: Home): boolean => setting(settings.data, "cluster.inClusterEnabled");

/** Every cluster that may be a destination. The local one needs no Secret. */
export function knownClusters(home: Home): readonly RegisteredCluster[] {
  if (!allowsLocal(home)) return home.clusters.filter((cluster) => !isLocal(cluster));
  return home.clusters.some(isLocal) ? home.clusters : [LOCAL_CLUSTER, ...home.clusters];
}

function matching(home: Home, { server, name }: Destination, connectedTo: string): RegisteredCluster[] {
  const address = server ? normalizeServer(server) : undefined;
  const known = knownClusters(home);
  const found = known.filter((cluster) => (address ? cluster.server === address : cluster.name === name));
  if (found.length > 0) return found;
  const meansLocal = address
    ? [IN_CLUSTER.server, normalizeServer(connectedTo)].includes(address)
    : name === IN_CLUSTER.name;
  if (meansLocal && !allowsLocal(home)) {
    throw new UnregisteredCluster(
      "The local cluster is no destination, because argocd-cm sets cluster.inClusterEnabled to false. Choose another cluster, or remove that setting.",
    );
  }
  return meansLocal ? known.filter(isLocal) : [];
}

/** The cluster that a destination names. `connectedTo`, the local cluster's real address, is another name for it. */
export function resolveDestination(home: Home, destination: Destination, connectedTo: string): RegisteredCluster {
  const found = matching(home, destination, connectedTo);
  const [first] = found;
  if (!first) {
    const given = destination.server ? normalizeServer(destination.server) : (destination.name ?? "");
    const known = knownClusters(home).map(({ server, name }) => (destination.server ? server : name));
    throw new UnregisteredCluster(
      `The cluster "${given}" is not registered in the namespace ${home.namespace}.${didYouMean(given, known)} Register it with "tercet cluster add", or use server: ${IN_CLUSTER.server} for the local cluster.`,
    );
  }
  if (found.some(({ server }) => server !== first.server)) {
    const servers = found.map(({ server }) => server).join(", ");
    throw new TercetError(
      `${found.length} clusters are named "${first.name}": ${servers}. Rename all but one, or give destination.server.`,
    );
  }
  return first;
}

/** The local cluster keeps its real address and certificate authority, whichever login a Secret gives it. */
function withLogin(own: Connection, { token, username, password, cert, key, exec }: Connection): Connection {
  const { server, ca, insecure, tlsServerName, proxyUrl, disableCompression } = own;
  const login = { token, username, password, cert, key, exec };
  return { server, ca, insecure, tlsServerName, proxyUrl, disableCompression, ...login };
}

/** Whoever may write a cluster's Secret must not thereby run a program on the machine of everyone who reads it. */
function underConsent(
  { consent }: Connection,
  connection: Connection,
  { secret, server }: RegisteredCluster,
): Connection {
  const { exec } = connection;
  if (!exec) return connection;
  const origin = { secret: `${secret?.metadata.namespace}/${secret?.metadata.name}`, server };
  const approve = async (): Promise<void> => {
    if (await consent?.(exec, origin)) return;
    throw new TercetError(
      `The cluster Secret ${origin.secret} logs in to ${server} by running ${printable(exec.command)} on this machine, as you. If you trust whoever may write that Secret, pass --allow-exec.`,
      { code: "no-access" },
    );
  };
  return { ...connection, exec: { ...exec, approve } };
}

/** A client of a registered cluster, with the local client's options. The caller closes it, unless it is `local` itself. */
export function connectTo(
  registered: RegisteredCluster,
  local: Cluster,
  { requestSeconds, responseBytes }: Limits,
): Cluster {
  const { connection, problem } = registered;
  if (problem) throw new TercetError(problem);
  const options = { requestMs: requestSeconds * 1000, responseBytes };
  const isUsual = requestSeconds === DEFAULT_LIMITS.requestSeconds && responseBytes === DEFAULT_LIMITS.responseBytes;
  if (!connection) return isUsual ? local : local.sibling((own) => own, options);
  return local.sibling(
    (own) => underConsent(own, isLocal(registered) ? withLogin(own, connection) : connection, registered),
    options,
  );
}
