import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { ObjectStore, UnreachableError } from "../../src/cluster/index.ts";
import { cluster, privateCluster } from "../support/cluster.ts";
import { configMap } from "../support/manifests.ts";
import { until } from "../support/until.ts";
import { asAdmin, CONFIG_MAPS, clientOf, gateway, relay } from "./support.ts";

const status = (code: number, reason: string) => ({ apiVersion: "v1", kind: "Status", metadata: {}, code, reason });
const isWatch = ({ url }) => url.includes("watch=true");
const namesOf = (objects) => [...objects].map(({ metadata }) => metadata.name).filter((name) => name.length === 1);

async function namespaceWith(...names: string[]) {
  const namespace = await cluster.namespace();
  for (const name of names) await cluster.create(configMap(name, {}, { namespace }));
  return namespace;
}

describe("requests", () => {
  test("a 429 is waited out as Retry-After asks, unless that would pass the deadline", async () => {
    const namespace = await namespaceWith();
    const arrivals = [];
    const busy = await gateway((_request, response) => {
      if (arrivals.push(Date.now()) === 1) return response.writeHead(429, { "retry-after": "1" }).end();
      return arrivals.length === 3 && response.writeHead(429, { "retry-after": "3600" }).end();
    });
    const client = clientOf(busy);
    await client.create(CONFIG_MAPS, namespace, configMap("a"));
    expect(arrivals[1] - arrivals[0]).toBeGreaterThanOrEqual(1000);
    await expect(client.list(CONFIG_MAPS, { namespace })).rejects.toMatchObject({ code: 429 });
  });

  test("after a broken connection a read is repeated, and a write is not", async () => {
    const namespace = await namespaceWith("a");
    const methods = [];
    const client = clientOf(await gateway(({ method, socket }) => methods.push(method) !== 2 && socket.destroy()));
    expect(namesOf((await client.list(CONFIG_MAPS, { namespace })).items)).toEqual(["a"]);
    await expect(client.create(CONFIG_MAPS, namespace, configMap("b"))).rejects.toThrow(UnreachableError);
    expect(methods).toEqual(["GET", "GET", "POST"]);
  });

  test.each([
    ["a login page", 200, "<html>Log in</html>"],
    ["other JSON", 200, "{}"],
    ["a gateway's 404", 404, "default backend - 404"],
  ])("%s passes neither for an empty list nor for an absent object", async (_what, code, text) => {
    const client = clientOf(await gateway((_request, response) => response.writeHead(code).end(text)));
    const ref = { type: CONFIG_MAPS, namespace: "default", name: "a" };
    await expect(client.list(CONFIG_MAPS)).rejects.toThrow(UnreachableError);
    await expect(client.get(ref)).rejects.toThrow(UnreachableError);
    await expect(client.delete(ref)).rejects.toThrow(UnreachableError);
  });

  test("the API server's own 404 for a kind that it does not serve means absent, also through a gateway", async () => {
    const client = clientOf(await gateway());
    for (const type of [{ group: "absent.test" }, { group: "apps" }, { plural: "absents" }]) {
      const ref = { type: { ...CONFIG_MAPS, ...type }, namespace: "default", name: "a" };
      expect([await client.get(ref), await client.delete(ref)]).toEqual([undefined, false]);
    }
  });

  test.each([
    ["before its headers", () => true],
    ["inside its body", (_request, response) => response.write("{") || true],
  ])("an answer that stalls %s meets the deadline", async (_where, stall) => {
    const client = clientOf(await gateway(stall));
    const stalled = clientOf({ ...asAdmin, server: client.server }, { requestMs: 500 });
    await expect(stalled.version()).rejects.toThrow(/did not answer in|no connection in/);
    const pending = client.version();
    client.close();
    await expect(pending).rejects.toThrow("was closed");
  });

  test("an HTTP/2 connection that falls silent costs one deadline, and is then replaced", async () => {
    const { connection, freeze } = await relay();
    const client = clientOf(connection, { requestMs: 1500 });
    const list = () => client.list(CONFIG_MAPS, { namespace: "default" });
    await until("it is connected", list);
    freeze();
    await expect(list()).rejects.toThrow("did not answer in");
    await until("it is connected again", list, 25);
  });

  test("a list whose token expires starts again, and holds each object once", async () => {
    const namespace = await namespaceWith("a", "b", "c");
    let pages = 0;
    const expiring = await gateway(async (_request, response) => {
      if (++pages !== 2) return false;
      await cluster.delete(configMap("a", {}, { namespace }));
      return response.writeHead(410).end(JSON.stringify(status(410, "Expired")));
    });
    const { items } = await clientOf(expiring).list(CONFIG_MAPS, { namespace, pageSize: 1 });
    expect(namesOf(items)).toEqual(["b", "c"]);
  });

  test("discovery without aggregation finds the same kinds, apart from a group that fails", async () => {
    const old = await gateway((request, response) => {
      request.headers.accept = "application/json";
      return request.url === "/apis/batch/v1" && response.writeHead(503).end();
    });
    const [legacy, current] = await Promise.all([clientOf(old).discover(), clientOf(asAdmin).discover()]);
    for (const kind of [CONFIG_MAPS, { group: "autoscaling", kind: "HorizontalPodAutoscaler" }]) {
      expect(legacy.preferred(kind)).toEqual(current.preferred(kind));
    }
    expect(legacy.brokenGroups.get("batch")).toContain("503");
  });
});

describe("watches", () => {
  test("after a 410 it lists again, and forgets what was deleted meanwhile", async () => {
    const namespace = await namespaceWith("a");
    let watches = 0;
    const forgetful = await gateway(async (request, response) => {
      if (!isWatch(request) || ++watches > 1) return false;
      await cluster.delete(configMap("a", {}, { namespace }));
      await cluster.create(configMap("b", {}, { namespace }));
      return response.end(`${JSON.stringify({ type: "ERROR", object: status(410, "Expired") })}\n`);
    });
    const store = new ObjectStore(clientOf(forgetful), CONFIG_MAPS, { namespace });
    await until("it watches again", () => watches > 1);
    expect([store.get(namespace, "a"), store.get(namespace, "b")?.kind]).toEqual([undefined, "ConfigMap"]);
    await cluster.create(configMap("c", {}, { namespace }));
    await until("it follows changes", () => store.get(namespace, "c"));
  });

  test("stopped halfway through its list, it is never ready, so that a part does not pass for the whole", async () => {
    const namespace = await namespaceWith("a", "b");
    const store = new ObjectStore(clientOf(asAdmin), CONFIG_MAPS, { namespace, onChange: () => store.stop() });
    await expect(store.ready).rejects.toThrow("was stopped");
  });

  test("after silence it goes on over a new connection, and misses nothing", async () => {
    const namespace = await namespaceWith();
    const { connection, freeze } = await relay();
    const store = new ObjectStore(clientOf(connection), CONFIG_MAPS, { namespace, silenceMs: 700 });
    await store.ready;
    await cluster.create(configMap("a", {}, { namespace }));
    await until("it watches", () => store.get(namespace, "a"));
    freeze();
    await cluster.create(configMap("b", {}, { namespace }));
    await until("it has caught up", () => store.get(namespace, "b"), 25);
  });
});

describe("on a cluster of its own", () => {
  let own;
  beforeAll(async () => {
    own = await privateCluster({ node: false });
  });
  afterAll(() => own?.stop());
  const connect = () => clientOf({ server: own.server, ca: own.ca, token: own.token });

  test("a watch and its client outlive a restart of the API server", async () => {
    const [client, namespace] = [connect(), "default"];
    const doomed = await own.create(configMap("a", {}, { namespace }));
    const onError = vi.fn();
    const store = new ObjectStore(client, CONFIG_MAPS, { namespace, onError });
    await store.ready;
    await own.restartApiServer(async () => {
      await expect(client.list(CONFIG_MAPS)).rejects.toThrow("Check that it is running");
      await until("the watch knows that it is behind", () => store.failure);
    });
    await client.delete({ type: CONFIG_MAPS, namespace, name: "a" }, { uid: doomed.metadata.uid });
    await client.create(CONFIG_MAPS, namespace, configMap("b"));
    await until("it has caught up", () => store.get(namespace, "b") && !store.failure);
    expect(store.get(namespace, "a")).toBeUndefined();
    expect(onError).toHaveBeenCalled();
  });

  test("discovery names a broken aggregated API, and serves the rest", async () => {
    const client = connect();
    const api = { group: "broken.test", version: "v1", groupPriorityMinimum: 100, versionPriority: 100 };
    await own.create({
      apiVersion: "apiregistration.k8s.io/v1",
      kind: "APIService",
      metadata: { name: "v1.broken.test" },
      spec: { ...api, service: { namespace: "default", name: "absent" }, insecureSkipTLSVerify: true },
    });
    const discovery = await until("it is listed", async () => {
      const found = await client.discover({ notBefore: Date.now() });
      return found.brokenGroups.size > 0 && found;
    });
    expect([...discovery.brokenGroups.keys()]).toEqual(["broken.test"]);
    expect(discovery.preferred({ group: "apps", kind: "Deployment" }).subresources).toContain("scale");
  });
});
