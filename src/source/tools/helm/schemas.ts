import { pathToFileURL } from "node:url";
import {
  isObject,
  type Json,
  jsonExcess,
  type JsonObject,
  messageOf,
  missingFileMessage,
  overLimit,
  stringAt,
  stringifyJson,
  TercetError,
  tryParseJson,
} from "../../../model/index.ts";
import { type ArchiveEntry, readArchive, type Unpacked, writeArchive } from "../../archive.ts";
import { shown } from "../../fetch/registry/http.ts";
import type { Job } from "../../render/job.ts";
import { checkDepth, pathIn, SUBCHART_ARCHIVE } from "./survey.ts";

const SCHEMA_FILE = /(?:^|\/)values\.schema\.json$/;
const REFERENCES = ["$ref", "$dynamicRef", "$recursiveRef", "$schema"];
/** Where Helm takes a chart's schema to lie, so that a relative reference is a path from the file system's root. */
const OWN_URL = "file:///values.schema.json";
/** Helm has these drafts built in. */
const DRAFT = /^https?:\/\/json-schema\.org\/(?:draft-0[467]\/|draft\/20(?:19-09|20-12)\/)?schema(?:#|$)/;
const MOST_DOCUMENTS = 200;
const OR_SKIP = "or set helm.skipSchemaValidation";

const withoutFragment = (url: string): string => url.replace(/#.*/s, "");
const resolved = (reference: string, base: string): string | undefined =>
  URL.canParse(reference, base) ? new URL(reference, base).href : undefined;

/** Every object in a schema, with the URL from which its references start. */
function* objectsIn(value: Json | undefined, outer: string): Generator<[JsonObject, string]> {
  const id = stringAt(value, "$id") ?? stringAt(value, "id");
  const base = withoutFragment((id && resolved(id, outer)) || outer);
  if (isObject(value)) yield [value, base];
  if (typeof value === "object" && value) for (const child of Object.values(value)) yield* objectsIn(child, base);
}

/**
 * Helm loads whatever a schema refers to, from any address and any file. So each document is fetched here, under the
 * rules for addresses and sizes, and the reference is pointed at a copy in the scratch.
 */
class SchemaCopier {
  readonly #job: Job;
  readonly #unpacked: Unpacked = { bytes: 0, entries: 0 };
  readonly #fetched = new Map<string, string>();
  #documents = 0;

  constructor(job: Job) {
    this.#job = job;
  }

  /** What must replace a schema or a packed chart. Nothing if it can stay. */
  async file(name: string, content: Buffer, depth = 0): Promise<Buffer | undefined> {
    if (SCHEMA_FILE.test(name)) {
      const schema = this.#parse(name, content);
      return (await this.#redirect(schema, name, OWN_URL)) ? Buffer.from(stringifyJson(schema)) : undefined;
    }
    if (!SUBCHART_ARCHIVE.test(name)) return undefined;
    checkDepth(name, depth);
    const { limits } = this.#job;
    const replaced: (Buffer | undefined)[] = [];
    for await (const entry of readArchive(content, name, limits, this.#unpacked))
      replaced.push(
        entry.type === "file" ? await this.file(pathIn(name, entry.path), entry.content, depth + 1) : undefined,
      );
    if (!replaced.some(Boolean)) return undefined;
    const entries: ArchiveEntry[] = [];
    for await (const entry of readArchive(content, name, limits))
      entries.push({ ...entry, content: replaced[entries.length] ?? entry.content });
    return writeArchive(entries.filter(({ type }) => type === "file"));
  }

  #parse(name: string, content: Buffer): Json {
    const { limits } = this.#job;
    const text = content.toString().trim() || "{}";
    const excess = jsonExcess(text, limits);
    if (excess) throw overLimit(`${name}: the schema`, limits, excess);
    const schema = tryParseJson(text);
    if (schema === undefined) throw new TercetError(`${name} is not valid JSON. Fix it, ${OR_SKIP}.`);
    return schema;
  }

  /** Changes the references in place, and says whether there were any. */
  async #redirect(schema: Json, name: string, url: string): Promise<boolean> {
    const objects = [...objectsIn(schema, url)];
    // The outermost object that has a URL is the one that it names.
    const parts = new Map(objects.toReversed().map(([object, base]) => [base, object]));
    if (isObject(schema)) parts.set(url, schema);
    const copies = new Map<string, string>();
    let changed = false;
    for (const [object, base] of objects) {
      for (const key of REFERENCES) {
        const reference = stringAt(object, key);
        if (!reference || reference.startsWith("#") || DRAFT.test(reference)) continue;
        const target = resolved(reference, base) ?? "";
        const address = withoutFragment(target);
        if (!parts.has(address) && target.startsWith("urn:") && reference.startsWith("urn:")) continue;
        if (!parts.has(address) && !/^https?:/.test(address)) {
          throw new TercetError(
            `${name} refers to "${shown(reference)}", which Helm may read from outside the chart. Inline it, ${OR_SKIP}.`,
          );
        }
        if (parts.has(address) && !copies.has(address)) copies.set(address, this.#newPath(name));
        const path = copies.get(address) ?? this.#fetched.get(address) ?? (await this.#fetch(address));
        object[key] = pathToFileURL((await this.#job.scratch()).path(path)).href + target.slice(address.length);
        changed = true;
      }
    }
    for (const [address, path] of copies) {
      const part = { $schema: stringAt(schema, "$schema"), ...parts.get(address) };
      await (await this.#job.scratch()).write(path, stringifyJson(part));
    }
    return changed;
  }

  #newPath(name: string): string {
    if (++this.#documents > MOST_DOCUMENTS)
      throw new TercetError(`The chart's schemas refer to over ${MOST_DOCUMENTS} documents. Inline them, ${OR_SKIP}.`);
    const path = `schemas/${this.#documents}.schema.json`;
    this.#job.shownAs.set(`file://${path}`, name);
    return path;
  }

  async #fetch(url: string): Promise<string> {
    const name = shown(url);
    const path = this.#newPath(name);
    this.#fetched.set(url, path);
    try {
      const schema = this.#parse(name, await this.#job.remoteFile(url));
      await this.#redirect(schema, name, url);
      await (await this.#job.scratch()).write(path, stringifyJson(schema));
    } catch (error) {
      if (!(error instanceof TercetError)) throw error;
      // Helm may never need it, as in a subchart that is switched off. If it does, its message gets the cause.
      this.#job.shownAs.set(missingFileMessage(path), messageOf(error));
    }
    return path;
  }
}

/** Leaves the charts in these folders of the scratch with no schema that leads out of it. Nothing may be added later. */
export async function confineSchemas(job: Job, folders: readonly string[]): Promise<void> {
  const [scratch, copier] = [await job.scratch(), new SchemaCopier(job)];
  const isWanted = (name: string): boolean =>
    (SCHEMA_FILE.test(name) || SUBCHART_ARCHIVE.test(name)) && folders.some((folder) => name.startsWith(`${folder}/`));
  for await (const { name, content } of scratch.contents(isWanted)) {
    const replaced = await copier.file(name, content);
    if (replaced) await scratch.write(name, replaced);
  }
}
