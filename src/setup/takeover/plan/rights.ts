import { RBAC_GROUP } from "../../../access/index.ts";
import { type JsonObject, type KubeObject, objectsAt, stringAt, valueAt } from "../../../model/index.ts";
import { OWN_LABELS } from "../../install/manifests.ts";
import { accountOf, type Found, inRoles, partsOf } from "../found.ts";
import { isSameTarget, targetOf } from "../record.ts";
import { type Contribution, create, note } from "../steps.ts";

function isAccount(subject: JsonObject, binding: KubeObject, namespace: string, name: string): boolean {
  if (subject.kind === "User") return subject.name === `system:serviceaccount:${namespace}:${name}`;
  const inside = subject.namespace ?? binding.metadata.namespace;
  return subject.kind === "ServiceAccount" && subject.name === name && inside === namespace;
}

/** Tercet does the work of four accounts, so it is bound to the roles that they have, and to no other. */
export function rightsPlan(found: Found, deployment: KubeObject): Contribution {
  const [{ namespace }, parts] = [found.home, partsOf(found)];
  const binds = (binding: KubeObject, workload: KubeObject): boolean =>
    objectsAt(binding, "subjects").some((subject) => isAccount(subject, binding, namespace, accountOf(workload)));
  const steps = found.bindings.flatMap((binding) => {
    const { name, namespace: inside } = binding.metadata;
    // At home, Tercet's own Role has what the other three need.
    const holders = inRoles(
      parts,
      "controller",
      ...(inside === namespace ? [] : (["server", "sets", "notifications"] as const)),
    );
    if (binds(binding, deployment) || !holders.some(({ workload }) => binds(binding, workload))) return [];
    const twin = {
      apiVersion: `${RBAC_GROUP}/v1`,
      kind: binding.kind,
      metadata: { name: `tercet-${namespace}-${name}`, ...(inside && { namespace: inside }), labels: OWN_LABELS },
      roleRef: valueAt(binding, "roleRef"),
      subjects: [{ kind: "ServiceAccount", name: accountOf(deployment), namespace }],
    };
    if (found.bindings.some((each) => isSameTarget(targetOf(each), targetOf(twin)))) return [];
    return create(twin, `to ${stringAt(binding, "roleRef", "kind")} ${stringAt(binding, "roleRef", "name")}`);
  });
  const unseen = note(
    `These credentials may list role bindings only in ${namespace}, so Argo CD's rights elsewhere in this cluster are not carried over.`,
    'If it deploys with its own service account, grant Tercet what "tercet rbac" prints.',
  );
  return { steps, findings: found.seesOnlyHomeBindings ? [{ ...unseen, check: "access" }] : [] };
}
