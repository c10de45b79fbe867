import { posix } from "node:path";
import {
  decodeText,
  isObject,
  type Json,
  type JsonObject,
  objectsAt,
  own,
  parseYamlDocuments,
  stringAt,
  stringifyJson,
  stringsAt,
  TercetError,
} from "../../../model/index.ts";
import { joinWithin } from "../../paths.ts";
import { Job } from "../../render/job.ts";
import type { Place } from "./references.ts";

/** What a KSOPS generator stands for, as fields of the kustomization that runs it. */
export type Generated = {
  readonly resources: string[];
  readonly secretGenerator: JsonObject[];
  readonly configMapGenerator: JsonObject[];
};

interface KsopsRun {
  readonly job: Job;
  /** Of the kustomization that runs the generator, from which its paths start. */
  readonly place: Place;
  /** The generator's file. */
  readonly name: string;
  /** Puts content from a file beside the kustomization, and gives its name there. */
  add(content: Buffer | string, from: string): Promise<string>;
}

const BEHAVIOR = "kustomize.config.k8s.io/behavior";
const NEEDS_HASH = "kustomize.config.k8s.io/needs-hash";

export const isKsops = ({ apiVersion, kind }: JsonObject): boolean =>
  kind === "ksops" && typeof apiVersion === "string" && apiVersion.startsWith("viaduct.ai/");

/** An entry of `secretGenerator` or `configMapGenerator`, but for its data. */
function generatorOf(object: JsonObject): JsonObject {
  const given = own(object.metadata, "annotations");
  const { [BEHAVIOR]: behavior, [NEEDS_HASH]: needsHash, ...annotations } = isObject(given) ? given : {};
  const disableNameSuffixHash = needsHash !== "true" && needsHash !== true;
  const [name, namespace, labels] = ["name", "namespace", "labels"].map((field) => own(object.metadata, field));
  const { type, immutable } = object;
  return { name, namespace, behavior, type, options: { labels, annotations, immutable, disableNameSuffixHash } };
}

function dataOf(object: JsonObject): [string, Buffer][] {
  const entries = (field: string, encoding: BufferEncoding): [string, Buffer][] =>
    Object.entries(own(object, field) ?? {}).map(([key, value]) => [key, Buffer.from(String(value ?? ""), encoding)]);
  const parts =
    object.kind === "Secret"
      ? [entries("data", "base64"), entries("stringData", "utf8")]
      : [entries("binaryData", "base64"), entries("data", "utf8")];
  return [...new Map(parts.flat())];
}

/** Only a generator's objects may merge into others, or get a hash in their names. */
const needsGenerator = (object: Json): object is JsonObject =>
  ["Secret", "ConfigMap"].includes(stringAt(object, "kind") ?? "") &&
  [BEHAVIOR, NEEDS_HASH].some((name) => own(own(own(object, "metadata"), "annotations"), name) !== undefined);

/** KSOPS reads an env file as dotenv does, where Kustomize would keep the quotes. */
const envEntries = (content: Buffer): [string, Buffer][] =>
  [...content.toString().matchAll(/^(?:export\s+)?([\w.-]+)\s*=[ \t]*(.*?)\s*$/gm)].map(([, key = "", value = ""]) => {
    const [, quote, inner = value] = /^(["'])(.*)\1$/.exec(value) ?? [];
    const unescaped = inner.replace(/\\(.)/g, (_all, next: string) => (next === "n" ? "\n" : next));
    return [key, Buffer.from(quote === '"' ? unescaped : inner)];
  });

/** Does what the KSOPS plugin would, with Kustomize's own generators. No plugin runs. */
export async function expandKsops(run: KsopsRun, plugin: JsonObject, into: Generated): Promise<void> {
  const { job, place, name } = run;
  const read = async (written: string): Promise<Buffer> => {
    const what = `${name}: the file "${written}"`;
    const path = joinWithin(place.directory, written, what);
    return job.decrypted.open(await place.files.readOne(await place.files.require(path, "file", what)), path);
  };
  if (stringsAt(plugin, "files").length + objectsAt(plugin, "secretFrom").length === 0)
    throw new TercetError(`${name}: the KSOPS generator names no file. Give it files or secretFrom.`);
  const generate = async (object: JsonObject, data: readonly [string, Buffer][]): Promise<void> => {
    const sources: string[] = [];
    for (const [key, content] of data) sources.push(`${key}=${await run.add(content, name)}`);
    const list = object.kind === "ConfigMap" ? into.configMapGenerator : into.secretGenerator;
    list.push({ ...generatorOf(object), files: sources });
  };
  for (const path of stringsAt(plugin, "files")) {
    for (const { value } of parseYamlDocuments(decodeText(await read(path), path), path, job.limits)) {
      if (needsGenerator(value)) await generate(value, dataOf(value));
      else if (value !== null) into.resources.push(await run.add(stringifyJson(value), path));
    }
  }
  for (const secret of objectsAt(plugin, "secretFrom")) {
    const data: [string, Buffer][] = [];
    for (const entry of [...stringsAt(secret, "files"), ...stringsAt(secret, "binaryFiles")]) {
      const [key = "", path] = entry.split(/=(.*)/s);
      data.push([path ? key : posix.basename(key), await read(path ?? key)]);
    }
    for (const path of stringsAt(secret, "envs")) data.push(...envEntries(await read(path)));
    await generate(secret, [...new Map(data)]);
  }
}
