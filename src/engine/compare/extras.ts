import pLimit from "p-limit";
import { type Discovery, isStatus, unlessStatus, UnreachableError } from "../../cluster/index.ts";
import {
  type Inventory,
  keyId,
  keyOf,
  keyOfStatus,
  kindId,
  type KubeObject,
  managedIn,
  messageOf,
  type ObjectKey,
  trackingOf,
} from "../../model/index.ts";
import { hookPhasesOf, isOwn } from "../../sync/index.ts";
import { PARALLEL_REQUESTS } from "../live/persist.ts";
import type { Extra, LiveHook, UnseenExtra } from "./comparison.ts";
import type { Context } from "../context.ts";
import type { Desired } from "./desired.ts";
import { assessHealth } from "../health.ts";
import { covers, inventoryOf, scopesOf } from "../live/inventory.ts";
import type { Listing } from "../live/live.ts";

interface Search {
  /** Only their kinds and namespaces count. */
  readonly wanted: readonly ObjectKey[];
  readonly inventory?: Inventory;
  readonly deleting?: boolean;
}

interface Found {
  readonly extras: readonly Omit<Extra, "protection">[];
  readonly liveHooks: readonly LiveHook[];
  readonly unseenExtras: readonly UnseenExtra[];
  readonly unseen: Listing["unseen"];
  /** The part of the inventory that could not be searched, and so must stay in it. */
  readonly stillOpen: Inventory;
}

/** The objects that the status says the application has had, by key id. */
function deployedOf(
  { application: { status } }: Context,
  { inventory, deleting }: Search,
): Map<string, Omit<UnseenExtra, "why">> {
  const written = (status?.operationState?.syncResult?.resources ?? []).filter(
    (each) => each.status === "Synced" && (deleting || !each.hookType),
  );
  // One that could never be read was never written, and its kind has not entered the inventory.
  const listed = managedIn(status).filter((each) =>
    inventory ? covers(inventory, keyOfStatus(each)) : each.status !== "Unknown",
  );
  const isDry = status?.operationState?.operation.sync?.dryRun;
  return new Map(
    [...(isDry ? [] : written), ...listed].map((each) => [
      keyId(keyOfStatus(each)),
      { key: keyOfStatus(each), version: each.version ?? "" },
    ]),
  );
}

/** The application's own objects that Git no longer names. */
export async function findExtras(
  context: Context,
  discovery: Discovery,
  desired: Desired,
  search: Search,
): Promise<Found> {
  const { application, instance, settings, scripts, reach } = context;
  const { wanted, inventory, deleting } = search;
  const tracking = trackingOf(settings);
  const namespaces = [
    ...new Set([application.spec.destination.namespace ?? "", ...wanted.map(({ namespace }) => namespace)]),
  ];
  const scopes = scopesOf(context, discovery, inventory && inventoryOf(wanted, inventory), namespaces);
  const { objects, unseen } = await context.live.listOwned(instance, tracking, scopes, desired.placed);

  const isExtra = (object: KubeObject): boolean => {
    const phases = hookPhasesOf(object);
    const goes = deleting ? phases?.length !== 0 && object.metadata.uid !== application.metadata.uid : !phases;
    return goes && !desired.named.has(keyId(keyOf(object))) && isOwn(object, { instance, tracking });
  };
  const read = async (key: ObjectKey): Promise<Found["extras"]> => {
    const type = discovery.preferred(key);
    const ref = type && { type, namespace: key.namespace, name: key.name };
    const live = ref && (await context.live.get(ref));
    if (!ref || !live || !isExtra(live)) return [];
    const health = await assessHealth(live, settings, scripts);
    return [{ key, version: type.version, status: "OutOfSync", ref, live, health }];
  };
  const limit = pLimit(PARALLEL_REQUESTS);
  const listed = objects.filter(isExtra).map(keyOf);
  const extras = (await limit.map(listed, read)).flat();

  const isLiveHook = (object: KubeObject): boolean =>
    !deleting &&
    Boolean(hookPhasesOf(object)?.length) &&
    !desired.placed.has(keyId(keyOf(object))) &&
    isOwn(object, { instance, tracking });
  const hooks = await limit.map(
    objects
      .filter(isLiveHook)
      .map(keyOf)
      .sort((a, b) => (keyId(a) < keyId(b) ? -1 : 1)),
    async (key) => {
      const type = context.forbidden?.(key) ? undefined : discovery.preferred(key);
      const live = type && (await context.live.get({ ...key, type }).catch(unlessStatus(403)));
      return type && live
        ? [{ key, version: type.version, live, health: await assessHealth(live, settings, scripts) }]
        : [];
    },
  );

  // What may not be listed can often still be read by name.
  const unseenKinds = new Set(unseen.map(({ type }) => kindId(type)));
  const isBeyondReach = ({ namespace }: ObjectKey): boolean =>
    Boolean(reach?.namespaces.length) && !(namespace ? reach?.namespaces.includes(namespace) : reach?.clusterResources);
  const isHidden = (key: ObjectKey): boolean => unseenKinds.has(kindId(key)) || discovery.brokenGroups.has(key.group);
  const unseenExtras: UnseenExtra[] = [];
  if (unseen.length > 0 || discovery.brokenGroups.size > 0 || reach?.namespaces.length) {
    const deployed = deployedOf(context, search);
    for (const id of [...desired.named, ...listed.map(keyId)]) deployed.delete(id);
    await limit.map(deployed.values(), async (each) => {
      const { key } = each;
      const why = isBeyondReach(key) ? context.forbidden?.(key) : discovery.brokenGroups.get(key.group);
      try {
        if (why) unseenExtras.push({ ...each, why });
        else if (isHidden(key)) extras.push(...(await read(key)));
      } catch (error) {
        if (error instanceof UnreachableError) throw error;
        const cause = isStatus(error, 403) ? "these credentials may neither list nor read it" : messageOf(error);
        unseenExtras.push({ ...each, why: cause });
      }
    });
  }

  const byKey = (a: { key: ObjectKey }, b: { key: ObjectKey }): number => (keyId(a.key) < keyId(b.key) ? -1 : 1);
  const isOpen = (id: string): boolean =>
    unseenKinds.has(id) || discovery.brokenGroups.has(id.slice(0, id.indexOf("/")));
  return {
    extras: extras.sort(byKey),
    liveHooks: hooks.flat(),
    unseenExtras: unseenExtras.sort(byKey),
    unseen,
    stillOpen: Object.fromEntries(Object.entries(inventory ?? {}).filter(([id]) => isOpen(id))),
  };
}
