import { afterAll, expect, test } from "vitest";
import { tercet } from "../support/cli.ts";
import { cluster, uniqueName } from "../support/cluster.ts";
import { home } from "../support/controller.ts";
import { configMap, inNamespace, secret } from "../support/manifests.ts";
import { repository } from "../support/repository.ts";
import { until } from "../support/until.ts";
import { project, syncByHand } from "./support.ts";

const { namespace, start, deploy } = await home();
const { controller, stop } = await start();
afterAll(stop);

const syncPolicy = { automated: { prune: true } };
const cascading = { finalizers: ["resources-finalizer.argocd.argoproj.io"] };
const [settings, token] = [configMap("settings"), secret("token", { key: "value" })];
const NO_SECRETS = { namespaceResourceBlacklist: [{ group: "", kind: "Secret" }] };
const gone = (object: Parameters<typeof cluster.get>[0]) =>
  until("it is deleted", async () => !(await cluster.get(object)));

test.concurrent("a forbidden source is refused until the project allows it", async () => {
  const team = await project(namespace, { sourceRepos: ["https://git.example.invalid/team/*"] });
  const app = await deploy({ "a.yaml": settings }, { project: team.name, syncPolicy });
  expect(await app.condition("InvalidSpecError")).toBe(
    `The project "${team.name}" does not permit the repository ${app.repo.url}. Use another, or allow it in the project's spec.sourceRepos.`,
  );
  expect((await syncByHand(app)).phase).toBe("Error");
  expect(cluster.writes(app.name)).toEqual([]);

  await team.edit({ sourceRepos: [app.repo.url] });
  await app.synced();

  const other = repository({ "b.yaml": configMap("smuggled") });
  const smuggling = await syncByHand(app, { source: { repoURL: other.url, path: "." }, revision: other.head() });
  expect(smuggling.message).toContain(`does not permit the repository ${other.url}`);
  expect(await app.live(configMap("smuggled"))).toBeUndefined();
});

test.concurrent("a forbidden destination is refused, for the Application and for each object", async () => {
  const elsewhere = await cluster.namespace("elsewhere");
  const team = await project(namespace, { destinations: [{ name: "in-cluster", namespace: "team-*" }] });
  const files = { "a.yaml": settings, "b.yaml": inNamespace(elsewhere, settings) };
  const app = await deploy(files, { project: team.name, syncPolicy });
  expect(await app.condition("InvalidSpecError")).toContain(`does not permit the namespace ${app.name} on the cluster`);

  await team.edit({ destinations: [{ name: "in-cluster", namespace: "app-*" }] });
  expect(await app.condition("ComparisonError")).toContain(`does not permit the namespace ${elsewhere}`);
  expect((await syncByHand(app)).message).toContain(`ConfigMap ${elsewhere}/settings: The project`);
  expect([...cluster.writes(app.name), ...cluster.requests(elsewhere)]).toEqual([]);
});

test.concurrent("a forbidden kind is refused in Git, in a hook and in literal manifests", async () => {
  const team = await project(namespace, NO_SECRETS);
  const app = await deploy({ "a.yaml": settings, "b.yaml": token }, { project: team.name, syncPolicy });
  const refusal = `The project "${team.name}" forbids {group: "", kind: Secret} in spec.namespaceResourceBlacklist.`;
  expect(await app.condition("ComparisonError")).toContain(refusal);
  expect((await app.read()).status.operationState).toBeUndefined();

  await app.push({ "b.yaml": secret("hook", {}, { annotations: { "argocd.argoproj.io/hook": "PreSync" } }) });
  await app.reaches("names the hook", ({ conditions }) => conditions[0].message.startsWith(`Secret ${app.name}/hook`));
  expect((await syncByHand(app)).message).toContain(refusal);
  expect((await syncByHand(app, { manifests: [JSON.stringify(token)] })).message).toContain(refusal);
  expect(cluster.writes(app.name)).toEqual([]);

  await team.edit({ namespaceResourceBlacklist: null });
  await app.synced();
});

test.concurrent("CreateNamespace needs Namespace among the cluster-scoped kinds", async () => {
  const [team, wanted] = [await project(namespace), uniqueName("wanted")];
  const destination = { name: "in-cluster", namespace: wanted };
  const app = await deploy({ "a.yaml": settings }, { project: team.name, destination });
  const sync = { syncOptions: ["CreateNamespace=true"] };
  expect((await syncByHand(app, sync)).message).toContain("in the project's spec.clusterResourceWhitelist");
  expect(await cluster.get(`/api/v1/namespaces/${wanted}`)).toBeUndefined();

  await team.edit({ clusterResourceWhitelist: [{ group: "", kind: "Namespace", name: "wanted-*" }] });
  await until("the sync succeeds", async () => (await syncByHand(app, sync)).phase === "Succeeded");
});

test.concurrent("a kind that turns out to be cluster-scoped once it is served is refused then", async () => {
  const group = `${uniqueName("late")}.example.com`;
  const annotations = { "argocd.argoproj.io/sync-options": "SkipDryRunOnMissingResource=true" };
  const widget = { apiVersion: `${group}/v1`, kind: "Widget", metadata: { name: "one", annotations } };
  const app = await deploy({ "a.yaml": settings, "b.yaml": widget }, { project: (await project(namespace)).name });
  const syncing = syncByHand(app);
  await until("the sync has begun", () => app.live(settings));
  const crd = {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `widgets.${group}` },
    spec: {
      group,
      scope: "Cluster",
      names: { kind: "Widget", plural: "widgets" },
      versions: [{ name: "v1", served: true, storage: true, schema: { openAPIV3Schema: { type: "object" } } }],
    },
  };
  await cluster.create(crd);
  expect((await syncing).message).toContain("spec.clusterResourceWhitelist");
  expect(await cluster.list(widget.apiVersion, "Widget")).toEqual([]);
  await cluster.delete(crd);
});

test.concurrent("what the project has since forbidden is neither pruned nor deleted with the Application", async () => {
  const team = await project(namespace, {}, cascading);
  const files = { "a.yaml": settings, "b.yaml": token, "c.yaml": configMap("old") };
  const app = await deploy(files, { project: team.name, syncPolicy }, cascading);
  await app.synced();
  await team.edit(NO_SECRETS);
  await app.condition("ComparisonError");
  await app.push({ "b.yaml": "", "c.yaml": "" });
  await gone(inNamespace(app.name, configMap("old")));

  await cluster.delete(team.manifest);
  await app.settled();
  expect(await cluster.get(team.manifest)).toBeDefined();
  await cluster.delete(app.manifest);
  expect(await app.condition("DeletionError")).toMatch(/cannot be deleted:\nSecret /);
  await app.patch({ metadata: { finalizers: null } });
  await gone(app.manifest);
  await gone(team.manifest);
  expect(await app.live(settings)).toBeUndefined();
  expect(await app.live(token)).toBeDefined();
});

test.concurrent("a missing project is refused by name, and so is a commit that it wants signed", async () => {
  const name = uniqueName("later");
  const app = await deploy({ "a.yaml": settings }, { project: name, syncPolicy });
  expect(await app.condition("InvalidSpecError")).toContain(`The project "${name}" does not exist`);
  const team = await project(namespace, { signatureKeys: [{ keyID: "4AEE18F83AFDEB23" }] }, { name });
  await app.reaches("names the commit", ({ conditions }) => conditions?.[0].message.includes(app.repo.head()));
  expect(cluster.writes(app.name)).toEqual([]);
  await team.edit({ signatureKeys: null });
  await app.synced();
});

test.concurrent("orphans are reported where the project asks", async () => {
  const team = await project(namespace);
  const app = await deploy({ "a.yaml": settings }, { project: team.name, syncPolicy });
  await app.synced();
  for (const name of ["stray", "scratch-1"]) await cluster.create(inNamespace(app.name, configMap(name)));
  expect(controller.orphansOf(await app.settled())).toEqual([]);

  await team.edit({ orphanedResources: { warn: true, ignore: [{ kind: "ConfigMap", name: "scratch-*" }] } });
  expect(await app.condition("OrphanedResourceWarning")).toContain(`No application owns ConfigMap ${app.name}/stray.`);
  expect(controller.orphansOf(await app.read()).map(({ name }) => name)).toEqual(["stray"]);

  await cluster.delete(inNamespace(app.name, configMap("stray")));
  expect((await app.settled()).status.conditions).toBeUndefined();
});

test.concurrent("the command line follows the project too", async () => {
  const team = await project(namespace, NO_SECRETS);
  const app = await deploy({ "a.yaml": settings, "b.yaml": token }, { project: team.name });
  const input = JSON.stringify(app.manifest);
  const result = await tercet(["sync", "-f", "-", "--namespace", namespace], { kubeconfig: cluster.kubeconfig, input });
  expect(result.code).not.toBe(0);
  expect(result.stdout + result.stderr).toContain("spec.namespaceResourceBlacklist");
  expect(cluster.writes(app.name)).toEqual([]);
});
