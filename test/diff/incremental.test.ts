import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { Cluster, loadKubeconfig } from "../../src/cluster/index.ts";
import { CachedLiveState } from "../../src/controller/cache/cached-live-state.ts";
import { ClusterCache } from "../../src/controller/cache/cluster-cache.ts";
import { compare, diffReport, summarize } from "../../src/engine/index.ts";
import { keyOf } from "../../src/model/index.ts";
import { Session } from "../../src/service/index.ts";
import { apiProxy } from "../support/api-proxy.ts";
import { cluster } from "../support/cluster.ts";
import { home } from "../support/controller.ts";
import { application, configMap, deployment, inNamespace, secret } from "../support/manifests.ts";
import { repository } from "../support/repository.ts";
import { until } from "../support/until.ts";

/** An application that is synced, and compared through watches as the controller does it. */
async function watched(objects: object[]) {
  const namespace = await cluster.namespace();
  const repo = repository({ "all.yaml": objects });
  const client = new Cluster(await loadKubeconfig({ kubeconfig: cluster.kubeconfig }));
  const manifest = application(namespace, { repoURL: repo.url, namespace });
  const session = await Session.open(manifest, { cluster: client, namespace: "none" });
  const sync = () => session.sync({ sync: { prune: true } }, { signal: new AbortController().signal });
  await sync();
  const inspection = session.inspection();
  const direct = inspection.context();
  const everywhere = { server: direct.server, namespaces: [], clusterResources: true };
  const cache = new ClusterCache(client, everywhere, direct.settings, () => {});
  const [live, other] = [0, 1].map(() => new CachedLiveState(cache, undefined, direct.clock));
  onTestFinished(async () => {
    cache.stop();
    await session.close();
    client.close();
  });
  const context = { ...direct, live };
  const inventory = { "/ConfigMap": [namespace], "/Secret": [namespace], "apps/Deployment": [namespace] };
  return {
    namespace,
    repo,
    context,
    sync,
    async compare(previous?) {
      const rendered = await inspection.render({});
      return live.watchingOnly(() => compare(context, rendered, { inventory, previous }));
    },
    /** Waits until the watches show these objects as the server has them. */
    async shows(wanted) {
      for (const object of wanted.map((each) => inNamespace(namespace, each))) {
        const ref = { ...keyOf(object), type: (await client.discover()).preferred(keyOf(object)) };
        await until("the watch has caught up", async () => {
          const [seen, stored] = [await other.get(ref), await client.get(ref)];
          return seen?.metadata.resourceVersion === stored?.metadata.resourceVersion;
        });
      }
    },
  };
}

test("a comparison redoes only the objects that have changed, and still hears of the others", async () => {
  const [same, edited, committed, deleted] = ["same", "edited", "committed", "deleted"].map((name) => configMap(name));
  const app = await watched([same, edited, committed, deleted]);
  const previous = await app.compare();
  await cluster.patch(inNamespace(app.namespace, edited), { data: { key: "other" } });
  await cluster.delete(inNamespace(app.namespace, deleted));
  app.repo.commit({ "all.yaml": [same, edited, configMap("committed", { key: "new" }), deleted] });
  await app.shows([edited, deleted]);
  const next = await app.compare(previous);
  expect(next.targets.filter((target) => previous.targets.includes(target)).map(({ key }) => key.name)).toEqual([
    "same",
  ]);
  expect((await app.compare(next)).targets.filter((target) => !next.targets.includes(target))).toEqual([]);
  const { changes } = app.context.live;
  await cluster.create(inNamespace(app.namespace, deleted));
  await until("it hears of an object that it does not own", () => app.context.live.changes > changes);
});

test("through any history, a comparison from the last one comes out as a whole one does", async () => {
  const makers = [
    (value, meta?) => configMap("first", { key: value }, meta),
    (value, meta?) => configMap("second", { key: value }, meta),
    (value, meta?) => secret("third", { key: value }, meta),
    (value, meta?) => deployment("fourth", { replicas: 0, image: `web:${value}` }, meta),
  ];
  const git = new Map(makers.map((make) => [make, make("0")]));
  const app = await watched([...git.values()]);
  const annotated = (name: string, value: string) => ({ annotations: { [`argocd.argoproj.io/${name}`]: value } });
  const inCluster = (make) => inNamespace(app.namespace, make("0"));
  const edit = async (make, change) => (await cluster.get(inCluster(make))) && cluster.patch(inCluster(make), change);
  const scaler = inNamespace(app.namespace, {
    apiVersion: "autoscaling/v2",
    kind: "HorizontalPodAutoscaler",
    metadata: { name: "fourth" },
    spec: { scaleTargetRef: { apiVersion: "apps/v1", kind: "Deployment", name: "fourth" }, maxReplicas: 2 },
  });
  const steps = {
    commit: (make, value) => git.set(make, make(value)),
    drop: (make) => git.delete(make),
    moveToTheEnd(make) {
      const object = git.get(make) ?? make("0");
      git.delete(make);
      git.set(make, object);
    },
    makeHook: (make, value) => git.set(make, make(value, annotated("hook", "PreDelete"))),
    mistypeWave: (make, value) => git.set(make, make(value, annotated("sync-wave", "early"))),
    edit: (make, value) => edit(make, make(value)),
    disown: (make) => edit(make, { metadata: { annotations: { "argocd.argoproj.io/tracking-id": null } } }),
    delete: async (make) => (await cluster.get(inCluster(make))) && cluster.delete(inCluster(make)),
    autoscale: async () => ((await cluster.get(scaler)) ? cluster.delete(scaler) : cluster.create(scaler)),
    sync: () => app.sync(),
  };
  const seed = Number(process.env.TERCET_DIFF_SEED ?? 1);
  const step = fc.tuple(fc.constantFrom(...Object.keys(steps)), fc.constantFrom(...makers));
  let previous = await app.compare();
  for (const [index, [name, make]] of fc.sample(step, { seed, numRuns: 40, unbiased: true }).entries()) {
    await steps[name](make, String(index + 1));
    app.repo.commit({ "all.yaml": [configMap("constant"), ...git.values()] });
    await app.shows(makers.map((each) => each("0")));
    // A Deployment's status changes by itself.
    const [next, whole] = await until("nothing changes between two comparisons", async () => {
      const { changes } = app.context.live;
      const both = [await app.compare(previous), await app.compare()];
      return app.context.live.changes === changes && both;
    });
    const shown = async (comparison) => ({
      report: diffReport(app.context, comparison, { explain: true }),
      summary: await summarize(app.context, comparison),
      subjects: comparison.targets.map(({ subject }) => ({ ...subject, schema: undefined })),
    });
    expect(await shown(next), `seed ${seed}, step ${index}: ${name}`).toEqual(await shown(whole));
    previous = next;
  }
});

test("a large application follows edits and new ignore rules, and is healed before that is stored, unless it is frozen", async () => {
  const proxy = await apiProxy(cluster, (await cluster.user()).certificate);
  const writes: string[] = [];
  let isBehind = false;
  const line = proxy.admit(
    ({ resource }) => {
      if (resource !== "events") writes.push(resource);
    },
    {
      onEvent: ({ resource }) => (isBehind && resource === "applications" ? "delay" : undefined),
    },
  );
  const client = new Cluster(line.connection);
  const { start, deploy } = await home();
  const running = await start({ cluster: client });
  onTestFinished(async () => {
    await running.stop();
    client.close();
    await proxy.stop();
  });
  const objects = Array.from({ length: 500 }, (_, index) => configMap(`c${index}`));
  const app = await deploy({ "all.yaml": objects }, { syncPolicy: { automated: {} } });
  const drift = (index: number) => cluster.patch(inNamespace(app.name, objects[index]), { data: { key: "other" } });
  const healed = (index: number) =>
    app.reaches("is healed", ({ sync, operationState: { phase, syncResult } }) => {
      const results = syncResult.resources?.map(({ name, message }) => `${name} ${message}`);
      return sync.status === "Synced" && phase === "Succeeded" && String(results).match(`^c${index} .*configured$`);
    });
  await app.synced();
  await drift(7);
  const { resources } = await app.reaches("is OutOfSync", ({ sync }) => sync.status === "OutOfSync");
  expect(resources.filter(({ status }) => status !== "Synced").map(({ name }) => name)).toEqual(["c7"]);
  await app.patch({ spec: { ignoreDifferences: [{ kind: "ConfigMap", jsonPointers: ["/data/key"] }] } });
  await app.synced();
  await app.patch({ spec: { ignoreDifferences: null, syncPolicy: { automated: { selfHeal: true } } } });
  await healed(7);

  await app.settled();
  writes.length = 0;
  await drift(8);
  await healed(8);
  expect(writes).toEqual(["configmaps", "applications", "applications"]);

  // The watch has yet to tell of the freeze when the edit is seen.
  isBehind = true;
  await app.patch({ metadata: { annotations: { "tercet.dev/freeze": "an incident" } } });
  await drift(9);
  await app.reaches("is OutOfSync", ({ sync }) => sync.status === "OutOfSync");
  expect((await app.live(objects[9])).data.key).toBe("other");
});
