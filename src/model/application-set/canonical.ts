import * as z from "zod";
import { shapeProblems } from "../application/check/check.ts";
import { strayFields } from "../application/check/unknown-fields.ts";
import { applicationSchema } from "../application/schema.ts";
import type { ApplicationSpec } from "../application/types.ts";
import { TercetError } from "../errors.ts";
import { isObject, type Json, type JsonObject, own, type Path, valueAt } from "../json/json.ts";
import { withValuesAt } from "../json/merge-patch.ts";

/** These say something by being there, however empty. */
const PRESENT = new Set([
  "automated",
  "enabled",
  "retry",
  "managedNamespaceMetadata",
  "revisionHistoryLimit",
  "factor",
  "plugin",
  "string",
  "array",
  "map",
]);

const isBlank = (value: Json): boolean => (typeof value === "object" ? Object.keys(value ?? {}).length === 0 : !value);

function trimmed(schema: unknown, value: Json): Json {
  if (schema instanceof z.ZodOptional) return trimmed(schema.unwrap(), value);
  if (schema instanceof z.ZodArray && Array.isArray(value)) return value.map((item) => trimmed(schema.element, item));
  if (!(schema instanceof z.ZodObject) || !isObject(value)) return value;
  const kept: JsonObject = {};
  for (const key of Object.keys(value)) {
    const [field, given]: [unknown, Json | undefined] = [own(schema.shape, key), value[key]];
    if (!field || given == null) continue;
    const item = trimmed(field, given);
    if (!isBlank(item) || PRESENT.has(key) || !(field instanceof z.ZodOptional)) kept[key] = item;
  }
  return kept;
}

/**
 * A spec without its empty and unknown fields. Argo CD drops these as it stores an Application, so two specs mean the
 * same exactly if they are equal in this form.
 */
export function canonicalSpec(spec: unknown): ApplicationSpec {
  const kept = trimmed(applicationSchema.shape.spec, (spec ?? {}) as Json) as JsonObject;
  return { destination: {}, ...kept, project: kept.project || "default" } as ApplicationSpec;
}

/** The spec to write for a rendered template. It throws for a field of the wrong type. */
export function specToStore(spec: Json): ApplicationSpec {
  // Argo CD stores these as they are written, though false means the same as absent.
  const switchedOff = ["prune", "selfHeal", "allowEmpty"]
    .map((name) => ({ path: ["syncPolicy", "automated", name], value: false }))
    .filter(({ path }) => valueAt(spec, ...path) === false);
  const canonical = withValuesAt(canonicalSpec(spec), switchedOff);
  const issues = applicationSchema.shape.spec.safeParse(spec).error?.issues;
  if (!issues) return canonical;
  for (const issue of issues) {
    const path = ["spec", ...(issue.path as Path)];
    if (issue.code !== "unrecognized_keys" && valueAt({ spec }, ...path) != null)
      throw new TercetError(shapeProblems({ ...issue, path }, { spec })[0]?.message ?? issue.message);
  }
  // A near miss in a source stays, so that it blocks the prunes that it would cause.
  const slips = strayFields({ spec }).filter(({ path }) => path[1] === "source" || path[1] === "sources");
  return withValuesAt({ spec: canonical }, slips).spec;
}
