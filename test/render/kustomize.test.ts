import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { configMap, secret } from "../support/manifests.ts";
import { scratchFile } from "../support/scratch.ts";
import { chart, renderer, sourceRepository } from "./support.ts";

const web = {
  apiVersion: "apps/v1",
  kind: "Deployment",
  metadata: { name: "web" },
  spec: {
    selector: { matchLabels: { app: "web" } },
    template: { spec: { containers: [{ name: "web", image: "web:1" }] } },
  },
};
const base = { "base/kustomization.yaml": { resources: ["web.yaml"] }, "base/web.yaml": web };
const component = { apiVersion: "kustomize.config.k8s.io/v1alpha1", kind: "Component", resources: ["extra.yaml"] };
const options = (text: string) => ({ settings: { "kustomize.buildOptions": text } });

test("every field of the source is applied to an overlay", async () => {
  const repo = sourceRepository({
    ...base,
    "prod/kustomization.yaml": { resources: ["../base"], namePrefix: "old-" },
    "prod/Chart.yaml": "Kustomize wins",
    "extra/kustomization.yaml": component,
    "extra/extra.yaml": configMap("extra"),
  });
  const kustomize = {
    namePrefix: "p-",
    nameSuffix: "-s",
    namespace: "ns",
    images: ["web=mirror/web:$ARGOCD_APP_NAME"],
    replicas: [{ name: "web", count: "3" }],
    commonLabels: { team: "$ARGOCD_APP_PROJECT_NAME" },
    labelWithoutSelector: true,
    commonAnnotations: { link: "https://example.invalid/$KEPT" },
    patches: [{ target: { kind: "Deployment" }, patch: '[{"op": "add", "path": "/spec/paused", "value": true}]' }],
    components: ["../extra", "../missing"],
    ignoreMissingComponents: true,
  };
  const { objects, names, sourceTypes } = await renderer().render(repo.at("prod", { kustomize }));
  expect({ names, sourceTypes }).toEqual({ names: ["p-extra-s", "p-web-s"], sourceTypes: ["Kustomize"] });
  expect(objects[1]).toMatchObject({
    metadata: { namespace: "ns", labels: { team: "default" }, annotations: kustomize.commonAnnotations },
    spec: { replicas: 3, paused: true, template: { spec: { containers: [{ image: "mirror/web:shop" }] } } },
  });
  expect(objects[1].spec.selector).toEqual(web.spec.selector);
  const labelled = await renderer().render(repo.at("prod", { kustomize: { commonLabels: { team: "a" } } }));
  expect(labelled.objects[0].spec.selector.matchLabels).toEqual({ app: "web", team: "a" });
});

test("generators, transformers, linked and remote bases are checked out, and only they cause a new render", async () => {
  const remote = sourceRepository({
    "deep/kustomization.yaml": { resources: ["a.yaml"] },
    "deep/a.yaml": configMap("remote"),
  });
  const patcher = { apiVersion: "builtin", kind: "PatchTransformer", metadata: { name: "p" }, path: "patch.yaml" };
  const repo = sourceRepository(
    {
      ...base,
      "app/kustomization.yaml": {
        resources: ["linked", `${remote.url}//deep?ref=${remote.head()}`],
        configMapGenerator: [
          { name: "made", files: ["key=text.txt"], envs: ["a.env"], options: { disableNameSuffixHash: true } },
        ],
        transformers: ["../plugins"],
      },
      "app/text.txt": "text",
      "app/a.env": "A=1",
      "app/patch.yaml": configMap("made", { patched: "yes" }),
      "plugins/kustomization.yaml": { resources: ["patcher.yaml"] },
      "plugins/patcher.yaml": patcher,
    },
    { "app/linked": "../base" },
  );
  const { render, rendered } = renderer();
  expect(await render(repo.at("app"))).toMatchObject({
    names: ["made", "remote", "web"],
    data: { key: "text", A: "1", patched: "yes" },
  });
  repo.commit({ "base/README.md": "", "app/unused.yaml": "" });
  await render(repo.at("app"));
  expect(rendered).toHaveLength(1);
  repo.commit({ "base/web.yaml": configMap("replaced") });
  expect((await render(repo.at("app"))).names).toContain("replaced");
});

test("helmCharts works with --enable-helm, and says so without", async () => {
  const helmCharts = [{ name: "web", releaseName: "r", valuesFile: "values.yaml" }];
  const repo = sourceRepository({
    ...chart("charts/web", "web"),
    "app/kustomization.yaml": { helmGlobals: { chartHome: "../charts" }, helmCharts },
    "app/values.yaml": { a: "b" },
  });
  const { render, failure } = renderer();
  expect((await render(repo.at("app"), options("--enable-helm"))).data).toEqual({ a: "b" });
  expect(await failure(repo.at("app"))).toContain("add --enable-helm to kustomize.buildOptions");
});

test("without load restrictions, a build reads anywhere in its repository and nowhere else", async () => {
  const outside = scratchFile("outside.yaml", configMap("outside"));
  const generator = JSON.stringify({
    apiVersion: "builtin",
    kind: "ConfigMapGenerator",
    metadata: { name: "a" },
    files: [outside],
  });
  const escapes = [
    { resources: [outside] },
    { Resources: ["../../outside.yaml"] },
    { resources: ["../link.yaml"] },
    { secretGenerator: [{ name: "a", files: [`key=${outside}`] }] },
    { patches: [{ path: outside }] },
    { generators: [generator] },
    { helmCharts: [{ name: "../../../x" }] },
    { helmGlobals: { chartHome: "/" }, helmCharts: [{ name: "x" }] },
  ];
  const files = Object.fromEntries(
    escapes.map((kustomization, index) => [`${index}/kustomization.yaml`, kustomization]),
  );
  const repo = sourceRepository(
    { ...files, ...base, "in/kustomization.yaml": { resources: ["../base/web.yaml"] } },
    { "link.yaml": outside },
  );
  const { render, failure } = renderer();
  const unrestricted = options("--enable-helm --load-restrictor LoadRestrictionsNone");
  expect((await render(repo.at("in"), unrestricted)).names).toEqual(["web"]);
  expect(await failure(repo.at("in"))).toMatch(/'base\/web.yaml' is not in or below 'in'/);
  for (const index of escapes.keys())
    expect(await failure(repo.at(`${index}`), unrestricted)).toContain("leads outside");
});

test("errors name the cause, and show no Secret value or scratch path", async () => {
  const repo = sourceRepository({
    "cycle/kustomization.yaml": { resources: ["."] },
    "plugin/kustomization.yaml": { generators: ["a.yaml"] },
    "plugin/a.yaml": { apiVersion: "example.test/v1", kind: "Runner", metadata: { name: "a" } },
    "leak/kustomization.yaml": { secretGenerator: [{ name: "a", literals: ["marker-literal"] }] },
    "patch/kustomization.yaml": { resources: ["a.yaml"], patches: [{ patch: "stringData:\n  a: marker-patch\n" }] },
    "patch/a.yaml": secret("a", { a: "marker-data" }),
  });
  const { failure } = renderer();
  expect(await failure(repo.at("cycle"))).toContain("includes itself");
  expect(await failure(repo.at("plugin"))).toContain("adds --enable-alpha-plugins to kustomize.buildOptions");
  for (const path of ["leak", "patch"])
    expect(await failure(repo.at(path))).toMatch(/^kustomize failed: (?!.*(?:marker|tercet-render)).*\*\*\*/s);
  const versioned = repo.at("patch", { kustomize: { version: "v9" } });
  expect(await failure(versioned)).toContain("has no kustomize.path.v9");
  expect(await failure(versioned, { settings: { "kustomize.path.v9": `${repo.dir}/gone` } })).toContain(
    "not installed",
  );
});

test("an entry is read for what it is, whatever else it looks like", async () => {
  const server = createServer((_request, response) => response.end(JSON.stringify(configMap("served"))));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const repo = sourceRepository({
    "kustomization.yaml": {
      resources: ["app@v1/a.yaml", `http://127.0.0.1:${server.address().port}/latest/install`],
      patchesStrategicMerge: [JSON.stringify(configMap("a", { up: "../../../../x" }))],
    },
    "app@v1/a.yaml": configMap("a"),
    "twice/kustomization.yaml": { resources: [] },
    "twice/Kustomization": { resources: [] },
  });
  const { render, failure } = renderer();
  expect(await render(repo.at("."))).toMatchObject({ names: ["a", "served"], data: { up: "../../../../x" } });
  expect(await failure(repo.at("twice"))).toContain("both kustomization.yaml and Kustomization");
});

test("an override finds an image by the name that the kustomization gives it, whatever the alphabet says", async () => {
  const repo = sourceRepository(base);
  const { render } = renderer();
  const imageWith = async (newName: string, override: string) => {
    repo.commit({
      "app/kustomization.yaml": { resources: ["../base"], images: [{ name: "web", newName, newTag: "1.10" }] },
    });
    const { objects } = await render(repo.at("app", { kustomize: { images: [override] } }));
    return objects[0].spec.template.spec.containers[0].image;
  };
  for (const name of ["a.test:5000/web", "z.test/web"]) {
    expect(await imageWith(name, `${name}:2.10`)).toBe(`${name}:2.10`);
    expect(await imageWith(name, `${name}=mirror/web`)).toBe("mirror/web:1.10");
  }
  const digest = `sha256:${"a".repeat(64)}`;
  expect(await imageWith("a.test/web", `a.test/web@${digest}`)).toBe(`a.test/web@${digest}`);
  expect(await imageWith("a.test/web", "web=*:2")).toBe("a.test/web:2");
  expect(await imageWith("a.test/web", "other:2")).toBe("a.test/web:1.10");
});

test("a glob in components stands for the folders that it matches", async () => {
  const part = (name: string) => ({
    [`parts/${name}/kustomization.yaml`]: component,
    [`parts/${name}/extra.yaml`]: configMap(name.replace(".", "")),
  });
  const repo = sourceRepository({ ...base, ...part("one"), ...part("two"), ...part(".hidden"), "parts/README.md": "" });
  const { render, failure } = renderer();
  const at = (...components: string[]) => repo.at("base", { kustomize: { components } });
  expect((await render(at("../parts/*"))).names).toEqual(["one", "two", "web"]);
  expect((await render(at("../p*/t[uvw]?", "../parts/two"))).names).toEqual(["two", "web"]);
  repo.commit(part("three"));
  expect((await render(at("../parts/*"))).names).toEqual(["one", "three", "two", "web"]);
  expect(await failure(at("../none/*"))).toContain('"../none/*" does not exist');
  expect(await failure(at("../../*"))).toContain("leads outside");
});

test("words and dates in a transformer's configuration mean what they do to Kustomize", async () => {
  const meanings = {
    yes: "yes",
    off: "off",
    "2024-1-2": "2024-01-02T00:00:00Z",
    "2024-02-30": "2024-02-30",
    "2024-01-02 03:04:05.50": "2024-01-02T03:04:05.5Z",
    "2024-01-02T03:04:05": "2024-01-02T03:04:05",
    "2024-01-02T03:04:05+02:00": "2024-01-02T03:04:05+02:00",
  };
  const entries = Object.keys(meanings).map((text, index) => `  key${index}: ${text}\n`);
  const repo = sourceRepository({
    "web/kustomization.yaml": { resources: ["a.yaml"], transformers: ["t.yaml"] },
    "web/a.yaml": configMap("a"),
    "web/t.yaml": `apiVersion: builtin\nkind: AnnotationsTransformer\nmetadata: { name: t }
fieldSpecs: [{ path: metadata/annotations, create: true }]\nannotations:\n${entries.join("")}`,
  });
  const { objects } = await renderer().render(repo.at("web"));
  expect(Object.values(objects[0].metadata.annotations)).toEqual(Object.values(meanings));
});

test("an exec plugin runs only with the administrator's build options, and may read the whole repository", async () => {
  const annotations = { "config.kubernetes.io/function": "exec:\n  path: ../tools/make.sh\n" };
  const item = "{apiVersion: v1, kind: ConfigMap, metadata: {name: $ARGOCD_APP_NAME-$(cat ../name.txt)}}";
  const repo = sourceRepository({
    "app/kustomization.yaml": { generators: ["maker.yaml"] },
    "app/maker.yaml": { apiVersion: "example.test/v1", kind: "Maker", metadata: { name: "a", annotations } },
    "tools/make.sh": `#!/bin/sh\ncat >/dev/null\necho "{apiVersion: config.kubernetes.io/v1, kind: ResourceList, items: [${item}]}"\n`,
    "name.txt": "made",
  });
  repo.git("update-index", "--chmod=+x", "tools/make.sh");
  repo.git("commit", "--message", "Make it a program");
  const { render, failure } = renderer();
  const options = (text: string) => ({ settings: { "kustomize.buildOptions": text } });
  expect((await render(repo.at("app"), options("--enable-alpha-plugins --enable-exec"))).names).toEqual(["shop-made"]);
  for (const text of ["", "--enable-alpha-plugins", "--enable-exec"])
    expect(await failure(repo.at("app"), options(text))).toContain("adds --enable-alpha-plugins --enable-exec to");
});
