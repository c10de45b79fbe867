import { readdirSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { canonicalSpec, IN_CLUSTER, readSettings, SECRET_TYPE_LABEL } from "../model/index.ts";
import { generate, type GeneratorInputs } from "./index.ts";

type Files = Record<string, string | Uint8Array | { link: string }>;

function inputsOf({ files = {} as Files, objects = [], data = {}, decisions } = {}): GeneratorInputs {
  const clusters = objects
    .filter(({ metadata }) => metadata.labels?.[SECRET_TYPE_LABEL] === "cluster")
    .map(({ metadata: { labels, annotations }, stringData }) => ({
      project: "",
      ...stringData,
      metadata: { labels, annotations },
    }));
  const list = async (directory: string) => {
    const start = directory && `${directory}/`;
    const entries = Object.entries(files).flatMap(([path, content]) => {
      const [name, ...below] = path.slice(start.length).split("/");
      const type = below.length > 0 ? "directory" : Object.hasOwn(Object(content), "link") ? "symlink" : "file";
      return path.startsWith(start) ? [[name, { name, type }] as const] : [];
    });
    return [...new Map(entries).values()];
  };
  const read = async (paths) =>
    paths.map((path) => Buffer.from(Object.hasOwn(Object(files[path]), "link") ? files[path].link : files[path]));
  return {
    settings: readSettings(data),
    world: {},
    pause() {},
    clusters: () => [{ ...IN_CLUSTER, project: "" }, ...clusters],
    git: async () => ({ revision: "c0ffee", list, read }),
    decisions: async () => decisions,
    ask: async () => [{ number: "4" }],
  };
}

const setOf = (spec) => ({
  apiVersion: "argoproj.io/v1alpha1",
  kind: "ApplicationSet",
  metadata: { name: "s", namespace: "argocd" },
  spec,
});

const CASES = new URL("../../test/cases/appset/", import.meta.url);

test.each(readdirSync(CASES))("%s gives what Argo CD made of it", async (name) => {
  const { spec, expect: expected, tolerate = {}, ...world } = JSON.parse(readFileSync(new URL(name, CASES), "utf8"));
  const generating = generate(setOf(spec), inputsOf(world));
  if (expected.error && expected.error.reason !== "ApplicationValidationError") {
    const { reason, mentions = "" } = expected.error;
    return expect(generating).rejects.toMatchObject({ reason, message: expect.stringContaining(mentions) });
  }
  const meant = (value) =>
    JSON.parse(
      Object.entries<string>(tolerate.texts ?? {}).reduce(
        (text, [from, to]) => text.replaceAll(from, to),
        JSON.stringify(value),
      ),
    );
  const wanted = expected.applications.map((each) => ({
    ...each,
    spec: canonicalSpec(each.spec),
  }));
  const made = (await generating).applications
    .map(({ application: { metadata, spec: madeSpec } }) => ({ ...metadata, namespace: undefined, spec: madeSpec }))
    .filter((each) => !expected.error || wanted.some((it) => it.name === each.name));
  expect(meant(made)).toEqual(meant(wanted));
});

const template = (name: string) => ({
  metadata: { name },
  spec: { project: "default", source: { repoURL: "r" }, destination: { name: "in-cluster" } },
});
const run = (generators, name = "{{.app}}", world = {}, more = {}) =>
  generate(setOf({ goTemplate: true, generators, template: template(name), ...more }), inputsOf(world));
const namesOf = async (...args: Parameters<typeof run>) =>
  (await run(...args)).applications.map(({ application }) => application.metadata.name);
const git = (kind: string, ...paths: string[]) => ({ git: { repoURL: "r", [kind]: paths.map((path) => ({ path })) } });
const list = (...apps: string[]) => ({ list: { elements: apps.map((app) => ({ app })) } });

test.each([
  [{ spec: { project: "default", '{{"project"}}': "admin" } }],
  [{ spec: { project: "default" }, '{{"spec"}}': { project: "admin" } }],
])("no key of %j renders to another project", async (written) => {
  const { applications } = await run([list("a")], "a", {}, { template: { metadata: { name: "a" }, ...written } });
  expect(applications[0].application.spec.project).toBe("default");
});

describe("what would give too few Applications is an error", () => {
  test.each([
    [{}, "names no generator"],
    [{ lsit: { elements: [] } }, 'Did you mean "list"'],
    [{ folders: {} }, '"folders", which is no generator'],
    [{ selector: { matchLabels: { a: "b" } } }, "names no generator"],
    [{ list: {} }, "neither elements nor elementsYaml"],
    [{ list: { element: [] } }, 'Did you mean "elements"'],
    [{ git: { repoURL: "r" } }, "needs directories or files"],
    [{ matrix: { generators: [list("a"), {}] } }, "spec.generators[1].matrix.generators[1] names no generator"],
    [{ matrix: { generators: [list("a")] } }, "exactly two"],
    [{ merge: { mergeKeys: ["app"], generators: [list("a", "a"), list()] } }, "twice"],
    [git("directories", "apps/[a"), 'pattern "apps/[a"'],
    [git("directories", "apps/[a-]"), "cannot be read"],
    [git("directories", "apps/\\"), "cannot be read"],
    [git("files", "apps/[a.yaml"), "cannot be read"],
    [git("files", "../x"), "from the repository's root"],
    [{ ...list("a"), selector: { matchExpressions: [{ key: "app", operator: "in", values: ["a"] }] } }, "operator"],
    [{ clusters: { selector: { matchExpressions: [{ key: "a", operator: "In" }] } } }, "needs values"],
    [{ list: { elementsYaml: "map[a:b]" } }, "list of maps"],
  ])("%j", async (generator, message) => {
    await expect(run([list("sound"), generator])).rejects.toThrow(message);
  });

  test("a misspelt policy, and more Applications than the limit", async () => {
    await expect(run([list()], "x", {}, { syncPolicy: { applicationsSync: "create-onyl" } })).rejects.toThrow(
      "create-only",
    );
    const data = { "tercet.limits.setApplications": "3" };
    await expect(run([{ matrix: { generators: [list("a", "b"), list("c", "d")] } }], "x", { data })).rejects.toThrow(
      "limit of 3",
    );
  });
});

test("each Application says what made it", async () => {
  const matrix = { generators: [git("directories", "apps/*"), { clusters: {} }] };
  const { applications } = await run([list(), { matrix }], "{{.path.basename}}", { files: { "apps/web/a": "" } });
  const at = ["spec", "generators", 1, "matrix", "generators"];
  expect(applications.map(({ origins }) => origins)).toEqual([
    [
      { generator: "git", path: [...at, 0, "git"], item: "apps/web", repoURL: "r", revision: "c0ffee" },
      { generator: "clusters", path: [...at, 1, "clusters"], item: "in-cluster" },
    ],
  ]);
});

describe("Git files", () => {
  const files = { "a/x.yaml": "app: x", "a/b/y.yaml": "app: why", "c/z.yaml": "app: z" };
  const globbing = { "applicationsetcontroller.enable.new.git.file.globbing": "true" };
  test.each([
    ["a", {}, "why x"],
    ["./a/", {}, "why x"],
    [".", {}, "why x z"],
    ["a/*.yaml", {}, "why x"],
    ["a/**/*.yaml", {}, "why"],
    ["[!a]/*", {}, "z"],
    ["a/*.yaml", globbing, "x"],
    ["a/**/*.yaml", globbing, "why x"],
    ["{a,c}/*.yaml", globbing, "x z"],
  ])("%s with %j", async (pattern, data, names) => {
    expect((await namesOf([git("files", pattern)], "{{.app}}", { files, data })).join(" ")).toBe(names);
  });

  test("are read as people save them, and through symlinks that stay inside", async () => {
    const saved = {
      "t/bom.yaml": "\uFEFFapp: bom\r\n---\r\n",
      "t/wide.yaml": Buffer.from("\uFEFFapp: wide\r\n", "utf16le"),
      "t/link.yaml": { link: "../alias/real.yaml" },
      alias: { link: "shared" },
      "shared/real.yaml": "app: linked",
    };
    expect(await namesOf([git("files", "t/*")], "{{.app}}", { files: saved })).toEqual(["bom", "linked", "wide"]);
    for (const link of ["../../out", "/etc/passwd", "link.yaml"])
      await expect(run([git("files", "t/*")], "x", { files: { "t/link.yaml": { link } } })).rejects.toThrow("symlink");
  });
});

test("values in a matrix see both generators", async () => {
  const second = { clusters: { values: { name: "{{.app}}-{{.name}}" } } };
  expect(await namesOf([{ matrix: { generators: [list("a"), second] } }], "{{.values.name}}")).toEqual([
    "a-in-cluster",
  ]);
});

test("a decision resource names clusters, and one that has not decided is an error", async () => {
  const generators = [{ clusterDecisionResource: { configMapRef: "c", name: "p", values: { a: "{{.b}}" } } }];
  const world = (status) => ({
    decisions: {
      config: { matchKey: "to", kind: "placements" },
      objects: [{ kind: "Placement", metadata: { name: "p" }, status }],
    },
  });
  const { applications } = await run(
    generators,
    "{{.name}}",
    world({ clusters: [{ to: "in-cluster", n: 2 }, { to: "gone" }] }),
  );
  expect(applications.map(({ parameters }) => parameters)).toEqual([
    { ...IN_CLUSTER, to: "in-cluster", n: "2", values: { a: "{{.b}}" } },
  ]);
  expect(await namesOf(generators, "x", world({ clusters: [] }))).toEqual([]);
  await expect(run(generators, "x", world(undefined))).rejects.toThrow("no list in status.clusters");
});

test("a patch adds finalizers, and may not give a field the wrong type", async () => {
  const patch = (templatePatch: string) => run([list("a")], "a", {}, { templatePatch });
  const [{ application }] = (await patch("metadata: {finalizers: [mine]}")).applications;
  expect(application.metadata.finalizers).toEqual(["mine", "resources-finalizer.argocd.argoproj.io"]);
  await expect(patch("spec: {syncPolicy: {automated: {prune: 'yes'}}}")).rejects.toThrow("prune must be true or false");
  await expect(patch("metadata: {labels: {n: 1}}")).rejects.toThrow("must be a string");
});
