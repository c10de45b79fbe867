import { expect } from "vitest";
import { cluster } from "../support/cluster.ts";
import { configMap, job, pod, service } from "../support/manifests.ts";
import { until } from "../support/until.ts";
import { inBothModes } from "./support/modes.ts";
import { installGadgets, MAIN, mainOf, podOf, web } from "./support/objects.ts";

const gadget = await installGadgets();
const add = (path: string, value: unknown) => [{ op: "add", path, value }];
const probed = web({ container: { livenessProbe: { httpGet: { port: 80 } } } });

for (const manager of ["tuner", "kubectl-edit"]) {
  inBothModes(`a dropped struct keeps a field of ${manager} that can stand alone`, async (app) => {
    await app.sync(web({ container: { securityContext: { runAsUser: 1 } } }));
    await app.edit(web(), add(`${MAIN}/securityContext/runAsGroup`, 2), manager);
    await app.sync(web());
    expect(mainOf(await app.live(web())).securityContext).toEqual({ runAsGroup: 2 });
  });

  inBothModes(`a dropped struct goes whole where a field of ${manager} cannot`, async (app) => {
    await app.sync(probed, gadget({ backup: { target: "a" } }));
    await app.edit(web(), add(`${MAIN}/livenessProbe/initialDelaySeconds`, 5), manager);
    await app.edit(web(), add(`${MAIN}/workingDir`, "/theirs"), manager);
    await app.edit(gadget({}), { spec: { size: 1, backup: { cipher: "aes" } } }, manager);
    await app.sync(web(), gadget({}));
    const main = mainOf(await app.live(web()));
    expect([main.livenessProbe, main.workingDir]).toEqual([undefined, "/theirs"]);
    expect((await app.live(gadget({}))).spec).toEqual({ colour: "grey", size: 1 });
  });
}

inBothModes("in a clash only the field that the server objects to gives way", async (app) => {
  await app.sync(gadget({ store: { disk: "a" } }));
  await app.edit(gadget({}), { spec: { store: { disk: null, bucket: "b", zone: "z" } } });
  expect(await app.reasons()).toEqual({ "spec.store.disk": expect.any(String), "spec.store.bucket": "drifted/clash" });
  await app.sync();
  expect((await app.live(gadget({}))).spec.store).toEqual({ disk: "a", zone: "z" });
});

inBothModes("a field that is dropped after another manager changed it", async (app, mode) => {
  await app.sync(configMap("c", { a: "1", b: "1" }));
  await app.edit(configMap("c"), { data: { b: "2" } });
  await app.sync(configMap("c", { a: "1" }));
  expect((await app.live(configMap("c"))).data).toEqual(mode === "client" ? { a: "1" } : { a: "1", b: "2" });
});

inBothModes("a dropped field is no longer ours, even where dropping it changed nothing", async (app) => {
  await app.sync(web({ spec: { revisionHistoryLimit: 10 }, pod: { hostPID: false } }));
  app.git = [web()];
  expect((await app.diff()).status).toBe("Synced");
  await app.sync();
  await app.edit(web(), { spec: { revisionHistoryLimit: 3, template: { spec: { hostPID: true } } } });
  await app.expectAtRest();
});

inBothModes("a dropped service account does not come back through its deprecated twin", async (app) => {
  for (const pod of [{ serviceAccountName: "a" }, {}, { serviceAccount: "b" }, { serviceAccount: "c" }, {}]) {
    await app.sync(web({ pod }));
    expect(podOf(await app.live(web())).serviceAccountName).toBe(pod.serviceAccountName ?? pod.serviceAccount);
  }
});

inBothModes("a null deletes what we or a person wrote, and nothing of a controller's", async (app) => {
  await app.sync(configMap("c", { ours: "1", kept: "1" }));
  await app.edit(configMap("c"), { data: { hand: "1" } });
  await app.edit(configMap("c"), { data: { theirs: "1" } }, "operator");
  await app.sync(configMap("c", { ours: null, hand: null, theirs: null, never: null, kept: "1" }));
  expect((await app.live(configMap("c"))).data).toEqual({ kept: "1", theirs: "1" });
});

inBothModes("a null over a default is no difference", async (app) => {
  await app.sync(web({ spec: { strategy: null, revisionHistoryLimit: null }, container: { resources: null } }));
  await app.sync(web({ spec: { strategy: { type: "Recreate", rollingUpdate: null } } }));
  expect((await app.live(web())).spec.strategy).toEqual({ type: "Recreate" });
});

inBothModes("free-form values keep their nulls, and may change their type", async (app) => {
  for (const values of [{ a: null, b: [1, null], c: { d: 1 } }, { b: "text", c: [{ d: 1 }] }, { b: { e: {} } }]) {
    await app.sync(gadget({ values }));
    expect((await app.live(gadget({}))).spec.values).toEqual(values);
  }
});

inBothModes("a bound claim keeps its volume under Git's empty volumeName", async (app, mode) => {
  const claim = (labels) => ({
    apiVersion: "v1",
    kind: "PersistentVolumeClaim",
    metadata: { name: "data", labels },
    spec: {
      accessModes: ["ReadWriteOnce"],
      resources: { requests: { storage: "1Gi" } },
      storageClassName: "by-hand",
      volumeName: "",
    },
  });
  await app.sync(claim({ v: "1" }));
  await app.edit(claim({}), { spec: { volumeName: "disk" } }, "binder").catch(() => "the node was first");
  const { volumeName } = (await app.live(claim({}))).spec;
  expect(volumeName).toBeTruthy();
  await app.expectAtRest();
  await app.sync(claim({ v: "2" }));
  app.options.mode = mode === "client" ? "server" : "client";
  await app.sync();
  expect((await app.live(claim({}))).spec.volumeName).toBe(volumeName);
});

inBothModes("a Service goes through every type", async (app) => {
  for (const spec of [
    { clusterIP: "", ports: [{ port: 80, nodePort: 0, protocol: "" }] },
    { type: "NodePort" },
    { type: "LoadBalancer", externalTrafficPolicy: "Local", sessionAffinity: "ClientIP" },
    {},
    { type: "ExternalName", externalName: "example.invalid" },
    { type: "NodePort" },
    { type: "ClusterIP" },
  ]) {
    await app.sync(service("web", spec));
    const live = (await app.live(service("web"))).spec;
    expect(live.type).toBe(spec.type ?? "ClusterIP");
    expect(Boolean(live.ports[0].nodePort)).toBe(live.type === "NodePort" || live.type === "LoadBalancer");
  }
});

inBothModes("a Service that was exposed by hand is hidden again", async (app) => {
  await app.sync(service("web", { type: "ClusterIP" }));
  await app.edit(service("web"), { spec: { type: "LoadBalancer", externalTrafficPolicy: "Local" } });
  await app.sync();
  expect((await app.live(service("web"))).spec.type).toBe("ClusterIP");
});

inBothModes("what admission adds to a Pod or a Job is no difference", async (app) => {
  await until("the account exists", () => cluster.get(`/api/v1/namespaces/${app.namespace}/serviceaccounts/default`));
  const spec = { tolerations: [{ key: "a", operator: "Exists" }], schedulingGates: [{ name: "wait" }] };
  const objects = (labels) => [pod("p", { spec }, { labels }), job("j", { spec: { suspend: true } }, { labels })];
  await app.sync(...objects({ v: "1" }));
  await app.sync(...objects({ v: "2" }));
  expect((await app.live(pod("p"))).spec.tolerations.length).toBeGreaterThan(1);
});

inBothModes("Validate=false leaves an unknown field out, with a warning that names it", async (app) => {
  app.options.syncOptions = ["Validate=false"];
  const resources = { limits: { cpu: "1000m" } };
  await app.sync(web({ container: { imagePulPolicy: "Always", resources } }), gadget({ sise: 1 }));
  expect(await app.warnings()).toEqual([
    expect.stringMatching(/^UnknownFieldWarning.*containers\/0\/imagePulPolicy.*"imagePullPolicy"/),
    expect.stringMatching(/^UnknownFieldWarning.*\/spec\/sise.*"size"/),
  ]);
});

inBothModes("an immutable change names the field and the way out", async (app) => {
  const set = (storage, image) => ({
    ...web({ container: { image } }),
    kind: "StatefulSet",
    spec: {
      ...web({ container: { image }, spec: { paused: undefined } }).spec,
      volumeClaimTemplates: [
        { metadata: { name: "d" }, spec: { accessModes: ["ReadWriteOnce"], resources: { requests: { storage } } } },
      ],
    },
  });
  const sealed = (key) => ({ ...configMap("c", { key }), immutable: true });
  await app.sync(set("1Gi", "a"), sealed("1"), service("web"));
  app.git = [set("2Gi", "b"), sealed("2"), service("web", { clusterIP: "None" })];
  expect(await app.reasons()).toEqual({
    "spec.volumeClaimTemplates[0].spec.resources.requests.storage": "changed/immutable",
    "spec.template.spec.containers[main].image": "changed",
    "data.key": "changed/immutable",
    "spec.clusterIP": expect.stringContaining("/immutable"),
  });
  for (const { message } of (await app.diff()).resources) expect(message).toMatch(/refuses.*Force=true/s);
  expect(await app.trySync()).toMatchObject({ phase: "Failed", message: expect.stringContaining("Force=true") });
  expect(mainOf(await app.live(set("", ""))).image).toBe("a");
});

inBothModes(
  "hand-edits: revert removes what people added, and only that",
  async (app) => {
    await app.sync(web());
    await app.edit(web(), add(`${MAIN}/env`, [{ name: "DEBUG", value: "1" }]));
    await app.edit(web(), add(`${MAIN}/env/-`, { name: "TRACE", value: "1" }), "injector");
    await app.edit(web(), add(`${MAIN}/livenessProbe`, { tcpSocket: { port: 1 } }), "kubectl-patch");
    await app.edit(web(), { metadata: { labels: { lens: "1" } } }, "lens");
    const annotations = { "kubectl.kubernetes.io/restartedAt": "2020-01-01T00:00:00Z" };
    await app.edit(web(), { spec: { template: { metadata: { annotations } } } }, "kubectl-rollout");
    expect(await app.reasons()).toEqual({
      "metadata.labels.lens": "drifted/hand-edit",
      "spec.template.spec.containers[main].env[DEBUG]": "drifted/hand-edit",
      "spec.template.spec.containers[main].livenessProbe": "drifted/hand-edit",
    });
    await app.sync();
    const live = await app.live(web());
    expect(mainOf(live).env).toEqual([{ name: "TRACE", value: "1" }]);
    expect([mainOf(live).livenessProbe, live.metadata.labels]).toEqual([undefined, undefined]);
    expect(live.spec.template.metadata.annotations).toEqual(annotations);
  },
  { annotations: { "tercet.dev/hand-edits": "revert" }, settings: { "tercet.diff.handTools": "lens" } },
);

const hpa = {
  apiVersion: "autoscaling/v2",
  kind: "HorizontalPodAutoscaler",
  metadata: { name: "web" },
  spec: { scaleTargetRef: { apiVersion: "apps/v1", kind: "Deployment", name: "web" }, maxReplicas: 9 },
};
const scaled = (replicas, image = "web:1") => web({ spec: { replicas }, container: { image } });
const replicasOf = async (app) => (await app.live(web())).spec.replicas;

inBothModes("dropping replicas under an autoscaler that has not yet acted does not scale down", async (app) => {
  await app.sync(scaled(3));
  await app.createAs("keda", hpa);
  await app.sync(scaled(undefined));
  await app.sync(scaled(undefined, "web:2"));
  expect(await replicasOf(app)).toBe(3);
});

inBothModes("dropping replicas with no autoscaler gives the default", async (app) => {
  await app.sync(scaled(3));
  await app.sync(scaled(undefined));
  expect(await replicasOf(app)).toBe(1);
});

inBothModes("an automated sync reverts autoscaled replicas only if the commit changes them", async (app) => {
  const automated = async (...git) => {
    app.git = git;
    expect((await app.trySync({ automated: true })).phase).toBe("Succeeded");
    return replicasOf(app);
  };
  await app.sync(scaled(2), hpa);
  await app.edit(web(), { spec: { replicas: 8 } }, "kube-controller-manager", "scale");
  expect(await automated(scaled(2, "web:2"), hpa)).toBe(8);
  expect(await app.warnings()).toEqual([expect.stringMatching(/^FieldConflictWarning.*ignoreDifferences.*replicas/s)]);
  expect(await automated(scaled(3), hpa)).toBe(3);
  await app.edit(web(), { spec: { replicas: 8 } }, "kube-controller-manager", "scale");
  await app.sync();
  expect(await replicasOf(app)).toBe(3);
});

inBothModes(
  "every field has a reason",
  async (app) => {
    await app.sync(configMap("c", { edited: "1", bumped: "1", dropped: "1", skipped: "1" }), service("web"));
    await app.edit(configMap("c"), { data: { edited: "2", skipped: "2", theirs: "1" } }, "hotfix");
    app.git = [configMap("c", { edited: "1", bumped: "2", fresh: "1", skipped: "1" }), service("web")];
    expect(await app.reasons({ explain: true })).toMatchObject({
      "data.edited": "drifted",
      "data.bumped": "changed",
      "data.dropped": "removed",
      "data.fresh": "added",
      "data.theirs": "foreign",
      "data.skipped": "ignored",
      "spec.clusterIP": "defaulted",
    });
  },
  { ignoreDifferences: [{ kind: "ConfigMap", jsonPointers: ["/data/skipped"] }] },
);
