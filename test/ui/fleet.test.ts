// Work on many applications at once, the list, and an object's panel.
import type { Route } from "playwright-core";
import { describe, expect, onTestFinished, test } from "vitest";
import { cluster } from "../support/cluster.ts";
import { configMap, deployment, inNamespace, job, secret, service } from "../support/manifests.ts";
import { shows, uiSession } from "../support/ui.ts";
import { until } from "../support/until.ts";
import { manyApplications } from "./large.ts";

const ACTIONS = `discovery.lua: |
  return {stamp = {displayName = "Stamp a note", params = {{name = "note"}}}}
definitions:
  - name: stamp
    action.lua: |
      obj.data.note = actionParams["note"]
      return obj
`;
const SCRIPTS = {
  "resource.customizations.actions.ConfigMap": ACTIONS,
  "resource.customizations.actions.Service": "discovery.lua: return obj.absent.field",
};
const { page, dialog, admin, button, deploy, synced, pathOf, allowRefusals } = await uiSession((namespace) =>
  cluster.create(configMap("argocd-cm", SCRIPTS, { namespace })),
);
const LIST = /\/tercet\/v1\/applications\?/;
const row = (name: string) =>
  page.getByRole("listitem").filter({ has: page.getByLabel(`Select ${name}`, { exact: true }) });
const result = (app: { name: string }) => dialog.getByRole("group", { name: app.name, exact: true });

/** Keeps requests from the server until `release`. */
async function held(url: RegExp) {
  const routes: Route[] = [];
  await page.route(url, (route) => routes.push(route));
  return { routes, release: () => Promise.all(routes.map((route) => route.continue())) };
}

test("many are frozen, refreshed and synced, each by the plan that was shown", async () => {
  const meta = { labels: { team: "fleet" } };
  const files = { "a.yaml": configMap("a"), "old.yaml": configMap("old") };
  const [plain, moved, frozen, broken] = await Promise.all([
    synced(files, {}, meta),
    synced(files, {}, meta),
    deploy(files, {}, meta),
    deploy(files, { path: "nowhere" }, meta),
  ]);
  for (const app of [plain, moved]) app.repo.commit({ "old.yaml": null, "b.yaml": configMap("b") });
  await broken.condition("ComparisonError");

  await page.goto("/applications?search=team=fleet");
  await page.getByLabel(`Select ${frozen.name}`).press("Space");
  await button("Sync…").waitFor();
  await page.keyboard.press("Enter");
  await page.locator("button:focus", { hasText: "Sync…" }).waitFor();
  await button("Freeze…").press("Enter");
  await dialog.getByLabel("Reason").fill("incident 12");
  await dialog.getByLabel("Ends").selectOption("2h");
  await dialog.getByLabel("Reason").press("Enter");
  await dialog.waitFor({ state: "detached" });
  await row(frozen.name)
    .getByTitle(/Frozen by admin until .*: incident 12/)
    .first()
    .waitFor();

  await button("Select all 4").click();
  await page.getByText("4 selected").waitFor();
  await button("Refresh…").click();
  await button("Refresh", dialog).click();
  await shows(dialog.getByRole("status"), "3 of 4 done, 1 failed");
  await shows(result(plain), "OutOfSync");
  await shows(result(broken), /Failed.*nowhere/);
  await button("Close", dialog).click();

  allowRefusals(400, 409, 500);
  await button("Sync…").click();
  await dialog.getByLabel("Prune").check();
  await shows(dialog.getByRole("alert"), new RegExp(`2 objects will be deleted.*/old \\(of ${plain.name}\\)`, "s"));
  await shows(dialog, `${frozen.name}: It is frozen: incident 12`);
  await shows(dialog, "In 2 applications: 2 to create, 2 to prune");
  await dialog.locator("summary", { hasText: plain.name }).press("Enter");
  await shows(dialog.locator("details"), /create.*ConfigMap \S+\/b/);
  await cluster.patch(inNamespace(moved.name, configMap("a")), { data: { key: "hot fix" } });
  await moved.reaches(
    "has drifted",
    ({ resources }) => resources.find(({ name }) => name === "a").status === "OutOfSync",
  );
  await button("Sync 2 and prune 2 objects").dblclick();
  await shows(dialog.getByRole("status"), "1 of 4 done, 1 failed, 2 left out");
  await shows(result(moved), /plan has changed/);
  const hasOld = async (app) => Boolean(await app.live(configMap("old")));
  expect(await Promise.all([plain, moved, frozen].map(hasOld))).toEqual([false, true, false]);
  expect((await moved.live(configMap("a"))).data.key).toBe("hot fix");
  await page.keyboard.press("Escape");

  await button("Unfreeze…").click();
  await button("Unfreeze", dialog).click();
  await shows(dialog.getByRole("status"), "4 of 4 done");
  expect((await frozen.read()).metadata.annotations?.["tercet.dev/freeze"]).toBeUndefined();
  await button("Close", dialog).click();

  await page.getByRole("searchbox").fill("team=fleet not exist");
  await button("Select all 1").waitFor();
  await row(broken.name).waitFor();
});

test("a bad filter in the address keeps the filter bar", async () => {
  allowRefusals(400);
  await page.goto("/applications?health=Sick&search=shop");
  await shows(page.getByRole("alert"), /bad filter.*health/s);
  expect(await page.getByRole("searchbox").inputValue()).toBe("shop");
  await page.getByRole("link", { name: "Clear filters" }).click();
  await page.getByRole("alert").waitFor({ state: "detached" });
});

describe("with made-up replies for 10,000", () => {
  const answer = (route: Route) =>
    route.fulfill({ json: manyApplications(10_000, new URL(route.request().url()).searchParams) });

  test("the first rows wait for no count, Back keeps the place on a phone, and Stop sends no more", async () => {
    await page.setViewportSize({ width: 390, height: 720 });
    onTestFinished(() => page.setViewportSize({ width: 1280, height: 720 }));
    const counting: Route[] = [];
    await page.route(LIST, (route) =>
      /counts=false/.test(route.request().url()) ? answer(route) : counting.push(route),
    );
    await page.goto("/applications");
    await row("app-0").waitFor();
    await until("the counts are asked for", () => counting.length);
    await page.route(LIST, answer);
    await Promise.all(counting.map(answer));
    await button("Select all 10,000").waitFor();

    await page.locator(".scroller").evaluate((list) => list.scrollTo(0, 82 * 5000));
    const link = row("app-5002").getByRole("link");
    await link.waitFor();
    const place = await link.boundingBox();
    await page.getByRole("link", { name: "Projects" }).click();
    await link.waitFor({ state: "detached" });
    await page.goBack();
    await until("the row is back in its place", async () => (await link.boundingBox())?.y === place.y);

    const freezes = await held(/\/freeze/);
    await button("Select all 10,000").click();
    await button("Freeze…").click();
    await dialog.getByLabel("Reason").fill("year end");
    await dialog.getByLabel("Reason").press("Enter");
    await until("four are on their way", () => freezes.routes.length === 4);
    await page.keyboard.press("Enter");
    await button("Stop").click();
    await shows(dialog.getByRole("status"), "0 of 10,000 done, 9,996 left out");
    await Promise.all(freezes.routes.map((route) => route.fulfill({ json: {} })));
    await shows(dialog.getByRole("status"), "4 of 10,000 done, 9,996 left out");
    expect(freezes.routes.length).toBe(4);
  });
});

const panel = page.getByRole("complementary");
const open = (app: { name: string }, group: string, kind: string, name: string) =>
  page.goto(pathOf(app, `/resources?node=${group}/${kind}/${app.name}/${name}`));

test("actions show the present count, a refusal and their progress, and events their series", async () => {
  const app = await synced({ "all.yaml": [deployment("web", { replicas: 2 }), configMap("notes"), service("web")] });
  const web = inNamespace(app.name, deployment("web"));
  await cluster.patch(web, { spec: { paused: true } });
  const { uid } = (await cluster.get(web)).metadata;
  const time = "2026-01-01T00:00:00.000000Z";
  await cluster.create({
    apiVersion: "events.k8s.io/v1",
    kind: "Event",
    metadata: { name: "again", namespace: app.name },
    regarding: { kind: "Deployment", namespace: app.name, name: "web", uid },
    type: "Warning",
    reason: "Again",
    action: "Test",
    reportingController: "test",
    reportingInstance: "test",
    eventTime: time,
    series: { count: 17, lastObservedTime: "2099-01-01T00:00:00.000000Z" },
  });

  await open(app, "apps", "Deployment", "web");
  await button("Events", panel).click();
  await shows(panel, /Again.*17 times/);
  allowRefusals(400);
  await button("Restart…").click();
  await button("Restart").click();
  await shows(dialog.getByRole("alert"), "A paused Deployment does not restart");
  await button("Cancel").click();
  await button("Scale…").click();
  await shows(dialog, "It is set to 2 replicas now.");
  expect(await dialog.getByLabel("Replicas").inputValue()).toBe("2");

  await open(app, "", "Service", "web");
  await shows(panel.getByRole("alert"), "The discovery.lua for Service in argocd-cm failed");

  await open(app, "", "ConfigMap", "notes");
  const runs = await held(/actions\/v2/);
  await button("Stamp a note…").click();
  await dialog.getByLabel("Note", { exact: true }).fill("checked");
  await button("Stamp a note").dblclick();
  await page.keyboard.press("Enter");
  await dialog.locator("[aria-busy=true]").waitFor();
  await until("it is sent", () => runs.routes.length);
  for (const key of ["Escape", "Escape"]) await page.keyboard.press(key);
  expect(await dialog.isVisible()).toBe(true);
  await runs.release();
  await dialog.waitFor({ state: "detached" });
  expect([runs.routes.length, (await app.live(configMap("notes"))).data.note]).toEqual([1, "checked"]);
});

test("a log opens with its newest line in view, and a Secret's masks keep their numbers", async () => {
  const app = await synced({ "web.yaml": deployment("web"), "key.yaml": secret("key", { word: "first-word" }) });
  await app.reaches("is Healthy", ({ health }) => health.status === "Healthy");
  const lines = Array.from({ length: 200 }, (_, index) => JSON.stringify({ result: { content: `line ${index}` } }));
  await page.route(/\/logs\?/, (route) => route.fulfill({ body: `${lines.join("\n")}\n` }));
  for (const width of [390, 1280]) {
    await page.setViewportSize({ width, height: 720 });
    await open(app, "apps", "Deployment", "web");
    await button("Logs", panel).click();
    const endIsInView = () =>
      page.getByRole("log").evaluate((log) => {
        const { left, bottom } = log.getBoundingClientRect();
        const isAtEnd = log.scrollHeight - log.scrollTop - log.clientHeight < 2;
        return isAtEnd && log.ownerDocument.elementFromPoint(left + 20, bottom - 8) === log;
      });
    await until(`the newest line is in view at ${width}`, endIsInView);
  }

  await app.synced();
  await app.push({ "key.yaml": secret("key", { word: "second-word" }) });
  await app.reaches("is OutOfSync", ({ sync }) => sync.status === "OutOfSync");
  await page.goto(pathOf(app, "/diff"));
  await shows(page.getByRole("group", { name: "data.word" }), /<hidden 1>.*<hidden 2>/s);
  await button("YAML").click();
  await shows(page.getByRole("insertion"), "word: <hidden 1>");
  await shows(page.getByRole("deletion"), "word: <hidden 2>");
  await open(app, "", "Secret", "key");
  await shows(panel, "word: <hidden>");
});

test("a deleted hook's log says so, and a terminated sync counts only the attempts that ran", async () => {
  const annotations = {
    "argocd.argoproj.io/hook": "PreSync",
    "argocd.argoproj.io/hook-delete-policy": "HookSucceeded",
  };
  const hooked = await synced({ "all.yaml": [job("migrate", {}, { annotations }), configMap("notes")] });
  const logs = `/api/v1/applications/${hooked.name}/logs?kind=Job&resourceName=migrate`;
  await until("the hook is gone", async () => (await admin.call("GET", logs)).status === 400);
  allowRefusals(400);
  await page.goto(pathOf(hooked, "/sync"));
  await button("Log").click();
  await page.getByText("The hook Job migrate has been deleted, and its log with it.").waitFor();

  const failing = await deploy({ "bad.yaml": configMap("bad", { "not a key": "value" }) });
  await failing.patch({
    operation: { sync: {}, retry: { limit: 5, backoff: { duration: "1s", factor: 3600, maxDuration: "1h" } } },
  });
  await page.goto(pathOf(failing, "/sync"));
  await page.getByText("Attempt 2 failed.").waitFor();
  await admin.ok("DELETE", `/api/v1/applications/${failing.name}/operation`);
  await shows(page.getByRole("region", { name: "Sync", exact: true }).locator("header"), /Failed.*attempt 2/);
});
