import pLimit from "p-limit";
import { beyond, type Permission, permissionsOf } from "../access/index.ts";
import { type Cluster, unlessStatus } from "../cluster/index.ts";
import { objectsAt, stringAt } from "../model/index.ts";
import { PARALLEL_REQUESTS } from "./live/persist.ts";

/** A review of rules needs a namespace. No namespace can have this name, so only what holds everywhere is listed. */
const NO_NAMESPACE = "tercet.cluster-wide";

/** Who the server takes these credentials for. Kubernetes tells since 1.28. */
export const userOf = async (cluster: Cluster): Promise<string | undefined> =>
  stringAt(await cluster.review("SelfSubjectReview").catch(unlessStatus(403, 404)), "userInfo", "username");

export interface Held {
  readonly permissions: Permission[];
  /** An authorizer other than RBAC may allow more. */
  readonly incomplete: boolean;
}

/** What these credentials may do in a namespace, or with `""` in all of them. */
export async function heldIn(cluster: Cluster, namespace: string): Promise<Held> {
  const status = await cluster.review("SelfSubjectRulesReview", { namespace: namespace || NO_NAMESPACE });
  const rules = [...objectsAt(status, "resourceRules"), ...objectsAt(status, "nonResourceRules")];
  return { permissions: permissionsOf(rules, namespace), incomplete: status.incomplete === true };
}

async function isAllowed(
  cluster: Cluster,
  { namespace, verb, group, resource: path, name }: Permission,
): Promise<boolean> {
  const [resource, subresource] = path.split(/\/(.*)/);
  const spec =
    group === undefined
      ? { nonResourceAttributes: { verb, path } }
      : { resourceAttributes: { namespace, verb, group, resource, subresource, name } };
  return (await cluster.review("SelfSubjectAccessReview", spec)).allowed === true;
}

const EVERYTHING: readonly Permission[] = [
  { namespace: "", verb: "*", group: "*", resource: "*" },
  { namespace: "", verb: "*", resource: "*" },
];

export const holdsEverything = ({ permissions }: Held): boolean => beyond(EVERYTHING, permissions).length === 0;

/** Those of `wanted` that these credentials lack. `everywhere` spares a request where the caller has it. */
export async function lackedOf(
  cluster: Cluster,
  wanted: readonly Permission[],
  everywhere?: Held,
): Promise<Permission[]> {
  if (wanted.length === 0) return [];
  const limit = pLimit(PARALLEL_REQUESTS);
  const open = beyond(wanted, (everywhere ?? (await heldIn(cluster, ""))).permissions);
  const unlisted = await limit.map(new Set(open.map(({ namespace }) => namespace)), async (namespace) => {
    const here = open.filter((each) => each.namespace === namespace);
    return namespace ? beyond(here, (await heldIn(cluster, namespace)).permissions) : here;
  });
  // The list is RBAC's alone, and a cloud's own authorizer may still say yes.
  const refused = await limit.map(unlisted.flat(), async (each) => ((await isAllowed(cluster, each)) ? [] : [each]));
  return refused.flat();
}
