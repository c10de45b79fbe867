import { afterAll, describe, expect, test } from "vitest";
import { tercet } from "../support/cli.ts";
import { cluster } from "../support/cluster.ts";
import { home } from "../support/controller.ts";
import { configMap, deployment, inNamespace, job } from "../support/manifests.ts";
import { scratchFile } from "../support/scratch.ts";
import { until } from "../support/until.ts";

const { namespace, start, deploy } = await home();
const running = await start();
afterAll(running.stop);

const automated = { syncPolicy: { automated: { prune: true }, retry: { limit: 0 } } };
const argo = (name: string, value: string) => ({ annotations: { [`argocd.argoproj.io/${name}`]: value } });
const own = (name: string, value: string) => ({ annotations: { [`tercet.dev/${name}`]: value } });
const approval = () => ({ metadata: argo("deletion-approved", new Date().toISOString()) });
const config = (a: string) => configMap("config", { a });
const phase = (wanted: string) => (status) => status.operationState?.phase === wanted;

describe.concurrent("requested operations", () => {
  test("a manual application waits for `operation`, and keeps the newest history", async () => {
    const app = await deploy({ "a.yaml": config("0") }, { revisionHistoryLimit: 2 });
    await app.reaches(
      "is OutOfSync and Missing",
      ({ sync, health }) => sync?.status === "OutOfSync" && health.status === "Missing",
    );
    expect(await app.live(config(""))).toBeUndefined();
    for (const round of [0, 1, 2]) {
      const revision = app.repo.commit({ "a.yaml": config(`v${round}`) });
      await app.patch({ operation: { sync: {}, initiatedBy: { username: "admin" } } });
      await app.reaches("has the revision in its history", ({ history }) => history?.at(-1).revision === revision);
    }
    const status = await app.synced();
    expect(status.history.map(({ id }) => id)).toEqual([1, 2]);
    expect(status.reconciledAt >= status.operationState.finishedAt).toBe(true);
  });

  test("a refresh is answered only after Git is, however often it is asked for in the same words", async () => {
    const app = await deploy({ "a.yaml": config("0") });
    for (const round of [1, 2, 3]) {
      const revision = app.repo.commit({ "a.yaml": config(`v${round}`) });
      await app.patch({ metadata: argo("refresh", "normal") });
      const answered = await until("it is answered", async () => {
        const now = await app.read();
        return !now.metadata.annotations?.["argocd.argoproj.io/refresh"] && now;
      });
      expect(answered.status.sync.revision).toBe(revision);
    }
  });

  test("an operation without a sync writes nothing", async () => {
    const app = await deploy({ "a.yaml": config("1") });
    await app.patch({ operation: { initiatedBy: { username: "admin" } } });
    expect((await app.reaches("is refused", phase("Error"))).operationState.message).toMatch(/no sync field/);
    expect(await app.live(config(""))).toBeUndefined();
  });

  test("a retry does not take the old source to a new destination", async () => {
    const app = await deploy({ "a.yaml": [config("1"), configMap("refused", { "no key": "1" })] });
    await app.patch({ operation: { sync: {}, retry: { limit: -1, backoff: { duration: "200ms", factor: 1 } } } });
    await app.reaches("is retried", ({ operationState }) => operationState?.retryCount);
    const elsewhere = await cluster.namespace("elsewhere");
    await app.patch({ spec: { source: { path: "other" }, destination: { namespace: elsewhere } } });
    expect((await app.reaches("is refused", phase("Error"))).operationState.message).toMatch(/destination has changed/);
    expect(await cluster.get(inNamespace(elsewhere, config("")))).toBeUndefined();
  });

  test("terminating deletes the running hook and starts nothing more", async () => {
    const hook = job("migrate", { simulate: "wait" }, argo("hook", "PreSync"));
    const app = await deploy({ "a.yaml": [hook, config("1")] }, automated);
    await app.reaches("runs its hook", ({ operationState }) => /migrate/.test(operationState?.message));
    await app.patch({ status: { operationState: { phase: "Terminating" } } });
    expect((await app.reaches("has Failed", phase("Failed"))).operationState.message).toMatch(/terminated/);
    await until("the hook is gone", async () => !(await app.live(hook)));
    expect((await app.settled()).operation).toBeUndefined();
    expect(await app.live(config(""))).toBeUndefined();
  });

  test("skip-reconcile leaves an application alone until it is removed", async () => {
    const app = await deploy({ "a.yaml": config("1") }, automated, argo("skip-reconcile", "true"));
    await (await deploy({ "a.yaml": config("1") }, automated)).synced();
    expect((await app.read()).status).toBeUndefined();
    await app.patch({ metadata: { annotations: null } });
    await app.synced();
  });

  test("a prune over the limit waits for confirmation", async () => {
    const files = { "a.yaml": config("1"), "b.yaml": [configMap("b"), configMap("c")] };
    const app = await deploy(files, automated, own("prune-limit", "50%"));
    await app.synced();
    await app.push({ "a.yaml": config("2"), "b.yaml": null });
    await app.reaches("asks", ({ operationState }) =>
      /prune 2 of 3 objects[^]*deletion-approved/.test(operationState.message),
    );
    expect((await app.live(config(""))).data.a).toBe("1");
    await app.patch(approval());
    await app.synced();
    expect(await app.live(configMap("b"))).toBeUndefined();
  });
});

describe.concurrent("depends-on", () => {
  test("an application syncs only once its dependency is Synced and Healthy", async () => {
    const db = await deploy({ "db.yaml": deployment("db", { simulate: "wait" }) }, automated);
    const web = await deploy({ "a.yaml": config("1") }, automated, own("depends-on", db.name));
    const manual = await deploy({ "a.yaml": config("1") }, {}, own("depends-on", db.name));
    await manual.patch({ operation: { sync: {} } });
    expect(await web.condition("DependencyWarning")).toContain(db.name);
    await manual.reaches("waits", ({ operationState }) => operationState?.message.includes(db.name));
    expect([await web.live(config("")), await manual.live(config(""))]).toEqual([undefined, undefined]);
    const direct = await tercet(["sync", "-f", scratchFile("app.yaml", web.manifest), "-n", namespace], {
      kubeconfig: cluster.kubeconfig,
    });
    expect(direct).toMatchObject({ code: 2, stderr: expect.stringContaining(db.name) });
    await db.push({ "db.yaml": deployment("db") });
    await Promise.all([web.synced(), manual.synced()]);
  });

  test("one commit to both reaches the dependency first, whichever hears of it first", async () => {
    const db = await deploy({ "db/a.yaml": config("1"), "web/a.yaml": config("1") }, { ...automated, path: "db" });
    const web = await deploy(
      { "x.md": "" },
      { ...automated, repoURL: db.repo.url, path: "web" },
      own("depends-on", db.name),
    );
    await web.synced(db.repo.head());
    const revision = db.repo.commit({ "db/a.yaml": config("2"), "web/a.yaml": config("2") });
    await web.refresh();
    await web.synced(revision);
    const versions = await Promise.all(
      [db, web].map(async (app) => Number((await app.live(config(""))).metadata.resourceVersion)),
    );
    expect((await db.live(config(""))).data.a).toBe("2");
    expect(versions[0]).toBeLessThan(versions[1]);
  });

  test("a cycle is an error that names it", async () => {
    const first = await deploy({ "a.yaml": config("1") });
    const second = await deploy({ "a.yaml": config("1") }, automated, own("depends-on", first.name));
    await first.patch({ metadata: own("depends-on", second.name) });
    expect(await second.condition("DependencyError")).toContain(`${second.name} -> ${first.name} -> ${second.name}`);
  });
});

describe.concurrent("rollback on failure", () => {
  const breakages = {
    "fails to sync": job("check", { simulate: "fail" }, argo("hook", "PostSync")),
    "turns Degraded": job("work", { simulate: "fail" }),
  };
  for (const [how, broken] of Object.entries(breakages)) {
    test(`a revision that ${how} is rolled back, and held until Git moves`, async () => {
      const app = await deploy(
        { "a.yaml": config("good") },
        { syncPolicy: { ...automated.syncPolicy, automated: { prune: true, selfHeal: true } } },
        own("rollback-on-failure", "10m"),
      );
      const good = app.repo.head();
      await app.synced();
      await app.push({ "a.yaml": config("bad"), "b.yaml": broken });
      expect(await app.condition("RollbackWarning")).toContain(`rolled back to ${good.slice(0, 7)}`);
      await app.reaches("has rolled back", ({ history }) => history.length > 1 && history.at(-1).revision === good);
      expect(await app.settled()).toMatchObject({
        status: { sync: { status: "OutOfSync" }, conditions: [{ type: "RollbackWarning" }] },
      });
      expect((await app.live(config(""))).data.a).toBe("good");

      const status = await app.synced(await app.push({ "a.yaml": config("mended"), "b.yaml": null }));
      expect(status.conditions).toBeUndefined();
    });
  }
});

describe.concurrent("deleting an Application", () => {
  const finalizers = ["resources-finalizer.argocd.argoproj.io"];
  const gone = (app) => until("the Application is gone", async () => !(await app.read()));
  const names = async (app) =>
    (await cluster.list("v1", "ConfigMap", app.name))
      .map(({ metadata }) => metadata.name)
      .filter((name) => name !== "kube-root-ca.crt");

  const hooks = (simulate?: string) => [
    job("before", { simulate }, argo("hook", "PreDelete")),
    job("after", {}, argo("hook", "PostDelete")),
  ];
  const jobs = async (app) => (await cluster.list("batch/v1", "Job", app.name)).map(({ metadata }) => metadata.name);

  test("leaves the objects, and runs no hook, without the finalizer", async () => {
    const app = await deploy({ "a.yaml": [config("1"), ...hooks("fail")] }, automated);
    await app.synced();
    await cluster.delete(app.manifest);
    await gone(app);
    expect([await names(app), await jobs(app)]).toEqual([["config"], []]);
  });

  test.for(["folder", "project"])("goes by what was last synced, with its %s gone", async (lost) => {
    const spec = { sourceRepos: ["*"], destinations: [{ server: "*", namespace: "*" }] };
    const project = {
      apiVersion: "argoproj.io/v1alpha1",
      kind: "AppProject",
      metadata: { name: `no-${lost}`, namespace },
      spec,
    };
    await cluster.create(project);
    const files = { "shop/a.yaml": [config("1"), ...hooks()], "README.md": "notes" };
    const app = await deploy(files, { ...automated, path: "shop", project: project.metadata.name }, { finalizers });
    await app.synced();
    if (lost === "folder") await app.push({ "shop/a.yaml": null });
    else await cluster.delete(project);
    await app.reaches("is Unknown", ({ sync }) => sync.status === "Unknown");
    await cluster.delete(app.manifest);
    await gone(app);
    expect([await names(app), await jobs(app)]).toEqual([[], ["after", "before"]]);
  });

  test("does not end while the project forbids an object's deletion", async () => {
    const spec = { sourceRepos: ["*"], destinations: [{ server: "*", namespace: "*" }] };
    const project = {
      apiVersion: "argoproj.io/v1alpha1",
      kind: "AppProject",
      metadata: { name: "strict", namespace },
      spec,
    };
    await cluster.create(project);
    const app = await deploy({ "a.yaml": config("1") }, { ...automated, project: "strict" }, { finalizers });
    await app.synced();
    await cluster.patch(project, { spec: { namespaceResourceBlacklist: [{ group: "", kind: "ConfigMap" }] } });
    await app.condition("ComparisonError");
    await cluster.delete(app.manifest);
    expect(await app.condition("DeletionError")).toMatch(/ConfigMap \S+config/);
    await cluster.patch(project, { spec: { namespaceResourceBlacklist: null } });
    await gone(app);
    expect(await names(app)).toEqual([]);
  });

  test("runs the hooks around the waves in reverse, and spares what is protected or not its own", async () => {
    const objects = [
      configMap("first"),
      configMap("last", undefined, argo("sync-wave", "1")),
      configMap("protected", undefined, argo("sync-options", "Delete=false")),
      configMap("misspelt", undefined, argo("sync-options", "delete=false")),
      configMap("helm", undefined, { annotations: { "helm.sh/resource-policy": "keep" } }),
      job("before", {}, argo("hook", "PreDelete")),
      job("after", {}, argo("hook", "PostDelete")),
    ];
    const app = await deploy({ "all.yaml": objects }, automated, { finalizers });
    await app.synced();
    await cluster.create(
      inNamespace(
        app.name,
        configMap("copy", undefined, argo("tracking-id", `${app.name}:/ConfigMap:${app.name}/first`)),
      ),
    );
    await cluster.delete(app.manifest);
    await gone(app);
    expect(await names(app)).toEqual(["copy", "helm", "misspelt", "protected"]);
    const steps = cluster
      .writes(app.name)
      .filter(({ verb, resource }) => verb === "delete" || (verb === "create" && resource === "jobs"));
    expect(steps.map(({ verb, name }) => `${verb} ${name}`)).toEqual([
      "create before",
      "delete last",
      "delete first",
      "create after",
    ]);
  });

  test("waits for confirmation under Delete=confirm", async () => {
    const app = await deploy(
      { "a.yaml": configMap("config", undefined, argo("sync-options", "Delete=confirm")) },
      automated,
      { finalizers },
    );
    await app.synced();
    await cluster.delete(app.manifest);
    expect(await app.condition("DeletionWarning")).toMatch(/ConfigMap .*config needs confirmation/);
    expect(await names(app)).toEqual(["config"]);
    await app.patch(approval());
    await gone(app);
    expect(await names(app)).toEqual([]);
  });

  test("a failed PreDelete hook deletes nothing until Git mends it", async () => {
    const hook = (simulate?: string) => job("backup", { simulate }, argo("hook", "PreDelete"));
    const app = await deploy({ "a.yaml": config("1"), "b.yaml": hook("fail") }, automated, { finalizers });
    await app.synced();
    await cluster.delete(app.manifest);
    expect(await app.condition("DeletionError")).toMatch(/backup/);
    expect(await names(app)).toEqual(["config"]);
    app.repo.commit({ "b.yaml": hook() });
    await gone(app);
    expect(await names(app)).toEqual([]);
  });

  test("starts no sync, and answers a refresh, while another finalizer holds the Application", async () => {
    const app = await deploy({ "a.yaml": config("1") }, automated, { finalizers: [...finalizers, "example.com/hold"] });
    const { operationState } = await app.synced();
    await cluster.delete(app.manifest);
    await until("its objects are deleted", async () => (await app.read()).metadata.finalizers.length === 1);
    await app.patch({ operation: { sync: {} } });
    expect((await app.settled()).status.operationState).toEqual(operationState);
    expect(await app.live(config(""))).toBeUndefined();
  });

  test("ends a sync that is stuck, and needs no repository", async () => {
    const stuck = [deployment("db", { simulate: "wait" }), configMap("later", undefined, argo("sync-wave", "1"))];
    const app = await deploy({ "a.yaml": stuck }, automated, { finalizers });
    await app.reaches("waits", ({ operationState }) => /waiting/.test(operationState?.message));
    await app.patch({ spec: { source: { repoURL: "file:///nowhere" } } });
    await cluster.delete(app.manifest);
    await gone(app);
    expect(await app.live(deployment("db"))).toBeUndefined();
  });
});
