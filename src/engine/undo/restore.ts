import pLimit from "p-limit";
import { isStatus, type ObjectRef, type ResourceType, retryOnConflict } from "../../cluster/index.ts";
import { NAMESPACES } from "../../home/index.ts";
import {
  gvkOf,
  keyOf,
  kindId,
  type KubeObject,
  type RestoredObject,
  stringAt,
  TercetError,
  trackingOf,
} from "../../model/index.ts";
import { kindRank } from "../../sync/index.ts";
import type { Context } from "../context.ts";
import { PARALLEL_REQUESTS } from "../live/persist.ts";
import { describeFailure } from "../report.ts";
import { revived, withoutAllocations, withoutVolume } from "./revive.ts";

/** A restore is an edit by hand, and must not pass for something that a sync applied. */
const WRITE = { fieldManager: "kubectl-tercet" };
const VOLUMES: ResourceType = { ...NAMESPACES, kind: "PersistentVolume", plural: "persistentvolumes" };

/** Where a saved object would be. It throws if the project forbids it, or the cluster lacks its kind. */
export async function placeOf({ cluster, forbidden }: Context, saved: KubeObject): Promise<ObjectRef> {
  const [key, gvk] = [keyOf(saved), gvkOf(saved)];
  const refusal = forbidden?.(key);
  if (refusal) throw new TercetError(refusal);
  const type = (await cluster.discover()).find(gvk) ?? (await cluster.discover({ notBefore: Date.now() })).find(gvk);
  if (!type) throw new TercetError(`The cluster does not serve ${saved.kind} in ${saved.apiVersion}. Install its CRD.`);
  return { ...key, type };
}

interface Prepared {
  readonly object: KubeObject;
  readonly message?: string;
}

/** Reserves a retained volume for the claim that it had. The saved uid proves that nobody else has used it since. */
async function withItsVolume({ cluster }: Context, saved: KubeObject, object: KubeObject): Promise<Prepared> {
  const name = stringAt(saved, "spec", "volumeName");
  if (!name) return { object };
  const ref = { type: VOLUMES, namespace: "", name };
  const volume = await cluster.get(ref);
  const [uid, namespace, claim] = ["uid", "namespace", "name"].map((key) => stringAt(volume, "spec", "claimRef", key));
  const isReleased = uid === saved.metadata.uid;
  if (
    volume?.metadata.deletionTimestamp ||
    (isReleased && stringAt(volume, "spec", "persistentVolumeReclaimPolicy") !== "Retain")
  )
    return { object: withoutVolume(object), message: `Its volume ${name} was not retained, so it asks for a new one.` };
  if (!volume)
    return { object: withoutVolume(object), message: `Its volume ${name} is gone, so it asks for a new one.` };
  const isFree = !uid && (!claim || (claim === saved.metadata.name && namespace === saved.metadata.namespace));
  if (!isReleased && !isFree) throw new TercetError(`Its volume ${name} has since been given to another claim.`);
  const patch = {
    metadata: { resourceVersion: volume.metadata.resourceVersion },
    spec: { claimRef: { uid: null, resourceVersion: null } },
  };
  if (isReleased) await cluster.patch(ref, "merge", patch, WRITE);
  return { object, message: `It binds its volume ${name} again.` };
}

async function create(context: Context, ref: ObjectRef, { object, message }: Prepared): Promise<string | undefined> {
  try {
    await context.cluster.create(ref.type, ref.namespace, object, WRITE);
    return message;
  } catch (error) {
    const refused = isStatus(error, 422) ? error.causes.map(({ field }) => field ?? "") : [];
    const freed = withoutAllocations(object, refused);
    if (!freed) throw error;
    return create(context, ref, { object: freed, message: "Its address or node port is taken, so it has a new one." });
  }
}

async function restoreOne(context: Context, saved: KubeObject): Promise<RestoredObject> {
  const key = keyOf(saved);
  try {
    const ref = await placeOf(context, saved);
    const live = await context.cluster.get(ref);
    if (live?.metadata.deletionTimestamp)
      throw new TercetError("It is still being deleted. Try again once it is gone.");
    if (live) return { ...key, outcome: "exists" };
    const object = revived(saved, trackingOf(context.settings));
    const isClaim = kindId(key) === "/PersistentVolumeClaim";
    const prepared = isClaim ? await retryOnConflict(() => withItsVolume(context, saved, object)) : { object };
    const message = await create(context, ref, prepared);
    return { ...key, outcome: "restored", message };
  } catch (error) {
    if (isStatus(error, 409) && error.reason === "AlreadyExists") return { ...key, outcome: "exists" };
    if (!(error instanceof TercetError) && !isStatus(error)) throw error;
    return { ...key, outcome: "failed", message: describeFailure(context, saved, error) };
  }
}

/** A project goes before its Applications. */
const rankOf = (object: KubeObject): number =>
  kindRank(gvkOf(object)) - (kindId(gvkOf(object)) === "argoproj.io/AppProject" ? 0.5 : 0);

/** Creates saved objects again, what is needed before what needs it. It never writes over one that exists. */
export async function restoreObjects(context: Context, saved: readonly KubeObject[]): Promise<RestoredObject[]> {
  const limit = pLimit(PARALLEL_REQUESTS);
  const results: RestoredObject[][] = [];
  for (const rank of [...new Set(saved.map(rankOf))].sort((a, b) => a - b)) {
    const objects = saved.filter((object) => rankOf(object) === rank);
    results.push(await limit.map(objects, (object) => restoreOne(context, object)));
  }
  return results.flat();
}
