import {
  ANNOTATION,
  canonicalJson,
  fromSettings,
  inlineStanding,
  inlineValuesOf,
  isCrd,
  isIdentity,
  isInlinePath,
  isMarked,
  isObject,
  isSecret,
  type Json,
  keyId,
  keyOf,
  type KubeObject,
  mapInlineValues,
  mapMembers,
  mapRecord,
  markedValues,
  maskNumbering,
  maskText,
  maskUrls,
  type Path,
  replaceQuotedBody,
  scrubber,
  secretFinder,
  secretValuesOf,
  setting,
  type Settings,
  type StatusCause,
} from "../model/index.ts";
import { lastAppliedOf } from "./prepare.ts";

const sensitiveAnnotations = fromSettings(({ data }) => setting(data, "resource.sensitive.mask.annotations"));

/**
 * Hides what is secret in one object, in all its versions: a Secret's values, the password of a URL, decrypted values,
 * and an Application's secret inline values. Equal values get equal masks, so a change stays visible.
 */
export interface Mask {
  /** A value that stands at a path of the object, or (with an empty path) the object itself. */
  value(path: Path, value: Json): Json;
  /** The name of a field. A list's item is named by its key, or in a set by its value. */
  label(text: string): string;
  /** Text from elsewhere, such as a log. */
  text(text: string): string;
  /** The server's objection to a write. */
  error(message: string, causes: readonly StatusCause[]): string;
}

const withRecords = (objects: readonly KubeObject[]): Json[] =>
  objects.flatMap((object) => [object, lastAppliedOf(object, undefined) ?? null]);

const isAnnotation = (path: Path): boolean => path.length === 3 && path[0] === "metadata" && path[1] === "annotations";

function lazily<T>(compute: () => T): () => T {
  let known: { value: T } | undefined;
  return () => (known ??= { value: compute() }).value;
}

/** Whether a part of a Secret is hidden whole. */
function isSensitive(path: Path, value: Json, settings: Settings, scrub: (text: string) => string): boolean {
  if (path[0] === "data" || path[0] === "stringData") return path.length > 1 || !isObject(value);
  if (path[0] !== "metadata")
    return path.length > 0 && !["apiVersion", "kind", "type", "immutable"].includes(String(path[0]));
  if (!isAnnotation(path) || typeof value !== "string") return false;
  const name = String(path[2]);
  // Other tools keep copies of the whole manifest in annotations too.
  const isCopy = name === ANNOTATION.lastApplied || /"(?:data|stringData)"\s*:/.test(value);
  return (
    isCopy ||
    // It has short hashes of the text around the values that a chart made up.
    name === ANNOTATION.generated ||
    sensitiveAnnotations(settings).includes(name) ||
    (name !== ANNOTATION.trackingId && scrub(value) !== value)
  );
}

/** The inline values that these versions of an Application or a set keep secret, as text. */
function inlineSecretsOf(versions: readonly KubeObject[]): Set<string> {
  const standing = inlineStanding(versions);
  const secrets = inlineValuesOf(withRecords(versions)).filter(
    ({ value, place }) => standing(value, place) === "secret",
  );
  return new Set(secrets.map(({ value }) => String(value)));
}

/** Of any number of objects, each in any number of versions. */
export function decryptedIn(objects: readonly KubeObject[]): string[] {
  const byKey = new Map<string, KubeObject[]>();
  for (const object of objects.some(isMarked) ? objects : [])
    byKey.set(keyId(keyOf(object)), [...(byKey.get(keyId(keyOf(object))) ?? []), object]);
  return [...byKey.values()].flatMap(markedValues);
}

/** `decrypted` are values to hide beyond those that the objects are marked to hold. */
export function maskFor(
  versions: readonly (KubeObject | undefined)[],
  settings: Settings,
  decrypted: readonly string[] = [],
): Mask {
  const objects = versions.filter((object) => object !== undefined);
  const secrets = objects.filter((object) => isSecret(keyOf(object)));
  const inline = lazily(() => inlineSecretsOf(objects.filter((object) => keyOf(object).group === "argoproj.io")));
  const scrub = lazily(() => scrubber([...withRecords(secrets).flatMap(secretValuesOf), ...inline()]));
  const hasDecrypted = decrypted.length > 0 || objects.some(isMarked);
  const finder = lazily(() => secretFinder([...decrypted, ...decryptedIn(objects)]));
  // A mask is not valid base64, so the server refuses a masked Secret that is applied by mistake.
  const hide = maskNumbering();
  // The descriptions in a schema give made-up URLs as examples.
  const isDescription = (path: Path): boolean =>
    path.at(-1) === "description" && objects.some((object) => isCrd(keyOf(object)));

  const withoutInline = (path: Path, item: string | number | bigint): Json => {
    const change = (value: typeof item): typeof item =>
      inline().has(String(value)) ? hide("inline", String(value)) : value;
    const changed = change(item);
    const isYaml = path.at(-1) === "values" || path.at(-1) === "patch";
    return changed === item && isYaml ? mapInlineValues({ values: item }, change, "helm").values : changed;
  };
  const withoutDecrypted = (path: Path, item: string | number | bigint): typeof item => {
    if (!hasDecrypted || isIdentity(path)) return item;
    const shown = finder().replace(String(item), (found) => hide("decrypted", found));
    return shown === String(item) ? item : shown;
  };
  const value = (path: Path, item: Json): Json => {
    if (item === null) return item;
    // It has short hashes of the text around those values.
    if (isAnnotation(path) && path[2] === ANNOTATION.masked) return maskText();
    if (secrets.length > 0 && isSensitive(path, item, settings, scrub()))
      return hide(path.join("/"), canonicalJson(item));
    if (typeof item === "object")
      return mapMembers(item, (below, key) => (below === undefined ? below : value([...path, key], below as Json)));
    if (typeof item === "boolean" || isDescription(path)) return item;
    const isRecord = typeof item === "string" && isAnnotation(path) && (inline().size > 0 || hasDecrypted);
    const shown = isRecord
      ? mapRecord(item, (record) => value([], record))
      : inline().size > 0 && isInlinePath(path)
        ? withoutInline(path, item)
        : item;
    if (typeof shown === "object" || typeof shown === "boolean") return shown;
    return withoutDecrypted(path, typeof shown === "string" ? maskUrls(shown, (secret) => hide("url", secret)) : shown);
  };

  const text = (message: string): string =>
    maskUrls(scrub()(hasDecrypted ? finder().replace(message, () => maskText()) : message));
  const error = (message: string, causes: readonly StatusCause[]): string => {
    if (secrets.length === 0 && !hasDecrypted) return text(message);
    const parts = causes.length ? causes.map(({ field, message: text }) => `${field}: ${text}`) : [message];
    return text(parts.map((part) => replaceQuotedBody(part, maskText())).join("; "));
  };
  return { value, label: (name) => String(withoutDecrypted([], name)), text, error };
}
