import type { ResourceNode, ResourceTree } from "../../api/index.ts";
import { assessHealth } from "../../engine/index.ts";
import { podTrouble } from "../../health/index.ts";
import {
  annotationOf,
  gvkOf,
  isObject,
  type KubeObject,
  keyOf,
  kindId,
  numberAt,
  objectsAt,
  stringAt,
  valueAt,
} from "../../model/index.ts";
import { refOf } from "../applications/compared.ts";
import { textWithoutCredentials } from "../redact.ts";
import type { Tree } from "./tree.ts";

export const isPod = (object: KubeObject): boolean => kindId(keyOf(object)) === "/Pod";

function podDetails(pod: KubeObject): Partial<ResourceNode> {
  const statuses = objectsAt(pod, "status", "containerStatuses");
  const containers = objectsAt(pod, "spec", "containers");
  const restarts = statuses.reduce((sum, status) => sum + (numberAt(status, "restartCount") ?? 0), 0);
  const reason = podTrouble(pod) ?? stringAt(pod, "status", "phase");
  const info = Object.entries({
    "Status Reason": pod.metadata.deletionTimestamp ? "Terminating" : reason,
    Node: stringAt(pod, "spec", "nodeName"),
    Containers: `${statuses.filter(({ ready }) => ready).length}/${containers.length}`,
    "Restart Count": restarts > 0 ? String(restarts) : undefined,
  });
  const images = [...objectsAt(pod, "spec", "initContainers"), ...containers].flatMap(
    (each) => stringAt(each, "image") ?? [],
  );
  return {
    images: [...new Set(images)],
    info: info.flatMap(([name, value]) => (value ? { name, value } : [])),
    networkingInfo: { labels: pod.metadata.labels },
  };
}

function detailsOf(object: KubeObject): Partial<ResourceNode> {
  if (isPod(object)) return podDetails(object);
  const revision = annotationOf(object, "deployment.kubernetes.io/revision");
  if (revision) return { info: [{ name: "Revision", value: `Rev:${revision}` }] };
  if (!["/Service", "networking.k8s.io/Ingress"].includes(kindId(keyOf(object)))) return {};
  const selector = valueAt(object, "spec", "selector");
  const ingress = objectsAt(object, "status", "loadBalancer", "ingress").map((each) => ({
    ip: stringAt(each, "ip"),
    hostname: stringAt(each, "hostname"),
  }));
  const targetLabels = isObject(selector) ? (selector as Record<string, string>) : undefined;
  return { networkingInfo: { targetLabels, ingress: ingress.length > 0 ? ingress : undefined } };
}

function bareNode(object: KubeObject): ResourceNode {
  const { uid, resourceVersion, creationTimestamp: createdAt, ownerReferences, namespace = "" } = object.metadata;
  const parentRefs = ownerReferences?.map((owner) => {
    const { group, version, kind } = gvkOf(owner);
    return { ...refOf({ group, kind, namespace, name: owner.name }, version), uid: owner.uid };
  });
  return { ...refOf(keyOf(object), gvkOf(object).version), uid, parentRefs, resourceVersion, createdAt };
}

export async function shownTree({ inspection, context, objects, missing, mask }: Tree): Promise<ResourceTree> {
  const [orphans, discovery] = await Promise.all([inspection.orphans(), context.cluster.discover()]);
  const safe = (text: string): string => textWithoutCredentials(mask.text(text));
  const nodes = objects.map(async (object): Promise<ResourceNode> => {
    const health = await assessHealth(object, context.settings, context.scripts);
    const details = detailsOf(object);
    return {
      ...bareNode(object),
      ...details,
      info: details.info?.map(({ name, value }) => ({ name, value: safe(value) })),
      health: health && { status: health.status, message: health.message && safe(health.message) },
    };
  });
  const absent = missing.map((key): ResourceNode => ({ ...refOf(key, key.version), health: { status: "Missing" } }));
  return {
    nodes: [...(await Promise.all(nodes)), ...absent],
    orphanedNodes:
      orphans.length > 0 ? orphans.map((key) => refOf(key, discovery.preferred(key)?.version ?? "")) : undefined,
  };
}
