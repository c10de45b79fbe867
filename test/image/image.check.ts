// Installs the chart, runs its pod from the image, and deploys one source of each type.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { chownSync } from "node:fs";
import { join } from "node:path";
import { Agent, fetch as fetchWith } from "undici";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { findProgram, packageVersion } from "../../src/platform/index.ts";
import { signing } from "../git/signing.ts";
import { chart, template } from "../render/support.ts";
import { cluster, uniqueName } from "../support/cluster.ts";
import { startGitea } from "../support/gitea.ts";
import { application, configMap, inNamespace, secret } from "../support/manifests.ts";
import { CHART_TYPES, pack, packagesOf } from "../support/registry.ts";
import { scratch, scratchFile } from "../support/scratch.ts";
import { sidecar } from "../support/sidecar.ts";
import { ageKey } from "../support/sops.ts";
import { ensureSsh, knownHostsLine, sshKey } from "../support/ssh.ts";
import { until } from "../support/until.ts";
import { imageConfig, inImage, startPod } from "./pod.ts";

await ensureSsh();
const [hostKey, userKey, age, sign] = [sshKey(), sshKey(), ageKey(), await signing()];
const signer = sign.newKey("ada");
const gitea = await startGitea({ sshHostKey: hostKey.privateKey });
afterAll(gitea.stop);
const { upload, pushArtifact } = packagesOf(gitea);

// Every source gives the ConfigMap "proof", whose "by" says what has rendered it.
const proof = (by: string) => configMap("proof", { by });
const proving = (folder: string, by: string) => ({
  ...chart(folder, folder),
  [`${folder}/values.yaml`]: {},
  [`${folder}/templates/main.yaml`]: template("proof", `{by: "${by}"}`),
});

const large = JSON.stringify(proof("lfs"));
const oid = createHash("sha256").update(large).digest("hex");
const repo = await gitea.createRepository("all", {
  "plain/a.yaml": proof("plain"),
  ...proving("helm", "helm {{ substr 0 2 .Capabilities.HelmVersion.Version }}"),
  "kustomize/a.yaml": configMap("oof", { by: "kustomize" }),
  "kustomize/kustomization.yaml": { namePrefix: "pr", resources: ["a.yaml"] },
  "jsonnet/a.jsonnet": `${JSON.stringify(proof(""))} + { data: { by: "json" + "net" } }`,
  "sops/a.yaml": age.encrypt("a.yaml", proof("sops"), "--encrypted-regex=^data$"),
  "lfs/a.json": `version https://git-lfs.github.com/spec/v1\noid sha256:${oid}\nsize ${large.length}\n`,
  ".gitattributes": "lfs/a.json filter=lfs\n",
});
sign.commit(repo, signer);
await repo.push();
const { authorization } = gitea;
await fetch(`${repo.url}/info/lfs/objects/${oid}/${large.length}`, {
  method: "PUT",
  headers: { authorization },
  body: large,
});
await gitea.api("POST", `/repos/${repo.path}/keys`, { title: "deploy", key: userKey.publicKey, read_only: true });
await upload("POST", "/api/packages/tester/helm/api/charts", await pack(proving("web", "chart"), "web"));
await pushArtifact("db", "1.0.0", await pack(proving("db", "oci chart"), "db"), CHART_TYPES);
await pushArtifact("files", "1", await pack({ "app/a.yaml": proof("oci") }, "app"), {
  config: "application/vnd.oci.image.config.v1+json",
  layer: "application/vnd.oci.image.layer.v1.tar+gzip",
});

const [charts, registry] = [`${gitea.url}/api/packages/tester/helm`, `${gitea.host}/tester`];
const login = { username: gitea.username, password: gitea.password };
const REPOSITORIES = [
  { url: repo.url, ...login, enableLfs: "true" },
  { url: repo.sshUrl, sshPrivateKey: userKey.privateKey },
  { url: charts, ...login, type: "helm" },
  { url: registry, ...login, enableOCI: "true", insecureOCIForceHttp: "true" },
  { url: `oci://${registry}/files`, ...login, type: "oci", insecureOCIForceHttp: "true" },
];

const SOURCES = [
  ["a directory over HTTP", "plain", { path: "plain" }],
  ["a directory over SSH", "plain", { path: "plain", repoURL: repo.sshUrl }],
  ["a signed commit", "plain", { path: "plain", project: "signed" }],
  ["a file in LFS", "lfs", { path: "lfs" }],
  ["Helm 4", "helm v4", { path: "helm" }],
  ["Helm 3", "helm v3", { path: "helm", source: { helm: { version: "v3" } } }],
  ["Kustomize", "kustomize", { path: "kustomize" }],
  ["Jsonnet", "jsonnet", { path: "jsonnet" }],
  ["SOPS", "sops", { path: "sops" }],
  [
    "a chart repository",
    "chart",
    { repoURL: charts, targetRevision: "1.x", source: { chart: "web", path: undefined } },
  ],
  [
    "a chart in OCI",
    "oci chart",
    { repoURL: registry, targetRevision: "1.x", source: { chart: "db", path: undefined } },
  ],
  ["an OCI artifact", "oci", { repoURL: `oci://${registry}/files`, targetRevision: "1", path: "app" }],
] as const;

test("its own user is not root, and cannot change it", () => {
  expect([imageConfig.User, inImage("id", "-un")]).toEqual(["1000:1000", "node"]);
  expect(inImage("find", "/app", "/usr/local/bin", "-writable")).toBe("");
  expect(inImage("tercet", "--version")).toContain(packageVersion());
});

describe.each([
  ["as installed", {}],
  ["beside a plugin's sidecar", { plugins: { sidecars: [{ name: "plugin", image: "plugin" }] } }],
])("%s", (_, values) => {
  const namespace = uniqueName("image");
  const settings = { namespace, labels: { "app.kubernetes.io/part-of": "argocd" } };
  const selfSigned = { dispatcher: new Agent({ connect: { rejectUnauthorized: false } }) };
  let pod;

  beforeAll(async () => {
    const file = scratchFile("values.json", { image: { repository: "tercet" }, ...values });
    const install = ["install", "tercet", "deploy/chart", "-n", namespace, "--create-namespace", "-f", file];
    execFileSync(findProgram("helm"), install, { env: { HOME: scratch(), KUBECONFIG: cluster.adminKubeconfig } });
    const labels = { "argocd.argoproj.io/secret-type": "repository" };
    const project = await cluster.get(`/apis/argoproj.io/v1alpha1/namespaces/${namespace}/appprojects/default`);
    const scripts = {
      "resource.customizations.health.ConfigMap": 'return { status = "Suspended" }',
      "resource.customizations.ignoreDifferences.ConfigMap": "jqPathExpressions: [.data.other]",
    };
    const objects = [
      ...REPOSITORIES.map((fields, index) => secret(`repository-${index}`, fields, { namespace, labels })),
      inNamespace(namespace, age.secret()),
      configMap("argocd-cm", scripts, settings),
      configMap("argocd-gpg-keys-cm", { [signer.id]: signer.publicKey }, settings),
      configMap(
        "argocd-ssh-known-hosts-cm",
        { ssh_known_hosts: knownHostsLine(gitea.sshPort, hostKey.publicKey) },
        settings,
      ),
      {
        ...project,
        metadata: { name: "signed", namespace },
        spec: { ...project.spec, signatureKeys: [{ keyID: signer.id }] },
      },
    ];
    for (const object of objects) await cluster.create(object);
    pod = await startPod(await until("the pod exists", async () => (await cluster.list("v1", "Pod", namespace))[0]));
    await until("it is ready", async () => pod.hasEnded() || (await fetch("http://127.0.0.1:8080/readyz")).ok);
    if (pod.hasEnded()) throw new Error(pod.log());
  });
  afterAll(() => pod?.stop());

  /** Gives the ConfigMap's word, once the Lua script has judged it. */
  async function deploy(spec: object) {
    const name = await cluster.namespace("app");
    const account = `--serviceaccount=${namespace}:tercet`;
    await cluster.kubectl(["create", "role", "deploy", "-n", name, "--verb=*", "--resource=configmaps"]);
    await cluster.kubectl(["create", "rolebinding", "deploy", "-n", name, "--role=deploy", account]);
    const fields = { repoURL: repo.url, namespace: name, syncPolicy: { automated: {} }, ...spec };
    const app = await cluster.create(application(name, fields, { namespace }));
    await until("it is deployed", async () => {
      const { status } = await cluster.get(app);
      if (status.sync.status === "Synced" && status.health.status === "Suspended") return true;
      throw new Error(JSON.stringify(status));
    });
    return (await cluster.get(inNamespace(name, proof("")))).data.by;
  }

  test.runIf("plugins" in values)("deploys through a socket that only its owner may use", async () => {
    const sockets = pod.volumes["/home/argocd/cmp-server/plugins"];
    await sidecar(sockets, "plugin", { generate: () => proof("plugin") });
    chownSync(join(sockets, "plugin.sock"), 999, 999);
    expect(await deploy({ path: "plain", source: { plugin: { name: "plugin" } } })).toBe("plugin");
  });

  test.each(SOURCES)("deploys %s", async (_name, by, spec) => expect(await deploy(spec)).toBe(by));

  test("serves the UI and logins over TLS, and metrics on their own port", async () => {
    expect(await (await fetchWith("https://127.0.0.1:8080", selfSigned)).text()).toContain("<title>Tercet</title>");
    const { data } = await cluster.get(secret("argocd-initial-admin-secret", {}, { namespace }));
    const session = await fetchWith("https://127.0.0.1:8080/api/v1/session", {
      ...selfSigned,
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify({ username: "admin", password: atob(data.password) }),
    });
    expect(session.status).toBe(200);
    expect(await (await fetch("http://127.0.0.1:8082/metrics")).text()).toContain("tercet_shards_led 64");
  });

  test("ends on SIGTERM, and has logged no error", async () => {
    expect([await pod.stop(), pod.log()]).toEqual([0, expect.not.stringContaining('"level":"error"')]);
  });
});
