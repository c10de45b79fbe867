import {
  attempt,
  isObject,
  type Json,
  type Limits,
  own,
  parseYamlDocuments,
  secretValuesOf,
  stringAt,
  valueAt,
} from "../../model/index.ts";
import { CIPHERTEXT, type EncryptedPart } from "./file.ts";

/** The scalars of parsed data. With `encrypted`, only those that are ciphertext there. */
export function scalarsOf(value: Json | undefined, encrypted?: Json): string[] {
  if (value === undefined || value === null || typeof value === "boolean") return [];
  if (typeof value !== "object") return encrypted === value ? [] : [String(value)];
  // A list may hold encrypted comments, which shift its items.
  const isWhole = encrypted === undefined || typeof encrypted === "string";
  if (Array.isArray(value)) {
    const items = Array.isArray(encrypted) ? encrypted.filter((item) => !isComment(item)) : [];
    return value.flatMap((item, index) => scalarsOf(item, isWhole ? undefined : items[index]));
  }
  return Object.entries(value).flatMap(([key, item]) => scalarsOf(item, isWhole ? undefined : own(encrypted, key)));
}

const isComment = (item: Json): boolean => typeof item === "string" && item.endsWith(",type:comment]");

/** What names an object is shown everywhere, even if it was encrypted with the rest. */
function valuesOfDocument(document: Json, encrypted: Json | undefined): string[] {
  if (!isObject(document) || !stringAt(document, "apiVersion") || !stringAt(document, "kind"))
    return scalarsOf(document, encrypted);
  const { apiVersion: _version, kind, metadata, items, ...rest } = document;
  const annotations = Object.entries(own(metadata, "annotations") ?? {}).filter(
    ([name]) => !/^(?:argocd\.argoproj\.io|helm\.sh|kustomize\.config\.k8s\.io)\//.test(name),
  );
  const labels = kind === "Secret" ? undefined : own(metadata, "labels");
  const shown = { annotations: Object.fromEntries(annotations) as Json, labels };
  return [
    ...scalarsOf(shown, own(encrypted, "metadata")),
    ...(kind === "Secret" ? secretValuesOf(document) : scalarsOf(rest, encrypted)),
    ...[items ?? []].flat().flatMap((item, index) => valuesOfDocument(item, valueAt(encrypted, "items", index))),
  ];
}

const assignments = (text: string): string[][] =>
  [...text.matchAll(/^([^#;=\n]+)=(.*)$/gm)].map(([, key = "", value = ""]) => [key.trim(), value.trim()]);

/** The values that were encrypted. */
export function decryptedValues({ format, texts, documents }: EncryptedPart, plain: Buffer, limits: Limits): string[] {
  const text = plain.toString();
  if (format === "dotenv" || format === "ini") {
    const hidden = new Set(
      assignments(texts.join()).flatMap(([key, value]) => (value?.startsWith(CIPHERTEXT) ? key : [])),
    );
    const values = assignments(text).flatMap(([key, value = ""]) => (hidden.has(key) ? value : []));
    // The lines of an INI file's long value are not assignments.
    const long = [...text.matchAll(/"""([^]*?)"""/g)].map(([, value = ""]) => value);
    return [...values, ...values.map((value) => value.replace(/^(["'`])(.*)\1$/, "$2")), ...long];
  }
  const parsed = attempt(() => parseYamlDocuments(text, "", limits).map(({ value }) => value)) ?? [];
  if (format !== "binary" && parsed.length > 0)
    return parsed.flatMap((document, index) => valuesOfDocument(document, documents[index]));
  const inside = parsed.filter(isObject).flatMap((document) => valuesOfDocument(document, undefined));
  return inside.length > 0 ? inside : [text, ...assignments(text).map(([, value = ""]) => value)];
}
