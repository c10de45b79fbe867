import { unrestricted } from "../../access/index.ts";
import type { ApplicationRef, DoctorProgress, DoctorQuery } from "../../api/index.ts";
import { TercetError } from "../../model/index.ts";
import { ApplicationsApi, directBackend, initiator, ProjectsApi } from "../../service/index.ts";
import { examine } from "../../explain/index.ts";
import { withCluster } from "../connect.ts";
import type { SelectionFlags } from "../app/command.ts";
import type { ServerFlags } from "../flags/server.ts";
import { serverFor } from "./login.ts";
import { remoteClient } from "./remote.ts";

type ApplicationCalls =
  | "list"
  | "get"
  | "create"
  | "updateSpec"
  | "patch"
  | "delete"
  | "deletion"
  | "sync"
  | "rollback"
  | "terminate"
  | "confirm"
  | "why"
  | "plan"
  | "diff"
  | "manifests"
  | "managedResources"
  | "resourceTree"
  | "logs";

/** The API's handlers, run in this process with a kubeconfig or called on a server. */
export interface Client {
  /** The server's or the cluster's address, for messages. */
  readonly address: string;
  readonly applications: Pick<ApplicationsApi, ApplicationCalls>;
  readonly projects: Pick<ProjectsApi, "list" | "get" | "create" | "update" | "delete">;
  doctor(query: DoctorQuery, signal: AbortSignal): Promise<AsyncIterable<DoctorProgress>>;
}

export function withClient<T>(flags: ServerFlags, work: (client: Client) => Promise<T>): Promise<T> {
  const server = serverFor(flags);
  if (server) return work(remoteClient(server));
  return withCluster(flags, (cluster) => {
    const [backend, caller] = [directBackend(cluster, flags.namespace), unrestricted(initiator()?.username ?? "")];
    return work({
      address: cluster.server,
      applications: new ApplicationsApi(backend, caller),
      projects: new ProjectsApi(backend, caller),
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
