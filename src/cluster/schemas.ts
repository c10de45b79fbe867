import {
  type FieldSchema,
  type GroupVersionKind,
  hashJson,
  isObject,
  type Json,
  mapMembers,
  parseJson,
  schemasOfDocument,
  stringAt,
  stringifyJson,
  valueAt,
} from "../model/index.ts";
import { cachePath, DiskStore, silentLog } from "../platform/index.ts";
import { isStatus, unlessStatus } from "./errors.ts";
import { type Freshness, refreshed } from "./refreshed.ts";
import type { Requester } from "./transport/requester.ts";
import { groupVersionPath } from "./resource.ts";

const ROOT = "/openapi/v3";
/** The API server gives this title to the documents that it makes from CRDs. */
const CRD_TITLE = "Kubernetes CRD Swagger";
const RECHECK_MS = 2000;
const CACHE_BYTES = 128 * 1024 * 1024;

interface GroupSchemas {
  readonly kinds: ReadonlyMap<string, FieldSchema>;
  readonly fromCrds: boolean;
}

const described = (document: Json): GroupSchemas => ({
  kinds: schemasOfDocument(document),
  fromCrds: stringAt(document, "info", "title") === CRD_TITLE,
});

/** The cluster's schemas, fetched one group-version at a time, and again only when its hash changes. */
export class Schemas {
  readonly #requester: Requester;
  readonly #disk: DiskStore;
  readonly #index = refreshed(() => this.#fetch(ROOT));
  readonly #loaded = new Map<string, { hash: string; document: Promise<GroupSchemas> }>();

  constructor(requester: Requester) {
    this.#requester = requester;
    this.#disk = new DiskStore(cachePath("openapi"), CACHE_BYTES, requester.options.log ?? silentLog);
  }

  async of(gvk: GroupVersionKind, freshness?: Freshness): Promise<FieldSchema | undefined> {
    return (await this.#groupVersion(gvk, freshness))?.kinds.get(gvk.kind);
  }

  /** Whether the cluster says that a CRD defines this kind. Any user may ask that. */
  async isFromCrd(gvk: GroupVersionKind): Promise<boolean> {
    const says = (document?: GroupSchemas): boolean => Boolean(document?.fromCrds && document.kinds.has(gvk.kind));
    return (
      says(await this.#groupVersion(gvk)) || says(await this.#groupVersion(gvk, { notBefore: Date.now() - RECHECK_MS }))
    );
  }

  async #groupVersion(gvk: GroupVersionKind, freshness?: Freshness): Promise<GroupSchemas | undefined> {
    const path = groupVersionPath(gvk);
    const url = stringAt(await this.#index(freshness), "paths", path.slice(1), "serverRelativeURL");
    if (url === undefined) return undefined;
    const hash = /[?&]hash=(\w+)/.exec(url)?.[1] ?? "";
    let entry = this.#loaded.get(path);
    if (entry?.hash !== hash) {
      entry = { hash, document: this.#document(ROOT + path, hash).then(described) };
      this.#loaded.set(path, entry);
      entry.document.catch(() => this.#loaded.delete(path));
    }
    return entry.document;
  }

  async #document(path: string, hash: string): Promise<Json> {
    if (!hash) return this.#fetch(path);

    const url = `${path}?hash=${hash}`;
    // The server is part of the key: a cluster chooses its hashes, and must not choose another cluster's schemas.
    const key = `${hashJson([this.#requester.endpoint.server, url])}.v3`;
    const cached = await this.#disk.get(key);
    if (cached) return parseJson(cached.toString());
    try {
      const document = await this.#fetch(url);
      // Without their descriptions, the schemas are about a tenth of the document.
      const schemas = allUndescribed(valueAt(document, "components", "schemas"));
      const kept = { info: valueAt(document, "info"), components: { schemas } };
      if (isObject(schemas)) await this.#disk.set(key, Buffer.from(stringifyJson(kept)));
      return document;
    } catch (error) {
      // The hash went out of date. The current document serves, but does not belong under that hash on disk.
      if (isStatus(error, 301)) return this.#fetch(path);
      throw error;
    }
  }

  async #fetch(path: string): Promise<Json> {
    return (await this.#requester.json({ path }).catch(unlessStatus(404))) ?? null;
  }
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
