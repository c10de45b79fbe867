// What automation spares, hands over and asks about.
import { afterAll, describe, expect, test } from "vitest";
import { cluster, uniqueName } from "../support/cluster.ts";
import { home } from "../support/controller.ts";
import { application, configMap, deployment, inNamespace, job, service } from "../support/manifests.ts";
import { repository } from "../support/repository.ts";
import { until } from "../support/until.ts";

const { namespace, start, deploy } = await home();
const running = await start();
afterAll(running.stop);

const pruning = { syncPolicy: { automated: { prune: true }, retry: { limit: 0 } } };
const finalizers = ["resources-finalizer.argocd.argoproj.io"];
const argo = (name, value) => ({ annotations: { [`argocd.argoproj.io/${name}`]: value } });
const approval = () => ({ metadata: argo("deletion-approved", new Date().toISOString()) });
const ownerOf = (live) => live.metadata.annotations["argocd.argoproj.io/tracking-id"].split(":")[0];
const [stays, moving] = [configMap("stays"), configMap("moving")];
const gone = (app, object) => until(`${object.metadata.name} is gone`, async () => !(await app.live(object)));

/** Two applications with one namespace and one repository: `a` has its folder a, and `b` its folder b. */
async function pair(files, specOfB = pruning) {
  const a = await deploy(
    { "a/stays.yaml": stays, "b/other.yaml": configMap("other"), ...files },
    { ...pruning, path: "a" },
  );
  await a.synced();
  const b = application(
    uniqueName("b"),
    { repoURL: a.repo.url, path: "b", namespace: a.name, ...specOfB },
    { namespace },
  );
  await cluster.create(b);
  await until("b is compared", async () => (await cluster.get(b)).status?.sync);
  const passesTo = (owner) => until(`it belongs to ${owner}`, async () => ownerOf(await a.live(moving)) === owner);
  return { a, b, passesTo, uid: (await a.live(moving)).metadata.uid };
}

describe.concurrent("an object that another application declares", () => {
  const move = { "a/moving.yaml": null, "b/moving.yaml": moving };

  test("is handed over, though only its old application hears of the commit", async () => {
    const { a, b, passesTo, uid } = await pair({ "a/moving.yaml": moving });
    await a.push(move);
    await passesTo(b.metadata.name);
    await a.synced();
    expect((await a.live(moving)).metadata.uid).toBe(uid);
  });

  test("waits for an application that syncs by hand, and is pruned once that one drops it too", async () => {
    const { a, b, uid } = await pair({ "a/moving.yaml": moving }, {});
    a.repo.commit(move);
    expect((await a.settled()).status.sync.status).toBe("OutOfSync");
    expect((await a.live(moving)).metadata.uid).toBe(uid);
    a.repo.commit({ "b/moving.yaml": null });
    await cluster.patch(b, { metadata: argo("refresh", "normal") });
    await gone(a, moving);
  });

  test("is not taken while its owner declares it, and then without self-heal", async () => {
    const { a, b, passesTo, uid } = await pair({ "a/moving.yaml": moving, "b/moving.yaml": moving });
    await until("b has synced", async () => (await cluster.get(b)).status.history);
    expect(ownerOf(await a.live(moving))).toBe(a.name);
    await a.push({ "a/moving.yaml": null });
    await passesTo(b.metadata.name);
    expect((await a.live(moving)).metadata.uid).toBe(uid);
  });

  test("outlives the deletion of its owner", async () => {
    const { a, b, passesTo, uid } = await pair({ "a/moving.yaml": moving, "b/moving.yaml": moving });
    await a.patch({ metadata: { finalizers } });
    await cluster.delete(a.manifest);
    await gone(a, stays);
    await passesTo(b.metadata.name);
    expect((await a.live(moving)).metadata.uid).toBe(uid);
  });

  test("outlives the renaming of its Application under a parent, which runs no delete hook", async () => {
    const target = await cluster.namespace();
    const repo = repository({ "all.yaml": [moving, job("teardown", {}, argo("hook", "PreDelete"))] });
    const child = (name) =>
      application(name, { repoURL: repo.url, namespace: target, ...pruning }, { namespace, finalizers });
    const [old, renamed] = [child(uniqueName("old")), child(uniqueName("new"))];
    const parent = await deploy({ "child.yaml": old }, pruning);
    const read = () => cluster.get(inNamespace(target, moving));
    const { uid } = (await until("the child has deployed", read)).metadata;
    await parent.push({ "child.yaml": renamed });
    await until(
      "the new one has it",
      async () => !(await cluster.get(old)) && ownerOf(await read()) === renamed.metadata.name,
    );
    expect((await read()).metadata.uid).toBe(uid);
    expect(await cluster.list("batch/v1", "Job", target)).toEqual([]);
  });

  const clusterRole = () => ({
    apiVersion: "rbac.authorization.k8s.io/v1",
    kind: "ClusterRole",
    metadata: { name: uniqueName("reader") },
    rules: [],
  });

  test("is handed over to another repository and namespace, where it is cluster-scoped", async () => {
    const role = clusterRole();
    const [from, to] = await Promise.all([
      deploy({ "a.yaml": stays, "role.yaml": role }, pruning),
      deploy({ "a.yaml": stays }, pruning),
    ]);
    await Promise.all([from.synced(), to.synced()]);
    const { uid } = (await cluster.get(role)).metadata;
    to.repo.commit({ "role.yaml": role });
    await from.synced(await from.push({ "role.yaml": null }));
    const live = await cluster.get(role);
    expect([live.metadata.uid, ownerOf(live)]).toEqual([uid, to.name]);
  });

  test("stays, where it is cluster-scoped, while the commit that moves it breaks its new application", async () => {
    const role = clusterRole();
    const from = await deploy({ "a/a.yaml": stays, "a/role.yaml": role, "b/a.yaml": stays }, { ...pruning, path: "a" });
    const to = await deploy({ "README.md": "unused" }, { ...pruning, repoURL: from.repo.url, path: "b" });
    await Promise.all([from.synced(), to.synced(from.repo.head())]);
    const { uid } = (await cluster.get(role)).metadata;
    from.repo.commit({ "a/role.yaml": null, "b/role.yaml": role, "b/slip.yaml": "kind: [" });
    expect((await to.settled()).status.sync.status).toBe("Unknown");
    await from.refresh();
    expect(await from.condition("PruneConfirmationWarning")).toContain(to.name);
    await from.synced(await from.push({ "b/slip.yaml": null }));
    expect((await cluster.get(role)).metadata.uid).toBe(uid);
  });

  test("keeps its Namespace", async () => {
    const name = uniqueName("common");
    const common = { apiVersion: "v1", kind: "Namespace", metadata: { name } };
    const owner = await deploy({ "a.yaml": stays, "namespace.yaml": common }, pruning);
    await owner.synced();
    await (await deploy({ "a.yaml": inNamespace(name, moving) }, pruning)).synced();
    owner.repo.commit({ "namespace.yaml": null });
    expect((await owner.settled()).status.sync.status).toBe("OutOfSync");
    expect((await cluster.get(common)).metadata.deletionTimestamp).toBeUndefined();
  });
});

describe.concurrent("automation asks before it prunes", () => {
  test("a Bound claim, and does the rest of the commit", async () => {
    const name = uniqueName("disk");
    const size = { accessModes: ["ReadWriteOnce"], storageClassName: "" };
    const volume = { ...size, capacity: { storage: "1Gi" }, hostPath: { path: "/data" } };
    await cluster.create({ apiVersion: "v1", kind: "PersistentVolume", metadata: { name }, spec: volume });
    const spec = { ...size, volumeName: name, resources: { requests: { storage: "1Gi" } } };
    const claim = { apiVersion: "v1", kind: "PersistentVolumeClaim", metadata: { name: "data" }, spec };
    const app = await deploy(
      { "a.yaml": stays, "b.yaml": [claim, moving] },
      pruning,
      argo("deletion-approved", "2999-01-01T00:00:00Z"),
    );
    await app.synced();
    await until("the claim is Bound", async () => (await app.live(claim)).status.phase === "Bound");
    await app.push({ "b.yaml": null });
    expect(await app.condition("PruneConfirmationWarning")).toMatch(
      /PersistentVolumeClaim \S+data .*Bound.*To confirm/,
    );
    await gone(app, moving);
    expect((await app.settled()).status.resources).toContainEqual(
      expect.objectContaining({ name: "data", requiresDeletionConfirmation: true }),
    );
    expect((await app.live(claim)).metadata.deletionTimestamp).toBeUndefined();
    await app.patch(approval());
    await gone(app, claim);
  });

  test("most of an application", async () => {
    const many = Array.from({ length: 21 }, (_, index) => configMap(`c${index}`));
    const app = await deploy({ "a.yaml": stays, "many.yaml": many }, pruning);
    await app.synced();
    await app.push({ "many.yaml": null });
    await app.reaches("asks", ({ operationState }) =>
      /prune 21 of 22 objects.*To confirm/.test(operationState.message),
    );
    expect(await app.live(many[0])).toBeDefined();
    await app.patch(approval());
    await app.synced();
    expect(await app.live(many[0])).toBeUndefined();
  });

  test("what a source had that now renders nothing", async () => {
    const app = await deploy({ "a/a.yaml": stays, "b/b.yaml": moving, "b/README.md": "notes" }, { path: "a" });
    const sources = ["a", "b"].map((path) => ({ repoURL: app.repo.url, path }));
    await app.patch({ spec: { source: null, sources, ...pruning } });
    await app.reaches("has synced", ({ history }) => history);
    await app.push({ "b/b.yaml": null });
    expect(await app.condition("PruneConfirmationWarning")).toMatch(/moving \(the source 2 \(b\) now renders nothing/);
    expect(await app.live(moving)).toBeDefined();
    await app.patch(approval());
    await gone(app, moving);
  });
});

describe.concurrent("a prune waits", () => {
  test("for its successor", async () => {
    const app = await deploy({ "a.yaml": stays, "b.yaml": service("old") }, pruning);
    await app.synced();
    await app.push({ "b.yaml": [deployment("db", { simulate: "wait" }), service("new", {}, argo("sync-wave", "1"))] });
    await app.reaches("waits", ({ operationState }) => /waiting for wave 0/.test(operationState.message));
    expect(await app.live(service("old"))).toBeDefined();
  });

  test("for the rollout that stops mounting a ConfigMap", async () => {
    const release = (name, simulate) => [
      configMap(name),
      deployment("web", { simulate, container: { envFrom: [{ configMapRef: { name } }] } }),
    ];
    const app = await deploy({ "all.yaml": release("settings-1") }, pruning);
    await app.reaches("is Healthy", ({ health, history }) => history && health.status === "Healthy");
    await app.push({ "all.yaml": release("settings-2", "wait") });
    await app.reaches("waits", ({ operationState }) => /waiting for .*Deployment web/.test(operationState.message));
    expect(await app.live(configMap("settings-1"))).toBeDefined();
    await app.synced(await app.push({ "all.yaml": release("settings-2") }));
    expect(await app.live(configMap("settings-1"))).toBeUndefined();
  });

  test("until a slip is mended, and needs no self-heal then", async () => {
    const app = await deploy({ "a.yaml": stays, "b.yaml": moving }, pruning);
    await app.synced();
    app.repo.commit({ "b.yaml": null, "b.YAML": JSON.stringify(moving) });
    expect((await app.settled()).status.sync.status).toBe("OutOfSync");
    expect(await app.live(moving)).toBeDefined();
    await app.push({ "b.YAML": null });
    await gone(app, moving);
  });

  test("for another reason to sync, where its object is IgnoreExtraneous", async () => {
    const ignored = configMap("ignored", undefined, argo("compare-options", "IgnoreExtraneous"));
    const app = await deploy({ "a.yaml": stays, "b.yaml": ignored }, pruning);
    await app.synced();
    app.repo.commit({ "b.yaml": null });
    expect((await app.settled()).status).toMatchObject({ sync: { status: "Synced" }, history: [{ id: 0 }] });
    expect(await app.live(ignored)).toBeDefined();
  });
});

describe.concurrent("automation is not stuck", () => {
  test("with only hooks, which run once", async () => {
    const app = await deploy({ "a.yaml": job("seed", {}, argo("hook", "Sync")) }, pruning);
    await app.reaches("has synced", ({ history }) => history);
    expect((await app.settled()).status.history).toHaveLength(1);
    expect(await app.live(job("seed"))).toBeDefined();
  });

  test.for([0, 5])("once the option that a failure advised is added, with %i retries", async (limit) => {
    const target = uniqueName("missing");
    const app = await deploy(
      { "a.yaml": stays },
      { namespace: target, syncPolicy: { automated: {}, retry: { limit, backoff: { duration: "1h" } } } },
    );
    await app.reaches("has failed", ({ operationState }) => /CreateNamespace=true/.test(operationState?.message));
    await app.patch({ spec: { syncPolicy: { syncOptions: ["CreateNamespace=true"] } } });
    await app.synced();
    expect(await cluster.get(inNamespace(target, stays))).toBeDefined();
  });

  test("on a claim that waits for the pod of a later wave", async () => {
    const storageClassName = uniqueName("late");
    const storageClass = {
      apiVersion: "storage.k8s.io/v1",
      kind: "StorageClass",
      metadata: { name: storageClassName },
    };
    await cluster.create({
      ...storageClass,
      provisioner: "example.com/none",
      volumeBindingMode: "WaitForFirstConsumer",
    });
    const spec = { storageClassName, accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } };
    const claim = {
      apiVersion: "v1",
      kind: "PersistentVolumeClaim",
      metadata: { name: "data", ...argo("sync-wave", "-1") },
      spec,
    };
    const app = await deploy({ "a.yaml": [claim, stays] }, pruning);
    expect((await app.synced()).operationState.phase).toBe("Succeeded");
  });
});
