import { createHash } from "node:crypto";
import type { ClusterInput } from "../../api/index.ts";
import { type Cluster, type Connection, isStatus } from "../../cluster/index.ts";
import { dataOf, SECRETS } from "../../home/index.ts";
import { type KubeObject, type ObjectMeta, SECRET_TYPE_LABEL, TercetError } from "../../model/index.ts";
import { ACCOUNT_ANNOTATION } from "./registry.ts";
import type { Account } from "../../setup/index.ts";
import { base64, secretData } from "../home.ts";

/** What a cluster Secret says, but for its token. */
export interface Registration {
  readonly name: string;
  readonly server: string;
  /** Only its route is used, never its credentials. */
  readonly connection: Connection;
  readonly account: Account;
  readonly namespaces: readonly string[];
  readonly clusterResources?: boolean;
  readonly project?: string;
  readonly labels?: Readonly<Record<string, string>>;
  readonly annotations?: Readonly<Record<string, string>>;
}

function secretNameOf(server: string): string {
  const host = new URL(server).hostname.replace(/[^a-z\d]+/g, "-").slice(0, 200);
  return `cluster-${host}-${createHash("sha256").update(server).digest("hex").slice(0, 10)}`;
}

type Fields = Pick<ClusterInput, "server" | "name" | "project" | "namespaces" | "clusterResources" | "shard">;

/** Argo CD's cluster Secret. It keeps the other keys of `stored`, such as its shard. */
export function secretWith(
  { server, name, project, namespaces = [], clusterResources, shard }: Fields,
  config: string | undefined,
  { labels, ...more }: Pick<ObjectMeta, "namespace" | "labels" | "annotations">,
  stored: KubeObject | undefined,
): KubeObject {
  const fields = {
    server,
    name,
    project,
    namespaces: namespaces.join(","),
    config,
    ...(shard !== undefined && { shard: String(shard) }),
  };
  return {
    apiVersion: "v1",
    kind: "Secret",
    type: stored?.type ?? "Opaque",
    metadata: {
      name: secretNameOf(server),
      ...stored?.metadata,
      ...more,
      labels: { ...labels, [SECRET_TYPE_LABEL]: "cluster" },
    },
    data: secretData({ ...dataOf(stored), ...fields, clusterResources: clusterResources ? "true" : "" }),
  };
}

/** The Secret of `cluster add`. What `stored` has beyond the registration, such as its shard and labels, stays. */
export function clusterSecret(
  registration: Registration,
  { namespace, token, stored }: { namespace: string; token: string; stored?: KubeObject },
): KubeObject {
  const { connection, account } = registration;
  const { ca, insecure = false, tlsServerName: serverName, proxyUrl, disableCompression } = connection;
  const config = {
    bearerToken: token,
    tlsClientConfig: { insecure, serverName, caData: ca && base64(ca) },
    proxyUrl,
    disableCompression: disableCompression || undefined,
  };
  const labels = { ...stored?.metadata.labels, ...registration.labels };
  const annotations = {
    ...(stored ? stored.metadata.annotations : { "managed-by": "argocd.argoproj.io" }),
    ...registration.annotations,
    [ACCOUNT_ANNOTATION]: `${account.namespace}/${account.name}`,
  };
  const fields = { ...registration, project: registration.project || dataOf(stored).project };
  return secretWith(fields, JSON.stringify(config), { namespace, labels, annotations }, stored);
}

export async function storeSecret(local: Cluster, secret: KubeObject, options?: { dryRun: true }): Promise<void> {
  const { namespace = "", name = "", uid } = secret.metadata;
  try {
    if (uid) await local.update({ type: SECRETS, namespace, name }, secret, options);
    else await local.create(SECRETS, namespace, secret, options);
  } catch (error) {
    if (uid || !isStatus(error, 404)) throw error;
    throw new TercetError(
      `The namespace ${namespace} does not exist in ${local.server}. Run "tercet install" first, or choose the cluster that Tercet runs in with --context.`,
    );
  }
}
