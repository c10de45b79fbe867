// Projects, accounts and repositories in the browser. One browser and one server.

import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { Locator } from "playwright-core";
import { create } from "tar";
import { beforeEach, expect, test } from "vitest";
import { listen } from "../git/support.ts";
import { chart } from "../render/support.ts";
import { apiClient } from "../support/api.ts";
import { signIn } from "../support/browser.ts";
import { cluster } from "../support/cluster.ts";
import { configMap, secret } from "../support/manifests.ts";
import { repository } from "../support/repository.ts";
import { scratch } from "../support/scratch.ts";
import { shows, uiSession } from "../support/ui.ts";
import { until } from "../support/until.ts";

const { namespace, deploy, url, page, password, admin, dialog, button, allowRefusals } = await uiSession((home) =>
  cluster.create(configMap("argocd-cm", { "accounts.ada": "login, apiKey" }, { namespace: home })),
);
beforeEach(() => void allowRefusals(400, 401, 404, 409));

const field = (name: string, within: Pick<Locator, "getByLabel"> = dialog) => within.getByLabel(name, { exact: true });
const region = (name: string) => page.getByRole("region", { name, exact: true });
async function fill(values: Record<string, string>) {
  for (const [name, value] of Object.entries(values)) await field(name).fill(value);
}
async function submit(verb: string) {
  await button(verb, dialog).click();
  await dialog.waitFor({ state: "detached" });
}
async function refused(verb: string) {
  await button(verb, dialog).click();
  return dialog.getByRole("alert").innerText();
}
const whoIs = async (bearer: string) =>
  (await apiClient(url, bearer).call("GET", "/api/v1/session/userinfo")).body.username;

/** Serves a folder under each password that `accepted` has for the first step of the path. Git can fetch from that. */
const accepted: Record<string, string> = {};
const folders: Record<string, string> = {};
const port = await listen(
  createServer(({ url: path, headers }, response) => {
    const [, name, file] = /^\/([^/]+)\/([^?]*)/.exec(path) ?? [];
    if (headers.authorization !== `Basic ${btoa(`ci:${accepted[name]}`)}`)
      return void response.writeHead(401, { "www-authenticate": 'Basic realm="test"' }).end();
    readFile(`${folders[name]}/${file}`).then(
      (content) => response.end(content),
      () => response.writeHead(404).end(),
    );
  }),
);
function served(name: string, folder: string) {
  [accepted[name], folders[name]] = ["first", folder];
  return `http://127.0.0.1:${port}/${name}`;
}
function servedGit(name: string, repo: ReturnType<typeof repository>) {
  repo.git("update-server-info");
  return served(name, `${repo.dir}/.git`);
}

test("a project is made and edited, and a colleague's change is neither lost nor replaced unseen", async () => {
  const manifest = { apiVersion: "argoproj.io/v1alpha1", kind: "AppProject", metadata: { name: "shop", namespace } };
  await page.goto("/projects");
  await button("New project…").click();
  await fill({ Name: "default", Description: "The shop", Repositories: "https://example.com/*" });
  expect(await refused("Create")).toMatch(/^(?!.*upsert).*different for default/);
  await button("Add", dialog.getByRole("group", { name: "Destinations" })).press("Enter");
  await page.keyboard.type("*");
  await fill({ Name: "shop", "Namespace 1": "shop-*" });
  await submit("Create");
  await shows(region("Limits"), "shop-* in any cluster");

  await button("Edit the limits").click();
  await fill({ Description: "Mine", "Applications may lie in": "team" });
  const theirs = { description: "Theirs", sourceRepos: ["*"], orphanedResources: { warn: true } };
  const { metadata } = await cluster.patch(manifest, { metadata: { labels: { team: "blue" } }, spec: theirs });
  await until("the server knows", async () => (await admin.get("/api/v1/projects/shop")).spec.description === "Theirs");
  await button("Save", dialog).click();
  await shows(dialog.locator("footer"), "Description: Theirs");
  expect((await cluster.get(manifest)).metadata.resourceVersion).toBe(metadata.resourceVersion);
  await field("Replace that with mine").check();
  await submit("Save");
  expect(await cluster.get(manifest)).toMatchObject({
    metadata: { labels: { team: "blue" } },
    spec: {
      ...theirs,
      description: "Mine",
      sourceNamespaces: ["team"],
      destinations: [{ server: "*", namespace: "shop-*" }],
    },
  });

  await button("New window…").click();
  await fill({ Starts: "at night", Lasts: "1h" });
  expect(await refused("Create")).toContain("at night");
  await fill({ Starts: "* * * * *" });
  await submit("Create");
  await shows(region("Sync windows"), /deny for 1h.*active now.*applications \*/);

  await button("New role…").click();
  await fill({ Rules: "applications, sync, shop/*, allow", Name: "ci" });
  await submit("Create");
  await button("New token for ci").click();
  await fill({ Name: "pipeline" });
  await submit("Create");
  const made = await region("Roles").locator("pre").innerText();
  await button("Edit the role ci").click();
  await fill({ Groups: "deployers" });
  await submit("Save");
  expect((await apiClient(url, made).get("/api/v1/account/can-i/applications/sync/shop/web")).value).toBe("yes");
  await button("Revoke pipeline").click();
  await submit("Revoke");
  expect(await whoIs(made)).toBeUndefined();

  await button("Delete…").click();
  await submit("Delete");
  await region("default").waitFor();
  expect(await cluster.get(manifest)).toBeUndefined();
});

test("someone with no rights changes their own password, stays signed in, and makes a token", async () => {
  const change = async (current: string, next: string, repeated = next) => {
    await fill({ "Your current password": current, "New password": next, "Repeat it": repeated });
  };
  await page.goto("/accounts");
  await button("Change password…", region("ada")).click();
  await change(password, "a first password", "another");
  expect(await refused("Change password")).toContain("differ");
  await change(password, "a first password");
  await submit("Change password");

  await page.context().clearCookies();
  await page.reload();
  await signIn(page, "ada", "a first password");
  await button("Change password…", region("ada")).click();
  expect(await region("admin").count()).toBe(0);
  await change("a first password", "a second password");
  await submit("Change password");
  await apiClient(url).ok("POST", "/api/v1/session", { username: "ada", password: "a second password" });

  await button("New token for ada").click();
  await fill({ Name: "laptop" });
  await button("Create", dialog).dblclick();
  const made = await region("ada").locator("pre").innerText();
  expect(await whoIs(made)).toBe("ada");
  await button("Revoke laptop").click();
  await submit("Revoke");
  expect(await whoIs(made)).toBeUndefined();
});

test("a repository shows what the controller's last fetch met, and gets new credentials and loses nothing", async () => {
  const repo = servedGit("private", repository({ "a.yaml": configMap("a") }));
  await admin.ok("POST", "/api/v1/repositories", { repo, username: "ci", password: "first", noProxy: "example.com" });
  const app = await deploy({}, { source: { repoURL: repo, path: "." } });
  await app.reaches("is compared", ({ sync }) => sync?.status === "OutOfSync");
  accepted.private = "second";
  await app.settled();
  await page.goto("/repositories");
  const row = page.getByRole("row", { name: repo });
  await shows(row, /Failed.*authentication failed/);

  const stored = async () =>
    (await cluster.list("v1", "Secret", namespace)).find(({ data }) => data?.url === btoa(repo));
  const before = { ...(await stored()), apiVersion: "v1", kind: "Secret" };
  await button("Change credentials…", row).click();
  await fill({ "Password or token": "wrong" });
  expect(await refused("Save")).toMatch(/^(?!.*(?:Secret| --)).*authentication failed/s);
  const { metadata } = await cluster.patch(before, { stringData: { later: "kept" } });
  await until("the server knows", async () =>
    (await admin.get("/api/v1/repositories")).items.some((item) => item.resourceVersion === metadata.resourceVersion),
  );
  await fill({ "Password or token": "second" });
  await button("Save", dialog).click();
  await shows(dialog.getByRole("alert"), "Someone else has changed");
  await page.keyboard.press("Escape");
  await button("Change credentials…", row).click();
  await fill({ "Password or token": "second" });
  await submit("Save");
  await shows(row, "Connected");
  expect((await stored()).data).toEqual({ ...before.data, password: btoa("second"), later: btoa("kept") });

  accepted.private = "third";
  await cluster.kubectl(["-n", namespace, "delete", "application", app.name]);
  await button("Check", row).click();
  await shows(row, "Failed");

  // The server has never heard from this one, as after a restart.
  const unheard = servedGit("unheard", repository({ "a.yaml": configMap("a") }));
  const labels = { "argocd.argoproj.io/secret-type": "repository" };
  await cluster.create(secret("unheard", { url: unheard, username: "ci", password: "first" }, { namespace, labels }));
  await until("the server knows", async () =>
    (await admin.get("/api/v1/repositories")).items.some((item) => item.repo === unheard),
  );
  await page.reload();
  await shows(page.getByRole("row", { name: unheard }), "Connected");
});

test("a Helm repository is connected, and the form offers charts, versions, branches and folders", async () => {
  const releases = ["1.2.0", "1.10.0"].map((version) => ({ version, urls: ["web.tgz"] }));
  const folder = scratch({ "index.yaml": JSON.stringify({ entries: { web: releases } }) });
  await create({ cwd: scratch(chart("web", "web")), gzip: true, file: `${folder}/web.tgz` }, ["web"]);
  const charts = served("charts", folder);
  await page.goto("/repositories");
  await button("Connect…").click();
  await button("Helm", dialog).click();
  await fill({ URL: charts, Name: "charts", Username: "ci", "Password or token": "wrong" });
  expect(await refused("Connect")).toMatch(/^(?!.*(?:Secret|tercet )).*401/s);
  await fill({ "Password or token": "first" });
  await submit("Connect");
  await shows(page.getByRole("row", { name: charts }), "Connected");

  const offers = (name: string, options: string[]) =>
    expect
      .poll(() => field(name, page).locator("optgroup option").allTextContents(), { timeout: 30_000 })
      .toEqual(options);
  const yaml = () => page.locator(".yaml textarea").inputValue();
  const git = repository({
    "plain/a.yaml": configMap("a"),
    ...chart("charts/web", "web"),
    "charts/web/templates/a.yaml": "",
  });
  git.git("checkout", "--quiet", "-b", "next");
  git.commit({ "overlay/kustomization.yaml": "resources: []" });
  git.git("checkout", "--quiet", "main");
  await page.goto("/new");
  await field("Name", page).fill("picked");
  await field("Repository URL", page).fill(git.url);
  await button("Browse").click();
  await offers("Folders", ["plain", "charts/web"]);
  await field("Branches and tags", page).selectOption("next");
  await field("Folders", page).selectOption("overlay");
  expect(await yaml()).toMatch(/path: overlay\n +targetRevision: next/);

  await page.locator(`datalist option[value="${charts}"]`).waitFor({ state: "attached" });
  await field("Path", page).fill(".");
  await field("Repository URL", page).fill(charts);
  await field("Charts", page).selectOption("web");
  await offers("Versions", ["1.10.0", "1.2.0"]);
  await field("Versions", page).selectOption("1.2.0");
  await field("Namespace", page).fill(await cluster.namespace("picked"));
  await button("Create").click();
  await page.waitForURL(/\/applications\/.*picked/);
  expect((await admin.get("/api/v1/applications/picked")).spec.source).toEqual({
    repoURL: charts,
    chart: "web",
    targetRevision: "1.2.0",
  });

  accepted.charts = "second";
  await admin.get("/api/v1/applications/picked?refresh=hard");
  await page.goto("/repositories");
  await shows(page.getByRole("row", { name: charts }), /Failed.*401/);
});
