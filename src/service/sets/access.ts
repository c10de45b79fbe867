import { mayHoldSets } from "../../access/index.ts";
import { RequestRefused, type SetRef } from "../../api/index.ts";
import { APPLICATION_SETS } from "../../home/index.ts";
import { type Application, type ApplicationSet, isObjectName, owningSet, stringAt } from "../../model/index.ts";
import { type CallerAccess, denied } from "../caller-access.ts";
import { setsAt } from "../home.ts";

/** As the template writes it. The policy knows a set by this name. */
export const projectOfSet = (set: object): string => stringAt(set, "spec", "template", "spec", "project") || "default";

export const maySet = (
  access: CallerAccess,
  action: string,
  set: ApplicationSet,
  project = projectOfSet(set),
): boolean => access.may(action, { metadata: set.metadata, spec: { project } }, "applicationsets");

/** Those that the caller may see. A server has none where it lacks the CRD or the right. */
export async function visibleSets(access: CallerAccess): Promise<ApplicationSet[]> {
  const { backend } = access;
  const all = await setsAt(backend.cluster, await backend.home(), backend.shared ? [403, 404] : [404]);
  return all.filter((each) => maySet(access, "get", each));
}

/** The set, if the caller may see it and do `action` with it. It is not yet fit to be shown. */
export async function findSet(access: CallerAccess, ref: SetRef, action = "get"): Promise<ApplicationSet> {
  const { backend } = access;
  const [name, namespace] = [ref.name, ref.appsetNamespace || backend.namespace];
  const isServed = !backend.shared || mayHoldSets(await backend.home(), namespace);
  const found: unknown =
    isServed && isObjectName(name) && isObjectName(namespace)
      ? await backend.cluster.get({ type: APPLICATION_SETS, namespace, name })
      : undefined;
  const set = found as ApplicationSet | undefined;
  if (set && maySet(access, "get", set)) {
    if (maySet(access, action, set)) return set;
    throw new RequestRefused("denied", `permission denied: applicationsets, ${action}, ${name}`);
  }
  // Only a caller who may see every set learns that one is missing.
  if (set || !access.caller.may("applicationsets", "get", "*/*")) throw denied();
  throw new RequestRefused("missing", `There is no ApplicationSet ${name} in the namespace ${namespace}.`);
}

/** Sorts Applications by their sets once, since a list of sets would otherwise search all of them for each. */
export function membersBySet(applications: readonly Application[]): (set: ApplicationSet) => Application[] {
  const byUid = new Map<string | undefined, Application[]>();
  for (const each of applications) {
    const uid = owningSet(each)?.uid;
    if (uid && byUid.get(uid)?.push(each) === undefined) byUid.set(uid, [each]);
  }
  return ({ metadata }) => byUid.get(metadata.uid)?.filter((it) => it.metadata.namespace === metadata.namespace) ?? [];
}
