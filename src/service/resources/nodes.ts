import type { ResourceNode, ResourceRef, ResourceTree } from "../../api/index.ts";
import { unlessStatus } from "../../cluster/index.ts";
import { assessHealth, externalUrlsOf } from "../../engine/index.ts";
import { podTrouble } from "../../health/index.ts";
import {
  annotationOf,
  gvkOf,
  isObject,
  isSecret,
  keyId,
  keyOf,
  kindId,
  type KubeObject,
  numberAt,
  objectsAt,
  statusKeyOf,
  stringAt,
  stringifyJson,
  valueAt,
} from "../../model/index.ts";
import { sleep } from "../../platform/index.ts";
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
  const some = <T>(items: T[]): T[] | undefined => (items.length > 0 ? items : undefined);
  const externalURLs = some([...new Set(externalUrlsOf(object))].map(textWithoutCredentials));
  return {
    networkingInfo: { targetLabels, targetRefs: some(backendsOf(object)), ingress: some(ingress), externalURLs },
  };
}

/** The Services that an Ingress leads to. */
function backendsOf(ingress: KubeObject): ResourceRef[] {
  const paths = objectsAt(ingress, "spec", "rules").flatMap((rule) => objectsAt(rule, "http", "paths"));
  const names = [valueAt(ingress, "spec", "defaultBackend"), ...paths.map(({ backend }) => backend)].flatMap(
    (backend) => stringAt(backend, "service", "name") ?? [],
  );
  return [...new Set(names)].map((name) => ({ kind: "Service", namespace: ingress.metadata.namespace, name }));
}

/** The controller keeps only the orphans' names, so the rest is listed now. */
async function orphanNodes({ inspection, context: { cluster } }: Tree): Promise<ResourceNode[]> {
  const [orphans, discovery] = await Promise.all([inspection.orphans(), cluster.discover()]);
  const lists = [...new Map(orphans.map((key) => [kindId(key), key])).values()].map(async (key) => {
    const type = discovery.preferred(key);
    const list =
      type && cluster.list(type, { namespace: key.namespace, metadataOnly: true }).catch(unlessStatus(403, 404));
    return (await list)?.items ?? [];
  });
  const listed = new Map((await Promise.all(lists)).flat().map((object) => [keyId(keyOf(object)), object]));
  return orphans.flatMap((key) => listed.get(keyId(key)) ?? []).map(bareNode);
}

function bareNode(object: KubeObject): ResourceNode {
  const { uid, resourceVersion, creationTimestamp: createdAt, ownerReferences, namespace = "" } = object.metadata;
  const parentRefs = ownerReferences?.map((owner) => {
    const { group, version, kind } = gvkOf(owner);
    return { ...statusKeyOf({ group, kind, namespace, name: owner.name }, version), uid: owner.uid };
  });
  return { ...statusKeyOf(keyOf(object), gvkOf(object).version), uid, parentRefs, resourceVersion, createdAt };
}

export async function shownTree(tree: Tree): Promise<ResourceTree> {
  const { context, objects, missing, mask, decrypted, hidesAll } = tree;
  const orphans = await orphanNodes(tree);
  const safe = (text: string): string => textWithoutCredentials(mask.text(text));
  const nodes = objects.map(async (object): Promise<ResourceNode> => {
    const health = await assessHealth(object, context.settings, context.scripts);
    const details = detailsOf(
      decrypted.length > 0 && !isSecret(keyOf(object)) ? (mask.value([], object) as KubeObject) : object,
    );
    return {
      ...bareNode(object),
      ...(!hidesAll && details),
      info: details.info?.map(({ name, value }) => ({ name, value: safe(value) })),
      health: health && { status: health.status, message: health.message && safe(health.message) },
    };
  });
  const absent = missing.map(
    (key): ResourceNode => ({ ...statusKeyOf(key, key.version), health: { status: "Missing" } }),
  );
  return {
    nodes: [...(await Promise.all(nodes)), ...absent],
    orphanedNodes: orphans.length > 0 ? orphans : undefined,
  };
}

const LOOK_AGAIN_MS = 2000;

/** Gives `first`, and then each tree that differs from the one before. Children are not watched, so it asks again. */
export async function* changingTrees(
  first: ResourceTree,
  read: () => Promise<ResourceTree>,
  signal: AbortSignal,
): AsyncIterable<ResourceTree> {
  for (let [tree, told] = [first, ""]; ; tree = await read()) {
    const text = stringifyJson(tree);
    if (text !== told) yield tree;
    told = text;
    await sleep(LOOK_AGAIN_MS, signal);
    if (signal.aborted) return;
  }
}
