import { MADE_BY_TERCET, namespaceManifest, type Permission, rbacYaml } from "../../access/index.ts";
import { type Cluster, isStatus } from "../../cluster/index.ts";
import { connectTo, resolveDestination } from "../../home/index.ts";
import {
  type Application,
  gvkOf,
  hashJson,
  IN_CLUSTER,
  type KubeObject,
  keyOf,
  TercetError,
} from "../../model/index.ts";
import { needsOf, type RoleTarget, type Workplace } from "./needs.ts";

export interface Account {
  readonly namespace: string;
  readonly name: string;
}

export interface DerivedRole {
  /** For `kubectl apply`. */
  readonly yaml: string;
  readonly warnings: readonly string[];
}

/** The name of the roles that hold all that an account needs. */
export const roleNameOf = ({ namespace, name }: Account): string => `tercet:${namespace}:${name}`;

const accountManifest = ({ namespace, name }: Account): KubeObject => ({
  apiVersion: "v1",
  kind: "ServiceAccount",
  metadata: { name, namespace, labels: MADE_BY_TERCET },
});

/** The namespaces that must exist for an account to be given these permissions, and the account. */
export const groundsOf = (permissions: readonly Permission[], account?: Account): KubeObject[] => [
  ...[...new Set([account?.namespace, ...permissions.map(({ namespace }) => namespace)])]
    .flatMap((name) => name || [])
    .sort()
    .map(namespaceManifest),
  ...(account ? [accountManifest(account)] : []),
];

/** Those known to be absent. A bare manifest, applied over an existing object, would strip its labels. */
export async function absentOf(cluster: Cluster, objects: readonly KubeObject[]): Promise<KubeObject[]> {
  const discovery = await cluster.discover();
  const absent = objects.map(async (object) => {
    const type = discovery.find(gvkOf(object));
    try {
      return type && (await cluster.get({ ...keyOf(object), type })) ? [] : [object];
    } catch (error) {
      if (isStatus(error, 403)) return [];
      throw error;
    }
  });
  return (await Promise.all(absent)).flat();
}

/** The one cluster that the applications deploy to. The caller closes its client, unless that is `local`. */
function targetOf({ local, home }: Workplace, applications: readonly Application[]): RoleTarget {
  const addressOf = ({ spec: { destination } }: Application): string =>
    local
      ? resolveDestination(home, destination, local.server).server
      : (destination.server ?? (destination.name === IN_CLUSTER.name ? IN_CLUSTER.server : (destination.name ?? "")));
  const [server = IN_CLUSTER.server, ...others] = new Set(applications.map(addressOf));
  if (others.length > 0) {
    throw new TercetError(
      `These applications deploy to different clusters: ${[server, ...others].join(", ")}. Derive a role for each.`,
    );
  }
  const cluster = local && connectTo(resolveDestination(home, { server }, local.server), local, home.settings.limits);
  return { cluster, server };
}

/** The least roles under which an account can run these applications. It changes nothing. */
export async function deriveRole(
  workplace: Workplace,
  applications: readonly Application[],
  { account, name }: { readonly account: Account; readonly name?: string },
): Promise<DerivedRole> {
  const target = targetOf(workplace, applications);
  try {
    const needs = await needsOf(workplace, target, applications);
    const { permissions } = needs;
    const names = [...new Set(applications.map(({ metadata }) => metadata.name))].sort();
    if (permissions.length === 0)
      throw new TercetError(`${names.join(", ")}: Git renders no objects, so no role is needed.`);
    const offline =
      "No cluster was asked. The namespaces and the account must exist, and nothing left to prune is covered.";
    const warnings = target.cluster ? needs.warnings : [...needs.warnings, offline];
    const yaml = rbacYaml(permissions, {
      // Roles for other applications get another name, so that applying them takes nothing away.
      name: name ?? `${roleNameOf(account)}:${names.length === 1 ? names[0] : hashJson(names).slice(0, 8)}`,
      subject: { kind: "ServiceAccount", ...account },
      first: target.cluster ? await absentOf(target.cluster, groundsOf(permissions, account)) : [],
      notes: [
        `The least that ${account.namespace}/${account.name} needs to compare, sync, watch and prune: ${names.join(", ")}`,
        ...warnings.map((warning) => `Warning: ${warning}`),
      ],
    });
    return { yaml, warnings };
  } finally {
    if (target.cluster !== workplace.local) target.cluster?.close();
  }
}
