import * as z from "zod";
import { flag, freeForm, integer, metadata, struct, text, textMap, texts } from "../application/fields.ts";
import { pluginSchema, pullRequestSchema, scmProviderSchema } from "./host-schemas.ts";

const expression = struct({ key: z.string(), operator: z.string(), values: texts });
const selector = struct({ matchLabels: textMap, matchExpressions: z.array(expression).optional() }).optional();

/** Its `spec` may be partial, and is held against the Application's schema once it has been rendered. */
const template = struct({
  metadata: struct({
    name: text,
    namespace: text,
    labels: textMap,
    annotations: textMap,
    finalizers: texts,
  }).optional(),
  spec: freeForm.optional(),
});

const withTemplate = { template: template.optional() };
const withValues = { ...withTemplate, values: textMap };
const patterns = z.array(struct({ path: z.string(), exclude: flag })).optional();

const simpleGenerators = {
  list: struct({ elements: z.array(freeForm).optional(), elementsYaml: text, ...withTemplate }).optional(),
  clusters: struct({ selector, flatList: flag, ...withValues }).optional(),
  git: struct({
    repoURL: z.string(),
    revision: text,
    directories: patterns,
    files: patterns,
    pathParamPrefix: text,
    requeueAfterSeconds: integer,
    ...withValues,
  }).optional(),
  clusterDecisionResource: struct({
    configMapRef: z.string(),
    name: text,
    labelSelector: selector,
    requeueAfterSeconds: integer,
    ...withValues,
  }).optional(),
  pullRequest: pullRequestSchema.extend(withValues).optional(),
  scmProvider: scmProviderSchema.extend(withValues).optional(),
  plugin: pluginSchema.extend(withValues).optional(),
};

function combining<Inner extends z.ZodType>(inner: Inner) {
  const generators = z.array(inner);
  return struct({
    ...simpleGenerators,
    matrix: struct({ generators, ...withTemplate }).optional(),
    merge: struct({ generators, mergeKeys: z.array(z.string()), ...withTemplate }).optional(),
    selector,
  });
}

/** As in Argo CD, a matrix or a merge may hold one more level of either. */
const generator = combining(combining(struct({ ...simpleGenerators, selector })));

const step = struct({
  matchExpressions: z.array(expression.partial()).optional(),
  maxUpdate: z.union([z.int(), z.string()]).optional(),
});

const spec = struct({
  generators: z.array(generator),
  template,
  templatePatch: text,
  goTemplate: flag,
  goTemplateOptions: texts,
  syncPolicy: struct({ applicationsSync: text, preserveResourcesOnDeletion: flag }).optional(),
  preservedFields: struct({ annotations: texts, labels: texts }).optional(),
  ignoreApplicationDifferences: z
    .array(struct({ name: text, jsonPointers: texts, jqPathExpressions: texts }))
    .optional(),
  strategy: struct({
    type: text,
    rollingSync: struct({ steps: z.array(step).optional() }).optional(),
    deletionOrder: text,
  }).optional(),
  applyNestedSelectors: flag,
});

const condition = struct({
  type: z.string(),
  status: z.enum(["True", "False", "Unknown"]),
  reason: z.string(),
  message: z.string(),
  lastTransitionTime: text,
});

const rolloutEntry = struct({
  application: z.string(),
  step: z.string(),
  status: z.enum(["Waiting", "Pending", "Progressing", "Healthy"]),
  message: z.string(),
  targetRevisions: z.array(z.string()),
  lastTransitionTime: text,
});

const health = struct({ status: text, message: text }).optional();

const status = struct({
  conditions: z.array(condition).optional(),
  applicationStatus: z.array(rolloutEntry).optional(),
  resources: z
    .array(struct({ group: text, version: text, kind: text, namespace: text, name: text, status: text, health }))
    .optional(),
  resourcesCount: integer,
  health,
});

/** The one description of an ApplicationSet. Its types, its checks and its CRD all come from here. */
export const applicationSetSchema = struct({
  apiVersion: z.string(),
  kind: z.string(),
  metadata,
  spec,
  status: status.optional(),
});

export type ApplicationSet = z.infer<typeof applicationSetSchema>;
export type SetStatus = z.infer<typeof status>;
export type SetCondition = z.infer<typeof condition>;
export type RolloutEntry = z.infer<typeof rolloutEntry>;
export type RolloutStep = z.infer<typeof step>;
/** An entry of `generators`, at any depth. */
export type SetGenerator = z.infer<typeof generator>;
export type GeneratorKind = Exclude<keyof SetGenerator, "selector">;
export type GeneratorOf<Kind extends GeneratorKind> = NonNullable<SetGenerator[Kind]>;

export const GENERATOR_KINDS = Object.keys(generator.shape).filter((key) => key !== "selector") as GeneratorKind[];
