import { RequestRefused } from "../../api/index.ts";
import { type Cluster, unlessStatus } from "../../cluster/index.ts";
import { userOf } from "../../engine/index.ts";
import {
  connectTo,
  type Home,
  knownClusters,
  normalizeServer,
  type RegisteredCluster,
  resolveDestination,
  SECRETS,
} from "../../home/index.ts";
import {
  annotationOf,
  type Application,
  didYouMean,
  IN_CLUSTER,
  type Limits,
  messageOf,
  SECRET_TYPE_LABEL,
  TercetError,
} from "../../model/index.ts";
import { someOf } from "../../sync/index.ts";
import { applicationsAt, readHomeWithSecrets } from "../home.ts";

/** A dead cluster must not hold up a list of many. */
const PROBE_SECONDS = 10;

/** Asks a cluster something with its stored credentials, and gives up soon. */
export async function probing<T>(
  registered: RegisteredCluster,
  local: Cluster,
  limits: Limits,
  ask: (client: Cluster) => Promise<T>,
): Promise<T> {
  const requestSeconds = Math.min(PROBE_SECONDS, limits.requestSeconds);
  const client = connectTo(registered, local, { ...limits, requestSeconds });
  return ask(client).finally(() => client !== local && client.close());
}

/** What may be shown of a cluster: never a credential. */
export interface ClusterView {
  readonly name: string;
  readonly server: string;
  /** Empty means all. */
  readonly namespaces: readonly string[];
  readonly clusterResources: boolean;
  readonly project?: string;
  readonly labels: Readonly<Record<string, string>>;
  readonly secret?: string;
  readonly credentials: "own" | "token" | "client-certificate" | "exec" | "password" | "none";
  /** Absent where the Applications may not be listed. */
  readonly applications?: number;
  readonly connection: { readonly status: "Successful" | "Failed"; readonly message?: string };
  readonly version?: string;
  /** Who the cluster takes the credentials for. */
  readonly user?: string;
}

/** On a cluster Secret: the service account that `cluster add` set up, as `namespace/name`. */
export const ACCOUNT_ANNOTATION = "tercet.dev/service-account";

export function deploysTo(
  { spec }: Application,
  { server, name }: { server: string; name: string },
  local: Cluster,
): boolean {
  const given = spec.destination?.server && normalizeServer(spec.destination.server);
  if (!given) return spec.destination?.name === name;
  return given === server || (server === IN_CLUSTER.server && given === normalizeServer(local.server));
}

/** The cluster that has this name or address. */
export function clusterCalled(home: Home, local: Cluster, called: string): RegisteredCluster {
  const known = knownClusters(home);
  if (known.some(({ name }) => name === called)) return resolveDestination(home, { name: called }, local.server);
  const address = normalizeServer(called);
  const found = known.find(({ server }) => server === address);
  if (found) return found;
  const names = known.map(({ name }) => name);
  throw new RequestRefused(
    "missing",
    `No cluster "${address}" is registered in the namespace ${home.namespace}.${didYouMean(called, names)}`,
  );
}

function credentialsOf({ connection, problem }: RegisteredCluster): ClusterView["credentials"] {
  if (!connection) return problem ? "none" : "own";
  if (connection.exec) return "exec";
  if (connection.token) return "token";
  if (connection.cert) return "client-certificate";
  return connection.username ? "password" : "none";
}

async function probe(
  registered: RegisteredCluster,
  local: Cluster,
  { settings }: Home,
): Promise<Pick<ClusterView, "connection" | "version" | "user">> {
  try {
    // Anyone may read the version, so only discovery proves the credentials.
    const [version, user] = await probing(registered, local, settings.limits, (client) =>
      Promise.all([client.version(), userOf(client), client.discover()]),
    );
    return { connection: { status: "Successful" }, version, user };
  } catch (error) {
    return { connection: { status: "Failed", message: messageOf(error) } };
  }
}

/** Every destination, the local one included. Each is contacted, side by side. */
export async function listClusters(local: Cluster, namespace: string): Promise<ClusterView[]> {
  const home = await readHomeWithSecrets(local, namespace);
  const applications = await applicationsAt(local, home).catch(unlessStatus(403));
  const views = knownClusters(home).map(async (registered): Promise<ClusterView> => {
    const { name, server, namespaces, clusterResources, project, secret } = registered;
    const { [SECRET_TYPE_LABEL]: _, ...labels } = secret?.metadata.labels ?? {};
    return {
      name,
      server,
      namespaces,
      clusterResources,
      project,
      labels,
      secret: secret?.metadata.name,
      credentials: credentialsOf(registered),
      applications: applications?.filter((application) => deploysTo(application, registered, local)).length,
      ...(await probe(registered, local, home)),
    };
  });
  return (await Promise.all(views)).sort((a, b) => a.name.localeCompare(b.name));
}

export interface RemovedCluster {
  readonly name: string;
  /** The Applications that have lost their destination. */
  readonly stranded: readonly string[];
  /** The service account that `cluster add` set up, as `namespace/name`. It stays. */
  readonly account?: string;
}

/** Forgets a cluster. Nothing on it is touched. */
export async function removeCluster(
  local: Cluster,
  namespace: string,
  called: string,
  { force = false } = {},
): Promise<RemovedCluster> {
  const home = await readHomeWithSecrets(local, namespace);
  const registered = clusterCalled(home, local, called);
  const { name, server, secret } = registered;
  if (!secret) {
    throw new TercetError(
      `${name} is the local cluster, which has no Secret. To bar it, set cluster.inClusterEnabled to "false" in argocd-cm.`,
    );
  }
  const doomed = home.clusters.filter((each) => each.server === server);
  const stranded = (await applicationsAt(local, home))
    .filter((application) => doomed.some((each) => deploysTo(application, each, local)))
    .map(({ metadata }) => metadata.name);
  if (stranded.length > 0 && !force) {
    throw new TercetError(
      `${name} is the destination of ${someOf(stranded, ", ", 10)}. Delete or move those Applications first, or add --force.`,
    );
  }
  for (const each of doomed) {
    const { name: secretName = "", uid, resourceVersion } = each.secret?.metadata ?? {};
    await local.delete({ type: SECRETS, namespace, name: secretName }, { uid, resourceVersion });
  }
  return { name, stranded, account: annotationOf(secret, ACCOUNT_ANNOTATION) };
}
