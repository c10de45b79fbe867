import { afterAll, describe, expect, test } from "vitest";
import { project } from "../projects/support.ts";
import { apiServer } from "../support/api.ts";
import { cluster } from "../support/cluster.ts";
import { configMap, deployment, inNamespace, job } from "../support/manifests.ts";
import { yaml } from "../support/scratch.ts";
import { until } from "../support/until.ts";

const note = (namespace = "nil", data = "{key = actionParams.text}") =>
  `{operation = "create", resource = {apiVersion = "v1", kind = "ConfigMap",
    metadata = {name = "note", namespace = ${namespace}}, data = ${data}}}`;
const patched = `{operation = "patch", resource = obj}`;
const slower = "obj.spec.minReadySeconds = 7";
const DEFINITIONS = {
  restart: 'error("not on Fridays", 0)',
  note: `${slower}; return {${patched}, ${note()}}`,
  elsewhere: `${slower}; return {${patched}, ${note('"kube-system"')}}`,
  invalid: `${slower}; return {${patched}, ${note("nil", '{["no/key"] = "x"}')}}`,
};

const api = await apiServer({
  users: { writer: ["applications, get, */*", "applications, action/apps/Deployment/note, */*"] },
  settings: {
    "tercet.limits.scriptSeconds": "100",
    "resource.customizations.actions.apps_Deployment": yaml({
      mergeBuiltinActions: true,
      "discovery.lua": `return {
        note = {displayName = "Note " .. obj.metadata.name, params = {{name = "text"}}}, restart = {disabled = true}}`,
      definitions: Object.entries(DEFINITIONS).map(([name, script]) => ({ name, "action.lua": script })),
    }),
    "resource.customizations.actions.ConfigMap": yaml({ "discovery.lua": "return {only = {}}" }),
  },
});
afterAll(api.stop);
const { admin, users, namespace } = api;

async function deployed(manifest, spec = {}) {
  const app = await api.deploy({ "a.yaml": manifest }, { syncPolicy: { automated: {} }, ...spec });
  await app.reaches("is Synced", ({ sync }) => sync?.status === "Synced");
  const group = manifest.apiVersion.split("/").at(-2) ?? "";
  const resource = { namespace: app.name, group, kind: manifest.kind, resourceName: manifest.metadata.name };
  const list = () => admin.get(`${app.argo}/resource/actions?${new URLSearchParams(resource)}`);
  await until("the API shows the object", list);
  const run = (action, client = admin) =>
    client.call("POST", `${app.argo}/resource/actions/v2`, {
      ...resource,
      action,
      resourceActionParameters: [{ name: "text", value: "hello" }],
    });
  return { ...app, list, run, live: (other = manifest) => cluster.get(inNamespace(app.name, other)) };
}

describe.concurrent("actions", () => {
  test("one in Lua is listed, takes parameters, patches and creates, and hides the built-in one of its name", async () => {
    const app = await deployed(deployment("web"));
    expect((await app.list()).actions).toMatchObject([
      { name: "note", displayName: "Note web", params: [{ name: "text" }] },
      { name: "pause" },
      { name: "restart", disabled: true },
      { name: "resume" },
      { name: "scale" },
    ]);
    expect((await app.run("restart")).body.message).toBe('The action "restart" in argocd-cm failed: not on Fridays');
    expect((await users.writer.get(`${app.tercet}/permissions`)).actions).toBe(true);
    expect((await app.run("pause", users.writer)).status).toBe(403);
    expect((await app.run("note", users.writer)).status).toBe(200);
    expect((await app.live()).spec.minReadySeconds).toBe(7);
    expect((await app.live(configMap("note"))).data).toEqual({ key: "hello" });
  });

  test("nothing is written if the project or the cluster refuses one of the new objects", async () => {
    const destinations = [{ server: "*", namespace: "app-*" }];
    const { name } = await project(namespace, { destinations });
    const app = await deployed(deployment("web"), { project: name });
    expect((await app.run("elsewhere")).status).toBe(403);
    expect((await app.run("invalid")).body.message).toContain("The cluster refuses to create a ConfigMap");
    expect((await app.live()).spec.minReadySeconds).toBeUndefined();
  });

  test("a discovery script alone gives the whole list", async () => {
    const app = await deployed(configMap("a"));
    expect((await app.list()).actions.map(({ name }) => name)).toEqual(["only"]);
  });

  test("a CronJob makes a Job that it owns", async () => {
    const spec = {
      schedule: "@daily",
      suspend: true,
      jobTemplate: { metadata: { labels: { a: "b" } }, spec: job("x").spec },
    };
    const app = await deployed({ apiVersion: "batch/v1", kind: "CronJob", metadata: { name: "nightly" }, spec });
    expect((await app.run("create-job")).status).toBe(200);
    const { items } = await cluster.get(`/apis/batch/v1/namespaces/${app.name}/jobs`);
    expect(items.map(({ metadata }) => metadata)).toMatchObject([
      { name: expect.stringMatching(/^nightly-\d{10}$/), labels: { a: "b" }, ownerReferences: [{ name: "nightly" }] },
    ]);
  });

  test("a Job is terminated through its status", async () => {
    const app = await deployed(job("slow", { spec: { suspend: true } }));
    await until("it is suspended", async () => (await app.live()).status.conditions);
    expect((await app.run("terminate")).status).toBe(200);
    expect((await app.live()).status.conditions).toContainEqual(expect.objectContaining({ type: "FailureTarget" }));
  });
});
