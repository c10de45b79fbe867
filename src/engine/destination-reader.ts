import { type Cluster, isStatus, type ObjectRef } from "../cluster/index.ts";
import type { Admission } from "../home/index.ts";
import { type Application, describeKey, gvkOf, type Json, TercetError, withoutManagedFields } from "../model/index.ts";
import type { DestinationQuery, RenderRequest } from "../source/index.ts";

/** An admitted application's way to its destination, for a chart that reads it. */
export interface DestinationAccess extends Pick<Admission, "user" | "forbidden"> {
  /** With the destination's own credentials. */
  readonly cluster: Cluster;
  /** Awaited before each read. A list has an empty name. */
  readonly onRead?: (ref: ObjectRef, query: DestinationQuery) => Promise<unknown> | void;
}

/** Every name that Kubernetes has, and none that could change the path of a request. */
const isPathSegment = (name: string): boolean => !/[/%]|^\.\.?$/.test(name);

async function read(
  { cluster: own, user, forbidden, onRead }: DestinationAccess,
  namespace: string,
  query: DestinationQuery,
): Promise<Json | undefined> {
  const { apiVersion, kind, name } = query;
  const gvk = gvkOf(query);
  const discovery = await own.discover();
  const [type, broken] = [discovery.find(gvk), discovery.brokenGroups.get(gvk.group)];
  if (!type && broken) throw new TercetError(`The chart reads ${kind}, and the cluster cannot tell of it: ${broken}.`);
  if (!type?.namespaced || !isPathSegment(name)) return undefined;
  const key = { group: type.group, kind, namespace, name };
  const what = name ? describeKey(key) : `every ${kind} in ${namespace}`;
  // To find nothing instead could make a chart replace a password, or drop an object.
  const refusal = forbidden(key);
  if (refusal) throw new TercetError(`The chart may not read ${what}: ${refusal}`, { code: "not-permitted" });
  const [ref, cluster] = [{ type, namespace, name }, user ? own.as(user) : own];
  try {
    await onRead?.(ref, query);
    if (name) return await cluster.get(ref).then((object) => object && withoutManagedFields(object));
    const { items } = await cluster.list(type, { namespace });
    return { apiVersion, kind: `${kind}List`, items: items.map(withoutManagedFields) };
  } catch (error) {
    if (!isStatus(error, 403)) throw error;
    const fix = `Give ${user ?? "these credentials"} the right to ${name ? "get" : "list"} ${type.plural} in ${namespace}.`;
    throw new TercetError(`The chart may not read ${what}.`, { fix, code: "forbidden" });
  }
}

/**
 * Reads the destination's namespace for one render: only the kinds that the project permits there, and as the account
 * that the project deploys with. Each object is read once.
 */
export function destinationReader(
  { spec }: Application,
  access: () => DestinationAccess | undefined,
): RenderRequest["readDestination"] {
  const known = new Map<string, Promise<Json | undefined>>();
  return async (query) => {
    const [{ namespace }, id] = [spec.destination, JSON.stringify(query)];
    if (!namespace)
      throw new TercetError("The chart reads the destination's namespace. Set spec.destination.namespace.");
    const granted = access();
    if (!granted)
      throw new TercetError(
        `The chart reads ${query.kind} in ${namespace}, which takes a cluster. Name one with --kubeconfig.`,
        { code: "no-access" },
      );
    if (!known.has(id)) known.set(id, read(granted, namespace, query));
    return known.get(id);
  };
}
