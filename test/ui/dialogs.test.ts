// What the dialogs show is what happens. Each race is decided by a Git server or a route that waits for the test.
import { expect, onTestFinished, test } from "vitest";
import { cluster } from "../support/cluster.ts";
import { gitDaemon } from "../support/git-daemon.ts";
import { application, configMap, inNamespace, job } from "../support/manifests.ts";
import { repository } from "../support/repository.ts";
import { shows, uiSession } from "../support/ui.ts";
import { until } from "../support/until.ts";

const { namespace, deploy, synced, page, admin, dialog, button, pathOf, allowRefusals } = await uiSession();

const annotated = (key: string, value: string) => ({ annotations: { [`argocd.argoproj.io/${key}`]: value } });
const hasRead = () => dialog.getByLabel("I have read the new plan").check();
const setPath = (app, path: string) => app.patch({ spec: { source: { path } } });
const idle = async (app) => {
  const { operation, status } = await app.read();
  return [operation, status.history?.length ?? 0];
};

async function hotFix(app, name: string) {
  await cluster.patch(inNamespace(app.name, configMap(name)), { data: { version: "hot" } });
  await app.reaches("has drifted", ({ resources }) =>
    resources.some((each) => each.name === name && each.status === "OutOfSync"),
  );
}

async function overSlowGit(files) {
  const app = await synced(files);
  const git = await gitDaemon(app.repo.dir);
  onTestFinished(() => git.stop());
  await app.patch({ spec: { source: { repoURL: git.url } } });
  await app.settled();
  return { app, git };
}

test("another path or a hot fix stops the sync, and a second Enter accepts nothing", async () => {
  const fixed = configMap("fixed", { version: "git" });
  const app = await synced({ "one/a.yaml": fixed, "two/a.yaml": [fixed, configMap("unseen")] }, { path: "one" });
  await page.goto(pathOf(app));
  await button("Sync…").click();
  await shows(dialog, "1 object unchanged");
  await setPath(app, "two");
  await app.reaches("is OutOfSync", ({ sync }) => sync.status === "OutOfSync");
  await button("Sync", dialog).press("Enter");
  await shows(dialog, /The plan has changed.*Now: create ConfigMap \S+\/unseen/);
  await page.keyboard.press("Enter");
  expect(await button("Sync", dialog).isDisabled()).toBe(true);

  await hotFix(app, "fixed");
  for (const key of ["Tab", "Space", "Enter"]) await page.keyboard.press(key);
  await shows(dialog, /Now: update ConfigMap \S+\/fixed: data.version/);
  expect(await idle(app)).toEqual([undefined, 1]);
  await hasRead();
  await button("Sync", dialog).click();
  await app.reaches("is synced again", ({ history }) => history.length === 2);
  expect((await app.live(fixed)).data.version).toBe("git");
});

test("a commit that lands after the click is not synced, during the check or after it", async () => {
  const { app, git } = await overSlowGit({
    "a.yaml": configMap("a"),
    "b.yaml": configMap("b"),
    "c.yaml": configMap("c"),
  });
  await page.goto(pathOf(app));
  await button("Sync…").click();
  await dialog.getByLabel("Prune").check();
  await button("Sync", dialog).click({ trial: true });
  const check = git.hold();
  await button("Sync", dialog).click();
  await check.reached;
  app.repo.commit({ "b.yaml": null });
  check.release();
  await shows(dialog, /Now: prune ConfigMap \S+\/b/);

  await page.route(/\/sync\?/, async (route) => {
    app.repo.commit({ "c.yaml": null });
    await route.continue();
  });
  allowRefusals(409);
  await hasRead();
  await button("Sync and prune 1").click();
  await shows(dialog, /Now: prune ConfigMap \S+\/c/);
  expect(await idle(app)).toEqual([undefined, 1]);
  expect(await app.live(configMap("b"))).toBeDefined();
});

test("Cancel during a slow check sends nothing, and a double click sends once", async () => {
  const { app, git } = await overSlowGit({ "a.yaml": configMap("a") });
  let sent = 0;
  await page.route(/\/sync\?/, (route) => {
    sent++;
    return route.continue();
  });
  await page.goto(pathOf(app));
  await button("Sync…").click();
  await shows(dialog, "1 object unchanged");
  const check = git.hold();
  await button("Sync", dialog).click();
  await check.reached;
  await dialog.locator("[aria-busy=true]").waitFor();
  await Promise.all([
    page.waitForEvent("requestfailed", (each) => each.url().includes("preview")),
    button("Cancel").click(),
  ]);
  check.release();

  await button("Sync…").click();
  await shows(dialog, "1 object unchanged");
  expect([sent, await idle(app)]).toEqual([0, [undefined, 1]]);
  await button("Sync", dialog).dblclick();
  await app.reaches("is synced again", ({ history }) => history.length === 2);
  expect(sent).toBe(1);
});

test("a sync that has had to wait does not start on another plan", async () => {
  const fixed = configMap("fixed", { version: "git" });
  const app = await synced({ "a.yaml": fixed });
  const dependsOn = (value: string | null) =>
    app.patch({ metadata: { annotations: { "tercet.dev/depends-on": value } } });
  await dependsOn("absent");
  const { revisions, digest } = await admin.get(`/api/tercet/v1/applications/${app.name}/plan?preview=true`);
  await admin.ok("POST", `/api/v1/applications/${app.name}/sync`, { reviewed: { revisions, digest } });
  await app.reaches("waits", ({ operationState }) => operationState?.message?.includes("absent"));
  await hotFix(app, "fixed");
  await dependsOn(null);
  const { operationState } = await app.reaches("has ended", (status) => status.operationState.finishedAt);
  expect(operationState).toMatchObject({ phase: "Error", message: expect.stringContaining("The plan has changed") });
  expect((await app.live(fixed)).data.version).toBe("hot");
});

test("the plan says what will fail or be replaced, and after the failure History leads back", async () => {
  const frozen = (name: string, version: string, meta = {}) => ({
    ...configMap(name, { version }, meta),
    immutable: true,
  });
  const files = (version: string) => ({
    "a.yaml": [frozen("stuck", version), frozen("forced", version, annotated("sync-options", "Force=true"))],
  });
  const app = await synced(files("one"));
  app.repo.commit(files("two"));
  await page.goto(pathOf(app));
  await button("Sync…").click();
  await shows(dialog.getByRole("alert"), /The sync will fail: ConfigMap \S+\/stuck: .*immutable/);
  await shows(dialog.getByRole("alert"), /1 object will be deleted and created again: ConfigMap \S+\/forced$/);
  await button("Sync", dialog).click();
  await shows(page.getByRole("status", { name: "State" }), "Last sync failed");
  await page.getByRole("link", { name: "History" }).click();
  await button("Roll back…").click();
  await button("Roll back", dialog).click();
  const { history } = await app.reaches("is rolled back", (status) => status.history.length === 2);
  expect(history[1].revision).toBe(history[0].revision);
});

test("a rollback names the old path and what it prunes, also under automated sync", async () => {
  const files = { "one/a.yaml": configMap("a"), "two/a.yaml": [configMap("a"), configMap("later")] };
  const app = await deploy(files, { path: "one", syncPolicy: { automated: {} } });
  await app.reaches("is synced", ({ history }) => history?.length === 1);
  await setPath(app, "two");
  await app.reaches("is synced again", ({ history }) => history.length === 2);
  await page.goto(pathOf(app, "/history"));
  await button("Roll back…").click();
  await shows(dialog, 'path: "two" → "one"');
  await dialog.getByLabel("Prune").check();
  await shows(dialog.getByRole("alert"), /1 object will be deleted from the cluster: ConfigMap \S+\/later/);
  await button("Roll back and prune 1").click();
  await until("it is pruned", async () => !(await app.live(configMap("later"))));
});

test("a deletion lists a child's objects and hooks, and stops when there is more", async () => {
  const name = await cluster.namespace("child");
  const kept = configMap("kept", {}, annotated("sync-options", "Delete=false"));
  const repo = repository({ "a.yaml": [configMap("inner"), kept, job("bye", {}, annotated("hook", "PreDelete"))] });
  const spec = { repoURL: repo.url, namespace: name, syncPolicy: { automated: {} } };
  const child = application(name, spec, { namespace, finalizers: ["resources-finalizer.argocd.argoproj.io"] });
  const parent = await synced(
    { "child.yaml": child },
    { destination: { server: "https://kubernetes.default.svc", namespace } },
  );
  const has = (count: number) =>
    until("the child is synced", async () => {
      const { status, operation } = await cluster.get(child);
      return status?.history?.length === count && status.sync.status === "Synced" && !operation;
    });
  await has(1);
  await page.goto(pathOf(parent));
  await button("Delete…").click();
  await shows(
    dialog,
    new RegExp(`2 objects will be deleted: Application .*ConfigMap ${name}/inner \\(of ${name}\\)`, "s"),
  );
  await shows(dialog, /1 object will be kept: ConfigMap \S+\/kept/);
  await shows(dialog, /1 hook will run: PreDelete: Job \S+\/bye/);

  await page.route(/digest=/, async (route) => {
    repo.commit({ "b.yaml": configMap("more") });
    await admin.get(`/api/v1/applications/${name}?refresh=normal`);
    await has(2);
    await route.continue();
  });
  allowRefusals(409);
  await dialog.getByLabel(`Type ${parent.name}`).fill(parent.name);
  await button("Delete it and its objects").click();
  await shows(dialog, /Now: delete ConfigMap \S+\/more/);
  expect((await parent.read()).metadata.deletionTimestamp).toBeUndefined();
});

test("a stuck deletion can be given up, also where another controller holds it", async () => {
  const held = configMap("held", {}, { finalizers: ["example.com/never"] });
  const finalizers = ["resources-finalizer.argocd.argoproj.io", "example.com/gone"];
  const app = await synced({ "a.yaml": held }, {}, { finalizers });
  await admin.ok("DELETE", `/api/v1/applications/${app.name}`);
  await app.condition("DeletionWarning");
  allowRefusals(400, 403, 404);
  await page.goto(pathOf(app));
  await button("Give up…").click();
  await shows(dialog, /held.*hold it too: example.com\/gone/s);
  await button("Remove only the Application").click();
  await until("ours is off", async () => (await app.read()).metadata.finalizers.length === 1);
  await dialog.waitFor({ state: "hidden" });

  await page.reload();
  await button("Give up…").click();
  await dialog.getByLabel("Remove those finalizers").check();
  await button("Remove only the Application").click();
  await page.getByRole("heading", { name: `${app.name} is gone` }).waitFor();
  expect(await app.live(held)).toBeDefined();
});
