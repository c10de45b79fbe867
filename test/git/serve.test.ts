import { connect, createServer, type Socket } from "node:net";
import { afterAll, expect, test } from "vitest";
import { startTercet, tercet } from "../support/cli.ts";
import { cluster, uniqueName } from "../support/cluster.ts";
import { freePort, startGitea } from "../support/gitea.ts";
import { application, configMap, inNamespace, secret } from "../support/manifests.ts";
import { createSet, templateOf } from "../support/sets.ts";
import { until } from "../support/until.ts";
import { listen } from "./support.ts";

const gitea = await startGitea();
afterAll(() => gitea.stop());

const [{ kubeconfig }, home, port] = [cluster, await cluster.namespace("home"), await freePort()];
const labels = { "app.kubernetes.io/part-of": "argocd" };
const login = ["--template", "--username", gitea.username, "--password", gitea.password, "-n", home];
await tercet(["install", "--crds-only", "-n", home], { kubeconfig });
await tercet(["repo", "add", gitea.url, ...login], { kubeconfig });
await cluster.create(secret("argocd-secret", { "webhook.gogs.secret": "hook-secret" }, { namespace: home, labels }));
await cluster.create(configMap("argocd-cm", { "tercet.limits.gitRefsSeconds": "8" }, { namespace: home, labels }));
// With so long an interval, nothing happens unless it is asked for.
const server = startTercet(["serve", "--listen", `127.0.0.1:${port}`, "-n", home, "--interval", "10h"], { kubeconfig });
await until("the server is ready", async () => (await fetch(`http://127.0.0.1:${port}/readyz`)).ok);

const files = (key) => ({ "page.yaml": configMap("page", { key }) });

async function deploy(repoURL, targetRevision = "HEAD") {
  const namespace = await cluster.namespace("git");
  const syncPolicy = { automated: { prune: true, allowEmpty: true } };
  const manifest = application(
    uniqueName("app"),
    { repoURL, namespace, targetRevision, syncPolicy },
    { namespace: home },
  );
  await cluster.create(manifest);
  const status = async () => (await cluster.get(manifest)).status;
  const page = async () => (await cluster.get(inNamespace(namespace, configMap("page"))))?.data.key;
  const shows = (key) =>
    until(`the page is ${key}`, async () => (await page()) === key && (await status()).sync.status === "Synced");
  const refresh = () =>
    cluster.kubectl([
      "annotate",
      "--overwrite",
      "-n",
      home,
      "application",
      manifest.metadata.name,
      "argocd.argoproj.io/refresh=normal",
    ]);
  const error = async () => (await status()).conditions?.find(({ type }) => type === "ComparisonError")?.message;
  await shows("first");
  await until("the sync has ended", async () => (await status()).operationState.phase === "Succeeded");
  return { status, page, shows, refresh, error };
}

test("a push to a private repository reaches the cluster through the webhook alone, on its own branch only", async () => {
  const repo = await gitea.createRepository("hooked", files("first"));
  const first = repo.head();
  repo.git("branch", "other");
  await repo.push();
  const [other, main] = [await deploy(repo.url, "other"), await deploy(repo.url)];
  const config = { url: `http://127.0.0.1:${port}/api/webhook`, content_type: "json", secret: "hook-secret" };
  await gitea.api("POST", `/repos/${repo.path}/hooks`, {
    type: "gitea",
    active: true,
    events: ["push"],
    branch_filter: "main",
    config,
  });

  // Both branches move, and Gitea reports only one: a refresh of the other would show.
  repo.git("branch", "--force", "other", repo.commit(files("second")));
  await repo.push();
  await main.shows("second");
  expect([(await other.status()).sync.revision, await other.page()]).toEqual([first, "first"]);
  expect(JSON.stringify([server.output, await main.status()])).not.toContain(gitea.password);
});

test("a hanging server is an error of its own applications only, deletes nothing, and is forgiven", async () => {
  let held: Socket[] | undefined;
  const relay = (socket: Socket) => socket.pipe(connect(gitea.port, "127.0.0.1").on("error", () => {})).pipe(socket);
  const origin = `http://127.0.0.1:${await listen(createServer((socket) => (held ? held.push(socket) : relay(socket))))}`;
  await tercet(["repo", "add", origin, ...login], { kubeconfig });
  const repo = await gitea.createRepository("hanging", files("first"));
  const [stuck, healthy] = [await deploy(`${origin}/${repo.path}.git`), await deploy(repo.url)];

  held = [];
  await stuck.refresh();
  await until("a request hangs", () => held.length);
  repo.commit(files("second"));
  await repo.push();
  await healthy.refresh();
  await healthy.shows("second");
  expect(await until("the hang is reported", stuck.error)).toContain("tercet.limits.gitRefsSeconds");
  expect([await stuck.page(), await healthy.error()]).toEqual(["first", undefined]);

  held = undefined;
  await stuck.refresh();
  await stuck.shows("second");
  expect(await stuck.error()).toBeUndefined();
});

test("a push of a new folder reaches an ApplicationSet through the webhook alone", async () => {
  const repo = await gitea.createRepository("folders", { "a/README.md": "" });
  const prefix = uniqueName("app");
  const generators = [{ git: { repoURL: repo.url, revision: "main", directories: [{ path: "*" }] } }];
  // Its Applications are pinned, so that no refresh of theirs tells the set.
  const template = templateOf(repo.url, prefix, { name: "{{path}}" });
  template.spec.source.targetRevision = repo.head();
  const set = await createSet(home, prefix, { generators, template });
  await set.has("a");
  const config = { url: `http://127.0.0.1:${port}/api/webhook`, content_type: "json", secret: "hook-secret" };
  await gitea.api("POST", `/repos/${repo.path}/hooks`, { type: "gitea", active: true, events: ["push"], config });
  repo.commit({ "b/README.md": "" });
  await repo.push();
  await set.has("a", "b");
  expect((await set.read()).metadata.annotations).toBeUndefined();
});
