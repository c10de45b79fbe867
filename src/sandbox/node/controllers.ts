// What a scheduler, a kubelet, a volume provisioner and a cloud's load balancer would do.
import type { Cluster, ObjectRef } from "../../cluster/index.ts";
import { type KubeObject, objectsAt, stringAt, valueAt } from "../../model/index.ts";
import { answers, type Endpoint } from "../probe.ts";
import { delayMsOf, hasEnded, nextStatus, stageOf } from "./pod-status.ts";
import { AS_NODE, RETRY_MS, type Reconcile, typeOf } from "./reconcile.ts";

export const NODE_NAME = "simulated-node";
const VOLUMES = typeOf("", "PersistentVolume", "persistentvolumes", false);

async function report(cluster: Cluster, ref: ObjectRef, object: KubeObject, status: object): Promise<undefined> {
  const body = { metadata: { resourceVersion: object.metadata.resourceVersion }, status };
  await cluster.patch(ref, "merge", body, { ...AS_NODE, subresource: "status" });
}

/** Only a grace period of zero finishes a deletion, and the controller's client offers none. */
function release(endpoint: Endpoint, { metadata: { namespace, name, uid } }: KubeObject): Promise<boolean> {
  const options = JSON.stringify({ gracePeriodSeconds: 0, preconditions: { uid } });
  return answers(endpoint, `/api/v1/namespaces/${namespace}/pods/${name}`, "DELETE", options);
}

export const runPods =
  (cluster: Cluster, endpoint: Endpoint): Reconcile =>
  async (pod, ref) => {
    const { name, uid, deletionTimestamp } = pod.metadata;
    if (!stringAt(pod, "spec", "nodeName")) {
      if (deletionTimestamp || objectsAt(pod, "spec", "schedulingGates").length > 0) return;
      const binding = { apiVersion: "v1", kind: "Binding", metadata: { name, uid }, target: { name: NODE_NAME } };
      await cluster.create(ref.type, ref.namespace, binding, { ...AS_NODE, subresource: "binding" });
      return;
    }
    if (hasEnded(pod)) {
      const inGrace = valueAt(pod, "metadata", "deletionGracePeriodSeconds");
      return inGrace && !(await release(endpoint, pod)) ? RETRY_MS : undefined;
    }
    const now = Date.now();
    const startedAt = Date.parse(stringAt(pod, "status", "startTime") ?? "") || now;
    const remaining = startedAt + delayMsOf(pod) - now;
    const status = nextStatus(pod, stageOf(pod, remaining <= 0), new Date(now).toISOString());
    if (status) return report(cluster, ref, pod, status);
    return remaining > 0 ? remaining : undefined;
  };

/** Makes a volume to measure; the real volume controller then binds the two. */
export const provisionVolumes =
  (cluster: Cluster): Reconcile =>
  async (claim, { namespace, name }) => {
    const { uid, deletionTimestamp } = claim.metadata;
    if (deletionTimestamp || stringAt(claim, "spec", "volumeName")) return;
    const spec = {
      capacity: valueAt(claim, "spec", "resources", "requests"),
      accessModes: valueAt(claim, "spec", "accessModes"),
      storageClassName: valueAt(claim, "spec", "storageClassName"),
      volumeMode: valueAt(claim, "spec", "volumeMode"),
      claimRef: { apiVersion: "v1", kind: "PersistentVolumeClaim", namespace, name, uid },
      csi: { driver: "simulated.tercet.dev", volumeHandle: uid },
    };
    const volume = { apiVersion: "v1", kind: VOLUMES.kind, metadata: { name: `simulated-${uid}` }, spec };
    await cluster.create(VOLUMES, "", volume, AS_NODE);
    return undefined;
  };

export const giveAddresses =
  (cluster: Cluster): Reconcile =>
  async (object, ref) => {
    if (ref.type.kind === "Service" && stringAt(object, "spec", "type") !== "LoadBalancer") return;
    if (objectsAt(object, "status", "loadBalancer", "ingress").length > 0) return;
    return report(cluster, ref, object, { loadBalancer: { ingress: [{ ip: "127.0.0.1" }] } });
  };
