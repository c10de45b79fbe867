import { afterAll, expect, test } from "vitest";
import { restore } from "../../src/library/index.ts";
import { cluster } from "../support/cluster.ts";
import { home } from "../support/controller.ts";
import { configMap, inNamespace, secret } from "../support/manifests.ts";
import { until } from "../support/until.ts";
import { project, syncByHand } from "./support.ts";

const { namespace, start, deploy } = await home();
const argocdCm = inNamespace(namespace, configMap("argocd-cm", {}));
const parameters = inNamespace(namespace, configMap("argocd-cmd-params-cm", {}));
await Promise.all([cluster.create(argocdCm), cluster.create(parameters)]);
const { controller, stop } = await start();
afterAll(stop);

const syncPolicy = { automated: {} };
const settings = configMap("settings");

test("an Application in another namespace needs both the setting and the project's consent", async () => {
  const [tenant, team] = [await cluster.namespace("tenant"), await project(namespace)];
  const app = await deploy({ "a.yaml": settings }, { project: team.name, syncPolicy }, { namespace: tenant });
  const key = `${tenant}/${app.name}`;
  expect(controller.applications.get(key)).toBeUndefined();

  await cluster.patch(parameters, { data: { "application.namespaces": tenant } });
  expect(await app.condition("InvalidSpecError")).toContain(`takes no Applications from the namespace ${tenant}`);
  await team.edit({ sourceNamespaces: ["/^tenant-/"] });
  await app.synced();
  expect((await app.live(settings)).metadata.annotations["argocd.argoproj.io/tracking-id"]).toBe(
    `${tenant}_${app.name}:/ConfigMap:${app.name}/settings`,
  );

  await cluster.patch(parameters, { data: { "application.namespaces": `${tenant}*` } });
  await app.synced(await app.push({ "b.yaml": configMap("more") }));
  expect(controller.applications.all().map(({ metadata }) => metadata.name)).toEqual([app.name]);

  await cluster.patch(parameters, { data: { "application.namespaces": null } });
  await until("it is let go of", () => controller.applications.all().length === 0);
});

test("a global project binds the projects that it selects", async () => {
  const rules = await project(namespace, { namespaceResourceBlacklist: [{ group: "", kind: "ConfigMap" }] });
  const globalProjects = JSON.stringify([
    { projectName: rules.name, labelSelector: { matchLabels: { tier: "guest" } } },
  ]);
  await cluster.patch(argocdCm, { data: { globalProjects } });
  await until("the setting is read", () => controller.home.settings.data.globalProjects);
  const team = await project(namespace, {}, { labels: { tier: "guest" } });
  const app = await deploy({ "a.yaml": settings }, { project: team.name, syncPolicy });
  expect(await app.condition("ComparisonError")).toContain("spec.namespaceResourceBlacklist");
  await rules.edit({ namespaceResourceBlacklist: null });
  await app.synced();
});

test("under impersonation a sync can do what its service account can, and no more", async () => {
  await cluster.patch(argocdCm, { data: { "application.sync.impersonation.enabled": "true" } });
  const team = await project(namespace);
  const cascading = { finalizers: ["resources-finalizer.argocd.argoproj.io"] };
  const app = await deploy({ "a.yaml": settings }, { project: team.name }, cascading);
  await app.reaches("lacks an account", ({ conditions }) =>
    conditions[0].message.includes("destinationServiceAccounts"),
  );
  expect((await syncByHand(app)).phase).toBe("Error");

  const inApp = ["--namespace", app.name];
  await cluster.kubectl([
    "create",
    "role",
    "deployer",
    "--verb=get,create,patch,delete",
    "--resource=configmaps",
    ...inApp,
  ]);
  await cluster.kubectl([
    "create",
    "rolebinding",
    "deployer",
    "--role=deployer",
    `--serviceaccount=${app.name}:deployer`,
    ...inApp,
  ]);
  await team.edit({
    destinationServiceAccounts: [{ server: "*", namespace: "app-*", defaultServiceAccount: "deployer" }],
  });
  await app.reaches("is compared", ({ sync }) => sync.status === "OutOfSync");
  expect((await syncByHand(app)).phase).toBe("Succeeded");
  // The account may not watch, and drift is seen all the same.
  await cluster.patch(inNamespace(app.name, settings), { data: { key: "edited" } });
  await app.reaches("has drifted", ({ sync }) => sync.status === "OutOfSync");

  const token = secret("token", { key: "value" });
  await app.push({ "b.yaml": token });
  const refused = await syncByHand(app);
  expect(refused).toMatchObject({ phase: "Failed", message: expect.stringContaining("deployer") });
  expect(await app.live(token)).toBeUndefined();

  await cluster.delete(app.manifest);
  await until("it is deleted", async () => !(await app.read()));
  expect(await app.live(settings)).toBeUndefined();
  const { items } = await restore(app.name, { kubeconfig: cluster.kubeconfig, namespace });
  expect(items).toMatchObject([{ name: "settings", outcome: "restored" }]);
  const changes = cluster.requests(app.name).filter(({ verb }) => !["get", "list", "watch"].includes(verb));
  expect(changes.some(({ uri }) => uri.includes("dryRun="))).toBe(true);
  expect(new Set(changes.map(({ impersonated }) => impersonated))).toEqual(
    new Set([`system:serviceaccount:${app.name}:deployer`]),
  );
});
