// Deletions and prunes that could hang, or end with work undone.
import { afterAll, describe, expect, test } from "vitest";
import { cluster, uniqueName } from "../support/cluster.ts";
import { home } from "../support/controller.ts";
import { application, configMap, deployment, inNamespace, job } from "../support/manifests.ts";
import { repository } from "../support/repository.ts";
import { until } from "../support/until.ts";

const { namespace, start, deploy } = await home();
const running = await start();
afterAll(running.stop);

const pruning = { syncPolicy: { automated: { prune: true }, retry: { limit: 0 } } };
const finalizers = ["resources-finalizer.argocd.argoproj.io"];
const argo = (name, value) => ({ annotations: { [`argocd.argoproj.io/${name}`]: value } });
const stays = configMap("stays");
const projectNamed = (name) => ({
  apiVersion: "argoproj.io/v1alpha1",
  kind: "AppProject",
  metadata: { name, namespace },
  spec: { sourceRepos: ["*"], destinations: [{ server: "*", namespace: "*" }] },
});
const gone = (app) => until("the Application is gone", async () => !(await app.read()));

function storage() {
  const name = uniqueName("disk");
  const size = { accessModes: ["ReadWriteOnce"], storageClassName: "" };
  const disk = { ...size, capacity: { storage: "1Gi" }, hostPath: { path: "/data" } };
  const spec = { ...size, volumeName: name, resources: { requests: { storage: "1Gi" } } };
  return {
    volume: { apiVersion: "v1", kind: "PersistentVolume", metadata: { name }, spec: disk },
    claim: { apiVersion: "v1", kind: "PersistentVolumeClaim", metadata: { name: "data" }, spec },
  };
}

describe.concurrent("deleting an Application ends", () => {
  test.for([
    ["a workload marked PruneLast", deployment("operator", {}, argo("sync-options", "PruneLast=true"))],
    ["a PreDelete hook", job("backup", {}, argo("hook", "PreDelete"))],
  ])("where %s mounts a claim", async ([, user]) => {
    const { volume, claim } = storage();
    Object.assign(user.spec.template.spec, {
      volumes: [{ name: "data", persistentVolumeClaim: { claimName: "data" } }],
    });
    const app = await deploy({ "all.yaml": [volume, claim, user] }, pruning, { finalizers });
    await app.reaches("is Healthy", ({ health, history }) => history && health.status === "Healthy");
    await cluster.delete(app.manifest);
    await gone(app);
    expect([await app.live(claim), await cluster.get(volume)]).toEqual([undefined, undefined]);
  });

  test("where its volume has a claim that is kept, which keeps the volume too", async () => {
    const { volume, claim } = storage();
    const kept = { ...claim, metadata: { name: "data", annotations: { "helm.sh/resource-policy": "keep" } } };
    const app = await deploy({ "all.yaml": [volume, kept] }, pruning, { finalizers });
    await until("the claim is Bound", async () => (await app.live(claim))?.status.phase === "Bound");
    await cluster.delete(app.manifest);
    await until("the Application is gone", async () => !(await app.read()));
    expect((await cluster.get(volume)).metadata.deletionTimestamp).toBeUndefined();
  });

  test("where its volume has a claim that goes only with its Namespace", async () => {
    const [{ volume, claim }, target] = [storage(), uniqueName("own")];
    const space = { apiVersion: "v1", kind: "Namespace", metadata: { name: target } };
    const objects = [space, volume, job("teardown", {}, argo("hook", "PostDelete"))];
    const app = await deploy({ "all.yaml": objects }, { ...pruning, namespace: target }, { finalizers });
    await app.synced();
    await cluster.create(inNamespace(target, claim));
    await until("the volume is Bound", async () => (await cluster.get(volume)).status.phase === "Bound");
    await cluster.delete(app.manifest);
    await gone(app);
    expect([await cluster.get(space), await cluster.get(volume)]).toEqual([undefined, undefined]);
  });

  test.for([{}, pruning])(
    "where nothing was ever deployed, and its hook has no namespace, under %j",
    async (policy) => {
      const files = { "all.yaml": [stays, job("teardown", {}, argo("hook", "PreDelete"))] };
      const app = await deploy(files, { namespace: uniqueName("missing"), ...policy }, { finalizers });
      await app.reaches("is at rest", ({ sync, operationState }) =>
        policy === pruning ? operationState?.finishedAt : sync,
      );
      await cluster.delete(app.manifest);
      await gone(app);
    },
  );

  test("with its project gone, beside another application of that project", async () => {
    const [project, shared] = [projectNamed("lost"), configMap("shared")];
    await cluster.create(project);
    const spec = { ...pruning, project: "lost" };
    const app = await deploy({ "a.yaml": [stays, shared] }, spec, { finalizers });
    await app.synced();
    const other = await deploy({ "a.yaml": shared }, { ...spec, namespace: app.name });
    await other.reaches("is compared", ({ resources }) => resources);
    await cluster.delete(project);
    await other.reaches("is Unknown", ({ sync }) => sync.status === "Unknown");
    await cluster.delete(app.manifest);
    await gone(app);
    expect([await app.live(stays), await app.live(shared)]).toEqual([undefined, expect.anything()]);
  });

  test.for([[], [job("teardown", {}, argo("hook", "PreDelete"))]])(
    "without a cascade while a sync's hook runs, which is left free to go (%#)",
    async (more) => {
      const migration = job("migrate", { simulate: "wait" }, argo("hook", "PreSync"));
      const app = await deploy({ "all.yaml": [stays, migration, ...more] }, pruning);
      await app.reaches("waits", ({ operationState }) => /waiting for .*migrate/.test(operationState?.message));
      await cluster.delete(app.manifest);
      await gone(app);
      await until("the hook has no finalizer", async () => !(await app.live(migration)).metadata.finalizers);
      expect(await app.live(stays)).toBeUndefined();
    },
  );
});

test("a parent prunes a Namespace with its child, after the child's delete hook has run in it", async () => {
  const target = uniqueName("team");
  const space = { apiVersion: "v1", kind: "Namespace", metadata: { name: target } };
  const repo = repository({ "all.yaml": [stays, job("teardown", {}, argo("hook", "PostDelete"))] });
  const child = application(target, { repoURL: repo.url, namespace: target, ...pruning }, { namespace, finalizers });
  const parent = await deploy({ "a.yaml": stays, "team.yaml": [space, child] }, pruning);
  await until("the child has synced", async () => (await cluster.get(child))?.status?.history);
  await parent.push({ "team.yaml": null });
  await until("the Namespace goes", async () => (await cluster.get(space))?.status.phase !== "Active");
  expect(cluster.writes(target)).toContainEqual(expect.objectContaining({ verb: "create", name: "teardown" }));
});

test("an object that has left Git, and that the project now forbids, is named", async () => {
  const project = projectNamed("strict");
  await cluster.create(project);
  const account = { apiVersion: "v1", kind: "ServiceAccount", metadata: { name: "robot" } };
  const app = await deploy({ "a.yaml": stays, "b.yaml": account }, { ...pruning, project: "strict" });
  await app.synced();
  await cluster.patch(project, { spec: { namespaceResourceBlacklist: [{ group: "", kind: "ServiceAccount" }] } });
  await app.condition("ComparisonError");
  await app.push({ "b.yaml": null });
  expect(await app.condition("PruneForbiddenWarning")).toMatch(/ServiceAccount \S+robot .*strict/);
  expect((await app.read()).status.sync.status).toBe("OutOfSync");
});
