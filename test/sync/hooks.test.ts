import { describe, expect, test } from "vitest";
import { cluster, uniqueName } from "../support/cluster.ts";
import { configMap, deployment, inNamespace, job, pod, secret } from "../support/manifests.ts";
import { until } from "../support/until.ts";
import { app, deployed, generated, hook, marked, outcomes, withOptions } from "./support.ts";

const FAILS = { simulate: "fail" };
const WAITS = { simulate: "wait" };

describe.concurrent("phases", () => {
  test("run in order, and PostSync only once the resources are Healthy", async () => {
    const shop = await app([
      job("smoke", {}, hook("PostSync")),
      job("alert", {}, hook("SyncFail")),
      deployment("web", WAITS),
      pod("migrate", { spec: { restartPolicy: "Never" } }, hook("PreSync")),
    ]);
    const sync = shop.start();
    await sync.says(/waiting for wave 0: Deployment web/);
    expect(shop.created()).toEqual(["migrate", "web"]);
    await shop.steer("web");
    expect(outcomes(await sync.ended)).toEqual([
      "migrate: PreSync Succeeded",
      "smoke: PostSync Succeeded",
      "web: Synced",
    ]);
    expect((await shop.get("Job", "smoke")).metadata.finalizers).toBeUndefined();
  });

  test("a failed hook stops the sync, shows the end of its log without Secret values, and starts SyncFail", async () => {
    const log = [...Array.from({ length: 20 }, (_, line) => `step ${line}`), "login hunter2-hunter2 refused"].join(
      "\n",
    );
    const shop = await app([
      job("migrate", { ...FAILS, podAnnotations: { "tercet.dev/simulate-log": log } }, hook("PreSync")),
      job("alert", {}, hook("SyncFail")),
      secret("db", { password: "hunter2-hunter2" }),
    ]);
    const state = await shop.sync();
    expect(state.phase).toBe("Failed");
    expect(state.message).toMatch(/PreSync hook Job \S+migrate failed: .*\nThe end of its log:\n {2}step 11\n/);
    expect(state.message).toMatch(/login \S+ refused$/);
    expect(JSON.stringify(state)).not.toContain("hunter2");
    expect(outcomes(state)).toEqual(["alert: SyncFail Succeeded", "migrate: PreSync Failed"]);
  });

  test("a hook with two phases runs in each", async () => {
    const shop = await deployed([job("check", {}, hook("PreSync,PostSync", "HookSucceeded")), configMap("config")]);
    expect(shop.created()).toEqual(["check", "config", "check"]);
    expect(await shop.names("Job")).toEqual([]);
  });

  test("Helm's hooks run by weight, and its test hooks and Skip are never applied", async () => {
    const helm = (phases: string, weight = 0) => marked({ "helm.sh/hook": phases, "helm.sh/hook-weight": weight });
    const shop = await deployed([
      configMap(
        "after",
        {},
        marked({ "helm.sh/hook": "post-upgrade", "helm.sh/hook-delete-policy": "hook-succeeded" }),
      ),
      configMap("a-second", {}, helm("pre-install,pre-upgrade", 5)),
      configMap("b-first", {}, helm("pre-install", -5)),
      configMap("plain"),
      configMap("test", {}, helm("test")),
      configMap("skipped", {}, hook("Skip")),
    ]);
    expect(shop.created()).toEqual(["b-first", "a-second", "plain", "after"]);
    expect(await shop.names("ConfigMap")).toEqual(["a-second", "b-first", "plain"]);
  });

  test("neither an object that becomes Skip nor a hook that leaves Git is pruned", async () => {
    const shop = await deployed([configMap("one"), configMap("two"), configMap("hook", {}, hook("Sync"))]);
    shop.commit([configMap("one"), configMap("two", {}, hook("Skip"))]);
    await shop.synced({ prune: true });
    expect(await shop.names("ConfigMap")).toEqual(["hook", "one", "two"]);
  });

  test("the apply strategy runs no hooks", async () => {
    const shop = await app([job("migrate", {}, hook("PreSync")), configMap("config")]);
    await shop.synced({ syncStrategy: { apply: {} } });
    expect(shop.created()).toEqual(["config"]);
  });
});

describe.concurrent("names", () => {
  test("a generateName gets the revision, the phase and the start time", async () => {
    const shop = await app([generated(job("migrate", {}, hook("PreSync"))), configMap("config")]);
    const { startedAt } = await shop.synced();
    expect(await shop.names("Job")).toEqual([
      `migrate-${shop.head().slice(0, 7)}-presync-${Date.parse(startedAt) / 1000}`,
    ]);
  });

  test.for(["BeforeHookCreation", "HookSucceeded"])("%s never deletes a stranger of that name", async (policy) => {
    const shop = await app([configMap("settings", { key: "hook" }, hook("PreSync", policy)), configMap("config")]);
    await cluster.create(inNamespace(shop.namespace, configMap("settings")));
    expect((await shop.sync()).message).toMatch(/settings failed: .*neither a hook nor this application's/);
    expect(shop.writes()).toEqual([]);
  });

  test("a resource that becomes a hook is replaced, unless it is protected", async () => {
    const shop = await deployed([configMap("free"), configMap("data", {}, withOptions("Prune=false"))]);
    shop.commit([configMap("free", {}, hook("Sync")), configMap("data", {}, hook("Sync"))]);
    expect(outcomes(await shop.sync())).toEqual(["data: Sync Failed"]);
    shop.commit([configMap("free", {}, hook("Sync"))]);
    await shop.synced();
    expect(shop.created().toSorted()).toEqual(["data", "free", "free"]);
  });
});

describe.concurrent("delete policies", () => {
  test("by default a failed hook stays until the next sync replaces it", async () => {
    const shop = await app([job("migrate", FAILS, hook("PreSync")), configMap("config")]);
    expect((await shop.sync()).phase).toBe("Failed");
    expect((await shop.get("Job", "migrate")).status.failed).toBe(1);
    shop.commit([job("migrate", {}, hook("PreSync")), configMap("config")]);
    await shop.synced();
    expect(shop.created()).toEqual(["migrate", "migrate", "config"]);
  });

  test("the result of a named hook that an earlier sync has left never counts again", async () => {
    const migrate = job("migrate", {}, hook("PreSync", "HookSucceeded"));
    const shop = await app([migrate, job("smoke", FAILS, hook("PostSync"))]);
    expect((await shop.sync()).phase).toBe("Failed");
    shop.commit([migrate, configMap("config")]);
    await shop.synced();
    expect(shop.created()).toEqual(["migrate", "smoke", "migrate", "config"]);
  });

  test("HookSucceeded and HookFailed go by the outcome of the whole sync", async () => {
    const hooks = ["HookSucceeded", "HookFailed"].map((policy) =>
      configMap(policy.toLowerCase(), {}, hook("PreSync", policy)),
    );
    const [good, bad] = await Promise.all([app(hooks), app([...hooks, job("smoke", FAILS, hook("PostSync"))])]);
    await Promise.all([good.sync(), bad.sync()]);
    expect(await good.names("ConfigMap")).toEqual(["hookfailed"]);
    expect(await bad.names("ConfigMap")).toEqual(["hooksucceeded"]);
  });

  test("a retry runs a hook again whatever its policy, and with refresh takes the new commit", async () => {
    const migrate = (options: object) => job("migrate", options, hook("PreSync", "HookSucceeded"));
    const shop = await app([migrate(WAITS)]);
    const sync = shop.start({ retry: { limit: 1, refresh: true, backoff: { duration: "10ms" } } });
    await sync.says(/hook Job migrate/);
    const mended = shop.commit([migrate({})]);
    await shop.steer("migrate", "fail");
    expect(await sync.ended).toMatchObject({ phase: "Succeeded", retryCount: 1, syncResult: { revision: mended } });
    expect(shop.created()).toEqual(["migrate", "migrate"]);
  });

  test("a namespace that is a hook is never deleted", async () => {
    const metadata = { name: uniqueName("hooked"), ...hook("PreSync", "HookSucceeded,BeforeHookCreation") };
    const namespace = { apiVersion: "v1", kind: "Namespace", metadata };
    const shop = await deployed([namespace, configMap("config")]);
    const { uid } = (await cluster.get(namespace)).metadata;
    await shop.synced();
    const after = (await cluster.get(namespace)).metadata;
    expect([after.uid, after.deletionTimestamp, after.finalizers]).toEqual([uid, undefined, undefined]);
  });

  test.for([
    [{}, "Succeeded"],
    [FAILS, "Failed"],
  ] as const)("a hook that deletes itself when it ends still counts: %o", async ([options, phase]) => {
    const brief = job("brief", { ...options, spec: { ttlSecondsAfterFinished: 0 } }, hook("PreSync"));
    const shop = await app([brief, configMap("config")]);
    expect(outcomes(await shop.sync())).toContain(`brief: PreSync ${phase}`);
    await until("the Job is gone", async () => !(await shop.get("Job", "brief")));
  });
});

describe.concurrent("interruptions", () => {
  test("a hook that someone deletes while it runs fails the sync", async () => {
    const shop = await app([job("migrate", WAITS, hook("PreSync")), configMap("config")]);
    const sync = shop.start();
    await sync.says(/hook Job migrate/);
    await cluster.delete(shop.target("Job", "migrate"));
    expect((await sync.ended).message).toMatch(/deleted before it finished/);
    expect(await shop.get("Job", "migrate")).toBeUndefined();
  });

  test("termination deletes a running hook, keeps a finished one, and starts no SyncFail hook", async () => {
    const shop = await app([
      job("backup", {}, hook("PreSync")),
      job("smoke", WAITS, hook("PostSync")),
      job("alert", {}, hook("SyncFail")),
    ]);
    const sync = shop.start();
    await sync.says(/hook Job smoke/);
    const state = await sync.terminate();
    expect(state.message).toMatch(/^The sync was terminated, while waiting for PostSync wave 0: hook Job smoke/);
    expect(outcomes(state)).toEqual(["backup: PreSync Succeeded", "smoke: PostSync Failed"]);
    await until("the running hook is gone", async () => !(await shop.get("Job", "smoke")));
    expect(await shop.names("Job")).toEqual(["backup"]);
  });
});
