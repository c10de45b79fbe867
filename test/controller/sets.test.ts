import { afterAll, describe, expect, test } from "vitest";
import { Cluster } from "../../src/cluster/index.ts";
import { ANNOTATION, FINALIZER, SECRET_TYPE_LABEL } from "../../src/model/index.ts";
import { apiProxy } from "../support/api-proxy.ts";
import { cluster, uniqueName } from "../support/cluster.ts";
import { home } from "../support/controller.ts";
import { mockHost } from "../support/hosts.ts";
import { application, configMap, deployment, inNamespace, job, secret } from "../support/manifests.ts";
import { repository } from "../support/repository.ts";
import { serve } from "../support/serve.ts";
import { createSet, handleOf, listOf, setManifest, templateOf } from "../support/sets.ts";
import { until } from "../support/until.ts";

const { namespace, start, deploy } = await home();
const running = await start();
afterAll(running.stop);

const empty = repository({ "README.md": "" });
const [OLD, NEW] = ["a b c d e f", "g h i j k l"].map((names) => names.split(" "));
const uidOf = async (object) => (await until("it exists", () => cluster.get(object))).metadata.uid;
const tracks = (object, owner: string) =>
  until(`${owner} has it`, async () =>
    (await cluster.get(object)).metadata.annotations[ANNOTATION.trackingId].startsWith(`${owner}:`),
  );
const refresh = (app) => cluster.patch(app, { metadata: { annotations: { [ANNOTATION.refresh]: "normal" } } });

async function listed(apps: string[], more = {}, where = namespace) {
  const prefix = uniqueName("app");
  return createSet(where, prefix, { generators: listOf(...apps), template: templateOf(empty.url, prefix), ...more });
}

async function byFolder(files) {
  const [repo, place] = [repository(files), await cluster.namespace("app")];
  const generators = [{ git: { repoURL: repo.url, revision: "main", directories: [{ path: "*" }] } }];
  const template = templateOf(repo.url, place, { name: "{{path}}", path: "{{path}}" });
  return { repo, place, set: await createSet(namespace, place, { generators, template }) };
}

/** A RollingSync of the folders `one` and `two`, once it has been rolled out. */
async function rolling(files) {
  const [repo, place] = [repository(files), await cluster.namespace("app")];
  const steps = ["one", "two"].map((app) => ({ matchExpressions: [{ key: "app", operator: "In", values: [app] }] }));
  const set = await createSet(namespace, place, {
    generators: listOf("one", "two"),
    template: templateOf(repo.url, place, { path: "{{app}}", labels: { app: "{{app}}" } }),
    strategy: { type: "RollingSync", rollingSync: { steps }, deletionOrder: "Reverse" },
  });
  const rolledOut = (revision: string) =>
    until("the rollout is done", async () =>
      (await set.read()).status.applicationStatus.every(
        (each) => each.status === "Healthy" && each.targetRevisions[0] === revision,
      ),
    );
  await rolledOut(repo.head());
  return { repo, place, set, rolledOut };
}

describe.concurrent("objects keep their uids", () => {
  test("when their folder, and so their Application, is renamed", async () => {
    const { repo, place, set } = await byFolder({ "old/a.yaml": [configMap("moves"), configMap("goes")] });
    const [moves, goes] = ["moves", "goes"].map((name) => inNamespace(place, configMap(name)));
    const [uid] = await Promise.all([uidOf(moves), uidOf(goes)]);
    repo.commit({ "old/a.yaml": null, "new/a.yaml": configMap("moves") });
    await set.settled();
    await set.has("new");
    await tracks(moves, `${place}-new`);
    expect([await uidOf(moves), await cluster.get(goes)]).toEqual([uid, undefined]);
  });

  test("when an Application is renamed by a slip, and back while the old one waits to be deleted", async () => {
    const [repo, place] = [repository({ "web/a.yaml": configMap("kept") }), await cluster.namespace("app")];
    const template = templateOf(repo.url, place, { path: "{{app}}" });
    const set = await createSet(namespace, place, { generators: listOf("web"), template });
    const kept = inNamespace(place, configMap("kept"));
    const uid = await uidOf(kept);
    await cluster.patch(set.manifest, { spec: { generators: listOf("wbe") } });
    await until("the deletion waits", async () =>
      JSON.stringify((await cluster.get(set.application("web"))).status.conditions).includes("may have moved"),
    );
    await cluster.patch(set.manifest, { spec: { generators: listOf("web") } });
    await until("the misspelt one is gone", async () => !(await cluster.get(set.application("wbe"))));
    await until("the first is back", async () => {
      const { metadata, status } = await cluster.get(set.application("web"));
      return !metadata.deletionTimestamp && status.sync.status === "Synced";
    });
    expect(await uidOf(kept)).toBe(uid);
  });

  test("when one moves to a new folder that the set has not seen yet", async () => {
    const { repo, place, set } = await byFolder({ "old/a.yaml": [configMap("moves"), configMap("stays")] });
    const moves = inNamespace(place, configMap("moves"));
    const uid = await uidOf(moves);
    repo.commit({ "old/a.yaml": configMap("stays"), "new/a.yaml": configMap("moves") });
    await refresh(set.application("old"));
    await tracks(moves, `${place}-new`);
    expect(await uidOf(moves)).toBe(uid);
  });

  test("when the set itself is renamed", async () => {
    const [repo, place] = [repository({ "a.yaml": configMap("kept") }), await cluster.namespace("app")];
    const spec = { generators: listOf("a"), template: templateOf(repo.url, place) };
    const [old, kept] = [await createSet(namespace, place, spec), inNamespace(place, configMap("kept"))];
    const uid = await uidOf(kept);
    const renamed = await createSet(namespace, place, spec);
    await cluster.delete(old.manifest);
    await until("the new set has made it", async () => {
      const { metadata, status } = await cluster.get(renamed.application("a"));
      return metadata.ownerReferences[0].name === renamed.manifest.metadata.name && status.sync.status === "Synced";
    });
    expect(await uidOf(kept)).toBe(uid);
  });

  test("when the set is renamed with a slip, once that is mended", async () => {
    const [repo, place] = [repository({ "a.yaml": configMap("kept") }), await cluster.namespace("app")];
    const template = templateOf(repo.url, place);
    const old = await createSet(namespace, place, { generators: listOf("a"), template });
    const kept = inNamespace(place, configMap("kept"));
    const uid = await uidOf(kept);
    const renamed = await createSet(namespace, place, { generators: [{ lsit: {} }], template });
    await until("the new set has failed", async () => (await renamed.read()).status?.conditions);
    await cluster.delete(old.manifest);
    await until("the deletion waits", async () =>
      JSON.stringify((await cluster.get(old.application("a"))).status.conditions).includes("may have moved"),
    );
    await cluster.patch(renamed.manifest, { spec: { generators: listOf("a") } });
    await until("the new set has made it", async () => {
      const { metadata, status } = await cluster.get(renamed.application("a"));
      return metadata.ownerReferences[0].name === renamed.manifest.metadata.name && status.sync.status === "Synced";
    });
    expect(await uidOf(kept)).toBe(uid);
  });

  test("when one moves to a later step of a RollingSync", async () => {
    const files = { "one/a.yaml": [configMap("one"), configMap("moves")], "two/a.yaml": configMap("two") };
    const { repo, place, set, rolledOut } = await rolling(files);
    const moves = inNamespace(place, configMap("moves"));
    const uid = await uidOf(moves);
    const revision = repo.commit({ "one/a.yaml": configMap("one"), "two/b.yaml": configMap("moves") });
    await refresh(set.application("one"));
    await tracks(moves, `${place}-two`);
    await rolledOut(revision);
    expect(await uidOf(moves)).toBe(uid);
  });

  test("when a parent replaces its child by a set, and the Application then moves to another set", async () => {
    const [repo, place] = [repository({ "a.yaml": configMap("kept") }), await cluster.namespace("app")];
    const template = templateOf(repo.url, place);
    const child = application(
      `${place}-web`,
      { repoURL: repo.url, namespace: place, syncPolicy: { automated: {} } },
      { namespace, finalizers: [FINALIZER.resources] },
    );
    const parent = await deploy({ "a.yaml": child }, { syncPolicy: { automated: { prune: true } } });
    const uids = () => Promise.all([child, inNamespace(place, configMap("kept"))].map(uidOf));
    const before = await uids();
    const [first, second] = [listOf("web"), listOf()].map((generators) =>
      setManifest(namespace, { generators, template }),
    );
    await parent.synced(await parent.push({ "a.yaml": [first, second] }));
    const isOwnedBy = ({ metadata }) =>
      until(
        "the set owns it",
        async () => (await cluster.get(child)).metadata.ownerReferences[0].name === metadata.name,
      );
    await isOwnedBy(first);
    await handleOf(second, place).edit({ generators: listOf("web") });
    await handleOf(second, place).condition("ErrorOccurred");
    await handleOf(first, place).edit({ generators: listOf() });
    await isOwnedBy(second);
    expect(await uids()).toEqual(before);
  });
});

describe.concurrent("deleting", () => {
  test("a misspelt generator deletes nothing, and most of a set goes only once that is confirmed", async () => {
    const set = await listed(OLD);
    await set.has(...OLD);
    await set.edit({ generators: [{ lsit: { elements: [] } }] });
    expect((await set.condition("ErrorOccurred")).message).toContain('Did you mean "list"');
    await set.annotate({ [ANNOTATION.deletionApproved]: "2999-01-01T00:00:00Z" });
    await set.edit({ generators: listOf(...NEW) });
    const { message, lastTransitionTime } = await set.condition("DeletionHeld");
    await set.settled();
    expect([(await set.names()).join(""), message]).toEqual(["abcdefghijkl", expect.stringContaining("Deleting 6")]);
    await set.annotate({ [ANNOTATION.deletionApproved]: lastTransitionTime });
    await set.has(...NEW);
    await set.condition("ResourcesUpToDate");
  });

  test.each(["background", "foreground"])(
    "a set that may not delete, in the %s, leaves its Applications",
    async (cascade) => {
      const [repo, place] = [repository({ "a.yaml": configMap("kept") }), await cluster.namespace("app")];
      const spec = {
        generators: listOf("a"),
        template: templateOf(repo.url, place),
        syncPolicy: { applicationsSync: "create-only" },
      };
      const set = await createSet(namespace, place, spec);
      const kept = inNamespace(place, configMap("kept"));
      const uid = await uidOf(kept);
      const path = await cluster.pathOf(set.manifest);
      await cluster.request("DELETE", path, {
        propagationPolicy: cascade === "foreground" ? "Foreground" : "Background",
      });
      await until(
        "the set has let go",
        async () => !(await set.read())?.metadata.finalizers?.includes(FINALIZER.resources),
      );
      const [{ metadata }] = await set.applications();
      expect([metadata.ownerReferences, metadata.deletionTimestamp, await uidOf(kept)]).toEqual([
        undefined,
        undefined,
        uid,
      ]);
    },
  );
});

test.concurrent("a RollingSync goes in order whoever sees a commit first, runs each hook once, and deletes in reverse", async () => {
  const annotations = { [ANNOTATION.hook]: "PostSync" };
  const folder = (app: string, key: string) => [
    configMap(app, { key }),
    { ...job(app), metadata: { generateName: `${app}-`, annotations } },
  ];
  const filesOf = (key: string) => ({ "one/a.yaml": folder("one", key), "two/a.yaml": folder("two", key) });
  const { repo, place, set, rolledOut } = await rolling(filesOf("1"));
  const revision = repo.commit(filesOf("2"));
  await refresh(set.application("two"));
  await rolledOut(revision);
  const written = (kind: string) =>
    cluster
      .writes(place)
      .flatMap(({ resource, verb, name }) =>
        resource === "configmaps" && (verb === "delete") === (kind === "deleted") ? name : [],
      );
  expect([written("applied"), (await cluster.list("batch/v1", "Job", place)).length]).toEqual([
    ["one", "two", "one", "two"],
    4,
  ]);
  await cluster.delete(set.manifest);
  await until("the set is gone", async () => !(await set.read()));
  expect(written("deleted")).toEqual(["two", "one"]);
});

test.concurrent("a RollingSync prunes what its sync has put off until the pods no longer use it", async () => {
  const mounting = (name: string) => {
    const web = deployment("web");
    web.spec.template.spec.volumes = [{ name: "settings", configMap: { name } }];
    return [configMap(name), web];
  };
  const { repo, place, set, rolledOut } = await rolling({
    "one/a.yaml": mounting("old"),
    "two/a.yaml": configMap("two"),
  });
  const revision = repo.commit({ "one/a.yaml": mounting("new") });
  await refresh(set.application("one"));
  await refresh(set.application("two"));
  await rolledOut(revision);
  expect(await cluster.get(inNamespace(place, configMap("old")))).toBeUndefined();
});

test.concurrent("a decision resource is read from the cluster, and one that has not decided deletes nothing", async () => {
  const name = uniqueName("placement");
  // Any kind with a list in its status will do.
  const type = { apiVersion: "argoproj.io/v1alpha1", kind: "AppProject" };
  const status = { clusters: [{ at: "in-cluster", app: "a" }] };
  const placement = await cluster.create({ ...type, metadata: { name, namespace }, spec: {}, status });
  await cluster.create(inNamespace(namespace, configMap(name, { ...type, kind: "appprojects", matchKey: "at" })));
  const set = await listed([], { generators: [{ clusterDecisionResource: { configMapRef: name, name } }] });
  await set.has("a");
  await cluster.patch(placement, { status: null });
  await set.settled();
  expect([(await set.condition("ErrorOccurred")).message, await set.names()]).toEqual([
    expect.stringContaining("no list in status.clusters"),
    ["a"],
  ]);
});

describe.concurrent("where one replica leads the set and another its Applications", () => {
  const fence = { beforeWrite() {} };
  const leading = (what: "sets" | "applications") => ({
    leadership: {
      fence,
      fenceOf: (key) => (key.includes("/set-") === (what === "sets") ? fence : undefined),
      onChange() {},
    },
  });

  test("one that has missed the deletion of a set that may not delete leaves the objects", async ({
    onTestFinished,
  }) => {
    const [repo, place, own] = [
      repository({ "a.yaml": configMap("kept") }),
      await cluster.namespace("app"),
      await home(),
    ];
    const syncPolicy = { applicationsSync: "create-only" };
    const set = await createSet(own.namespace, place, {
      generators: listOf("a"),
      template: templateOf(repo.url, place),
      syncPolicy,
    });
    const first = await own.start(leading("sets"));
    await set.condition("ResourcesUpToDate").finally(first.stop);

    const proxy = await apiProxy(cluster, (await cluster.user()).certificate);
    onTestFinished(() => proxy.stop());
    // Its watch of the sets never opens.
    const onRead = ({ kind, resource }) => (kind === "watch" && resource === "applicationsets" ? "503" : undefined);
    const client = new Cluster(proxy.admit(undefined, { onRead }).connection);
    const behind = await own.start({ ...leading("applications"), cluster: client });
    onTestFinished(() => behind.stop().finally(() => client.close()));
    const kept = inNamespace(place, configMap("kept"));
    const uid = await uidOf(kept);
    await cluster.request("DELETE", await cluster.pathOf(set.manifest), { propagationPolicy: "Foreground" });
    await until("the deletion waits", async () =>
      (await cluster.get(set.application("a"))).status.conditions[0].message.includes("may not delete it"),
    );

    onTestFinished((await own.start(leading("sets"))).stop);
    await until("the set is gone", async () => !(await set.read()));
    expect([await set.names(), await uidOf(kept)]).toEqual([["a"], uid]);
  });

  test("the Application of a cluster that was removed goes without a cascade", async ({ onTestFinished }) => {
    const [own, prefix] = [await home(), uniqueName("app")];
    const labels = { [SECRET_TYPE_LABEL]: "cluster" };
    const registered = await cluster.create(
      inNamespace(own.namespace, secret("north", { name: "north", server: cluster.server }, { labels })),
    );
    const template = templateOf(empty.url, prefix, { name: "{{name}}" });
    template.spec.destination.name = "{{name}}";
    const set = await createSet(own.namespace, prefix, {
      generators: [{ clusters: { selector: { matchLabels: labels } } }],
      template,
    });
    // No replica leads the Application, so it goes only if the set takes its finalizer off.
    onTestFinished((await own.start(leading("sets"))).stop);
    await set.has("north");
    await cluster.delete(registered);
    await set.has();
  });
});

test.concurrent("serve leaves sets to Argo CD's controller, and takes them over unchanged", async () => {
  const [place, user, prefix] = [await home(), await cluster.user(), uniqueName("app")];
  const argo = await cluster.create(inNamespace(place.namespace, deployment("argocd-applicationset-controller")));
  const set = await createSet(place.namespace, prefix, {
    generators: listOf("a"),
    template: templateOf(empty.url, prefix),
  });
  const { metadata, spec } = templateOf(empty.url, prefix, { name: "a" });
  const owner = {
    ...set.manifest.metadata,
    namespace: undefined,
    apiVersion: "argoproj.io/v1alpha1",
    kind: "ApplicationSet",
  };
  const ownerReferences = [{ ...owner, uid: await uidOf(set.manifest), controller: true }];
  const made = await cluster.create({
    ...set.application("a"),
    metadata: { ...metadata, namespace: place.namespace, ownerReferences, finalizers: [FINALIZER.resources] },
    spec,
  });
  const server = await serve(place.namespace, user);
  await until("its Application is compared", async () => (await cluster.get(made)).status.sync);
  expect(user.writes().filter(({ resource }) => resource === "applicationsets")).toEqual([]);

  await cluster.patch(argo, { spec: { replicas: 0 } });
  await set.condition("ResourcesUpToDate");
  const now = await cluster.get(made);
  expect([now.spec, now.metadata.ownerReferences]).toEqual([made.spec, ownerReferences]);
  expect(await server.samples("argocd_appset_owned_applications")).toMatchObject([{ value: 1 }]);
  await server.stop();
});

test.concurrent("a set in another namespace counts once both settings cover it, and may not ask any host", async () => {
  const [place, tenant] = [await home(), await cluster.namespace("tenant")];
  const data = { "application.namespaces": tenant, "applicationsetcontroller.namespaces": tenant };
  await cluster.create(inNamespace(place.namespace, configMap("argocd-cmd-params-cm", data)));
  const { stop } = await place.start();
  const set = await listed(["a"], {}, tenant);
  await set.has("a");
  await set.edit({ generators: [{ pullRequest: { github: { api: empty.url, owner: "o", repo: "r" } } }] });
  expect((await set.condition("ErrorOccurred")).message).toContain("allowed.scm.providers");
  await stop();
});

test("a confirmed deletion asks the plugin again, which may have recovered", async () => {
  let apps = OLD;
  const { api } = await mockHost({
    "/api/v1/getparams.execute": () => ({ output: { parameters: apps.map((app) => ({ app })) } }),
  });
  const name = uniqueName("plugin");
  await cluster.create(inNamespace(namespace, secret(name, { token: "t" })));
  await cluster.create(inNamespace(namespace, configMap(name, { baseUrl: api, token: `$${name}:token` })));
  const set = await listed([], { generators: [{ plugin: { configMapRef: { name } } }] });
  await set.has(...OLD);
  const uids = async () => (await set.applications()).map(({ metadata }) => [metadata.uid, metadata.deletionTimestamp]);
  const before = await uids();
  apps = [];
  await set.edit({ goTemplateOptions: ["missingkey=error"] });
  const { lastTransitionTime } = await set.condition("DeletionHeld");
  apps = OLD;
  await set.annotate({ [ANNOTATION.deletionApproved]: lastTransitionTime });
  await until("it has stopped asking", async () =>
    (await set.read()).status.conditions.every(({ type }) => type !== "DeletionHeld"),
  );
  expect(await uids()).toEqual(before);
});
