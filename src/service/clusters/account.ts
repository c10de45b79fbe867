import { MADE_BY_TERCET, RBAC_GROUP } from "../../access/index.ts";
import type { Cluster, ObjectRef } from "../../cluster/index.ts";
import { dataOf, SECRETS } from "../../home/index.ts";
import {
  annotationOf,
  describeKey,
  gvkOf,
  jsonEqual,
  type KubeObject,
  keyId,
  keyOf,
  TercetError,
} from "../../model/index.ts";
import { sleep } from "../../platform/index.ts";
import { type Account, roleNameOf } from "../../setup/index.ts";

const ACCOUNT_NAME = "kubernetes.io/service-account.name";
const TOKEN_WITHIN_MS = 30_000;
const POLL_MS = 100;

/** Kubernetes fills in such a Secret with a token that lasts until the Secret is deleted. */
export const tokenManifest = ({ namespace, name }: Account): KubeObject => ({
  apiVersion: "v1",
  kind: "Secret",
  type: "kubernetes.io/service-account-token",
  metadata: {
    name: `${name}-long-lived-token`,
    namespace,
    labels: MADE_BY_TERCET,
    annotations: { [ACCOUNT_NAME]: name },
  },
});

const adminNameOf = (account: Account): string => `${roleNameOf(account)}:cluster-admin`;

export const adminBinding = (account: Account): KubeObject => ({
  apiVersion: `${RBAC_GROUP}/v1`,
  kind: "ClusterRoleBinding",
  metadata: { name: adminNameOf(account), labels: MADE_BY_TERCET },
  roleRef: { apiGroup: RBAC_GROUP, kind: "ClusterRole", name: "cluster-admin" },
  subjects: [{ kind: "ServiceAccount", ...account }],
});

async function refOf(cluster: Cluster, object: KubeObject): Promise<ObjectRef> {
  const type = (await cluster.discover()).find(gvkOf(object));
  if (!type) throw new TercetError(`${cluster.server} does not serve ${object.kind} in ${object.apiVersion}.`);
  return { ...keyOf(object), type };
}

/** The objects of one RBAC kind, in all namespaces. */
export async function listRbac(cluster: Cluster, kind: string, labelSelector?: string): Promise<KubeObject[]> {
  const { type } = await refOf(cluster, { apiVersion: `${RBAC_GROUP}/v1`, kind, metadata: {} });
  return (await cluster.list(type, { labelSelector })).items;
}

export interface Change {
  readonly action: "create" | "update" | "delete";
  readonly object: KubeObject;
}

/** What makes the account's roles, as far as Tercet made them, exactly the wanted ones. */
export async function roleChanges(
  cluster: Cluster,
  account: Account,
  wanted: readonly KubeObject[],
): Promise<Change[]> {
  const selector = Object.entries(MADE_BY_TERCET)
    .map((label) => label.join("="))
    .join(",");
  const kinds = ["ClusterRoleBinding", "RoleBinding", "ClusterRole", "Role"];
  const names = [roleNameOf(account), adminNameOf(account)];
  const made = (await Promise.all(kinds.map((kind) => listRbac(cluster, kind, selector)))).flat();
  const stored = new Map(
    made.filter(({ metadata }) => names.includes(metadata.name ?? "")).map((each) => [keyId(keyOf(each)), each]),
  );
  const writes = wanted.flatMap((object): Change[] => {
    const live = stored.get(keyId(keyOf(object)));
    stored.delete(keyId(keyOf(object)));
    if (!live) return [{ action: "create", object }];
    const isSame = ["rules", "subjects"].every((field) => jsonEqual(live[field], object[field]));
    return isSame ? [] : [{ action: "update", object: { ...object, metadata: live.metadata } }];
  });
  return [...writes, ...[...stored.values()].map((object) => ({ action: "delete" as const, object }))];
}

export async function carryOut(cluster: Cluster, { action, object }: Change): Promise<void> {
  const ref = await refOf(cluster, object);
  if (action === "create") await cluster.create(ref.type, ref.namespace, object);
  else if (action === "update") await cluster.update(ref, object);
  else await cluster.delete(ref, { uid: object.metadata.uid });
}

/** The account's token Secret, if it exists. */
export async function storedToken(cluster: Cluster, account: Account): Promise<KubeObject | undefined> {
  const manifest = tokenManifest(account);
  const secret = await cluster.get(await refOf(cluster, manifest));
  if (!secret || (secret.type === manifest.type && annotationOf(secret, ACCOUNT_NAME) === account.name)) return secret;
  throw new TercetError(
    `${describeKey(keyOf(manifest))} exists, and is not a token of ${account.name}. Choose another --service-account.`,
  );
}

/** Waits until Kubernetes has filled in the account's token Secret, or the one that `name` gives. */
export async function awaitToken(cluster: Cluster, account: Account, name?: string): Promise<string> {
  const key = { ...keyOf(tokenManifest(account)), ...(name && { name }) };
  const deadline = Date.now() + TOKEN_WITHIN_MS;
  for (; Date.now() < deadline; await sleep(POLL_MS)) {
    const { token } = dataOf(await (name ? cluster.get({ ...key, type: SECRETS }) : storedToken(cluster, account)));
    if (token) return token;
  }
  throw new TercetError(
    `${cluster.server} put no token into ${describeKey(key)}. Check its kube-controller-manager, and try again.`,
  );
}
