import {
  type FieldSchema,
  type GroupVersionKind,
  type Json,
  messageOf,
  schemasOfDocument,
  stringAt,
} from "../model/index.ts";
import { isStatus } from "./errors.ts";
import { type Freshness, refreshed } from "./refreshed.ts";
import type { Requester } from "./transport/requester.ts";
import { groupVersionPath } from "./resource.ts";
import { readSchemaFile, writeSchemaFile } from "./schema-files.ts";

const ROOT = "/openapi/v3";
/** The API server gives this title to the documents that it makes from CRDs. */
const CRD_TITLE = "Kubernetes CRD Swagger";
const RECHECK_MS = 2000;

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
  readonly #index = refreshed(() => this.#fetch(ROOT));
  readonly #loaded = new Map<string, { hash: string; document: Promise<GroupSchemas> }>();

  constructor(requester: Requester) {
    this.#requester = requester;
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
    const { endpoint, options } = this.#requester;
    const url = `${path}?hash=${hash}`;
    const cached = await readSchemaFile(endpoint.server, url);
    if (cached) return cached;
    try {
      const document = await this.#fetch(url);
      await writeSchemaFile(endpoint.server, url, document).catch((error: unknown) => {
        options.log?.debug({ error: messageOf(error) }, "Cannot cache a schema on disk");
      });
      return document;
    } catch (error) {
      // The hash went out of date. The current document serves, but does not belong under that hash on disk.
      if (isStatus(error, 301)) return this.#fetch(path);
      throw error;
    }
  }

  async #fetch(path: string): Promise<Json> {
    try {
      return await this.#requester.json({ path });
    } catch (error) {
      if (isStatus(error, 404)) return null;
      throw error;
    }
  }
}
