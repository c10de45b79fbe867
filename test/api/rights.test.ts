import { createHmac } from "node:crypto";
import { afterAll, expect, test } from "vitest";
import { project } from "../projects/support.ts";
import { apiServer } from "../support/api.ts";
import { tercet } from "../support/cli.ts";
import { cluster } from "../support/cluster.ts";
import { configMap, inNamespace, secret } from "../support/manifests.ts";
import { until } from "../support/until.ts";

const api = await apiServer({
  users: {
    lead: ["projects, *, *", "clusters, update, https://ours", "repositories, update, https://git/ours"],
    blind: ["sync", "delete", "update"].map((action) => `applications, ${action}, */*`),
    syncer: ["applications, get, */*", "applications, sync, */*"],
  },
});
afterAll(api.stop);
const { admin, users, namespace } = api;
const files = { "a.yaml": configMap("a") };

const OURS = { server: "https://ours", namespace: "a" };
const LOCAL = { server: "https://kubernetes.default.svc", namespace: "*" };
const role = (line: string) => ({ roles: [{ name: "ci", policies: [`p, proj:edited:ci, ${line}, allow`] }] });

test.each([
  [{ description: "ours" }, 200],
  [{ destinations: [LOCAL, OURS] }, 200],
  [{ sourceRepos: ["!https://git/secret", "https://git/ours"] }, 200],
  [{ destinations: [LOCAL, { ...OURS, server: "*" }] }, 403],
  [{ destinations: [{ ...LOCAL, name: "*" }] }, 403],
  [{ sourceRepos: ["*"] }, 403],
  [{ sourceRepos: [] }, 403],
  [{ clusterResourceWhitelist: [{ group: "*", kind: "*" }] }, 403],
  [{ namespaceResourceWhitelist: undefined }, 403],
  [role("applications, sync, edited/*"), 200],
  [role("projects, delete, edited"), 400],
  [role("applications, sync, */*"), 400],
])("changing a project to %j takes the rights to what that opens: %i", async (change, status) => {
  const spec = { destinations: [LOCAL], sourceRepos: ["!https://git/secret"], namespaceResourceWhitelist: [] };
  const [before, after] = [spec, { ...spec, ...change }].map((each) => ({
    project: { metadata: { name: "edited" }, spec: each },
    upsert: true,
  }));
  for (const [method, path] of [
    ["PUT", "/api/v1/projects/edited"],
    ["POST", "/api/v1/projects"],
  ]) {
    await admin.ok("POST", "/api/v1/projects", before);
    expect((await users.lead.call(method, path, after)).status, method).toBe(status);
  }
});

test("a project is not narrowed under its applications", async () => {
  const team = await project(namespace);
  const app = await api.deploy(files, { project: team.name });
  const path = `/api/v1/projects/${team.name}`;
  const shown = await admin.get(path);
  for (const narrowed of [{ sourceRepos: [] }, { destinations: [OURS] }]) {
    const { status, body } = await admin.call("PUT", path, {
      project: { ...shown, spec: { ...shown.spec, ...narrowed } },
    });
    expect([status, body.message]).toEqual([400, expect.stringContaining(app.name)]);
  }
});

test("what may not be read may not be synced, patched or deleted, and to confirm is to update", async () => {
  const app = await api.deploy(files);
  const replies = [
    await users.blind.call("POST", `${app.argo}/sync`, {}),
    await users.blind.call("PATCH", app.argo, { patch: "{}", patchType: "merge" }),
    await users.blind.call("DELETE", app.argo),
    await users.syncer.call("POST", `${app.tercet}/confirm`, {}),
  ];
  expect(replies.map(({ status }) => status)).toEqual([403, 403, 403, 403]);
});

test("in a closed window, only the server refuses a dry run", async () => {
  const syncWindows = [{ kind: "deny", schedule: "* * * * *", duration: "1h", applications: ["*"] }];
  const app = await api.deploy(files, { project: (await project(namespace, { syncWindows })).name });
  expect((await admin.call("POST", `${app.argo}/sync`, { dryRun: true })).status).toBe(403);
  const direct = await tercet(["app", "sync", app.name, "--dry-run", "--namespace", namespace], cluster);
  expect(direct.code, direct.stderr).toBe(0);
});

test("server.sync.replace.allowed refuses Replace, from the request or the spec", async () => {
  await cluster.create(
    inNamespace(namespace, configMap("argocd-cmd-params-cm", { "server.sync.replace.allowed": "false" })),
  );
  await until("it is read", async () => !(await admin.get("/api/v1/settings")).syncWithReplaceAllowed);
  const app = await api.deploy(files, { syncPolicy: { syncOptions: ["Replace=true"] } });
  for (const request of [{}, { syncOptions: { items: ["Replace=true"] } }])
    expect((await admin.call("POST", `${app.argo}/sync`, request)).body.message).toContain(
      "server.sync.replace.allowed",
    );
  await admin.ok("POST", `${app.argo}/sync`, { syncOptions: { items: [] } });
});

test("a webhook's secret may lie in another Secret, while that is labelled as Argo CD's", async () => {
  const hooks = secret(
    "hooks",
    { github: "shared\n" },
    { namespace, labels: { "app.kubernetes.io/part-of": "argocd" } },
  );
  await cluster.create(hooks);
  await cluster.patch(`/api/v1/namespaces/${namespace}/secrets/argocd-secret`, {
    stringData: { "webhook.github.secret": "$hooks:github" },
  });
  const body = JSON.stringify({ ref: "refs/heads/main", repository: { html_url: "http://127.0.0.1/a/b" } });
  const accepts = async (key: string) => {
    const headers = {
      "x-github-event": "push",
      "x-hub-signature-256": `sha256=${createHmac("sha256", key).update(body).digest("hex")}`,
    };
    return (await fetch(`${api.url}/api/webhook`, { method: "POST", body, headers })).ok;
  };
  await until("only that secret is taken", async () => !(await accepts("$hooks:github")) && (await accepts("shared")));
  await cluster.patch(hooks, { metadata: { labels: null } });
  await until("it is refused", async () => !(await accepts("shared")));
  expect(await accepts("$hooks:github")).toBe(false);
});

test("the admin's tokens lie where Argo CD keeps them, and those stored as an account's still count", async () => {
  const at = `/api/v1/namespaces/${namespace}/secrets/argocd-secret`;
  await cluster.patch(at, {
    stringData: { "admin.tokens": '[{"id":"a","iat":1}]', "accounts.admin.tokens": '[{"id":"b","iat":1}]' },
  });
  await until("both are listed", async () => (await admin.get("/api/v1/account/admin")).tokens?.length === 2);
  await admin.ok("DELETE", "/api/v1/account/admin/token/b");
  expect((await admin.get("/api/v1/account/admin")).tokens).toEqual([{ id: "a", issuedAt: 1 }]);
});
