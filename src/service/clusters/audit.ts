import {
  beyond,
  minimal,
  type Permission,
  type RbacSubject,
  rbacYaml,
  rulesOf,
  subjectFor,
  wayToAdmin,
} from "../../access/index.ts";
import type { ClusterAudit, OldBinding, PlacedRule } from "../../api/index.ts";
import { type Cluster, unlessStatus } from "../../cluster/index.ts";
import { heldIn, lackedOf, userOf } from "../../engine/index.ts";
import { connectTo, type RegisteredCluster } from "../../home/index.ts";
import {
  type Application,
  keyOf,
  type KubeObject,
  messageOf,
  objectsAt,
  setting,
  TercetError,
} from "../../model/index.ts";
import { absentOf, groundsOf, needsOf, roleNameOf, type Workplace } from "../../setup/index.ts";
import type { Sources } from "../../source/index.ts";
import { validated } from "../applications/requests.ts";
import { applicationsAt, readHomeWithSecrets } from "../home.ts";
import { listRbac } from "./account.ts";
import { clusterCalled, deploysTo } from "./registry.ts";

/** What Kubernetes allows every service account. */
const isCommon = ({ verb, group, resource }: Permission): boolean =>
  group === undefined
    ? verb === "get" && /^\/(?:api|healthz|livez|readyz|openapi|version|openid|\.well-known)/.test(resource)
    : resource.startsWith("selfsubject") ||
      (resource === "clustertrustbundles" && ["get", "list", "watch"].includes(verb));

const placed = (permissions: readonly Permission[]): PlacedRule[] =>
  [...new Set(permissions.map(({ namespace }) => namespace))].sort().flatMap((namespace) => {
    const rules = rulesOf(permissions.filter((each) => each.namespace === namespace));
    return rules.map((rule) => ({ ...(namespace && { namespace }), ...rule }));
  });

async function bindingsOf(cluster: Cluster, subject: RbacSubject): Promise<OldBinding[] | undefined> {
  const isAbout = (binding: KubeObject): boolean =>
    objectsAt(binding, "subjects").some(
      ({ kind, name, namespace }) =>
        kind === subject.kind &&
        name === subject.name &&
        (subject.kind === "User" || (namespace ?? binding.metadata.namespace) === subject.namespace),
    );
  const lists = ["ClusterRoleBinding", "RoleBinding"].map((kind) => listRbac(cluster, kind));
  const bindings = (await Promise.all(lists).catch(unlessStatus(403)))?.flat();
  return bindings?.filter(isAbout).map((binding) => {
    const { kind, namespace, name } = keyOf(binding);
    return { kind, ...(namespace && { namespace }), name, shared: objectsAt(binding, "subjects").length > 1 };
  });
}

type AuditResult = Omit<ClusterAudit, "name" | "server" | "applications">;

async function examine(
  workplace: Workplace,
  registered: RegisteredCluster,
  cluster: Cluster,
  applications: readonly Application[],
): Promise<AuditResult> {
  const user = await userOf(cluster);
  if (!user) throw new TercetError("The cluster does not say whose credentials these are. That takes Kubernetes 1.28.");
  if (setting(workplace.home.settings.data, "application.sync.impersonation.enabled")) {
    throw new TercetError(
      'Syncs impersonate other accounts, which the audit does not follow. Use "tercet rbac" for each.',
    );
  }
  const subject = subjectFor(user);
  const needs = await needsOf(workplace, { cluster, server: registered.server }, applications.map(validated));
  const bindings = await bindingsOf(cluster, subject);
  const needed = new Set(needs.permissions.map(({ namespace }) => namespace));
  const destinations = applications.map(({ spec }) => spec.destination.namespace ?? "");
  const bound = (bindings ?? []).map(({ namespace = "" }) => namespace);
  const places = new Set(["", ...needed, ...destinations, ...registered.namespaces, ...bound]);
  const reviews = await Promise.all([...places].map((namespace) => heldIn(cluster, namespace)));
  const held = minimal(reviews.flatMap(({ permissions }) => permissions)).filter((each) => !isCommon(each));
  const [excess, missing] = [beyond(held, needs.permissions), await lackedOf(cluster, needs.permissions)];
  const warnings = [
    ...needs.warnings,
    ...(reviews.some(({ incomplete }) => incomplete)
      ? ["An authorizer other than RBAC may allow more than is listed."]
      : []),
    ...(bindings ? [] : ["The credentials may not list bindings, so rights in other namespaces were not looked for."]),
  ];
  const findings = { user, admin: wayToAdmin(held), excess: placed(excess), missing: placed(missing), warnings };
  if (excess.length + missing.length === 0) return { ...findings, verdict: "Least" };

  const name = subject.kind === "User" ? `tercet:${user.replace(/[/%]/g, "-")}` : roleNameOf(subject);
  const first = await absentOf(cluster, groundsOf(needs.permissions));
  return {
    ...findings,
    verdict: missing.length > 0 ? "Insufficient" : "Excessive",
    role: needs.permissions.length > 0 ? rbacYaml(needs.permissions, { name, subject, first }) : undefined,
    bindings: bindings?.filter((binding) => binding.name !== name || !needed.has(binding.namespace ?? "")),
  };
}

/** Audits one cluster, or all that have credentials of their own. One that fails is Unknown. It changes nothing. */
export async function auditClusters(
  { local, namespace, sources }: { local: Cluster; namespace: string; sources: Sources },
  called?: string,
): Promise<ClusterAudit[]> {
  const home = await readHomeWithSecrets(local, namespace);
  const all = await applicationsAt(local, home);
  const chosen =
    called === undefined
      ? home.clusters.filter(({ connection, problem }) => connection ?? problem)
      : [clusterCalled(home, local, called)];
  const audits = chosen.map(async (registered): Promise<ClusterAudit> => {
    const applications = all.filter((application) => deploysTo(application, registered, local));
    const { name, server } = registered;
    const about = { name, server, applications: applications.map(({ metadata }) => metadata.name) };
    try {
      if (!registered.connection && !registered.problem) {
        throw new TercetError(
          'It has no stored credentials: the controller uses its own. "tercet rbac" derives a role for that account.',
        );
      }
      const cluster = connectTo(registered, local, home.settings.limits);
      const result = examine({ local, home, sources }, registered, cluster, applications);
      return { ...about, ...(await result.finally(() => cluster.close())) };
    } catch (error) {
      return { ...about, verdict: "Unknown", problem: messageOf(error), excess: [], missing: [], warnings: [] };
    }
  });
  return Promise.all(audits);
}
