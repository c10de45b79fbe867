import { describe, expect, test } from "vitest";
import { configMap, secret } from "../support/manifests.ts";
import { newApp } from "./support/app.ts";
import { inBothModes, otherThan } from "./support/modes.ts";
import { installGadgets, MAIN, mainOf, podOf, web } from "./support/objects.ts";

const gadget = await installGadgets();
const rule = (kind: string, lists: object) => ({ ignoreDifferences: [{ group: "*", kind, ...lists }] });
const replace = (path: string, value: unknown) => [{ op: "replace", path, value }];
const config = (data) => configMap("c", data);
const dataOf = async (app) => (await app.live(config({}))).data;

inBothModes(
  "an ignored field that only we own outlasts commits, its removal from Git and a switch of the mode",
  async (app, mode) => {
    await app.sync(config({ seed: "1", other: "1" }));
    app.git = [config({ seed: "2", other: "2" })];
    expect(await app.warnings()).toContainEqual(expect.stringMatching(/^IgnoredChangeWarning.*\/data\/seed/));
    await app.sync();
    await app.sync(config({ other: "3" }));
    expect(await dataOf(app)).toEqual({ seed: "1", other: "3" });
    app.options.mode = otherThan(mode);
    await app.sync(config({ other: "4" }));
    await app.sync({ ...config({}), data: undefined });
    expect(await dataOf(app)).toEqual({ seed: "1" });
  },
  rule("ConfigMap", { jsonPointers: ["/data/seed"] }),
);

inBothModes(
  "a rule inside an atomic list hides only its own field",
  async (app) => {
    await app.sync(gadget({ steps: [{ run: "a", token: "git" }, { run: "b" }] }));
    await app.edit(gadget({}), replace("/spec/steps/0/token", "rotated"), "rotator");
    expect((await app.diff()).status).toBe("Synced");
    await app.sync(gadget({ steps: [{ run: "z", token: "git" }, { run: "b" }, { run: "c", token: "new" }] }));
    expect((await app.live(gadget({}))).spec.steps).toMatchObject([
      { run: "z", token: "rotated" },
      { run: "b" },
      { token: "new" },
    ]);
  },
  rule("Gad*", { jqPathExpressions: [".spec.steps[].token"] }),
);

inBothModes(
  "an ignored item of an atomic list stays where it was injected",
  async (app) => {
    const tolerating = (...keys) => web({ pod: { tolerations: keys.map((key) => ({ key })) } });
    await app.sync(tolerating("a"));
    await app.edit(web(), tolerating("spot", "a"), "injector");
    expect((await app.diff()).status).toBe("Synced");
    await app.sync(tolerating("b", "c"));
    expect(podOf(await app.live(web())).tolerations).toEqual(podOf(tolerating("spot", "b", "c")).tolerations);
    await app.sync(web());
    expect(podOf(await app.live(web())).tolerations).toEqual([{ key: "spot" }]);
  },
  rule("Deployment", { jqPathExpressions: ['.spec.template.spec.tolerations[]? | select(.key | startswith("spot"))'] }),
);

inBothModes(
  "a pointer into a keyed list follows Git's item, wherever it stands in the cluster",
  async (app) => {
    await app.sync(web());
    await app.edit(web(), replace(`${MAIN}/image`, "web:pinned"), "updater");
    await app.edit(web(), [{ op: "add", path: MAIN, value: { name: "proxy", image: "proxy:1" } }], "injector");
    await app.sync(web({ container: { args: ["new"] } }));
    expect(mainOf(await app.live(web()))).toMatchObject({ image: "web:pinned", args: ["new"] });
  },
  rule("{Deployment,StatefulSet}", { jsonPointers: [`${MAIN}/image`] }),
);

inBothModes(
  "a trusted manager's fields are ignored, and nobody else's",
  async (app) => {
    await app.sync(config({ a: "1", b: "1" }));
    await app.edit(config({}), { data: { a: "2" } }, "tuner");
    await app.edit(config({}), { data: { b: "2" } });
    expect(await app.reasons({ explain: true })).toEqual({ "data.a": "ignored", "data.b": "drifted" });
    await app.sync();
    expect(await dataOf(app)).toEqual({ a: "2", b: "1" });
  },
  rule("*", { managedFieldsManagers: ["tuner"] }),
);

inBothModes(
  "RespectIgnoreDifferences=false overwrites an ignored field, but only when the object is written anyway",
  async (app) => {
    await app.sync(config({ a: "1", b: "1" }));
    await app.edit(config({}), { data: { a: "2" } }, "tuner");
    await app.sync();
    expect(await dataOf(app)).toEqual({ a: "2", b: "1" });
    await app.sync(config({ a: "1", b: "2" }));
    expect(await dataOf(app)).toEqual({ a: "1", b: "2" });
  },
  { ...rule("ConfigMap", { jsonPointers: ["/data/a"] }), syncOptions: ["RespectIgnoreDifferences=false"] },
);

for (const lists of [{ jsonPointers: ["/stringData/token"] }, { jqPathExpressions: [".stringData.token"] }]) {
  inBothModes(
    `${Object.keys(lists).join()} may name a Secret's key as Git writes it`,
    async (app) => {
      await app.sync(secret("s", { token: "1" }));
      await app.edit(secret("s", {}), { data: { token: btoa("2") } }, "rotator");
      expect(await app.diff()).toMatchObject({ status: "Synced", warnings: [] });
    },
    rule("Secret", lists),
  );
}

describe.concurrent("rules in argocd-cm", () => {
  const lists = "jsonPointers: [/data/a]";
  test.each([
    ["resource.customizations.ignoreDifferences.ConfigMap", lists, "Synced"],
    ["resource.customizations.ignoreDifferences.all", "managedFieldsManagers: [tuner]", "Synced"],
    ["resource.customizations.ignoreDifferences.apps_Deployment", lists, "OutOfSync"],
    ["resource.customizations", `"*/Config*":\n  ignoreDifferences: "jqPathExpressions: [.data.a]"`, "Synced"],
    ["resource.customizations.ignoreResourceUpdates.all", lists, "OutOfSync"],
  ])("%s: %s gives %s", async (key, value, status) => {
    const app = await newApp({ settings: { [key]: value } });
    await app.sync(config({ a: "1" }));
    await app.edit(config({}), { data: { a: "2" } }, "tuner");
    expect(await app.diff()).toMatchObject({ status, warnings: [] });
  });
});

test.concurrent("a rule that matches nothing is told why", async () => {
  const app = await newApp();
  await app.sync(web(), configMap("c", {}, { annotations: { "example.com/lock": "a" } }));
  const deployments = { group: "apps", kind: "Deployment" };
  const cases = [
    [{ kind: "Deployment", jsonPointers: ["/spec/replicas"] }, 'Set "group: apps"'],
    [{ group: "apps/v1", kind: "Deployment" }, 'Set "group: apps"'],
    [{ group: "apps", kind: "Deploymnt" }, 'Did you mean "Deployment"'],
    [{ ...deployments, name: "we*" }, "A name is exact"],
    [{ ...deployments, namespace: "other" }, 'not "other"'],
    [{ kind: "ConfigMap", jsonPointers: ["/metadata/annotations/example.com/lock"] }, "example.com~1lock"],
    [{ ...deployments, jsonPointers: ["spec.replicas"] }, "starts with a slash: /spec/replicas"],
    [{ ...deployments, jsonPointers: ["/spec/replica"] }, 'Did you mean "replicas"'],
    [{ ...deployments, jsonPointers: ["/spec/template/spec/containers/*/image"] }, "by its index only"],
    [{ ...deployments, jqPathExpressions: [".spec.nothing"] }, ".spec.nothing matches nothing"],
    [{ ...deployments, managedFieldsManagers: ["nobody"] }, '"nobody" owns nothing'],
  ];
  const quiet = [
    { ...deployments, jsonPointers: ["/status"] },
    { group: "apps", kind: "StatefulSet", jsonPointers: ["/spec/replicas"] },
    { group: "example.com", kind: "Deployment", jsonPointers: ["/spec/replicas"] },
    { group: "batch", kind: "*", jsonPointers: ["/spec/suspend"] },
  ];
  app.options.ignoreDifferences = [...cases.map(([entry]) => entry), ...quiet];
  expect(await app.warnings()).toEqual(cases.map(([, hint]) => expect.stringContaining(hint)));
});

test.concurrent("an invalid jq expression makes only its own objects Unknown", async () => {
  const app = await newApp();
  await app.sync(web(), config({}));
  app.options.ignoreDifferences = [{ kind: "ConfigMap", jqPathExpressions: [".data | select("] }];
  expect((await app.diff()).resources).toMatchObject([
    { status: "Synced" },
    { status: "Unknown", message: expect.stringContaining("is not valid") },
  ]);
});

inBothModes("the entry that a report offers ends the difference", async (app) => {
  await app.sync(web({ container: { env: [{ name: "HEAP", value: "1" }] } }));
  await app.edit(web(), replace(`${MAIN}/env/0/value`, "2"), "tuner");
  const [{ fields }] = (await app.diff()).resources;
  app.options.ignoreDifferences = fields.map(({ ignoreEntry }) => ignoreEntry);
  expect(await app.diff()).toMatchObject({ status: "Synced", warnings: [] });
});
