import { RequestRefused } from "../../api/index.ts";
import { type Cluster, retryOnConflict } from "../../cluster/index.ts";
import { APPLICATIONS } from "../../home/index.ts";
import {
  type Application,
  checkApplication,
  type HistoryEntry,
  type Json,
  type Operation,
  sourcesOf,
} from "../../model/index.ts";
import { restoreOperation, ROLLBACK, type SyncChoice } from "../../policy/index.ts";

/** The Application as it is stored, unchecked. */
export async function getApplication(cluster: Cluster, namespace: string, name: string): Promise<Application> {
  const found: unknown = await cluster.get({ type: APPLICATIONS, namespace, name });
  if (found) return found as Application;
  throw new RequestRefused("missing", `There is no Application ${name} in the namespace ${namespace}.`);
}

/** The application, if it is valid. */
export function validated(stored: Application): Application {
  const { application, problems } = checkApplication(stored as Json);
  if (application) return application;
  const errors = problems.filter(({ severity }) => severity === "error").map(({ message }) => message);
  throw new RequestRefused("invalid", [`The Application ${stored.metadata.name} is not valid.`, ...errors].join("\n"));
}

export const readApplication = async (cluster: Cluster, namespace: string, name: string): Promise<Application> =>
  validated(await getApplication(cluster, namespace, name));

export function historyEntry({ metadata: { name }, status }: Application, id: number | undefined): HistoryEntry {
  const history = status?.history ?? [];
  const entry = id === undefined ? history.at(-2) : history.find((each) => each.id === id);
  if (entry && sourcesOf(entry).length > 0) return entry;
  if (entry) throw new RequestRefused("state", `Entry ${entry.id} of ${name} names no source. Sync to its revision.`);
  if (id === undefined) throw new RequestRefused("invalid", `${name} has no earlier sync to roll back to.`);
  const known = history.length > 0 ? `It has ${history.map((each) => each.id).join(", ")}.` : "It is empty.";
  throw new RequestRefused("invalid", `The history of ${name} has no entry ${id}. ${known}`);
}

/** The operation that restores an entry of the history; with no id, the one before the latest. */
export function rollbackOperation(application: Application, id?: number, choice: SyncChoice = {}): Operation {
  return restoreOperation(application.spec, historyEntry(application, id), { ...choice, info: [ROLLBACK] });
}

/** Writes the merge patch or JSON patch that `decide` makes of the latest version, and only if that is still the latest. */
export function change(
  cluster: Cluster,
  namespace: string,
  name: string,
  decide: (application: Application) => object | Promise<object>,
): Promise<Application> {
  return retryOnConflict(async () => {
    const application = await getApplication(cluster, namespace, name);
    const wanted: { metadata?: object } | object[] = await decide(application);
    const { resourceVersion } = application.metadata;
    const ref = { type: APPLICATIONS, namespace, name };
    const written: unknown = await (Array.isArray(wanted)
      ? cluster.patch(ref, "json", [
          ...wanted,
          { op: "add", path: "/metadata/resourceVersion", value: resourceVersion },
        ])
      : cluster.patch(ref, "merge", { ...wanted, metadata: { ...wanted.metadata, resourceVersion } }));
    return written as Application;
  });
}

/** The patch that ends the running operation. One that the controller has not yet started is withdrawn. */
export function terminationOf({ metadata, operation, status }: Application): { status: object } | { operation: null } {
  const phase = status?.operationState?.phase;
  if (phase === "Running" || phase === "Terminating") return { status: { operationState: { phase: "Terminating" } } };
  if (operation) return { operation: null };
  throw new RequestRefused("invalid", `Cannot terminate: no operation of ${metadata.name} is in progress.`);
}
