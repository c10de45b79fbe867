import { expect, onTestFinished, test, vi } from "vitest";
import { readManifests } from "../src/model/index.ts";
import { tercet } from "./support/cli.ts";
import { cluster, uniqueName } from "./support/cluster.ts";
import { home } from "./support/controller.ts";
import { configMap, inNamespace } from "./support/manifests.ts";
import { scratch, scratchFile } from "./support/scratch.ts";
import { sidecar } from "./support/sidecar.ts";

const FILES = { "template.txt": "filled", "plain.yaml": configMap("plain") };
const PLUGIN = {
  kind: "ConfigManagementPlugin",
  metadata: { name: "fill" },
  spec: {
    discover: { fileName: "template.txt" },
    generate: {
      command: [
        "sh",
        "-c",
        'echo "{apiVersion: v1, kind: ConfigMap, metadata: {name: $(cat template.txt)}, data: {key: value}}"',
      ],
    },
  },
};

test("while a discovered sidecar is down, neither a new controller nor the CLI renders without it", async () => {
  const [sockets, place] = [scratch(), await home()];
  const fill = () =>
    sidecar(sockets, "fill", {
      matches: ({ files }) => "template.txt" in files,
      generate: ({ files }) => configMap(files["template.txt"]),
    });
  function start() {
    vi.stubEnv("ARGOCD_PLUGINSOCKFILEPATH", sockets);
    return place.start().finally(() => vi.unstubAllEnvs());
  }
  const first = await fill();
  let running = await start();
  onTestFinished(() => running.stop());
  const app = await place.deploy(FILES, { syncPolicy: { automated: { prune: true } } });
  expect((await app.synced()).sourceType).toBe("Plugin");

  await Promise.all([running.stop(), first.stop()]);
  running = await start();
  expect(await app.condition("ComparisonError")).toContain("The plugin fill does not answer");
  app.repo.git("checkout", "--quiet", "-b", "topic");
  app.repo.commit({ "template.txt": "planned" });
  app.repo.git("checkout", "--quiet", "main");
  const [file, plugin] = [scratchFile("app.yaml", app.manifest), ["--plugin", scratchFile("plugin.yaml", PLUGIN)]];
  const run = (...args: string[]) => tercet([...args, "-n", place.namespace], cluster);
  const [synced, unaided, compared, planned] = await Promise.all([
    run("sync", "-f", file, "--prune"),
    run("diff", "-f", file),
    run("diff", "-f", file, ...plugin),
    run("plan", "--repo", app.repo.url, "--revision", "topic", ...plugin),
  ]);
  expect(synced).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/plugin fill does not answer.*--plugin FILE/),
  });
  expect(unaided).toMatchObject({ code: 2, stderr: expect.stringContaining("plugin fill does not answer") });
  expect(compared).toMatchObject({ code: 0 });
  expect(planned).toMatchObject({ code: 1, stdout: expect.stringContaining("planned") });
  expect(await app.live(configMap("filled"))).toBeDefined();

  await fill();
  await app.synced(await app.push({ "template.txt": "again" }));
  expect(await app.live(configMap("again"))).toBeDefined();
  expect(await app.live(configMap("plain"))).toBeUndefined();
});

const mounts = (paths: Record<string, string>) =>
  Object.entries(paths).map(([name, mountPath]) => ({ name, mountPath }));
const SOCKETS = "/home/argocd/cmp-server/plugins";
const labels = { app: "repo-server" };
const REPO_SERVER = {
  apiVersion: "apps/v1",
  kind: "Deployment",
  metadata: { name: "argocd-repo-server" },
  spec: {
    replicas: 0,
    selector: { matchLabels: labels },
    template: {
      metadata: { labels },
      spec: {
        initContainers: [
          {
            name: "copyutil",
            image: "argocd.invalid/argocd:v3",
            volumeMounts: mounts({ "var-files": "/var/run/argocd" }),
          },
          { name: "unrelated", image: "tools.invalid/tools", volumeMounts: mounts({ keys: "/keys" }) },
        ],
        containers: [
          {
            name: "argocd-repo-server",
            image: "argocd.invalid/argocd:v3",
            volumeMounts: mounts({ plugins: SOCKETS, keys: "/keys" }),
          },
          {
            name: "vault",
            image: "tools.invalid/vault:1",
            command: ["/var/run/argocd/argocd-cmp-server"],
            securityContext: { runAsNonRoot: true, runAsUser: 999 },
            volumeMounts: mounts({
              "var-files": "/var/run/argocd",
              plugins: SOCKETS,
              tmp: "/tmp",
              config: "/home/argocd/cmp-server/config",
            }),
          },
        ],
        volumes: [
          ...["var-files", "plugins", "tmp", "keys"].map((name) => ({ name, emptyDir: {} })),
          { name: "config", configMap: { name: "cmp-plugin" } },
        ],
      },
    },
  },
};

test("doctor names Argo CD's sidecars, and install carries them over and keeps them", async () => {
  const { namespace, deploy } = await home();
  await cluster.create(inNamespace(namespace, REPO_SERVER));
  await deploy(FILES, { source: { plugin: { name: "fill" } } });
  const install = (...flags: string[]) => tercet(["install", "-n", namespace, "--replicas", "0", ...flags], cluster);
  const pod = async () =>
    (await cluster.get(`/apis/apps/v1/namespaces/${namespace}/deployments/tercet`)).spec.template.spec;
  async function findings() {
    const args = ["doctor", "-n", namespace, "-o", "json", "--plugin", scratchFile("plugin.yaml", PLUGIN)];
    const { installation, applications } = JSON.parse((await tercet(args, cluster)).stdout);
    expect(applications[0].sync).toBe("OutOfSync");
    return installation.filter(({ message }) => message.includes("sidecars"));
  }
  expect(await findings()).toMatchObject([
    {
      severity: "note",
      message: expect.stringContaining("argocd-repo-server has plugin sidecars that Tercet's Deployment lacks: vault"),
      details: expect.arrayContaining(["Volumes: var-files, plugins, tmp, config (ConfigMap cmp-plugin)."]),
      command: "tercet install --plugins --replicas 0",
    },
  ]);

  expect((await install()).code).toBe(0);
  expect(await findings()).toMatchObject([{ severity: "blocker", command: "tercet install --plugins" }]);

  expect((await install("--plugins")).code).toBe(0);
  const installed = await pod();
  const [controller, vault] = installed.containers;
  expect(installed.initContainers.map(({ name }) => name)).toEqual(["copyutil"]);
  expect(controller.securityContext).toMatchObject({ runAsUser: 999, runAsNonRoot: true });
  expect(controller.volumeMounts).toContainEqual({ name: "plugins", mountPath: SOCKETS });
  expect(vault.volumeMounts).toContainEqual({ name: "plugin-tmp", mountPath: "/tmp" });
  expect(vault.volumeMounts.find(({ mountPath }) => mountPath.endsWith("/serviceaccount")).name).toBe("no-token");
  expect(await findings()).toEqual([]);
  expect((await install()).stdout).not.toMatch(/created|updated/);
  await install("--no-plugins");
  expect((await pod()).containers).toHaveLength(1);
});

test("install takes sidecars from a file, and says so where there are none", async () => {
  const printed = await tercet(["install", "--print", "--plugins", scratchFile("repo-server.yaml", REPO_SERVER)]);
  const { object } = readManifests(printed.stdout, "output").at(-1);
  expect(object.spec.template.spec.containers.map(({ name }) => name)).toEqual(["tercet", "vault"]);
  const refused = await tercet(["install", "--plugins", "-n", uniqueName("empty")], cluster);
  expect(refused).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("has a plugin's sidecar, so nothing was installed"),
  });
});
