import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { readManifests } from "../src/model/index.ts";
import { findProgram, runProgram } from "../src/platform/index.ts";
import { signing } from "./git/signing.ts";
import { apiClient } from "./support/api.ts";
import { startTercet, tercet } from "./support/cli.ts";
import { cluster, uniqueName } from "./support/cluster.ts";
import { application, configMap, deployment, pod, secret } from "./support/manifests.ts";
import { repository } from "./support/repository.ts";
import { scratch, scratchFile } from "./support/scratch.ts";
import { until } from "./support/until.ts";

const install = (namespace, ...flags) => tercet(["install", "-n", namespace, ...flags], cluster);
const deploymentIn = (namespace) => cluster.get(`/apis/apps/v1/namespaces/${namespace}/deployments/tercet`);
const objectsIn = (text) => readManifests(text, "output").map(({ object }) => object);

const namespace = uniqueName("installed");
let first;
beforeAll(async () => {
  first = await install(namespace, "--image", "registry.invalid/tercet:1", "--replicas", "2");
});

test("its pods are admitted at the restricted level, and it says how to grant rights", async () => {
  expect(first).toMatchObject({ code: 0, stderr: expect.stringContaining(`--service-account ${namespace}/tercet`) });
  await until("both pods are ready", async () => (await deploymentIn(namespace)).status.readyReplicas === 2);
  await expect(cluster.create(pod("careless", {}, { namespace }))).rejects.toThrow(/violates PodSecurity "restricted/);
});

test("serve runs under that account with the Deployment's arguments, and deploys once tercet rbac allows it", async () => {
  const token = (await cluster.kubectl(["create", "token", "tercet", "-n", namespace])).trim();
  const [container] = (await deploymentIn(namespace)).spec.template.spec.containers;
  const args = [...container.args, "--listen", "127.0.0.1:0", "--allow-local-repos"];
  const server = startTercet(args, { kubeconfig: cluster.kubeconfigFor(token) });
  const [, url] = await server.printed(/listening on (http:\/\/[\d.:]+)/);
  for (const { httpGet } of [container.startupProbe, container.livenessProbe, container.readinessProbe])
    expect((await fetch(url + httpGet.path)).status).toBe(200);

  const name = await cluster.namespace("app");
  const repo = repository({ "config.yaml": configMap("config"), "web.yaml": deployment("web") });
  const manifest = application(
    name,
    { repoURL: repo.url, namespace: name, syncPolicy: { automated: {} } },
    { namespace },
  );
  const asAccount = ["--as", `system:serviceaccount:${namespace}:tercet`];
  await expect(cluster.kubectl([...asAccount, "get", "secrets", "-n", name])).rejects.toThrow(/forbidden/);
  const file = scratchFile("app.json", JSON.stringify(manifest));
  const roles = await tercet(
    ["rbac", "-f", file, "-n", namespace, "--service-account", `${namespace}/tercet`],
    cluster,
  );
  await cluster.kubectl(["apply", "-f", "-"], roles.stdout);
  await cluster.create(manifest);
  await until("it is Healthy", async () => (await cluster.get(manifest)).status?.health?.status === "Healthy");
  await until("events are recorded", async () =>
    (await cluster.list("v1", "Event", namespace)).some(({ reason }) => reason === "OperationCompleted"),
  );

  const initial = await cluster.get(secret("argocd-initial-admin-secret", {}, { namespace }));
  const login = { username: "admin", password: atob(initial.data.password) };
  const admin = apiClient(url, (await apiClient(url).ok("POST", "/api/v1/session", login)).token);
  const key = (await signing()).newKey("ada");
  await admin.ok("POST", "/api/v1/gpgkeys", { keyData: key.publicKey });
  expect((await admin.get("/api/v1/gpgkeys")).items).toMatchObject([{ keyID: key.id }]);
  await admin.ok("DELETE", `/api/v1/gpgkeys?keyID=${key.id}`);

  const trust = (serverName) =>
    admin.call("POST", "/api/v1/certificates", {
      items: [{ serverName, certType: "https", certData: btoa(cluster.ca) }],
    });
  for (const host of ["first.invalid", "second.invalid"]) expect((await trust(host)).body.items).toHaveLength(1);

  // As after an upgrade of the image alone.
  const role = await cluster.get(`/apis/rbac.authorization.k8s.io/v1/namespaces/${namespace}/roles/tercet`);
  await cluster.patch(role, { rules: role.rules.filter(({ resourceNames }) => !resourceNames) });
  let tries = 0;
  await until("a write says how to get the right", async () =>
    (await trust(`host-${tries++}.invalid`)).text.includes("tercet install"),
  );
  await install(namespace);
  await until("that gives it", async () => (await trust("last.invalid")).status === 200);

  const { code, stderr } = await server.stop();
  expect([code, stderr]).toEqual([0, expect.not.stringMatching(/"level":"(?:warn|error)"/)]);
});

test("a repeat changes nothing, keeps what was tuned, and repairs the rest", async () => {
  const path = `/apis/apps/v1/namespaces/${namespace}/deployments/tercet`;
  const container = "/spec/template/spec/containers/0";
  await cluster.patch(path, [
    { op: "add", path: `${container}/args/-`, value: "--interval=30s" },
    { op: "replace", path: `${container}/resources/requests/memory`, value: "1Gi" },
  ]);
  const tuned = (await deploymentIn(namespace)).spec;
  expect((await install(namespace)).stdout).not.toMatch(/created|updated/);
  await cluster.patch(path, [
    { op: "replace", path: `${container}/securityContext/readOnlyRootFilesystem`, value: false },
  ]);
  expect((await install(namespace)).stdout).toMatch(/Deployment \S+ updated/);
  expect((await deploymentIn(namespace)).spec).toEqual(tuned);
});

test("cluster-admin takes a flag, and is warned of for as long as it stays", async () => {
  const own = uniqueName("admin");
  for (const flags of [["--cluster-admin", "--replicas", "0"], []])
    expect((await install(own, ...flags)).stderr).toMatch(/No image is published[^]*warning: .* cluster-admin/);
  const account = `system:serviceaccount:${own}:tercet`;
  expect(await cluster.kubectl(["auth", "can-i", "*", "*", "-A", "--as", account])).toBe("yes\n");
});

test.each([
  ["Argo CD's running controller", deployment("argocd-application-controller"), "Stop it first"],
  [
    "someone else's account",
    { apiVersion: "v1", kind: "ServiceAccount", metadata: { name: "tercet" } },
    "lacks the label",
  ],
])("writes nothing beside %s", async (_what, object, message) => {
  const [taken, user] = await Promise.all([cluster.namespace(), cluster.user()]);
  await cluster.create({ ...object, metadata: { ...object.metadata, namespace: taken } });
  const { code, stderr } = await tercet(["install", "-n", taken], user);
  expect([code, stderr, user.writes()]).toEqual([2, expect.stringContaining(message), []]);
});

test.each([
  [["--replicas", "two"], "whole number"],
  [["--image", "a b"], "image's name"],
  [["--crds-only", "--cluster-admin"], "cannot be used with"],
  [["-n", "Bad_Name"], "not a namespace's name"],
])("refuses %j", async (flags, message) => {
  const { code, stdout, stderr } = await tercet(["install", "--print", ...flags]);
  expect([code, stdout, stderr]).toEqual([2, "", expect.stringContaining(message)]);
});

test("deploy/ is current, and builds to what --print gives", async () => {
  const [folder, options] = [scratch(), { timeoutMs: 120_000 }];
  await runProgram(process.execPath, ["--import", "tsx", "scripts/deploy.ts", folder], options);
  const generated = readdirSync(folder, { recursive: true }).filter((name) => name.includes("."));
  const filesIn = (dir) => generated.map((name) => [name, readFileSync(join(dir, name), "utf8")]);
  expect(generated).toContain("chart/base.json");
  expect(filesIn("deploy"), "run: npm run generate:deploy").toEqual(filesIn(folder));

  const built = await runProgram(findProgram("kustomize"), ["build", "deploy"], options);
  const printed = await tercet(["install", "--print"]);
  expect(new Set(objectsIn(built.stdout.toString()))).toEqual(new Set(objectsIn(printed.stdout)));
});
