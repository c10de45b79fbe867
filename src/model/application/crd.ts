import * as z from "zod";
import { isObject, type JsonObject } from "../json/json.ts";
import type { KubeObject } from "../kubernetes/object.ts";
import { projectSchema } from "../project.ts";
import { applicationSetSchema } from "../application-set/schema.ts";
import { applicationSchema } from "./schema.ts";

/** Marks a CRD as Tercet's. Raise it whenever the CRDs change, so that an older Tercet leaves them alone. */
export const CRD_REVISION = { annotation: "tercet.dev/crd-revision", current: 1 } as const;

const OPEN_MAP = { type: "object", "x-kubernetes-preserve-unknown-fields": true };

/**
 * A JSON Schema as the API server takes it: types only, and no field is ever pruned, so that whatever a later Argo CD
 * stores survives. Maps below `depth` are not described.
 */
function structural(schema: JsonObject, depth: number): JsonObject {
  const { type, items, properties, additionalProperties: values, required, anyOf } = schema;
  if (anyOf) return { "x-kubernetes-int-or-string": true };
  if (isObject(items)) return { type, items: structural(items, depth) };
  if (type !== "object") return { type };
  if (isObject(values) && values.type) return { type, additionalProperties: structural(values, depth) };
  if (!isObject(properties) || depth === 0) return OPEN_MAP;
  const fields = Object.entries(properties).map(([key, field]) => [key, structural(field as JsonObject, depth - 1)]);
  return { ...OPEN_MAP, properties: Object.fromEntries(fields) as JsonObject, ...(required ? { required } : {}) };
}

function rootSchema(schema: z.ZodObject, depth: number): JsonObject {
  const { properties } = z.toJSONSchema(schema, { target: "openapi-3.0", io: "input" });
  const { spec, operation, status } = properties as Record<string, JsonObject | undefined>;
  return {
    ...OPEN_MAP,
    required: ["metadata", "spec"],
    properties: {
      apiVersion: { type: "string" },
      kind: { type: "string" },
      metadata: { type: "object" },
      spec: spec && structural(spec, depth),
      operation: operation && structural(operation, Infinity),
      // Status is written often and lists every object, so only its top is validated.
      status: status && structural(status, 1),
    },
  };
}

interface Extras {
  readonly additionalPrinterColumns?: JsonObject[];
  readonly subresources?: JsonObject;
  /** How deep the spec is described. */
  readonly depth?: number;
}

function definition(kind: string, shortNames: string[], schema: z.ZodObject, extras: Extras = {}): KubeObject {
  const { depth = Infinity, ...more } = extras;
  const singular = kind.toLowerCase();
  const plural = `${singular}s`;
  const version = { name: "v1alpha1", served: true, storage: true, ...more };
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: {
      name: `${plural}.argoproj.io`,
      labels: { "app.kubernetes.io/part-of": "tercet" },
      annotations: { [CRD_REVISION.annotation]: String(CRD_REVISION.current) },
    },
    spec: {
      group: "argoproj.io",
      scope: "Namespaced",
      names: { kind, listKind: `${kind}List`, plural, singular, shortNames },
      versions: [{ ...version, schema: { openAPIV3Schema: rootSchema(schema, depth) } }],
    },
  };
}

/** As in Argo CD, only ApplicationSet has a status subresource. */
export const customResourceDefinitions = (): KubeObject[] => [
  definition("Application", ["app", "apps"], applicationSchema, {
    additionalPrinterColumns: [
      { name: "Sync Status", type: "string", jsonPath: ".status.sync.status" },
      { name: "Health Status", type: "string", jsonPath: ".status.health.status" },
      { name: "Revision", type: "string", jsonPath: ".status.sync.revision", priority: 10 },
      { name: "Project", type: "string", jsonPath: ".spec.project", priority: 10 },
    ],
  }),
  definition("AppProject", ["appproj", "appprojs"], projectSchema),
  // Generators repeat at three levels, and the controller names a fault in one better than the server could.
  definition("ApplicationSet", ["appset", "appsets"], applicationSetSchema, { subresources: { status: {} }, depth: 1 }),
];
