import { once } from "node:events";
import { type AddressInfo, createServer, type Socket } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { unrestricted } from "../../src/access/index.ts";
import { controllerBackend, servicesFor } from "../../src/service/index.ts";
import { cluster } from "../support/cluster.ts";
import { home } from "../support/controller.ts";
import { configMap, inNamespace } from "../support/manifests.ts";
import { until } from "../support/until.ts";
import { base64, register } from "./support.ts";

const syncPolicy = { automated: {} };
const files = { "a.yaml": configMap("settings") };
const IN_CLUSTER = "https://kubernetes.default.svc";

async function running() {
  const { start, ...rest } = await home();
  const { controller, stop } = await start();
  onTestFinished(stop);
  const configure = (data: Record<string, string>) =>
    cluster.create(inNamespace(rest.namespace, configMap("argocd-cm", data)));
  return { ...rest, controller, configure };
}

test("a Secret renames the local cluster, gives it a login, and can have it skipped", async () => {
  const { namespace, controller, deploy, configure } = await running();
  const user = await cluster.user();
  const tlsClientConfig = { certData: base64(user.certificate.cert), keyData: base64(user.certificate.key) };
  const local = await register(namespace, { server: IN_CLUSTER, name: "hub", config: { tlsClientConfig } });
  await until("it is renamed", () => controller.clusters()[0]?.name === "hub");
  const there = await cluster.namespace("there");
  const app = await deploy(files, { syncPolicy, destination: { name: "hub", namespace: there } });
  await app.synced();
  expect(user.writes(there)).toHaveLength(1);
  expect(cluster.writes(there)).toEqual([]);

  const skip = (value: string | null) =>
    cluster.patch(local.manifest, { metadata: { annotations: { "argocd.argoproj.io/skip-reconcile": value } } });
  await skip("true");
  await until("its applications are let go of", () => controller.clusters()[0]?.applications === 0);
  const { applications } = servicesFor(controllerBackend(controller), unrestricted("test"));
  expect((await applications.page({ search: app.name })).items).toMatchObject([{ paused: "cluster" }]);
  expect((await applications.why({ name: app.name })).summary).toContain("paused");
  expect((await applications.paused()).applications).toContainEqual(expect.stringContaining(app.name));
  const revision = app.repo.commit({ "b.yaml": configMap("more") });
  await skip(null);
  await app.synced(revision);

  await app.patch({ spec: { destination: { name: null, server: IN_CLUSTER } } });
  await configure({ "cluster.inClusterEnabled": "false" });
  await app.reaches("is refused", ({ conditions }) => conditions[0].message.includes("cluster.inClusterEnabled"));
  expect(controller.clusters()).toEqual([]);
});

test("a hanging cluster holds up no other, and its connections close with its Secret", async () => {
  const sockets = new Set<Socket>();
  const silent = createServer((socket) =>
    sockets.add(
      socket
        .resume()
        .on("error", () => {})
        .on("close", () => sockets.delete(socket)),
    ),
  );
  await once(silent.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void silent.close());
  const server = `http://127.0.0.1:${(silent.address() as AddressInfo).port}`;
  const { namespace, controller, deploy, configure } = await running();
  const registered = await register(namespace, { server, config: { username: "admin", password: "hunter2" } });
  const stuck = await deploy(files, { syncPolicy, destination: { server, namespace: "shop" } });
  await until("it is being asked", () => sockets.size > 0);
  const well = await deploy(files, { syncPolicy });
  await well.synced();

  await configure({ "tercet.limits.requestSeconds": "1" });
  const message = await stuck.condition("ComparisonError");
  expect(message).toContain(server);
  await stuck.reaches(
    "has met the deadline",
    ({ sync, conditions }) => sync.status === "Unknown" && /\b1s\b/.test(conditions[0].message),
  );
  expect(JSON.stringify([await stuck.read(), controller.clusters()])).not.toContain("hunter2");

  await cluster.delete(registered.manifest);
  expect(await stuck.condition("InvalidSpecError")).toContain(`The cluster "${server}" is not registered`);
  await until("no connection is left", () => sockets.size === 0);
});
