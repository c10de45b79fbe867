import { afterAll, expect, test } from "vitest";
import { Cluster, loadKubeconfig } from "../../src/cluster/index.ts";
import { compare, diffReport } from "../../src/engine/index.ts";
import { Session } from "../../src/service/index.ts";
import { cluster } from "../support/cluster.ts";
import { home } from "../support/controller.ts";
import { application, configMap, inNamespace } from "../support/manifests.ts";
import { repository } from "../support/repository.ts";
import { until } from "../support/until.ts";

const { start, deploy } = await home();
const running = await start();
afterAll(running.stop);

test("a comparison redoes only the objects that have changed, and comes out as a whole one does", async () => {
  const namespace = await cluster.namespace();
  const [same, edited, committed, deleted] = ["same", "edited", "committed", "deleted"].map((name) => configMap(name));
  const repo = repository({ "all.yaml": [same, edited, committed, deleted] });
  const client = new Cluster(await loadKubeconfig({ kubeconfig: cluster.kubeconfig }));
  const session = await Session.open(application(namespace, { repoURL: repo.url, namespace }), {
    cluster: client,
    namespace: "none",
  });
  try {
    await session.sync({ sync: {} }, { signal: new AbortController().signal });
    const inspection = session.inspection();
    const context = inspection.context();
    const previous = await compare(context, await inspection.render({}));
    await cluster.patch(inNamespace(namespace, edited), { data: { key: "other" } });
    await cluster.delete(inNamespace(namespace, deleted));
    repo.commit({ "all.yaml": [same, edited, configMap("committed", { key: "new" }), deleted] });
    const rendered = await inspection.render({});
    const next = await compare(context, rendered, { previous });
    expect(next.targets.filter((target) => previous.targets.includes(target)).map(({ key }) => key.name)).toEqual([
      "same",
    ]);
    expect(diffReport(context, next)).toEqual(diffReport(context, await compare(context, rendered)));
  } finally {
    await session.close();
    client.close();
  }
});

test("a large application, whose comparison is kept, still follows edits and new ignore rules", async () => {
  const objects = Array.from({ length: 100 }, (_, index) => configMap(`c${index}`));
  const app = await deploy({ "all.yaml": objects }, { syncPolicy: { automated: {} } });
  await app.synced();
  await cluster.patch(inNamespace(app.name, objects[7]), { data: { key: "other" } });
  const { resources } = await app.reaches("is OutOfSync", ({ sync }) => sync.status === "OutOfSync");
  expect(resources.filter(({ status }) => status !== "Synced").map(({ name }) => name)).toEqual(["c7"]);
  await app.patch({ spec: { ignoreDifferences: [{ kind: "ConfigMap", jsonPointers: ["/data/key"] }] } });
  await app.synced();
  await app.patch({ spec: { ignoreDifferences: null, syncPolicy: { automated: { selfHeal: true } } } });
  await until("it is healed", async () => (await app.live(objects[7])).data.key === "value");
});
