// One fault each, of the kinds that a schedule meets only by chance.
import { renameSync } from "node:fs";
import { afterAll, describe, test } from "vitest";
import { Cluster, ObjectStore } from "../../src/cluster/index.ts";
import { listMetadata } from "../../src/engine/index.ts";
import { CONFIG_MAPS } from "../../src/home/index.ts";
import { apiProxy } from "../support/api-proxy.ts";
import { cluster } from "../support/cluster.ts";
import { home } from "../support/controller.ts";
import { application, configMap, inNamespace } from "../support/manifests.ts";
import type { Files } from "../support/scratch.ts";
import { until } from "../support/until.ts";
import { marked, wave } from "../sync/support.ts";

const proxy = await apiProxy(cluster, (await cluster.user()).certificate);
const cleanups: (() => unknown)[] = [];
afterAll(async () => {
  for (const cleanup of cleanups) await cleanup();
  await proxy.stop();
});

function clientWith(...faults: Parameters<typeof proxy.admit>) {
  const client = new Cluster(proxy.admit(...faults).connection);
  cleanups.push(() => client.close());
  return client;
}

/** A controller that never polls, with one Application of two waves. */
async function controlled(client: Cluster, spec: object = {}) {
  const { start, deploy } = await home();
  const files = { "all.yaml": [configMap("early"), configMap("late", {}, wave(1))] };
  const app = await deploy(files, spec, marked({ "tercet.dev/state": '{"version":1,"inventory":{}}' }));
  cleanups.unshift((await start({ cluster: client, intervalMs: 2 ** 31 })).stop);
  return app;
}

/** A requested sync has no retry, so its end is that of its first attempt. */
async function syncThrough(client: Cluster) {
  const app = await controlled(client);
  await app.patch({ operation: { sync: {} } });
  const { operationState } = await app.reaches("has ended", ({ operationState }) => operationState?.finishedAt);
  return operationState.message;
}

describe.concurrent("a sync", () => {
  test("does not take an object that the watch has yet to show for deleted", async ({ expect }) => {
    const client = clientWith(({ method, name }) => (`${method} ${name}` === "POST early" ? "lose-reply" : undefined), {
      onEvent: ({ name }) => (name === "early" ? "drop" : undefined),
    });
    expect(await syncThrough(client)).toBe("successfully synced");
  });

  test("waits out a cluster that is away for longer than a write is retried", async ({ expect }) => {
    let outage: "to come" | "on" | "over" = "to come";
    // It lasts until the sync has something to report, which is its failure or its wait.
    const faultAt = ({ kind, resource, name }) => {
      if (kind === "write" && name === "late" && outage === "to come") outage = "on";
      if (kind === "write" && resource === "applications" && outage === "on") outage = "over";
      return outage === "on" ? "503" : undefined;
    };
    expect(await syncThrough(clientWith(faultAt, { onRead: faultAt }))).toBe("successfully synced");
    expect(outage).toBe("over");
  });

  test("is not retried at a destination that was set while it compared the old one", async ({ expect }) => {
    const { start, deploy } = await home();
    const elsewhere = await cluster.namespace("elsewhere");
    const app = await deploy({ "all.yaml": [configMap("fine"), configMap("refused", { "no key": "1" })] });
    let moving: Promise<unknown> | undefined;
    // The first write after the start notes what has been compared.
    const client = clientWith(async ({ resource }) => {
      if (resource === "applications" && (await app.read()).status?.operationState)
        await (moving ??= app.patch({ spec: { destination: { namespace: elsewhere } } }));
      return undefined;
    });
    cleanups.unshift((await start({ cluster: client, intervalMs: 2 ** 31 })).stop);
    await app.settled();
    await app.patch({ operation: { sync: {}, retry: { limit: 2, backoff: { duration: "200ms", factor: 1 } } } });
    const ended = await app.reaches("has ended", ({ operationState }) => /Error|Failed/.test(operationState?.phase));
    expect(ended.operationState.message).toMatch(/destination has changed/);
    expect(await cluster.get(inNamespace(elsewhere, configMap("fine")))).toBeUndefined();
  });

  test("heals drift of a kind whose watch could not be started at first", async ({ expect }) => {
    let refusesLists = false;
    const onRead = ({ kind, resource, name }) =>
      refusesLists && kind === "read" && resource === "configmaps" && !name ? "500" : undefined;
    const app = await controlled(clientWith(undefined, { onRead }), { syncPolicy: { automated: { selfHeal: true } } });
    refusesLists = true;
    await app.synced();
    await app.settled();
    refusesLists = false;
    await cluster.delete(await app.live(configMap("late")));
    expect(await until("it is back", () => app.live(configMap("late")))).toMatchObject({ kind: "ConfigMap" });
  });
});

/** Two automated applications without self-heal, on the folders of one repository and in one namespace. */
async function pair(client: Cluster, files: Files) {
  const { start, deploy, namespace } = await home();
  const syncPolicy = { automated: { prune: true } };
  const known = marked({ "tercet.dev/state": '{"version":1,"inventory":{}}' });
  const a = await deploy(files, { path: "a", syncPolicy }, known);
  const spec = { repoURL: a.repo.url, path: "b", namespace: a.name, syncPolicy };
  const b = await cluster.create(application(`${a.name}-b`, spec, { namespace, ...known }));
  cleanups.unshift((await start({ cluster: client, intervalMs: 2 ** 31 })).stop);
  const ownerOf = async (name: string) =>
    (await a.live(configMap(name)))?.metadata.annotations["argocd.argoproj.io/tracking-id"].split(":")[0];
  return {
    a,
    b,
    ownerOf,
    refreshB: (at: string) => cluster.patch(b, { metadata: marked({ refresh: "normal", "refresh-timestamp": at }) }),
  };
}

describe.concurrent("of two applications", () => {
  const [ball, left, right] = ["ball", "left", "right"].map((name) => configMap(name));

  test("that create one object at once, the second leaves it to the first", async ({ expect }) => {
    const writes: string[] = [];
    const client = clientWith(async ({ kind, method, name }) => {
      if (kind !== "write" || name !== "ball") return undefined;
      writes.push(method);
      await until("both are about to create it", () => writes.length >= 2);
      return undefined;
    });
    const { a, b } = await pair(client, { "a/all.yaml": [ball], "b/all.yaml": [ball] });
    await until("both have synced", async () =>
      [await a.read(), await cluster.get(b)].every(({ status }) => status?.operationState?.phase === "Succeeded"),
    );
    expect(writes).toEqual(["POST", "POST"]);
  });

  test("the first gets back an object that has gone to the second and back unseen", async ({ expect }) => {
    const files = { "a/all.yaml": [ball, left], "b/all.yaml": [right] };
    const { a, b, ownerOf, refreshB } = await pair(clientWith(), files);
    await a.synced();
    const { uid } = (await a.live(ball)).metadata;
    await a.patch({ metadata: marked({ "skip-reconcile": "true" }) });
    a.repo.commit({ "a/all.yaml": [left], "b/all.yaml": [ball, right] });
    await refreshB("there");
    await until("it has moved", async () => (await ownerOf("ball")) === b.metadata.name);
    a.repo.commit(files);
    await refreshB("back");
    await a.patch({ metadata: { annotations: { "argocd.argoproj.io/skip-reconcile": null } } });
    await until("it is back", async () => (await ownerOf("ball")) === a.name);
    expect((await a.live(ball)).metadata.uid).toBe(uid);
  });

  test("one that is deleted while Git is away asks again what the other declares", async ({ expect }) => {
    const { a, b, ownerOf } = await pair(clientWith(), { "a/all.yaml": [left], "b/all.yaml": [right] });
    await a.synced();
    await until("the other has synced", async () => (await cluster.get(b)).status?.operationState?.finishedAt);
    await a.patch({ metadata: { finalizers: ["resources-finalizer.argocd.argoproj.io"] } });
    renameSync(a.repo.dir, `${a.repo.dir}-away`);
    await cluster.delete(a.manifest);
    await a.reaches("waits for the other's sources", ({ conditions }) =>
      conditions?.some(({ type, message }) => type === "DeletionWarning" && message.includes("cannot be read")),
    );
    expect(await ownerOf("left")).toBe(a.name);
    renameSync(`${a.repo.dir}-away`, a.repo.dir);
    await until("it is gone", async () => !(await a.read()));
    expect([await ownerOf("left"), await ownerOf("right")]).toEqual([undefined, b.metadata.name]);
  });
});

describe.concurrent("the client", () => {
  test("never goes back to an older version when a watch replays events", async ({ expect }) => {
    const namespace = await cluster.namespace();
    const seen: number[] = [];
    const store = new ObjectStore(clientWith(undefined, { onEvent: () => "replay" }), CONFIG_MAPS, {
      namespace,
      fieldSelector: "metadata.name=counter",
      onChange: (_key, object) => seen.push(Number(object.data.count)),
    });
    await store.ready;
    const counter = await cluster.create(configMap("counter", { count: "1" }, { namespace }));
    for (const count of [2, 3]) {
      await until("it has the last count", () => seen.includes(count - 1));
      await cluster.patch(counter, { data: { count: String(count) } });
    }
    await until("it has the last count", () => seen.includes(3));
    expect(seen).toEqual([1, 2, 3]);
  });

  test("repeats a read after a server error", async ({ expect }) => {
    let reads = 0;
    const client = clientWith(undefined, { onRead: () => (++reads < 3 ? "500" : undefined) });
    expect(await client.get({ type: CONFIG_MAPS, namespace: "default", name: "absent" })).toBeUndefined();
  });

  test("leaves out a kind that fails, but takes no census of a cluster that is away", async ({ expect }) => {
    const scopes = [{ type: CONFIG_MAPS, namespaces: [] }];
    const census = (fails: (resource: string) => boolean) =>
      listMetadata(
        clientWith(undefined, { onRead: ({ resource }) => (fails(resource) ? "503" : undefined) }),
        scopes,
        () => true,
      );
    expect((await census((resource) => resource === "configmaps")).unseen).toMatchObject([{ type: CONFIG_MAPS }]);
    await expect(census(() => true)).rejects.toMatchObject({ code: 503 });
  });
});
