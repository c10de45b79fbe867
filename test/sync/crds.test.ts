import { describe, expect, test } from "vitest";
import { cluster, uniqueName } from "../support/cluster.ts";
import { configMap, job } from "../support/manifests.ts";
import { until } from "../support/until.ts";
import { app, definition, deployed, hook, marked, wave, widget } from "./support.ts";

const newGroup = () => `${uniqueName("sync")}.example.com`;

async function install(crd: ReturnType<typeof definition>) {
  await cluster.create(crd);
  const { group, versions } = crd.spec;
  await until("the CRD is served", () => cluster.list(`${group}/${versions[0]?.name}`, "Widget"));
}

describe.concurrent("a CRD and its resources in one sync", () => {
  test.for([
    ["no waves", {}, {}],
    ["the CRD in an earlier wave", wave(-1), {}],
    ["the CRD in a later wave", wave(5), {}],
    ["the resource as a PreSync hook", {}, hook("PreSync")],
    ["the CRD as a PreSync hook", hook("PreSync"), {}],
  ] as const)("%s", async ([, onCrd, onResource]) => {
    const group = newGroup();
    const shop = await deployed([
      widget(`${group}/v1`, "first", undefined, onResource),
      definition(group, undefined, onCrd),
    ]);
    expect((await shop.get("Widget", "first", `${group}/v1`)).spec).toEqual({ size: "small" });
  });

  test("a custom kind with the name of an early built-in kind", async () => {
    const group = newGroup();
    const quota = { ...widget(`${group}/v1`, "first"), kind: "ResourceQuota" };
    const shop = await deployed([quota, definition(group, undefined, {}, "ResourceQuota")]);
    expect(shop.created()).toEqual(["first"]);
  });

  test("a new field reaches old and new resources", async () => {
    const group = newGroup();
    const shop = await deployed([definition(group), widget(`${group}/v1`, "old")]);
    const spec = { size: "small", colour: "red" };
    const upgraded = definition(group, [{ name: "v1", fields: ["size", "colour"] }]);
    shop.commit([upgraded, widget(`${group}/v1`, "old", spec), widget(`${group}/v1`, "new", spec)]);
    expect((await shop.synced()).warnings).toEqual([]);
    for (const name of ["old", "new"]) expect((await shop.get("Widget", name, `${group}/v1`)).spec).toEqual(spec);
  });

  test("a resource moves to a new version, and is the same object", async () => {
    const group = newGroup();
    const shop = await deployed([definition(group), widget(`${group}/v1`, "first")]);
    const { uid } = (await shop.get("Widget", "first", `${group}/v1`)).metadata;
    shop.commit([
      definition(group, [{ name: "v2" }, { name: "v1" }]),
      widget(`${group}/v2`, "first", { size: "large" }),
    ]);
    expect((await shop.diff()).resources.find(({ kind }) => kind === "Widget")).toMatchObject({
      action: "update",
      fields: [{ path: "/spec/size", desired: "large" }],
    });
    await shop.synced({ prune: true });
    expect(await shop.get("Widget", "first", `${group}/v2`)).toMatchObject({
      metadata: { uid },
      spec: { size: "large" },
    });
  });

  test("dropping a stored version is refused before any write", async () => {
    const group = newGroup();
    const shop = await deployed([definition(group), configMap("config", { key: "old" }, wave(-1))]);
    shop.commit([definition(group, [{ name: "v2" }]), configMap("config", { key: "new" }, wave(-1))]);
    expect((await shop.sync()).message).toMatch(/no object was written[^]*still stored in that version/);
    expect(shop.writes()).toEqual(["create config"]);
  });

  test("a version that the CRD in Git lacks is refused before any write", async () => {
    const group = newGroup();
    const shop = await app([definition(group, [{ name: "v2" }]), widget(`${group}/v1`, "first")]);
    expect((await shop.sync()).message).toMatch(/the CRD in Git does not serve v1, only v2/);
    expect(await cluster.get(definition(group))).toBeUndefined();
  });

  test("a CRD that leaves Git stays", async () => {
    const group = newGroup();
    const shop = await deployed([definition(group), configMap("config")]);
    const tracking = marked({
      "tracking-id": `${shop.name}:apiextensions.k8s.io/CustomResourceDefinition:${shop.namespace}/widgets.${group}`,
    });
    await cluster.patch(definition(group), { metadata: tracking });
    shop.commit([configMap("config")]);
    await shop.synced({ prune: true });
    expect((await cluster.get(definition(group))).metadata.deletionTimestamp).toBeUndefined();
  });
});

describe.concurrent("a CRD from elsewhere", () => {
  test.for(["false", "true"])(
    "an unserved version names the served ones, with SkipDryRunOnMissingResource=%s",
    async (value) => {
      const syncOptions = [`SkipDryRunOnMissingResource=${value}`];
      const group = newGroup();
      await install(definition(group, [{ name: "v1beta1" }, { name: "v1alpha2" }]));
      const shop = await app([configMap("config"), widget(`${group}/v1`, "first")], { syncOptions });
      await until("discovery has the CRD", async () =>
        /only in v1beta1, v1alpha2/.test((await shop.sync({ dryRun: true })).message ?? ""),
      );
      expect((await shop.sync()).phase).toBe("Failed");
      expect(shop.writes()).toEqual([]);
    },
  );

  test("a kind that the cluster lacks stops the sync, and names the option", async () => {
    const shop = await app([configMap("config"), { ...widget(`${newGroup()}/v1`, "first"), kind: "Unheard" }]);
    expect((await shop.sync()).message).toMatch(/no kind Unheard .*SkipDryRunOnMissingResource=true/);
    expect(shop.writes()).toEqual([]);
  });

  test.for(["application", "resource"])(
    "SkipDryRunOnMissingResource on the %s lets an earlier wave install it",
    async (level) => {
      const [group, option] = [newGroup(), "SkipDryRunOnMissingResource=true"];
      const meta = marked({ "sync-wave": 1, ...(level === "resource" && { "sync-options": option }) });
      const objects = [job("operator", { simulate: "wait" }), widget(`${group}/v1`, "first", undefined, meta)];
      const shop = await app(objects, { syncOptions: level === "application" ? [option] : [] });
      const sync = shop.start();
      await sync.says(/Job operator/);
      await install(definition(group));
      await shop.steer("operator");
      expect((await sync.ended).phase).toBe("Succeeded");
      expect(shop.created()).toEqual(["operator", "first"]);
    },
  );
});
