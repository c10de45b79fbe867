import { type ResourceType, unlessStatus } from "../../cluster/index.ts";
import { CONFIG_MAPS, dataOf, SECRETS } from "../../home/index.ts";
import { NOTIFICATIONS } from "../../model/index.ts";
import type { Backend } from "../backend.ts";

type Data = Record<string, string>;

/** The ConfigMap and the Secret of one namespace. Unless the Secret `isNeeded`, one that may not be read counts as empty. */
export function readNotificationData({ cluster }: Backend, namespace: string, isNeeded = false): Promise<[Data, Data]> {
  const read = async (type: ResourceType, name: string, ...ignored: number[]): Promise<Data> =>
    dataOf(await cluster.get({ type, namespace, name }).catch(unlessStatus(404, ...ignored)));
  return Promise.all([
    read(CONFIG_MAPS, NOTIFICATIONS.configMap),
    read(SECRETS, NOTIFICATIONS.secret, ...(isNeeded ? [] : [403])),
  ]);
}
