import { isObject, type Json, type JsonObject } from "../../../model/index.ts";
import { SourceFiles } from "../../render/files.ts";

/** A kustomization's directory in its repository. `mount` is that repository's folder in the scratch. */
export interface Place {
  readonly files: SourceFiles;
  readonly mount: string;
  readonly directory: string;
  /** The folders of the kustomizations that led here. */
  readonly ancestors: readonly string[];
  /** Set where the resources configure plugins: the kustomization that runs those, from which their paths start. */
  readonly pluginsOf?: Place | undefined;
}

export const folderOf = ({ mount, directory }: Place): string => (directory ? `${mount}/${directory}` : mount);

/**
 * How Kustomize uses a string: a `resource` is a manifest or a base, a `plugin` configures a generator or transformer,
 * a `patch` is a file or inline text, and a `keyedFile` is `[key=]path`.
 */
export type Use = "resource" | "plugin" | "file" | "patch" | "keyedFile";
export type Fields = Readonly<Record<string, Use>>;

export const KUSTOMIZATION_FIELDS: Fields = {
  resources: "resource",
  bases: "resource",
  components: "resource",
  generators: "plugin",
  transformers: "plugin",
  validators: "plugin",
  crds: "file",
  configurations: "file",
  patchesStrategicMerge: "patch",
  "patches.path": "file",
  "patchesJson6902.path": "file",
  "replacements.path": "file",
  "openapi.path": "file",
  "configMapGenerator.files": "keyedFile",
  "configMapGenerator.envs": "file",
  "configMapGenerator.env": "file",
  "secretGenerator.files": "keyedFile",
  "secretGenerator.envs": "file",
  "secretGenerator.env": "file",
};

/** Of the configuration of any built-in generator or transformer. */
export const PLUGIN_FIELDS: Fields = {
  path: "file",
  paths: "patch",
  targetFilePath: "file",
  "replacements.path": "file",
  files: "keyedFile",
  envs: "file",
  env: "file",
};

export const CHART_FIELDS: Fields = { valuesFile: "file", additionalValuesFiles: "file" };

/** Go reads a field under any casing of its name. */
export const keysLike = (object: JsonObject, name: string): string[] =>
  Object.keys(object).filter((key) => key.toUpperCase().toLowerCase() === name.toLowerCase());

export const valuesLike = (object: JsonObject, name: string): (Json | undefined)[] =>
  keysLike(object, name).flatMap((key) => object[key]);

type Rewrite = (text: string) => Promise<string>;

async function rewriteAt(value: Json, steps: readonly string[], rewrite: Rewrite): Promise<Json> {
  const [step, ...rest] = steps;
  if (Array.isArray(value)) {
    for (const [index, item] of value.entries()) value[index] = await rewriteAt(item, steps, rewrite);
  } else if (step === undefined) {
    return typeof value === "string" && value ? rewrite(value) : value;
  } else if (isObject(value)) {
    for (const key of keysLike(value, step)) value[key] = await rewriteAt(value[key] ?? null, rest, rewrite);
  }
  return value;
}

/** Replaces, in place, every string of a document that names a file, a directory or a URL. */
export async function rewriteReferences(
  document: JsonObject,
  fields: Fields,
  rewrite: (text: string, use: Use, field: string) => Promise<string>,
): Promise<void> {
  for (const [field, use] of Object.entries(fields))
    await rewriteAt(document, field.split("."), (text) => rewrite(text, use, field));
}

export interface RemoteBase {
  readonly url: string;
  readonly path: string;
  readonly revision: string;
}

/** Reads `repository//path?ref=revision` in the forms that Kustomize takes. Nothing for a local path. */
export function parseRemoteBase(text: string): RemoteBase | undefined {
  const [location = "", query] = text
    .replace(/^git::/i, "")
    .replace(/^github\.com[/:]/i, "https://github.com/")
    .split("?");
  const [, server, rest = ""] = /^([a-z]+:\/\/[^/]*\/|[\w-]+@[^/:]+[:/])(.*)$/is.exec(location) ?? [];
  if (!server) return undefined;
  const forms = [
    /^(.*?_git\/[^/]+)(.*)$/s,
    /^(.*?)\/\/(.*)$/s,
    /^(.*?\.git)(\/.*|)$/s,
    ...(server.startsWith("file:") ? [] : [/^([^/]+\/[^/]+)(.*)$/s]),
  ];
  const [, repository = rest, path = ""] = forms.map((form) => form.exec(rest)).find(Boolean) ?? [];
  const parameters = new URLSearchParams(query);
  return {
    url: server + repository,
    path: path.replace(/^\/+/, ""),
    revision: parameters.get("ref") ?? parameters.get("version") ?? "",
  };
}
