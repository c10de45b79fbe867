import { execFileSync } from "node:child_process";
import { chmodSync, linkSync, readdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { ConnectError } from "@connectrpc/connect";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { readSettings } from "../../src/model/index.ts";
import { gitVariables } from "../../src/source/plugins/environment.ts";
import { configMap } from "../support/manifests.ts";
import { scratch, scratchFile } from "../support/scratch.ts";
import { sidecar } from "../support/sidecar.ts";
import { renderer, sourceRepository } from "./support.ts";

function withSockets() {
  const [sockets, cache] = [scratch(), scratch()];
  return {
    sockets,
    restart: () => renderer(cache, { pluginSockets: sockets }),
    ...renderer(cache, { pluginSockets: sockets }),
  };
}

/** Leaves the socket behind, as a process that is killed does. */
async function crash(sockets: string, name: string, { stop }) {
  const [socket, kept] = [join(sockets, `${name}.sock`), join(sockets, "kept")];
  linkSync(socket, kept);
  await stop();
  renameSync(kept, socket);
}

const FILL = {
  matches: ({ files, directory }) => `${directory}/template.txt` in files,
  generate: ({ files, directory }) => configMap(files[`${directory}/template.txt`]),
};
const FILES = { "app/template.txt": "filled", "app/a.yaml": configMap("plain"), "other/a.yaml": configMap("other") };

/** The Application as the controller stores it after a render by these plugins. Without names, as Argo CD does. */
function renderedBy(...plugins: string[]) {
  const annotations = { "tercet.dev/state": JSON.stringify({ version: 1, plugins }) };
  const spec = { project: "default", destination: { namespace: "prod" } };
  return { application: { metadata: { name: "shop", annotations }, spec, status: { sourceType: "Plugin" } } };
}

const lookup = () => ({ project: "default", settings: readSettings({}), repositories: { secrets: [] }, notBefore: 0 });

describe("a sidecar", () => {
  test("gets the repository, the variables and the parameters, and its output stays off the disk", async () => {
    const long = `shared/${"long-name".repeat(20)}`;
    const repo = sourceRepository(
      { ...FILES, [long]: "far", "big/video.mp4": "" },
      { "app/link": `../${long}`, "other/out": "../../outside" },
    );
    const { sockets, render, cacheDirectory } = withSockets();
    const { calls } = await sidecar(sockets, "fill-v1", { generate: FILL.generate });
    const source = repo.at("app", {
      plugin: {
        name: "fill-v1",
        env: [{ name: "STAGE", value: "$ARGOCD_APP_NAME-$KUBE_VERSION-$HOME-$$" }],
        parameters: [
          { name: "my-size", string: "" },
          { name: "files", array: ["a", "b"], map: { "image.tag": "1" } },
        ],
      },
    });
    const settings = { "reposerver.plugin.tar.exclusions": "*.md; big" };
    expect(await render(source, { settings })).toMatchObject({
      names: ["filled"],
      sourceTypes: ["Plugin"],
      plugins: ["fill-v1"],
    });
    await render(source, { settings });
    expect(calls).toHaveLength(1);
    expect(calls[0].env).toMatchObject({
      ARGOCD_APP_REVISION: repo.head(),
      ARGOCD_APP_NAMESPACE: "prod",
      KUBE_API_VERSIONS: "example.com/v1,v1",
      ARGOCD_ENV_STAGE: "shop-1.34.3--$",
      ARGOCD_APP_PARAMETERS:
        '[{"name":"my-size","string":""},{"array":["a","b"],"map":{"image.tag":"1"},"name":"files"}]',
      PARAM_MY_SIZE: "",
      PARAM_FILES_1: "b",
      PARAM_FILES_IMAGE_TAG: "1",
    });
    expect(calls[0].files).toMatchObject({ [long]: "far", "app/link": `../${long}` });
    expect(Object.keys(calls[0].files).filter((path) => /big|out$/.test(path))).toEqual([]);
    expect(readdirSync(cacheDirectory, { recursive: true }).filter((path) => /^renders.*\//.test(path))).toEqual([]);
  });

  test("is found by its rule, also when it starts late, unless the source names another tool", async () => {
    const repo = sourceRepository({ ...FILES, "app/kustomization.yaml": "{" });
    const { sockets, render, sources } = withSockets();
    const parameters = [{ name: "size", title: "Size", required: true, array: ["small"] }];
    expect((await render(repo.at("other"))).names).toEqual(["other"]);
    await sidecar(sockets, "a-grep", { matches: () => Promise.reject(new ConnectError("exit status 1")) });
    await sidecar(sockets, "fill", { ...FILL, parameters });
    expect((await render(repo.at("app"))).names).toEqual(["filled"]);
    expect((await render(repo.at("app", { plugin: {} }))).names).toEqual(["filled"]);
    expect((await render(repo.at("app", { directory: { include: "a.yaml" } }))).names).toEqual(["plain"]);
    expect((await render(repo.at("other"))).sourceTypes).toEqual(["Directory"]);
    expect(await sources.announcement(lookup(), repo.at("app"))).toEqual(parameters);
    expect(await sources.announcement(lookup(), repo.at("other"))).toBeUndefined();
    expect(sources.pluginNames()).toEqual(["a-grep", "fill"]);
  });

  test("that is missing, fails or prints no objects gives an error that names it", async () => {
    const repo = sourceRepository(FILES, { "other/out": "/etc" });
    const { sockets, failure } = withSockets();
    const using = (name: string, path = "app", more = {}) => failure(repo.at(path, { plugin: { name, ...more } }));
    await sidecar(sockets, "fill-v1", FILL);
    await sidecar(sockets, "chatty", { generate: () => [configMap("a"), { error: "the vault is sealed" }] });
    await sidecar(sockets, "torn", {
      generate: ({ env }) => Promise.reject(new ConnectError(`the template is torn at ${env.ARGOCD_ENV_PASSWORD}`)),
    });
    expect(await using("fill")).toContain(`With its version, the name is "fill-v1". Check that its sidecar runs`);
    expect(await using("../fill-v1")).toContain("which is not here");
    expect(await using("fill-v1", "other")).toContain("The discovery rule of the plugin fill-v1 does not match other");
    expect(await using("chatty")).toContain("A document in the output of the plugin chatty has no kind");
    expect(await using("chatty", "other")).toContain("The symlink at other/out leads outside");
    expect(await using("torn", "app", { env: [{ name: "PASSWORD", value: "hunter2-hunter2" }] })).toBe(
      "The plugin torn failed: the template is torn at ***",
    );
  });

  test.each([
    ["has stopped", (_sockets, _name, { stop }) => stop()],
    ["has crashed", crash],
  ])("that %s is not replaced by another tool or plugin, and other sources go on", async (_how, end) => {
    const repo = sourceRepository(FILES);
    const { sockets, render, failure, restart } = withSockets();
    // The cache now holds a render without the plugin.
    expect((await render(repo.at("app"))).names).toEqual(["plain"]);
    const fill = await sidecar(sockets, "fill", FILL);
    expect((await render(repo.at("app"))).names).toEqual(["filled"]);
    await end(sockets, "fill", fill);
    const down = "The plugin fill does not answer";
    expect(await failure(repo.at("app"), { ...renderedBy("fill"), hard: true })).toContain(down);
    expect(await failure(repo.at("app"), renderedBy("fill"))).toContain(down);
    expect(await failure(repo.at("app"), renderedBy())).toMatch(/fill does not answer|status.sourceType is Plugin/);
    expect((await render(repo.at("other"))).names).toEqual(["other"]);
    await sidecar(sockets, "greedy", { matches: () => true, generate: () => configMap("greedy") });
    expect(await restart().failure(repo.at("app"), renderedBy("fill"))).toContain(down);
  });

  test("that is down or has not started holds up a new source that it might take", async () => {
    const repo = sourceRepository(FILES);
    const { sockets, render, failure, restart } = withSockets();
    const waits = /plugin fill does not answer, and its discovery rule may match/;
    const [fill, named] = [await sidecar(sockets, "fill", FILL), await sidecar(sockets, "named", {})];
    await render(repo.at("other"));
    await crash(sockets, "fill", fill);
    expect(await restart().failure(repo.at("app"))).toMatch(waits);
    rmSync(join(sockets, "fill.sock"));
    await named.stop();
    expect(await failure(repo.at("app"))).toMatch(waits);
    vi.stubEnv("TERCET_PLUGIN_SIDECARS", "fill");
    onTestFinished(() => void vi.unstubAllEnvs());
    expect(await restart().failure(repo.at("app"))).toMatch(waits);

    expect((await render(repo.at("other"))).names).toEqual(["other"]);
    expect((await render(repo.at("app", { directory: { recurse: true } }))).names).toEqual(["plain"]);
    expect((await render(repo.at("app"), { status: { sourceType: "Directory" } })).names).toEqual(["plain"]);
    expect(await failure(repo.at("app"))).toMatch(waits);
  });

  test("that runs, and no longer matches, lets go of a source", async () => {
    const repo = sourceRepository(FILES);
    const { sockets, render, failure } = withSockets();
    await sidecar(sockets, "fill", FILL);
    expect((await render(repo.at("app"), renderedBy())).plugins).toEqual(["fill"]);
    repo.commit({ "app/template.txt": null });
    expect((await render(repo.at("app"), renderedBy("fill"))).names).toEqual(["plain"]);
    expect(await failure(repo.at("app"), renderedBy())).toContain("remove status.sourceType");
  });
});

test("a plugin's git gets the password for the repository's server alone", () => {
  const access = { secretNames: ["a"], username: "ada", password: "p $word'", insecure: false };
  const env = {
    PATH: process.env.PATH,
    GIT_CONFIG_NOSYSTEM: "1",
    ...Object.fromEntries(gitVariables("https://git.example.test/a.git", access)),
  };
  const fill = (host: string) =>
    execFileSync("git", ["credential", "fill"], {
      env,
      input: `protocol=https\nhost=${host}\n\n`,
      encoding: "utf8",
      stdio: "pipe",
    });
  expect(fill("git.example.test")).toContain("username=ada\npassword=p $word'\n");
  expect(() => fill("other.example.test")).toThrow("terminal prompts disabled");
});

describe("a plugin's file", () => {
  const definition = (spec) => ({ kind: "ConfigManagementPlugin", metadata: { name: "run" }, spec });
  const using = (content) => renderer(scratch(), { pluginFiles: [scratchFile("plugin.yaml", content)] });
  const SCRIPT = `#!/bin/sh\necho "{apiVersion: v1, kind: ConfigMap, metadata: {name: $(cat link made)$PARAM_SIZE}}"\n`;
  const repo = sourceRepository({ ...FILES, "app/deep/run.sh": SCRIPT }, { "app/link": "template.txt" });
  chmodSync(join(repo.dir, "app/deep/run.sh"), 0o755);
  repo.commit({});
  const commands = {
    init: { command: ["sh", "-c"], args: ["printf %s -by- >made"] },
    generate: { command: ["./deep/run.sh"] },
  };

  test.each([{ fileName: "./temp*.txt" }, { find: { glob: "**/run.sh" } }, { find: { command: ["ls", "link"] } }])(
    "is found by %j, and runs its commands",
    async (discover) => {
      const { render } = using(definition({ ...commands, discover, preserveFileMode: true }));
      const plugin = { parameters: [{ name: "size", string: "large" }] };
      expect((await render(repo.at("app", { plugin }))).names).toEqual(["filled-by-large"]);
      expect((await render(repo.at("other"))).names).toEqual(["other"]);
    },
  );

  test("may be a ConfigMap, and announces parameters", async () => {
    const parameters = { static: [{ name: "size" }], dynamic: { command: ["echo", '[{"name":"colour"}]'] } };
    const data = { "plugin.yaml": JSON.stringify(definition({ ...commands, version: "v2", parameters })) };
    const { sources, failure } = using(configMap("plugin", data));
    const source = repo.at("app", { plugin: { name: "run-v2" } });
    expect(await sources.announcement(lookup(), source)).toEqual([{ name: "colour" }, { name: "size" }]);
    expect(await failure(source)).toMatch(/cannot run .\/deep\/run.sh.*preserveFileMode/);
  });

  test("that is wrong is named with its fault", async () => {
    expect(await using(definition({})).failure(repo.at("app"))).toMatch(/plugin.yaml is not a valid .* spec.generate/);
    expect(await using(configMap("a")).failure(repo.at("app"))).toContain("has no ConfigManagementPlugin");
  });
});

test("a Vault placeholder is refused where no plugin renders", async () => {
  const PLACEHOLDER = "<path:kv/data/shop#password | base64encode>";
  const secret = (fields, annotations = {}) => ({
    apiVersion: "v1",
    kind: "Secret",
    metadata: { name: "db", annotations },
    ...fields,
  });
  const refused = {
    "plain/a.yaml": secret({ stringData: { url: `postgres://shop:${PLACEHOLDER}@db` } }),
    "encoded/a.yaml": secret({ data: { password: btoa(PLACEHOLDER) } }),
    "bare/a.yaml": secret({ stringData: { password: "<password>" } }, { "avp.kubernetes.io/path": "kv/data/shop" }),
    "config/a.yaml": configMap("a", { password: PLACEHOLDER }),
  };
  const child = {
    apiVersion: "argoproj.io/v1alpha1",
    kind: "Application",
    metadata: { name: "child" },
    spec: { info: [{ value: PLACEHOLDER }] },
  };
  const repo = sourceRepository({
    ...refused,
    "fine/a.yaml": [
      secret({ stringData: { password: PLACEHOLDER } }, { "avp.kubernetes.io/ignore": "true" }),
      configMap("page", { html: '<path d="M0" fill="#fff"> <b>', route: "/files/<path:name>" }),
      child,
    ],
  });
  const { render, failure } = renderer();
  for (const file of Object.keys(refused))
    expect(await failure(repo.at(file.split("/")[0]))).toMatch(
      /a.yaml:1: \w+ \w+ has a Vault placeholder .* in (?:stringD|d)ata/,
    );
  expect((await render(repo.at("fine"))).names).toEqual(["db", "page", "child"]);
});
