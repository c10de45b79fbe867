import { matchesGlob, type Settings, setting, TercetError, withoutFinalSlashes } from "../../model/index.ts";
import type { Project } from "./project.ts";
import type { Placement } from "./rules.ts";

const SETTING = "application.sync.impersonation";
const ACCOUNT = /^(?:([a-z\d][a-z\d-]*):)?([a-z\d][a-z\d.-]*)$/;

/** The user that an application's writes are made as; nothing for the cluster's own credentials. */
export function impersonatedUser(
  { name, spec }: Project,
  placement: Placement,
  { data }: Settings,
): string | undefined {
  if (!setting(data, `${SETTING}.enabled`)) return undefined;
  const { application, cluster, homeNamespace } = placement;
  const destination = application.spec.destination.namespace ?? "";
  const entry = spec.destinationServiceAccounts?.find(
    ({ server, namespace = "" }) =>
      matchesGlob(withoutFinalSlashes(server), cluster.server) && matchesGlob(namespace, destination),
  );
  if (!entry) {
    if (!setting(data, `${SETTING}.enforced`)) return undefined;
    throw new TercetError(
      `argocd-cm sets ${SETTING}.enabled, and the project "${name}" has no service account for the namespace "${destination}" on ${cluster.server}. Add one to its spec.destinationServiceAccounts.`,
    );
  }
  const [, namespace, account] = ACCOUNT.exec(entry.defaultServiceAccount.trim()) ?? [];
  if (!account) {
    throw new TercetError(
      `The project "${name}" names the service account "${entry.defaultServiceAccount}" in spec.destinationServiceAccounts. Write NAME or NAMESPACE:NAME.`,
    );
  }
  const home = namespace ?? (destination || application.metadata.namespace || homeNamespace);
  return `system:serviceaccount:${home}:${account}`;
}
