import {
  type Application,
  type ApplicationSet,
  ARGO_API_VERSION,
  applyMergePatch,
  automationOf,
  FINALIZER,
  isObject,
  type Json,
  type JsonObject,
  type Limits,
  own,
  parseYamlDocuments,
  rolloutSteps,
  setOwn,
  specToStore,
  stringAt,
  stringsAt,
  TercetError,
  valueAt,
} from "../model/index.ts";
import type { Renderer } from "./renderer.ts";

const isBlank = (value: Json | undefined): boolean => !value || (Array.isArray(value) && value.length === 0);

/** A generator's template over the set's: maps merge, lists and Helm's values replace, and what is empty falls back. */
export function layered(top: JsonObject, base: JsonObject): JsonObject {
  const result = { ...base };
  for (const [key, value] of Object.entries(top)) {
    const below = own(base, key);
    if (isObject(value) && isObject(below) && key !== "valuesObject") setOwn(result, key, layered(value, below));
    else if (value !== undefined && (!isBlank(value) || below === undefined)) setOwn(result, key, value);
  }
  return result;
}

/** A merge patch, but for the finalizers, which are added to. It cannot change the project. */
function patched(draft: JsonObject, text: string, limits: Limits): JsonObject {
  const patch = parseYamlDocuments(text, "spec.templatePatch, as rendered", limits)[0]?.value ?? {};
  if (!isObject(patch)) throw new TercetError("spec.templatePatch must render to a map, with metadata or spec.");
  const added = valueAt(patch, "metadata", "finalizers");
  const finalizers = Array.isArray(added)
    ? [...new Set([...added, ...stringsAt(draft, "metadata", "finalizers")])]
    : undefined;
  const result = applyMergePatch(draft, patch);
  for (const key of ["metadata", "spec"]) {
    if (!isObject(own(result, key))) throw new TercetError(`spec.templatePatch: ${key} must be a map.`);
  }
  const project = valueAt(draft, "spec", "project") ?? null;
  return applyMergePatch(result, { metadata: { finalizers }, spec: { project } }) as JsonObject;
}

function textsAt<T>(draft: JsonObject, key: "labels" | "annotations" | "finalizers"): T | undefined {
  const value = valueAt(draft, "metadata", key);
  if (value === undefined) return undefined;
  if (typeof value !== "object" || value === null || Array.isArray(value) !== (key === "finalizers"))
    throw new TercetError(`metadata.${key} must be a ${key === "finalizers" ? "list" : "map"}.`);
  const [wrong] = Object.entries(value).find(([, item]) => typeof item !== "string") ?? [];
  if (wrong !== undefined) throw new TercetError(`metadata.${key}["${wrong}"] must be a string. Put it in quotes.`);
  return Object.keys(value).length > 0 ? (value as T) : undefined;
}

/** Rights are checked by the project as it is written, so no key may render to `spec` or `project` and replace it. */
function withFixedKeys({ metadata = {}, spec }: JsonObject): JsonObject {
  const fields = Object.entries(isObject(spec) ? spec : {}).filter(([key]) => !key.includes("{{"));
  return { metadata, spec: Object.fromEntries(fields) };
}

export interface RenderedApplication {
  readonly application: Application;
  readonly prunes: boolean;
}

/** One Application, from a template and one set of parameters. */
export function renderApplication(
  { set, renderer, limits }: { set: ApplicationSet; renderer: Renderer; limits: Limits },
  written: JsonObject,
  parameters: JsonObject,
): RenderedApplication {
  const { templatePatch, syncPolicy } = set.spec;
  const template = withFixedKeys(written);
  // Argo CD neither renders nor adds a finalizer for an empty element, which some use to make one plain Application.
  const isEmpty = Object.keys(parameters).length === 0;
  let draft = (isEmpty ? template : renderer.value(template, parameters, ["spec", "template"])) as JsonObject;
  if (!isEmpty && !syncPolicy?.preserveResourcesOnDeletion && isBlank(valueAt(draft, "metadata", "finalizers")))
    draft = applyMergePatch(draft, { metadata: { finalizers: [FINALIZER.resources] } }) as JsonObject;
  if (templatePatch)
    draft = patched(draft, renderer.text(templatePatch, parameters, ["spec", "templatePatch"]), limits);

  const spec = specToStore(draft.spec ?? {});
  const prunes = Boolean(automationOf(spec)?.prune);
  const automated = spec.syncPolicy?.automated;
  // The set asks for the syncs itself.
  if (automated && rolloutSteps(set).length > 0) automated.enabled = false;
  const metadata: Application["metadata"] = {
    name: stringAt(draft, "metadata", "name") ?? "",
    namespace: set.metadata.namespace,
    labels: textsAt(draft, "labels"),
    annotations: textsAt(draft, "annotations"),
    finalizers: textsAt(draft, "finalizers"),
  };
  return { application: { apiVersion: ARGO_API_VERSION, kind: "Application", metadata, spec }, prunes };
}

/** For the CRD of Argo CD 2, which drops `automated.enabled`, and so would turn automation on. */
export function withoutDisabledAutomation(application: Application): Application {
  const { automated, ...syncPolicy } = application.spec.syncPolicy ?? {};
  return automated?.enabled === false ? { ...application, spec: { ...application.spec, syncPolicy } } : application;
}
