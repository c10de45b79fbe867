import { describe, expect, test } from "vitest";
import type { KubeObject } from "../../src/model/index.ts";
import { cluster, uniqueName } from "../support/cluster.ts";
import { configMap, deployment, inNamespace, job, pod } from "../support/manifests.ts";
import { app, deployed, hook, marked, outcomes, wave, withOptions } from "./support.ts";

const LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";
const managersOf = ({ metadata }: KubeObject) =>
  metadata.managedFields?.map(({ manager, operation }) => `${manager} ${operation}`);
const namespaceOf = (name: string) => ({ apiVersion: "v1", kind: "Namespace", metadata: { name } });

/** The option on the application, or on each object that takes `meta`. */
const atEachLevel = (option: string) => [
  { level: "application", meta: {}, syncOptions: [option] },
  { level: "resource", meta: withOptions(option), syncOptions: [] },
];

describe.concurrent("how objects are written", () => {
  test.for(atEachLevel("ServerSideApply=true"))("ServerSideApply on the $level", async ({ meta, syncOptions }) => {
    const own = configMap("own", {}, withOptions("ServerSideApply=false"));
    const shop = await deployed([configMap("config", { key: "value" }, meta), own], { syncOptions });
    const applied = await shop.get("ConfigMap", "config");
    expect(managersOf(applied)).toEqual(["argocd-controller Apply"]);
    expect(applied.metadata.annotations[LAST_APPLIED]).toBeUndefined();
    expect(managersOf(await shop.get("ConfigMap", "own"))).toEqual(["argocd-controller Update"]);
  });

  test.for([
    [[], { key: "new" }],
    [["ClientSideApplyMigration=false"], { key: "new", kubectl: "only" }],
  ] as const)("with %j, server-side apply over kubectl's gives %j", async ([options, data]) => {
    const shop = await app([configMap("config", { key: "new" })], {
      syncOptions: ["ServerSideApply=true", ...options],
    });
    await cluster.kubectl(["apply", "-f", "-"], inNamespace(shop.namespace, configMap("config", { kubectl: "only" })));
    await shop.synced();
    expect((await shop.get("ConfigMap", "config")).data).toEqual(data);
  });

  test.for(atEachLevel("Replace=true"))(
    "Replace on the $level drops what others added",
    async ({ meta, syncOptions }) => {
      const shop = await deployed([configMap("config", { key: "old" }, meta)], { syncOptions });
      await cluster.patch(shop.target("ConfigMap", "config"), { data: { extra: "theirs" } });
      shop.commit([configMap("config", { key: "new" }, meta)]);
      await shop.synced();
      expect((await shop.get("ConfigMap", "config")).data).toEqual({ key: "new" });
      expect(shop.created()).toEqual(["config"]);
    },
  );

  test.for([
    { how: "Force=true", meta: withOptions("Force=true"), request: {} },
    { how: "a forced sync", meta: {}, request: { syncStrategy: { hook: { force: true } } } },
  ])("$how recreates only what cannot be changed", async ({ meta, request }) => {
    const version = (n: string) => [job("seed", { image: `seed:${n}` }, meta), configMap("config", { n }, meta)];
    const shop = await deployed(version("1"));
    shop.commit(version("2"));
    await shop.synced(request);
    expect(shop.writes().slice(2)).toEqual(["patch config", "delete seed", "create seed"]);
  });

  test("Force=true deletes nothing for a manifest that could not be created", async () => {
    const shop = await deployed([job("seed", {}, withOptions("Force=true"))]);
    shop.commit([job("seed", { image: "seed:2", container: { name: "Not Valid" } }, withOptions("Force=true"))]);
    expect((await shop.sync()).phase).toBe("Failed");
    expect(shop.writes()).toEqual(["create seed"]);
  });

  test("a Job with Force=true,Replace=true runs again when it changes, not on every sync", async () => {
    const seed = (image: string) => job("seed", { image }, withOptions("Force=true,Replace=true"));
    const shop = await deployed([seed("seed:1")]);
    await shop.synced();
    shop.commit([seed("seed:2")]);
    await shop.synced();
    expect(shop.writes()).toEqual(["create seed", "delete seed", "create seed"]);
  });

  test("an object that something else keeps creating again is not replaced for ever", async () => {
    const metadata = { name: "default", ...withOptions("Force=true,Replace=true") };
    const shop = await app([{ apiVersion: "v1", kind: "ServiceAccount", metadata }]);
    expect((await shop.sync()).message).toMatch(/successfully synced|something else creates it again/);
    expect(shop.writes().length).toBeLessThanOrEqual(5);
  });

  test("a binding whose role changes is recreated with no option", async () => {
    const binding = (name: string) => ({
      apiVersion: "rbac.authorization.k8s.io/v1",
      kind: "RoleBinding",
      metadata: { name: "access" },
      roleRef: { apiGroup: "rbac.authorization.k8s.io", kind: "ClusterRole", name },
    });
    const shop = await deployed([binding("view")]);
    shop.commit([binding("edit")]);
    await shop.synced();
    expect((await cluster.get(inNamespace(shop.namespace, binding("edit")))).roleRef.name).toBe("edit");
  });

  test.for(atEachLevel("Validate=false"))(
    "Validate=false on the $level drops an unknown field with a warning",
    async ({ meta, syncOptions }) => {
      const odd = (metadata = {}) => ({ ...configMap("config", {}, metadata), colour: "red" });
      await expect((await app([odd()])).synced()).rejects.toThrow("no field /colour");
      expect((await (await app([odd(meta)], { syncOptions })).synced()).warnings.join()).toContain("colour");
    },
  );

  test.for([
    [[], "theirs"],
    [["RespectIgnoreDifferences=true"], "theirs"],
    [["RespectIgnoreDifferences=false"], "git"],
  ] as const)("with %j a write leaves an ignored field as %s", async ([options, value]) => {
    const spec = { ignoreDifferences: [{ kind: "ConfigMap", jsonPointers: ["/data/ignored"] }] };
    const shop = await deployed([configMap("config", { ignored: "git", n: "1" })], { spec, syncOptions: [...options] });
    await cluster.patch(shop.target("ConfigMap", "config"), { data: { ignored: "theirs" } });
    shop.commit([configMap("config", { ignored: "git", n: "2" })]);
    await shop.synced();
    expect((await shop.get("ConfigMap", "config")).data).toEqual({ ignored: value, n: "2" });
  });

  test("a misspelt or misplaced option is named, and the sync goes on", async () => {
    const shop = await app([configMap("config", {}, withOptions("ServerSideAply=true,CreateNamespace=true"))]);
    const { warnings } = await shop.synced();
    expect(warnings).toEqual([
      expect.stringMatching(/"ServerSideAply=true" is not a sync option.*ServerSideApply=true/),
      expect.stringMatching(/"CreateNamespace=true" has no effect here/),
    ]);
  });
});

describe.concurrent("which objects are written", () => {
  test("ApplyOutOfSyncOnly does not wait for an object in sync", async () => {
    const db = deployment("db", { simulate: "wait" });
    const shop = await deployed([db], { syncOptions: ["ApplyOutOfSyncOnly=true"] });
    shop.commit([db, configMap("after", {}, wave(1))]);
    expect(outcomes(await shop.synced())).toEqual(["after: Synced"]);
  });

  test("FailOnSharedResource leaves another application's object to it", async () => {
    const first = await deployed([configMap("shared")]);
    const setup = {
      namespace: first.namespace,
      name: uniqueName("second"),
      syncOptions: ["FailOnSharedResource=true"],
    };
    const second = await app([configMap("shared"), configMap("own")], setup);
    expect((await second.sync()).message).toMatch(new RegExp(`shared belongs to \\S*${first.name}`));
    expect(second.writes()).toEqual(["create shared"]);
  });

  test("a selective sync writes and prunes only what it names, and runs no hooks", async () => {
    const shop = await deployed([configMap("old-a"), configMap("old-b")]);
    shop.commit([configMap("new-a"), configMap("new-b"), job("migrate", {}, hook("PreSync"))]);
    const only = (...names: string[]) => ({
      prune: true,
      resources: names.map((name) => ({ kind: "ConfigMap", name })),
    });
    expect((await shop.sync(only("typo"))).message).toContain("none of the selected objects: ConfigMap typo");
    await shop.synced(only("old-a", "new-a"));
    expect(shop.writes().slice(2)).toEqual(["create new-a", "delete old-a"]);
  });

  test("a dry run gives the plan and writes nothing", async () => {
    const shop = await deployed([configMap("same"), configMap("edit"), configMap("old")]);
    const migrate = job("migrate", {}, hook("PreSync"));
    shop.commit([configMap("same"), configMap("edit", { key: "new" }), configMap("new", {}, wave(1)), migrate]);
    const state = await shop.synced({ dryRun: true, prune: true });
    const plan = state.waves.map(({ phase, wave, tasks }) => [
      phase,
      wave,
      ...tasks.map(({ action, name }) => `${action} ${name}`),
    ]);
    expect(plan).toEqual([
      ["PreSync", 0, "hook migrate"],
      ["Sync", 0, "update edit", "none same"],
      ["Sync", 1, "create new", "prune old"],
    ]);
    expect(state.syncResult?.resources?.find(({ name }) => name === "old")?.message).toBe("would be pruned (dry run)");
    expect(shop.writes()).toHaveLength(3);
  });
});

describe.concurrent("the destination namespace", () => {
  const syncOptions = ["CreateNamespace=true"];

  test("is not created without the option, nor by a dry run", async () => {
    const namespace = uniqueName("absent");
    const shop = await app([configMap("one"), configMap("two")], { namespace });
    expect((await shop.sync()).message).toContain("CreateNamespace=true");
    await shop.synced({ dryRun: true, syncOptions });
    expect(await cluster.get(namespaceOf(namespace))).toBeUndefined();
  });

  test("CreateNamespace makes it before the PreSync hooks, untracked", async () => {
    const namespace = uniqueName("made");
    const migrate = pod("migrate", { spec: { restartPolicy: "Never" } }, hook("PreSync"));
    await deployed([migrate, configMap("config")], { namespace, syncOptions });
    expect((await cluster.get(namespaceOf(namespace))).metadata.annotations).toBeUndefined();
  });

  test("a manifest of that name moves up to the first hook that needs it", async () => {
    const namespace = uniqueName("own");
    const manifest = { ...namespaceOf(namespace), metadata: { name: namespace, labels: { from: "git" }, ...wave(3) } };
    await deployed([manifest, configMap("hook", {}, hook("PreSync"))], { namespace, syncOptions });
    expect((await cluster.get(manifest)).metadata.labels.from).toBe("git");
  });

  test("managedNamespaceMetadata follows the spec, and leaves others' labels", async () => {
    const namespace = uniqueName("managed");
    const managing = (managedNamespaceMetadata: object) =>
      deployed([configMap("hook", {}, hook("PreSync"))], {
        namespace,
        syncOptions,
        syncPolicy: { managedNamespaceMetadata },
      });
    await managing({ labels: { team: "a", tier: "web" }, ...marked({ "example.com/note": "kept" }) });
    await cluster.patch(namespaceOf(namespace), { metadata: { labels: { theirs: "yes" } } });
    await managing({ labels: { team: "b" }, ...marked({ "example.com/note": "kept" }) });
    const { labels, annotations } = (await cluster.get(namespaceOf(namespace))).metadata;
    expect(labels).toEqual({ "kubernetes.io/metadata.name": namespace, team: "b", theirs: "yes" });
    expect(annotations).toEqual({
      "example.com/note": "kept",
      "argocd.argoproj.io/sync-options": "ServerSideApply=true",
    });
  });
});
