import { createHash } from "node:crypto";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { canonicalJson } from "../../src/model/index.ts";
import { ensureJsonnet } from "../support/jsonnet.ts";
import { configMap } from "../support/manifests.ts";
import { scratch, scratchFile, writeFiles } from "../support/scratch.ts";
import { renderer, sourceRepository } from "./support.ts";

describe("a large directory", () => {
  const pair = (n: number, key = "old") => [configMap(`a${n}`, { key }), configMap(`b${n}`)];

  test("keeps the objects of the files that a commit leaves alone, and has the digest of their content", async () => {
    const repo = sourceRepository(Object.fromEntries(Array.from({ length: 60 }, (_, n) => [`${n}.yaml`, pair(n)])));
    const { render } = renderer();
    const before = await render(repo.at("."));
    repo.commit({ "7.yaml": pair(7, "new") });
    const { objects, digest } = await render(repo.at("."));
    expect(objects.filter((object) => !before.objects.includes(object))).toEqual(pair(7, "new"));
    // Applications store it, so another way to make it would have them all synced again.
    expect(digest).toBe(createHash("sha256").update(objects.map(canonicalJson).join("")).digest("base64url"));
  });

  test("has a large file parsed once for all applications, with the same result and errors as a small one", async () => {
    const manifest = `{apiVersion: v1, kind: A, metadata: {name: a}, id: 9007199254740993, text: ${"é".repeat(200_000)}}`;
    const repo = sourceRepository({ "good/a.yaml": `\n${manifest}`, "bad/a.yaml": `${manifest}\n---\nkind: B` });
    const { render, failure } = renderer();
    const [one, other] = await Promise.all(["one", "other"].map((instance) => render(repo.at("good"), { instance })));
    expect(one.items).toMatchObject([{ origin: "good/a.yaml:2", object: { id: 9007199254740993n } }]);
    expect(one.objects[0].text).toMatch(/^é{200000}$/);
    expect(other.objects[0]).toBe(one.objects[0]);
    expect(await failure(repo.at("bad"))).toContain('bad/a.yaml:3: this manifest needs "apiVersion"');
  });
});

describe("a directory", () => {
  test("gives its manifests in order, as recurse, include and exclude choose", async () => {
    const repo = sourceRepository(
      {
        "app/b.yaml": [configMap("b1"), configMap("b2")],
        "app/a.json": configMap("a"),
        "app/sub/c.yml": configMap("c"),
        "app/loud.YAML": configMap("loud"),
        "app/notes.txt": "kind: Nothing",
        "app/skipped.yaml": "# +argocd:skip-file-rendering\n{{ broken",
        "library/d.yaml": configMap("d"),
      },
      { "app/link.yaml": "../library/d.yaml", "app/dangling.yaml": "gone" },
    );
    const { render } = renderer();
    const names = async (directory) => (await render(repo.at("./app/", { directory }))).names;
    const plain = await render(repo.at("app"));
    expect(plain).toMatchObject({
      names: ["a", "b1", "b2", "d"],
      revisions: [repo.head()],
      sourceTypes: ["Directory"],
      warnings: ["app/dangling.yaml", "app/loud.YAML"].map((name) => ({
        type: "SkippedFileWarning",
        message: expect.stringContaining(name),
      })),
    });
    expect(plain.origins[1]).toBe("app/b.yaml:1");
    expect(await names({ recurse: true })).toEqual(["a", "b1", "b2", "d", "c"]);
    expect(await names({ recurse: true, include: "{*.yml,*.yaml}", exclude: "b.*" })).toEqual(["d", "c"]);
  });

  test("fails on a missing path, a broken file, a limit, or a way out of the repository", async () => {
    const outside = scratchFile("outside.yaml", configMap("outside"));
    const repo = sourceRepository(
      {
        "apps/web/a.yaml": [configMap("a"), configMap("b")],
        "broken/a.yaml": "kind: [",
        "abs/x": "",
        "up/x": "",
        "loop/x": "",
      },
      { "abs/a.yaml": outside, "up/a.yaml": "../../a.yaml", "loop/a.yaml": "a.yaml" },
    );
    const { failure } = renderer();
    expect(await failure(repo.at("apps/wbe"))).toMatch(/"apps\/wbe" does not exist\..*web/);
    expect(await failure(repo.at("broken"))).toMatch(/^broken\/a.yaml:\d/);
    for (const path of ["abs", "up", "../x", "/apps"]) expect(await failure(repo.at(path))).toContain("leads outside");
    expect(await failure(repo.at("loop"))).toContain("loop");
    for (const limit of ["tercet.limits.renderObjects", "tercet.limits.fileBytes"]) {
      expect(await failure(repo.at("apps/web"), { settings: { [limit]: "1" } })).toContain(limit);
    }
  });

  test("is rendered again only when a commit touches what it read", async () => {
    const repo = sourceRepository(
      { "app/a.yaml": configMap("a"), "lib/b.yaml": configMap("b") },
      { "app/b.yaml": "../lib/b.yaml" },
    );
    const { render, rendered } = renderer();
    const [first] = await Promise.all([render(repo.at("app")), render(repo.at("app"))]);
    const elsewhere = repo.commit({ "lib/other.yaml": configMap("other") });
    expect(await render(repo.at("app"))).toMatchObject({ digest: first.digest, revisions: [elsewhere] });
    expect(rendered).toHaveLength(1);
    repo.commit({ "lib/b.yaml": configMap("changed") });
    expect((await render(repo.at("app"))).names).toEqual(["a", "changed"]);
    repo.commit({ "app/.argocd-source-shop.yaml": { directory: { exclude: "a.yaml" } } });
    expect((await render(repo.at("app"))).names).toEqual(["changed"]);
    expect((await render(repo.at("app"), { revisions: [elsewhere] })).digest).toBe(first.digest);
  });

  test("has nothing of a submodule that is switched off", async () => {
    const [repo, inner] = [
      sourceRepository({ "a.yaml": configMap("a") }),
      sourceRepository({ "b.yaml": configMap("b") }),
    ];
    const gitmodules = `[submodule "inner"]\npath = inner\nurl = ${inner.url}\n`;
    repo.git("update-index", "--add", "--cacheinfo", `160000,${inner.head()},inner`);
    mkdirSync(join(repo.dir, "inner"));
    repo.commit({ ".gitmodules": gitmodules });
    const { render } = renderer();
    const source = repo.at(".", { directory: { recurse: true } });
    expect((await render(source)).names).toEqual(["a", "b"]);
    expect((await render(source, { settings: { "reposerver.enable.git.submodule": "false" } })).names).toEqual(["a"]);
    repo.commit({ ".gitmodules": `${gitmodules}update = none\n` });
    expect((await render(source)).names).toEqual(["a"]);
  });

  test("can be a working tree: the root, the application's directory, or a copy of that", async () => {
    const repo = sourceRepository({ "apps/web/a.yaml": configMap("a") });
    writeFiles(repo.dir, { "apps/web/new.yaml": configMap("new") });
    const { render, failure } = renderer();
    const copy = scratch({ "a.yaml": configMap("a"), "new.yaml": configMap("new") });
    for (const localDir of [repo.dir, join(repo.dir, "apps/web"), copy]) {
      expect((await render(repo.at("apps/web"), { localDir })).names).toEqual(["a", "new"]);
    }
    expect(await failure(repo.at("apps/gone"), { localDir: repo.dir })).toContain("does not exist");
  });

  test("never stands in for a plugin, the hydrator or a disabled tool", async () => {
    const repo = sourceRepository({
      "app/a.yaml": configMap("a"),
      "k/kustomization.yaml": {},
      "h/Chart.yaml": {},
      "j/a.jsonnet": "[]",
      "p/.argocd-source.yaml": { plugin: { name: "sops" } },
    });
    const { failure } = renderer();
    expect(await failure(repo.at("app", { plugin: {} }))).toContain("source.plugin names no plugin");
    expect(await failure(repo.at("p"))).toContain('plugin "sops"');
    expect(await failure(repo.at("app"), { status: { sourceType: "Plugin" } })).toContain(
      "status.sourceType is Plugin",
    );
    expect(await failure(repo.at("app"), { spec: { sourceHydrator: {} } })).toContain("sourceHydrator");
    for (const tool of ["kustomize", "helm", "jsonnet"]) {
      expect(await failure(repo.at(tool[0]), { settings: { [`${tool}.enable`]: "false" } })).toContain(
        `${tool}.enable`,
      );
    }
  });
});

describe("Jsonnet", () => {
  beforeAll(ensureJsonnet);
  const object = "{ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'a' }, data: data }";

  test("gets its variables, libraries and imports, and follows a change in those", async () => {
    const repo = sourceRepository({
      "app/main.jsonnet": `// import '../gone.libsonnet'\nfunction(n) local data = (import 'lib.libsonnet') + { n: n + 1, app: std.extVar('app') }; [${object}]`,
      "vendor/lib.libsonnet": "{ text: importstr '../text.txt' }",
      "text.txt": "one",
    });
    const jsonnet = {
      libs: ["vendor"],
      extVars: [{ name: "app", value: "$ARGOCD_APP_NAME $kept" }],
      tlas: [{ name: "n", value: "1", code: true }],
    };
    const { render } = renderer();
    const source = repo.at("app", { directory: { jsonnet } });
    expect((await render(source)).data).toEqual({ text: "one", n: 2, app: "shop $kept" });
    repo.commit({ "text.txt": "two" });
    expect((await render(source)).data.text).toBe("two");
  });

  test("imports nothing from outside the repository", async () => {
    const outside = scratchFile("outside.txt", "outside");
    const imports = [`'${outside}'`, `/* c */ @"../../outside.txt"`, `"\\u002f${outside.slice(1)}"`, "'link'"];
    const files = imports.map((path, index) => [
      `app/${index}.jsonnet`,
      `local data = { a: importstr ${path} }; ${object}`,
    ]);
    const repo = sourceRepository(Object.fromEntries(files), { "app/link": outside });
    const { failure } = renderer();
    for (const index of imports.keys()) {
      expect(await failure(repo.at("app", { directory: { include: `${index}.*` } }))).toContain("leads outside");
    }
    const extVars = [{ name: "a", value: `importstr '${outside}'`, code: true }];
    repo.commit({ "plain/a.jsonnet": "[]" });
    expect(await failure(repo.at("plain", { directory: { jsonnet: { extVars } } }))).toContain("leads outside");
  });
});
