import {
  ANNOTATION,
  annotationOf,
  attempt,
  describeKey,
  didYouMean,
  type FieldSchema,
  isObject,
  isSecret,
  type Json,
  type JsonObject,
  keyOf,
  type KubeObject,
  own,
  type Path,
  setOwn,
  TercetError,
  toPointer,
  tryParseJson,
} from "../model/index.ts";
import { isFreeForm, schemaOfField } from "./merge/site.ts";

const SERVER_OWNED = [
  "resourceVersion",
  "uid",
  "generation",
  "creationTimestamp",
  "deletionTimestamp",
  "deletionGracePeriodSeconds",
  "managedFields",
  "selfLink",
];

/** The annotations that record an apply. They are no part of an object's content. */
export const RECORDS: readonly string[] = [
  ANNOTATION.lastApplied,
  ANNOTATION.appliedReplicas,
  ANNOTATION.generated,
  ANNOTATION.masked,
];

const without = (object: object, keys: readonly string[]): JsonObject =>
  Object.fromEntries(Object.entries(object).filter(([key]) => !keys.includes(key)));

/** An object without its server-owned metadata, the records of an apply and, unless that is content, its status. */
function withoutBookkeeping(object: KubeObject, withStatus: boolean): KubeObject {
  const { status, ...rest } = object;
  const metadata = without(object.metadata, SERVER_OWNED);
  if (isObject(metadata.annotations)) {
    metadata.annotations = without(metadata.annotations, RECORDS);
    if (Object.keys(metadata.annotations).length === 0) delete metadata.annotations;
  }
  return { ...rest, metadata, ...(withStatus && status !== undefined && { status }) };
}

/** What the merge compares: everything that a sync can change. */
export function contentOf(object: KubeObject, withStatus: boolean): JsonObject {
  const { apiVersion: _version, kind: _kind, metadata, ...rest } = withoutBookkeeping(object, withStatus);
  return { metadata: without(metadata, ["name", "namespace"]), ...rest };
}

/** Removes nulls from maps. With a schema, those in free-form values stay: there a null is data. */
export function withoutNulls(value: Json, schema?: FieldSchema): Json {
  if (schema?.type === "any") return value;
  if (Array.isArray(value)) return value.map((item) => withoutNulls(item, schema?.items));
  if (!isObject(value)) return value;
  const result: JsonObject = {};
  for (const [key, item] of Object.entries(value)) {
    if (item === undefined || (item === null && !isFreeForm(schema, key))) continue;
    setOwn(result, key, withoutNulls(item, schemaOfField(schema, key)));
  }
  return result;
}

/** A Secret as the server stores it. */
export function foldStringData(secret: KubeObject): KubeObject {
  const { stringData, ...rest } = secret;
  if (!isObject(stringData)) return stringData === null ? rest : secret;
  if (secret.data != null && !isObject(secret.data)) {
    throw new TercetError(`${describeKey(keyOf(secret))}: data must be a map from keys to base64 values.`);
  }
  const data: JsonObject = isObject(secret.data) ? { ...secret.data } : {};
  for (const [key, value] of Object.entries(stringData)) {
    if (value != null && typeof value !== "string") {
      throw new TercetError(
        `${describeKey(keyOf(secret))}: stringData.${key} is not a string. Put its value in quotes.`,
      );
    }
    setOwn(data, key, Buffer.from(value ?? "").toString("base64"));
  }
  return { ...rest, data };
}

export interface UnknownField {
  readonly path: Path;
  /** ` Did you mean "x"?`, or nothing. */
  readonly hint: string;
}

const MOST_NAMED = 10;

export function describeUnknown(fields: readonly UnknownField[]): string {
  const named = fields
    .slice(0, MOST_NAMED)
    .map(({ path, hint }) => `Its schema has no field ${toPointer(path)}.${hint}`);
  if (fields.length > MOST_NAMED) named.push(`It lacks ${fields.length - MOST_NAMED} more.`);
  return [...named, "Correct the manifest, or have such fields dropped with the sync option Validate=false."].join(" ");
}

function withoutUnknown(value: Json, schema: FieldSchema | undefined, path: Path, unknown: UnknownField[]): Json {
  if (Array.isArray(value) && schema?.items) {
    return value.map((item, index) => withoutUnknown(item, schema.items, [...path, index], unknown));
  }
  if (!isObject(value) || schema?.type !== "object") return value;
  const result: JsonObject = {};
  for (const [key, item] of Object.entries(value)) {
    if (item === undefined) continue;
    const below = schemaOfField(schema, key);
    if (below) setOwn(result, key, withoutUnknown(item, below, [...path, key], unknown));
    else if (item !== null)
      unknown.push({ path: [...path, key], hint: didYouMean(key, schema.properties?.keys() ?? []) });
  }
  return result;
}

export interface Prepared {
  readonly object: KubeObject;
  /** The fields that were dropped because the server does not know them. */
  readonly unknown: readonly UnknownField[];
}

/** Generators write such a status into every manifest. */
const saysNothing = (value: Json | undefined): boolean =>
  value == null || (isObject(value) && Object.values(value).every(saysNothing));

/** A manifest as it is compared, written and recorded. */
export function prepare(manifest: KubeObject, schema: FieldSchema | undefined, statusIsContent = false): Prepared {
  const key = keyOf(manifest);
  const withStatus = statusIsContent && !saysNothing(manifest.status);
  const object = withoutBookkeeping(isSecret(key) ? foldStringData(manifest) : manifest, withStatus);
  // The control plane writes the rules of an aggregated role.
  if (key.group === "rbac.authorization.k8s.io" && isObject(object.aggregationRule)) delete object.rules;
  const unknown: UnknownField[] = [];
  return { object: withoutUnknown(object, schema, [], unknown) as KubeObject, unknown };
}

/** The content that the last-applied annotation records; nothing if there is none that can be read. */
export function lastAppliedOf(
  live: KubeObject,
  schema: FieldSchema | undefined,
  statusIsContent = false,
): JsonObject | undefined {
  const text = annotationOf(live, ANNOTATION.lastApplied);
  const recorded = text && tryParseJson(text);
  if (!isObject(recorded) || !isObject(own(recorded, "metadata"))) return undefined;
  const manifest = { ...recorded, apiVersion: live.apiVersion, kind: live.kind } as KubeObject;
  // A damaged record is no record: nothing is deleted on its word, and the next sync replaces it.
  return attempt(() => contentOf(prepare(manifest, schema, statusIsContent).object, statusIsContent));
}
