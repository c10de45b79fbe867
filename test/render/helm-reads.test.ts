import { expect, test } from "vitest";
import { ensurePrograms } from "../../src/platform/index.ts";
import { writeArchive } from "../../src/source/archive.ts";
import { configMap } from "../support/manifests.ts";
import { yaml } from "../support/scratch.ts";
import { chart, renderer, sourceRepository, template } from "./support.ts";

await ensurePrograms(["helm", "helm3", "kustomize"]);

const annotated = (annotations: Record<string, string>) => ({
  application: { metadata: { name: "shop", annotations }, spec: { destination: { namespace: "prod" } } },
  readDestination: async ({ name }) => configMap(name, { "values.yaml": "colour: blue" }),
});
const LOOKS = template("found", '{ name: "{{ (lookup "v1" "ConfigMap" "prod" "site").metadata.name }}" }');
const about = (name: string) => yaml({ apiVersion: "v2", name, version: "1.0.0" });
const packed = await writeArchive([
  { path: "sub/Chart.yaml", content: Buffer.from(about("sub")) },
  { path: "sub/templates/a.yaml", content: Buffer.from(LOOKS) },
]);
const repo = sourceRepository({
  "build/charts/own/Chart.yaml": about("own"),
  "build/charts/own/values.yaml": "",
  "build/charts/own/templates/a.yaml": LOOKS,
  "build/kustomization.yaml": { helmCharts: [{ name: "own", releaseName: "own" }] },
  "outer/Chart.yaml": about("outer"),
  "outer/charts/sub-1.0.0.tgz": packed,
  "plain/a.yaml": configMap("plain"),
  ...chart("web", "web"),
});

test.each([
  ["under Helm 3", repo.at("build/charts/own", { helm: { version: "v3" } })],
  ["in a packed subchart", repo.at("outer")],
  ["in Kustomize's helmCharts", repo.at("build")],
])("lookup works %s", async (_where, source) => {
  const settings = { "kustomize.buildOptions": "--enable-helm" };
  const { data } = await renderer().render(source, { settings, ...annotated({ "tercet.dev/helm-lookup": "true" }) });
  expect(data).toEqual({ name: "site" });
});

test("helm-values-from needs a Helm source, and gives nothing to a request without secrets", async () => {
  const { render, failure } = renderer();
  const from = annotated({ "tercet.dev/helm-values-from": "ConfigMap/site" });
  expect(await failure(repo.at("plain"), from)).toMatch(/helm-values-from .* has none. Remove the annotation/);
  expect((await render([repo.at("web"), repo.at("plain")], from)).data).toEqual({ colour: "blue" });
  expect(await failure(repo.at("web"), { ...from, withoutSecrets: true })).toContain("the right to sync");
});
