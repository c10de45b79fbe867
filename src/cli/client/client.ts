import { unrestricted } from "../../access/index.ts";
import type { ApplicationRef } from "../../api/index.ts";
import { TercetError } from "../../model/index.ts";
import { directBackend, initiator, servicesFor } from "../../service/index.ts";
import { examine } from "../../explain/index.ts";
import { withCluster } from "../connect.ts";
import type { ServerFlags } from "../flags/server.ts";
import type { Client } from "./calls.ts";
import { serverFor } from "./login.ts";
import { remoteClient } from "./remote.ts";
import type { SelectionFlags } from "../flags/target.ts";

export function withClient<T>(flags: ServerFlags, work: (client: Client) => Promise<T>): Promise<T> {
  const server = serverFor(flags);
  if (server) return work(remoteClient(server));
  return withCluster(flags, (cluster) => {
    const [backend, caller] = [directBackend(cluster, flags.namespace), unrestricted(initiator()?.username ?? "")];
    return work({
      address: cluster.server,
      ...servicesFor(backend, caller),
      doctor: (query, signal) => examine(backend, caller, query, signal),
    });
  });
}

/** The applications that a command line names, or selects by label or project. Selecting none is an error. */
export async function selected(
  { applications }: Client,
  refs: readonly ApplicationRef[],
  flags: SelectionFlags,
): Promise<readonly ApplicationRef[]> {
  const { selector, project: projects, appNamespace } = flags;
  const selects = selector !== undefined || projects !== undefined;
  if (selects === refs.length > 0)
    throw new TercetError("Give either the applications' names, or --selector or --project.");
  if (!selects) return refs;
  const { items } = await applications.list({ selector, projects, appNamespace });
  if (items.length === 0) throw new TercetError("No application matches.");
  return items.map(({ metadata }) => ({ name: metadata.name, appNamespace: metadata.namespace }));
}
