import { expect, test } from "vitest";
import { startTercet } from "../support/cli.ts";
import { cluster } from "../support/cluster.ts";
import { configMap, job } from "../support/manifests.ts";
import { world } from "./world.ts";

const hook = (options) => job("migrate", options, { annotations: { "argocd.argoproj.io/hook": "PreSync" } });

test("a dry run prints the plan, a selective sync skips the hook, and a failed hook shows its log", async () => {
  const failing = hook({ simulate: "fail", podAnnotations: { "tercet.dev/simulate-log": "no such column" } });
  const app = await world({ "all.yaml": [configMap("a"), configMap("b"), failing] });
  const plan = await app.run("sync", "--dry-run");
  expect(plan.stdout).toMatch(/^PreSync wave 0\n {2}> run +hook Job .*\nSync wave 0\n {2}\+ create +ConfigMap/);
  expect([plan.code, await app.configMap("a")]).toEqual([0, undefined]);

  const selective = await app.run("sync", "--resource", ":ConfigMap:a");
  expect(selective.stderr).toMatch(/runs no hooks.\nSync wave 0: ConfigMap \S+\/a created\n$/);
  expect(selective.stdout).toMatch(/^Synced .*: 1 created.\n$/);

  expect(await app.run("sync")).toMatchObject({ code: 1, stdout: expect.stringContaining("no such column") });
  expect(await app.configMap("b")).toBeUndefined();
});

test("each kind of deletion needs its own flag, which the output names", async () => {
  const app = await world(
    { "a.yaml": configMap("a"), "README.md": "" },
    { syncPolicy: { syncOptions: ["Prune=confirm"] } },
  );
  await app.run("sync");
  app.repo.commit({ "a.yaml": null });
  const refusal = (flag) => ({ code: 2, stderr: expect.stringContaining(flag) });
  expect((await app.run("sync")).stdout).toMatch(/--prune deletes it\):\n {2}ConfigMap \S+\/a/);
  expect(await app.run("sync", "--prune")).toMatchObject(refusal("--allow-empty"));
  expect(await app.run("sync", "--prune", "--allow-empty")).toMatchObject(refusal("--confirm"));
  expect(await app.configMap("a")).toBeDefined();
  expect((await app.run("sync", "--prune", "--allow-empty", "--confirm")).stdout).toContain("1 pruned");
});

test("Ctrl-C ends the sync and deletes its running hook", async () => {
  const app = await world({ "all.yaml": [configMap("a"), hook({ simulate: "wait" })] });
  const running = startTercet(["sync", "-f", app.file], { kubeconfig: cluster.kubeconfig });
  await running.printed(/migrate waiting: /);
  expect(await running.stop("SIGINT")).toMatchObject({ code: 1, stdout: expect.stringContaining("was interrupted") });
  const jobs = await cluster.list("batch/v1", "Job", app.namespace);
  expect(jobs.filter(({ metadata }) => !metadata.deletionTimestamp)).toEqual([]);
  expect(await app.configMap("a")).toBeUndefined();
});

test("with -o json, standard output holds the result alone, also of a failure", async () => {
  const app = await world({ "all.yaml": [configMap("a"), hook({ simulate: "fail" })] });
  const selective = await app.run("sync", "--resource", ":ConfigMap:a", "-o", "json");
  expect(JSON.parse(selective.stdout)).toMatchObject({
    phase: "Succeeded",
    revision: app.repo.head(),
    resources: [{ kind: "ConfigMap", name: "a", status: "Synced" }],
  });
  const failed = await app.run("sync", "-o", "json");
  expect([failed.code, JSON.parse(failed.stdout).phase]).toEqual([1, "Failed"]);
});
