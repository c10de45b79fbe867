import { unlessStatus } from "../../cluster/index.ts";
import { podTrouble } from "../../health/index.ts";
import { isObject, type KubeObject, objectsAt, type ObjectWait, stringAt, valueAt } from "../../model/index.ts";
import type { Context } from "../context.ts";

const LOG_LINES = 10;

export type PodReason = Pick<ObjectWait, "pod" | "why">;

/** The pods that a workload selects and that are not being deleted. Nothing where there is no telling. */
export async function podsOf({ cluster }: Context, workload: KubeObject): Promise<KubeObject[] | undefined> {
  const labels = valueAt(workload, "spec", "selector", "matchLabels");
  const type = (await cluster.discover()).preferred({ group: "", kind: "Pod" });
  if (!type || !isObject(labels) || !valueAt(workload, "spec", "template")) return undefined;
  const labelSelector = Object.keys(labels)
    .map((name) => `${name}=${stringAt(labels, name)}`)
    .join(",");
  const keep = ({ metadata }: KubeObject): boolean => !metadata.deletionTimestamp;
  const query = { namespace: workload.metadata.namespace, labelSelector, keep };
  return (await cluster.list(type, query).catch(unlessStatus(403)))?.items;
}

const newestFirst = (a: KubeObject, b: KubeObject): number =>
  (b.metadata.creationTimestamp ?? "").localeCompare(a.metadata.creationTimestamp ?? "");

async function troubledPod(context: Context, object: KubeObject): Promise<KubeObject | undefined> {
  // These details only add to a message, so being refused them is no failure.
  const pods = object.kind === "Pod" ? [object] : await podsOf(context, object).catch(() => undefined);
  return pods?.sort(newestFirst).find(podTrouble);
}

/** The trouble of one of the object's pods, and that pod's name unless it is the object itself. */
export async function podReason(context: Context, object: KubeObject): Promise<PodReason | undefined> {
  const pod = await troubledPod(context, object);
  return pod && { pod: pod === object ? undefined : pod.metadata.name, why: podTrouble(pod) ?? "" };
}

/** The last lines of the container that failed. */
export async function logTail(context: Context, object: KubeObject): Promise<string[]> {
  const pod = await troubledPod(context, object);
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
