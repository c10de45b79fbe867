import { randomUUID } from "node:crypto";
import { mkdir, readdir, readFile, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { hashJson, isObject, type Json, mapMembers, parseJson, stringifyJson, valueAt } from "../model/index.ts";
import { cachePath, removeOlderThan } from "../platform/index.ts";

const KEPT_MS = 14 * 24 * 3600 * 1000;

const folder = (): string => cachePath("openapi");

/** The server is part of the key: a cluster chooses its hashes, and must not choose another cluster's schemas. */
const fileOf = (server: string, url: string): string => join(folder(), `${hashJson([server, url])}.v2.json`);

/** A cached OpenAPI document. A missing or damaged file is a miss. */
export const readSchemaFile = (server: string, url: string): Promise<Json | undefined> =>
  readFile(fileOf(server, url), "utf8")
    .then(parseJson)
    .then((document) => (isObject(valueAt(document, "components", "schemas")) ? document : undefined))
    .catch(() => undefined);

/** Caches a document's schemas without their descriptions, about a tenth of its size, and drops old files. */
export async function writeSchemaFile(server: string, url: string, document: Json): Promise<void> {
  const schemas = allUndescribed(valueAt(document, "components", "schemas"));
  const draft = join(folder(), `${randomUUID()}.tmp`);
  await mkdir(folder(), { recursive: true, mode: 0o700 });
  await writeFile(draft, stringifyJson({ info: valueAt(document, "info"), components: { schemas } }), { mode: 0o600 });
  await rename(draft, fileOf(server, url));
  await removeOlderThan(KEPT_MS, folder(), await readdir(folder()));
}

const allUndescribed = (schemas: Json | undefined): Json | undefined =>
  mapMembers(schemas, (schema) => undescribed(schema as Json));

/** Follows the schema's structure, since a field or a default may itself be named `description`. */
function undescribed(node: Json | undefined): Json | undefined {
  if (!isObject(node)) return node;
  return {
    ...node,
    description: undefined,
    properties: allUndescribed(node.properties),
    items: undescribed(node.items),
    additionalProperties: undescribed(node.additionalProperties),
  };
}
