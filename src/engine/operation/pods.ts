import { podTrouble } from "../../health/index.ts";
import { isObject, type KubeObject, objectsAt, type ObjectWait, stringAt, valueAt } from "../../model/index.ts";
import type { Context } from "../context.ts";

const LOG_LINES = 10;

export type PodReason = Pick<ObjectWait, "pod" | "why">;

/** The pods that an object selects, the newest first. None where they may not be listed. */
async function podsOf({ cluster }: Context, object: KubeObject): Promise<KubeObject[]> {
  if (object.kind === "Pod") return [object];
  const labels = valueAt(object, "spec", "selector", "matchLabels");
  const type = (await cluster.discover()).preferred({ group: "", kind: "Pod" });
  if (!type || !isObject(labels) || !valueAt(object, "spec", "template")) return [];
  const labelSelector = Object.keys(labels)
    .map((name) => `${name}=${stringAt(labels, name)}`)
    .join(",");
  const { items } = await cluster.list(type, { namespace: object.metadata.namespace, labelSelector });
  const born = ({ metadata }: KubeObject): string => metadata.creationTimestamp ?? "";
  return items.filter(({ metadata }) => !metadata.deletionTimestamp).sort((a, b) => born(b).localeCompare(born(a)));
}

async function troubledPod(
  context: Context,
  object: KubeObject,
): Promise<{ pod: KubeObject; trouble: string } | undefined> {
  // These details only add to a message, so being refused them is no failure.
  const pods = await podsOf(context, object).catch((): KubeObject[] => []);
  return pods.flatMap((pod) => [podTrouble(pod)].flatMap((trouble) => (trouble ? { pod, trouble } : [])))[0];
}

/** The trouble of one of the object's pods, and that pod's name unless it is the object itself. */
export async function podReason(context: Context, object: KubeObject): Promise<PodReason | undefined> {
  const found = await troubledPod(context, object);
  return found && { pod: found.pod === object ? undefined : found.pod.metadata.name, why: found.trouble };
}

/** The last lines of the container that failed. */
export async function logTail(context: Context, object: KubeObject): Promise<string[]> {
  const pod = (await troubledPod(context, object))?.pod;
  if (!pod) return [];
  const statuses = [
    ...objectsAt(pod, "status", "initContainerStatuses"),
    ...objectsAt(pod, "status", "containerStatuses"),
  ];
  const failed =
    statuses.find((status) => valueAt(status, "state", "terminated", "exitCode")) ??
    objectsAt(pod, "spec", "containers")[0];
  const lines: string[] = [];
  try {
    const options = { container: stringAt(failed, "name"), tailLines: LOG_LINES, signal: AbortSignal.timeout(5000) };
    for await (const line of context.cluster.logs(pod.metadata.namespace ?? "", pod.metadata.name ?? "", options))
      lines.push(line);
  } catch {
    // A pod that never started has no log.
  }
  return lines.slice(-LOG_LINES).filter((line) => line.trim());
}
