import { unrestricted } from "../../access/index.ts";
import type { ApplicationRef } from "../../api/index.ts";
import { TercetError } from "../../model/index.ts";
import { directBackend, initiator, servicesFor } from "../../service/index.ts";
import { examine } from "../../explain/index.ts";
import { refOf, withCluster } from "../connect.ts";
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

/** Does the work on the applications that a command line names, or selects by label or project. None is an error. */
export function withSelected(
  names: readonly string[],
  flags: SelectionFlags,
  work: (client: Client, refs: readonly ApplicationRef[]) => Promise<void>,
): Promise<void> {
  const { selector, project: projects, appNamespace } = flags;
  const named = names.map((name) => refOf(name, flags));
  const selects = selector !== undefined || projects !== undefined;
  return withClient(flags, async (client) => {
    if (selects === named.length > 0)
      throw new TercetError("Give either the applications' names, or --selector or --project.");
    if (!selects) return work(client, named);
    const { items } = await client.applications.list({ selector, projects, appNamespace });
    if (items.length === 0) throw new TercetError("No application matches.");
    const refs = items.map(({ metadata }) => ({ name: metadata.name, appNamespace: metadata.namespace }));
    return work(client, refs);
  });
}
