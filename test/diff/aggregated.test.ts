// An aggregated API may ignore dryRun, so it is sent none.
import { once } from "node:events";
import { createServer } from "node:https";
import { afterAll, expect, test } from "vitest";
import { applyMergePatch } from "../../src/model/index.ts";
import { issueCertificate } from "../../src/sandbox/index.ts";
import { cluster, uniqueName } from "../support/cluster.ts";
import { until } from "../support/until.ts";
import { clientFor, newApp } from "./support/app.ts";
import { installGadgets } from "./support/objects.ts";

const group = `${uniqueName("disks")}.example.com`;
const apiVersion = `${group}/v1`;
const disk = (name, size) => ({ apiVersion, kind: "Disk", metadata: { name }, spec: { size } });
const disks = new Map();
const dryRuns: string[] = [];

/** It carries out every write. */
function answer(method, path, body) {
  const verbs = ["get", "list", "create", "patch", "delete"];
  const resources = [{ name: "disks", singularName: "disk", kind: "Disk", namespaced: true, verbs }];
  if (path === `/apis/${apiVersion}`) return { kind: "APIResourceList", groupVersion: apiVersion, resources };
  const [, namespace, name = body?.metadata?.name] = /namespaces\/([^/]+)\/disks(?:\/(\w+))?$/.exec(path) ?? [];
  const items = [...disks.values()].filter(({ metadata }) => metadata.namespace === namespace);
  if (path.endsWith("/disks") && method === "GET") return { apiVersion, kind: "DiskList", metadata: {}, items };
  const id = `${namespace}/${name}`;
  const before = disks.get(id);
  if (method === "DELETE") disks.delete(id);
  if (method !== "POST" && method !== "PATCH") return before;
  return disks.set(id, applyMergePatch(before ?? { metadata: { uid: id, resourceVersion: "1" } }, body)).get(id);
}

const certificate = await issueCertificate(cluster.authority, { name: "disks", hosts: ["localhost"] });
const server = createServer(certificate, (request, response) => {
  void request.toArray().then((chunks) => {
    const [url, text] = [new URL(request.url, "https://localhost"), Buffer.concat(chunks).toString()];
    if (`${url.search}${text}`.includes("dryRun")) dryRuns.push(`${request.method} ${url.pathname}`);
    const found = answer(request.method, url.pathname, text ? JSON.parse(text) : undefined);
    response.writeHead(found ? 200 : 404, { "content-type": "application/json" });
    response.end(JSON.stringify(found ?? { kind: "Status", reason: "NotFound", code: 404 }));
  });
});
await once(server.listen(0, "127.0.0.1"), "listening");
const service = { namespace: await cluster.namespace(), name: "disks" };
const apiService = {
  apiVersion: "apiregistration.k8s.io/v1",
  kind: "APIService",
  metadata: { name: `v1.${group}` },
  spec: {
    group,
    version: "v1",
    groupPriorityMinimum: 1000,
    versionPriority: 1,
    insecureSkipTLSVerify: true,
    service: { ...service, port: server.address().port },
  },
};
const spec = { type: "ExternalName", externalName: "localhost" };
await cluster.create({ apiVersion: "v1", kind: "Service", metadata: service, spec });
await cluster.create(apiService);
afterAll(async () => {
  await cluster.delete(apiService);
  server.close().closeAllConnections();
});

const gadget = await installGadgets();
const narrow = await cluster.user([]);
const rbac = { apiVersion: "rbac.authorization.k8s.io/v1", metadata: { name: narrow.name } };
const apiGroups = ["", group, gadget({}).apiVersion.split("/")[0]];
await cluster.create({ ...rbac, kind: "ClusterRole", rules: [{ apiGroups, resources: ["*"], verbs: ["*"] }] });
await cluster.create({
  ...rbac,
  kind: "ClusterRoleBinding",
  roleRef: { kind: "ClusterRole", name: narrow.name },
  subjects: [{ kind: "User", name: narrow.name }],
});

async function clientThatSeesDisks(kubeconfig) {
  const client = await clientFor(kubeconfig);
  await until("disks are served", async () => {
    const type = (await client.discover({ notBefore: Date.now() })).preferred({ group, kind: "Disk" });
    return type && client.list(type);
  });
  return client;
}

test.each([
  ["may", cluster.kubeconfig],
  ["may not", narrow.kubeconfig],
])("an aggregated API is sent no dry run by one who %s read APIServices", async (_, kubeconfig) => {
  const client = await clientThatSeesDisks(kubeconfig);
  const app = await newApp({ client });
  const sizes = () => ["a", "b", "c"].map((name) => disks.get(`${app.namespace}/${name}`)?.spec.size);
  await app.sync(disk("a", "1Gi"), disk("b", "1Gi"));

  app.git = [disk("a", "9Gi"), disk("c", "2Gi")];
  expect((await app.diff()).resources[0]).toMatchObject({
    status: "OutOfSync",
    unconfirmed: expect.stringContaining("aggregated API"),
  });
  const ref = { type: (await client.discover()).preferred({ group, kind: "Disk" }), namespace: app.namespace };
  await expect(client.delete({ ...ref, name: "a" }, { dryRun: true })).rejects.toThrow("No dry run was sent");
  await expect(client.patch({ ...ref, name: "a" }, "merge", {}, { dryRun: true })).rejects.toThrow("No dry run");
  expect(sizes()).toEqual(["1Gi", "1Gi", undefined]);

  await app.sync();
  expect(sizes()).toEqual(["9Gi", undefined, "2Gi"]);
  expect(dryRuns).toEqual([]);
});

test("one who may not read APIServices still has a custom resource confirmed", async () => {
  const app = await newApp({ client: await clientThatSeesDisks(narrow.kubeconfig), prunes: false });
  await app.sync(gadget({ size: 1 }));
  app.git = [gadget({ size: 2 })];
  expect((await app.diff()).resources[0]).toMatchObject({ status: "OutOfSync", unconfirmed: undefined });
});
