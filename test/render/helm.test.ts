import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { ensurePrograms } from "../../src/platform/index.ts";
import { configMap } from "../support/manifests.ts";
import { scratchFile } from "../support/scratch.ts";
import { chart, renderer, sourceRepository, template } from "./support.ts";

const programs = await ensurePrograms(["helm", "helm3"], console.error);
/** A `helm` on PATH goes before the pinned one, and may be version 3. */
const MAJORS = { v3: "v3", v4: execFileSync(programs.helm, ["version", "--short"], { encoding: "utf8" }).slice(0, 2) };

const layer = (name, keys) => Object.fromEntries([...keys].map((key) => [key, name]));

test.each(["v3", "v4"])(
  "Helm %s takes values in Argo CD's order, and knows the release and the cluster",
  async (version) => {
    const facts =
      '{ release: "{{ .Release.Name }} {{ .Release.Namespace }}", kube: "{{ .Capabilities.KubeVersion.Minor }}", has: {{ .Capabilities.APIVersions.Has "example.com/v1" }}, helm: "{{ substr 0 2 .Capabilities.HelmVersion.Version }}" }';
    const repo = sourceRepository({
      ...chart("web", "web"),
      "web/templates/facts.yaml": template("facts", facts),
      "web/templates/test.yaml": configMap("test", {}, { annotations: { "helm.sh/hook": "test" } }),
      "web/crds/crd.yaml": {
        apiVersion: "apiextensions.k8s.io/v1",
        kind: "CustomResourceDefinition",
        metadata: { name: "crd" },
      },
      "web/values.yaml": layer("chart", "abcdefgh"),
      "env/2.yaml": layer("glob", "bcdefgh"),
      "env/1.yaml": layer("named", "cdefgh"),
      "web/file,1.txt": "file",
    });
    const values = sourceRepository({ "prod.yaml": layer("ref", "defgh") });
    const helm = {
      version,
      valueFiles: ["../env/*.yaml", "/env/1.yaml", "missing.yaml", "$values/$ARGOCD_APP_NAMESPACE.yaml"],
      ignoreMissingValueFiles: true,
      values: "ignored: true",
      valuesObject: layer("inline", "efgh"),
      parameters: [
        { name: "g", value: "1", forceString: true },
        ...["f", "g", "h"].map((name) => ({ name, value: "$ARGOCD_APP_NAME,$$x" })),
      ],
      fileParameters: [{ name: "h", path: "file,1.txt" }],
    };
    const { render } = renderer();
    const all = await render([repo.at("web", { helm }), { repoURL: values.url, ref: "values" }]);
    expect(all).toMatchObject({
      names: ["crd", "facts", "web-1.0.0", "test"],
      revisions: [repo.head(), values.head()],
    });
    expect(all.origins[2]).toBe("web/templates/main.yaml");
    expect(all.objects[1].data).toEqual({ release: "shop prod", kube: "34", has: true, helm: MAJORS[version] });
    expect(all.objects[2].data).toEqual({
      a: "chart",
      b: "glob",
      c: "named",
      d: "ref",
      e: "inline",
      f: "shop,$x",
      g: "1",
      h: "file",
    });

    const own = {
      version,
      releaseName: "r",
      namespace: "n",
      kubeVersion: "1.30.0",
      apiVersions: ["a/v1"],
      skipCrds: true,
      skipTests: true,
    };
    expect(await render(repo.at("web", { helm: own }))).toMatchObject({
      names: ["facts", "web-1.0.0"],
      data: { release: "r n", kube: "30", has: false },
    });
  },
);

test("a chart is rendered again only when something that it read changes", async () => {
  const dependencies = [{ name: "lib", version: "1.0.0", repository: "file://../lib" }];
  const repo = sourceRepository({ ...chart("web", "web", { dependencies }), ...chart("lib", "lib") });
  const { render, rendered } = renderer();
  const source = repo.at("web", { helm: { valueFiles: ["../prod.yaml"], ignoreMissingValueFiles: true } });
  expect((await render(source)).names).toEqual(["lib-1.0.0", "web-1.0.0"]);
  repo.commit({ "other.yaml": { a: 1 } });
  await render(source, { capabilities: async () => ({ kubeVersion: "1.34.3", apiVersions: ["new/v1"] }) });
  expect(rendered).toHaveLength(1);
  repo.commit({ "prod.yaml": { lib: { a: "prod" } } });
  expect((await render(source)).data.a).toBe("prod");
  repo.commit({ "lib/values.yaml": { b: "lib" } });
  expect((await render(source)).data.b).toBe("lib");

  repo.commit({
    "lib/.argocd-source.yaml": { helm: { parameters: [{ name: "sha", value: "${ARGOCD_APP_REVISION}" }] } },
  });
  await render(repo.at("lib"));
  const sha = repo.commit({ "other.yaml": { a: 2 } });
  expect((await render(repo.at("lib"))).data.sha).toBe(sha);
});

test("a chart reads nothing outside its repository", async () => {
  const outside = scratchFile("outside.yaml", { a: "outside" });
  const repo = sourceRepository(
    {
      ...chart("web", "web"),
      ...chart("linked", "linked"),
      ...chart("schema", "schema"),
      "schema/values.schema.json": { $ref: `file://${outside}` },
      ...chart("parent", "parent", { dependencies: [{ name: "x", repository: "file://../../x" }] }),
    },
    { "linked/values.yaml": outside, "link.yaml": outside },
  );
  const { failure } = renderer();
  for (const path of ["linked", "schema", "parent"]) expect(await failure(repo.at(path))).toContain("outside");
  for (const file of ["../../outside.yaml", "../link.yaml"]) {
    expect(await failure(repo.at("web", { helm: { valueFiles: [file] } }))).toContain("leads outside");
  }
  expect(await failure(repo.at("web", { helm: { valueFiles: [`file://${outside}`] } }))).toContain("valuesFileSchemes");
  const fileParameters = [{ name: `a=${outside},b`, path: "Chart.yaml" }];
  expect(await failure(repo.at("web", { helm: { fileParameters } }))).toContain("file parameter name");
});

test("an error names the template or the file, and shows no password or scratch path", async () => {
  const repo = sourceRepository({
    ...chart("web", "web"),
    "web/templates/fail.yaml": '{{ fail (printf "bad %s and %s" .Values.db.password .Values.token) }}',
    "web/prod.yaml": { db: { password: "marker-one" } },
    "web/broken.yaml": "a: [",
  });
  const { failure } = renderer();
  const helm = { valueFiles: ["prod.yaml"], parameters: [{ name: "token", value: "marker-two" }] };
  expect(await failure(repo.at("web", { helm }))).toMatch(/web\/templates\/fail.yaml:1.*bad \*\*\* and \*\*\*$/);
  expect(await failure(repo.at("web", { helm: { valueFiles: ["broken.yaml"] } }))).toContain("web/broken.yaml");
  expect(await failure(repo.at("web", { helm: { valueFiles: ["prd.yaml"] } }))).toContain('Did you mean "prod.yaml"?');
});

test("a chart that takes too long, or writes too much, is stopped", async () => {
  const repo = sourceRepository({
    ...chart("web", "web"),
    ...chart("slow", "slow"),
    "slow/templates/loop.yaml": "{{ range until 100000 }}{{ range until 100000 }}{{ end }}{{ end }}",
    "web/templates/large.yaml": template("large", '{ a: {{ repeat 5000 "x" }} }'),
  });
  const { failure } = renderer();
  expect(await failure(repo.at("slow"), { settings: { "tercet.limits.renderSeconds": "0.3" } })).toContain(
    "renderSeconds",
  );
  expect(await failure(repo.at("web"), { settings: { "tercet.limits.renderBytes": "4000" } })).toContain("renderBytes");
});

test("a broken chart runs Helm again only after a change, or on a hard refresh", async () => {
  const repo = sourceRepository({ ...chart("web", "web"), "web/templates/main.yaml": '{{ fail "broken" }}' });
  const { render, failure, rendered } = renderer();
  const message = await failure(repo.at("web"));
  repo.commit({ "other.txt": "" });
  expect(await failure(repo.at("web"))).toBe(message);
  expect(rendered).toHaveLength(1);
  await failure(repo.at("web"), { hard: true });
  expect(rendered).toHaveLength(2);
  repo.commit({ "web/templates/main.yaml": configMap("mended") });
  expect((await render(repo.at("web"))).names).toEqual(["mended"]);
});

test.each(["v3", "v4"])(
  "Helm %s holds a file:// dependency to its own .helmignore and its version",
  async (version) => {
    const dependency = { name: "sub", version: "1.x", repository: "file://../sub" };
    const repo = sourceRepository({
      ...chart("web", "web", { dependencies: [dependency, { ...dependency, alias: "twin" }] }),
      "web/.helmignore": "kept.yaml\n",
      "web/requirements.yaml": "",
      ...chart("newer", "newer", { dependencies: [{ ...dependency, version: "2.0.0" }] }),
      "sub/Chart.yaml": { apiVersion: "v2", name: "sub", version: "1.0.0" },
      "sub/.helmignore": "dropped.yaml\n",
      "sub/templates/kept.yaml": template("{{ .Chart.Name }}", "{}"),
      "sub/templates/dropped.yaml": configMap("dropped"),
    });
    const { render, failure } = renderer();
    expect((await render(repo.at("web", { helm: { version } }))).names).toEqual(["sub", "twin", "web-1.0.0"]);
    expect(await failure(repo.at("newer", { helm: { version } }))).toContain("can't get a valid version");
  },
);

test("a parameter keeps every dollar sign but those of the build variables and $$", async () => {
  const value = "$2b$10$hash ${other} $ARGOCD_APP_NAME ${ARGOCD_APP_NAME}_$$ARGOCD_APP_NAME $ARGOCD_APP_NAMES $* $";
  const source = sourceRepository(chart("web", "web")).at("web", { helm: { parameters: [{ name: "a", value }] } });
  expect((await renderer().render(source)).data.a).toBe(
    "$2b$10$hash ${other} shop shop_$ARGOCD_APP_NAME $ARGOCD_APP_NAMES $* $",
  );
});
