import { farewellOf, withoutOwner } from "../../appset/index.ts";
import { APPLICATIONS, type Home } from "../../home/index.ts";
import {
  ANNOTATION,
  type Application,
  type ApplicationSet,
  FINALIZER,
  freezeOf,
  owningSet,
  TercetError,
} from "../../model/index.ts";
import { applicationsOf } from "./plan.ts";
import type { SetRecord } from "./record.ts";
import type { SetServices } from "./services.ts";
import type { Writes } from "./writes.ts";

function successorOf(set: ApplicationSet, application: Application): Application {
  const { apiVersion, kind, metadata, spec, status } = withoutOwner(set, application);
  const { name, namespace, labels, ownerReferences } = metadata;
  const { [ANNOTATION.state]: _, ...annotations } = metadata.annotations ?? {};
  const finalizers = metadata.finalizers?.filter((each) => each !== "foregroundDeletion");
  const kept = { name, namespace, labels, annotations, finalizers, ownerReferences };
  return { apiVersion, kind, metadata: kept, spec, status };
}

/** A deletion in the foreground has the garbage collector delete the Applications at once. They are made again. */
async function release(
  services: SetServices,
  set: ApplicationSet,
  writes: Writes,
  isSpared: (application: Application) => boolean,
): Promise<void> {
  const spared = (): Application[] => applicationsOf(services, set).filter(isSpared);
  await writes.release(spared().filter(({ metadata }) => !metadata.deletionTimestamp));
  const since = set.metadata.deletionTimestamp ?? "";
  const collected = spared().filter(({ metadata }) => (metadata.deletionTimestamp ?? "") >= since);
  await writes.disarm(collected);
  await writes.create(
    collected.map((each) => successorOf(set, each)),
    { owned: false },
  );
}

/** The garbage collector takes whatever the set still owns once it is gone, also what the watch has not shown. */
async function requireAllSeen(services: SetServices, set: ApplicationSet): Promise<void> {
  const { items } = await services.local.list(APPLICATIONS, { namespace: set.metadata.namespace, metadataOnly: true });
  const seen = new Set(applicationsOf(services, set).map(({ metadata }) => metadata.uid));
  const unseen = items.find((each) => owningSet(each)?.uid === set.metadata.uid && !seen.has(each.metadata.uid));
  if (unseen) throw new TercetError(`The set stays until its Application ${unseen.metadata.name} has been read.`);
}

/** Does what must come before a set is gone, and then lets it go. */
export async function bidFarewell(services: SetServices, home: Home, record: SetRecord, writes: Writes): Promise<void> {
  await record.reread();
  const { set } = record;
  await release(services, set, writes, (each) => freezeOf(each) !== undefined);
  const farewell = farewellOf(set, home.settings, applicationsOf(services, set));
  if (farewell.kind === "wait") return;
  if (farewell.kind === "delete") return writes.remove([farewell.application], home);
  await requireAllSeen(services, set);
  if (farewell.kind === "release") await release(services, set, writes, () => true);
  if (writes.faults.length === 0)
    await record.setFinalizers((finalizers) => finalizers.filter((each) => each !== FINALIZER.resources));
}
