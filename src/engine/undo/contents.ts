import pLimit from "p-limit";
import { unlessStatus } from "../../cluster/index.ts";
import { gvkOf, keyOf, kindId, type KubeObject } from "../../model/index.ts";
import type { Context } from "../context.ts";
import { PARALLEL_REQUESTS } from "../live/persist.ts";

const FLEETING = ["/Event", "events.k8s.io/Event", "coordination.k8s.io/Lease", "metrics.k8s.io/PodMetrics"];

/** Whether Kubernetes or an owner would make it again. */
function isMadeAgain(object: KubeObject): boolean {
  const [kind, { name, ownerReferences, labels }] = [kindId(keyOf(object)), object.metadata];
  return (
    Boolean(ownerReferences?.length) ||
    FLEETING.includes(kind) ||
    (kind === "/Endpoints" && labels?.["endpoints.kubernetes.io/managed-by"] !== undefined) ||
    (kind === "/ConfigMap" && name === "kube-root-ca.crt") ||
    (kind === "/ServiceAccount" && name === "default")
  );
}

/** The whole objects that would go with a Namespace, given their metadata, and the kinds that may not be read. */
export async function contentsToSave(
  { cluster }: Context,
  namespace: string,
  contents: readonly KubeObject[],
): Promise<{ objects: KubeObject[]; unread: string[] }> {
  const discovery = await cluster.discover();
  const kinds = new Map(
    contents.filter((each) => !isMadeAgain(each)).map((each) => [kindId(gvkOf(each)), gvkOf(each)]),
  );
  const unread: string[] = [];
  const lists = await pLimit(PARALLEL_REQUESTS).map(kinds.values(), async (gvk) => {
    const type = discovery.find(gvk);
    const keep = (object: KubeObject): boolean => !isMadeAgain(object);
    const list = type && (await cluster.list(type, { namespace, keep }).catch(unlessStatus(403, 404)));
    if (!list) unread.push(type?.plural ?? gvk.kind);
    return list?.items ?? [];
  });
  return { objects: lists.flat(), unread };
}
