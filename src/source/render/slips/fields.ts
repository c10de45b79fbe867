import {
  ANNOTATION,
  annotationOf,
  type ApplicationSource,
  applyMergePatch,
  checkSource,
  fieldName,
  hasMultipleSources,
  isObject,
  type Json,
  type JsonObject,
  normalizeUrl,
  own,
  type Path,
  type StrayField,
  strayFields,
  stringifyJson,
  TercetError,
  tryParseJson,
  valueAt,
} from "../../../model/index.ts";
import type { RenderRequest } from "../../types.ts";

/** A field that is ignored, and was meant to decide what is read or deleted. */
export interface IgnoredField {
  readonly message: string;
  /** Where in the source its value belongs. Absent where no render of this source can show what it would change. */
  readonly fix?: { readonly at: Path; readonly value: Json };
}

const TOOL_BLOCK = /^(?:directory|helm|kustomize)$/;
const CHOOSES_FILES = /^(?:repoURL|targetRevision|tagPrefix|path|chart|ref|plugin)$/;

/** Fields outside a source that decide what is deleted, with the values for which they do. */
const DECIDES_DELETION: Readonly<Record<string, RegExp>> = {
  spec: /./,
  "spec.source": /./,
  "spec.sources": /./,
  "spec.destination.namespace": /./,
  "spec.syncPolicy": /(?:prune|delete)\W*(?:false|confirm)/i,
  "spec.syncPolicy.syncOptions": /(?:prune|delete)\W*(?:false|confirm)/i,
  "spec.syncPolicy.automated.enabled": /false/,
};

/** Splits a path within a source into the source's position and the rest. */
function withinSource([root, field, ...rest]: Path): { index: number; rest: Path } | undefined {
  if (root !== "spec" || rest.length === 0) return undefined;
  if (field === "source") return { index: 0, rest };
  return field === "sources" ? { index: Number(rest[0]), rest: rest.slice(1) } : undefined;
}

function ignoredFieldOf({ meant, value }: StrayField, message: string, isOfThisSource: boolean): IgnoredField[] {
  const at = withinSource(meant)?.rest ?? [];
  const field = String(at[0]);
  if (TOOL_BLOCK.test(field)) return isOfThisSource ? [{ message, fix: { at, value } }] : [];
  const decides = CHOOSES_FILES.test(field) || DECIDES_DELETION[fieldName(meant)]?.test(stringifyJson(value));
  return decides ? [{ message }] : [];
}

/** Argo CD's CRD drops an unknown field, so that only the record of the last apply still shows it. */
function droppedFields(
  application: RenderRequest["application"],
  spec: object,
  present: readonly StrayField[],
): StrayField[] {
  const record = annotationOf(application, ANNOTATION.lastApplied);
  if (!record) return [];
  const applied = own(tryParseJson(record), "spec");
  const seen = new Set(present.map(({ path }) => fieldName(path)));
  return strayFields({ spec: applied }).filter(
    ({ path, meant }) => !seen.has(fieldName(path)) && valueAt({ spec }, ...meant) === undefined,
  );
}

function shadowedSource({ spec }: RenderRequest["application"]): IgnoredField[] {
  const placeOf = ({ repoURL, path, chart }: ApplicationSource): string => `${normalizeUrl(repoURL)} ${chart || path}`;
  if (!spec.source || !hasMultipleSources(spec) || spec.sources?.map(placeOf).includes(placeOf(spec.source))) return [];
  return [{ message: "spec.source is not read, because spec.sources is set. Move it there, or remove it." }];
}

/** What the Application misspells or misplaces for one of its sources. The first source also gets those outside any source. */
export function ignoredInSpec({ application, sources }: RenderRequest, source: ApplicationSource): IgnoredField[] {
  const isMultiple = hasMultipleSources(application.spec) || sources.length > 1;
  const spec = { ...application.spec, source: undefined, ...(isMultiple ? { sources } : { source }) };
  const present = strayFields({ spec } as Json);
  const strays = [...present, ...droppedFields(application, spec, present)];
  const isFirst = source === sources.find(({ path, chart }) => path || chart);
  const ignored = strays.flatMap((stray) => {
    const [written, meant] = [fieldName(stray.path), fieldName(stray.meant)];
    const message = present.includes(stray)
      ? `${written} is ignored. Write it as ${meant}, or remove it.`
      : `${written} was dropped when the Application was applied. Write it as ${meant}, or remove it, and apply again.`;
    const owner = withinSource(stray.path);
    return ignoredFieldOf(stray, message, !owner || sources[owner.index] === source);
  });
  return isFirst ? [...ignored, ...shadowedSource(application)] : ignored.filter(({ fix }) => fix);
}

/** The same for an .argocd-source file. */
export const ignoredInOverride = (override: JsonObject, file: string): IgnoredField[] =>
  strayFields({ spec: { source: override } }).flatMap((stray) => {
    const meant = withinSource(stray.meant)?.rest;
    const cure = meant ? `Write it as ${fieldName(meant)}` : "Put the source's fields at the top";
    return ignoredFieldOf(stray, `${file}: ${fieldName(stray.path.slice(2))} is ignored. ${cure}, or remove it.`, true);
  });

function withValue(target: Json | undefined, [step, ...rest]: Path, value: Json): Json {
  if (step === undefined) return applyMergePatch(target, value);
  if (typeof step === "string")
    return { ...(isObject(target) ? target : {}), [step]: withValue(own(target, step), rest, value) };
  const items = Array.isArray(target) ? [...target] : [];
  items[step] = withValue(items[step], rest, value);
  return items;
}

/** The source as it was meant. Throws where that cannot be told. */
export function corrected(source: ApplicationSource, ignored: readonly IgnoredField[]): ApplicationSource {
  const fixes = ignored.flatMap(({ fix }) => fix ?? []);
  for (const { at, value } of fixes) {
    if (strayFields({ spec: { source: withValue({}, at, value) } }).length > 0)
      throw new TercetError(`${fieldName(at)} holds further unknown fields.`);
  }
  const patched = fixes.reduce((target, { at, value }) => withValue(target, at, value), source as Json);
  return checkSource(patched as object, "The source");
}
