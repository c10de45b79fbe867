import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { alerts, groupingsIn, panelQueries, selectorsIn } from "./deploy/queries.ts";
import { cluster } from "./support/cluster.ts";
import { home } from "./support/controller.ts";
import { configMap, deployment, secret } from "./support/manifests.ts";
import { asData, receiver, subscribed } from "./support/notifications.ts";
import { serve } from "./support/serve.ts";
import { createSet, listOf, templateOf } from "./support/sets.ts";
import { until } from "./support/until.ts";

const LOCAL = "https://kubernetes.default.svc";
const AUTOMATED = { syncPolicy: { automated: { selfHeal: true } } };

const { namespace, deploy } = await home();
let server;
let shop;
beforeAll(async () => {
  const choices = ["--metrics-application-labels", "team.io/name,tier", "--metrics-application-conditions"];
  server = await serve(namespace, cluster, ...choices, "InvalidSpecError");
  const meta = { labels: { "team.io/name": "checkout" } };
  shop = await deploy({ "config.yaml": configMap("config") }, AUTOMATED, meta);
  await shop.synced();
});
afterAll(() => server?.stop());

const sampleOf = (metric, labels = {}) =>
  until(`${metric} has ${JSON.stringify(labels)}`, async () =>
    (await server.samples(metric)).find((sample) => Object.entries(labels).every(([k, v]) => sample[k] === v)),
  );

test("reports an application and its syncs under Argo CD's names and labels", async () => {
  const app = { namespace, name: shop.name, project: "default" };
  expect(await sampleOf("argocd_app_info", { name: shop.name, operation: "" })).toEqual({
    ...app,
    sync_status: "Synced",
    health_status: "Healthy",
    autosync_enabled: "true",
    repo: shop.repo.url.toLowerCase(),
    dest_server: LOCAL,
    dest_namespace: shop.name,
    operation: "",
    value: 1,
  });
  await shop.patch({ operation: { sync: { dryRun: true } } });
  await sampleOf("argocd_app_sync_total", { dry_run: "true" });
  const syncs = { ...app, dest_server: LOCAL, phase: "Succeeded", value: 1 };
  expect(await server.samples("argocd_app_sync_total")).toEqual([
    { ...syncs, dry_run: "false" },
    { ...syncs, dry_run: "true" },
  ]);
  expect(await server.samples("argocd_app_sync_duration_seconds_total")).toMatchObject([app]);
  expect(await server.samples("argocd_app_labels")).toEqual([
    { ...app, label_team_io_name: "checkout", label_tier: "", value: 1 },
  ]);
});

test.each([
  ["argocd_app_reconcile_bucket", { namespace, dest_server: LOCAL, le: "+Inf" }],
  ["argocd_app_k8s_request_total", { server: LOCAL, verb: "Create", resource_kind: "configmaps", dry_run: "false" }],
  ["argocd_git_request_total", { request_type: "ls-remote" }],
  ["argocd_git_request_duration_seconds_count", { request_type: "fetch" }],
  ["argocd_cluster_info", { server: LOCAL, name: "in-cluster" }],
  ["argocd_cluster_connection_status", { server: LOCAL }],
  ["argocd_cluster_api_resources", { server: LOCAL }],
  ["argocd_cluster_api_resource_objects", { server: LOCAL }],
  ["argocd_cluster_events_total", { server: LOCAL, group: "", kind: "ConfigMap" }],
  ["tercet_shards_led", {}],
  ["process_resident_memory_bytes", {}],
])("%s counts", async (metric, labels) => {
  expect((await sampleOf(metric, labels)).value).toBeGreaterThan(0);
});

test("the queues are empty at rest", async () => {
  await sampleOf("tercet_queue_depth", { value: 0 });
  await sampleOf("argocd_repo_pending_request_total", { repo: shop.repo.url, value: 0 });
  expect(await sampleOf("workqueue_depth", { value: 0 })).toMatchObject({ name: "app_reconciliation_queue" });
});

/** Every metric that a scrape has announced so far, with the labels of its samples. */
const seen = new Map<string, Set<string>>();
async function remember() {
  for (const [, announced, sampled, labels = ""] of (await server.scrape()).matchAll(/^(?:# TYPE (\w+)|(\w+)(.*))/gm))
    seen.set(
      announced ?? sampled,
      new Set([...(seen.get(announced ?? sampled) ?? []), ...(labels.match(/\w+(?==")/g) ?? [])]),
    );
}

test("counts a field conflict, and a removed application leaves no series", async () => {
  const autoscaler = {
    apiVersion: "autoscaling/v2",
    kind: "HorizontalPodAutoscaler",
    metadata: { name: "web" },
    spec: {
      scaleTargetRef: { apiVersion: "apps/v1", kind: "Deployment", name: "web" },
      minReplicas: 2,
      maxReplicas: 3,
    },
  };
  const app = await deploy({ "web.yaml": deployment("web"), "scale.yaml": autoscaler }, AUTOMATED);
  expect((await sampleOf("tercet_field_conflicts", { name: app.name })).value).toBe(1);
  await sampleOf("argocd_app_sync_total", { name: app.name });
  await app.patch({ metadata: { annotations: { "tercet.dev/freeze": "unreadable" } } });
  expect((await sampleOf("tercet_app_held", { name: app.name, reason: "frozen" })).value).toBe(1);
  await remember();
  await cluster.delete(app.manifest);
  await until("its series are gone", async () => !(await server.scrape()).includes(app.name));
});

test("the dashboard and the alerts ask only for metrics and labels that exist", async () => {
  const hook = await receiver();
  onTestFinished(hook.close);
  const notifications = {
    "service.webhook.hook": { url: hook.url },
    "trigger.always": [{ when: "true", send: ["ping"] }],
    "template.ping": { webhook: { hook: { method: "POST" } } },
  };
  await cluster.create(configMap("argocd-notifications-cm", asData(notifications), { namespace }));
  await shop.patch({ metadata: { annotations: subscribed({ "always.hook": "" }) } });
  await createSet(namespace, shop.name, { generators: listOf(), template: templateOf(shop.repo.url, shop.name) });
  await sampleOf("argocd_notifications_deliveries_total");
  await sampleOf("argocd_appset_info", { resource_update_status: "ApplicationSetUpToDate" });
  await remember();

  // Prometheus adds these to every series. No fetch has failed here, so that metric has no sample to show its label.
  const known = (metric) => [...(seen.get(metric) ?? []), "job", "instance", "namespace"];
  seen.get("argocd_git_fetch_fail_total")?.add("repo");
  for (const query of [...alerts.map(({ expr }) => expr), ...panelQueries]) {
    const selectors = selectorsIn(query);
    expect(selectors, query).not.toEqual([]);
    for (const { metric, labels } of selectors) {
      expect([...seen.keys()], query).toContain(metric);
      expect(known(metric), query).toEqual(expect.arrayContaining([...labels, ...groupingsIn(query)]));
    }
  }
});

test("broken Applications and clusters are reported, without their credentials", async () => {
  const labels = { "argocd.argoproj.io/secret-type": "cluster" };
  const registered = { name: "broken", server: "https://127.0.0.1:1", config: "{hunter2" };
  await cluster.create(secret("broken", registered, { namespace, labels }));
  const source = { repoURL: "https://bot:hunter2@git.invalid/Team/shop.git" };
  const specs = { odd: { source, destination: { name: "nowhere", namespace: 'a"b\n' } }, bare: { destination: {} } };
  for (const [name, spec] of Object.entries(specs))
    await cluster.create({ ...shop.manifest, metadata: { name, namespace }, spec: { project: "default", ...spec } });

  await sampleOf("argocd_app_condition", { name: "odd", condition: "InvalidSpecError" });
  expect(await sampleOf("argocd_app_info", { name: "odd" })).toMatchObject({
    repo: "https://git.invalid/team/shop",
    dest_server: "",
    dest_namespace: 'a"b\n',
  });
  await sampleOf("argocd_app_info", { name: "bare", repo: "", sync_status: "Unknown" });
  await sampleOf("argocd_cluster_connection_status", { server: registered.server, value: 0 });
  expect((await server.scrape()) + server.output.stderr).not.toContain("hunter2");
});

test("logs one JSON record a line where there is no terminal", () => {
  const records = server.output.stderr
    .split("\n")
    .slice(0, -1)
    .map((line) => JSON.parse(line));
  expect(records).toContainEqual({
    level: "info",
    time: expect.stringMatching(/^\d{4}-.*Z$/),
    application: shop.name,
    msg: expect.stringMatching(/^Sync operation to \w+ succeeded$/),
  });
});
