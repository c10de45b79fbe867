// A file names the key services that sops is to call, and whoever commits it chooses them. So sops gets a file's
// metadata only as it is written anew here, with the services that the project may use. The MAC does not cover it.
import {
  isObject,
  type Json,
  type JsonObject,
  type Limits,
  objectsAt,
  own,
  parseYaml,
  stringifyJson,
  TercetError,
} from "../../model/index.ts";
import { type EncryptedPart, INI_METADATA } from "./file.ts";

/** Whether a service may be asked, given the addresses that the file has for it. */
export type ServiceRule = (service: string, addresses: readonly string[]) => boolean;

const SETTING = /^(?:lastmodified|mac|version|shamir_threshold|mac_only_encrypted|(?:un)?encrypted_\w+)$/;
const FLAT_KEY = /^(?:key_groups__list_\d+__map_)?([a-z_]+?)__list_\d+__map_(\w+)$/;
const ADDRESS = /address|url/i;
const YAML_BLOCK = /^sops:.*(?:\n(?:[ \t].*)?(?=\n|$))*/m;
const JSON_TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|[{}[\]]/g;

/** Go finds a field under any casing. */
const isMetadataKey = (key: string): boolean => key.toUpperCase() === "SOPS";

const addressesIn = (entries: readonly (readonly [string, unknown])[]): string[] =>
  entries.flatMap(([field, value]) => (ADDRESS.test(field) ? String(value) : []));

function nested(metadata: Json | undefined, permits: ServiceRule): JsonObject {
  const kept = Object.entries(isObject(metadata) ? metadata : {}).flatMap(([key, value]): [string, Json][] => {
    if (SETTING.test(key)) return [[key, value ?? null]];
    const entries = objectsAt(metadata, key);
    if (entries.length === 0) return [];
    if (key === "key_groups") return [[key, entries.map((group) => nested(group, permits))]];
    return permits(key, addressesIn(entries.flatMap((entry) => Object.entries(entry)))) ? [[key, entries]] : [];
  });
  return Object.fromEntries(kept);
}

function flat(entries: readonly (readonly [string, string])[], permits: ServiceRule): (readonly [string, string])[] {
  const serviceOf = (key: string): string | undefined => FLAT_KEY.exec(key)?.[1];
  const permitted = [...new Set(entries.flatMap(([key]) => serviceOf(key) ?? []))].filter((service) =>
    permits(service, addressesIn(entries.filter(([key]) => serviceOf(key) === service))),
  );
  return entries.filter(([key]) => SETTING.test(key) || permitted.includes(serviceOf(key) ?? ""));
}

const pairs = (text: string, pattern: RegExp): (readonly [string, string])[] =>
  [...text.matchAll(pattern)].map(([, key = "", value = ""]) => [key, value]);

/** The MAC depends on the order of the members, which parsing would lose. */
function replacedInJson(text: string, metadata: string): string {
  let [result, copied, depth, start, key] = ["", 0, 0, 0, ""];
  for (const { 0: token, index } of text.matchAll(JSON_TOKEN)) {
    if (token.startsWith('"')) key = depth === 1 ? (JSON.parse(token) as string) : key;
    else if (token === "{" || token === "[") start = ++depth === 2 ? index : start;
    else if (--depth === 1 && isMetadataKey(key)) {
      result += text.slice(copied, start) + metadata;
      copied = index + 1;
    }
  }
  return result + text.slice(copied);
}

/** A part as sops is to read it. */
export function withPermittedServices(
  { format, texts, documents }: EncryptedPart,
  permits: ServiceRule,
  name: string,
  limits: Limits,
): string {
  const [text = ""] = texts;
  const rewritten = (): TercetError =>
    new TercetError(`${name}: its sops metadata is not as sops writes it. Encrypt the file again.`);
  if (format === "dotenv") {
    const kept = flat(pairs(text, /^sops_(\w+)=(.*)/gm), permits).map(([key, value]) => `sops_${key}=${value}`);
    return `${[...text.split("\n").filter((line) => !/^\s*sops_/i.test(line)), ...kept].join("\n")}\n`;
  }
  if (format === "ini") {
    const at = text.search(INI_METADATA);
    if (/^\s*\[\s*sops\s*\]/im.test(text.slice(0, at))) throw rewritten();
    const kept = flat(pairs(text.slice(at), /^(\w+) *= *("""[^"]*"""|[^"`\\\n]*$)/gm), permits);
    return `${text.slice(0, at)}[sops]\n${kept.map(([key, value]) => `${key} = ${value}\n`).join("")}`;
  }
  const metadata = stringifyJson(nested(own(documents[0], "sops"), permits));
  if (format !== "yaml") return replacedInJson(text, metadata);
  const rewrite = (document: string): string => {
    const rest = document.replace(YAML_BLOCK, "");
    if (Object.keys(parseYaml(rest, name, limits) ?? {}).some(isMetadataKey)) throw rewritten();
    return `${rest}\nsops: ${metadata}\n`;
  };
  return texts.map(rewrite).join("---\n");
}
