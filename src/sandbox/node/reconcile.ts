import { type Cluster, Informer, isStatus, type ObjectRef, type ResourceType } from "../../cluster/index.ts";
import type { KubeObject } from "../../model/index.ts";
import { sleep } from "../../platform/index.ts";

export const AS_NODE = { fieldManager: "simulated-node" };
export const RETRY_MS = 1000;

export const typeOf = (group: string, kind: string, plural: string, namespaced = true): ResourceType => ({
  group,
  version: "v1",
  kind,
  plural,
  namespaced,
  verbs: [],
  subresources: [],
});

/** Acts on one object. It may return a time in milliseconds after which to be called again. */
export type Reconcile = (object: KubeObject, ref: ObjectRef) => Promise<number | undefined>;

/** Reconciles every object of a type whenever it changes. Returns the live objects by uid, once they are listed. */
export async function startController(
  cluster: Cluster,
  type: ResourceType,
  reconcile: Reconcile,
): Promise<Map<string, KubeObject>> {
  const objects = new Map<string, KubeObject>();
  async function visit(object: KubeObject): Promise<void> {
    const { uid = "", namespace = "", name = "" } = object.metadata;
    while (objects.get(uid) === object && !cluster.closed.aborted) {
      // After a conflict or a deletion, a newer event is on its way.
      const again = await reconcile(object, { type, namespace, name }).catch((error: unknown) =>
        isStatus(error, 404, 409) ? undefined : RETRY_MS,
      );
      if (again === undefined) return;
      await sleep(again, cluster.closed);
    }
  }
  await new Informer(cluster, type, {
    onListStart: () => objects.clear(),
    onDelete: (object) => void objects.delete(object.metadata.uid ?? ""),
    onObject: (object) => {
      objects.set(object.metadata.uid ?? "", object);
      void visit(object);
    },
  }).ready;
  return objects;
}
