// What becomes of an Application that its set gives up while another set wants it.
import { mayHoldSets } from "../../access/index.ts";
import { unlessStatus } from "../../cluster/index.ts";
import { Generations, type SetGeneration, type SetReading } from "../../engine/index.ts";
import { APPLICATION_SETS } from "../../home/index.ts";
import {
  type Application,
  type ApplicationSet,
  FINALIZER,
  freezeOf,
  type KubeObject,
  owningSet,
  setPolicy,
  TercetError,
} from "../../model/index.ts";
import type { Services } from "../services.ts";

export const namesIn = (generations: readonly (SetGeneration | undefined)[]): Set<string> =>
  new Set(generations.flatMap((each) => each?.applications.map(({ application }) => application.metadata.name) ?? []));

/** The last answer of a host or a plugin will do. A set that is broken wants nothing. */
export async function namesGeneratedBy(
  generations: Generations,
  sets: readonly ApplicationSet[],
  reading: SetReading,
): Promise<Set<string>> {
  const ask = (set: ApplicationSet): Promise<SetGeneration | undefined> =>
    generations.of(set, { ...reading, outsideNotBefore: 0 }).catch(() => undefined);
  return namesIn(await Promise.all(sets.filter(({ metadata }) => !metadata.deletionTimestamp).map(ask)));
}

/** Whether an Application's deletion has come with that of its set. */
export const goesWith = (set: Pick<KubeObject, "metadata">, { metadata }: Application): boolean =>
  Date.parse(metadata.deletionTimestamp ?? "") >= Date.parse(set.metadata.deletionTimestamp ?? "");

/** The set whose metadata the server has just listed. Its status may be large, so the watch's copy is preferred. */
async function wholeOf(services: Services, { metadata }: KubeObject): Promise<ApplicationSet[]> {
  const { namespace = "", name = "", uid, generation } = metadata;
  const known = services.sets().find((each) => each.metadata.uid === uid && each.metadata.generation === generation);
  const set = known ? { ...known, metadata } : await services.local.get({ type: APPLICATION_SETS, namespace, name });
  return set ? [set as unknown as ApplicationSet] : [];
}

/**
 * Whether a deleted Application leaves its objects: it goes only because its set does, and that set may not delete, or
 * another generates it, as after the set was renamed. It asks the server, since the watch of the sets may be behind.
 */
export async function leavesObjects(services: Services, application: Application): Promise<boolean> {
  const { local, declarations } = services;
  const [home, owner] = [services.home(), owningSet(application)];
  const { namespace, name, deletionTimestamp = "" } = application.metadata;
  if (!owner || !mayHoldSets(home, namespace)) return false;
  const listed = await local.list(APPLICATION_SETS, { namespace, metadataOnly: true }).catch(unlessStatus(403, 404));
  const { items = [] } = listed ?? {};
  if (items.some((each) => each.metadata.uid === owner.uid && !goesWith(each, application))) return false;

  const sets = (await Promise.all(items.map((each) => wholeOf(services, each)))).flat();
  const own = sets.find(({ metadata }) => metadata.uid === owner.uid);
  // The garbage collector heeds neither a freeze nor the set's policy.
  if ((listed && freezeOf(application)) || (own && !setPolicy(own, home.settings).deletes)) {
    if (!own?.metadata.finalizers?.includes(FINALIZER.resources)) return true;
    throw new TercetError(`The ApplicationSet ${owner.name} may not delete it, and is about to let it go.`);
  }
  const reading = { home, local, notBefore: Math.min(Date.parse(deletionTimestamp), Date.now()) };
  return (await namesGeneratedBy(declarations.generations, sets, reading)).has(name);
}
