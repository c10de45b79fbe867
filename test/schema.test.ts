import { readFileSync } from "node:fs";
import { Ajv } from "ajv";
import { expect, test } from "vitest";
import { editorSchema } from "../scripts/schema/editor-schema.ts";
import { setEditorSchema } from "../scripts/schema/set-schema.ts";
import { checkApplication, parseYaml } from "../src/model/index.ts";
import { application } from "./support/manifests.ts";

const committed = JSON.parse(readFileSync("schema/application.json", "utf8"));
const accepts = new Ajv({ strictTypes: false }).compile(committed);
const app = (spec = {}) =>
  JSON.parse(JSON.stringify(application("shop", { repoURL: "https://git.example.com/a", namespace: "shop", ...spec })));
const sources = (...list) => {
  const { spec, ...rest } = app({ sources: list });
  delete spec.source;
  return { ...rest, spec };
};

test('schema/application.json is what "npm run generate:schema" writes', () => {
  expect(committed).toEqual(editorSchema());
});

test.each([
  ["the example", parseYaml(readFileSync("examples/application.yaml", "utf8"), "example")],
  ["Helm values of any shape", app({ source: { helm: { valuesObject: { a: [1, null] } } } })],
  ["a retry", app({ syncPolicy: { automated: {}, retry: { limit: -1, backoff: { duration: "5s" } } } })],
  ["a ref", sources({ repoURL: "r", chart: "c", targetRevision: "1" }, { repoURL: "g", ref: "values" })],
  ["a stored status", { ...app(), status: { anything: 1 } }],
])("the schema and validate both accept %s", (_name, value) => {
  expect(accepts(value), JSON.stringify(accepts.errors)).toBe(true);
  expect(checkApplication(value).problems).toEqual([]);
});

test.each([
  ["another kind", { ...app(), kind: "Deployment" }],
  ["a bad name", { ...app(), metadata: { name: "Shop" } }],
  ["no project", app({ project: undefined })],
  ["no source", { ...app(), spec: { project: "default", destination: { name: "in-cluster" } } }],
  ["a source with only a ref", app({ source: { path: undefined, ref: "a" } })],
  ["a chart with no version", sources({ repoURL: "r", chart: "c" })],
  ["no cluster", app({ destination: { namespace: "a" } })],
  ["two clusters", app({ destination: { name: "a", server: "b" } })],
  ["a misspelt field", app({ source: { directory: { recursive: true } } })],
  ["a misspelt option", app({ syncPolicy: { syncOptions: ["prune=false"] } })],
  ["an object's option", app({ syncPolicy: { syncOptions: ["Force=true"] } })],
  ["a quoted boolean", app({ syncPolicy: { automated: { prune: "true" } } })],
  ["a plugin's variable with no value", app({ source: { plugin: { env: [{ name: "A" }] } } })],
])("the schema and validate both object to %s", (_name, value) => {
  expect(accepts(value)).toBe(false);
  expect(checkApplication(value).problems).not.toEqual([]);
});

test("schema/application-set.json is current, takes the example, and underlines a slip at any depth", () => {
  const schema = JSON.parse(readFileSync("schema/application-set.json", "utf8"));
  expect(schema).toEqual(setEditorSchema());
  const takes = new Ajv({ strictTypes: false }).compile(schema);
  const example = readFileSync("examples/application-set.yaml", "utf8");
  expect(takes(parseYaml(example, "example")), JSON.stringify(takes.errors)).toBe(true);
  for (const word of ["git:", "directories:", "targetRevision:", "prune:"])
    expect(takes(parseYaml(example.replace(word, `x${word}`), "example")), word).toBe(false);
});
