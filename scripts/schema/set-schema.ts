import * as z from "zod";
import {
  ARGO_API_VERSION,
  applicationSetSchema,
  isObject,
  type Json,
  type JsonObject,
  valueAt,
} from "../../src/model/index.ts";
import { editorSchema } from "./editor-schema.ts";

/** By a field's name, wherever it stands. docs/application-sets.md has the others. */
const DESCRIPTIONS = new Map(
  Object.entries({
    generators: "Each gives sets of parameters, and each of those one Application.",
    list: "The parameters as they are written here.",
    clusters: "One Application for each registered cluster.",
    git: "One Application for each matching folder or file of a repository.",
    directories: "Patterns of folders. A * stays within one folder's name.",
    files: "Patterns of YAML or JSON files, whose keys become parameters. A * crosses folders.",
    clusterDecisionResource: "One Application for each cluster that another controller has chosen.",
    pullRequest: "One Application for each pull request.",
    scmProvider: "One Application for each repository of an organization.",
    plugin: "The parameters that an HTTP service answers.",
    matrix: "Every pair of two generators' results.",
    merge: "The first generator's results, overridden by later ones with the same mergeKeys.",
    selector: "Keeps only what matches.",
    template: "The Application to make. Each of its strings is rendered on its own.",
    templatePatch: "YAML that is rendered whole, and merged into each Application.",
    goTemplate: "Renders with Go's text/template, as in {{ .name }}. Without it, {{name}} is replaced.",
    goTemplateOptions: "Such as missingkey=error.",
    applicationsSync: "Whether the set may update and delete its Applications.",
    preserveResourcesOnDeletion: "Gives the Applications no finalizer, so their objects outlast them.",
    preservedFields: "Labels and annotations of the Applications that the set leaves alone.",
    ignoreApplicationDifferences: "Fields of the Applications that may differ from the template.",
    strategy: "With RollingSync, the set syncs its Applications step by step.",
  }),
);

const CHOICES = new Map([["applicationsSync", ["sync", "create-only", "create-update", "create-delete"]]]);

/** What a template lacks may come from another or from the patch, and any of its strings may be a template. */
function loosened(schema: Json): Json {
  if (Array.isArray(schema)) return schema.map(loosened);
  if (!isObject(schema)) return schema;
  const kept = Object.entries(schema).filter(
    ([key, value]) =>
      !(["required", "enum", "anyOf", "oneOf"].includes(key) && Array.isArray(value)) && key !== "dependencies",
  );
  return Object.fromEntries(kept.map(([key, value]) => [key, loosened(value as Json)]));
}

/** The schema for editors. Generators repeat at each depth, so each is defined once, by its name. */
export function setEditorSchema(): JsonObject {
  const application = editorSchema();
  const definitions: JsonObject = {
    source: loosened(valueAt(application, "definitions", "source") ?? {}),
    applicationSpec: loosened(valueAt(application, "properties", "spec") ?? {}),
  };
  const SHARED = [
    "template",
    "list",
    "clusters",
    "git",
    "clusterDecisionResource",
    "pullRequest",
    "scmProvider",
    "plugin",
  ];
  function field(name: string, schema: JsonObject, parent: string): JsonObject {
    if (name === "spec" && parent === "template") return { $ref: "#/definitions/applicationSpec" };
    if (name === "status") return { type: "object" };
    const whole = { description: DESCRIPTIONS.get(name), ...described(schema, name), enum: CHOICES.get(name) };
    if (!SHARED.includes(name)) return whole;
    definitions[name] = whole;
    return { $ref: `#/definitions/${name}` };
  }
  function described(schema: JsonObject, name: string): JsonObject {
    const { minimum: _minimum, maximum: _maximum, propertyNames: _names, ...kept } = schema;
    if (isObject(kept.items)) return { ...kept, items: described(kept.items, name) };
    if (!isObject(kept.properties)) return kept;
    const fields = Object.entries(kept.properties).map(([key, inner]) => [key, field(key, inner as JsonObject, name)]);
    return { ...kept, properties: Object.fromEntries(fields) as JsonObject };
  }
  const set = described(z.toJSONSchema(applicationSetSchema, { target: "draft-7", io: "input" }) as JsonObject, "");
  return {
    title: "ApplicationSet",
    description: "Generates Applications from a template.",
    $comment: application.$comment,
    ...set,
    properties: {
      ...(set.properties as JsonObject),
      apiVersion: { const: ARGO_API_VERSION },
      kind: { const: "ApplicationSet" },
    },
    definitions,
  };
}
