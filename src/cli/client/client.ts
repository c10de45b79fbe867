import { unrestricted } from "../../access/index.ts";
import type { ApplicationRef } from "../../api/index.ts";
import { TercetError } from "../../model/index.ts";
import { type Backend, directBackend, initiator, servicesFor, withOwnSources } from "../../service/index.ts";
import { examine } from "../../explain/index.ts";
import { refOf, refusePluginFiles, withCluster } from "../connect.ts";
import type { ServerFlags } from "../flags/server.ts";
import type { Client } from "./calls.ts";
import { serverFor } from "./login.ts";
import { remoteClient } from "./remote.ts";
import type { PluginFlags, SelectionFlags } from "../flags/target.ts";

export function withClient<T>(flags: ServerFlags & PluginFlags, work: (client: Client) => Promise<T>): Promise<T> {
  const server = serverFor(flags);
  if (server) refusePluginFiles(flags);
  if (server) return work(remoteClient(server));
  return withCluster(flags, (cluster) => {
    const backend: Backend = {
      ...directBackend(cluster, flags.namespace),
      withSources: (use) => withOwnSources(use, flags.plugin),
    };
    const caller = unrestricted(initiator()?.username ?? "");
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
  flags: SelectionFlags & PluginFlags,
  work: (client: Client, refs: readonly ApplicationRef[]) => Promise<void>,
): Promise<void> {
  if (flags.plugin)
    throw new TercetError("The controller cannot run a plugin of this machine. Give the Application with -f.");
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
