import { Ajv2020 } from "ajv/dist/2020.js";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { createInterface } from "node:readline";
import { create } from "tar";
import { afterAll, describe, expect, test } from "vitest";
import { unrestricted } from "../../src/access/index.ts";
import { Cluster, loadKubeconfig } from "../../src/cluster/index.ts";
import { controllerBackend, directBackend, servicesFor } from "../../src/service/index.ts";
import { apiServer } from "../support/api.ts";
import { cluster, uniqueName } from "../support/cluster.ts";
import { application, configMap, deployment, inNamespace, job, service } from "../support/manifests.ts";
import { repository } from "../support/repository.ts";
import { listOf, setManifest } from "../support/sets.ts";
import { scratch, yaml } from "../support/scratch.ts";
import { until } from "../support/until.ts";

const api = await apiServer();
afterAll(api.stop);
const { admin, namespace } = api;

const AUTOMATED = { syncPolicy: { automated: {} } };
const APPLICATIONS = "/api/v1/applications";
const wave = (number: number) => ({ annotations: { "argocd.argoproj.io/sync-wave": String(number) } });
const web = deployment("web", { podAnnotations: { "tercet.dev/simulate-log": "ready\nGET /\nERROR no stock" } });
const refusal = async (reply) => ({ status: (await reply).status, ...(await reply).body });
const tasksOf = ({ waves }) =>
  waves.flatMap((each) => each.tasks.map(({ name, action, state }) => [each.wave, name, action, state]));
const healthy = (app) =>
  app.reaches("is Healthy", ({ health, sync }) => sync?.status === "Synced" && health?.status === "Healthy");

async function ended(app) {
  const isOver = ({ operation, status }) => !operation && status.operationState?.finishedAt && status.operationState;
  return until(`the sync of ${app.name} has ended`, async () => isOver(await admin.get(app.argo)));
}

describe.concurrent("applications", () => {
  test("one is created, changed, synced, rolled back and deleted", async () => {
    const name = await cluster.namespace("app");
    const repo = repository({ "a.yaml": configMap("a", { version: "1" }) });
    const manifest = application(name, { repoURL: repo.url, namespace: name }, { namespace, labels: { tier: name } });
    const app = { name, argo: `${APPLICATIONS}/${name}` };
    const withPath = (path: string) => ({
      ...manifest,
      spec: { ...manifest.spec, source: { ...manifest.spec.source, path } },
    });
    const live = () => cluster.get(inNamespace(name, configMap("a")));

    expect(await refusal(admin.call("POST", APPLICATIONS, withPath("nowhere")))).toMatchObject({
      status: 400,
      code: 3,
      message: expect.stringContaining("nowhere"),
    });
    const created = await admin.ok("POST", APPLICATIONS, { ...manifest, operation: { sync: {} } });
    expect([created.operation, created.metadata.managedFields, created.status.sync.status]).toEqual([
      undefined,
      undefined,
      "Unknown",
    ]);
    await admin.ok("POST", APPLICATIONS, manifest);
    expect((await admin.call("POST", APPLICATIONS, withPath("./"))).body.code).toBe(3);
    expect((await admin.ok("POST", `${APPLICATIONS}?upsert=true`, withPath("./"))).spec.source.path).toBe("./");
    expect((await admin.ok("PUT", `${app.argo}/spec`, manifest.spec)).source.path).toBe(".");
    const patch = JSON.stringify([{ op: "add", path: "/spec/revisionHistoryLimit", value: 5 }]);
    expect((await admin.ok("PATCH", app.argo, { patch })).spec.revisionHistoryLimit).toBe(5);
    const merge = { patch: '{"spec":{"revisionHistoryLimit":"many"}}', patchType: "merge" };
    expect((await admin.call("PATCH", app.argo, merge)).body.message).toContain("spec.revisionHistoryLimit must be");

    const helm = { valuesObject: { unset: null, database: "postgres://shop:kept@db/shop" } };
    await admin.ok("PUT", `${app.argo}/spec?validate=false`, {
      ...manifest.spec,
      source: { ...manifest.spec.source, helm },
    });
    await admin.ok("PUT", `${app.argo}?validate=false`, await admin.get(app.argo));
    expect((await cluster.get(manifest)).spec.source.helm).toEqual(helm);
    await admin.ok("PUT", app.argo, manifest);

    const names = async (query: string) =>
      (await admin.get(`${APPLICATIONS}?${query}`)).items.map(({ metadata }) => metadata.name);
    expect([
      await names(`selector=tier in (x,${name})`),
      await names(`repo=${repo.url}`),
      await names("projects=none"),
    ]).toEqual([[name], [name], []]);

    const first = repo.head();
    expect((await admin.ok("POST", `${app.argo}/sync`)).operation).toEqual({
      sync: { revision: first, source: expect.objectContaining({ repoURL: repo.url }) },
      initiatedBy: { username: "admin" },
    });
    expect((await ended(app)).phase).toBe("Succeeded");
    const second = repo.commit({ "a.yaml": configMap("a", { version: "2" }) }, "Raise the version");
    expect((await admin.get(`${app.argo}?refresh=normal`)).status.sync).toMatchObject({
      status: "OutOfSync",
      revision: second,
    });
    expect(await admin.get(`${app.argo}/revisions/${second}/metadata`)).toMatchObject({
      author: "Test <test@example.invalid>",
      message: "Raise the version",
    });
    const [managed] = (await admin.get(`${app.argo}/managed-resources?group=&kind=ConfigMap`)).items;
    const versions = ["liveState", "targetState", "predictedLiveState"].map(
      (state) => JSON.parse(managed[state]).data.version,
    );
    expect([managed.modified, ...versions]).toEqual([true, "1", "2", "2"]);
    expect(JSON.parse((await admin.get(`${app.argo}/manifests?revision=${first}`)).manifests[0]).data).toEqual({
      version: "1",
    });
    await admin.ok("POST", `${app.argo}/sync`, { syncOptions: ["Validate=false"] });
    expect((await ended(app)).operation.sync.syncOptions).toEqual(["Validate=false"]);

    // The controller's memory of what it may prune is not a client's to replace.
    const forged = { ...manifest, metadata: { ...manifest.metadata, annotations: { "tercet.dev/state": "{}" } } };
    expect((await admin.ok("PUT", app.argo, forged)).metadata.annotations["tercet.dev/state"]).toContain("ConfigMap");
    expect((await admin.call("POST", `${app.argo}/rollback`, { id: 7 })).body.code).toBe(3);
    await admin.ok("POST", `${app.argo}/rollback`, {});
    await ended(app);
    expect((await live()).data).toEqual({ version: "1" });

    for (const query of ["cascade=no", "cascade=false&propagationPolicy=background", "propagationPolicy=orphan"])
      expect((await admin.call("DELETE", `${app.argo}?${query}`)).body.code).toBe(3);
    expect(await admin.ok("DELETE", app.argo)).toEqual({});
    await until("it is gone", async () => (await admin.call("GET", app.argo)).status === 403);
    expect(await live()).toBeUndefined();
    expect((await admin.call("GET", `${app.argo}?project=default`)).status).toBe(404);
  });

  test("streams tell of changes, and a delete without cascade leaves the objects", async () => {
    const summaries = await admin.stream("/api/tercet/v1/stream/applications");
    const app = await api.deploy({ "a.yaml": configMap("a") }, AUTOMATED, {
      finalizers: ["resources-finalizer.argocd.argoproj.io"],
    });
    const whole = await admin.stream(`/api/v1/stream/applications?name=${app.name}`);
    await whole.sees("it is Synced", ({ application }) => application.status.sync.status === "Synced");
    await summaries.sees(
      "it is Synced",
      ({ application }) => application.name === app.name && application.sync === "Synced",
    );
    await app.synced();
    const page = await admin.get(`/api/tercet/v1/applications?search=${app.name}&sync=Synced`);
    expect(page).toMatchObject({
      total: 1,
      items: [{ name: app.name, cluster: "in-cluster", automated: true }],
      counts: { sync: { Synced: 1 } },
    });
    await ended(app);
    const undone = (route: string, body: object) => admin.call("POST", `${app.argo}/${route}`, body);
    const replies = await Promise.all([
      undone("rollback", { id: 0 }),
      undone("sync", { revision: "other" }),
      undone("sync", { manifests: ["{}"] }),
    ]);
    expect(replies.map(({ body }) => body.code)).toEqual([9, 9, 9]);

    await admin.ok("DELETE", `${app.argo}?cascade=false`);
    await whole.sees("it is deleted", ({ type }) => type === "DELETED");
    await summaries.sees(
      "it is deleted",
      ({ type, application }) => type === "DELETED" && application.name === app.name,
    );
    expect([whole.lines[0].result.type, (await app.live(configMap("a"))).data]).toEqual(["ADDED", { key: "value" }]);
    for (const each of [whole, summaries]) each.close();
  });

  test("the tree goes down to pods, and its objects can be read, changed and acted on", async () => {
    const app = await api.deploy({ "web.yaml": [web, service("web")] }, AUTOMATED);
    await healthy(app);
    const tree = async () => (await admin.get(`${app.argo}/resource-tree`)).nodes;
    const pod = await until("the pod is in the tree", async () =>
      (await tree()).find(({ kind, health }) => kind === "Pod" && health.status === "Healthy"),
    );
    expect(pod).toMatchObject({
      version: "v1",
      images: ["web:1"],
      parentRefs: [{ group: "apps", kind: "ReplicaSet" }],
    });

    const logs = async (path: string) =>
      (await admin.call("GET", app.argo + path)).text
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line).result);
    expect(await logs("/logs?kind=Deployment&resourceName=web&filter=error")).toMatchObject([
      { content: "ERROR no stock", podName: pod.name },
      { last: true },
    ]);
    expect((await logs(`/pods/${pod.name}/logs?tailLines=2&filter=!error`)).map(({ content }) => content)).toEqual([
      "GET /",
      "",
    ]);

    const ref = `namespace=${app.name}&group=apps&version=v1&kind=Deployment&resourceName=web`;
    const { uid } = JSON.parse((await admin.get(`${app.argo}/resource?${ref}`)).manifest).metadata;
    await until("it has an event", async () => (await admin.get(`${app.argo}/events?resourceUID=${uid}`)).items.length);
    expect(
      (await admin.get(`${app.argo}/resource/actions?${ref}`)).actions.map(({ name, disabled }) => [name, disabled]),
    ).toEqual([
      ["restart", false],
      ["scale", false],
      ["pause", false],
      ["resume", true],
    ]);
    await admin.ok("POST", `${app.argo}/resource/actions?${ref}`, "restart");
    await admin.ok("POST", `${app.argo}/resource/actions?${ref}`, "pause");
    const scale = { namespace: app.name, group: "apps", kind: "Deployment", resourceName: "web", action: "scale" };
    expect((await admin.call("POST", `${app.argo}/resource/actions/v2`, scale)).body.code).toBe(3);
    await admin.ok("POST", `${app.argo}/resource/actions/v2`, {
      ...scale,
      resourceActionParameters: [{ name: "replicas", value: "2" }],
    });
    await admin.ok(
      "POST",
      `${app.argo}/resource?${ref}&patchType=application/merge-patch%2Bjson`,
      '{"spec":{"minReadySeconds":1}}',
    );
    const restarted = { metadata: { annotations: { "kubectl.kubernetes.io/restartedAt": expect.any(String) } } };
    expect((await app.live(web)).spec).toMatchObject({
      replicas: 2,
      paused: true,
      minReadySeconds: 1,
      template: restarted,
    });
    const drift = await until(
      "the drift shows",
      async () => (await admin.get(`${app.tercet}/diff`)).resources.flatMap(({ fields }) => fields)[0],
    );
    expect(drift).toMatchObject({
      label: "spec.replicas",
      reason: "drifted",
      desired: 1,
      live: 2,
      manager: "kubectl-tercet",
    });

    const stranger = await cluster.create(inNamespace(app.name, configMap("stranger")));
    const outside = `${app.argo}/resource?namespace=${app.name}&version=v1&kind=ConfigMap&resourceName=stranger`;
    for (const reply of [
      admin.call("GET", outside),
      admin.call("POST", outside, "{}"),
      admin.call("DELETE", outside),
      admin.call("GET", `${app.argo}/events?resourceUID=${stranger.metadata.uid}`),
    ])
      expect(await refusal(reply)).toMatchObject({
        code: 3,
        message: expect.stringContaining("is not part of the application"),
      });
    await admin.ok(
      "DELETE",
      `${app.argo}/resource?namespace=${app.name}&version=v1&kind=Service&resourceName=web&force=true`,
    );
    await until("it is missing", async () =>
      (await tree()).find(({ kind, health }) => kind === "Service" && health?.status === "Missing"),
    );
  });

  test("the plan shows waves and retries, and a preview shows prunes that wait for confirmation", async () => {
    const guarded = configMap("old", {}, { annotations: { "argocd.argoproj.io/sync-options": "Prune=confirm" } });
    const app = await api.deploy({ "a.yaml": configMap("a", {}, wave(1)), "old.yaml": guarded });
    const plan = (query = "") => admin.get(`${app.tercet}/plan?${query}`);
    expect([(await plan()).waves, tasksOf(await plan("preview=true"))]).toEqual([
      [],
      [
        [0, "old", "create", "pending"],
        [1, "a", "create", "pending"],
      ],
    ]);
    for (const [reply, code] of [
      [admin.call("DELETE", `${app.argo}/operation`), 3],
      [admin.call("POST", `${app.tercet}/confirm`), 9],
      [admin.call("POST", `${app.argo}/sync`, { dryRun: "yes" }), 3],
    ])
      expect((await reply).body.code).toBe(code);
    await admin.ok("POST", `${app.argo}/sync`);
    await ended(app);
    expect(tasksOf(await plan())).toEqual([
      [0, "old", "create", "succeeded"],
      [1, "a", "create", "written"],
    ]);

    app.repo.commit({ "old.yaml": null });
    expect(tasksOf(await plan("preview=true&resources=:ConfigMap:old"))).toMatchObject([[0, "old", "keep", "pending"]]);
    expect(await plan("preview=true&prune=true")).toMatchObject({
      needsConfirmation: true,
      revisions: [app.repo.head()],
    });
    await admin.ok("POST", `${app.argo}/sync`, { prune: true });
    await until("it waits", async () => (await plan()).needsConfirmation);
    expect((await admin.get(`${app.tercet}/why`)).next.action).toBe("confirm");
    expect(await refusal(admin.call("POST", `${app.argo}/sync`))).toMatchObject({
      code: 9,
      message: expect.stringContaining("another operation is already in progress"),
    });
    await admin.ok("POST", `${app.tercet}/confirm`);
    expect([(await ended(app)).phase, await app.live(guarded)]).toEqual(["Succeeded", undefined]);

    const hook = job(
      "migrate",
      { simulate: "fail", podAnnotations: { "tercet.dev/simulate-log": "no such column" } },
      { annotations: { "argocd.argoproj.io/hook": "PreSync" } },
    );
    app.repo.commit({ "hook.yaml": hook });
    await admin.ok("POST", `${app.argo}/sync`, {
      retryStrategy: { limit: 1, backoff: { duration: "1h", maxDuration: "1h" } },
    });
    const waiting = await until("it waits for its retry", async () => [await plan()].find(({ retryAt }) => retryAt));
    expect(waiting.attempts).toMatchObject([
      { attempt: 0, startedAt: waiting.startedAt, message: expect.stringContaining("migrate") },
    ]);
    const why = await admin.get(`${app.tercet}/why`);
    expect(why.steps.map(({ kind }) => kind).slice(0, 5)).toEqual(["commit", "operation", "wave", "hook", "pod"]);
    expect(why.steps[4].detail).toBe("no such column");
    await admin.ok("DELETE", `${app.argo}/operation`);
    expect([(await ended(app)).phase, (await plan()).attempts.length]).toEqual(["Failed", 1]);
  });

  test("why leads to the pod, and to the field, also from a standby replica and from a kubeconfig", async () => {
    const app = await api.deploy(
      { "a.yaml": [deployment("db", { simulate: "image-pull-error" }), configMap("a", {}, wave(1))] },
      AUTOMATED,
    );
    const stuck = await until("the pod is blamed", async () =>
      [await admin.get(`${app.tercet}/why`)].find(
        ({ summary, steps }) => /ImagePull/.test(summary) && steps.some(({ kind }) => kind === "pod"),
      ),
    );
    expect(stuck).toMatchObject({ state: "problem", next: { text: expect.stringContaining("image's name") } });
    expect(stuck.steps.find(({ kind }) => kind === "wave").text).toBe(
      "It is in Sync wave 0, with 1 more object behind it.",
    );

    const standby = await api.start({
      leadership: { fence: { beforeWrite() {} }, fenceOf: () => undefined, onChange() {} },
    });
    const client = new Cluster(await loadKubeconfig({ kubeconfig: cluster.kubeconfig }));
    try {
      const others = [controllerBackend(standby.controller), directBackend(client, namespace)].map(
        (backend) => servicesFor(backend, unrestricted("ada")).applications,
      );
      const ref = { name: app.name };
      for (const other of others) {
        expect(tasksOf(await other.plan(ref))).toEqual([
          [0, "db", "create", "waiting"],
          [1, "a", "create", "pending"],
        ]);
        expect((await other.why(ref)).steps.map(({ kind }) => kind)).toEqual(
          expect.arrayContaining(["commit", "wave", "pod"]),
        );
      }
      await app.push({ "a.yaml": configMap("a", { colour: "red" }) });
      await until("the next commit is deployed", () => app.live(configMap("a")));
      await ended(app);
      await cluster.patch(inNamespace(app.name, configMap("a")), { data: { colour: "blue" } });
      await cluster.delete(inNamespace(app.name, deployment("db")));
      await app.reaches(
        "has only drifted",
        ({ resources, sync }) => resources.length === 1 && sync.status === "OutOfSync",
      );
      const summary =
        'ConfigMap a: kubectl-edit set data.colour to "blue", and Git has "red". Self-heal is off, so it stays so until Git changes.';
      for (const other of others)
        await until(`the answer is: ${summary}`, async () => (await other.why(ref)).summary === summary);
      await expect(others[1].get({ name: "absent" })).rejects.toThrow(
        `There is no Application absent in the namespace ${namespace}.`,
      );
    } finally {
      client.close();
      await standby.stop();
    }
  });

  test("argocd-mcp lists, gets and syncs one, and reads its tree, resources and events", async ({ onTestFinished }) => {
    const app = await api.deploy({ "web.yaml": web });
    const env = { ARGOCD_BASE_URL: api.url, ARGOCD_API_TOKEN: admin.token };
    const child = spawn(process.execPath, ["node_modules/argocd-mcp/dist/index.js", "stdio"], {
      env,
      stdio: ["pipe", "pipe", "ignore"],
    });
    onTestFinished(() => void child.kill());
    const replies = new Map();
    createInterface({ input: child.stdout }).on("line", (line) => replies.set(JSON.parse(line).id, JSON.parse(line)));
    async function ask(method: string, params: object) {
      const id = uniqueName("call");
      child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id, method, params })}\n`);
      return (await until(`argocd-mcp answers ${method}`, () => replies.get(id))).result;
    }
    const tool = async (name: string, more = {}) =>
      JSON.parse(
        (await ask("tools/call", { name, arguments: { applicationName: app.name, ...more } })).content[0].text,
      );
    await ask("initialize", {
      protocolVersion: "2025-03-26",
      capabilities: {},
      clientInfo: { name: "test", version: "1" },
    });

    expect((await tool("list_applications")).items.map(({ metadata }) => metadata.name)).toContain(app.name);
    expect((await tool("get_application")).status.sync.status).toBe("OutOfSync");
    expect(
      (await tool("sync_application", { prune: true, syncOptions: ["Validate=false"] })).operation.sync,
    ).toMatchObject({ prune: true, syncOptions: ["Validate=false"] });
    await healthy(app);
    await until("the tree has the pod", async () =>
      (await tool("get_application_resource_tree")).nodes.some(({ kind }) => kind === "Pod"),
    );
    expect(JSON.parse((await tool("get_application_managed_resources")).items[0].liveState).kind).toBe("Deployment");
    await until("the sync is an event", async () =>
      (await tool("get_application_events")).items.some(({ reason }) => reason === "OperationStarted"),
    );
  });
});

describe.concurrent("configuration", () => {
  test("a project is written, binds its applications at once, and lists orphans", async () => {
    const [name, target] = [uniqueName("team"), await cluster.namespace("app")];
    const path = `/api/v1/projects/${name}`;
    const spec = { sourceRepos: ["*"], destinations: [{ server: "*", namespace: target }], orphanedResources: {} };
    await cluster.create(inNamespace(target, configMap("forgotten")));
    expect(
      (await admin.call("POST", "/api/v1/projects", { project: { metadata: { name }, spec: { sourceRepo: [] } } })).body
        .message,
    ).toContain("sourceRepo");
    const created = await admin.ok("POST", "/api/v1/projects", { project: { metadata: { name }, spec } });
    const { url: repoURL } = repository({ "a.yaml": configMap("a") });
    const manifestFor = (destination: string) =>
      application(target, { repoURL, namespace: destination, project: name }, { namespace });
    expect(
      (await admin.call("POST", `${APPLICATIONS}?validate=false`, manifestFor("kube-system"))).body.message,
    ).toContain("does not permit the namespace kube-system");
    await admin.ok("POST", APPLICATIONS, manifestFor(target));
    expect((await admin.get(`${APPLICATIONS}/${target}/resource-tree`)).orphanedNodes).toMatchObject([
      { version: "v1", kind: "ConfigMap", namespace: target, name: "forgotten", uid: expect.any(String) },
    ]);

    const syncWindows = [{ kind: "deny", schedule: "* * * * *", duration: "1h", applications: ["*"] }];
    await admin.ok("PUT", path, { project: { ...created, spec: { ...spec, syncWindows } } });
    expect((await admin.call("PUT", path, { project: created })).status).toBe(409);
    expect((await admin.call("POST", `${APPLICATIONS}/${target}/sync`)).body.code).toBe(7);

    await admin.ok("POST", "/api/v1/repositories", { repo: repoURL, project: name });
    expect(await admin.get(`${path}/detailed`)).toMatchObject({
      project: { spec },
      repositories: [{ repo: repoURL, connectionState: { status: "Successful" } }],
      clusters: [],
    });
    await admin.ok("DELETE", `/api/v1/repositories/${encodeURIComponent(repoURL)}?appProject=${name}`);
    expect((await admin.call("DELETE", path)).body.message).toContain(`still has applications (${target})`);
    await admin.ok("DELETE", `${APPLICATIONS}/${target}?cascade=false`);
    await until("the project can go", () => admin.ok("DELETE", path));
    expect((await admin.call("GET", path)).status).toBe(404);
  });

  test("a cluster is stored only if it takes the credentials, which an update keeps", async () => {
    const server = cluster.server.replace("127.0.0.1", "localhost");
    const tlsClientConfig = { caData: Buffer.from(cluster.ca).toString("base64") };
    const add = (bearerToken: string) =>
      admin.call("POST", "/api/v1/clusters", { server, name: "second", config: { bearerToken, tlsClientConfig } });
    expect((await add("wrong")).body.message).toContain("The cluster was not stored.");
    const added = (await add(cluster.token)).body;
    expect(added.info).toMatchObject({
      connectionState: { status: "Successful" },
      applicationsCount: 0,
      apiVersions: expect.arrayContaining(["apps/v1"]),
    });
    await admin.ok("PUT", `/api/v1/clusters/${encodeURIComponent(server)}`, { ...added, labels: { tier: "test" } });
    await admin.ok("PUT", "/api/v1/clusters/second?updatedFields=clusterResources", { clusterResources: true });
    expect(await admin.get("/api/v1/clusters/second?id.type=name")).toMatchObject({
      labels: { tier: "test" },
      connectionState: { status: "Successful" },
    });
    expect(await admin.get("/api/tercet/v1/clusters/second/audit")).toMatchObject({
      name: "second",
      verdict: "Excessive",
    });
    await admin.ok("DELETE", "/api/v1/clusters/second");
    expect((await admin.get("/api/v1/clusters")).items.map(({ name }) => name)).toEqual(["in-cluster"]);
  });

  test("a chart and an artifact are described", async ({ onTestFinished }) => {
    const about = {
      apiVersion: "v2",
      name: "web",
      version: "1.0.0",
      description: "A shop",
      maintainers: [{ name: "Ada", email: "ada@example.invalid" }],
    };
    const files = {
      "/index.yaml": yaml({ apiVersion: "v1", entries: { web: [{ version: "1.0.0", urls: ["web.tgz"] }] } }),
      "/web.tgz": await create({ cwd: scratch({ "web/Chart.yaml": about }), gzip: true }, ["web"]).concat(),
      "/v2/shop/manifests/1.0.0": JSON.stringify({ annotations: { "org.opencontainers.image.authors": "Ada" } }),
    };
    const registry = createServer(({ url }, response) => response.writeHead(files[url] ? 200 : 404).end(files[url]));
    await once(registry.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void registry.close());
    const host = `127.0.0.1:${registry.address().port}`;
    await admin.ok("POST", "/api/v1/repocreds", { url: `oci://${host}`, type: "oci", insecureOCIForceHttp: true });
    const sources = [
      { repoURL: `http://${host}`, chart: "web", targetRevision: "1.0.0" },
      { repoURL: `oci://${host}/shop`, path: ".", targetRevision: "1.0.0" },
    ];
    const name = uniqueName("app");
    const annotations = { "argocd.argoproj.io/skip-reconcile": "true" };
    await admin.ok("POST", `${APPLICATIONS}?validate=false`, {
      metadata: { name, annotations },
      spec: { sources, destination: { name: "in-cluster", namespace: name } },
    });
    const revision = `${APPLICATIONS}/${name}/revisions/1.0.0`;
    expect(await admin.get(`${revision}/chartdetails`)).toEqual({
      description: "A shop",
      maintainers: ["Ada <ada@example.invalid>"],
    });
    expect(await admin.get(`${revision}/ocimetadata?sourceIndex=1`)).toEqual({ authors: "Ada" });
    expect((await admin.call("GET", `${revision}/metadata`)).body.message).toContain("not a Git repository");
    await admin.ok("DELETE", `/api/v1/repocreds/${encodeURIComponent(`oci://${host}`)}`);
    expect((await admin.get("/api/v1/repocreds")).items).toEqual([]);
  });

  test("settings and version need no login, and validation gives paths and lines", async () => {
    const open = await api.anonymous.get("/api/v1/settings");
    expect(open.trackingMethod).toBe("annotation");
    expect(open).not.toHaveProperty("controllerNamespace");
    expect((await admin.get("/api/v1/settings")).controllerNamespace).toBe(namespace);
    expect((await api.anonymous.get("/api/version")).Version).toMatch(/^v\d/);
    const wrong = application("web", {
      repoURL: "https://git.example.invalid/a",
      namespace: "web",
      syncPolicy: { automated: { prune: "yes" } },
    });
    const problem = { severity: "error", path: ["spec", "syncPolicy", "automated", "prune"] };
    expect(await admin.ok("POST", "/api/tercet/v1/validate", wrong)).toMatchObject({
      valid: false,
      problems: [problem],
    });
    const line =
      yaml(wrong)
        .split("\n")
        .findIndex((text) => text.includes("prune")) + 1;
    expect((await admin.ok("POST", "/api/tercet/v1/validate", { yaml: yaml(wrong) })).problems).toMatchObject([
      { ...problem, line },
    ]);
  });

  test("the OpenAPI document has each of Tercet's routes", async () => {
    const { paths } = await api.anonymous.get("/api/tercet/v1/openapi.json");
    const described = Object.entries(paths).flatMap(([path, methods]) =>
      Object.keys(methods).map(
        (method) => `${method.toUpperCase()} /api/tercet/v1${path.replace(/\{(\w+)\}/g, ":$1")}`,
      ),
    );
    const served = api.routes
      .map(({ method, path }) => `${method} ${path}`)
      .filter((route) => /\/tercet\/(?!.*openapi)/.test(route));
    expect(described.sort()).toEqual(served.sort());
  });

  test("the names of notification services, triggers and templates include Tercet's own", async () => {
    const data = { "service.webhook.ci": "url: $url", "trigger.mine": "[]" };
    await cluster.create(configMap("argocd-notifications-cm", data, { namespace: api.namespace }));
    const names = async (kind: string) =>
      (await admin.get(`/api/v1/notifications/${kind}`)).items.map(({ name }) => name);
    expect(await names("services")).toEqual(["ci"]);
    expect(await names("triggers")).toEqual(expect.arrayContaining(["mine", "on-rollback"]));
    expect(await names("templates")).toContain("app-deployed");
  });

  test("replies have the shape that the OpenAPI document gives them", async () => {
    const { paths, components } = await api.anonymous.get("/api/tercet/v1/openapi.json");
    const ajv = new Ajv2020({ strict: false });
    const { name } = await api.deploy({ "a.yaml": configMap("a") });
    const set = setManifest(api.namespace, { generators: listOf(), template: {} });
    await cluster.create({ ...set, metadata: { ...set.metadata, name } });
    const reads = Object.keys(paths).filter((path) => paths[path].get && !/^\/(?:stream|clusters)\//.test(path));
    expect(reads).toContain("/applications/{name}/diff");
    for (const path of reads) {
      const { schema } = paths[path].get.responses[200].content["application/json"];
      const query = path.endsWith("/notifications") ? "?trigger=on-deployed" : "";
      const reply = await admin.get(`/api/tercet/v1${path.replace("{name}", name)}${query}`);
      expect(ajv.validate({ ...schema, components }, reply) || ajv.errors, path).toBe(true);
    }
  });
});
