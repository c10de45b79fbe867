// The editor loses nothing: not a rule, not a colleague's change, and not an unsaved edit.
import { expect, test } from "vitest";
import { toYaml } from "../../src/model/index.ts";
import { signIn } from "../support/browser.ts";
import { cluster } from "../support/cluster.ts";
import { application, configMap, inNamespace } from "../support/manifests.ts";
import { repository } from "../support/repository.ts";
import { shows, uiSession } from "../support/ui.ts";
import { until } from "../support/until.ts";

const policy = ["p, limited, applications, *, team/*, allow", "p, limited, projects, get, *, allow"].join("\n");
const { namespace, deploy, synced, page, password, admin, dialog, button, pathOf, allowRefusals } = await uiSession(
  async (home) => {
    await cluster.create(configMap("argocd-cm", { "accounts.limited": "login" }, { namespace: home }));
    await cluster.create(configMap("argocd-rbac-cm", { "policy.csv": policy }, { namespace: home }));
    const metadata = { name: "team", namespace: home };
    await cluster.create({ apiVersion: "argoproj.io/v1alpha1", kind: "AppProject", metadata, spec: {} });
  },
);

/** The questions that the browser has asked. It lets each reload go ahead, and answers the others with `leaves`. */
const asked: string[] = [];
let leaves = false;
page.on("dialog", (question) => {
  asked.push(question.type());
  void (leaves || question.type() === "beforeunload" ? question.accept() : question.dismiss());
});

const [yaml, problems] = [page.getByLabel("YAML"), page.locator("#problems")];
const field = (label: string) => page.getByLabel(label, { exact: true });
const RULE = "ignoreDifferences:\n  - kind: Secret\n    jsonPointers: [/data]\n";
const firstRule = { kind: "ConfigMap", jsonPointers: ["/data/x"] };
const isSaved = () => yaml.waitFor({ state: "hidden" });

test("a repeated or misplaced key and another name are refused", async () => {
  const app = await deploy({ "a.yaml": configMap("a") }, { ignoreDifferences: [firstRule] });
  await page.goto(pathOf(app, "/edit"));
  const text = await yaml.inputValue();
  for (const [edited, problem] of [
    [text + RULE.replace(/^(?=.)/gm, "  "), /Line \d+.*"ignoreDifferences" is there twice/],
    [text + RULE, /Line \d+.*It belongs at spec.ignoreDifferences/],
    [text.replace(`  name: ${app.name}`, "  name: another"), /Line 4.*metadata.name cannot be changed/],
  ]) {
    await yaml.fill(edited);
    await shows(problems, problem);
    expect([await button("Save").isDisabled(), await problems.getByText("Valid", { exact: true }).count()]).toEqual([
      true,
      0,
    ]);
  }
});

test("a colleague's change is kept, whether the page has heard of it or not", async () => {
  const app = await deploy({ "a.yaml": configMap("a") });
  await page.goto(pathOf(app, "/edit"));
  await page.getByLabel("Create the namespace").check();
  await app.patch({ metadata: { labels: { team: "blue" } } });
  await shows(page.getByRole("status"), /has changed since you began: metadata.labels: absent → .*blue/);
  expect(await button("Save").isDisabled()).toBe(true);
  await button("Keep both changes").click();

  const change = async (route) => {
    await app.patch({ spec: { ignoreDifferences: [firstRule] } });
    await route.continue();
  };
  await page.route(/check-edit/, change, { times: 1 });
  allowRefusals(400);
  await button("Save").click();
  await shows(page.getByRole("alert"), "Someone else has just changed the Application");
  await button("Keep both changes").click();
  await button("Save").click();
  await isSaved();
  expect(await app.read()).toMatchObject({
    metadata: { labels: { team: "blue" } },
    spec: { ignoreDifferences: [firstRule], syncPolicy: { syncOptions: ["CreateNamespace=true"] } },
  });
});

test("unsaved edits go only after a question, and outlast the session", async () => {
  const app = await deploy({ "a.yaml": configMap("a") });
  await page.goto(pathOf(app));
  await page.getByRole("link", { name: "Edit", exact: true }).click();
  await field("Revision").fill("unsaved");
  asked.length = 0;
  await page.getByRole("link", { name: "History" }).click();
  await page.evaluate("history.back()");
  await until("Back has asked", () => asked.length === 2);
  await page.waitForURL(pathOf(app, "/edit"));
  expect(await field("Revision").inputValue()).toBe("unsaved");

  allowRefusals(401);
  await page.context().clearCookies();
  // Coming back to the tab is when the page asks for its session again.
  await page.evaluate("dispatchEvent(new Event('visibilitychange'))");
  await signIn(page, "admin", password);
  expect(await field("Revision").inputValue()).toBe("unsaved");

  leaves = true;
  await page.getByRole("link", { name: "Cancel" }).click();
  leaves = false;
  await page.getByRole("link", { name: "Edit", exact: true }).click();
  await field("Revision").fill("again");
  await page.reload();
  expect(asked).toEqual(["confirm", "confirm", "confirm", "beforeunload"]);
});

test("a manifest that ends in --- is created, and a cleared path is removed", async () => {
  const [name, { url }] = [await cluster.namespace("pasted"), repository({ "a.yaml": configMap("a") })];
  const manifest = application(name, { repoURL: url, namespace: name }, { namespace });
  const { source, ...spec } = manifest.spec;
  const sources = [source, { repoURL: url, ref: "values", path: "." }];
  await page.goto("/new");
  await yaml.fill(`${toYaml({ ...manifest, spec: { ...spec, sources } })}---\n`);
  await button("Create").click();
  await page.getByRole("link", { name: "Edit", exact: true }).click();
  await field("Path").last().fill("");
  await button("Save").click();
  await isSaved();
  expect((await cluster.get(manifest)).spec.sources[1]).toEqual({ repoURL: url, ref: "values" });
});

test("a limited account's form starts in its own project", async () => {
  const newPassword = "a limited password";
  await admin.ok("PUT", "/api/v1/account/password", { name: "limited", currentPassword: password, newPassword });
  await page.context().clearCookies();
  await page.goto("/new");
  await signIn(page, "limited", newPassword);
  expect(await field("Project").inputValue()).toBe("team");
});

const drift = (name: string) => cluster.patch(inNamespace(name, configMap("a")), { data: { version: "hot" } });

test("a suggestion is applied beside the rules that are there", async () => {
  const app = await synced({ "a.yaml": configMap("a", { version: "git" }) }, { ignoreDifferences: [firstRule] });
  await drift(app.name);
  await app.reaches("has drifted", ({ sync }) => sync.status === "OutOfSync");
  await page.goto(pathOf(app, "/diff"));
  await button("Ignore this field…").click();
  await button("Apply", dialog).click();
  await app.synced();
  expect((await app.read()).spec.ignoreDifferences).toMatchObject([firstRule, { kind: "ConfigMap", name: "a" }]);
});

test("where a parent would undo it, the suggestion and the editor name the file in Git", async () => {
  const [name, { url }] = [
    await cluster.namespace("child"),
    repository({ "a.yaml": configMap("a", { version: "git" }) }),
  ];
  const syncPolicy = { automated: { selfHeal: false } };
  const child = application(name, { repoURL: url, namespace: name, syncPolicy }, { namespace });
  const destination = { server: "https://kubernetes.default.svc", namespace };
  await deploy({ "child.yaml": child }, { destination, syncPolicy: { automated: { selfHeal: true } } });
  const reaches = (test) => until("the child is there", async () => test((await cluster.get(child))?.status ?? {}));
  await reaches(({ history }) => history?.length);
  await drift(name);
  await reaches(({ sync }) => sync.status === "OutOfSync");
  await page.goto(pathOf({ name }));
  await button("Apply the suggestion…").click();
  await shows(dialog.getByRole("alert"), /belongs to the Application.*child\.yaml/);
  expect(await button("Apply", dialog).isDisabled()).toBe(true);
  await button("Cancel").click();
  await page.getByRole("link", { name: /^Diff/ }).click();
  await button("Ignore this field…").click();
  await shows(dialog, /leaves this change alone.*child\.yaml/);
  await button("Cancel").click();

  await page.getByRole("link", { name: "Edit", exact: true }).click();
  await page.getByLabel("Self-heal").check();
  await button("Save").click();
  await shows(page.getByRole("alert"), /selfHeal.*child\.yaml/);
  expect((await cluster.get(child)).spec.syncPolicy).toEqual(syncPolicy);
});
