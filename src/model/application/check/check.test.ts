import fc from "fast-check";
import { expect, test } from "vitest";
import {
  applicationOptions,
  applyMergePatch,
  checkApplication,
  checkSource,
  instanceName,
  parseYaml,
  sourcesOf,
} from "../../index.ts";

const source = { repoURL: "https://git.example.com/shop", path: "." };
const base = {
  apiVersion: "argoproj.io/v1alpha1",
  kind: "Application",
  metadata: { name: "shop" },
  spec: { project: "default", source, destination: { name: "in-cluster" } },
};
const patched = (patch) => applyMergePatch(base, parseYaml(patch, "patch"));
const messages = (value) => checkApplication(value).problems.map((each) => `${each.severity}: ${each.message}`);

test("keeps every field of a valid Application, known or not", () => {
  const helm = { valuesObject: { unset: null, big: 2n ** 60n } };
  const spec = { ...base.spec, later: { a: 1 }, source: { ...source, helm, directory: { recurse: false } } };
  const app = { ...base, spec, status: { sync: { status: "Later" } } };
  expect(checkApplication(app).application).toEqual(app);
  expect(messages(app)).toEqual(["warning: spec.later is not a known field, and is ignored."]);
});

test("takes a key without a value as absent, and says what that means for automated", () => {
  const app = { ...base, spec: { ...base.spec, info: null, syncPolicy: { automated: null } } };
  expect(checkApplication(app).application.spec).toEqual({ ...base.spec, syncPolicy: {} });
  expect(messages(app)).toEqual([expect.stringContaining("automated sync is off")]);
});

test.each([
  ["kind: Secret", /is not an Application/],
  ["apiVersion: v1", /apiVersion must be argoproj.io\/v1alpha1/],
  ["metadata: {name: My_App}", /metadata.name is not a valid name/],
  ["spec: {project: null}", /spec.project is missing/],
  ["spec: {source: null}", /needs "source" or "sources"/],
  ["spec: {source: {targetRevision: 1.10}}", /targetRevision must be a string. Put it in quotes/],
  ['spec: {syncPolicy: {automated: {prune: "true"}}}', /prune must be true or false/],
  ["spec: {syncPolicy: {syncOptions: Prune=false}}", /syncOptions must be a list/],
  ["spec: {syncPolicy: {retry: {limit: 1.5}}}", /limit must be a whole number/],
  ["spec: {syncPolicy: {retry: {backoff: {duration: 5 min}}}}", /duration is not a duration/],
  ["spec: {destination: {server: x}}", /both "server" and "name"/],
  ["spec: {destination: {name: null}}", /needs "server" or "name"/],
  ["spec: {source: {path: null}}", /needs "path" or "chart"/],
  ["spec: {source: {path: a/../..}}", /leaves the repository/],
  ["spec: {source: {chart: a}}", /needs "targetRevision"/],
  ["spec: {source: {helm: {releaseName: a}, directory: {recurse: true}}}", /sets helm and directory/],
  ["spec: {source: {plugin: {}, directory: {recurse: true}}}", /sets directory and plugin/],
  ["spec: {sourceHydrator: {}}", /spec.sourceHydrator is not supported/],
  ["spec: {source: null, sources: [{repoURL: a, ref: v}, {repoURL: b, ref: v}]}", /sources\[1\].ref repeats/],
  ["spec: {source: null, sources: [{repoURL: a, ref: vals, helm: {valueFiles: [$val/a]}}]}", /Did you mean "vals"/],
  ["metadata: {annotations: {tercet.dev/hand-edits: undo}}", /"keep" or "revert"/],
  ["metadata: {annotations: {tercet.dev/prune-limit: 120%}}", /a count or a share/],
  ["metadata: {annotations: {tercet.dev/sync-timeout: soon}}", /not a duration/],
  ["metadata: {annotations: {tercet.dev/depends-on: db cache}}", /Separate names with commas/],
  ["metadata: {annotations: {tercet.dev/depends-on: shop}}", /itself/],
])("refuses %s", (patch, message) => {
  expect(checkApplication(patched(patch))).toEqual({
    problems: [{ severity: "error", path: expect.any(Array), message: expect.stringMatching(message) }],
  });
});

test.each([
  ["spec: {source: {directory: {recursive: true}}}", /Did you mean "recurse"\?.*neither deployed nor pruned/],
  ["spec: {source: {recurse: true}}", /belongs at spec.source.directory.recurse\..*neither deployed nor pruned/],
  ["spec: {source: null, sources: [{repoURL: a, ref: a}, {repoURL: a, ref: b, recurse: true}]}", /\[1\].directory/],
  ["spec: {syncPolicy: {prune: true}}", /belongs at spec.syncPolicy.automated.prune/],
  ["spec: {syncPolicy: {automated: {enable: false}}}", /Did you mean "enabled"\?.*automated sync is on/],
  ["operation: {sync: {dryrun: true}}", /really changes the cluster/],
  ["spec: {syncPolicy: {syncOptions: [prune=false]}}", /syncOptions\[0\] "prune=false".*blocks pruning/],
  ["spec: {syncPolicy: {managedNamespaceMetadata: {}}}", /CreateNamespace=true/],
  ["spec: {sources: [{repoURL: a, path: a}]}", /spec.source is ignored/],
  ["spec: {ignoreDifferences: [{kind: A, jsonPointers: [spec.replicas]}]}", /not a JSON pointer/],
  ["spec: {ignoreDifferences: [{kind: A}]}", /ignores nothing/],
  ['metadata: {annotations: {tercet.dev/prune-limt: "1"}}', /Did you mean "tercet.dev\/prune-limit"/],
  ['metadata: {annotations: {tercet.io/prune-limit: "1"}}', /Did you mean "tercet.dev\/prune-limit"/],
])("tolerates %s with a warning", (patch, message) => {
  const checked = checkApplication(patched(patch));
  const code = checked.problems[0].message.includes("is not a known field") ? "unknown-field" : undefined;
  expect(checked).toEqual({
    application: patched(patch),
    problems: [{ severity: "warning", code, path: expect.any(Array), message: expect.stringMatching(message) }],
  });
});

test("gives a verdict for any value in any field", () => {
  const field = fc.constantFrom("source", "sources", "syncPolicy", "destination", "ignoreDifferences", "__proto__");
  const property = fc.property(field, fc.jsonValue(), (key, value) => {
    const { application, problems } = checkApplication({ ...base, spec: { ...base.spec, [key]: value } });
    expect(application === undefined).toBe(problems.some(({ severity }) => severity === "error"));
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("reads Tercet's annotations", () => {
  expect(applicationOptions(base)).toEqual({ handEdits: "keep", dependsOn: [], helmValuesFrom: [], helmLookup: false });
  const annotations = {
    "tercet.dev/hand-edits": "revert",
    "tercet.dev/depends-on": "db, infra/cache, db",
    "tercet.dev/prune-limit": "25%",
    "tercet.dev/rollback-on-failure": "5m",
    "tercet.dev/sync-timeout": "90",
    "tercet.dev/helm-values-from": "Secret/db, ConfigMap/site:prod.yaml, Secret/other/db",
    "tercet.dev/helm-lookup": "true",
  };
  expect(applicationOptions({ metadata: { annotations } })).toEqual({
    handEdits: "revert",
    dependsOn: ["db", "infra/cache"],
    pruneLimit: { percent: 25 },
    rollbackOnFailureMs: 300_000,
    syncTimeoutMs: 90_000,
    helmValuesFrom: [
      { kind: "Secret", name: "db", key: "values.yaml" },
      { kind: "ConfigMap", name: "site", key: "prod.yaml" },
    ],
    helmLookup: true,
  });
  const { problems } = checkApplication({ ...base, metadata: { ...base.metadata, annotations } });
  expect(problems).toMatchObject([{ severity: "error", message: expect.stringContaining('"Secret/other/db"') }]);
  const none = { metadata: { annotations: { "tercet.dev/prune-limit": "0" } } };
  expect(applicationOptions(none).pruneLimit).toEqual({ count: 0 });
});

test("names an application and its sources as Argo CD does", () => {
  const named = (namespace) => instanceName({ metadata: { name: "shop", namespace } }, "argocd");
  expect([undefined, "argocd", "team"].map(named)).toEqual(["shop", "shop", "team_shop"]);
  expect(sourcesOf({ source, sources: [] })).toEqual([source]);
  expect(sourcesOf({ source, sources: [{ repoURL: "b" }] })).toEqual([{ repoURL: "b" }]);
});

test("checks a source that a file of overrides has changed", () => {
  expect(checkSource({ ...source, later: 1, helm: null }, "f")).toEqual({ ...source, later: 1 });
  expect(() => checkSource({ ...source, helm: { valueFiles: "a" } }, "f")).toThrow("f: helm.valueFiles must be a list");
});
