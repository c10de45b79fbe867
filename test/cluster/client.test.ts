import { afterAll, expect, test, vi } from "vitest";
import { Cluster, loadKubeconfig, ObjectStore } from "../../src/cluster/index.ts";
import { schemaOfCrd } from "../../src/model/index.ts";
import { cluster } from "../support/cluster.ts";
import { scratch } from "../support/scratch.ts";
import { until } from "../support/until.ts";

vi.stubEnv("XDG_CACHE_HOME", scratch());
const connection = await loadKubeconfig({ kubeconfig: cluster.kubeconfig });
const client = new Cluster(connection);
afterAll(() => client.close());
const type = (await client.discover()).preferred({ group: "", kind: "ConfigMap" })!;
const configMap = (name: string) => ({ apiVersion: "v1", kind: "ConfigMap", metadata: { name } });

test("writes, lists in pages and deletes only what the precondition names", async () => {
  const namespace = await cluster.namespace();
  const ref = { type, namespace, name: "a" };
  const { metadata } = await client.create(type, namespace, configMap("a"));
  await client.patch({ ...ref, name: "b" }, "apply", configMap("b"));
  await client.patch(ref, "merge", { data: { k: "é" } });
  await client.patch(ref, "merge", { data: { k: "dry" } }, { dryRun: true });
  expect((await client.get(ref))?.data).toEqual({ k: "é" });
  const keep = (object) => object.metadata.name.length === 1;
  const { items } = await client.list(type, { namespace, pageSize: 1, metadataOnly: true, keep });
  expect(items).toMatchObject([configMap("a"), configMap("b")]);
  await expect(client.delete({ ...ref, name: "" })).rejects.toThrow("not a valid ConfigMap name");
  await expect(client.delete(ref, { uid: "other" })).rejects.toMatchObject({ code: 409 });
  expect(await client.delete(ref, { dryRun: true })).toBe(true);
  expect(await client.delete(ref, { uid: metadata.uid })).toBe(true);
  expect(await client.delete(ref)).toBe(false);
});

test("impersonates, and lets the fence stop a write", async () => {
  const namespace = await cluster.namespace();
  const resourceAttributes = { verb: "create", resource: type.plural, namespace };
  const may = async (who) => (await who.review("SelfSubjectAccessReview", { resourceAttributes })).allowed;
  expect([await may(client), await may(client.as("nobody"))]).toEqual([true, false]);
  const beforeWrite = () => {
    throw new Error("lease lost");
  };
  await expect(new Cluster(connection, { beforeWrite }).create(type, namespace, configMap("a"))).rejects.toThrow(
    "lease",
  );
  expect(await client.get({ type, namespace, name: "a" })).toBeUndefined();
});

test("more watches than one connection takes all follow changes, and a deleted object stays deleted", async () => {
  const namespace = await cluster.namespace();
  const stores = Array.from({ length: 105 }, () => new ObjectStore(client, type, { namespace }));
  await Promise.all(stores.map((store) => store.ready));
  const created = await client.create(type, namespace, configMap("a"));
  await until("all see it", () => stores.every((store) => store.get(namespace, "a")));
  await client.delete({ type, namespace, name: "a" });
  await until("all lose it", () => stores.every((store) => !store.get(namespace, "a")));
  stores[0].remember(created);
  expect(stores[0].get(namespace, "a")).toBeUndefined();
  for (const store of stores) store.stop();
});

test("reads schemas, and gives a CRD the metadata that the server serves", async () => {
  const gvk = { group: "", version: "v1", kind: "Pod" };
  const pod = await client.schemaOf(gvk);
  const container = pod?.properties?.get("spec")?.properties?.get("containers")?.items?.properties;
  expect(container?.get("ports")).toMatchObject({ listType: "map", listKeys: ["containerPort", "protocol"] });
  expect(container?.get("resources")?.properties?.get("limits")?.values?.quantity).toBe(true);
  const crd = { ...configMap("x"), spec: { versions: [{ name: "v1", schema: { openAPIV3Schema: {} } }] } };
  const metadataOf = (schema) => schema.properties.get("metadata").properties;
  expect(metadataOf(schemaOfCrd(crd, "v1"))).toEqual(metadataOf(pod));
});

test("lets a recent answer serve the same credentials, but no others, and never the lack of one", async () => {
  const get = (who, name: string) =>
    who.cachedBriefly(`${namespace} ${name}`, () => who.get({ type, namespace, name }));
  const namespace = await cluster.namespace();
  expect(await get(client, "a")).toBeUndefined();
  await client.create(type, namespace, configMap("a"));
  const answer = await get(client, "a");
  const [again, strangers] = [get(client.fenced({ beforeWrite() {} }), "a"), get(client.as("nobody"), "a")];
  expect(answer).toMatchObject(configMap("a"));
  expect(await again).toBe(answer);
  await expect(strangers).rejects.toMatchObject({ code: 403 });
  await client.delete({ type, namespace, name: "a" });
  await until("the answer has lapsed", async () => (await get(client, "a")) === undefined);
});
