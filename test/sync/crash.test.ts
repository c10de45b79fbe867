import { afterAll, describe, expect, test } from "vitest";
import { Cluster } from "../../src/cluster/index.ts";
import { Controller } from "../../src/controller/index.ts";
import { activityOf, defaultProject } from "../../src/model/index.ts";
import { apiProxy, type Fault, type ProxiedWrite } from "../support/api-proxy.ts";
import { cluster } from "../support/cluster.ts";
import { home } from "../support/controller.ts";
import { deletedUnsaved, isCopies, savesCopies } from "../support/copies.ts";
import { application, configMap, deployment, inNamespace, job } from "../support/manifests.ts";
import { repository } from "../support/repository.ts";
import { until } from "../support/until.ts";
import { generated, hook, marked, outcomes, wave } from "./support.ts";

await home();
const user = await cluster.user();
const proxy = await apiProxy(cluster, user.certificate);
afterAll(() => proxy.stop());

const smoke = configMap("smoke", {}, hook("PostSync", "BeforeHookCreation,HookSucceeded"));
const repo = repository({
  "all.yaml": [
    generated(job("migrate", { spec: { ttlSecondsAfterFinished: 0 } }, hook("PreSync"))),
    configMap("config", { key: "new" }),
    deployment("web"),
    configMap("after", {}, wave(1)),
    smoke,
  ],
});

/** A home namespace that is also the destination, as the sync of an earlier commit has left it. */
async function prepare() {
  const namespace = await cluster.namespace("crash");
  const applied = (name: string, number: number) => {
    const meta = marked({ "tracking-id": `${namespace}:/ConfigMap:${namespace}/${name}`, "sync-wave": number });
    const record = { "kubectl.kubernetes.io/last-applied-configuration": JSON.stringify(configMap(name, {}, meta)) };
    return configMap(name, { key: "old" }, { annotations: { ...meta.annotations, ...record } });
  };
  const state = JSON.stringify({ version: 1, inventory: { "/ConfigMap": [namespace] } });
  const manifest = application(
    namespace,
    { repoURL: repo.url, namespace, syncPolicy: { automated: { prune: true } } },
    marked({ "tercet.dev/state": state }, { namespace }),
  );
  const objects = [applied("config", 0), applied("old-base", 0), applied("old-top", 2), smoke];
  await Promise.all(
    [...objects, defaultProject(namespace), manifest].map((object) => cluster.create(inNamespace(namespace, object))),
  );
  return { namespace, read: () => cluster.get(manifest) };
}

type World = Awaited<ReturnType<typeof prepare>>;

/** Runs a controller until the sync has ended, or until a fault has cut it off. Gives whether it was cut off. */
async function control({ namespace, read }: World, faultAt?: (write: ProxiedWrite) => Fault | undefined) {
  const line = proxy.admit(faultAt);
  const client = new Cluster(line.connection);
  const controller = await Controller.start({ cluster: client, namespace, intervalMs: 180_000, allowLocalRepos: true });
  try {
    await until("the sync has ended", async () => {
      const { operation, status } = await read();
      if (line.cut.aborted || (status?.operationState && !operation)) return true;
      throw new Error(JSON.stringify(status?.operationState ?? status));
    });
    return line.cut.aborted;
  } finally {
    await line.close();
    await controller.stop();
    client.close();
  }
}

const withoutTime = (text: string) => text.replace(/-presync-\d+/, "");

/** All that a crash must not change. */
async function endOf({ namespace, read }: World) {
  const objects = await until("nothing is being deleted, and the Job's time is up", async () => {
    const kinds = Object.entries({ ConfigMap: "v1", Deployment: "apps/v1", Job: "batch/v1" });
    const lists = await Promise.all(kinds.map(([kind, version]) => cluster.list(version, kind, namespace)));
    const all = lists.flat().filter(({ metadata }) => metadata.name !== "kube-root-ca.crt");
    return lists[2].length === 0 && all.every(({ metadata }) => !metadata.deletionTimestamp) ? all : undefined;
  });
  const { operationState, history } = (await read()).status;
  const { phase, message, retryCount } = operationState;
  return {
    operation: { phase, message, retryCount, results: outcomes(operationState).map(withoutTime) },
    history: history?.map(({ id, revision }: { id: number; revision: string }) => [id, revision]),
    objects: objects.map(({ metadata, data }) => ({ name: metadata.name, data, finalizers: metadata.finalizers })),
    writes: user
      .writes(namespace)
      .filter(({ resource = "", code = 0 }) => !["applications", "events"].includes(resource) && code < 300)
      .filter((write) => !savesCopies(write))
      .map(({ verb, name }) => withoutTime(`${verb} ${name}`)),
    unsaved: await deletedUnsaved(cluster, namespace, user.writes(namespace), /^smoke$/),
    logged: activityOf(await read()).map(({ kind, deleted }) => [kind, deleted.map(({ name }) => name).sort()]),
  };
}

/** Names each write by what it touches and by its turn. Events are left out: nothing ever reads them. */
function labeller() {
  const counts = new Map<string, number>();
  return ({ method, resource, name }: ProxiedWrite) => {
    if (resource === "events") return undefined;
    const what =
      resource === "applications"
        ? "status"
        : withoutTime(`${method} ${isCopies(name) ? "copies" : name}`).replace(/-\w{7}$/, "");
    counts.set(what, (counts.get(what) ?? 0) + 1);
    return `${what} ${counts.get(what)}`;
  };
}

async function undisturbedRun() {
  const [world, label, writes] = [await prepare(), labeller(), [] as string[]];
  await control(world, (write) => void writes.push(label(write) ?? ""));
  return { writes: writes.filter(Boolean), end: await endOf(world) };
}

const LOST_REPLIES = [
  /^status 1$/,
  /^POST migrate/,
  /^PATCH config/,
  /^POST web/,
  /^POST copies/,
  /^DELETE old-top/,
  /^DELETE smoke 1/,
];

const undisturbed = await undisturbedRun();

test("undisturbed, the sync runs each hook once, and prunes in reverse", () => {
  const migrate = `migrate-${repo.head().slice(0, 7)}`;
  expect(undisturbed.end).toEqual({
    operation: {
      phase: "Succeeded",
      message: "successfully synced",
      results: [
        "after: Synced",
        "config: Synced",
        `${migrate}: PreSync Succeeded`,
        "old-base: Pruned",
        "old-top: Pruned",
        "smoke: PostSync Succeeded",
        "web: Synced",
      ],
    },
    history: [[0, repo.head()]],
    objects: [{ name: "after" }, { name: "config", data: { key: "new" } }, { name: "web" }],
    writes: [
      `create ${migrate}`,
      `patch ${migrate}`,
      "patch config",
      "create web",
      "create after",
      "delete old-top",
      "delete old-base",
      "delete smoke",
      "create smoke",
      "patch smoke",
      "delete smoke",
    ],
    unsaved: [],
    logged: [["sync", ["old-base", "old-top"]]],
  });
});

/**
 * A cut after one write leaves the cluster as a cut before the next does, and a lost reply is handled by the sort of its
 * write. So the sync is cut after every write, and `npm run test:crash-long` tries every fault at every write.
 */
function pointsFor(fault: Fault) {
  if (fault === "cut-after" || process.env.TERCET_CRASH_ALL) return undisturbed.writes;
  const sorts = fault === "cut-before" ? [/^status 1$/, /^POST migrate/] : LOST_REPLIES;
  return sorts.map((sort) => undisturbed.writes.find((point) => sort.test(point)) ?? `no write like ${sort}`);
}

describe.for<Fault>(["cut-before", "cut-after", "lose-reply"])("%s", (fault) => {
  test.concurrent.for(pointsFor(fault))("%s", async (point, { expect }) => {
    const [world, label] = [await prepare(), labeller()];
    let reached = false;
    const wasCut = await control(world, (write) => {
      if (label(write) !== point) return undefined;
      reached = true;
      return fault;
    });
    if (wasCut) await control(world);
    expect(await endOf(world)).toEqual(undisturbed.end);
    // A quicker run reports its progress less often, and a conflict repeats a write, so only the rest is sure to come.
    if (!/^status|^PATCH \S+ [^1]/.test(point)) expect(reached).toBe(true);
  });
});
