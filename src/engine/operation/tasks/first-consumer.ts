import { unlessStatus } from "../../../cluster/index.ts";
import { annotationOf, type KubeObject, keyOf, stringAt } from "../../../model/index.ts";
import { isClaim } from "../../../sync/index.ts";
import type { Context } from "../../context.ts";
import { EVENTS } from "../../../home/index.ts";

const MODE = "WaitForFirstConsumer";

/** Whether a claim gets its volume only once a pod uses it, so that waiting for it would keep that pod from coming. */
export async function awaitsFirstConsumer({ cluster }: Context, live: KubeObject): Promise<boolean> {
  if (!isClaim(keyOf(live)) || stringAt(live, "status", "phase") !== "Pending") return false;
  const name = stringAt(live, "spec", "storageClassName");
  const type = (await cluster.discover()).preferred({ group: "storage.k8s.io", kind: "StorageClass" });
  const hasConsumer = annotationOf(live, "volume.kubernetes.io/selected-node") !== undefined;
  if (!name || !type || hasConsumer || stringAt(live, "spec", "volumeName")) return false;
  const storageClass = await cluster.get({ type, namespace: "", name }).then((found) => found ?? {}, unlessStatus(403));
  if (storageClass) return stringAt(storageClass, "volumeBindingMode") === MODE;
  // A role for one namespace reads no classes. The claim's events tell the same.
  const fieldSelector = `involvedObject.uid=${live.metadata.uid},reason=${MODE}`;
  const events = await cluster
    .list(EVENTS, { namespace: live.metadata.namespace, fieldSelector })
    .catch(unlessStatus(403));
  if (events) return events.items.length > 0;
  // Kubernetes names the provisioner at once on a claim that does not wait.
  return annotationOf(live, "volume.kubernetes.io/storage-provisioner") === undefined;
}
