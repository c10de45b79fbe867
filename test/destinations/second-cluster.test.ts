import { once } from "node:events";
import { chmodSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { type AddressInfo, connect } from "node:net";
import { delimiter, dirname } from "node:path";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { restore } from "../../src/library/index.ts";
import { project } from "../projects/support.ts";
import { tercet } from "../support/cli.ts";
import { cluster, privateCluster } from "../support/cluster.ts";
import { home } from "../support/controller.ts";
import { configMap, deployment, inNamespace, service } from "../support/manifests.ts";
import { type Files, scratchFile } from "../support/scratch.ts";
import { until } from "../support/until.ts";
import { base64, register } from "./support.ts";

const [second, { namespace, start, deploy }] = await Promise.all([privateCluster({ node: false }), home()]);
const { controller, stop } = await start();
afterAll(async () => {
  await stop();
  await second.stop();
});

const syncPolicy = { automated: { prune: true, selfHeal: true } };
const settings = configMap("settings");
const tlsClientConfig = { caData: base64(second.ca) };
const asAdmin = { server: second.server, config: { bearerToken: second.token, tlsClientConfig } };
const statusOf = (name: string) => controller.clusters().find((each) => each.name === name);

/** An application for a new namespace of the second cluster, through a Secret of its own. */
async function deployThere(fields: object, files: Files = { "a.yaml": settings }, spec: object = { syncPolicy }) {
  const there = await second.namespace("there");
  const registered = await register(namespace, { ...asAdmin, ...fields });
  await until("the cluster is known", () => statusOf(registered.name));
  const app = await deploy(files, { destination: { name: registered.name, namespace: there }, ...spec });
  onTestFinished(async () => {
    await cluster.delete(app.manifest);
    await cluster.delete(registered.manifest);
  });
  return {
    ...app,
    there,
    registered,
    live: <T extends typeof settings>(object: T) => second.get(inNamespace(there, object)),
  };
}

test("the controller deploys to a second cluster under the role that tercet rbac derives", async () => {
  const files = {
    "a.yaml": settings,
    "b.yaml": deployment("web"),
    "c.yaml": service("web"),
    "d.yaml": configMap("old"),
  };
  const app = await deployThere({ config: { bearerToken: "not-yet-issued", tlsClientConfig } }, files);
  await app.reaches("is Unknown", ({ sync }) => sync.status === "Unknown");

  const derived = await tercet(["rbac", "-f", "-", "--service-account", `${app.there}/deployer`], {
    kubeconfig: second.adminKubeconfig,
    input: JSON.stringify({
      ...app.manifest,
      spec: { ...app.manifest.spec, destination: { name: "in-cluster", namespace: app.there } },
    }),
  });
  expect(derived.code).toBe(0);
  await second.create({
    apiVersion: "v1",
    kind: "ServiceAccount",
    metadata: { name: "deployer", namespace: app.there },
  });
  await second.kubectl(["apply", "-f", "-"], derived.stdout);
  const bearerToken = (await second.kubectl(["create", "token", "deployer", "--namespace", app.there])).trim();
  await app.registered.edit({ config: { bearerToken, tlsClientConfig } });
  await app.synced();

  await second.patch(inNamespace(app.there, settings), { data: { key: "edited" } });
  await until("the edit is healed", async () => (await app.live(settings)).data.key === "value");
  await app.synced(await app.push({ "d.yaml": "" }));
  expect(await app.live(configMap("old"))).toBeUndefined();
  expect(second.activityOf(`system:serviceaccount:${app.there}:deployer`).writes().length).toBeGreaterThan(4);
  expect(cluster.requests(app.there)).toEqual([]);
  expect(statusOf(app.registered.name)).toMatchObject({
    applications: 1,
    connection: { status: "Successful", version: expect.stringMatching(/^1\.\d+\.\d+$/) },
  });
});

test("a cluster registered for some namespaces is asked about no other", async () => {
  const user = await second.user();
  const certificate = { certData: base64(user.certificate.cert), keyData: base64(user.certificate.key) };
  const config = { tlsClientConfig: { ...tlsClientConfig, ...certificate } };
  const app = await deployThere({ config, namespaces: "nowhere" });
  expect(await app.condition("ComparisonError")).toContain(`Add ${app.there} to namespaces in its Secret.`);
  await app.registered.edit({ namespaces: `nowhere, ${app.there}` });
  await app.synced();
  const outside = user.requests().filter(({ resource }) => resource && !resource.endsWith("reviews"));
  expect(outside.filter((request) => !["nowhere", app.there].includes(request.namespace ?? ""))).toEqual([]);

  const priority = {
    apiVersion: "scheduling.k8s.io/v1",
    kind: "PriorityClass",
    metadata: { name: app.there },
    value: 1,
  };
  const revision = await app.push({ "b.yaml": priority });
  expect(await app.condition("ComparisonError")).toContain('set clusterResources: "true"');
  await app.registered.edit({ clusterResources: "true" });
  await app.synced(revision);
  expect(await second.get(priority)).toBeDefined();
});

test("awsAuthConfig runs the program aws, here a stand-in, and requests go through the Secret's proxy", async () => {
  const credential = {
    apiVersion: "client.authentication.k8s.io/v1beta1",
    kind: "ExecCredential",
    status: { token: second.token },
  };
  const aws = scratchFile("aws", `#!/bin/sh\necho "$@" > "$0.args"\necho '${JSON.stringify(credential)}'\n`);
  chmodSync(aws, 0o755);
  vi.stubEnv("PATH", dirname(aws) + delimiter + process.env.PATH);
  const tunnels: string[] = [];
  const proxy = createServer().on("connect", ({ url = "" }, client) => {
    tunnels.push(url);
    const upstream = connect(Number(new URL(second.server).port), "127.0.0.1", () =>
      client.write("HTTP/1.1 200 OK\r\n\r\n"),
    );
    client.on("error", () => upstream.destroy()).pipe(upstream);
    upstream.on("error", () => client.destroy()).pipe(client);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    proxy.close();
    vi.unstubAllEnvs();
  });

  const proxyUrl = `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`;
  const app = await deployThere({ config: { awsAuthConfig: { clusterName: "prod" }, tlsClientConfig, proxyUrl } });
  await app.synced();
  expect(readFileSync(`${aws}.args`, "utf8")).toBe("eks get-token --cluster-name=prod --output=json\n");
  expect(new Set(tunnels)).toEqual(new Set([new URL(second.server).host]));
});

test("a sync that is under way goes on with the Secret's new credentials", async () => {
  const later = configMap("later", {}, { annotations: { "argocd.argoproj.io/sync-wave": "1" } });
  const balancer = service("web", { type: "LoadBalancer" });
  const app = await deployThere({}, { "a.yaml": balancer, "b.yaml": later });
  await app.reaches("waits", ({ operationState }) => operationState.message.startsWith("waiting for"));

  const user = await second.user();
  const certificate = { certData: base64(user.certificate.cert), keyData: base64(user.certificate.key) };
  await app.registered.edit({ config: { tlsClientConfig: { ...tlsClientConfig, ...certificate } } });
  await until("the new credentials are in use", () => user.requests().length > 0);
  const status = { loadBalancer: { ingress: [{ hostname: "web.example.invalid" }] } };
  await second.patch(inNamespace(app.there, balancer), { status }, { subresource: "status" });
  expect((await app.synced()).history).toHaveLength(1);
  expect(user.writes().map(({ name }) => name)).toEqual(["later"]);
});

test("sync -f reaches a registered cluster", async () => {
  const app = await deployThere({}, undefined, {});
  const options = { kubeconfig: cluster.kubeconfig, input: JSON.stringify(app.manifest) };
  expect((await tercet(["sync", "-f", "-", "--namespace", namespace], options)).code).toBe(0);
  expect(await app.live(settings)).toBeDefined();
});

test("a pruned object comes back through the cluster Secret that deleted it, and to no other server", async () => {
  const team = await project(namespace);
  const old = configMap("old");
  const app = await deployThere({}, { "a.yaml": settings, "b.yaml": old }, { syncPolicy, project: team.name });
  await app.synced();
  await app.synced(await app.push({ "b.yaml": null }));
  await team.edit({ destinations: [{ name: app.registered.name, namespace: app.there }] });
  // The server's address alone would lead to this Secret.
  const { metadata, stringData } = app.registered.manifest;
  const other = {
    ...app.registered.manifest,
    metadata: { ...metadata, name: "a-first" },
    stringData: { ...stringData, name: "other", config: JSON.stringify({ bearerToken: "wrong", tlsClientConfig }) },
  };
  await cluster.create(other);
  onTestFinished(() => cluster.delete(other));
  const { items } = await restore(app.name, { kubeconfig: cluster.kubeconfig, namespace });
  expect(items).toMatchObject([{ name: "old", outcome: "restored" }]);
  expect(await app.live(old)).toBeDefined();

  await second.delete(inNamespace(app.there, old));
  await app.patch({ spec: { syncPolicy: null } });
  await app.registered.edit({ server: cluster.server });
  expect((await restore(app.name, { kubeconfig: cluster.kubeconfig, namespace })).items[0].outcome).toBe("failed");
  expect(cluster.writes(app.there)).toEqual([]);
});

test("deleting an Application whose cluster is no longer registered deletes nothing", async () => {
  const app = await deployThere({});
  await app.synced();
  await app.patch({ metadata: { finalizers: ["resources-finalizer.argocd.argoproj.io"] } });
  await app.registered.edit({ config: "{broken" });
  await app.condition("InvalidSpecError");
  await cluster.delete(app.manifest);
  expect(await app.condition("DeletionError")).toContain("config is not valid JSON");

  await cluster.delete(app.registered.manifest);
  await until("it is deleted", async () => !(await app.read()));
  expect(await app.live(settings)).toBeDefined();
});

test("a dead cluster makes its own applications Unknown, holds up no other, and recovers by itself", async () => {
  const [far, near] = await Promise.all([deployThere({}), deploy({ "a.yaml": settings }, { syncPolicy })]);
  await Promise.all([far.synced(), near.synced()]);

  await second.restartApiServer(async () => {
    await far.reaches("is Unknown", ({ sync, health }) => sync.status === "Unknown" && health.status === "Unknown");
    expect(await far.condition("ComparisonError")).toContain(second.server);
    await until("the state is Failed", () => statusOf(far.registered.name)?.connection.status === "Failed");
    await near.synced(await near.push({ "b.yaml": configMap("more") }));
    await far.push({ "b.yaml": configMap("more") });
  });

  await far.synced();
  expect(await far.live(configMap("more"))).toBeDefined();
  expect(statusOf(far.registered.name)?.connection.status).toBe("Successful");
});
