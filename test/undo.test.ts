import { randomBytes } from "node:crypto";
import { afterAll, describe, expect, test } from "vitest";
import { activity, restore, savedObjects } from "../src/library/index.ts";
import { world } from "./cli/world.ts";
import { project, syncByHand } from "./projects/support.ts";
import { apiServer } from "./support/api.ts";
import { tercet } from "./support/cli.ts";
import { cluster, uniqueName } from "./support/cluster.ts";
import { home } from "./support/controller.ts";
import { copiesIn } from "./support/copies.ts";
import { configMap, deployment, inNamespace, job, secret } from "./support/manifests.ts";
import { until } from "./support/until.ts";

const api = await apiServer({
  users: {
    reader: ["role:readonly"],
    syncer: ["applications, get, */*", "applications, sync, */*"],
    stranger: ["applications, *, elsewhere/*"],
  },
});
afterAll(api.stop);
const { admin, users, namespace } = api;
const { kubeconfig } = cluster;
const stored = { kubeconfig, namespace };
const run = (...args: string[]) => tercet([...args, "-n", namespace], { kubeconfig });

const AUTOMATED = { syncPolicy: { automated: { prune: true, selfHeal: true } } };
const CASCADING = { finalizers: ["resources-finalizer.argocd.argoproj.io"] };
const names = (keys) => keys.map(({ name }) => name).sort();
const outcomes = ({ items }) => items.map(({ name, outcome }) => `${name}: ${outcome}`);
const service = { apiVersion: "v1", kind: "Service", metadata: { name: "web" }, spec: { ports: [{ port: 80 }] } };

async function deployed(...given: Parameters<typeof api.deploy>) {
  const app = await api.deploy(...given);
  await app.synced();
  return app;
}

async function deleted(app) {
  await admin.ok("DELETE", app.argo);
  await until("the server knows it is gone", async () => (await admin.call("GET", app.argo)).status === 403);
}

describe.concurrent("restore", () => {
  test("a pruned Secret is named everywhere, shown nowhere, and comes back as it was live", async () => {
    const db = secret("db", { password: "marker-from-git" });
    const app = await deployed({ "a.yaml": configMap("a"), "db.yaml": db }, AUTOMATED);
    await cluster.patch(inNamespace(app.name, db), { stringData: { token: "marker-at-runtime" } });
    await app.settled();
    const { data } = await app.live(db);
    await app.synced(await app.push({ "db.yaml": null }));

    const told = [["history"], ["why"], ["app", "activity"], ["app", "restore", "--list"]];
    for (const { stdout, stderr } of await Promise.all(told.map((command) => run(...command, app.name)))) {
      expect(stdout, stderr).toContain(`${app.name}/db`);
      expect(stdout).not.toMatch(/marker|bWFya2Vy/);
    }
    await until("an event names it", async () =>
      (await admin.get(`${app.argo}/events`)).items.some(({ message }) => message === `Pruned Secret ${app.name}/db`),
    );

    expect((await users.reader.call("POST", `${app.tercet}/restore`, {})).status).toBe(403);
    expect((await admin.call("POST", `${app.tercet}/restore`, { resource: "db" })).status).toBe(400);
    const remotely = ["--server", api.url, "--auth-token", users.syncer.token];
    expect(await tercet(["app", "restore", app.name, "--resource", ":Secret:db", ...remotely])).toMatchObject({
      code: 0,
      stdout: `Secret ${app.name}/db: restored\n`,
    });
    expect((await app.settled()).status.sync.status).toBe("Synced");
    const back = await app.live(db);
    expect(back.data).toEqual(data);
    expect(JSON.stringify(back)).not.toContain("tracking-id");
    expect((await activity(app.name, stored))[0]).toMatchObject({ kind: "restore", user: "syncer" });

    await cluster.patch(inNamespace(app.name, db), { stringData: { token: "newer" } });
    expect(outcomes(await restore(app.name, stored))).toEqual(["db: exists"]);
    expect((await app.live(db)).data.token).toBe(btoa("newer"));
  });

  test("a deleted application's objects come back in order, for those who may create it", async () => {
    const many = Array.from({ length: 40 }, (_, index) => configMap(`many-${index}`));
    const files = { "all.yaml": [deployment("web"), service, job("once"), ...many] };
    const app = await deployed(files, AUTOMATED, CASCADING);
    const { clusterIP } = (await app.live(service)).spec;
    await deleted(app);
    expect((await copiesIn(cluster, namespace)).filter(({ holds }) => holds.includes("many-0"))).toMatchObject([
      { holds: expect.arrayContaining(names(many.map(({ metadata }) => metadata))) },
    ]);
    const { items } = await admin.get(`${app.tercet}/activity`);
    expect(items.map(({ kind, user, deleted }) => [kind, user, deleted.length])).toEqual([
      ["delete", "admin", 43],
      ["sync", undefined, 0],
    ]);
    for (const path of ["activity", "restore"])
      expect((await users.stranger.call("GET", `${app.tercet}/${path}`)).status).toBe(403);
    expect((await users.syncer.call("POST", `${app.tercet}/restore`, {})).status).toBe(403);

    await cluster.create({
      ...service,
      metadata: { name: "taker", namespace: app.name },
      spec: { ...service.spec, clusterIP },
    });
    const done = await admin.ok("POST", `${app.tercet}/restore`, {});
    expect(done.items.slice(39).map(({ kind, outcome }) => `${kind}: ${outcome}`)).toEqual([
      "ConfigMap: restored",
      "Service: restored",
      "Deployment: restored",
      "Job: skipped",
    ]);
    const resources = [{ group: "batch", kind: "Job", name: "once" }];
    expect(outcomes(await restore(app.name, { ...stored, resources }))).toEqual(["once: restored"]);
  });

  test("it goes by the project's present rules", async () => {
    const team = await project(namespace);
    const files = { "a.yaml": configMap("a"), "b.yaml": [configMap("b"), secret("c", { key: "value" })] };
    const app = await deployed(files, { ...AUTOMATED, project: team.name });
    await app.synced(await app.push({ "b.yaml": null }));
    await team.edit({ namespaceResourceBlacklist: [{ group: "", kind: "Secret" }] });
    const { code, stdout } = await run("app", "restore", app.name);
    expect([code, stdout]).toEqual([1, expect.stringMatching(/\/c: failed.*project.*\n.*\/b: restored/)]);
  });

  test("a Namespace comes back with what it took along, and a claim with its retained volume", async () => {
    const [inner, disk] = [uniqueName("inner"), uniqueName("disk")];
    const size = { accessModes: ["ReadWriteOnce"], storageClassName: disk };
    const annotations = { "argocd.argoproj.io/sync-options": "Prune=true" };
    const own = { apiVersion: "v1", kind: "Namespace", metadata: { name: inner, annotations } };
    const app = await deployed({ "a.yaml": configMap("a"), "own.yaml": own }, AUTOMATED);
    const volume = { apiVersion: "v1", kind: "PersistentVolume", metadata: { name: disk } };
    await cluster.create({ ...volume, spec: { ...size, capacity: { storage: "1Gi" }, hostPath: { path: "/none" } } });
    const claim = { apiVersion: "v1", kind: "PersistentVolumeClaim", metadata: { name: "data", namespace: inner } };
    await cluster.create({
      ...claim,
      spec: { ...size, volumeName: disk, resources: { requests: { storage: "1Gi" } } },
    });
    await cluster.create(inNamespace(inner, configMap("by-hand")));
    const isBound = async () => (await cluster.get(claim))?.status.phase === "Bound";
    await until("the claim is Bound", isBound);
    await app.push({ "own.yaml": null });
    await until("the volume is released", async () => (await cluster.get(volume)).status.phase === "Released");
    await until("the Namespace is gone", async () => !(await cluster.get(own)));

    expect(names((await savedObjects(app.name, stored)).items)).toEqual(["by-hand", "data", inner]);
    const done = await restore(app.name, { ...stored, resources: [{ kind: "Namespace", name: inner }] });
    expect(outcomes(done)).toEqual([`${inner}: restored`, "by-hand: restored", "data: restored"]);
    await until("the claim is Bound again", isBound);
    expect((await cluster.get(volume)).spec.claimRef.uid).toBe((await cluster.get(claim)).metadata.uid);
  });

  test("where no copy can be saved, a sync says so and goes on", async () => {
    const app = await world({ "a.yaml": configMap("a"), "b.yaml": configMap("b"), "c.yaml": configMap("large") });
    await app.run("sync", "-n", "no-home");
    const binaryData = { bytes: randomBytes(1_040_000).toString("base64") };
    await cluster.patch(inNamespace(app.namespace, configMap("large")), { binaryData });
    app.repo.commit({ "b.yaml": null, "c.yaml": null });
    const { code, stderr } = await app.run("sync", "--prune", "-n", "no-home");
    expect(stderr).toMatch(/No copy of ConfigMap \S+\/b .* no-home does not exist/);
    expect(stderr).toMatch(/No copy of ConfigMap \S+\/large .* too large/);
    expect([code, await app.configMap("b")]).toEqual([0, undefined]);
  });

  test("a controller deletes a copy when its time is up", async ({ onTestFinished }) => {
    const place = await home();
    await cluster.create(inNamespace(place.namespace, configMap("argocd-cm", { "tercet.limits.copySeconds": "3" })));
    onTestFinished((await place.start()).stop);
    const app = await place.deploy({ "a.yaml": configMap("a"), "b.yaml": configMap("b") }, AUTOMATED);
    await app.synced();
    await app.push({ "b.yaml": null });
    const written = () => cluster.writes(place.namespace).filter(({ resource }) => resource === "secrets");
    await until("it is saved and deleted", () => written().length >= 2);
    expect(written().map(({ verb }) => verb)).toEqual(["create", "delete"]);
  });
});

describe.concurrent("activity", () => {
  test("tells who did what, the newest first", async () => {
    const app = await deployed({ "a.yaml": configMap("a"), "web.yaml": deployment("web") }, AUTOMATED);
    const entries = async () => (await admin.get(`${app.tercet}/activity`)).items;
    const has = (kind: string) => until(`it has a ${kind}`, async () => (await entries())[0]?.kind === kind);
    const revision = await app.push({ "a.yaml": configMap("a", { key: "new" }) });
    await app.synced(revision);
    await cluster.patch(inNamespace(app.name, configMap("a")), { data: { key: "drift" } });
    await has("heal");
    await cluster.request(
      "PATCH",
      `/apis/argoproj.io/v1alpha1/namespaces/${namespace}/applications/${app.name}?fieldManager=kubectl-edit`,
      { spec: { revisionHistoryLimit: 7 } },
      "application/merge-patch+json",
    );
    await has("edit");
    await admin.ok("POST", `${app.tercet}/freeze`, { reason: "incident" });
    await admin.ok("PATCH", app.argo, { patch: '{"spec":{"source":{"targetRevision":"main"}}}', patchType: "merge" });
    const web = `namespace=${app.name}&group=apps&kind=Deployment&resourceName=web`;
    await admin.ok("POST", `${app.argo}/resource/actions?${web}`, "restart");
    await users.syncer.ok("POST", `${app.tercet}/rollback`, { id: 0 });
    await has("rollback");
    await admin.ok("DELETE", `${app.tercet}/freeze`);

    const author = expect.stringContaining("@");
    expect(await entries()).toMatchObject([
      { kind: "unfreeze", user: "admin" },
      { kind: "rollback", user: "syncer", changed: [{ name: "a" }] },
      { kind: "action", user: "admin", message: "restart", changed: [{ name: "web" }] },
      { kind: "edit", user: "admin", fields: ["spec.source.targetRevision"] },
      { kind: "freeze", user: "admin", message: "incident" },
      { kind: "edit", via: "kubectl-edit", fields: ["spec.revisionHistoryLimit"] },
      { kind: "heal", automated: true, changed: [{ name: "a" }] },
      { kind: "sync", revisions: [revision], author, changed: [{ name: "a" }], created: [] },
      { kind: "sync", author, created: [{}, {}] },
    ]);
    const all = (user) => user.get("/api/tercet/v1/activity?limit=1000");
    expect((await all(users.reader)).items.filter(({ application }) => application === app.name)).toHaveLength(9);
    expect(await all(users.stranger)).toEqual({ items: [] });
  });

  test("names the parent that has edited a child", async () => {
    const child = await api.deploy({ "a.yaml": configMap("a") });
    const declared = (revisionHistoryLimit: number) => ({
      "child.yaml": { ...child.manifest, spec: { ...child.manifest.spec, revisionHistoryLimit } },
    });
    const parent = await api.deploy(declared(3));
    await syncByHand(parent);
    const edit = await until("the edit is noted", async () => (await activity(child.name, stored))[0]);
    expect(edit).toMatchObject({ kind: "edit", via: `Application ${parent.name}` });
  });
});
