import type { SetReading } from "../../engine/index.ts";
import { type Home, type RegisteredCluster, registeredClusters, SECRETS } from "../../home/index.ts";
import {
  type Application,
  type ApplicationSet,
  generatorsIn,
  jsonEqual,
  messageOf,
  SECRET_TYPE_LABEL,
  setPolicy,
  TercetError,
} from "../../model/index.ts";
import { Outdated, type SetRecord } from "./record.ts";
import type { SetServices } from "./services.ts";
import { namesGeneratedBy, namesIn } from "./succession.ts";
import type { Writes } from "./writes.ts";

/** What one pass reads and writes with. */
export interface Pass {
  readonly services: SetServices;
  readonly record: SetRecord;
  readonly writes: Writes;
  readonly reading: SetReading;
  readonly startedAt: number;
}

const versionsOf = (clusters: readonly RegisteredCluster[]): unknown =>
  clusters.map(({ secret }) => secret?.metadata.resourceVersion);

/** The watch of the cluster Secrets may be behind that of the replica which made an Application. */
async function requireLatestClusters({ local }: SetServices, set: ApplicationSet, home: Home): Promise<void> {
  if (!generatorsIn(set).some((each) => each.clusters ?? each.clusterDecisionResource)) return;
  const selection = { namespace: home.namespace, labelSelector: `${SECRET_TYPE_LABEL}=cluster` };
  const latest = registeredClusters((await local.list(SECRETS, selection)).items);
  if (!jsonEqual(versionsOf(latest), versionsOf(home.clusters))) throw new Outdated();
}

/**
 * Deletes the Applications that a set no longer generates, or lets go of those that another set does. A pass may rest
 * on answers that are half an hour old, so a deletion asks again.
 */
export async function removeDropped(pass: Pass, dropped: readonly Application[]): Promise<void> {
  const { services, record, writes, startedAt } = pass;
  if (dropped.length === 0 || writes.faults.length > 0 || writes.isBehind) return;
  const reading = { ...pass.reading, notBefore: startedAt, outsideNotBefore: startedAt };
  let names: Set<string>;
  try {
    if (!services.applications.complete)
      throw new TercetError("Not all Applications can be listed, so none is deleted. The log says why.");
    names = namesIn([await services.generations.of(record.set, reading)]);
  } catch (error) {
    writes.faults.push({ reason: "DeleteApplicationError", message: messageOf(error) });
    return;
  }
  if (dropped.some(({ metadata }) => names.has(metadata.name))) throw new Outdated();
  await requireLatestClusters(services, record.set, reading.home);

  const { uid, namespace } = record.set.metadata;
  const others = services.sets.all().filter(({ metadata }) => metadata.namespace === namespace && metadata.uid !== uid);
  const wanted = await namesGeneratedBy(services.generations, others, reading);
  await record.reread();
  if (!setPolicy(record.set, services.home().settings).deletes) return;
  await writes.release(dropped.filter(({ metadata }) => wanted.has(metadata.name)));
  await writes.remove(
    dropped.filter(({ metadata }) => !wanted.has(metadata.name)),
    reading.home,
  );
}
