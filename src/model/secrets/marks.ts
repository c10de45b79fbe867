// An object that holds a decrypted value says where, in the annotation tercet.dev/masked. The annotation is applied with
// it, so the live object alone tells what to mask: after a restart, without the key, and once Git has another value.
import {
  hashJson,
  isObject,
  type Json,
  jsonEqual,
  own,
  type Path,
  stringAt,
  tryParseJson,
  valueAt,
} from "../json/json.ts";
import { ANNOTATION } from "../kubernetes/names.ts";
import { annotationOf, type KubeObject, withAnnotations } from "../kubernetes/object.ts";
import type { SecretFinder, Span } from "./finder.ts";

/** A key, a list's item by its name, or one by its index in a list of that length. Others may add to a list. */
type Step = string | { readonly name: string } | readonly [index: number, length: number];

interface Mark {
  readonly at: readonly Step[];
  /** The secret parts of the text with this hash. Any other text at that place is secret as a whole. */
  readonly hash?: string;
  readonly spans?: readonly Span[];
}

const VERSION = 1;
/** All annotations together may have 256 KiB. */
const LONGEST_RECORD = 16 * 1024;

const hashOf = (text: string): string => hashJson(text).slice(0, 8);
const isScalar = (value: unknown): value is string | number | bigint =>
  typeof value === "string" || typeof value === "number" || typeof value === "bigint";

/** What names an object is shown wherever it is listed, and so is never masked. */
export const isIdentity = (path: readonly unknown[]): boolean =>
  path.length === 1
    ? path[0] === "apiVersion" || path[0] === "kind"
    : path[0] === "metadata" &&
      (["name", "namespace", "generateName", "uid"].includes(String(path[1])) || path[2] === ANNOTATION.trackingId);

/** A Secret with its values as text under `data`, however they are written. */
function opened(object: Json): Json {
  if (!isObject(object) || object.kind !== "Secret") return object;
  const { stringData, data, ...rest } = object;
  const decoded = Object.entries(isObject(data) ? data : {}).map(([key, value]) => [
    key,
    Buffer.from(isScalar(value) ? String(value) : "", "base64").toString(),
  ]);
  return { ...rest, data: { ...Object.fromEntries(decoded), ...(isObject(stringData) && stringData) } };
}

/** The object with a mark on each field that holds a secret. `varying` are the fields that change at each render. */
export function withMarks(object: KubeObject, finder: SecretFinder, varying: readonly Path[] = []): KubeObject {
  const marks: Mark[] = [];
  const sameField = (path: Path): Path => (path[0] === "stringData" ? ["data", ...path.slice(1)] : path);
  const visit = (value: Json | undefined, at: readonly Step[], path: Path): void => {
    if (isIdentity(path)) return;
    if (Array.isArray(value)) {
      for (const [index, item] of value.entries()) {
        const name = stringAt(item, "name");
        const step: Step = name && finder.spans(name).length === 0 ? { name } : [index, value.length];
        visit(item, [...at, step], [...path, index]);
      }
    } else if (isObject(value)) {
      for (const [key, item] of Object.entries(value)) visit(item, [...at, key], [...path, key]);
    } else if (isScalar(value)) {
      const text = String(value);
      const spans = finder.spans(text);
      const varies = varying.some((outer) => sameField(outer).every((step, index) => step === path[index]));
      const isWhole = varies || jsonEqual(spans, [[0, text.length]]);
      // A Secret's values are masked anyway. Only a part of one needs a mark, by which it is found in a log.
      if (spans.length === 0 || (isWhole && object.kind === "Secret" && path[0] === "data")) return;
      marks.push(isWhole ? { at } : { at, hash: hashOf(text), spans });
    }
  };
  visit(opened(object), [], []);
  if (marks.length === 0) return object;
  const coarser = [marks, marks.map(({ at }) => ({ at })), [{ at: [] }]];
  const records = coarser.map((fields) => JSON.stringify({ version: VERSION, fields }));
  return withAnnotations(object, { [ANNOTATION.masked]: records.find(({ length }) => length <= LONGEST_RECORD) ?? "" });
}

type Annotated = Parameters<typeof annotationOf>[0];

export const isMarked = (object: Annotated | undefined): boolean =>
  object !== undefined && annotationOf(object, ANNOTATION.masked) !== undefined;

/** A record that cannot be read marks the whole object. */
function marksOf(object: Annotated): Mark[] {
  if (!isMarked(object)) return [];
  const record = tryParseJson(annotationOf(object, ANNOTATION.masked));
  const fields = own(record, "version") === VERSION && own(record, "fields");
  const isMark = (field: Json): boolean => {
    const spans = own(field, "spans") ?? [];
    return Array.isArray(own(field, "at")) && Array.isArray(spans) && spans.every(Array.isArray);
  };
  return Array.isArray(fields) && fields.every(isMark) ? (fields as unknown as Mark[]) : [{ at: [] }];
}

function stepInto(value: Json | undefined, step: Step): (Json | undefined)[] {
  if (typeof step === "string") return [own(value, step)];
  if (!Array.isArray(value)) return [];
  if (Array.isArray(step)) return value.length === step[1] ? [value[step[0] as number]] : value;
  return value.filter((item) => stringAt(item, "name") === stringAt(step, "name"));
}

const textsIn = (value: Json | undefined): string[] =>
  isScalar(value) ? [String(value)] : Object.values(typeof value === "object" ? (value ?? {}) : {}).flatMap(textsIn);

function valuesAt(roots: readonly (Json | undefined)[], marks: readonly Mark[]): string[] {
  const byPlace = new Map<string, Mark[]>();
  for (const mark of marks)
    byPlace.set(JSON.stringify(mark.at), [...(byPlace.get(JSON.stringify(mark.at)) ?? []), mark]);
  return [...byPlace.values()].flatMap((same) => {
    const at = same[0]?.at ?? [];
    const texts = at.reduce((found, step) => found.flatMap((value) => stepInto(value, step)), roots).flatMap(textsIn);
    return [...new Set(texts)].flatMap((text) => {
      const hash = hashOf(text);
      return same.find((mark) => mark.hash === hash)?.spans?.map(([start, end]) => text.slice(start, end)) ?? text;
    });
  });
}

/** The secret values in these versions of one object, their last-applied copies included. A mark on one counts for all. */
export function markedValues(versions: readonly Annotated[]): string[] {
  const marks = versions.flatMap(marksOf);
  if (marks.length === 0) return [];
  const copies = versions.flatMap((each) => [
    each as Json,
    tryParseJson(annotationOf(each, ANNOTATION.lastApplied)) ?? null,
  ]);
  return valuesAt(copies.map(opened), marks);
}

/** The same for the pods, Jobs and revisions that workloads have made, which may be of a template that is long gone. */
export function markedValuesBelow(workloads: readonly KubeObject[], made: readonly KubeObject[]): string[] {
  const marks = workloads.flatMap(marksOf).flatMap((mark) => {
    const template = mark.at.lastIndexOf("template");
    return template < 0 ? [] : { ...mark, at: mark.at.slice(template + 1) };
  });
  const templates = (object: KubeObject): (Json | undefined)[] => [
    object,
    valueAt(object, "spec", "template"),
    valueAt(object, "data", "spec", "template"),
  ];
  return marks.length > 0 ? valuesAt(made.flatMap(templates), marks) : [];
}
