import { describe, expect, test } from "vitest";
import { configMap } from "../support/manifests.ts";
import { yaml } from "../support/scratch.ts";
import { chart, renderer, sourceRepository, template } from "./support.ts";

/** The names of the objects that slips spare, or "all". */
const spared = ({ slips }) =>
  slips.some(({ objects }) => !objects)
    ? "all"
    : [...new Set(slips.flatMap(({ objects }) => objects.map(({ name }) => name)))];

const optional = (folder: string) => ({
  ...chart(folder, "web"),
  [`${folder}/templates/extra.yaml`]: `{{ if .Values.extra }}\n${template("extra", "{}")}{{ end }}`,
});

describe("a misspelt or misplaced field", () => {
  const files = { "app/a.yaml": configMap("a"), "app/more/b.yaml": configMap("b") };

  test("spares just the objects that it leaves unread", async () => {
    const repo = sourceRepository(files);
    const { render } = renderer();
    for (const fields of [
      { directory: { recursive: true } },
      { directory: { Recurse: true } },
      { directroy: { recurse: true } },
      { recurse: true },
      { recursive: true },
    ]) {
      const rendered = await render(repo.at("app", fields));
      expect([rendered.names, spared(rendered)], JSON.stringify(fields)).toEqual([["a"], ["b"]]);
    }
    expect((await render(repo.at("app", { directory: { recursive: true } }))).warnings).toEqual([
      {
        type: "SkippedFileWarning",
        message: "spec.source.directory.recursive is ignored. Write it as spec.source.directory.recurse, or remove it.",
      },
    ]);
    expect(spared(await render(repo.at("app", { directory: { exlude: "a.yaml" } })))).toEqual([]);
    expect((await render(repo.at("app", { directory: { ofALaterArgo: true } }))).slips).toEqual([]);
  });

  test("counts outside the source, in an override file, and where the CRD has dropped it", async () => {
    const repo = sourceRepository(files);
    const { render } = renderer();
    const source = repo.at("app");
    expect((await render(source)).slips).toEqual([]);
    expect(spared(await render(source, { spec: { directory: { recurse: true } } }))).toEqual(["b"]);

    const applied = JSON.stringify({ spec: { source: { ...source, directory: { recursive: true } } } });
    const annotations = { "kubectl.kubernetes.io/last-applied-configuration": applied };
    const application = { metadata: { name: "shop", annotations }, spec: { project: "default", destination: {} } };
    expect(spared(await render(source, { application }))).toEqual(["b"]);
    expect((await render(repo.at("app", { directory: { recurse: false } }), { application })).slips).toEqual([]);

    repo.commit({ "app/.argocd-source.yaml": { directory: { recursive: true } } });
    expect(spared(await render(source))).toEqual(["b"]);
    repo.commit({ "app/.argocd-source.yaml": null, "app/.argocd-source.yml": { directory: { recurse: true } } });
    expect(spared(await render(source))).toEqual(["b"]);
  });

  test("spares everything where no render can tell", async () => {
    const repo = sourceRepository(files);
    const { render } = renderer();
    const [source, other] = [repo.at("app"), repo.at("app/more")];
    for (const [sources, spec] of [
      [repo.at("app", { targetRevison: "v1" })],
      [repo.at("app", { directory: { recursive: "yes" } })],
      [repo.at("app", { directroy: { recursive: true } })],
      [source, { Sources: [other] }],
      [source, { syncPolicy: { syncOption: ["Prune=false"] } }],
      [source, { destination: { namespce: "prod" } }],
      [[source], { source: other, sources: [source] }],
      [[{ repoURL: repo.url, ref: "values", paht: "app/more" }, source]],
    ]) {
      expect(spared(await render(sources, { spec })), JSON.stringify([sources, spec])).toBe("all");
    }
    expect((await render(source, { spec: { syncPolicy: { syncOption: ["Replace=true"] } } })).slips).toEqual([]);
  });

  test("of Helm or Kustomize spares what the tool would have made", async () => {
    const repo = sourceRepository({
      ...optional("web"),
      "web/prod.yaml": { extra: true },
      "k/kustomization.yaml": { resources: ["a.yaml"] },
      "k/a.yaml": configMap("a"),
    });
    const { render } = renderer();
    const helm = await render(repo.at("web", { helm: { valuesFiles: ["prod.yaml"] } }));
    expect([helm.names, spared(helm)]).toEqual([["web-1.0.0"], ["extra"]]);
    const sources = [repo.at("web"), repo.at("k", { kustomise: { namePrefix: "prod-" } })];
    expect(spared(await render(sources))).toEqual(["prod-a"]);
    repo.commit({ "web/prod.yaml": { extra: false } });
    expect(spared(await render(repo.at("web", { helm: { valuesFiles: ["prod.yaml"] } })))).toEqual([]);
  });
});

describe("a file in a directory", () => {
  const named = (names: string[]) => Object.fromEntries(names.map((name, at) => [name, yaml(configMap(`c${at}`))]));

  test("with nearly the right ending spares its objects", async () => {
    const names = ["a.YAML", "b.yam", "c.yaml ", "d.ymal", "e.yaml.txt", "f,yaml", "g.Json", "h.yamll", "iyaml"];
    const rendered = await renderer().render(sourceRepository(named(names)).at("."));
    expect([rendered.names, spared(rendered)]).toEqual([[], names.map((_, at) => `c${at}`)]);
    expect(rendered.slips[0].message).toMatch(/^"a.YAML" is not read: .* Rename it, or exclude it\.$/);
    const broken = sourceRepository({ "a.YAML": `${yaml(configMap("a"))}\t[` });
    expect(spared(await renderer().render(broken.at(".")))).toBe("all");
  });

  test("that is set aside, excluded or no manifest is no slip", async () => {
    const repo = sourceRepository({
      ...named(["a.yaml.bak", "b.yaml~", "c.yaml.disabled", "README.md", "old.YAML"]),
      "settings.YML": "a: b",
      deploy: `kubectl apply -f - <<END\n${yaml(configMap("script"))}END\n`,
    });
    expect((await renderer().render(repo.at(".", { directory: { exclude: "old.*" } }))).slips).toEqual([]);
  });

  test("that include just misses spares its objects", async () => {
    const repo = sourceRepository(named(["a.yaml", "b.yml", "c.json"]));
    const { render } = renderer();
    const sparedBy = async (include: string) => spared(await render(repo.at(".", { directory: { include } })));
    expect(await sparedBy("*.yaml")).toEqual(["c1"]);
    expect(await sparedBy("{a.yaml, c.json}")).toEqual(["c2"]);
    expect(await sparedBy("a.yaml,c.json")).toEqual(["c0", "c2"]);
    expect(await sparedBy("./a.yaml")).toEqual(["c0"]);
    expect(await sparedBy("a.yaml")).toEqual([]);
  });

  test("behind a symlink to a folder is read, once", async () => {
    const repo = sourceRepository(
      { "app/own/a.yaml": configMap("a"), "base/b.yaml": configMap("b"), "up/x": "", "out/x": "", "gone/x": "" },
      { "app/base": "../base", "app/same": "own", "up/self": ".", "out/etc": "../..", "gone/base": "../bsae" },
    );
    const { render, failure } = renderer();
    const at = (path: string, exclude = "") => repo.at(path, { directory: { recurse: true, exclude } });
    expect(await render(at("app"))).toMatchObject({ origins: ["app/base/b.yaml:1", "app/own/a.yaml:1"], slips: [] });
    repo.commit({ "base/c.yaml": configMap("c") });
    expect((await render(at("app"))).names).toEqual(["b", "c", "a"]);
    expect(await failure(at("up"))).toContain("up/self: a symlink leads to its own parent");
    expect(await failure(at("out"))).toContain("leads outside");
    expect((await render(at("out", "etc/*"))).names).toEqual([]);
    expect((await render(repo.at("out"))).names).toEqual([]);
    expect(spared(await render(at("gone")))).toBe("all");
  });
});

test("a folder whose kustomization or Chart.yaml is misnamed is an error", async () => {
  const kustomization = "resources: [a.yaml]\n";
  const meta = "apiVersion: v2\nname: web\nversion: 1.0.0\n";
  const misnamed = [
    ...["Kustomization.yaml", "kustomisation.yaml", "kustomization.YML", "kustomization", "kustomize.yaml"].map(
      (name) => [name, kustomization],
    ),
    ...["chart.yaml", "Chart.yml", "Charts.yaml"].map((name) => [name, meta]),
  ].map(([name, content], at) => [`${at}/${name}`, content]);
  const flux = { apiVersion: "kustomize.toolkit.fluxcd.io/v1", kind: "Kustomization", metadata: { name: "flux" } };
  const repo = sourceRepository({
    ...Object.fromEntries(misnamed),
    "plain/kustomizations.yaml": flux,
    "plain/chart.yaml": configMap("chart"),
    "plain/kustomization.yaml.bak": kustomization,
  });
  const { render, failure } = renderer();
  for (const [at, [path]] of misnamed.entries())
    expect(await failure(repo.at(`${at}`))).toContain(`"${path}" is not read`);
  expect(await render(repo.at("plain"))).toMatchObject({ names: ["chart", "flux"], slips: [] });
});

describe("a chart", () => {
  test("with misnamed values or templates spares what they would give", async () => {
    const repo = sourceRepository({
      ...optional("a"),
      "a/values.yml": { extra: true },
      ...chart("b", "parent"),
      ...optional("b/charts/web"),
      "b/charts/web/Values.yaml": { extra: true },
      "c/Chart.yaml": { apiVersion: "v2", name: "c", version: "1.0.0" },
      "c/template/a.yaml": template("extra", "{}"),
    });
    const { render } = renderer();
    for (const path of ["a", "b", "c"]) {
      const rendered = await render(repo.at(path));
      expect([rendered.names.includes("extra"), spared(rendered)], path).toEqual([false, ["extra"]]);
    }
    expect((await render(repo.at("a", { helm: { valueFiles: ["values.yml"] } }))).slips).toEqual([]);
  });

  test("whose optional values file is just missed spares what that would give", async () => {
    const repo = sourceRepository({
      ...optional("web"),
      "env/prod.yml": { extra: true },
      "env/eu1.yaml": { extra: true },
      "env/us.yaml": { extra: true },
    });
    const { render } = renderer();
    const slipsOf = (...valueFiles: string[]) =>
      render(repo.at("web", { helm: { valueFiles, ignoreMissingValueFiles: true } }));
    for (const file of ["/env/prod.yaml", "/Env/prdo.yml", "/env/p*.yaml", "/env/$ARGOCD_APP_NAMESPCE.yml"])
      expect(spared(await slipsOf(file)), file).toEqual(["extra"]);
    expect((await slipsOf("/env/eu2.yaml", "/env/uk.yaml", "/env/dev.yaml")).slips).toEqual([]);
    expect((await slipsOf("/env/prod.yaml", "/env/prod.yml")).slips).toEqual([]);
    repo.commit({ "env/Dev.yaml": { extra: true } });
    expect(spared(await slipsOf("/env/eu2.yaml", "/env/uk.yaml", "/env/dev.yaml"))).toEqual(["extra"]);
  });
});
