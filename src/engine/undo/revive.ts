import {
  ANNOTATION,
  FINALIZER,
  isObject,
  type JsonObject,
  keyOf,
  kindId,
  type KubeObject,
  objectsAt,
  parseJson,
  stringAt,
  stringifyJson,
  trackedBy,
  type Tracking,
  tryParseJson,
  valueAt,
} from "../../model/index.ts";
import { hookPhasesOf } from "../../sync/index.ts";

const MARKS = [ANNOTATION.trackingId, ANNOTATION.installationId];
const OF_THE_OLD_OBJECT = [
  ANNOTATION.state,
  ANNOTATION.attempt,
  ANNOTATION.refresh,
  ANNOTATION.deletionApproved,
  "pv.kubernetes.io/bind-completed",
  "kubernetes.io/service-account.uid",
];
const OF_A_DELETION: readonly string[] = [FINALIZER.hook, "foregroundDeletion", "orphan"];
const JOB_LABELS = ["controller-uid", "batch.kubernetes.io/controller-uid"];

/** Removes some keys of the map at a path, in place. */
function drop(object: unknown, path: readonly string[], keys: readonly string[]): void {
  const map = valueAt(object, ...path);
  if (isObject(map)) for (const key of keys) delete map[key];
}

const cloned = (object: KubeObject): KubeObject => parseJson(stringifyJson(object)) as KubeObject;

/** What the server has given to one object, and refuses or misreads in a new one. */
const BY_KIND: Readonly<Record<string, (object: KubeObject) => void>> = {
  "batch/Job"(job) {
    if (valueAt(job, "spec", "manualSelector") === true) return;
    drop(job, ["spec"], ["selector"]);
    drop(job, ["metadata", "labels"], JOB_LABELS);
    drop(job, ["spec", "template", "metadata", "labels"], JOB_LABELS);
  },
  "/Pod": (pod) => drop(pod, ["spec"], ["nodeName", "ephemeralContainers"]),
  "/PersistentVolume": (volume) => drop(volume, ["spec", "claimRef"], ["uid", "resourceVersion"]),
  "/PersistentVolumeClaim": (claim) =>
    drop(claim, ["metadata", "annotations"], ["pv.kubernetes.io/bound-by-controller"]),
  "/Secret"(secret) {
    if (secret.type === "kubernetes.io/service-account-token") drop(secret, [], ["data"]);
  },
  "argoproj.io/Application": (application) => drop(application, [], ["operation"]),
};

/** A saved object as it can be created again: as it was live, and tracked by nobody. */
export function revived(saved: KubeObject, tracking: Tracking): KubeObject {
  const { status: _status, metadata: old, ...rest } = cloned(saved);
  const { name, namespace, labels, annotations } = old;
  const finalizers = old.finalizers?.filter((each) => !OF_A_DELETION.includes(each));
  const object = { ...rest, metadata: { name, namespace, labels, annotations, finalizers } } as KubeObject;
  const isLabelled = tracking.method !== "annotation" && trackedBy(saved, tracking) !== undefined;
  const record = tryParseJson(annotations?.[ANNOTATION.lastApplied] ?? "");
  for (const each of [object, record]) {
    drop(each, ["metadata", "annotations"], [...MARKS, ...OF_THE_OLD_OBJECT]);
    if (isLabelled) drop(each, ["metadata", "labels"], [tracking.labelKey]);
  }
  if (annotations && record) annotations[ANNOTATION.lastApplied] = stringifyJson(record);
  BY_KIND[kindId(keyOf(saved))]?.(object);
  return object;
}

/** Putting it back would run it once more, as with a migration. */
export const runsOnce = (saved: KubeObject): boolean =>
  hookPhasesOf(saved) !== undefined ||
  kindId(keyOf(saved)) === "batch/Job" ||
  (kindId(keyOf(saved)) === "/Pod" && (stringAt(saved, "spec", "restartPolicy") ?? "Always") !== "Always");

/** A Service without those of its addresses and ports that the server has refused, since another has them now. */
export function withoutAllocations(service: KubeObject, refused: readonly string[]): KubeObject | undefined {
  const [addresses, ports] = [/clusterIP/, /[nN]odePort/].map((field) => refused.some((each) => field.test(each)));
  if (kindId(keyOf(service)) !== "/Service" || !(addresses || ports)) return undefined;
  const freed = cloned(service);
  if (addresses) drop(freed, ["spec"], ["clusterIP", "clusterIPs"]);
  if (ports) drop(freed, ["spec"], ["healthCheckNodePort"]);
  for (const port of ports ? objectsAt(freed, "spec", "ports") : []) drop(port, [], ["nodePort"]);
  return stringifyJson(freed) === stringifyJson(service) ? undefined : freed;
}

/** A claim that asks for a new volume. */
export function withoutVolume(claim: KubeObject): KubeObject {
  const { volumeName: _, ...spec } = claim.spec as JsonObject;
  return { ...claim, spec };
}
