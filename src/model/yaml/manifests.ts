import { isObject, type Json, type JsonObject, objectsAt, own, type Path, valueAt } from "../json/json.ts";
import type { KubeObject } from "../kubernetes/object.ts";
import { DEFAULT_LIMITS, type Limits } from "../limits.ts";
import type { AliasBudget } from "./expand.ts";
import { countLines, FileError } from "./fault.ts";
import { lineFinder, type LineOf } from "./locate.ts";
import { eachDocument } from "./parse.ts";
import { contentStart, type Section } from "./split.ts";

interface Manifest {
  readonly object: KubeObject;
  /** Takes a path from the object's root. */
  readonly lineOf: LineOf;
}

const OR_EXCLUDE = "If the file is not a manifest, leave it out with directory.exclude.";
const NO_KIND = 'this looks like a manifest, but it has no "kind". Add it.';

const isName = (value: Json | undefined): value is string => typeof value === "string" && value !== "";
const hasName = (object: JsonObject): boolean =>
  ["name", "generateName"].some((key) => isName(valueAt(object, "metadata", key)));

/** How many of a manifest's three keys a value has, in any case. */
const manifestKeys = (value: Json): number =>
  isObject(value) ? Object.keys(value).filter((key) => /^(?:apiVersion|kind|metadata)$/i.test(key)).length : 0;

/** Why a document without a kind cannot be skipped: it was meant as a manifest, whose object would be pruned. */
function whyNotSkipped(value: Json, text: string): [what: string, orElse?: string] | undefined {
  const isGarbled = typeof value === "string" || /^\s*\/[/*]/.test(text);
  if (isGarbled && /apiVersion["']?\s*:/.test(text)) {
    return [
      'this manifest does not read as a map. Remove any "//" comment or text above it, and put a space after ":".',
    ];
  }
  if (Array.isArray(value)) {
    if (!value.some((item) => manifestKeys(item) === 3)) return undefined;
    return ['this is a bare list of manifests. Separate them with "---", or use "kind: List".', OR_EXCLUDE];
  }
  if (typeof value === "string" && value.startsWith("version https://git-lfs.")) {
    return ["this is a Git LFS pointer. Set enableLfs in the repository's Secret, or commit the file without LFS."];
  }
  const meant = own(value, "apiVersion") !== undefined || own(value, "metadata") !== undefined;
  const holdsManifests = objectsAt(value, "items").some((item) => manifestKeys(item) === 3);
  return meant || holdsManifests || manifestKeys(value) > 1 ? [NO_KIND, OR_EXCLUDE] : undefined;
}

/** Without a `---` between two manifests, the second one's keys would replace the first one's in silence. */
function refuseJoinedManifests({ text, firstLine }: Section, name: string): void {
  const start = contentStart(text) ?? 0;
  const indent = start - text.lastIndexOf("\n", start) - 1;
  const keys = new RegExp(`(?:^|\\n) {${indent}}["']?(apiVersion|kind|metadata)["']? *:`, "g");
  const seen = new Set<string | undefined>();
  const repeats = [...text.matchAll(keys)].filter(([, key]) => seen.has(key) || !seen.add(key));
  const [first] = repeats;
  if (!first || !["kind", "metadata"].every((wanted) => repeats.some(([, key]) => key === wanted))) return;
  const what = 'a second manifest starts here, and would replace the one above it. Put a "---" line between them.';
  throw new FileError(name, firstLine + countLines(text, first.index + 1), what);
}

function metadataFault(metadata: Json | undefined): [Path, string] | undefined {
  for (const key of ["name", "generateName", "namespace"]) {
    if (typeof (own(metadata, key) ?? "") !== "string") return [[key], `metadata.${key} is not a string. Quote it.`];
  }
  for (const key of ["labels", "annotations"]) {
    const map = own(metadata, key) ?? {};
    if (!isObject(map)) return [[key], `metadata.${key} is not a map. Write one "key: value" on each line.`];
    const wrong = Object.keys(map).find((entry) => typeof (map[entry] ?? "") !== "string");
    if (wrong !== undefined) return [[key, wrong], `a value in metadata.${key} is not a string. Put it in quotes.`];
  }
  return undefined;
}

/** A custom resource may have `items`, or a kind that ends in List, and still be one object. */
function isList(object: JsonObject, kind: string): boolean {
  if (kind === "List" || objectsAt(object, "items").some((item) => manifestKeys(item) === 3)) return true;
  return kind.endsWith("List") && !hasName(object);
}

function manifestsOf(object: Json, path: Path, name: string, lineOf: LineOf): Manifest[] {
  const fault = (what: string, ...field: Path): FileError => new FileError(name, lineOf([...path, ...field]), what);
  const maybeNoManifest = (what: string, field: string): FileError =>
    new FileError(name, lineOf([...path, field]), what, OR_EXCLUDE);
  if (!isObject(object)) throw fault("this item of a list is not a manifest. Remove it.");
  const { apiVersion, kind, items } = object;
  if (!isName(kind)) throw maybeNoManifest(kind == null ? NO_KIND : `"kind" is not a kind's name.`, "kind");

  if (isList(object, kind)) {
    if (items !== null && !Array.isArray(items)) throw fault('this list has no list of "items". Add it.', "items");
    return (items ?? []).flatMap((item, index) => {
      // The API server leaves the type out of the items of a ConfigMapList and its like.
      const untyped = kind !== "List" && isObject(item) && !item.kind && !item.apiVersion;
      const typed = untyped ? { ...item, apiVersion, kind: kind.replace(/List$/, "") } : item;
      return typed === null ? [] : manifestsOf(typed, [...path, "items", index], name, lineOf);
    });
  }

  if (!isName(apiVersion)) throw maybeNoManifest('this manifest needs "apiVersion", as a string.', "apiVersion");
  const [field, what] = metadataFault(object.metadata) ?? [];
  if (field && what) throw fault(what, "metadata", ...field);
  if (!hasName(object)) throw maybeNoManifest("this manifest has no metadata.name. Add it.", "metadata");
  return [{ object: object as KubeObject, lineOf: (field) => lineOf([...path, ...field]) }];
}

export function* eachManifest(
  content: Uint8Array | string,
  name: string,
  limits: Limits,
  aliasBudget?: AliasBudget,
): Generator<Manifest> {
  for (const { value, section } of eachDocument(content, name, limits, aliasBudget)) {
    const lineOf = lineFinder(section);
    if (own(value, "kind") !== undefined) {
      refuseJoinedManifests(section, name);
      yield* manifestsOf(value, [], name, lineOf);
      continue;
    }
    const reason = whyNotSkipped(value, section.text);
    if (reason) throw new FileError(name, lineOf([]), ...reason);
  }
}

export const locateManifests = (...input: Parameters<typeof eachManifest>): Manifest[] => [...eachManifest(...input)];

/**
 * The objects in a YAML or JSON file, with lists flattened. Documents that are plainly not manifests are skipped.
 * A broken manifest is an error, since skipping it would prune its object.
 */
export const readManifests = (
  content: Uint8Array | string,
  name: string,
  limits: Limits = DEFAULT_LIMITS,
  aliasBudget?: AliasBudget,
): { object: KubeObject; line: number }[] =>
  locateManifests(content, name, limits, aliasBudget).map(({ object, lineOf }) => ({ object, line: lineOf([]) }));
