// What every folder shares: JSON with 64-bit integers, YAML, Kubernetes objects, the Application's schema and checks,
// the table of settings, and errors. It must do no I/O and import no other folder.
export {
  checkApplication,
  checkApplicationFile,
  type CheckedFile,
  checkSource,
  withoutNulls,
} from "./application/check/check.ts";
export { fieldName, type ValidationIssue } from "./application/check/problem.ts";
export { type StrayField, strayFields } from "./application/check/unknown-fields.ts";
export { CRD_REVISION, customResourceDefinitions } from "./application/crd.ts";
export * from "./application/freeze.ts";
export * from "./application/activity.ts";
export * from "./application/edits.ts";
export * from "./application/inline-secrets.ts";
export { type InlineValue, inlineValuesOf, isInlinePath, mapInlineValues } from "./application/inline-values.ts";
export { applicationOptions, isObjectName, isOptionAnnotation } from "./application/options.ts";
export * from "./application/spec.ts";
export * from "./application/state.ts";
export { checkCompareOptions, checkSyncOptions, nearMissOf, optionValue } from "./application/sync-options.ts";
export type * from "./application/types.ts";
export type {
  PluginGenerator,
  PullRequestGenerator,
  ScmProviderGenerator,
  SecretRef,
} from "./application-set/host-schemas.ts";
export { canonicalSpec, specToStore } from "./application-set/canonical.ts";
export { checkApplicationSet } from "./application-set/check.ts";
export * from "./application-set/schema.ts";
export * from "./application-set/spec.ts";
export * from "./attempt.ts";
export * from "./classify/hosts.ts";
export * from "./classify/kubernetes.ts";
export * from "./classify/tools.ts";
export * from "./duration.ts";
export * from "./errors.ts";
export * from "./glob.ts";
export * from "./json/json.ts";
export * from "./json/merge-patch.ts";
export * from "./json/size.ts";
export * from "./kubernetes/names.ts";
export * from "./kubernetes/object.ts";
export * from "./kubernetes/openapi.ts";
export { isEmptySelector, labelSelector, selectorTest } from "./kubernetes/selector.ts";
export * from "./kubernetes/tracking.ts";
export * from "./limits.ts";
export * from "./masks.ts";
export * from "./secrets/finder.ts";
export * from "./secrets/marks.ts";
export type * from "./merge-plan.ts";
export * from "./printable.ts";
export * from "./progress.ts";
export * from "./project.ts";
export type * from "./public.ts";
export * from "./report.ts";
export { customActionsOf, healthScriptFor, systemIgnoreRules } from "./settings/customizations.ts";
export * from "./settings/exclusions.ts";
export * from "./settings/review.ts";
export * from "./settings/settings.ts";
export * from "./stored/conditions.ts";
export * from "./stored/operation.ts";
export * from "./stored/results.ts";
export * from "./stored/waits.ts";
export * from "./suggest.ts";
export * from "./url.ts";
export * from "./versions.ts";
export { decodeText } from "./yaml/decode.ts";
export { type AliasBudget, aliasBudgetFor } from "./yaml/expand.ts";
export { eachManifest, readManifests } from "./yaml/manifests.ts";
export { eachDocument, parseKustomizePlugins, parseYaml, parseYamlDocuments, readDocuments } from "./yaml/parse.ts";
export { toYaml } from "./yaml/write.ts";
