import { expect, onTestFinished, test } from "vitest";
import { Cluster, loadKubeconfig } from "../src/cluster/index.ts";
import { Replica } from "../src/controller/index.ts";
import { CONFIG_MAPS } from "../src/home/index.ts";
import { apiProxy } from "./support/api-proxy.ts";
import { tercet } from "./support/cli.ts";
import { cluster } from "./support/cluster.ts";
import { home } from "./support/controller.ts";
import { configMap, job } from "./support/manifests.ts";
import { serve } from "./support/serve.ts";
import { until } from "./support/until.ts";

const AUTOMATED = { syncPolicy: { automated: { prune: true, selfHeal: true } } };
const KEYS = Array.from({ length: 400 }, (_, index) => `argocd/app-${index}`);
// With leases of an hour, a test that passes has waited for no expiry.
const HOUR_MS = 3_600_000;

const leasesIn = async (namespace) =>
  (await cluster.list("coordination.k8s.io/v1", "Lease", namespace)).filter(({ spec }) => spec.holderIdentity);

/** A process with a user of its own, so that the audit log tells who wrote. */
async function replicaProcess(namespace, lease) {
  const user = await cluster.user();
  const running = await serve(namespace, { kubeconfig: user.kubeconfig }, "--lease-duration", lease);
  onTestFinished(() => running.stop("SIGKILL"));
  return { ...running, writes: () => user.writes().filter(({ resource }) => resource !== "leases") };
}

async function pair(namespace, lease) {
  const both = await Promise.all([replicaProcess(namespace, lease), replicaProcess(namespace, lease)]);
  await until(
    "they share evenly",
    async () => (await Promise.all(both.map((each) => each.shards()))).join() === "32,32",
  );
  return both;
}

const leaderFirst = (both, { name }) =>
  until(`${name} is led`, async () => {
    const [first, second] = await Promise.all(both.map(async (each) => (await each.led()).includes(name)));
    return first !== second && (first ? both : both.toReversed());
  });

/** A sync that has run one hook, which is deleted, and waits for a second. */
async function midSync(deploy) {
  const hook = (name, phase, wave, simulate?) => {
    const annotations = {
      "argocd.argoproj.io/hook": phase,
      "argocd.argoproj.io/sync-wave": wave,
      "argocd.argoproj.io/hook-delete-policy": "HookSucceeded",
    };
    return job(name, { simulate }, { annotations });
  };
  const objects = [
    hook("backup", "PreSync", "0"),
    hook("migrate", "PreSync", "1", "wait"),
    hook("smoke", "PostSync", "0"),
  ];
  const files = Object.fromEntries(
    [...objects, configMap("config")].map((each) => [`${each.metadata.name}.yaml`, each]),
  );
  const app = await deploy(files, AUTOMATED);
  const pod = await until("the second hook runs", async () =>
    (await cluster.list("v1", "Pod", app.name)).find(({ metadata }) => metadata.name.startsWith("migrate")),
  );
  const finishHook = () =>
    cluster.patch(`/api/v1/namespaces/${app.name}/pods/${pod.metadata.name}`, {
      metadata: { annotations: { "tercet.dev/simulate": null } },
    });
  return { app, finishHook };
}

async function expectEndedOnce(app, replicas) {
  const { operationState, history } = await app.synced();
  expect([operationState.phase, history.length]).toEqual(["Succeeded", 1]);
  const started = replicas
    .flatMap((replica) => replica.writes())
    .filter(({ namespace, resource, code }) => namespace === app.name && resource === "jobs" && code === 201);
  expect(started.map(({ name }) => name).sort()).toEqual(["backup", "migrate", "smoke"]);
}

test("after kill -9 in mid-sync the other replica ends the sync, and no hook runs twice", async () => {
  const { namespace, deploy } = await home();
  const both = await pair(namespace, "12s");
  const { app, finishHook } = await midSync(deploy);
  const [leader, other] = await leaderFirst(both, app);
  await leader.stop("SIGKILL");
  await finishHook();
  await expectEndedOnce(app, both);
  expect(await other.shards()).toBe(64);
  expect(await leasesIn(namespace)).toHaveLength(1);
});

test("a replica that was paused past its lease writes nothing when it wakes, and then joins again", async () => {
  const { namespace, deploy } = await home();
  const both = await pair(namespace, "6s");
  const { app, finishHook } = await midSync(deploy);
  const [leader, other] = await leaderFirst(both, app);
  process.kill(leader.pid, "SIGSTOP");
  await until("the other leads everything", async () => (await other.shards()) === 64);
  const before = leader.writes().length;
  // The news that the hook has ended waits in the sleeper's socket, and calls for the next step.
  await finishHook();
  await app.synced();
  await app.patch({ metadata: { annotations: { "argocd.argoproj.io/skip-reconcile": "true" } } });
  process.kill(leader.pid, "SIGCONT");
  await leader.printed(/this replica stops writing/);
  await until("it has its share again", async () => (await leader.shards()) === 32);
  expect(leader.writes().slice(before)).toEqual([]);
  await expectEndedOnce(app, both);
});

test("a webhook reaches the leader through the other replica, and SIGTERM hands over a running sync", async () => {
  const { namespace, deploy } = await home();
  const both = await pair(namespace, "1h");
  const { app, finishHook } = await midSync(deploy);
  const [leader, other] = await leaderFirst(both, app);

  const source = { repoURL: "https://git.invalid/team/shop", path: "." };
  const destination = { name: "nowhere" };
  const names = Array.from({ length: 24 }, (_, index) => `hooked-${index}`);
  for (const name of names)
    await cluster.create({
      ...app.manifest,
      metadata: { name, namespace },
      spec: { project: "default", source, destination },
    });
  await until("all are led", async () => (await leader.led()).length + (await other.led()).length === 25);
  const elsewhere = (await leader.led()).filter((name) => name !== app.name);
  const push = { ref: "refs/heads/main", repository: { html_url: source.repoURL, default_branch: "main" } };
  const headers = { "x-github-event": "push", "content-type": "application/json" };
  await fetch(`${other.url}/api/webhook`, { method: "POST", headers, body: JSON.stringify(push) });
  await until("each is asked for a refresh", () =>
    elsewhere.every((name) => other.writes().some((w) => w.name === name)),
  );
  await until("each request is answered", async () =>
    (await cluster.list("argoproj.io/v1alpha1", "Application", namespace)).every(
      ({ metadata }) => !metadata.annotations?.["argocd.argoproj.io/refresh"],
    ),
  );

  expect((await leader.stop()).code).toBe(0);
  await finishHook();
  await expectEndedOnce(app, both);
  await other.stop();
  expect(await leasesIn(namespace)).toEqual([]);
});

test.runIf(process.platform === "linux")(
  "a restart after kill -9 on the same machine waits for no expiry",
  async () => {
    const { namespace } = await home();
    const first = await replicaProcess(namespace, "1h");
    await until("it leads", async () => (await first.shards()) === 64);
    await first.stop("SIGKILL");
    const second = await replicaProcess(namespace, "1h");
    await until("the next one leads", async () => (await second.shards()) === 64);
    expect(second.output.stderr).toContain("has ended");
  },
);

test("serve says what is missing when it cannot take a lease", async () => {
  await home();
  const args = ["serve", "-n", "no-such-namespace", "--listen", "127.0.0.1:0"];
  const { code, stderr } = await tercet(args, { kubeconfig: cluster.kubeconfig });
  expect([code, stderr]).toEqual([2, expect.stringContaining("There is no namespace no-such-namespace")]);
});

async function joined(namespace, leaseMs, connection?) {
  const replica = new Replica({ connection: connection ?? (await loadKubeconfig(cluster)), namespace, leaseMs });
  onTestFinished(() => replica.leave());
  await replica.join();
  return replica;
}

const shares = (replicas, expected) =>
  until(`the shares are ${expected}`, () => String(replicas.map((each) => each.shardCount).sort()) === expected);

test("while replicas come and go, no application ever has two leaders", async () => {
  const namespace = await cluster.namespace();
  const replicas = [];
  const doubled = [];
  const add = async () => {
    const replica = new Replica({ connection: await loadKubeconfig(cluster), namespace, leaseMs: HOUR_MS });
    replica.onChange(() =>
      doubled.push(...KEYS.filter((key) => replicas.filter((each) => each.fenceOf(key)).length > 1)),
    );
    replicas.push(replica);
    await replica.join();
  };
  await Promise.all([add(), add(), add()]);
  await shares(replicas, "21,21,22");
  await Promise.all([replicas[0].leave(), add(), add()]);
  await shares(replicas, "0,16,16,16,16");
  expect(KEYS.filter((key) => !replicas.some((each) => each.fenceOf(key)))).toEqual([]);
  await Promise.all(replicas.slice(1).map((each) => each.leave()));
  expect(doubled).toEqual([]);
});

test("a shard is handed over only once its writes are answered, and its fence stays shut", async () => {
  const namespace = await cluster.namespace();
  const first = await joined(namespace, HOUR_MS);
  await shares([first], "64");
  const fences = new Map(KEYS.map((key) => [key, first.fenceOf(key)]));
  let answer;
  const write = new Promise((resolve) => {
    answer = resolve;
  });
  for (const fence of fences.values()) fence.onWrite(write.then(String));
  const second = await joined(namespace, HOUR_MS);
  onTestFinished(() => answer());
  await shares([first], "32");
  const table = await cluster.get(`/apis/coordination.k8s.io/v1/namespaces/${namespace}/leases/tercet-shards`);
  expect(Object.values(JSON.parse(table.metadata.annotations["tercet.dev/shards"]))[0]).toHaveLength(64);
  answer();
  await shares([first, second], "32,32");
  const moved = KEYS.find((key) => second.fenceOf(key));
  await second.leave();
  await shares([first], "64");
  expect(fences.get(moved).beforeWrite).toThrow("no longer leads");
  expect(first.fenceOf(moved).beforeWrite).not.toThrow();
});

test("a replica that is cut off stops writing, also where it can still connect, before another takes over", async () => {
  const namespace = await cluster.namespace();
  const user = await cluster.user();
  const proxy = await apiProxy(cluster, user.certificate);
  const first = await joined(namespace, 4000, proxy.admit().connection);
  const fence = await until("it leads", () => first.fenceOf(KEYS[0]));
  const destination = new Cluster(await loadKubeconfig(user));
  onTestFinished(() => destination.close());
  await proxy.stop();
  const second = new Replica({ connection: await loadKubeconfig(cluster), namespace, leaseMs: 4000 });
  onTestFinished(() => second.leave());
  const stillLed = [];
  second.onChange(() => stillLed.push(first.shardCount));
  await second.join();
  await shares([second], "64");
  expect(new Set(stillLed)).toEqual(new Set([0]));
  const impersonating = destination.fenced(fence).as("someone");
  await expect(impersonating.create(CONFIG_MAPS, namespace, configMap("late"))).rejects.toThrow("holds no lease");
  expect(user.writes().filter(({ resource }) => resource !== "leases")).toEqual([]);
});

test("a lone replica whose event loop stalls past its lease is fenced at once, and goes on under the same Lease", async () => {
  const namespace = await cluster.namespace();
  const replica = await joined(namespace, 2000);
  const [before] = await leasesIn(namespace);
  const fence = await until("it leads", () => replica.fenceOf(KEYS[0]));
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1400);
  expect(fence.beforeWrite).toThrow("holds no lease");
  await shares([replica], "64");
  expect((await leasesIn(namespace)).map(({ metadata }) => metadata.uid)).toEqual([before.metadata.uid]);
});

test("a replica recovers when someone deletes the Leases", async () => {
  const namespace = await cluster.namespace();
  const replica = await joined(namespace, 6000);
  const fence = await until("it leads", () => replica.fenceOf(KEYS[0]));
  await cluster.kubectl(["delete", "leases", "--all", "-n", namespace]);
  await until("it leads anew", () => ![fence, undefined].includes(replica.fenceOf(KEYS[0])));
  expect(fence.beforeWrite).toThrow(/no longer leads|holds no lease/);
});
