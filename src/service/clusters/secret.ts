import { createHash } from "node:crypto";
import { type Cluster, type Connection, isStatus } from "../../cluster/index.ts";
import { dataOf, SECRETS } from "../../home/index.ts";
import { type KubeObject, SECRET_TYPE_LABEL, TercetError } from "../../model/index.ts";
import { ACCOUNT_ANNOTATION } from "./registry.ts";
import type { Account } from "../../setup/index.ts";
import { base64, secretData } from "../secret-data.ts";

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

export function secretNameOf(server: string): string {
  const host = new URL(server).hostname.replace(/[^a-z\d]+/g, "-").slice(0, 200);
  return `cluster-${host}-${createHash("sha256").update(server).digest("hex").slice(0, 10)}`;
}

/** Argo CD's cluster Secret. What `stored` has beyond the registration, such as its shard and labels, stays. */
export function clusterSecret(
  registration: Registration,
  { namespace, token, stored }: { namespace: string; token: string; stored?: KubeObject },
): KubeObject {
  const { name, server, connection, account, namespaces, clusterResources, project } = registration;
  const { ca, insecure = false, tlsServerName: serverName, proxyUrl, disableCompression } = connection;
  const config = {
    bearerToken: token,
    tlsClientConfig: { insecure, serverName, caData: ca && base64(ca) },
    proxyUrl,
    disableCompression: disableCompression || undefined,
  };
  const fields = {
    ...dataOf(stored),
    ...(project && { project }),
    name,
    server,
    namespaces: namespaces.join(","),
    clusterResources: clusterResources ? "true" : "",
    config: JSON.stringify(config),
  };
  const metadata = stored?.metadata ?? { name: secretNameOf(server), namespace };
  return {
    apiVersion: "v1",
    kind: "Secret",
    type: stored?.type ?? "Opaque",
    metadata: {
      ...metadata,
      labels: { ...metadata.labels, ...registration.labels, [SECRET_TYPE_LABEL]: "cluster" },
      annotations: {
        ...(stored ? metadata.annotations : { "managed-by": "argocd.argoproj.io" }),
        ...registration.annotations,
        [ACCOUNT_ANNOTATION]: `${account.namespace}/${account.name}`,
      },
    },
    data: secretData(fields),
  };
}

export async function storeSecret(
  local: Cluster,
  secret: KubeObject,
  options: { dryRun?: boolean } = {},
): Promise<void> {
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
