import {
  isObject,
  type Json,
  type JsonObject,
  objectsAt,
  own,
  stringAt,
  stringifyJson,
  valueAt,
} from "../json/json.ts";
import type { KubeObject } from "./object.ts";

/** What the merge needs to know of a field, reduced from OpenAPI v3. Schemas may be cyclic. */
export interface FieldSchema {
  /** `any` is a value of which the schema says nothing, or one of several types. */
  readonly type: "object" | "array" | "string" | "integer" | "number" | "boolean" | "any";
  readonly properties?: ReadonlyMap<string, FieldSchema>;
  /** The schema of every key that `properties` lacks. An object without it takes no other key. */
  readonly values?: FieldSchema;
  readonly items?: FieldSchema;
  /** An object that is owned and replaced whole. */
  readonly atomic?: boolean;
  /** Absent means atomic. */
  readonly listType?: "atomic" | "set" | "map";
  readonly listKeys?: readonly string[];
  readonly default?: Json;
  readonly quantity?: boolean;
}

type Draft = { -readonly [K in keyof FieldSchema]: FieldSchema[K] };

interface Scope {
  readonly components: JsonObject;
  /** A custom resource's object that declares no field holds none; a built-in one holds anything. */
  readonly custom: boolean;
  /** The CRD has `preserveUnknownFields`, so that the server drops nothing. */
  readonly preservesAll?: boolean;
  /** References resolved or being resolved, which is what ends a cycle. */
  readonly resolved: Map<string, FieldSchema>;
}

const ANY: FieldSchema = { type: "any" };
const PRESERVE = "x-kubernetes-preserve-unknown-fields";
const TYPES = ["object", "array", "string", "integer", "number", "boolean"] as const;
const REF_PREFIX = "#/components/schemas/";
const QUANTITY = "io.k8s.apimachinery.pkg.api.resource.Quantity";
const RAW_EXTENSION = "io.k8s.apimachinery.pkg.runtime.RawExtension";

const text = { type: "string" };
const requiredText = { type: "string", default: "" };
const struct = (properties: JsonObject): JsonObject => ({ type: "object", properties });
const all = (names: string[], schema: JsonObject): JsonObject => Object.fromEntries(names.map((n) => [n, schema]));

/** What the API server adds to every custom resource and embedded resource, whatever the CRD says. */
const RESOURCE_FIELDS: JsonObject = {
  apiVersion: text,
  kind: text,
  metadata: struct({
    ...all(["name", "generateName", "namespace", "uid", "resourceVersion", "selfLink"], text),
    ...all(["creationTimestamp", "deletionTimestamp"], text),
    ...all(["generation", "deletionGracePeriodSeconds"], { type: "integer" }),
    ...all(["labels", "annotations"], { type: "object", additionalProperties: requiredText }),
    finalizers: { type: "array", items: requiredText, "x-kubernetes-list-type": "set" },
    ownerReferences: {
      type: "array",
      "x-kubernetes-list-type": "map",
      "x-kubernetes-list-map-keys": ["uid"],
      items: {
        ...struct({
          ...all(["apiVersion", "kind", "name", "uid"], requiredText),
          ...all(["controller", "blockOwnerDeletion"], { type: "boolean" }),
        }),
        default: {},
        "x-kubernetes-map-type": "atomic",
      },
    },
    managedFields: {
      type: "array",
      items: {
        ...struct({
          ...all(["apiVersion", "fieldsType", "manager", "operation", "subresource", "time"], text),
          fieldsV1: { type: "object", additionalProperties: true },
        }),
        default: {},
      },
    },
  }),
};

/** The schema of each kind in one group-version's OpenAPI v3 document. */
export function schemasOfDocument(document: Json): Map<string, FieldSchema> {
  const found = valueAt(document, "components", "schemas");
  const components = isObject(found) ? found : {};
  const builtIn: Scope = { components, custom: false, resolved: new Map() };
  const schemas = new Map<string, FieldSchema>();
  for (const [name, node] of Object.entries(components)) {
    for (const gvk of objectsAt(node, "x-kubernetes-group-version-kind")) {
      const [group = "", version, kind = ""] = ["group", "version", "kind"].map((key) => stringAt(gvk, key));
      // The server names a custom resource's schema after its group, reversed.
      if (name === [...group.split(".").reverse(), version, kind].join("."))
        schemas.set(kind, customResource(node, !own(node, "properties")));
      // Every document also holds shared kinds such as Status, which must not hide the group's own.
      else if (!schemas.has(kind)) schemas.set(kind, reference(name, {}, builtIn));
    }
  }
  return schemas;
}

/** The schema that the API server would serve for one version of a CRD. */
export function schemaOfCrd(crd: KubeObject, version: string): FieldSchema | undefined {
  const entry = objectsAt(crd, "spec", "versions").find(({ name }) => name === version);
  const root = valueAt(entry, "schema", "openAPIV3Schema");
  return isObject(root) ? customResource(root, valueAt(crd, "spec", "preserveUnknownFields") === true) : undefined;
}

function customResource(root: Json | undefined, preservesAll: boolean): FieldSchema {
  const node = { ...(isObject(root) ? root : {}), type: "object", "x-kubernetes-embedded-resource": true };
  return convert(node, { components: {}, custom: true, preservesAll, resolved: new Map() });
}

function convert(node: Json | undefined, scope: Scope): FieldSchema {
  if (!isObject(node)) return ANY;
  const target = stringAt(node, "$ref") ?? stringAt(node, "allOf", 0, "$ref");
  if (target === undefined) return fill({ type: "any" }, node, scope);
  const { $ref, allOf, description, ...overrides } = node;
  return reference(target.slice(REF_PREFIX.length), overrides, scope);
}

/** A named schema, with what the referring field says on top of it (a default, a map type). */
function reference(name: string, overrides: JsonObject, scope: Scope): FieldSchema {
  const key = name + stringifyJson(overrides);
  const known = scope.resolved.get(key);
  if (known) return known;
  const draft: Draft = { type: "any" };
  scope.resolved.set(key, draft);
  const node = own(scope.components, name);
  if (name === QUANTITY) draft.quantity = true;
  else if (name === RAW_EXTENSION) Object.assign(draft, { type: "object", values: ANY, atomic: true });
  else if (isObject(node)) fill(draft, { ...node, ...overrides }, scope);
  return draft;
}

function fill(draft: Draft, node: JsonObject, scope: Scope): FieldSchema {
  if (node.default !== undefined) draft.default = node.default;
  if (node["x-kubernetes-int-or-string"] === true || node.format === "int-or-string") {
    // controller-gen marks a quantity only by its pattern, of which this is the binary suffix.
    if (stringAt(node, "pattern")?.includes("[KMGTPE]i")) draft.quantity = true;
    return draft;
  }
  draft.type = TYPES.find((type) => type === node.type) ?? (isObject(node.properties) ? "object" : "any");
  if (draft.type === "object") fillObject(draft, node, scope);
  if (draft.type === "array") Object.assign(draft, { items: convert(itemsOf(node), scope) }, listRule(node));
  return draft;
}

/** A list that preserves unknown fields does so in its items, also through lists of lists. */
const itemsOf = ({ items, [PRESERVE]: preserves }: JsonObject): Json | undefined =>
  preserves && isObject(items) ? { ...items, [PRESERVE]: true } : items;

function fillObject(draft: Draft, node: JsonObject, scope: Scope): void {
  const declared = isObject(node.properties) ? node.properties : {};
  const fields = Object.entries(
    node["x-kubernetes-embedded-resource"] ? { ...declared, ...RESOURCE_FIELDS } : declared,
  );
  if (fields.length > 0) draft.properties = new Map(fields.map(([name, field]) => [name, convert(field, scope)]));
  if (node.additionalProperties) draft.values = convert(node.additionalProperties, scope);
  else if (node[PRESERVE] || scope.preservesAll || (fields.length === 0 && !scope.custom)) draft.values = ANY;
  if (node["x-kubernetes-map-type"] === "atomic") draft.atomic = true;
}

/** The list type decides; only without one does the older patch strategy. */
function listRule(node: JsonObject): Pick<FieldSchema, "listType" | "listKeys"> {
  const listType = node["x-kubernetes-list-type"];
  const keys = node["x-kubernetes-list-map-keys"];
  if (listType === "set") return { listType };
  if (listType === "map" && Array.isArray(keys)) {
    return { listType, listKeys: keys.filter((key) => typeof key === "string") };
  }
  if (listType !== undefined || !stringAt(node, "x-kubernetes-patch-strategy")?.split(",").includes("merge")) return {};
  const mergeKey = stringAt(node, "x-kubernetes-patch-merge-key");
  return mergeKey ? { listType: "map", listKeys: [mergeKey] } : { listType: "set" };
}
