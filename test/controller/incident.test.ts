import { randomUUID } from "node:crypto";
import { afterAll, describe, expect, test } from "vitest";
import { checkEdit, freeze, rollback, unfreeze } from "../../src/library/index.ts";
import { ANNOTATION, FINALIZER } from "../../src/model/index.ts";
import { apiServer } from "../support/api.ts";
import { tercet } from "../support/cli.ts";
import { cluster, uniqueName } from "../support/cluster.ts";
import { home } from "../support/controller.ts";
import { application, configMap, deployment, job } from "../support/manifests.ts";
import { repository } from "../support/repository.ts";
import { createSet, listOf, templateOf } from "../support/sets.ts";
import { until } from "../support/until.ts";

const api = await apiServer({ users: { syncer: ["applications, get, */*", "applications, sync, */*"] } });
afterAll(api.stop);
const { namespace, admin, deploy } = api;

const stored = { kubeconfig: cluster.kubeconfig, namespace };
const direct = (...args: string[]) => tercet([...args, "-n", namespace], { kubeconfig: cluster.kubeconfig });
const served = (...args: string[]) => tercet(args, { env: { ARGOCD_SERVER: api.url, ARGOCD_AUTH_TOKEN: admin.token } });
const own = (name: string) => `/api/tercet/v1/applications/${name}`;
const summaryOf = async (name: string) => (await admin.get(`/api/tercet/v1/applications?search=${name}`)).items[0];

const healing = { syncPolicy: { automated: { prune: true, selfHeal: true } } };
const config = (a: string) => configMap("config", { a });
const holds = (app, a: string) => until(`it holds ${a}`, async () => (await app.live(config(""))).data.a === a);
const wave = (number: string) => ({ annotations: { [ANNOTATION.syncWave]: number } });
const empty = repository({ "README.md": "" });

async function family(parentSpec: object = healing) {
  const name = uniqueName("child");
  const child = (more = {}) => application(name, { repoURL: empty.url, namespace: "default", ...more }, { namespace });
  const parent = await deploy(
    { "apps/child.yaml": child(healing), "apps/other.yaml": config("1") },
    { path: "apps", ...parentSpec },
  );
  await parent.synced();
  await until("the API has the child", () => summaryOf(name));
  return { name, child, parent, read: () => cluster.get(child()) };
}

describe.concurrent("a freeze", () => {
  test("keeps a hotfix, shows everywhere, and yields to a requested sync", async () => {
    const app = await deploy({ "a.yaml": config("1") }, healing);
    await app.synced();
    expect((await api.users.syncer.call("POST", `${app.tercet}/freeze`, { reason: "x" })).status).toBe(403);
    expect((await admin.call("POST", `${app.tercet}/freeze`, { reason: " " })).status).toBe(400);
    expect((await served("app", "freeze", app.name, "--reason", "incident 12")).stdout).toContain("frozen by admin");
    await app.condition("FreezeWarning");
    await cluster.patch(await app.live(config("")), { data: { a: "hotfix" } });
    await app.push({ "a.yaml": config("2") });
    expect((await app.settled()).status.sync.status).toBe("OutOfSync");
    const { metadata, spec } = await admin.get(app.argo);
    await admin.ok("PUT", app.argo, { metadata: { name: metadata.name }, spec });
    await app.settled();
    expect((await app.live(config(""))).data.a).toBe("hotfix");

    expect((await summaryOf(app.name)).freeze).toMatchObject({ by: "admin", reason: "incident 12" });
    for (const args of [
      ["app", "list"],
      ["why", app.name],
      ["doctor", app.name],
    ])
      expect((await served(...args)).stdout.replace(/\s+/g, " "), String(args)).toContain(
        "frozen by admin (incident 12)",
      );
    expect(await served("app", "wait", app.name)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("incident 12"),
    });

    await api.users.syncer.ok("POST", `${app.argo}/sync`, {});
    await holds(app, "2");
    await app.push({ "a.yaml": config("3") });
    expect(await unfreeze({ ...stored, names: [app.name] })).toEqual([app.name]);
    await holds(app, "3");
  });

  const waits = {
    "waits for a wave": [deployment("web", { podAnnotations: { "tercet.dev/simulate": "wait" } }), "waiting for"],
    "waits for a retry": [
      job("check", { simulate: "fail" }, { annotations: { [ANNOTATION.hook]: "PreSync" } }),
      "etry",
    ],
  } as const;
  test.each(Object.entries(waits))(
    "ends an automated sync that %s, which starts again later",
    async (_how, [first, words]) => {
      const retry = { limit: 5, backoff: { duration: "10m", maxDuration: "10m" } };
      const later = configMap("later", undefined, wave("1"));
      const app = await deploy({ "a.yaml": [first, later] }, { syncPolicy: { ...healing.syncPolicy, retry } });
      await app.reaches("waits", ({ operationState }) => operationState?.message.includes(words));
      await freeze({ ...stored, names: [app.name], reason: "stop" });
      await app.reaches("has ended", ({ operationState }) => operationState.message.includes("ended by a freeze"));
      expect(await app.settled()).not.toHaveProperty("operation");
      await until("the list shows no failure", async () => (await summaryOf(app.name)).phase === undefined);
      await admin.ok("DELETE", `${app.tercet}/freeze`);
      await app.reaches("syncs again", ({ operationState }) => operationState.phase === "Running");
    },
  );

  test("keeps the parent away, which is Synced meanwhile and catches up without self-heal", async () => {
    const { name, child, parent, read } = await family({ syncPolicy: { automated: { prune: true } } });
    await freeze({ ...stored, names: [name], reason: "hands off" });
    await until("the parent has seen it", async () => (await summaryOf(name)).freeze);
    const changed = child({ syncPolicy: { automated: { prune: true } }, revisionHistoryLimit: 3 });
    await parent.synced(await parent.push({ "apps/child.yaml": changed, "apps/other.yaml": config("2") }));
    expect(await parent.condition("FrozenChildWarning")).toContain("hands off");
    expect((await read()).spec).toEqual(child(healing).spec);
    await unfreeze({ ...stored, names: [name] });
    await until("the child has Git's spec", async () => (await read()).spec.revisionHistoryLimit === 3);
    expect((await read()).spec).toEqual(changed.spec);

    await freeze({ ...stored, names: [name], reason: "hands off" });
    await parent.synced(await parent.push({ "apps/child.yaml": null, "apps/other.yaml": config("3") }));
    expect((await read()).metadata.deletionTimestamp).toBeUndefined();
    await freeze({ ...stored, names: [name], reason: "nearly over", durationMs: 1 });
    await until("the child is pruned", async () => !(await read()));
  });

  test("lets a hook end, and starts nothing after it", async () => {
    const hook = job("migrate", { simulate: "wait" }, { annotations: { [ANNOTATION.hook]: "PreSync" } });
    const app = await deploy({ "a.yaml": [hook, config("1")] }, healing);
    const pod = await until("the hook runs", async () => (await cluster.list("v1", "Pod", app.name))[0]);
    await freeze({ ...stored, names: [app.name], reason: "stop" });
    await app.condition("FreezeWarning");
    await cluster.patch(
      { ...pod, apiVersion: "v1", kind: "Pod" },
      { metadata: { annotations: { "tercet.dev/simulate": null } } },
    );
    const { operationState } = await app.reaches(
      "has ended",
      ({ operationState }) => operationState.phase === "Failed",
    );
    expect(operationState.syncResult.resources).toMatchObject([{ name: "migrate", hookPhase: "Succeeded" }]);
    expect(await app.live(config(""))).toBeUndefined();
    const entry = await until("it is in the activity", async () =>
      (await admin.get(`${app.tercet}/activity`)).items.find(({ kind }) => kind === "sync"),
    );
    expect([entry.message, entry.phase]).toEqual(["ended by a freeze", undefined]);
  });

  test("holds up the deletion of the parent", async () => {
    const { name, parent, read } = await family();
    await freeze({ ...stored, names: [name], reason: "hands off" });
    await admin.ok("DELETE", parent.argo);
    expect(await parent.condition("DeletionError")).toContain("hands off");
    expect((await read()).metadata.deletionTimestamp).toBeUndefined();
  });

  test("keeps the set away, and outlasts it", async () => {
    const prefix = uniqueName("app");
    const set = await createSet(namespace, prefix, {
      generators: listOf("a", "b", "c"),
      template: templateOf(empty.url, prefix, { labels: { prefix } }),
    });
    await set.has("a", "b", "c");
    await until("the API has it", () => summaryOf(`${prefix}-a`));
    const refused = await served("app", "set", `${prefix}-a`, "--sync-policy", "manual");
    expect(refused).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(`ApplicationSet ${set.manifest.metadata.name}`),
    });
    expect(await checkEdit(`${prefix}-a`, "delete", stored)).toMatchObject({ when: "now" });

    expect(await freeze({ ...stored, selector: `prefix=${prefix}`, reason: "all" })).toHaveLength(3);
    await cluster.patch(set.application("a"), { spec: { revisionHistoryLimit: 1 } });
    await set.edit({ generators: listOf("a", "c") });
    await set.settled();
    expect(await set.names()).toEqual(["a", "b", "c"]);
    expect((await cluster.get(set.application("a"))).spec.revisionHistoryLimit).toBe(1);
    await unfreeze({ ...stored, names: [`${prefix}-a`, `${prefix}-b`] });
    await set.has("a", "c");
    await until("a is put back", async () => !(await cluster.get(set.application("a"))).spec.revisionHistoryLimit);

    await until("the set is held", async () => (await set.read()).metadata.finalizers.includes(FINALIZER.resources));
    await cluster.delete(set.manifest);
    await until("the set is gone", async () => !(await set.read()));
    await set.has("c");
    expect((await cluster.get(set.application("c"))).metadata.ownerReferences).toBeUndefined();
  });

  test("keeps the objects if the garbage collector takes the Application of a set that is gone", async () => {
    const app = await deploy({ "a.yaml": config("1") }, healing, { finalizers: [FINALIZER.resources] });
    await app.synced();
    await freeze({ ...stored, names: [app.name], reason: "hands off" });
    const gone = { apiVersion: "argoproj.io/v1alpha1", kind: "ApplicationSet", name: "gone", uid: randomUUID() };
    await app.patch({ metadata: { ownerReferences: [{ ...gone, controller: true }] } });
    // The garbage collector may have been faster, or may not know the kind yet.
    await cluster.delete(app.manifest).catch(() => {});
    await until("the Application is gone", async () => !(await app.read()));
    expect((await app.live(config(""))).metadata.deletionTimestamp).toBeUndefined();
  });
});

describe.concurrent("an edit of a child", () => {
  test("is refused where the parent would undo it, and nowhere else", async () => {
    const ignoreDifferences = [
      { group: "argoproj.io", kind: "Application", jsonPointers: ["/spec/source/targetRevision"] },
    ];
    const { name, parent, read } = await family({ ...healing, ignoreDifferences });
    const refused = await direct("app", "set", name, "--sync-policy", "manual");
    expect(refused).toMatchObject({ code: 2, stdout: "" });
    expect(refused.stderr).toContain(`${parent.name}, which will put back spec.syncPolicy`);
    expect(refused.stderr).toContain(`Change apps/child.yaml in ${parent.repo.url}`);
    expect(await served("app", "delete", name, "--yes")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("create it again"),
    });

    const live = await read();
    const ask = async (spec: object) =>
      (await admin.ok("POST", `${own(name)}/check-edit`, { application: { ...live, spec: { ...live.spec, ...spec } } }))
        .undone;
    expect(await ask({ source: { ...live.spec.source, targetRevision: "other" } })).toBeUndefined();
    expect(await ask({ revisionHistoryLimit: 2 })).toBeUndefined();
    await admin.ok("POST", `${own(name)}/freeze`, { reason: "hotfix" });
    expect(await ask({ syncPolicy: {} })).toMatchObject({ when: "later", fields: ["spec.syncPolicy.automated"] });
    await admin.ok("DELETE", `${own(name)}/freeze`);
    expect((await served("app", "set", name, "--sync-policy", "manual", "--force")).code).toBe(0);
  });

  test("passes with a warning under a parent that does not heal", async () => {
    const { name } = await family({ syncPolicy: { automated: {} } });
    expect(await served("app", "set", name, "--sync-policy", "manual")).toMatchObject({
      code: 0,
      stderr: expect.stringContaining("with its next sync"),
    });
  });
});

describe.concurrent("a rollback", () => {
  test("holds under automation and across a restart, and a freeze ends on time after one", async () => {
    const place = await home();
    let running = await place.start();
    try {
      const app = await place.deploy({ "a.yaml": config("good") }, healing);
      const good = (await app.synced()).sync.revision;
      await app.synced(await app.push({ "a.yaml": config("bad") }));
      const there = { ...stored, namespace: place.namespace };
      expect(await rollback(app.name, there)).toMatchObject({ phase: "Succeeded", revisions: [good] });
      await running.stop();
      running = await place.start();
      await app.push({ "README.md": "renders the same" });
      expect(await app.settled()).not.toHaveProperty("operation");
      expect((await app.live(config(""))).data.a).toBe("good");

      await running.stop();
      await freeze({ ...there, names: [app.name], reason: "brief", durationMs: 1500 });
      app.repo.commit({ "a.yaml": config("mended") });
      running = await place.start();
      await holds(app, "mended");
      await until("the freeze is gone", async () => !(await app.read()).metadata.annotations[ANNOTATION.freeze]);
    } finally {
      await running.stop();
    }
  });

  test("holds under a parent that replaces the child and changes its sync policy", async () => {
    const [name, inside] = [uniqueName("child"), await cluster.namespace("child")];
    const repo = repository({ "a.yaml": config("good") });
    const child = (spec: object) => application(name, { repoURL: repo.url, namespace: inside, ...spec }, { namespace });
    const syncPolicy = { ...healing.syncPolicy, syncOptions: ["Replace=true"] };
    const parent = await deploy({ "child.yaml": child(healing) }, { syncPolicy });
    const read = () => cluster.get(child({}));
    const value = async () => (await cluster.get(configMap("config", {}, { namespace: inside }))).data.a;
    const refreshed = async () => {
      await cluster.patch(child({}), { metadata: { annotations: { [ANNOTATION.refresh]: "normal" } } });
      await until("it is compared", async () => !(await read()).metadata.annotations[ANNOTATION.refresh]);
    };
    const hasSynced = (times: number) =>
      until("the child is synced", async () => (await read())?.status?.history?.length === times);
    await hasSynced(1);
    repo.commit({ "a.yaml": config("bad") });
    await refreshed();
    await hasSynced(2);
    expect(await rollback(name, stored)).toMatchObject({ phase: "Succeeded" });

    await parent.synced(await parent.push({ "child.yaml": child({ syncPolicy: { automated: { selfHeal: true } } }) }));
    await refreshed();
    const { spec, operation, status } = await read();
    expect([spec.syncPolicy.automated, operation, status.history.length]).toEqual([{ selfHeal: true }, undefined, 3]);
    expect(await value()).toBe("good");

    repo.commit({ "a.yaml": config("mended") });
    await refreshed();
    await until("the fix is deployed", async () => (await value()) === "mended");
  });

  test("ends with a sync -f of what Git has, and with no other", async () => {
    const app = await deploy({ "a.yaml": config("good") }, healing);
    await app.synced();
    const between = await app.push({ "a.yaml": config("between") });
    await app.synced(between);
    await app.synced(await app.push({ "a.yaml": config("bad") }));
    await rollback(app.name, { ...stored, id: 0 });
    const syncFile = async (...args: string[]) => {
      const options = { kubeconfig: cluster.kubeconfig, input: JSON.stringify(app.manifest) };
      expect(await tercet(["sync", "-f", "-", "-n", namespace, ...args], options)).toMatchObject({ code: 0 });
      return (await app.settled()).status.conditions?.map(({ type }) => type) ?? [];
    };
    expect(await syncFile("--revision", between)).toEqual(["RollbackWarning"]);
    expect((await app.live(config(""))).data.a).toBe("between");
    expect(await syncFile()).toEqual([]);
    await cluster.patch(await app.live(config("")), { data: { a: "drift" } });
    await holds(app, "bad");
  });

  test.each([
    ["an automated", healing, 400],
    ["a manual", {}, 200],
  ])("of %s application is named, until someone syncs", async (_kind, spec, argoStatus) => {
    const app = await deploy({ "a.yaml": config("good") }, spec);
    const good = app.repo.head();
    const deployed = async (entries: number) => {
      if (spec !== healing) await admin.ok("POST", `${app.argo}/sync`, {});
      await until("it is deployed", async () => (await admin.get(app.argo)).status.history?.length === entries);
    };
    await deployed(1);
    await app.push({ "a.yaml": config("bad") });
    await deployed(2);
    expect((await admin.call("POST", `${app.argo}/rollback`, { id: 0 })).status).toBe(argoStatus);
    if (argoStatus !== 200) expect((await served("rollback", app.name)).code).toBe(0);
    const summary = await until("it is rolled back", async () => (await summaryOf(app.name)).rollback);
    expect(summary).toMatchObject({ revisions: [good], by: "admin" });
    const why = await admin.get(`${app.tercet}/why`);
    expect(why.summary).toContain(`rolled back to ${good.slice(0, 7)}`);
    expect(why.steps[0].text).toContain(good.slice(0, 7));
    expect(why.next.action).toBeUndefined();
    expect((await served("app", "list")).stdout).toContain(`rolled back to ${good.slice(0, 7)} by admin`);

    await admin.ok("POST", `${app.argo}/sync`, {});
    await holds(app, "bad");
    await until("the hold has ended", async () => !(await summaryOf(app.name)).rollback);
  });
});

test("skip-reconcile shows as paused, and a wait does not trust the status", async () => {
  const app = await deploy({ "a.yaml": config("1") }, healing);
  await app.synced();
  await app.patch({ metadata: { annotations: { [ANNOTATION.skipReconcile]: "true" } } });
  await until("it is paused", async () => (await summaryOf(app.name)).paused === "application");
  expect((await direct("app", "list")).stdout).toMatch(new RegExp(`${app.name} +default +Paused`));
  expect(await direct("app", "wait", app.name)).toMatchObject({ code: 1, stderr: expect.stringContaining("paused") });
});
