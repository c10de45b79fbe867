import { expect, test } from "vitest";
import { checkSet } from "./check.ts";

const git = (fields: object) => ({ git: { repoURL: "r", ...fields } });
const list = { list: { elements: [] } };
const problemsOf = (spec: object) =>
  checkSet({
    apiVersion: "argoproj.io/v1alpha1",
    kind: "ApplicationSet",
    metadata: { name: "a" },
    spec: { goTemplate: true, generators: [list], template: {}, ...spec },
  }).problems.map(({ severity, path }) => `${severity} ${path.slice(1).join(".")}`);

test.each([
  [{ generators: [git({ directories: [{ path: "a/[" }] })] }, "error generators.0.git.directories.0.path"],
  [{ generators: [git({ files: [{ path: "../a" }] })] }, "error generators.0.git.files.0.path"],
  [
    { generators: [{ ...list, selector: { matchExpressions: [{ key: "a", operator: "Is" }] } }] },
    "error generators.0.selector",
  ],
  [{ generators: [{ clusters: { values: { a: "{{ nope }}" } } }] }, "error generators.0.clusters.values.a"],
  [
    { generators: [{ matrix: { generators: [list, git({ files: [{ path: "{{ .a" }] })] } }] },
    "error generators.0.matrix.generators.1.git.files.0.path",
  ],
  [{ template: { metadata: { labels: { "{{ if }}": "a" } } } }, "error template.metadata.labels.{{ if }}"],
  [{ templatePatch: "{{ end }}" }, "error templatePatch"],
  [{ goTemplateOptions: ["missingkey=eror"] }, "error goTemplateOptions"],
  [{ goTemplate: false, template: { metadata: { name: "{{ .name }}" } } }, "warning template.metadata.name"],
])("%j is found", (spec, problem) => expect(problemsOf(spec)).toEqual([problem]));

test.each([
  { generators: [{ list: { elements: [{ text: "{{ not rendered" }] } }] },
  { generators: [{ matrix: { generators: [list, git({ files: [{ path: "{{ index .a 0 }}/[ab]" }] })] } }] },
  { goTemplate: false, template: { spec: { source: { helm: { values: "a: {{ .Release.Name }}" } } } } },
])("%j is valid", (spec) => expect(problemsOf(spec)).toEqual([]));
