import type { ItemList } from "../api/index.ts";
import { Cluster } from "../cluster/index.ts";
import { EVENTS } from "../home/index.ts";
import { type KubeObject, stringAt, timestamp, withoutManagedFields } from "../model/index.ts";
import { withoutCredentials } from "./redact.ts";

const timeOf = (event: KubeObject): string =>
  stringAt(event, "series", "lastObservedTime") ??
  stringAt(event, "lastTimestamp") ??
  stringAt(event, "eventTime") ??
  event.metadata.creationTimestamp ??
  "";

type Subject = Pick<KubeObject, "metadata">;

/** The events of one object, the oldest first. */
export async function eventListOf(
  cluster: Cluster,
  { metadata: { uid, namespace } }: Subject,
  hide = (text: string): string => text,
): Promise<ItemList<KubeObject>> {
  const list = await cluster.list(EVENTS, { namespace, fieldSelector: `involvedObject.uid=${uid}` });
  const items = list.items
    .map((event) =>
      withoutCredentials({ ...withoutManagedFields(event), message: hide(stringAt(event, "message") ?? "") }),
    )
    .sort((a, b) => timeOf(a).localeCompare(timeOf(b)));
  return { metadata: { resourceVersion: list.resourceVersion }, items };
}

/** Notes who has changed an object. The change stands even if the event is refused. */
export async function recordChange(
  cluster: Cluster,
  object: KubeObject,
  reason: string,
  message: string,
): Promise<void> {
  const { apiVersion, kind, metadata } = object;
  const { name, namespace = "", uid, resourceVersion } = metadata;
  const now = timestamp(Date.now());
  const event = {
    apiVersion: "v1",
    kind: "Event",
    metadata: { generateName: `${name}-` },
    involvedObject: { apiVersion, kind, name, namespace, uid, resourceVersion },
    type: "Normal",
    reason,
    message,
    source: { component: "tercet" },
    firstTimestamp: now,
    lastTimestamp: now,
    count: 1,
  };
  await cluster.create(EVENTS, namespace, event).catch(() => undefined);
}
