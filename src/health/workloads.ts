import { isObject, type KubeObject, numberAt, objectsAt, stringAt, valueAt } from "../model/index.ts";
import {
  because,
  conditionsOf,
  decide,
  type Health,
  is,
  NOT_OBSERVED,
  present,
  type Rules,
  verdict,
} from "./conditions.ts";

/** A counter in `status`. Kubernetes leaves out those that are 0. */
export const counter = (object: KubeObject, name: string): number => numberAt(object, "status", name) ?? 0;

const wantedReplicas = (object: KubeObject): number => numberAt(object, "spec", "replicas") ?? 0;

const unobserved = (object: KubeObject): Health | undefined =>
  (object.metadata.generation ?? 0) > counter(object, "observedGeneration") ? NOT_OBSERVED : undefined;

/** Progressing, as in "1 of 3 pods are ready", while there are too few. */
export const shortOf = (have: number, want: number, state: string): Health | undefined =>
  have < want ? verdict("Progressing", `${have} of ${want} pods are ${state}`) : undefined;

export function oldPods(object: KubeObject): Health | undefined {
  const old = counter(object, "replicas") - counter(object, "updatedReplicas");
  return old > 0 ? verdict("Progressing", `${old} old ${old === 1 ? "pod is" : "pods are"} still running`) : undefined;
}

function deployment(object: KubeObject): Health {
  if (valueAt(object, "spec", "paused") === true) return verdict("Suspended", "Its rollout is paused");
  const updated = counter(object, "updatedReplicas");
  return (
    unobserved(object) ??
    decide(conditionsOf(object), [because("Progressing", "ProgressDeadlineExceeded"), "Degraded"]) ??
    withReplicaFailure(object, shortOf(updated, wantedReplicas(object), "updated")) ??
    // Said before the old pods, which stay only because the new ones are not available.
    shortOf(counter(object, "availableReplicas"), updated, "available") ??
    oldPods(object) ??
    verdict("Healthy")
  );
}

/** Where pods cannot be created at all (a quota, a missing ServiceAccount), no pod is there to give the reason. */
function withReplicaFailure(object: KubeObject, health: Health | undefined): Health | undefined {
  const failure = conditionsOf(object).find(is("ReplicaFailure", "True"))?.message;
  return health && failure ? verdict(health.status, `${health.message}: ${failure}`) : health;
}

function statefulSet(object: KubeObject): Health {
  if (counter(object, "observedGeneration") === 0) return NOT_OBSERVED;
  return (
    unobserved(object) ??
    shortOf(counter(object, "readyReplicas"), wantedReplicas(object), "ready") ??
    statefulSetUpdate(object) ??
    verdict("Healthy")
  );
}

function statefulSetUpdate(object: KubeObject): Health | undefined {
  const strategy = valueAt(object, "spec", "updateStrategy");
  const type = stringAt(strategy, "type");
  const updated = counter(object, "updatedReplicas");
  if (type === "RollingUpdate" && isObject(valueAt(strategy, "rollingUpdate"))) {
    const partition = numberAt(strategy, "rollingUpdate", "partition");
    return partition === undefined ? undefined : shortOf(updated, wantedReplicas(object) - partition, "updated");
  }
  const revision = stringAt(object, "status", "updateRevision");
  if (type === "OnDelete" || revision === stringAt(object, "status", "currentRevision")) return undefined;
  return verdict("Progressing", `Its pods are being updated to revision ${revision}`);
}

function daemonSet(object: KubeObject): Health {
  const onDelete = stringAt(object, "spec", "updateStrategy", "type") === "OnDelete";
  const wanted = onDelete ? 0 : counter(object, "desiredNumberScheduled");
  return (
    unobserved(object) ??
    shortOf(counter(object, "updatedNumberScheduled"), wanted, "updated") ??
    shortOf(counter(object, "numberAvailable"), wanted, "available") ??
    verdict("Healthy")
  );
}

const replicaSet = (object: KubeObject): Health =>
  unobserved(object) ??
  decide(conditionsOf(object), [is("ReplicaFailure", "True"), "Degraded"]) ??
  shortOf(counter(object, "availableReplicas"), wantedReplicas(object), "available") ??
  verdict("Healthy");

/** A resumed Job keeps `Suspended=False` while it runs, so only `Complete` makes one Healthy. */
function job(object: KubeObject): Health {
  const pods = ["active", "succeeded", "failed"].map((state) => `${counter(object, state)} ${state}`);
  return (
    decide(
      conditionsOf(object),
      [present("Failed"), "Degraded"],
      [is("Suspended", "True"), "Suspended"],
      [present("Complete"), "Healthy"],
    ) ?? verdict("Progressing", `It has not finished (pods: ${pods.join(", ")})`)
  );
}

function cronJob(object: KubeObject): Health {
  if (valueAt(object, "spec", "suspend") === true) return verdict("Healthy", "Its schedule is suspended");
  if (!isObject(object.status)) return verdict("Progressing", "It has no status yet");
  const scheduled = stringAt(object, "status", "lastScheduleTime");
  const succeeded = stringAt(object, "status", "lastSuccessfulTime");
  if (!scheduled) return verdict("Healthy", "It has not run yet");
  if (objectsAt(object, "status", "active").length > 0) return verdict("Healthy", "A Job is running");
  if (!succeeded) return verdict("Healthy", "No run has succeeded yet");
  if (Date.parse(succeeded) >= Date.parse(scheduled)) return verdict("Healthy");
  return verdict("Degraded", `The run of ${scheduled} did not succeed; the last success was at ${succeeded}`);
}

export const WORKLOAD_RULES: Rules = {
  "apps/Deployment": deployment,
  "apps/StatefulSet": statefulSet,
  "apps/DaemonSet": daemonSet,
  "apps/ReplicaSet": replicaSet,
  "batch/Job": job,
  "batch/CronJob": cronJob,
};
