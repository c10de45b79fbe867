import { describe, expect, test } from "vitest";
import { ALLOW_EMPTY } from "../../src/policy/index.ts";
import { cluster, uniqueName } from "../support/cluster.ts";
import { configMap, deployment, inNamespace, job } from "../support/manifests.ts";
import { until } from "../support/until.ts";
import { deployed, hook, marked, outcomes, type Setup, wave, withOptions } from "./support.ts";

const PRUNE = { prune: true };
const stays = configMap("stays");

/** An application whose latest commit has dropped these objects. */
async function without(dropped: object[], setup?: Setup) {
  const shop = await deployed([stays, ...dropped], setup);
  shop.commit([stays]);
  return shop;
}

describe.concurrent("what is pruned", () => {
  test("nothing without being asked", async () => {
    const shop = await without([configMap("old")]);
    expect(outcomes(await shop.synced())).toEqual(["old: PruneSkipped", "stays: Synced"]);
    expect(outcomes(await shop.synced(PRUNE))).toEqual(["old: Pruned", "stays: Synced"]);
    expect(await shop.names("ConfigMap")).toEqual(["stays"]);
  });

  test("never a copy, an owned object, another application's, or a stranger", async () => {
    const shop = await without(["owned", "moved", "old"].map((name) => configMap(name)));
    const { annotations, uid } = (await shop.get("ConfigMap", "stays")).metadata;
    await cluster.create(inNamespace(shop.namespace, configMap("copy", {}, { annotations })));
    await cluster.create(inNamespace(shop.namespace, configMap("stranger")));
    const ownerReferences = [{ apiVersion: "v1", kind: "ConfigMap", name: "stays", uid }];
    await cluster.patch(shop.target("ConfigMap", "owned"), { metadata: { ownerReferences } });
    await deployed([configMap("moved")], { namespace: shop.namespace, name: uniqueName("other") });
    await shop.synced(PRUNE);
    expect(await shop.names("ConfigMap")).toEqual(["copy", "moved", "owned", "stays", "stranger"]);
  });

  test("never an object that was replaced, given away or protected after the plan was made", async () => {
    const shop = await deployed([
      stays,
      ...["replaced", "given", "protected", "guarded"].map((name) => configMap(name)),
    ]);
    shop.commit([stays, job("gate", { simulate: "wait" }, hook("PreSync"))]);
    const sync = shop.start(PRUNE);
    await sync.says(/hook Job gate/);
    const { annotations } = (await shop.get("ConfigMap", "replaced")).metadata;
    await cluster.delete(shop.target("ConfigMap", "replaced"));
    await cluster.create(inNamespace(shop.namespace, configMap("replaced", {}, { annotations })));
    const annotate = (name: string, metadata: object) => cluster.patch(shop.target("ConfigMap", name), { metadata });
    await annotate("given", marked({ "tracking-id": `other:/ConfigMap:${shop.namespace}/given` }));
    await annotate("protected", withOptions("Prune=false"));
    await annotate("guarded", withOptions("Prune=confirm"));
    await shop.steer("gate");
    const skipped = (await sync.ended).syncResult?.resources?.filter(({ status }) => status === "PruneSkipped");
    expect(Object.fromEntries(skipped?.map(({ name, message }) => [name, message]) ?? [])).toEqual({
      replaced: "not pruned: another object has taken its name",
      given: "not pruned: it no longer belongs to this application",
      protected: "not pruned: it has the option Prune=false",
      guarded: "not pruned: it now needs confirmation",
    });
    expect(await shop.names("ConfigMap")).toHaveLength(5);
  });

  test("never a namespace in which Git still has objects", async () => {
    const name = uniqueName("held");
    const namespace = { apiVersion: "v1", kind: "Namespace", metadata: { name } };
    const shop = await deployed([namespace, stays], { namespace: name });
    shop.commit([stays]);
    expect(outcomes(await shop.synced(PRUNE))).toEqual([`${name}: PruneSkipped`, "stays: Synced"]);
  });

  test("everything only with allow-empty, even if a hook is left", async () => {
    const shop = await deployed([stays]);
    shop.commit([configMap("hook", {}, hook("PreSync"))]);
    const refused = await shop.sync({ ...PRUNE, retry: { limit: 5 } });
    expect(refused).toMatchObject({ phase: "Error", message: expect.stringContaining("--allow-empty") });
    expect(await shop.names("ConfigMap")).toEqual(["stays"]);
    await shop.synced({ ...PRUNE, info: [ALLOW_EMPTY] });
    expect(await shop.names("ConfigMap")).toEqual(["hook"]);
  });
});

describe.concurrent("options", () => {
  test("Prune=false and its near misses keep an object, and Delete=false does not", async () => {
    const options = { exact: "Prune=false", case: "prune=False", colon: "Prune: false", other: "Delete=false" };
    const shop = await without(Object.entries(options).map(([name, item]) => configMap(name, {}, withOptions(item))));
    await shop.synced(PRUNE);
    expect(await shop.names("ConfigMap")).toEqual(["case", "colon", "exact", "stays"]);
  });

  test("an object's own Prune=true beats the application's Prune=false", async () => {
    const dropped = [configMap("kept"), configMap("goes", {}, withOptions("Prune=true"))];
    const shop = await without(dropped, { syncOptions: ["Prune=false"] });
    await shop.synced(PRUNE);
    expect(await shop.names("ConfigMap")).toEqual(["kept", "stays"]);
  });

  const atEachLevel = (option: string): [string, object, Setup][] => [
    ["application", {}, { syncOptions: [option] }],
    ["resource", withOptions(option), {}],
  ];

  test.for(atEachLevel("Prune=confirm"))("Prune=confirm on the %s needs confirmation", async ([, meta, setup]) => {
    const shop = await without([configMap("old", {}, { ...meta })], setup);
    expect((await shop.sync(PRUNE)).message).toMatch(/Pruning ConfigMap \S+old needs confirmation/);
    await shop.synced();
    expect(await shop.names("ConfigMap")).toEqual(["old", "stays"]);
    await shop.synced({ ...PRUNE, deletionApproved: true });
    expect(await shop.names("ConfigMap")).toEqual(["stays"]);
  });

  test.for(atEachLevel("PruneLast=true"))("PruneLast on the %s waits for every wave", async ([, meta, setup]) => {
    const shop = await deployed([configMap("old", {}, { ...meta })], setup);
    shop.commit([deployment("web", { simulate: "wait" }, wave(3))]);
    const sync = shop.start(PRUNE);
    await sync.says(/wave 3: Deployment web/);
    await shop.steer("web");
    await sync.ended;
    expect(shop.writes()).toEqual(["create old", "create web", "delete old"]);
  });

  test.for([
    ["foreground", 0],
    ["background", 0],
    ["orphan", 1],
  ] as const)("PrunePropagationPolicy=%s leaves %i pods", async ([policy, left]) => {
    const shop = await deployed([stays, job("seed")], { syncOptions: [`PrunePropagationPolicy=${policy}`] });
    await shop.synced({ wait: true });
    shop.commit([stays]);
    await shop.synced({ ...PRUNE, wait: true });
    expect(await shop.get("Job", "seed")).toBeUndefined();
    await until(`${left} pods are left`, async () => (await shop.names("Pod")).length === left);
  });

  test.for([
    ["1", "2 of 3 objects, over the limit of 1"],
    ["50%", "2 of 3 objects, over the limit of 50%"],
  ])("a prune limit of %s holds the whole sync until it is confirmed", async ([limit = "", text = ""]) => {
    const meta = marked({ "tercet.dev/prune-limit": limit });
    const shop = await deployed([stays, configMap("one"), configMap("two")], { meta });
    shop.commit([stays, configMap("new")]);
    expect((await shop.sync(PRUNE)).message).toContain(text);
    expect(await shop.names("ConfigMap")).toEqual(["one", "stays", "two"]);
    await shop.synced({ ...PRUNE, deletionApproved: true });
    shop.commit([stays]);
    await shop.synced(PRUNE);
    expect(await shop.names("ConfigMap")).toEqual(["stays"]);
  });
});
