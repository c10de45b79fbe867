import { type ItemList, RequestRefused, type ResourceQuery } from "../../api/index.ts";
import { isStatus, type ObjectRef, type PatchType } from "../../cluster/index.ts";
import { maskFor } from "../../diff/index.ts";
import { refusalsOf } from "../../engine/index.ts";
import {
  describeKey,
  gvkOf,
  isMarked,
  isObject,
  isSecret,
  type JsonObject,
  keyOf,
  type KubeObject,
  type ObjectKey,
  stringAt,
  stringifyJson,
} from "../../model/index.ts";
import { eventListOf } from "../events.ts";
import { shownObject, withoutLogs } from "../redact.ts";
import { withoutValues } from "./decrypted.ts";
import { objectIn, outsideTree, type Tree } from "./tree.ts";
import { refuseMasks } from "../applications/write-back.ts";

/** A write through the API is an edit by hand, and must not pass for something that a sync applied. */
const FIELD_MANAGER = "kubectl-tercet";

async function refTo({ context }: Tree, object: KubeObject, version?: string): Promise<ObjectRef> {
  const gvk = gvkOf(object);
  const type = (await context.cluster.discover()).find({ ...gvk, version: version || gvk.version });
  if (type) return { ...keyOf(object), type };
  throw new RequestRefused("invalid", `The cluster does not serve ${gvk.kind} in version ${version}.`);
}

/** The tree also shows what its objects have made, of kinds that the project may forbid. */
export function writableIn(tree: Tree, query: ResourceQuery): KubeObject {
  const object = objectIn(tree, query);
  const refusal = tree.context.forbidden?.(keyOf(object));
  if (refusal) throw new RequestRefused("denied", `${describeKey(keyOf(object))}: ${refusal}`);
  return object;
}

/** The object as it is now, where the tree may be a moment behind. */
export async function liveObject(tree: Tree, query: ResourceQuery): Promise<KubeObject> {
  const object = objectIn(tree, query);
  const live = await tree.context.cluster.get(await refTo(tree, object, query.version));
  if (!live || live.metadata.uid !== object.metadata.uid) throw outsideTree(tree, describeKey(keyOf(object)));
  return live;
}

function shownIn({ context, decrypted, hidesAll }: Tree, object: KubeObject, before?: KubeObject): KubeObject {
  return hidesAll ? withoutValues(object) : shownObject(object, context.settings, before, decrypted);
}

export async function getResource(tree: Tree, query: ResourceQuery): Promise<{ manifest: string }> {
  return { manifest: stringifyJson(shownIn(tree, await liveObject(tree, query))) };
}

type Patch = JsonObject | JsonObject[];

const pathsOf = (patch: Patch): string[] =>
  Array.isArray(patch)
    ? patch.map((step) => stringAt(step, "path") ?? "")
    : Object.entries(patch).flatMap(([key, value]) =>
        key === "metadata" && isObject(value) ? Object.keys(value).map((below) => `/${key}/${below}`) : `/${key}`,
      );

/** Whether a patch succeeds, and what its reply hides, must not depend on a value that the caller may not read. */
function whyRevealing(object: KubeObject, patch: Patch, shown: KubeObject): string | undefined {
  const key = keyOf(object);
  const reads = Array.isArray(patch) && patch.some(({ op }) => op !== "add" && op !== "replace" && op !== "remove");
  if (reads && (isSecret(key) || shown !== object)) return "use only add, replace and remove";
  const marks = /^(?:\/metadata(?:\/annotations(?:\/tercet\.dev~1masked)?)?)?$/;
  if (!isSecret(key))
    return isMarked(object) && pathsOf(patch).some((path) => marks.test(path))
      ? "change its annotations only one by one, as a JSON Patch"
      : undefined;
  const open = object.immutable
    ? /^\/metadata\/(?:labels|finalizers)(?:\/|$)/
    : /^\/(?:data|stringData|metadata\/(?:labels|finalizers))(?:\/|$)/;
  const fields = `${object.immutable ? "" : "data, stringData, "}labels and finalizers`;
  return pathsOf(patch).every((path) => open.test(path)) ? undefined : `change only its ${fields}`;
}

/** The uid keeps a patch from reaching another object that has taken the name. */
const guarded = (patch: Patch, uid: string | undefined): object =>
  Array.isArray(patch)
    ? [{ op: "test", path: "/metadata/uid", value: uid }, ...patch]
    : { ...patch, metadata: { ...(isObject(patch.metadata) && patch.metadata), uid } };

export async function patchResource(
  tree: Tree,
  query: ResourceQuery,
  type: PatchType,
  patch: Patch,
  subresource?: string,
): Promise<{ manifest: string }> {
  const { cluster, settings } = tree.context;
  const object = writableIn(tree, query);
  const name = describeKey(keyOf(object));
  const shown = shownIn(tree, object);
  const rule = whyRevealing(object, patch, shown);
  if (rule) throw new RequestRefused("invalid", `${name} may hold hidden values, so a patch may ${rule}.`);
  refuseMasks({ patch });
  const ref = await refTo(tree, object, query.version);
  try {
    const written = await cluster.patch(ref, type, guarded(patch, object.metadata.uid), {
      fieldManager: FIELD_MANAGER,
      subresource,
    });
    tree.context.live.written(ref, written);
    return { manifest: stringifyJson(shownIn(tree, written, object)) };
  } catch (error) {
    if (!isStatus(error) || !(isSecret(keyOf(object)) || shown !== object)) throw error;
    // The server may quote the whole patched object in any encoding, so none of its text is passed on.
    const fields = error.causes.flatMap(({ field }) => field ?? []).join(", ");
    const where = fields && `, at ${maskFor([object], settings).text(fields)}`;
    throw new RequestRefused("invalid", `The cluster refuses this patch of ${name} (${error.reason}${where}).`);
  }
}

/** A merge patch that may also change the status. Where that is a subresource, the object's own address ignores it. */
export async function patchWithStatus(tree: Tree, query: ResourceQuery, patch: JsonObject): Promise<void> {
  const { type } = await refTo(tree, objectIn(tree, query), query.version);
  const { status, ...rest } = patch;
  const isApart = status !== undefined && type.subresources.includes("status");
  if (isApart) await patchResource(tree, query, "merge", { status }, "status");
  const main = isApart ? rest : patch;
  if (Object.keys(main).length > 0) await patchResource(tree, query, "merge", main);
}

/** `namespace` is for an object that names none. */
export async function createResource(
  tree: Tree,
  object: KubeObject,
  { namespace: fallback, dryRun }: { namespace: string; dryRun?: boolean },
): Promise<ObjectKey> {
  const { type } = await refTo(tree, object, gvkOf(object).version);
  const namespace = type.namespaced ? object.metadata.namespace || fallback : "";
  const placed = { ...object, metadata: { ...object.metadata, namespace: namespace || undefined } };
  const [refusal] = refusalsOf(tree.context, [placed]);
  if (refusal) throw new RequestRefused("denied", refusal);
  try {
    return keyOf(await tree.context.cluster.create(type, namespace, placed, { fieldManager: FIELD_MANAGER, dryRun }));
  } catch (error) {
    if (!isStatus(error)) throw error;
    const cause = maskFor([placed], tree.context.settings).text(tree.mask.text(error.message));
    throw new RequestRefused("invalid", `The cluster refuses to create a ${object.kind}: ${cause}`);
  }
}

export async function deleteResource(
  tree: Tree,
  query: ResourceQuery,
  { force, orphan }: { force?: boolean; orphan?: boolean },
): Promise<void> {
  const object = writableIn(tree, query);
  const propagation = orphan ? "Orphan" : force ? "Background" : "Foreground";
  await tree.context.cluster.delete(await refTo(tree, object), { uid: object.metadata.uid, propagation });
}

/** The events of an object of a tree, without the values of its Secrets or the logs of its hooks. */
export const eventsIn = ({ context, mask }: Tree, object: KubeObject): Promise<ItemList<KubeObject>> =>
  eventListOf(context.cluster, object, (text) => withoutLogs(mask.text(text)));
