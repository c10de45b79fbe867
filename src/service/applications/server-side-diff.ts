import { compare } from "../../engine/index.ts";
import type { ManagedResource, ResourceRef } from "../../api/index.ts";
import type { Inspection } from "../../controller/index.ts";
import { literalRender } from "../../engine/index.ts";
import {
  ANNOTATION,
  anyMaskIn,
  applyMergePatch,
  isSecret,
  keyId,
  keyOf,
  keyOfStatus,
  type ObjectKey,
  parseJson,
  readManifests,
  statusKeyOf,
  stringifyJson,
  valueAt,
} from "../../model/index.ts";
import { shownObject } from "../redact.ts";
import { compared, managedResources } from "./compared.ts";

export interface DiffRequest {
  /** JSON text. Where one is empty, its object is to go, and `liveResources` names it at the same position. */
  readonly targetManifests: readonly string[];
  readonly liveResources: readonly Partial<ObjectKey>[];
}

export interface ServerSideDiff {
  /** In the order asked. `targetState` is what the object would be after a sync. */
  readonly items: readonly Pick<
    ManagedResource,
    keyof ResourceRef | "modified" | "resourceVersion" | "liveState" | "targetState"
  >[];
  readonly modified: boolean;
}

const idOf = (key: Partial<ObjectKey>): string => keyId(keyOfStatus(key));
const byId = (items: readonly ManagedResource[]): Map<string, ManagedResource> =>
  new Map(items.map((item) => [idOf(item), item]));

/** A client prints the two states side by side, and the last-applied record would repeat each difference. */
function withoutRecord(state: string): string {
  const object = parseJson(state);
  if (!valueAt(object, "metadata", "annotations", ANNOTATION.lastApplied)) return state;
  return stringifyJson(applyMergePatch(object, { metadata: { annotations: { [ANNOTATION.lastApplied]: null } } }));
}

/**
 * What these manifests would make of the application's objects. Any other object counts as new, and is not read.
 * Where something is hidden, Git's manifest is compared in place of the given one, which could test a guess.
 */
export async function serverSideDiff(inspection: Inspection, request: DiffRequest): Promise<ServerSideDiff> {
  const fromGit = await compared(inspection, {});
  const { context } = fromGit;
  const managed = byId(managedResources(fromGit, {}));
  const discovery = await context.cluster.discover();
  const length = Math.max(request.targetManifests.length, request.liveResources.length);
  const asked = Array.from({ length }, (_, index) => {
    const text = request.targetManifests[index] ?? "";
    const [found] = text === "null" ? [] : readManifests(text, `targetManifests[${index}]`, context.settings.limits);
    if (!found) return { key: keyOfStatus(request.liveResources[index] ?? {}) };
    const key = keyOf(found.object);
    const inside = key.namespace || (context.application.spec.destination.namespace ?? "");
    return {
      key: { ...key, namespace: discovery.preferred(key)?.namespaced === false ? "" : inside },
      target: found.object,
    };
  });
  const given = asked.flatMap(({ key, target }) => {
    const known = managed.get(keyId(key));
    const isOpen = known && !isSecret(key) && anyMaskIn([target, known.liveState]) === undefined;
    return target && isOpen ? stringifyJson(target) : [];
  });
  const rendered = literalRender(given, context.settings);
  const comparison =
    given.length > 0
      ? await compare(context, rendered, { inventory: await inspection.inventory(rendered) })
      : undefined;
  const anew = byId(comparison ? managedResources({ context, comparison: { ...comparison, extras: [] } }, {}) : []);
  const items = asked.map(({ key, target }) => {
    const known = anew.get(keyId(key)) ?? managed.get(keyId(key));
    const [liveState, resourceVersion] = [withoutRecord(known?.liveState ?? "null"), known?.resourceVersion];
    const item = { ...statusKeyOf(key, known?.version ?? ""), resourceVersion, liveState };
    if (!target) return { ...item, targetState: "null", modified: liveState !== "null" };
    if (known)
      return { ...item, targetState: withoutRecord(known.predictedLiveState), modified: known.modified ?? false };
    return { ...item, targetState: stringifyJson(shownObject(target, context.settings)), modified: true };
  });
  return { items, modified: items.some(({ modified }) => modified) };
}
