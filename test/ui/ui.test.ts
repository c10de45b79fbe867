// One browser and one server, from the bundle. Every page must stay free of errors and of requests to other hosts.
import { once } from "node:events";
import { createServer, request } from "node:http";
import { describe, expect, onTestFinished, test } from "vitest";
import { openPage, signIn } from "../support/browser.ts";
import { claim } from "../support/claims.ts";
import { cluster } from "../support/cluster.ts";
import { application, configMap, deployment, inNamespace, job, secret } from "../support/manifests.ts";
import { repository } from "../support/repository.ts";
import { serve } from "../support/serve.ts";
import { shows, uiSession } from "../support/ui.ts";
import { until } from "../support/until.ts";
import { manyApplications, manyNodes } from "./large.ts";

async function prepare(namespace: string) {
  await cluster.create(configMap("argocd-cm", { "accounts.reader": "login" }, { namespace }));
  await cluster.create(configMap("argocd-rbac-cm", { "policy.csv": "g, reader, role:readonly" }, { namespace }));
  const config = JSON.stringify({ bearerToken: cluster.token, tlsClientConfig: { caData: btoa(cluster.ca) } });
  const labels = { "argocd.argoproj.io/secret-type": "cluster" };
  await cluster.create(secret("second", { name: "second", server: cluster.server, config }, { namespace, labels }));
}
const session = await uiSession(prepare, { permissions: ["clipboard-read", "clipboard-write"] });
const { namespace, deploy, synced, url, token, password, admin, allowRefusals } = session;
const { browser, page, dialog, button, pathOf } = session;

const tab = (name: string) => page.getByRole("navigation").getByRole("link", { name }).click();
const [state, why] = [page.getByRole("status", { name: "State" }), page.getByRole("region", { name: "Why" })];
const lane = (name: string) => page.getByRole("listitem", { name });
const annotated = (key: string, value: string) => ({ annotations: { [`argocd.argoproj.io/${key}`]: value } });

const MARKUP = '<img src="/x" onerror="document.title=1">';
const links = [
  { name: "Runbook", value: `${url}/runbook` },
  { name: "Script", value: "javascript:document.title=1" },
];
const drifted = await synced({ "all.yaml": [deployment("web"), configMap("notes")] }, { info: links });
await cluster.kubectl(["-n", drifted.name, "set", "image", "deployment/web", "main=web:hotfix"]);
await cluster.kubectl(["-n", drifted.name, "label", "configmap", "notes", "team=blue"]);
await cluster.patch(inNamespace(drifted.name, configMap("notes")), { data: { markup: MARKUP } });
await drifted.reaches("has drifted", ({ sync, health }) => sync.status === "OutOfSync" && health.status === "Healthy");

test("a link leads through the sign-in to its page, and signing out ends the session", async () => {
  await page.context().clearCookies();
  await page.route("**/v1/login", (route) => route.fulfill({ json: { password: true, singleSignOn: "Example" } }), {
    times: 1,
  });
  await page.goto(pathOf(drifted, "/diff"));
  const signOn = new URL(await page.getByRole("link", { name: "Sign in with Example" }).getAttribute("href"), url);
  expect([signOn.pathname, signOn.searchParams.get("return_url")]).toEqual(["/auth/login", pathOf(drifted, "/diff")]);
  await signIn(page, "admin", "wrong");
  await shows(page.getByRole("alert"), "Invalid username or password");
  await signIn(page, "admin", password);
  await page.getByRole("region", { name: `Deployment ${drifted.name}/web` }).waitFor();
  expect(await page.evaluate("document.cookie + JSON.stringify(localStorage)")).toBe("{}");

  await button("Switch between light and dark").click();
  await button("Sign out").click();
  await page.getByLabel("Password").waitFor();
  expect(await page.evaluate("getComputedStyle(document.body).colorScheme")).toBe("dark");
  // The wrong password, and whatever was on its way when the session ended.
  allowRefusals(401);
});

test("drift is explained on the first screen, and in three columns with its ignore rule", async () => {
  await page.goto(`/applications?search=${drifted.name}`);
  await page.getByRole("link", { name: /Deployment web differs from Git/ }).click();
  await shows(why.getByRole("heading"), /Deployment web: kubectl-set set .*image/);
  expect(await why.getByRole("definition").allInnerTexts()).toEqual(
    ["web:1", "web:1", "web:hotfix"].map((text) => `${text}\n`),
  );
  for (const part of [why.getByRole("definition").last(), button("Review and sync…", why)]) {
    const { y, height } = await part.boundingBox();
    expect(y + height).toBeLessThan(page.viewportSize().height);
  }
  expect(await page.getByRole("link", { name: "/runbook" }).getAttribute("href")).toBe(`${url}/runbook`);
  expect(await page.getByText("javascript:").evaluate((element) => element.closest("a"))).toBeNull();

  await tab("Diff");
  const field = page.getByRole("group", { name: "containers[main].image" }).first();
  await shows(field, /drifted.*by kubectl-set.*It was changed in the cluster.*Sets it back to Git's value/s);
  await button("Ignore this field…", field).click();
  await button("Copy", dialog).click();
  await button("Copied", dialog).waitFor();
  expect(await page.evaluate("navigator.clipboard.readText()")).toMatch(
    /^ignoreDifferences:\n.*kind: Deployment.*image/s,
  );
  await button("Cancel").click();

  const foreign = page.getByRole("group", { name: "data.markup" });
  expect(await foreign.count()).toBe(0);
  await page.getByLabel("foreign").check();
  await shows(foreign, MARKUP);
  expect(await page.locator("main img").count()).toBe(0);

  await button("YAML").click();
  await shows(page.getByRole("deletion"), "image: web:hotfix");
  expect(await page.getByRole("insertion").allInnerTexts()).toEqual([expect.stringContaining("image: web:1")]);
});

test("a sync shows its plan, is followed wave by wave, and is rolled back", async () => {
  const settings = (version: string) => configMap("settings", { version }, annotated("sync-wave", "1"));
  const app = await synced({ "settings.yaml": settings("one"), "old.yaml": configMap("old") });
  const version = async () => (await app.live(settings(""))).data.version;
  await page.goto(pathOf(app));
  await shows(why, "It is Synced and Healthy.");

  app.repo.commit({
    "settings.yaml": settings("two"),
    "old.yaml": null,
    "web.yaml": deployment("web", { simulate: "wait" }),
  });
  await button("Refresh").click();
  await shows(state, "OutOfSync");
  await button("Sync…").click();
  await shows(dialog, /keep.*ConfigMap \S+\/old/);
  await dialog.getByLabel("Prune").check();
  await shows(dialog.getByRole("alert"), /1 object will be deleted from the cluster: ConfigMap \S+\/old/);
  await button("Sync and prune 1").click();

  await shows(lane("Sync wave 0"), /Deployment \S+\/web.*waiting: /);
  await shows(lane("Sync wave 1"), /0\/2.*to update.*\/old.*to prune/);
  expect(await version()).toBe("one");
  expect(await app.live(configMap("old"))).toBeDefined();
  const pod = await until("web has a pod", async () => (await cluster.list("v1", "Pod", app.name))[0]);
  await cluster.patch(
    { ...pod, apiVersion: "v1", kind: "Pod" },
    { metadata: { annotations: { "tercet.dev/simulate": null } } },
  );
  await page.getByRole("heading", { name: "Succeeded" }).waitFor();
  await shows(lane("Sync wave 1"), /2\/2.*updated.*pruned/);
  expect(await version()).toBe("two");
  expect(await app.live(configMap("old"))).toBeUndefined();

  await tab("History");
  await button("Roll back…").click();
  await shows(dialog, "Add the manifests");
  await button("Roll back", dialog).click();
  await app.reaches("is rolled back", ({ history }) => history.length === 3);
  await shows(state, "OutOfSync");
  expect(await version()).toBe("one");
});

test("a sync does not start on a plan that has changed, and a selective one writes only its objects", async () => {
  const app = await deploy({ "all.yaml": [configMap("a"), configMap("b")] });
  await app.reaches("is compared", ({ sync }) => sync);
  // The stream ends at once, and each time that it opens again the page renews its replies, but not the plan.
  const stream = /\/stream\//;
  await page.route(stream, (route) => route.fulfill({ body: "" }));
  await page.goto(pathOf(app));
  await button("Sync…").click();
  await dialog.getByLabel("Only selected objects").check();
  await dialog.getByLabel(`${app.name}/b`).waitFor();
  expect(await button("Sync 0 objects").isDisabled()).toBe(true);
  await dialog.getByLabel(`${app.name}/b`).check();

  app.repo.commit({ "c.yaml": configMap("c") });
  for (let opened = 0; opened < 3; opened++) await page.waitForResponse(stream);
  await page.unrouteAll({ behavior: "ignoreErrors" });
  await button("Sync 1 object").click();
  await shows(dialog, /\/c.*The plan has changed/);
  expect((await app.read()).status.operationState).toBeUndefined();
  await dialog.getByLabel("I have read the new plan").check();
  await button("Sync 1 object").click();
  await page.getByRole("heading", { name: "Succeeded" }).waitFor();
  const names = (await cluster.list("v1", "ConfigMap", app.name)).map(({ metadata }) => metadata.name);
  expect(names.filter((name) => name.length === 1)).toEqual(["b"]);
});

test("a failed hook shows its log, the attempt and the countdown, and the retries can be ended", async () => {
  const podAnnotations = { "tercet.dev/simulate-log": `no such column ${MARKUP}` };
  const hook = job("migrate", { simulate: "fail", podAnnotations }, annotated("hook", "PreSync"));
  const retry = { limit: 1, backoff: { duration: "1h", maxDuration: "1h" } };
  const app = await deploy({ "all.yaml": [hook, configMap("settings")] }, { syncPolicy: { automated: {}, retry } });
  await app.reaches("has failed once", ({ operationState }) => operationState?.retryCount);
  await page.goto(pathOf(app));
  await shows(why, /The sync failed, and will be retried.*Next step.*migrate failed.*no such column/s);

  await tab("Timeline");
  await shows(page.getByRole("timer"), /The next starts in (?:1h|5\dm)/);
  await shows(lane("PreSync wave 0").getByRole("log"), `no such column ${MARKUP}`);
  await shows(lane("Sync wave 0").last(), "to create");
  await shows(page.getByRole("region", { name: "Failed attempts" }), /Attempt 1.*migrate/s);
  await button("Terminate…").click();
  await button("Terminate", dialog).click();
  await shows(state, "Last sync failed");
});

test("the tree leads by keyboard to a pod's manifest and log, and an action reaches the cluster", async () => {
  await page.goto(pathOf(drifted, "/resources?search=Pod"));
  await shows(page.getByRole("treeitem"), /Deployment.*web.*Healthy.*OutOfSync/);
  for (const key of ["End", "Enter"]) await page.getByRole("tree").press(key);
  const panel = page.getByRole("complementary");
  await shows(panel, /kind: Pod.*image: web:/s);
  await button("Logs", panel).click();
  await shows(panel.getByRole("log"), /simulated/i);

  await page.getByRole("treeitem").first().click();
  await button("Events", panel).click();
  await shows(panel, "ScalingReplicaSet");
  await button("Pause…", panel).click();
  await button("Pause", dialog).click();
  await button("Resume…", panel).click();
  expect((await drifted.live(deployment("web"))).spec.paused).toBe(true);
  await button("Resume", dialog).click();
  await button("Pause…", panel).waitFor();
});

test("a prune that needs confirming waits for it, and names a child's objects", async () => {
  const name = await cluster.namespace("child");
  const inner = inNamespace(name, configMap("inner"));
  const child = application(
    name,
    { repoURL: repository({ "a.yaml": inner }).url, namespace: name, syncPolicy: { automated: {} } },
    { namespace, finalizers: ["resources-finalizer.argocd.argoproj.io"] },
  );
  const app = await synced({
    "a.yaml": configMap("a"),
    "b.yaml": [configMap("b", {}, annotated("sync-options", "Prune=confirm")), child],
  });
  await until("the child is synced", async () => (await cluster.get(child)).status.history.length);
  app.repo.commit({ "b.yaml": null });
  await admin.ok("POST", `/api/v1/applications/${app.name}/sync`, { prune: true });
  await page.goto(pathOf(app));
  await button("Confirm…", why).click();
  await shows(dialog, `${app.name}/b`);
  await shows(dialog, `ConfigMap ${name}/inner (of ${name})`);
  await button("Confirm and delete").click();
  await shows(why, "It is Synced and Healthy.");
  expect(await app.live(configMap("b"))).toBeUndefined();
});

test("a prune that automation holds is offered for confirmation, with its reason", async () => {
  const files = { "a.yaml": configMap("a"), "data.yaml": claim("data") };
  const app = await deploy(files, { syncPolicy: { automated: { prune: true } } });
  await app.synced();
  await until("it is Bound", async () => (await app.live(claim("data"))).status.phase === "Bound");
  await app.push({ "data.yaml": null });
  await app.condition("PruneConfirmationWarning");
  await page.goto(pathOf(app));
  await button("Sync…").click();
  await dialog.getByLabel("Prune").check();
  await shows(dialog.getByRole("alert"), /1 object will be deleted.*data: it is Bound, and may hold data/);
  await button("Cancel").click();
  await button("Confirm…", why).click();
  await shows(dialog, /\/data \(it is Bound, and may hold data\).*1 object will be deleted/s);
  await button("Confirm and delete").click();
  await shows(why, "It is Synced and Healthy.");
  expect(await app.live(claim("data"))).toBeUndefined();
});

test("the dialogs say what is spared, left out or in doubt, and a selection that prunes says so", async () => {
  const kept = configMap("kept", {}, { annotations: { "helm.sh/resource-policy": "keep" } });
  const hook = job("farewell", {}, annotated("hook", "PostDelete"));
  const app = await synced({ "a.yaml": [configMap("a"), hook], "kept.yaml": kept });
  const owner = await synced({ "b.yaml": configMap("b") }, { namespace: app.name });
  await cluster.kubectl(["-n", app.name, "create", "configmap", "labelled", "--from-literal=a=1"]);
  const label = `app.kubernetes.io/instance=${app.name}`;
  await cluster.kubectl(["-n", app.name, "label", "configmap", "labelled", label, "--field-manager=argocd-controller"]);
  await page.goto(pathOf(app));
  await button("Delete…").click();
  await shows(dialog, /1 object will be deleted: ConfigMap \S+\/a/);
  await shows(dialog, /1 object will be kept: ConfigMap \S+\/kept: it has helm.sh\/resource-policy: keep/);
  await shows(dialog, /once that is confirmed: ConfigMap \S+\/labelled: only the label/);
  await shows(dialog, /1 hook will run: PostDelete: Job \S+\/farewell/);
  await button("Cancel").click();

  await app.push({ "kept.yaml": null, "b.yaml": configMap("b") });
  await app.condition("SharedResourceWarning");
  await tab("Diff");
  await shows(page.getByRole("region", { name: `ConfigMap ${app.name}/b` }), "is another application's");
  await button("Sync…").click();
  await dialog.getByLabel("Prune").check();
  await shows(dialog, new RegExp(`leaves out 1 object: ConfigMap \\S+/b: .* the application ${owner.name} has it`));
  await shows(dialog, /\/kept not pruned: it has helm.sh/);
  await shows(dialog, /\/labelled not pruned unless it is selected: only the label/);
  await dialog.getByLabel("Only selected objects").check();
  await dialog.getByLabel(`${app.name}/labelled`).check();
  await shows(dialog.getByRole("alert"), /1 object will be deleted.*labelled: only the label/);
  await button("Sync and prune 1").click();
  await until("it is pruned", async () => !(await app.live(configMap("labelled"))));
});

test("an application whose deletion cannot be previewed can still be deleted", async () => {
  const app = await deploy({ "a.yaml": configMap("a") }, { destination: { name: "absent" } });
  await app.condition("InvalidSpecError");
  await page.goto(pathOf(app));
  await button("Delete…").click();
  await shows(dialog.getByRole("alert"), /Could not load the list of what goes.*absent/s);
  await shows(dialog, "deleted without this list");
  await dialog.getByLabel(`Type ${app.name}`).fill(app.name);
  await button("Delete it and its objects").click();
  await page.getByRole("heading", { name: `${app.name} is gone` }).waitFor();
  allowRefusals(400, 403);
});

test("an application is created, checked as it is typed, edited and deleted", async () => {
  const name = await cluster.namespace("typed");
  await page.goto("/");
  await page.getByRole("link", { name: "New application" }).click();
  const typed = { Name: name, "Repository URL": repository({ "a.yaml": configMap("a") }).url, Namespace: name };
  for (const [label, value] of Object.entries(typed)) await page.getByLabel(label, { exact: true }).fill(value);
  const yaml = page.getByLabel("YAML");
  const text = await yaml.inputValue();
  await yaml.fill(text.replace("destination:", "destinaton:"));
  await shows(page.getByRole("status"), /Line \d+.*destinat/);
  expect(await button("Create").isDisabled()).toBe(true);
  await yaml.fill(text);
  await button("Create").click();
  await shows(state, "OutOfSync");

  await page.getByRole("link", { name: "Edit", exact: true }).click();
  await page.getByLabel("Automated").check();
  await button("Save").click();
  await shows(why, "It is Synced and Healthy.");

  await button("Delete…").click();
  expect(await button("Delete it and its objects").isDisabled()).toBe(true);
  await dialog.getByLabel(`Type ${name}`).fill(name);
  await button("Delete it and its objects").click();
  await page.getByRole("heading", { name: `${name} is gone` }).waitFor();
  expect(await cluster.get(inNamespace(name, configMap("a")))).toBeUndefined();
  // What was being fetched just then is refused.
  allowRefusals(400, 403);
});

test("a repository is tried before it is connected, and is removed", async () => {
  const { url: repo } = repository({ "a.yaml": configMap("a") });
  await page.goto("/repositories");
  await button("Connect…").click();
  await dialog.getByLabel("URL").fill(`${repo}-absent`);
  await button("Connect", dialog).click();
  await dialog.getByRole("alert").waitFor();
  await dialog.getByLabel("URL").fill(repo);
  await button("Connect", dialog).click();
  await shows(page.getByRole("row", { name: repo }), "Connected");
  await button("Remove…").click();
  await button("Remove", dialog).click();
  await page.getByText("No repositories to show").waitFor();
  allowRefusals(400);
});

test("a read-only user sees everything, and is offered no change", async () => {
  const newPassword = "a reader's password";
  await admin.ok("PUT", "/api/v1/account/password", { name: "reader", currentPassword: password, newPassword });
  await page.context().clearCookies();
  const asked = (pattern: RegExp) => page.waitForResponse(pattern).then((response) => response.json());
  await page.goto("/");
  expect(await Promise.all([asked(/can-i.*create\/default/), signIn(page, "reader", newPassword)])).toEqual([
    { value: "no" },
    undefined,
  ]);
  const link = page.getByRole("link", { name: drifted.name });
  await link.waitFor();
  expect(await page.getByText("New application").count()).toBe(0);

  await link.click();
  await page.getByRole("region", { name: "Next step" }).waitFor();
  const offers = () =>
    page
      .locator("main")
      .locator("button, a.button")
      .filter({ hasText: /…|Edit|Refresh/ })
      .allInnerTexts();
  expect(await offers()).toEqual(["Refresh"]);
  await Promise.all([
    asked(/can-i.*delete/),
    page.goto(pathOf(drifted, `/resources?node=apps/Deployment/${drifted.name}/web`)),
  ]);
  await shows(page.getByRole("complementary"), "kind: Deployment");
  expect(await offers()).toEqual(["Refresh"]);

  await page.getByRole("link", { name: "Projects" }).click();
  await shows(page.getByRole("region", { name: "default" }), "any namespace in any cluster");
  await page.getByRole("link", { name: "Repositories" }).click();
  await page.getByText("No repositories to show").waitFor();
  await page.getByRole("link", { name: "Clusters" }).click();
  await page.getByRole("row", { name: "second" }).getByRole("link", { name: "Audit" }).click();
  await page.getByText("The credentials may do more than the applications need.").waitFor();
});

test("the list follows changes, says when it is cut off, and catches up", async () => {
  await page.goto("/applications?sync=OutOfSync&search=fresh");
  await page.getByText("No application matches").waitFor();
  const fresh = () => deploy({ "a.yaml": configMap("a") }, {}, { labels: { age: "fresh" } });
  await page.getByRole("link", { name: (await fresh()).name }).waitFor();

  await page.route("**/stream/**", (route) => route.fulfill({ status: 503 }));
  await page.reload();
  await page.getByText("Disconnected.").waitFor();
  const missed = await fresh();
  await missed.reaches("is compared", ({ sync }) => sync);
  await page.unrouteAll();
  await page.getByRole("link", { name: missed.name }).waitFor();
  await page.getByText("Disconnected.").waitFor({ state: "hidden" });
  allowRefusals(503);
});

test("a read-only server says so, and offers only to refresh", async () => {
  const server = await serve(namespace, { kubeconfig: cluster.kubeconfig }, "--read-only");
  const { page: own, faults: ownFaults } = await openPage(browser, server.url);
  await own.context().addCookies([{ name: "argocd.token", value: token, url: server.url }]);
  await own.goto(pathOf(drifted));
  await shows(own.getByRole("complementary", { name: "Read-only" }), "writes nothing");
  await shows(own.getByRole("region", { name: "Why" }), "web");
  expect(await own.getByRole("group", { name: "Actions" }).locator("a, button").allInnerTexts()).toEqual(["Refresh"]);
  expect(ownFaults).toEqual([]);
  await own.context().close();
  await server.stop();
});

describe("at scale, with made-up replies", () => {
  test("the list of 10,000 draws and fetches only what is in view", async () => {
    const offsets = new Set<number>();
    await page.route(/\/tercet\/v1\/applications\?/, (route) => {
      const query = new URL(route.request().url()).searchParams;
      offsets.add(Number(query.get("offset")));
      return route.fulfill({ json: manyApplications(10_000, query) });
    });
    await page.goto("/applications");
    await page.getByRole("link", { name: "app-0 " }).waitFor();
    await page.locator(".scroller").evaluate((list) => list.scrollTo(0, list.scrollHeight));
    await page.getByRole("link", { name: "app-9999 " }).waitFor();
    expect(await page.getByRole("listitem").count()).toBeLessThan(50);
    expect([...offsets]).toEqual([0, 9800]);
  });

  test("the tree of 2,000 opens on its one failing pod, and draws only what is in view", async () => {
    await page.route(/\/resource-tree/, (route) => route.fulfill({ json: manyNodes(200, 8) }));
    await page.goto(pathOf(drifted, "/resources"));
    await page.getByText("2,000 objects").waitFor();
    await shows(page.getByRole("treeitem").nth(2), /Pod.*web-150-3.*Degraded/);
    await button("Expand all").click();
    await page.getByRole("tree").press("End");
    await shows(page.getByRole("treeitem"), "web-199-7");
    expect(await page.getByRole("treeitem").count()).toBeLessThan(50);
  });
});

test("the doctor gives a verdict, and its findings lead to their applications", async () => {
  await page.goto(`/doctor?search=${drifted.name}`);
  await shows(page.getByRole("region", { name: "Verdict" }), /to move/);
  const problems = page.getByRole("region", { name: "Wrong today" });
  await shows(problems, /Fix: /);
  await problems.getByRole("link", { name: drifted.name }).first().click();
  await why.waitFor();
});

test("a phone shows every tab whole", async () => {
  const { page: phone } = await openPage(browser, url, { viewport: { width: 390, height: 844 } });
  await phone.context().addCookies([{ name: "argocd.token", value: token, url }]);
  await phone.goto(pathOf(drifted));
  await phone.getByRole("link", { name: "History" }).waitFor();
  const hidden = await phone
    .getByRole("navigation")
    .evaluateAll((bars) => bars.map((bar) => bar.scrollWidth - bar.clientWidth));
  expect(hidden).toEqual([0, 0]);
  await phone.context().close();
});

test("assets are cached for good, the page never, and the API's paths are not the UI's", async () => {
  const index = await fetch(`${url}/applications/some.namespace/some.name`);
  expect(index.headers.get("cache-control")).toBe("no-store");
  expect(index.headers.get("content-security-policy")).toContain("script-src 'self';");
  const script = await fetch(url + /src="([^"]+)"/.exec(await index.text())[1]);
  expect([script.headers.get("cache-control"), script.headers.get("content-encoding")]).toEqual([
    "public, max-age=31536000, immutable",
    "gzip",
  ]);
  const missing = ["/assets/gone.js", "/assets/..%2F..%2Ftercet.js", "/api/v1/nothing"];
  expect(await Promise.all(missing.map(async (path) => (await fetch(url + path)).status))).toEqual([404, 404, 404]);
});

const parameters = configMap("argocd-cmd-params-cm", {}, { namespace });
await cluster.create(parameters);

test.each(["server.rootpath", "server.basehref"])("with %s, every request stays under the path", async (key) => {
  const proxy = createServer((incoming, outgoing) => {
    const { url: path, method, headers } = incoming;
    if (!path.startsWith("/tools/cd/")) return outgoing.writeHead(404).end();
    const target = url + (key === "server.basehref" ? path.slice("/tools/cd".length) : path);
    const onward = request(target, { method, headers }, (reply) =>
      reply.pipe(outgoing.writeHead(reply.statusCode, reply.headers)),
    );
    incoming.pipe(onward.on("error", () => outgoing.destroy()));
    outgoing.on("close", () => onward.destroy());
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  const base = `http://127.0.0.1:${proxy.address().port}/tools/cd`;
  const isBelow = async () => (await (await fetch(url)).text()).includes('"/tools/cd/assets/');
  await cluster.patch(parameters, { data: { [key]: "/tools/cd" } });
  const below = await openPage(browser, base);
  onTestFinished(async () => {
    await below.page.context().close();
    proxy.close().closeAllConnections();
    await cluster.patch(parameters, { data: null });
    await until("the path is gone", async () => !(await isBelow()));
  });
  await until("the path is read", isBelow);

  await below.page.goto(base + pathOf(drifted, "/diff"));
  await signIn(below.page, "admin", password);
  await below.page.getByRole("region", { name: `Deployment ${drifted.name}/web` }).waitFor();
  await below.page.getByRole("link", { name: "Projects" }).click();
  await below.page.waitForURL(`${base}/projects`);
  await button("Sign out", below.page).click();
  await below.page.waitForURL(`${base}/`);
  await below.page.getByLabel("Password").waitFor();
  // A request may have been on its way when the session ended.
  expect(below.faults.filter((fault) => !fault.includes("status of 401"))).toEqual([]);
});
