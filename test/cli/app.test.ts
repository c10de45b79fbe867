import { statSync } from "node:fs";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { apiServer } from "../support/api.ts";
import { scratchHome, tercet } from "../support/cli.ts";
import { claim } from "../support/claims.ts";
import { cluster } from "../support/cluster.ts";
import { configMap, deployment, inNamespace, job, secret } from "../support/manifests.ts";
import { repository } from "../support/repository.ts";
import { until } from "../support/until.ts";

const api = await apiServer({ users: { reader: ["role:readonly"], nobody: [] } });
afterAll(api.stop);

const ways = {
  "a kubeconfig": (args: string[]) => tercet([...args, "-n", api.namespace], { kubeconfig: cluster.kubeconfig }),
  "a server": (args: string[]) => tercet(args, { env: { ARGOCD_SERVER: api.url, ARGOCD_AUTH_TOKEN: api.admin.token } }),
};

describe.concurrent.each(Object.entries(ways))("through %s", (_way, run) => {
  const call = (line: string) => run(line.split(" "));
  async function ok(line: string) {
    const result = await call(line);
    expect(result.code, `${line}\n${result.stderr}`).toBe(0);
    return result.stdout;
  }

  test("an application is created, synced, inspected, rolled back and deleted", async () => {
    const name = await cluster.namespace("cli");
    const web = deployment("web", { podAnnotations: { "tercet.dev/simulate-log": "first\nsecond" } });
    const config = (a: string) => inNamespace(name, configMap("config", { a }));
    const repo = repository({
      "web.yaml": [web, secret("db", { password: "marker-value" })],
      "config.yaml": config("1"),
    });

    expect(
      await ok(
        `app create ${name} --repo ${repo.url} --path . --dest-name in-cluster --dest-namespace ${name} -l run=${name}`,
      ),
    ).toContain("created");
    expect(await call(`app diff ${name} --diff-exit-code 7`)).toMatchObject({
      code: 7,
      stdout: expect.stringContaining("Deployment"),
    });
    expect(await ok(`app sync -l run=${name}`)).toMatch(/^Synced/);
    await ok(`app wait ${name} --timeout 90`);
    const [list, tree, logs, manifests] = await Promise.all(
      [
        `app list -l run=${name}`,
        `app get ${name} -o tree`,
        `app logs ${name} --tail 1`,
        `app manifests ${name} --source live`,
      ].map(ok),
    );
    expect(list).toMatch(new RegExp(`^${name} +default +Synced +Healthy +Manual`, "m"));
    expect(tree).toMatch(/^Deployment\/web +Synced +Healthy\n└─ ReplicaSet\/web-.*\n {3}└─ Pod\/web-/m);
    expect(logs).toBe("second\n");
    expect(manifests).toMatch(/password: <hidden/);

    repo.commit({ "config.yaml": config("2") });
    await ok(`app sync ${name}`);
    await ok(`app rollback ${name}`);
    expect((await cluster.get(config(""))).data.a).toBe("1");
    const [history, why] = await Promise.all([
      ok(`app history ${name} -o id`),
      ok(`app get ${name} --refresh`).then(() => call(`why ${name}`)),
    ]);
    expect(history).toBe("0\n1\n2\n");
    expect(why).toMatchObject({ code: 1, stdout: expect.stringMatching(/ConfigMap[^]*Next: /) });
    await ok(`app set ${name} --sync-policy automated --self-heal`);
    await until("automation has synced it", async () => (await cluster.get(config(""))).data.a === "2");

    expect(await call(`app delete ${name}`)).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/Deployment .*\/web[^]*Nothing was deleted/),
    });
    await ok(`app delete ${name} --yes --wait`);
    expect(await cluster.get(config(""))).toBeUndefined();
  });

  test("a deletion is previewed by the guard, whatever finalizers are stored", async () => {
    const hook = job("farewell", {}, { annotations: { "argocd.argoproj.io/hook": "PreDelete" } });
    const kept = configMap("kept", {}, { annotations: { "helm.sh/resource-policy": "keep" } });
    const asks = configMap("asks", {}, { annotations: { "argocd.argoproj.io/sync-options": "Delete=confirm" } });
    const app = await api.deploy(
      { "a.yaml": [configMap("plain"), kept, asks, hook] },
      { syncPolicy: { automated: {} } },
    );
    await app.synced();
    const { stderr } = await call(`app delete ${app.name}`);
    expect(stderr.replaceAll(`${app.name}/`, "").split("\n").slice(1, 9)).toEqual([
      "  deletes:",
      "    ConfigMap plain",
      "  deletes once that is confirmed:",
      "    ConfigMap asks: it is marked to ask first",
      "  keeps:",
      "    ConfigMap kept: it has helm.sh/resource-policy: keep",
      "  runs:",
      "    PreDelete hook Job farewell",
    ]);
    expect(await ok(`app delete ${app.name} -y`)).toContain("is being deleted");
    await app.reaches("asks", ({ conditions }) => conditions?.some(({ message }) => message.includes("To confirm")));
    await ok(`app confirm-deletion ${app.name}`);
    await ok(`app wait ${app.name} --delete`);
    const left = await Promise.all([configMap("plain"), asks, kept].map(app.live));
    expect(left.map(Boolean)).toEqual([false, false, true]);
  });

  test("a preview that fails says why and stops nothing, and only what is gone is called deleted", async () => {
    const files = { "a.yaml": configMap("a") };
    const held = await api.deploy(files, {}, { finalizers: ["example.invalid/hold"] });
    const lost = await api.deploy(files, { destination: { name: "absent" } });
    const free = await api.deploy(files, {}, { finalizers: ["resources-finalizer.argocd.argoproj.io"] });
    await Promise.all([held, lost, free].map((app) => app.reaches("is compared", ({ sync }) => sync)));
    expect(await ok(`app delete ${held.name} ${free.name} --cascade=false -y`)).toBe(
      `application '${held.name}' is being deleted\napplication '${free.name}' deleted\n`,
    );
    await held.patch({ metadata: { finalizers: null } });
    expect(await call(`app delete ${lost.name} -y --wait`)).toMatchObject({
      code: 0,
      stderr: expect.stringMatching(/could not be found out:\n.*absent/),
    });
  });

  test("a held prune is shown, explained and confirmed", async () => {
    const files = { "a.yaml": configMap("a"), "data.yaml": claim("data") };
    const app = await api.deploy(files, { syncPolicy: { automated: { prune: true } } });
    await app.synced();
    await until("it is Bound", async () => (await app.live(claim("data"))).status.phase === "Bound");
    expect(await call(`app confirm-deletion ${app.name}`)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("no prune"),
    });
    await app.push({ "data.yaml": null });
    await app.condition("PruneConfirmationWarning");
    const [got, why] = await Promise.all([ok(`app get ${app.name}`), call(`why ${app.name}`)]);
    expect(got).toMatch(/PruneConfirmationWarning: [^]*Bound[^]*data +OutOfSync \(prune, asks first\)/);
    expect(why).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/^Pruning PersistentVolumeClaim \S+data \(it is Bound/),
    });
    expect(why.stdout).toContain(`tercet app confirm-deletion ${app.name}\n`);
    expect(await call(`app confirm-deletion ${app.name}`)).toMatchObject({
      code: 0,
      stderr: expect.stringContaining(`${app.name}/data`),
    });
    await app.synced();
    expect(await app.live(claim("data"))).toBeUndefined();
  });

  test("the clusters are listed", async () => {
    expect(await ok("cluster list")).toMatch(/^in-cluster +https:\/\/kubernetes.default.svc /m);
  });

  test("a project is created, changed and deleted", async () => {
    const name = await cluster.namespace("team");
    await ok(`proj create ${name} -s https://git.example.invalid/* -d in-cluster,shop`);
    await ok(`proj add-destination ${name} in-cluster bank`);
    expect(await ok("proj list")).toMatch(
      new RegExp(`${name} +https://git.example.invalid/\\* +in-cluster,shop in-cluster,bank`),
    );
    expect((await call(`proj remove-source ${name} typo`)).code).toBe(2);
    await ok(`proj delete ${name}`);
  });
});

test.concurrent("a login is saved privately, serves later commands, and ends with logout", async () => {
  const home = scratchHome();
  const app = await api.deploy({ "a.yaml": configMap("config") });
  const login = (input: string) =>
    tercet(["login", new URL(api.url).host, "--username", "admin", "--password-stdin"], { home, input });
  expect(await login("wrong")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("Invalid username or password"),
  });
  expect((await login(`${api.password}\n`)).code).toBe(0);
  expect(statSync(join(home, ".config/tercet/login.json")).mode & 0o777).toBe(0o600);
  // Completion gives up early, as it should on a busy machine.
  const complete = async () =>
    (await tercet(["__complete", "--", "app", "get", app.name.slice(0, -1)], { home })).stdout;
  expect(await until("a name is offered", complete)).toBe(`${app.name}\n`);

  const denied = await tercet(["app", "sync", app.name, "--auth-token", api.users.reader.token], { home });
  expect(denied).toMatchObject({ code: 2, stderr: expect.stringContaining("permission denied") });
  expect(await tercet(["app", "wait", app.name, "--timeout", "1"], { home })).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/timed out.*OutOfSync/),
  });
  expect((await tercet(["app", "delete", app.name, "--cascade=false", "-y"], { home })).stderr).toContain(
    "leaves its objects",
  );

  await tercet(["logout"], { home });
  expect((await tercet(["app", "list", "--server", api.url], { home })).stderr).toContain("tercet login");
});

test.concurrent("diff and why give the cause for what is handed over or not taken", async () => {
  const call = (line: string) => ways["a server"](line.split(" "));
  const said = async (line: string) => (await call(line)).stdout.replace(/\s+/g, " ");
  const giver = await api.deploy(
    { "a.yaml": configMap("a"), "b.yaml": configMap("b") },
    { syncPolicy: { automated: { prune: true } } },
  );
  await giver.synced();
  const taker = await api.deploy({ "b.yaml": configMap("b") }, { namespace: giver.name });
  await taker.condition("SharedResourceWarning");
  const [text, markdown, why] = await Promise.all(
    [`app diff ${taker.name}`, `app diff ${taker.name} -o markdown`, `why ${taker.name}`].map(said),
  );
  for (const output of [text, markdown]) {
    expect(output).toContain(`No sync writes it while the application ${giver.name} has it`);
    expect(output).toContain("1 not taken.");
  }
  expect(why).toContain("Next: Remove it from one of the two.");

  await giver.push({ "b.yaml": null });
  await giver.reaches("has let go", ({ sync }) => sync.status === "OutOfSync");
  const [given, waiting, taking] = await Promise.all(
    [`app diff ${giver.name}`, `why ${giver.name}`, `why ${taker.name}`].map(said),
  );
  expect(given).toMatch(new RegExp(`/b is handed over .* the application ${taker.name} declares it`));
  expect(waiting).toContain("Next: Leave it.");
  expect(taking).toContain("Next: Sync it, to take the object over.");
});

test.concurrent("the objects of a source that renders nothing wait under one reason, until they are confirmed", async () => {
  const call = (line: string) => ways["a server"](line.split(" "));
  const many = Array.from({ length: 7 }, (_, n) => configMap(`c${n}`));
  const repo = repository({ "one/a.yaml": configMap("a"), "two/all.yaml": many, "two/README.md": "notes" });
  const sources = ["one", "two"].map((path) => ({ repoURL: repo.url, path }));
  const app = await api.deploy({ "README.md": "notes" }, { sources, syncPolicy: { automated: { prune: true } } });
  const isSynced = ({ sync, operationState }) => sync.status === "Synced" && operationState?.phase === "Succeeded";
  await app.patch({ spec: { source: null } });
  await app.reaches("is Synced", isSynced);
  repo.commit({ "two/all.yaml": null });
  await app.refresh();
  await app.condition("PruneConfirmationWarning");
  expect(JSON.parse((await call(`why ${app.name} -o json`)).stdout)).toMatchObject({
    summary: expect.stringMatching(/\/c4, and 2 more \(the source 2 \(two\) now renders nothing\) needs confirmation/),
    next: { action: "confirm" },
  });
  expect((await call(`app confirm-deletion ${app.name}`)).code).toBe(0);
  await app.reaches("is Synced", isSynced);
  expect((await Promise.all(many.map(app.live))).filter(Boolean)).toEqual([]);
});

test.concurrent("a reader may preview a deletion, and without a cascade nothing goes", async () => {
  const app = await api.deploy({ "a.yaml": configMap("a") }, { syncPolicy: { automated: {} } });
  await app.synced();
  const path = `/api/tercet/v1/applications/${app.name}/deletion`;
  expect(await api.users.reader.ok("GET", path)).toMatchObject({
    cascade: true,
    resources: [{ name: "a", action: "delete" }],
  });
  expect(await api.users.reader.ok("GET", `${path}?cascade=false`)).toMatchObject({
    cascade: false,
    resources: [{ name: "a", action: "keep" }],
    hooks: [],
  });
  await expect(api.users.nobody.ok("GET", path)).rejects.toThrow("permission denied");
});

test.concurrent("completion offers commands, flags and their choices", async () => {
  const offered = async (...words: string[]) => (await tercet(["__complete", "--", ...words])).stdout;
  expect(await Promise.all([offered("app", "w"), offered("sync", "--pru"), offered("diff", "-o", "")])).toEqual([
    "wait\n",
    "--prune\n",
    "text\njson\nmarkdown\n",
  ]);
});
