// What users' Lua scripts return, read as actions and their effects.
import type { ResourceAction } from "../../../api/index.ts";
import {
  isObject,
  type Json,
  keyId,
  keyOf,
  type KubeObject,
  mergePatchBetween,
  objectsAt,
  own,
  stringAt,
  TercetError,
} from "../../../model/index.ts";
import type { Effect } from "./action.ts";

/** The table of a discovery script, by the actions' names. */
export const discoveredActions = (table: Json): ResourceAction[] =>
  Object.entries(isObject(table) ? table : {}).map(([name, entry]) => ({
    name,
    disabled: own(entry, "disabled") === true,
    displayName: stringAt(entry, "displayName"),
    iconClass: stringAt(entry, "iconClass"),
    params: objectsAt(entry, "params").map((each) => ({ name: stringAt(each, "name") ?? "" })),
  }));

/** Lua has one empty table for lists and maps, and it arrives as a list. It is a map again where it was one. */
function withEmptyMaps(value: Json | undefined, before: Json | undefined): Json | undefined {
  if (isObject(value)) {
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, withEmptyMaps(item, own(before, key))]));
  }
  if (!Array.isArray(value)) return value;
  if (value.length === 0) return isObject(before) ? {} : value;
  const items = Array.isArray(before) ? before : [];
  // A script may have moved an item, such as a container.
  const named = (name: Json | undefined): Json | undefined => name && items.find((each) => own(each, "name") === name);
  return value.map((item, index) => withEmptyMaps(item, named(own(item, "name")) ?? items[index]) ?? null);
}

function effectOf(object: KubeObject, step: Json): Effect {
  const [operation, resource] = [own(step, "operation"), own(step, "resource")];
  const isNamed = stringAt(resource, "metadata", "name") || stringAt(resource, "metadata", "generateName");
  if (!isNamed || !stringAt(resource, "apiVersion") || !stringAt(resource, "kind")) {
    throw new TercetError("it must return objects with apiVersion, kind and metadata.name");
  }
  if (operation === "create") return { create: resource as KubeObject };
  if (operation !== "patch") throw new TercetError('each "operation" that it returns must be "create" or "patch"');
  const changed = withEmptyMaps(resource, object as Json) as KubeObject;
  if (keyId(keyOf(changed)) !== keyId(keyOf(object)))
    throw new TercetError("it may patch only the object it is run on");
  return { patch: mergePatchBetween(object, changed) };
}

/** A script returns the changed object, or a list of operations. */
export const effectsOf = (object: KubeObject, result: Json): Effect[] =>
  (Array.isArray(result) ? result : [{ operation: "patch", resource: result }]).map((step) => effectOf(object, step));
