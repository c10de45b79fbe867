// Moving from Argo CD: running beside it, taking over, and going back.
import { decodeJwt } from "jose";
import { afterAll, describe, expect, test } from "vitest";
import { Cluster, loadKubeconfig } from "../src/cluster/index.ts";
import { CONFIG_MAPS } from "../src/home/index.ts";
import { applicationSchema } from "../src/model/application/schema.ts";
import { ANNOTATION, FINALIZER } from "../src/model/index.ts";
import { passwordKeys } from "../src/server/auth/accounts.ts";
import { startServer } from "../src/server/server.ts";
import { watchForArgo } from "../src/setup/index.ts";
import { apiClient, apiServer } from "./support/api.ts";
import { ago, argoApplication, argoController, INSTANCE_LABEL, TRACKING_ID } from "./support/argo.ts";
import { tercet } from "./support/cli.ts";
import { cluster } from "./support/cluster.ts";
import { home } from "./support/controller.ts";
import { configMap, deployment, job, secret, service } from "./support/manifests.ts";
import { serve } from "./support/serve.ts";
import { until } from "./support/until.ts";

const METHOD = "application.resourceTrackingMethod";
const automated = { prune: true, selfHeal: true };
const hook = (name, phase, options = {}, annotations = {}) =>
  job(name, options, { annotations: { [ANNOTATION.hook]: phase, ...annotations } });
const typesOf = ({ conditions = [] }) => conditions.map(({ type }) => type);

const byAnnotation = await apiServer();
const byLabel = await home();
await cluster.create(configMap("argocd-cm", { [METHOD]: "label" }, { namespace: byLabel.namespace }));
const labelController = await byLabel.start();
afterAll(() => Promise.all([byAnnotation.stop(), labelController.stop()]));

/** An application that Argo CD has left, with the means to watch it under Tercet. */
async function inherited(objects, { place = byAnnotation, ...options } = {}) {
  const app = await argoApplication(place.namespace, objects, options);
  const path = `/apis/argoproj.io/v1alpha1/namespaces/${place.namespace}/applications/${app.name}`;
  const read = () => cluster.get(path);
  const reaches = (what, check) =>
    until(`${app.name} ${what}`, async () => {
      const stored = await read();
      if (check(stored.status, stored)) return stored;
      throw new Error(JSON.stringify(stored.status));
    });
  async function refreshed() {
    await cluster.patch(path, { metadata: { annotations: { [ANNOTATION.refresh]: "hard" } } });
    return reaches("is refreshed", (_, { metadata }) => !metadata.annotations?.[ANNOTATION.refresh]);
  }
  return {
    ...app,
    path,
    read,
    reaches,
    /** The second pass begins only once all that the first one does is done. */
    settled: () => refreshed().then(refreshed),
    async push(files) {
      const revision = app.repo.commit(files);
      await refreshed();
      return reaches("is synced", ({ history }) => history?.at(-1).revision === revision);
    },
  };
}

describe.concurrent("taking over", () => {
  const web = deployment("web", {
    container: { resources: { limits: { cpu: "0.5" } }, ports: [{ containerPort: 80 }] },
  });
  const account = { apiVersion: "v1", kind: "ServiceAccount", metadata: { name: "web", labels: {} } };
  // Label tracking overwrites what a chart puts in that label.
  const charted = configMap("charted", {}, { labels: { [INSTANCE_LABEL]: "release" } });
  const objects = [web, service("web"), secret("login", { password: "hunter2" }), account, charted];
  const migration = hook("migrate", "PreSync");

  test.each(
    [false, true].flatMap((serverSide) => [
      { serverSide, method: "annotation", setting: "no method", place: byAnnotation, conditions: [] },
      { serverSide, method: "label", setting: "no method", place: byAnnotation, conditions: ["TrackingWarning"] },
      { serverSide, method: "label", setting: "label", place: byLabel, conditions: [] },
    ]),
  )(
    "by $method, with $setting set, server-side $serverSide: Synced with no write",
    async ({ conditions, ...options }) => {
      const replaced = configMap("replaced");
      const app = await inherited([...objects, replaced, migration], options);
      await Promise.all([app.apply([...objects, migration]), app.apply([replaced], "create")]);
      const { labels, annotations } = (await app.live(charted)).metadata;
      const copy = configMap("copy", {}, { labels, annotations });
      await cluster.create(app.placed(copy));
      await app.store({ automated });
      const before = (await app.read()).status;

      const { status } = await app.settled();
      expect([status.sync.status, typesOf(status)]).toEqual(["Synced", conditions]);
      expect([status.history, status.operationState]).toEqual([before.history, before.operationState]);
      expect(cluster.writes(app.name)).toEqual([]);

      // From here on it is Tercet's: a field and an object that leave Git go, and the pods stay.
      const kept = [web, service("web"), secret("login", { user: "web" }), account];
      await app.push({ "all.yaml": [...kept, charted, replaced] });
      const { status: after } = await app.push({ "all.yaml": [...kept, replaced] });
      expect(after.history.map(({ id }) => id)).toEqual([7, 8, 9]);
      expect(Object.keys((await app.live(objects[2])).data)).toEqual(["user"]);
      expect([await app.live(charted), await app.live(copy)]).toEqual([undefined, expect.anything()]);
      expect(await cluster.list("apps/v1", "ReplicaSet", app.name)).toHaveLength(1);
    },
  );

  test("the label alone adopts nothing that Helm made, prunes nothing unasked, and replaces nothing", async () => {
    const once = job("once", {}, { annotations: { [ANNOTATION.syncOptions]: "Replace=true,Force=true" } });
    const [helms, left] = [configMap("helms"), configMap("left")];
    const app = await inherited([once, helms], { method: "label" });
    await app.apply([once, left]);
    await cluster.create(app.placed(configMap("helms", helms.data, { labels: { [INSTANCE_LABEL]: app.name } })));
    const { uid } = (await app.live(once)).metadata;
    await app.store();
    const { status } = await app.settled();
    expect(status.resources.map((each) => `${each.name} ${each.status}`)).toEqual([
      "once Synced",
      "helms OutOfSync",
      "left OutOfSync",
    ]);
    expect(status.conditions[0].message).toMatch(/marks Job \S*once.*resourceTrackingMethod to label/);

    await cluster.patch(app.path, { operation: { sync: { prune: true } } });
    await app.reaches("is marked", (now) => now.history.length === 2 && !now.conditions);
    expect((await app.live(once)).metadata).toMatchObject({ uid, annotations: { [TRACKING_ID]: expect.any(String) } });
    expect(await app.live(left)).toBeDefined();

    await cluster.patch(app.path, {
      operation: { sync: { prune: true, resources: [{ kind: "ConfigMap", name: "left" }] } },
    });
    await until("it is pruned once it is picked by hand", async () => !(await app.live(left)));
  });

  test.each([{}, { history: [] }])("old drift starts no sync where self-heal is off, given %j", async (status) => {
    const app = await inherited([configMap("c"), migration]);
    await app.apply([configMap("c")]);
    await cluster.patch(app.placed(configMap("c")), { data: { key: "edited" } });
    await app.store({ automated: {}, status });
    const { status: after, operation } = await app.settled();
    expect([after.sync.status, operation, cluster.writes(app.name)]).toEqual(["OutOfSync", undefined, []]);
  });

  test("a second move knows of the sync that Argo CD made in between", async () => {
    const app = await inherited([configMap("c"), migration]);
    await app.apply([configMap("c", { key: "edited" })]);
    const earlier = { version: 1, deployed: "older", operation: { id: "ours", startedAt: ago(9000) } };
    await app.store({ automated: {}, meta: { annotations: { [ANNOTATION.state]: JSON.stringify(earlier) } } });
    expect([(await app.settled()).status.sync.status, cluster.writes(app.name)]).toEqual(["OutOfSync", []]);

    await cluster.patch(app.path, { spec: { destination: { namespace: await cluster.namespace() } } });
    await app.reaches("syncs to its new destination", ({ history }) => history.length === 2);
  });

  test.each(["listed", "not yet listed"])("a sync left Running goes on from its hook, %s", async (listed) => {
    const policy = { [ANNOTATION.hookDeletePolicy]: "BeforeHookCreation" };
    const running = hook("migrate", "PreSync", { simulate: "wait" }, policy);
    const app = await inherited([running, configMap("c")]);
    await app.apply([{ ...running, metadata: { ...running.metadata, finalizers: [FINALIZER.hook] } }]);
    const { uid } = (await app.live(running)).metadata;
    await app.store({ automated, running: listed === "listed" ? [app.resultOf(running)] : [] });
    await app.reaches("waits", ({ operationState }) => operationState.message?.startsWith("waiting for"));
    expect(await app.live(configMap("c"))).toBeUndefined();

    const pod = await until("the hook has a pod", async () => (await cluster.list("v1", "Pod", app.name))[0]);
    const done = { metadata: { annotations: { "tercet.dev/simulate": null } } };
    await cluster.patch(`/api/v1/namespaces/${app.name}/pods/${pod.metadata.name}`, done);
    const { status, operation } = await app.reaches("has ended", (now) => now.operationState.finishedAt);
    expect([status.operationState.phase, status.history.length, operation]).toEqual(["Succeeded", 1, undefined]);
    const { metadata } = await app.live(running);
    expect([metadata.uid, metadata.finalizers]).toEqual([uid, undefined]);
    expect(await app.live(configMap("c"))).toBeDefined();
  });

  test("a sync left waiting for health is not taken for an outdated one", async () => {
    const slow = deployment("slow", { simulate: "wait" });
    const app = await inherited([slow, hook("notify", "PostSync")]);
    await app.apply([slow]);
    await app.store({ automated, running: [app.resultOf(slow)] });
    await app.reaches("waits", ({ operationState }) => operationState.message?.startsWith("waiting for"));
    expect((await app.settled()).status.operationState.phase).toBe("Running");
    const { startedAt } = (await app.read()).status.operationState;
    app.repo.commit({ "README.md": "notes" });
    expect((await app.settled()).status.operationState).toMatchObject({ phase: "Running", startedAt });
    const { status } = await app.push({ "all.yaml": [deployment("slow")] });
    expect(status.operationState.phase).toBe("Succeeded");
  });

  test("Argo CD's cluster Secret is used as it is", async () => {
    const app = await inherited([configMap("c")]);
    const config = JSON.stringify({ bearerToken: cluster.token, tlsClientConfig: { caData: btoa(cluster.ca) } });
    const stored = (name, type, data) =>
      cluster.create(
        secret(name, data, {
          namespace: byAnnotation.namespace,
          labels: { "argocd.argoproj.io/secret-type": type },
          annotations: { "managed-by": "argocd.argoproj.io" },
        }),
      );
    const secrets = [
      await stored("cluster-prod-1", "cluster", { name: "prod", server: cluster.server, config }),
      await stored("repo-1", "repository", { type: "git", url: app.repo.url }),
    ];
    await app.apply([configMap("c")]);
    await app.store({ automated, spec: { destination: { name: "prod", namespace: app.name } } });
    await app.reaches(
      "is Synced",
      ({ sync, resourceHealthSource }) => sync.status === "Synced" && !resourceHealthSource,
    );
    expect((await byAnnotation.admin.get("/api/v1/repositories")).items).toMatchObject([{ repo: app.repo.url }]);
    expect(await Promise.all(secrets.map(cluster.get))).toEqual(secrets);
  });
});

describe.concurrent("an Application of an ApplicationSet", () => {
  const notified = { [ANNOTATION.notified]: '{"on-deployed:[0].abc:slack:ops":1767225600}' };
  async function generated(...hooks) {
    const app = await inherited([configMap("c"), ...hooks]);
    // The garbage collector leaves alone what has an owner of a kind that the cluster does not serve.
    const owner = {
      apiVersion: "sets.example.com/v1",
      kind: "ApplicationSet",
      name: "shops",
      uid: crypto.randomUUID(),
    };
    const meta = { ownerReferences: [{ ...owner, controller: true, blockOwnerDeletion: true }], annotations: notified };
    await app.apply([configMap("c")]);
    await app.store({ automated, meta });
    await app.settled();
    return { ...app, meta };
  }

  test("keeps its owner and its notifications through syncs and edits", async () => {
    const app = await generated();
    const { admin } = byAnnotation;
    const { spec } = await app.push({ "all.yaml": configMap("c", { key: "new" }) });
    const route = `/api/v1/applications/${app.name}`;
    await admin.ok("PUT", route, { metadata: { name: app.name }, spec });
    await admin.ok("PUT", `${route}/spec`, { ...spec, revisionHistoryLimit: 3 });
    await admin.ok("PATCH", route, { patchType: "merge", patch: '{"metadata":{"labels":{"team":"a"}}}' });
    await admin.ok("POST", "/api/v1/applications?upsert=true", { metadata: { name: app.name }, spec });
    const set = await tercet(["app", "set", app.name, "-n", byAnnotation.namespace, "--revision", "main"], cluster);
    expect(set.code, set.stderr).toBe(0);
    const { metadata, spec: edited } = await app.settled();
    expect([metadata, edited.source.targetRevision]).toMatchObject([app.meta, "main"]);
  });

  test("is not fought over when the ApplicationSet controller removes Tercet's annotation", async () => {
    const app = await generated();
    const strip = () => cluster.patch(app.path, { metadata: { annotations: { [ANNOTATION.state]: null } } });
    await strip();
    const { metadata, status } = await app.settled();
    expect(metadata.annotations).toEqual(notified);
    expect(status.conditions).toMatchObject([{ message: expect.stringContaining("global.preserved.annotations") }]);

    await app.push({ "all.yaml": configMap("c", { key: "new" }) });
    await strip();
    await cluster.patch(app.placed(configMap("c")), { data: { key: "edited" } });
    await until("it is healed", async () => (await app.live(configMap("c"))).data.key === "new");
    expect((await app.settled()).status.history).toHaveLength(2);
  });

  test("has the PreDelete finalizer for as long as Git has such a hook", async () => {
    const app = await generated(hook("farewell", "PreDelete"));
    for (const finalizers of [undefined, [FINALIZER.preDelete]]) {
      app.repo.commit({ "all.yaml": [configMap("c"), ...(finalizers ? [hook("farewell", "PreDelete")] : [])] });
      expect((await app.settled()).metadata.finalizers).toEqual(finalizers);
    }
    await cluster.patch(app.path, { metadata: { finalizers: null } });
    expect((await app.settled()).metadata.finalizers).toEqual([FINALIZER.preDelete]);
  });
});

test.concurrent.each([false, true])(
  "going back, server-side %s: Tercet leaves nothing in Argo CD's way",
  async (serverSide) => {
    const hooks = [hook("migrate", "PreSync"), hook("farewell", "PostDelete")];
    const app = await inherited([configMap("c")], { serverSide });
    await app.store({ automated, meta: { finalizers: [FINALIZER.resources] } });
    await app.push({ "all.yaml": [configMap("c"), deployment("web"), ...hooks] });
    const { metadata, status } = await app.settled();

    // Argo CD's CRD refuses a missing field and prunes an unknown one, and its Go types refuse a time in another form.
    expect(applicationSchema.shape.status.safeParse(status).error).toBeUndefined();
    expect(Object.keys(status).join(" ")).toBe(
      "controllerNamespace health history operationState reconciledAt resources sourceType summary sync",
    );
    const times = [...JSON.stringify(status).matchAll(/"\w+(?:At|Time)":"(.*?)"/g)].map(([, time]) => time);
    expect(times.filter((time) => !/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$/.test(time))).toEqual([]);
    // Argo CD syncs again, hooks and all, unless the last operation was of this revision and source.
    const { spec } = await app.read();
    expect(status.operationState.syncResult).toMatchObject({ revision: app.repo.head(), source: spec.source });
    expect([metadata.finalizers, Object.keys(metadata.annotations)]).toEqual([
      [FINALIZER.resources, FINALIZER.postDelete],
      [ANNOTATION.state],
    ]);
    expect((await app.live(hooks[0])).metadata.finalizers).toBeUndefined();

    // Argo CD's next apply finds nothing to change in what Tercet wrote, and drops a field that Git has dropped.
    const templateOf = async () => (await app.live(deployment("web"))).spec.template;
    const template = await templateOf();
    await app.apply([deployment("web"), configMap("c", { other: "1" })]);
    expect([await templateOf(), (await app.live(configMap("c"))).data]).toEqual([template, { other: "1" }]);
  },
);

describe.concurrent("beside Argo CD's controller", () => {
  test("serve refuses to start, runs once it is stopped, and exits when it comes back", async () => {
    const [{ namespace }, user] = await Promise.all([home(), cluster.user()]);
    const controller = await cluster.create(argoController(namespace, 1));
    const refused = await tercet(["serve", "-n", namespace, "--listen", "127.0.0.1:0"], user);
    const advice = `--read-only. To stop it: kubectl -n ${namespace} scale statefulset gitops-controller --replicas 0`;
    expect([refused.code, refused.stderr, user.writes()]).toEqual([2, expect.stringContaining(advice), []]);

    await cluster.patch(controller, { spec: { replicas: 0 } });
    await until("its pod has ended", async () => {
      const { metadata, status } = await cluster.get(controller);
      return status.observedGeneration === metadata.generation && status.replicas === 0;
    });
    const server = await serve(namespace, user);
    await cluster.patch(controller, { spec: { replicas: 1 } });
    expect(await server.exited).toMatchObject({ code: 2, stderr: expect.stringContaining(advice) });
    const leases = await cluster.list("coordination.k8s.io/v1", "Lease", namespace);
    expect(leases.filter(({ metadata }) => metadata.name !== "tercet-shards")).toEqual([]);
  });

  test("credentials that may not see workloads get a warning", async () => {
    const client = new Cluster(await loadKubeconfig(await cluster.user([])));
    const warnings = [];
    const seen = await watchForArgo(client, "argocd", "", { warn: (_, text) => warnings.push(text) });
    client.close();
    expect([seen.signal.aborted, warnings[0]]).toEqual([false, expect.stringMatching(/cannot tell.*install --print/)]);
  });
});

describe.concurrent("read-only", () => {
  test("serve shows its own verdicts, refuses every change, and writes nothing", async () => {
    const [place, user] = await Promise.all([home(), cluster.user()]);
    const { namespace } = place;
    const login = { "server.secretkey": "k".repeat(32), ...(await passwordKeys("admin", "from-argo")) };
    await cluster.create(secret("argocd-secret", { ...login, "admin.passwordMtime": ago(60) }, { namespace }));
    await cluster.create(argoController(namespace, 1));
    const project = `/apis/argoproj.io/v1alpha1/namespaces/${namespace}/appprojects/old`;
    const finalizers = [FINALIZER.resources];
    const metadata = { name: "old", namespace, finalizers };
    await cluster.create({ apiVersion: "argoproj.io/v1alpha1", kind: "AppProject", metadata, spec: {} });
    await cluster.delete(project);

    // Each of these would make a controller write.
    const objects = [configMap("c"), hook("farewell", "PostDelete")];
    const [drifted, syncing, deleted] = await Promise.all([1, 2, 3].map(() => inherited(objects, { place })));
    await Promise.all([drifted, deleted].map((app) => app.apply([configMap("c")])));
    await cluster.patch(drifted.placed(configMap("c")), { data: { key: "edited" } });
    await drifted.store({ automated, meta: { annotations: { [ANNOTATION.refresh]: "normal" } } });
    await syncing.store({ automated, running: [] });
    await deleted.store({ meta: { finalizers } });
    await cluster.delete(deleted.path);

    const server = await serve(namespace, user, "--read-only");
    const credentials = { username: "admin", password: "from-argo" };
    const api = apiClient(server.url, (await apiClient(server.url).ok("POST", "/api/v1/session", credentials)).token);
    const [argo, own] = ["/api/v1", "/api/tercet/v1"].map((root) => `${root}/applications/${drifted.name}`);
    const verdictOf = async ({ name }) => (await api.get(`/api/v1/applications/${name}?refresh=normal`)).status;
    const verdicts = await Promise.all([drifted, syncing].map(verdictOf));
    expect(verdicts).toMatchObject([
      { sync: { status: "OutOfSync" }, history: [{ id: 7 }] },
      { sync: { status: "OutOfSync" }, operationState: { phase: "Running" } },
    ]);
    await until("the deleted one is compared", async () => (await verdictOf(deleted)).sync);
    expect((await api.get(`${own}/diff`)).resources[0].fields).toMatchObject([{ reason: "drifted", live: "edited" }]);
    expect(JSON.stringify(await api.get(`${own}/why`))).toContain("kubectl-edit");

    // It follows the cluster, Git and the other controller's operations.
    const changes = await api.stream(`/api/v1/stream/applications?name=${drifted.name}`);
    await cluster.patch(drifted.placed(configMap("c")), { data: { key: "value" } });
    await changes.sees("it is Synced", ({ application }) => application.status.sync.status === "Synced");
    await cluster.patch(drifted.path, { status: { operationState: { message: "from Argo CD" } } });
    await changes.sees(
      "the operation",
      ({ application }) => application.status.operationState.message === "from Argo CD",
    );
    changes.close();
    const revision = drifted.repo.commit({ "all.yaml": configMap("c", { key: "new" }) });
    expect((await verdictOf(drifted)).sync).toMatchObject({ status: "OutOfSync", revision });

    const changing = byAnnotation.routes.filter(({ method, safe }) => method !== "GET" && !safe);
    expect(changing.length).toBeGreaterThan(20);
    for (const { method, path } of changing) {
      const { status, text } = await api.call(method, path.replaceAll(/:\w+/g, drifted.name), {});
      expect([path, status, text]).toEqual([path, 403, expect.stringContaining("--read-only")]);
    }
    expect(await api.get(`${own}/permissions`)).toMatchObject({
      sync: false,
      update: false,
      delete: false,
      logs: true,
    });
    expect(await api.get("/api/v1/account/can-i/applications/create/*")).toEqual({ value: "no" });
    await api.ok("DELETE", "/api/v1/session");
    expect((await api.call("GET", argo)).status).toBe(401);

    // A session that a writing server ends is over here too.
    const { token } = await apiClient(server.url).ok("POST", "/api/v1/session", credentials);
    const other = apiClient(server.url, token);
    await other.get(argo);
    const stringData = { "tercet.revokedTokens": JSON.stringify([{ id: decodeJwt(token).jti }]) };
    await cluster.patch(`/api/v1/namespaces/${namespace}/secrets/argocd-secret`, { stringData });
    await until("the other session has ended", async () => (await other.call("GET", argo)).status === 401);

    const { code, stderr } = await server.stop();
    expect([code, stderr, user.writes()]).toEqual([0, expect.not.stringMatching(/"level":"(?:warn|error)"/), []]);
    expect((await drifted.read()).metadata.annotations).toEqual({ [ANNOTATION.refresh]: "normal" });
  });

  test("a server makes no login, keeps its certificate in memory, and no client of its own can write", async () => {
    const [{ namespace, start }, user] = await Promise.all([home(), cluster.user()]);
    const client = new Cluster(await loadKubeconfig(user), { readOnly: true });
    const running = await start({ cluster: client });
    const warnings = [];
    const log = { warn: (_, text) => warnings.push(text) };
    const server = await startServer(running.controller, { host: "127.0.0.1", port: 0, secure: true, log });
    try {
      expect([server.url, warnings]).toEqual([
        expect.stringMatching(/^https/),
        [expect.stringContaining("makes neither")],
      ]);
      const ref = { type: CONFIG_MAPS, namespace, name: "c" };
      for (const each of [
        client,
        client.as("other"),
        client.fenced({ beforeWrite() {} }),
        client.sibling((own) => own),
      ]) {
        await expect(each.create(CONFIG_MAPS, namespace, configMap("c"))).rejects.toThrow("read-only");
        await expect(each.patch(ref, "apply", configMap("c"))).rejects.toThrow("read-only");
        await expect(each.delete(ref)).rejects.toThrow("read-only");
      }
      expect(user.writes()).toEqual([]);
    } finally {
      await server.close().finally(running.stop);
      client.close();
    }
  });
});
