import type { Cluster, ResourceType } from "../../../cluster/index.ts";
import { type KubeObject, numberAt, objectAt, objectsAt, stringAt, TercetError } from "../../../model/index.ts";
import { sleep } from "../../../platform/index.ts";
import { servedRef } from "../../install/crds.ts";
import { replicasOf } from "../found.ts";
import type { Target } from "../record.ts";

export const POLL_MS = 250;

const PODS: ResourceType = {
  group: "",
  version: "v1",
  kind: "Pod",
  plural: "pods",
  namespaced: true,
  verbs: [],
  subresources: [],
};
/** Waiting does not mend these. */
const HOPELESS = ["ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull", "CreateContainerConfigError"];
const MOST_RESTARTS = 3;

interface Obstacle {
  readonly cause: string;
  readonly isFinal?: boolean;
}

export const refOf = (cluster: Cluster, { apiVersion, kind, ...metadata }: Target): ReturnType<typeof servedRef> =>
  servedRef(cluster, { apiVersion, kind, metadata });

const isObserved = (workload: KubeObject): boolean =>
  numberAt(workload, "status", "observedGeneration") === workload.metadata.generation;

function troubleOf(pod: KubeObject): Obstacle[] {
  const { name, namespace } = pod.metadata;
  const containers = ["initContainerStatuses", "containerStatuses"].flatMap((list) => objectsAt(pod, "status", list));
  const waiting = containers.flatMap((each) => {
    const [reason, container] = [stringAt(each, "state", "waiting", "reason"), stringAt(each, "name")];
    if (!reason || reason === "PodInitializing") return [];
    const isCrashing = reason === "CrashLoopBackOff";
    const hint = isCrashing
      ? `kubectl -n ${namespace} logs ${name} -c ${container}`
      : stringAt(each, "state", "waiting", "message");
    const isFinal = HOPELESS.includes(reason) || (isCrashing && (numberAt(each, "restartCount") ?? 0) >= MOST_RESTARTS);
    return { cause: `container ${container} of pod ${name} is in ${reason}${hint ? ` (${hint})` : ""}`, isFinal };
  });
  const unplaced = objectsAt(pod, "status", "conditions").find(
    ({ type, status }) => type === "PodScheduled" && status === "False",
  );
  return unplaced ? [{ cause: `pod ${name} has no node (${stringAt(unplaced, "message")})` }] : waiting;
}

/** Why not every replica is ready in its latest version. */
function whyNotReady(workload: KubeObject, pods: readonly KubeObject[]): Obstacle | undefined {
  const wanted = replicasOf(workload);
  const [all, updated, ready] = ["replicas", "updatedReplicas", "readyReplicas"].map(
    (field) => numberAt(workload, "status", field) ?? 0,
  );
  if (wanted === 0) return { cause: "it has been scaled to 0", isFinal: true };
  if (isObserved(workload) && [all, updated, ready].every((count) => count === wanted)) return undefined;
  const refusal = objectsAt(workload, "status", "conditions").find(
    ({ type, status }) => type === "ReplicaFailure" && status === "True",
  );
  if (refusal) return { cause: stringAt(refusal, "message") ?? "its pods are refused" };
  // An earlier run may have left pods with another image.
  const imagesOf = (pod: unknown): string =>
    objectsAt(pod, "spec", "containers")
      .map((each) => stringAt(each, "image"))
      .join();
  const isLatest = (pod: KubeObject): boolean =>
    !pod.metadata.deletionTimestamp && imagesOf(pod).startsWith(imagesOf(objectAt(workload, "spec", "template")));
  const troubles = pods.filter(isLatest).flatMap(troubleOf);
  return troubles.find(({ isFinal }) => isFinal) ?? troubles[0] ?? { cause: `${ready} of ${wanted} pods are ready` };
}

/** A Deployment's status does not count a pod that is ending, which may still write. */
function whyNotStopped(workload: KubeObject, pods: readonly KubeObject[]): Obstacle | undefined {
  if (replicasOf(workload) > 0) {
    const manager = workload.metadata.managedFields?.find(
      (entry) => "f:replicas" in objectAt(entry, "fieldsV1", "f:spec"),
    )?.manager;
    return { cause: `${manager ?? "something"} has scaled it up again`, isFinal: true };
  }
  const [pod] = pods.filter((each) => !["Succeeded", "Failed"].includes(stringAt(each, "status", "phase") ?? ""));
  if (pod) return { cause: `pod ${pod.metadata.name} has not ended` };
  return isObserved(workload) && !numberAt(workload, "status", "replicas")
    ? undefined
    : { cause: "it still counts a pod" };
}

export async function awaitWorkload(
  cluster: Cluster,
  target: Target,
  state: "ready" | "stopped",
  timeoutMs: number,
): Promise<void> {
  const [ref, deadline] = [await refOf(cluster, target), Date.now() + timeoutMs];
  for (;;) {
    const workload = await cluster.get(ref);
    if (!workload && state === "stopped") return;
    if (!workload) throw new TercetError(`${target.kind} ${target.name} has been deleted.`);
    const labels = Object.entries(objectAt(workload, "spec", "selector", "matchLabels") as Record<string, string>);
    const labelSelector = labels.map(([key, value]) => `${key}=${value}`).join(",");
    const { items } = await cluster.list(PODS, { namespace: target.namespace, labelSelector });
    const obstacle = (state === "ready" ? whyNotReady : whyNotStopped)(workload, items);
    if (!obstacle) return;
    if (obstacle.isFinal || Date.now() > deadline)
      throw new TercetError(`${target.kind} ${target.name} is not ${state}: ${obstacle.cause}.`);
    await sleep(POLL_MS);
  }
}
