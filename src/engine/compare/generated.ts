import pLimit from "p-limit";
import { type Discovery, isStatus, UnreachableError } from "../../cluster/index.ts";
import { type Holder, keepGeneratedValues, prepare } from "../../diff/index.ts";
import { gvkOf, hasOnlyLabel, isSecret, keyOf, kindId, regenerates, trackedBy, trackingOf } from "../../model/index.ts";
import type { RenderedObject } from "../../source/index.ts";
import type { Context } from "../context.ts";
import { PARALLEL_REQUESTS } from "../live/persist.ts";
import type { Desired } from "./desired.ts";
import { Schemas } from "./kinds.ts";
import type { DesiredObject } from "./target.ts";

/** Other hooks are runs, each with values of its own. */
const holdsData = ({ object }: RenderedObject): boolean =>
  isSecret(keyOf(object)) || kindId(gvkOf(object)) === "/ConfigMap";

/** Puts the values that the cluster has already in place of those that a chart has just made up. */
export async function keepGenerated(
  context: Context,
  discovery: Discovery,
  desired: Desired,
  syncOptions: readonly string[],
): Promise<Desired> {
  const items = [...desired.resources, ...desired.hooks].filter(({ generated }) => generated?.length);
  if (items.length === 0) return desired;
  const { application, cluster, instance, settings } = context;
  // Standing in the spec, the option would renew them at every comparison.
  const renewsAll = regenerates(syncOptions) && !regenerates(application.spec.syncPolicy?.syncOptions);
  const schemas = new Schemas(context, desired.definitions);
  const hooks = new Set(desired.hooks);
  const failures = new Map<RenderedObject, unknown>();

  const holderOf = async (item: RenderedObject): Promise<Holder> => {
    const { object } = item;
    const [key, type, isHook] = [keyOf(object), discovery.find(gvkOf(object)), hooks.has(item)];
    const generated = (item.generated ?? []).filter(({ alwaysNew }) => !alwaysNew);
    try {
      // It throws for a malformed Secret, which must fail alone.
      prepare(object, undefined);
      const isSought = type && key.name && !renewsAll && !context.forbidden?.(key) && (!isHook || holdsData(item));
      const ref = isSought ? { ...key, type } : undefined;
      // A watch may be behind, and a password is not renewed on its word.
      const live = ref && ((isHook ? undefined : await context.live.get(ref)) ?? (await cluster.get(ref)));
      const how = trackingOf(settings);
      const shares = live !== undefined && (trackedBy(live, how) === instance || hasOnlyLabel(live, instance, how));
      return { object, generated, live, schema: await schemas.of(object), passing: isHook, shares };
    } catch (error) {
      if (error instanceof UnreachableError || (isHook && isStatus(error) && error.code !== 403)) throw error;
      failures.set(item, error);
      return { object: { ...object, stringData: undefined }, generated: [], shares: false };
    }
  };
  const results = keepGeneratedValues(await pLimit(PARALLEL_REQUESTS).map(items, holderOf));
  const byItem = new Map(items.map((item, index) => [item, results[index]]));

  const settled = (item: RenderedObject): DesiredObject =>
    failures.has(item) ? { ...item, error: failures.get(item) } : { ...item, ...byItem.get(item) };
  return {
    ...desired,
    resources: desired.resources.map(settled),
    // Hooks are never shown from a comparison.
    hooks: desired.hooks.map(settled).map((item) => ({ ...item, object: item.completed ?? item.object })),
  };
}
