// What a schema lacks is refused, and all that it lets through is stored.
import { expect, test } from "vitest";
import { cluster, uniqueName } from "../support/cluster.ts";
import { configMap } from "../support/manifests.ts";
import { until } from "../support/until.ts";
import { newApp } from "./support/app.ts";
import { inBothModes } from "./support/modes.ts";
import { installGadgets, mainOf, podOf, web } from "./support/objects.ts";

const gadget = await installGadgets();
const text = { type: "string" };
const struct = (properties) => ({ type: "object", properties });
const PRESERVE = { "x-kubernetes-preserve-unknown-fields": true };

/** A CRD without a status subresource, and a builder of its objects. */
function things(properties) {
  const group = `${uniqueName("schemas")}.example.com`;
  const versions = [{ name: "v1", served: true, storage: true, schema: { openAPIV3Schema: struct(properties) } }];
  const crd = {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `things.${group}` },
    spec: { group, scope: "Namespaced", names: { kind: "Thing", plural: "things" }, versions },
  };
  const thing = (fields = {}) => ({ apiVersion: `${group}/v1`, kind: "Thing", metadata: { name: "one" }, ...fields });
  return { crd, thing, group };
}

const steps = { type: "array", items: struct({ name: text }) };
const { crd, thing, group } = things({
  spec: struct({ steps: { ...steps, ...PRESERVE }, stages: { type: "array", items: steps, ...PRESERVE } }),
  status: struct({ phase: text, by: text }),
});
await cluster.create(crd);
await until("the schema is published", () => cluster.get(`/openapi/v3/apis/${group}/v1`));

const policy = (rule, metadata = {}) => ({
  apiVersion: "networking.k8s.io/v1",
  kind: "NetworkPolicy",
  metadata: { name: "db", ...metadata },
  spec: { podSelector: {}, ingress: [rule] },
});
const misspelt = { form: [{ podSelector: {} }] };

inBothModes("a misspelt field stops the sync before its first write, and the diff names it", async (app) => {
  app.git = [configMap("first"), policy(misspelt)];
  const { resources } = await app.diff();
  expect(resources[1].message).toContain("no field /spec/ingress/0/form.");
  expect(await app.trySync()).toMatchObject({ phase: "Failed", message: expect.stringContaining("/ingress/0/form") });
  expect([await app.live(configMap("first")), await app.live(policy({}))]).toEqual([undefined, undefined]);
});

test("an object that was stored without its misspelt field is not Synced", async () => {
  const app = await newApp();
  await app.sync(policy({}));
  app.git = [policy(misspelt)];
  expect((await app.diff()).status).toBe("OutOfSync");
  expect((await app.trySync()).phase).toBe("Failed");
});

test("a misspelt field of a hook stops the sync before its first write", async () => {
  const app = await newApp();
  app.git = [configMap("first"), policy(misspelt, { annotations: { "argocd.argoproj.io/hook": "PostSync" } })];
  expect((await app.warnings()).join()).toContain("/ingress/0/form");
  expect((await app.trySync()).message).toContain("/ingress/0/form");
  expect(await app.live(configMap("first"))).toBeUndefined();
});

test("the CRD that a sync brings judges its objects, before it is installed and when it changes", async () => {
  const app = await newApp();
  const { crd, thing } = things({ spec: struct({ size: text }) });
  app.git = [crd, thing({ spec: { size: "s", colour: "red" } })];
  expect((await app.diff()).resources[1].message).toContain("/spec/colour");
  expect((await app.trySync()).message).toContain("/spec/colour");
  expect(await cluster.get(crd)).toBeUndefined();

  await app.sync(crd, thing({ spec: { size: "s" } }));
  crd.spec.versions[0].schema.openAPIV3Schema.properties.spec.properties.colour = text;
  await app.sync(crd, thing({ spec: { size: "s", colour: "red" } }));
  expect((await app.live(thing())).spec.colour).toBe("red");
});

inBothModes("fields that a list preserves are stored", async (app) => {
  for (const image of ["one", "two"]) {
    const spec = { steps: [{ name: "a", image }], stages: [[{ name: "b", with: { image } }]] };
    await app.sync(thing({ spec }));
    expect((await app.live(thing())).spec).toEqual(spec);
  }
});

inBothModes("status is content where the kind has no status subresource", async (app) => {
  const status = async () => (await app.live(thing())).status;
  await app.sync(thing({ status: { phase: "Draft" } }));
  expect(await status()).toEqual({ phase: "Draft" });
  await app.sync(thing({ status: { phase: "Approved" } }));
  await app.edit(thing(), { status: { phase: "Denied" } });
  expect(await app.reasons()).toEqual({ "status.phase": "drifted" });
  await app.sync();
  expect(await status()).toEqual({ phase: "Approved" });
  await app.sync(thing());
  expect(await status()).toBeUndefined();
});

inBothModes("a status that its controller has moved on is not set back", async (app) => {
  await app.sync(thing({ status: { phase: "New" } }));
  await app.edit(thing(), { status: { phase: "Done", by: "operator" } }, "operator");
  await app.sync(thing({ spec: { steps: [{ name: "a" }] }, status: { phase: "New" } }));
  expect((await app.live(thing())).status).toEqual({ phase: "Done", by: "operator" });
});

inBothModes("a null in free-form content is a value", async (app) => {
  const history = [
    { limits: { cpu: null, memory: "1" }, list: [{ a: null }] },
    { limits: { cpu: null, memory: null, disk: null }, list: [{ a: null, b: null }], probe: { path: "/" } },
    { limits: { cpu: "2" }, list: [{ a: null }, { c: null }], probe: null, fresh: { deep: null } },
    { limits: null },
    { limits: { cpu: null } },
  ];
  for (const values of history) {
    await app.sync(gadget({ values }));
    expect((await app.live(gadget({}))).spec.values).toStrictEqual(values);
  }
  await app.edit(gadget({}), { spec: { values: { limits: { cpu: "3" } } } });
  await app.sync();
  expect((await app.live(gadget({}))).spec.values).toStrictEqual(history.at(-1));
});

inBothModes("what Git drops from a large object with a repeated key is removed", async (app) => {
  const variable = (name, value?) => ({ name, value });
  const [first, large] = [variable("A", "1"), variable("LARGE", "x".repeat(300_000))];
  const env = async () => mainOf(await app.live(web())).env.map(({ name, value = "" }) => name + value.slice(0, 1));
  const sync = (env, pod = {}) => app.sync(web({ container: { env }, pod }));

  await sync([first, variable("A", "2"), large, variable("DEBUG", "1")], { hostNetwork: true });
  await app.edit(web(), { metadata: { labels: { team: "shop" } } }, "labeller");
  await sync([first, variable("A"), large]);
  expect(await env()).toEqual(["A1", "A", "LARGEx"]);
  expect(podOf(await app.live(web())).hostNetwork).toBeUndefined();
  await sync([first]);
  expect(await env()).toEqual(["A1"]);
  expect((await app.live(web())).metadata.labels.team).toBe("shop");
});
