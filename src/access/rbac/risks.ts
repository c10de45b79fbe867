import { describeKey, type KubeObject, keyOf } from "../../model/index.ts";
import { runsPods } from "./kinds.ts";
import { covers, describePermission, type Permission, RBAC_GROUP } from "./permission.ts";
import { grantedBy, isRole, needsEscalate, roleBoundBy } from "./roles.ts";

const ADMISSION = "admissionregistration.k8s.io";

/** Rights from which an administrator's can be had, the most telling first. */
const ESCALATIONS: readonly (readonly [verb: string, group: string, resource: string, what: string])[] = [
  ["*", "*", "*", "do everything"],
  ["escalate", RBAC_GROUP, "clusterroles", "write roles beyond its own"],
  ["bind", RBAC_GROUP, "clusterroles", "bind any role"],
  ["impersonate", "", "users", "act as any user"],
  ["impersonate", "", "groups", "act as any group"],
  ["impersonate", "", "serviceaccounts", "act as any service account"],
  ["create", "", "serviceaccounts/token", "get any service account's token"],
  ["get", "", "secrets", "read every Secret"],
  ["list", "", "secrets", "read every Secret"],
  ["watch", "", "secrets", "read every Secret"],
  ["create", "", "pods", "run pods as any service account"],
  ["create", "apps", "deployments", "run pods as any service account"],
  ["create", "apps", "daemonsets", "run pods as any service account"],
  ["create", "apps", "statefulsets", "run pods as any service account"],
  ["create", "batch", "jobs", "run pods as any service account"],
  ["create", "", "pods/exec", "enter any pod"],
  ["get", "", "nodes/proxy", "reach every node's kubelet"],
  ["create", ADMISSION, "mutatingwebhookconfigurations", "change every object as it is written"],
];

/** What makes these permissions as good as an administrator's of the whole cluster, if anything does. */
export const wayToAdmin = (held: readonly Permission[]): string | undefined =>
  ESCALATIONS.find(([verb, group, resource]) =>
    held.some((each) => covers(each, { namespace: "", verb, group, resource })),
  )?.[3];

const ADMIN_ROLES = ["cluster-admin", "admin", "edit"];

function roleRisk(role: KubeObject): string | undefined {
  if (needsEscalate(role)) {
    return "amounts to admin: writing it takes the verb escalate, which is left out. Have an administrator sync it.";
  }
  if (role.kind === "ClusterRole" && ADMIN_ROLES.includes(role.metadata.name ?? "")) {
    return "amounts to admin: it replaces one of Kubernetes' own roles.";
  }
  const granted = grantedBy(role);
  const way = wayToAdmin(granted);
  if (way) return `amounts to admin: it may ${way}, and whoever writes it must hold the same.`;
  const wildcard = granted.find(({ verb, group, resource }) => `${verb}${group}${resource}`.includes("*"));
  if (!wildcard) return undefined;
  const isAdmin = wildcard.resource === "*" && wildcard.verb === "*" && wildcard.group === "*";
  const lead = isAdmin ? "amounts to admin of its namespace" : "has a wildcard";
  return `${lead} (${describePermission(wildcard)}), which whoever writes it must hold too. Name its verbs and resources to avoid that.`;
}

function riskOf(object: KubeObject): string | undefined {
  const [key, bound] = [keyOf(object), roleBoundBy(object)];
  if (isRole(key)) return roleRisk(object);
  if (bound?.kind === "ClusterRole" && ADMIN_ROLES.includes(bound.name)) {
    const reach = key.namespace ? " of its namespace" : "";
    return `amounts to admin${reach}: whoever may bind ${bound.name} can give it to themselves.`;
  }
  if (key.group === ADMISSION && key.kind.startsWith("Mutating")) {
    return "amounts to admin: whoever may create one can change every object as it is written.";
  }
  if (key.namespace === "kube-system" && (runsPods(object) || key.kind === "Secret")) {
    return "amounts to admin: whoever may write it can use the service accounts of kube-system.";
  }
  return undefined;
}

/** Where the right to write a manifest is far more than it seems. */
export const risksOf = (objects: readonly KubeObject[]): string[] =>
  objects.flatMap((object) => {
    const risk = riskOf(object);
    return risk ? [`${describeKey(keyOf(object))} ${risk}`] : [];
  });
