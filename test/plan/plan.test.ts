import { expect, test } from "vitest";
import { tercet } from "../support/cli.ts";
import { claim } from "../support/claims.ts";
import { cluster } from "../support/cluster.ts";
import { configMap, inNamespace, job, secret, service } from "../support/manifests.ts";
import { repository } from "../support/repository.ts";
import { writeFiles, yaml } from "../support/scratch.ts";
import { until } from "../support/until.ts";
import { automated, site } from "./support.ts";

test("it tells what a branch does from drift, for the applications that follow its base, and writes nothing", async () => {
  const { repo, namespace, app, deploy, branch, plan, outline, listed, entry, reader, homeNamespace } = await site();
  const settings = (data) => configMap("settings", { color: "blue", size: "1", ...data });
  repo.commit({
    "shop/a.yaml": [settings({}), secret("db", { password: "marker-old" })],
    "shop/old.yaml": configMap("old"),
    "idle/a.yaml": configMap("idle"),
  });
  repo.git("tag", "v1");
  repo.git("branch", "staging");
  await deploy(app("shop", automated));
  // In the same namespace, these would still declare what shop drops, or might.
  const other = await cluster.namespace("plan");
  const others = [
    app("idle"),
    ...["v1", "staging", repo.head()].map((targetRevision, n) =>
      app(`pinned${n}`, { path: "shop", targetRevision, namespace: other }),
    ),
    app("elsewhere", { repoURL: repository().url, namespace: other }),
  ];
  await Promise.all(others.map((each) => cluster.create(each)));
  await cluster.patch(inNamespace(namespace, settings({})), { data: { size: "9" } });
  const hook = job("migrate", {}, { annotations: { "argocd.argoproj.io/hook": "PreSync" } });
  branch("topic", {
    "shop/a.yaml": [settings({ color: "red" }), secret("db", { password: "marker-new" }), configMap("fresh"), hook],
    "shop/old.yaml": null,
  });

  const result = await plan("topic");
  expect(outline(result)).toEqual({
    shop: ["changed", "update settings data.color", "update db data.password", "create fresh", "prune old"],
  });
  const shop = entry(result, "shop");
  expect(listed(shop.drift)).toEqual(["update settings data.size"]);
  expect(shop).toMatchObject({ automatic: true, hooks: [{ phase: "PreSync", name: "migrate", changed: true }] });
  expect(result).toMatchObject({ verdict: "changes", unaffected: 5, base: { branch: "main" } });
  expect(JSON.stringify(result)).not.toMatch(new RegExp(`marker-|${btoa("marker")}`));
  expect(Object.keys(outline(await plan("topic", { base: "staging" })))).toEqual(["pinned1"]);

  const { code, stdout } = await tercet(["plan", "--revision", "topic", "-n", homeNamespace], {
    kubeconfig: reader.kubeconfig,
    cwd: repo.dir,
  });
  expect(stdout).toContain(`- ConfigMap ${namespace}/old  would be deleted`);
  expect(stdout).toContain("It affects 1 of 6 applications: 1 to delete, 2 to change, 1 to create.");
  expect(code).toBe(1);
  expect(reader.writes()).toEqual([]);
});

test("it says what waits for a confirmation, what is spared, handed over or not taken, and why", async () => {
  const { repo, namespace, app, deploy, branch, plan, entry, reader, homeNamespace } = await site();
  const kept = configMap("kept", {}, { annotations: { "helm.sh/resource-policy": "keep" } });
  const data = claim("data");
  repo.commit({
    "shop/a.yaml": [configMap("a"), configMap("shared")],
    "shop/b.yaml": [configMap("old"), configMap("moved"), kept],
    "shop/data.yaml": data,
    "next/a.yaml": configMap("next"),
  });
  await Promise.all([deploy(app("shop", automated)), deploy(app("next", automated))]);
  await until("it is Bound", async () => (await cluster.get(inNamespace(namespace, data))).status.phase === "Bound");
  branch("topic", {
    "shop/b.yaml": null,
    "shop/data.yaml": null,
    "next/b.yaml": [configMap("moved"), configMap("shared")],
  });
  branch("data", { "shop/data.yaml": null });

  const flags = ["plan", "--revision", "topic", "--repo", repo.url, "-n", homeNamespace];
  const printed = async (...more: string[]) =>
    (await tercet([...flags, ...more], { kubeconfig: reader.kubeconfig })).stdout
      .replaceAll(new RegExp(`-${namespace}|${namespace}/`, "g"), "")
      .replace(/\s+/g, " ");
  const [text, markdown] = await Promise.all([printed(), printed("-o", "markdown")]);
  for (const line of [
    "It would sync by itself, but prune 1 object only once that is confirmed.",
    "- PersistentVolumeClaim data would be deleted once that is confirmed",
    "it is Bound, and may hold data",
    "= ConfigMap moved would be handed over",
    "the application next declares it",
    "= ConfigMap shared would stay another application's",
    "the application shop has it and declares it",
    "it has helm.sh/resource-policy: keep",
    "1 to delete, 1 to delete if confirmed, 1 to change, 1 not taken, 1 to hand over, 1 left behind.",
  ]) {
    expect(text).toContain(line);
    expect(markdown).toContain(line);
  }
  expect(entry(await plan("data"), "shop")).toMatchObject({
    automatic: false,
    sync: "It would not sync by itself, and would prune 1 object only once that is confirmed.",
    changes: [{ name: "data", needsConfirmation: true, blocker: { cause: "confirm-automated" } }],
  });
  expect(reader.writes()).toEqual([]);
});

test("a sync over the prune limit is not called automatic", async () => {
  const { repo, app, deploy, branch, plan, entry } = await site();
  repo.commit({ "shop/a.yaml": configMap("a"), "shop/b.yaml": [configMap("b"), configMap("c")] });
  await deploy(app("shop", automated, { annotations: { "tercet.dev/prune-limit": "1" } }));
  branch("topic", { "shop/b.yaml": null });
  expect(entry(await plan("topic"), "shop")).toMatchObject({
    automatic: false,
    sync: expect.stringContaining("write nothing until someone confirms"),
    changes: [{ needsConfirmation: true }, { needsConfirmation: true }],
  });
});

test("a branch or a working tree that is behind its base is merged first", async () => {
  const { repo, app, deploy, branch, plan, outline, entry } = await site();
  const file = (first, last) => configMap("a", { first, b: "1", c: "1", d: "1", last });
  repo.commit({ "shop/a.yaml": file("1", "1"), ".gitignore": "ignored.yaml" });
  branch("topic", { "shop/a.yaml": file("2", "1") });
  branch("clash", { "shop/a.yaml": file("1", "3") });
  const clone = repository();
  clone.git("pull", "--quiet", repo.url, "topic");
  repo.commit({ "shop/a.yaml": file("1", "2"), "shop/later.yaml": configMap("later") });
  await deploy(app("shop", { targetRevision: "main" }));

  const result = await plan("topic");
  expect(outline(result)).toEqual({ shop: ["changed", "update a data.first"] });
  expect(result.head.behind).toBe(1);
  expect(entry(result, "shop")).toMatchObject({ automatic: false, drift: [] });
  await expect(plan("clash")).rejects.toThrow("Cannot merge clash into main: there are conflicts in shop/a.yaml");
  expect(await plan("main")).toMatchObject({
    verdict: "unchanged",
    warnings: [expect.stringContaining("nothing to merge")],
  });
  expect((await plan("main", { base: "topic" })).warnings).toEqual([expect.stringContaining("No application follows")]);
  await expect(plan("topic", { repository: clone.url })).rejects.toThrow("No application uses");

  writeFiles(clone.dir, {
    "shop/né w.yaml": yaml(configMap("new")).replaceAll("\n", " \r\n"),
    "logo.bin": new Uint8Array([0, 255]),
    "shop/ignored.yaml": configMap("ignored"),
  });
  const state = () => [clone.git("status", "--porcelain"), clone.git("count-objects")];
  const before = state();
  expect(outline(await plan("", { head: { local: clone.dir } }))).toEqual({
    shop: ["changed", "update a data.first", "create new"],
  });
  expect(state()).toEqual(before);
});

test("it follows a Kustomize base and a $ref values file, and random values are no change", async () => {
  const { repo, app, branch, plan, outline } = await site();
  const template = (value) => `{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {v: "{{ ${value} }}"}}`;
  const chart = (value) => ({
    "chart/Chart.yaml": { apiVersion: "v2", name: "c", version: "1.0.0" },
    "chart/templates/c.yaml": template(value),
  });
  const charts = repository(chart(".Values.v"));
  repo.commit({
    ...chart("randAlphaNum 8"),
    "base/kustomization.yaml": { resources: ["a.yaml"] },
    "base/a.yaml": configMap("a"),
    "overlay/kustomization.yaml": { resources: ["../base"] },
    "values.yaml": { v: "one" },
  });
  const sources = [
    { repoURL: charts.url, path: "chart", helm: { valueFiles: ["$config/values.yaml"] } },
    { repoURL: repo.url, ref: "config" },
  ];
  const several = app("several", { sources });
  delete several.spec.source;
  await Promise.all([app("overlay"), app("chart"), several].map((each) => cluster.create(each)));
  branch("topic", { "base/a.yaml": configMap("b"), "values.yaml": { v: "two" } });
  expect(outline(await plan("topic"))).toEqual({ overlay: ["changed", "create b"], several: ["changed", "create c"] });
});

test("what would fail is told from what was broken before", async () => {
  const { repo, app, deploy, branch, plan, entry, reader, homeNamespace } = await site();
  const frozen = (name, value, meta = {}) => ({ ...configMap(name, { value }, meta), immutable: true });
  const force = { annotations: { "argocd.argoproj.io/sync-options": "Force=true" } };
  repo.commit({ "shop/a.yaml": [frozen("a", "1"), frozen("forced", "1", force)], "typo/a.yaml": configMap("t") });
  await Promise.all([deploy(app("shop")), cluster.create(app("typo")), cluster.create(app("missing"))]);
  branch("bad", {
    "shop/a.yaml": [frozen("a", "2"), frozen("forced", "2", force), service("web", { ports: [{ port: 0 }] })],
    "typo/a.yaml": "kind: [",
  });
  branch("notes", { "README.md": "more" });

  const result = await plan("bad");
  expect(result.verdict).toBe("fails");
  const [refused, forced, invalid] = entry(result, "shop").changes;
  expect(refused).toMatchObject({ fields: [{ detail: "immutable" }], message: expect.stringContaining("immutable") });
  expect(forced).toMatchObject({ recreated: true, message: undefined });
  expect(invalid.message).toContain("spec.ports[0].port");
  expect(entry(result, "typo")).toMatchObject({ change: "changed", error: expect.stringContaining("typo/a.yaml:1") });
  expect(entry(result, "missing")).toMatchObject({
    change: "unknown",
    error: expect.stringContaining("without the merge too"),
  });
  expect((await plan("notes")).verdict).toBe("incomplete");
  expect((await plan("notes", { exclude: ["missing-*"] })).verdict).toBe("unchanged");
  const flags = ["plan", "--revision", "bad", "--repo", repo.url, "-n", homeNamespace, "-o", "markdown"];
  expect(await tercet(flags, { kubeconfig: reader.kubeconfig })).toMatchObject({
    code: 3,
    stdout: expect.stringContaining("/a would be refused: an immutable field changes"),
  });
  expect(reader.writes()).toEqual([]);
});

test("a Secret that leaves Git is not passed over by credentials that cannot see it", async () => {
  const { repo, app, deploy, branch, homeNamespace } = await site();
  repo.commit({ "shop/a.yaml": configMap("a"), "shop/b.yaml": secret("db", { password: "x" }) });
  await deploy(app("shop", automated));
  branch("topic", { "shop/b.yaml": null });
  const { name, kubeconfig } = await cluster.user([]);
  const rbac = { apiVersion: "rbac.authorization.k8s.io/v1", metadata: { name, namespace: homeNamespace } };
  await cluster.create({
    ...rbac,
    kind: "Role",
    rules: [{ apiGroups: ["argoproj.io"], resources: ["*"], verbs: ["list"] }],
  });
  await cluster.create({
    ...rbac,
    kind: "RoleBinding",
    roleRef: { kind: "Role", name },
    subjects: [{ kind: "User", name }],
  });
  const flags = ["plan", "--revision", "topic", "--repo", repo.url, "-n", homeNamespace, "-o", "json"];
  const result = JSON.parse(await until("the role holds", async () => (await tercet(flags, { kubeconfig })).stdout));
  expect(result).toMatchObject({
    verdict: "incomplete",
    applications: [{ changes: [{ name: "db", status: "Unknown", message: expect.stringContaining("may delete it") }] }],
    warnings: [expect.stringContaining("may not read argocd-cm")],
  });
});

test("beside Argo CD, it warns that any commit reverts the drift of an automated application", async () => {
  const { repo, app, branch, plan } = await site();
  repo.commit({ "shop/a.yaml": configMap("a") });
  const status = { resources: [{ kind: "ConfigMap", name: "a", status: "OutOfSync" }] };
  await Promise.all(
    [app("shop", automated), app("manual", { path: "shop" })].map((each) => cluster.create({ ...each, status })),
  );
  branch("notes", { "README.md": "more" });
  expect((await plan("notes")).warnings).toEqual([expect.stringMatching(/shop.*any new commit sets off/)]);
});
