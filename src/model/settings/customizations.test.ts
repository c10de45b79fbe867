import { expect, test } from "vitest";
import { healthScriptFor, readSettings, systemIgnoreRules } from "../index.ts";

const KEY = "resource.customizations";

test("ignore rules come from split keys and the older map, and a split key wins", () => {
  const settings = readSettings({
    [KEY]: `
apps/Deployment:
  ignoreDifferences: "jsonPointers: [/old]"
"*.example.com/*":
  ignoreDifferences: |
    jqPathExpressions: [.spec.size]
batch/Job:
  health.lua: return {}
`,
    [`${KEY}.ignoreDifferences.apps_Deployment`]: "jsonPointers: [/spec/replicas]",
    [`${KEY}.ignoreDifferences.Service`]: "jsonPointers: [/spec/clusterIP]",
    [`${KEY}.ignoreDifferences.all`]: "managedFieldsManagers: [autoscaler]",
    [`${KEY}.ignoreResourceUpdates.all`]: "jsonPointers: [/status]",
  });
  expect(systemIgnoreRules(settings)).toEqual([
    {
      group: "apps",
      kind: "Deployment",
      jsonPointers: ["/spec/replicas"],
      origin: `${KEY}.ignoreDifferences.apps_Deployment`,
    },
    { group: "*.example.com", kind: "*", jqPathExpressions: [".spec.size"], origin: `${KEY}[*.example.com/*]` },
    { group: "", kind: "Service", jsonPointers: ["/spec/clusterIP"], origin: `${KEY}.ignoreDifferences.Service` },
    { group: "*", kind: "*", managedFieldsManagers: ["autoscaler"], origin: `${KEY}.ignoreDifferences.all` },
  ]);
});

test.each([
  ["db.example.com", "Widget", "exact", true],
  ["db.example.com", "WidgetSet", "longer than exact", false],
  ["db.example.com", "Gadget", "narrow", true],
  ["a.b.example.com", "Gadget", "broad", false],
  ["apps", "Deployment", "all", false],
  ["", "ConfigMap", "core", false],
  ["", "Pod", undefined, undefined],
])("the health script for %s/%s is: %s", (group, kind, script, openLibs) => {
  const settings = readSettings({
    [`${KEY}.health.all`]: "all",
    [KEY]: `
"*.example.com/*": { health.lua: broad }
"db.example.com/*": { health.lua: narrow, health.lua.useOpenLibs: true }
"db.example.com/Widget*": { health.lua: longer than exact }
db.example.com/Widget: { health.lua: overridden }
`,
    [`${KEY}.health.db.example.com_Widget`]: "exact",
    [`${KEY}.useOpenLibs.db.example.com_Widget`]: "true",
    [`${KEY}.health.ConfigMap`]: "core",
  });
  const found = healthScriptFor(settings, { group, kind });
  expect([found?.script, found?.openLibs]).toEqual([script, openLibs]);
});

test.each([
  [`${KEY}.ignoreDifference.all`, "{}", /"ignoreDifference" is not a type of customization.*ignoreDifferences/],
  [`${KEY}.ignoreDifferences.all`, "- /spec", /ignoreDifferences.all must be a map/],
  [`${KEY}.ignoreDifferences.all`, "jsonPointers: /spec", /jsonPointers must be a list of strings/],
  [`${KEY}.ignoreDifferences.all`, "a: [", /argocd-cm: resource.customizations.ignoreDifferences.all/],
  [KEY, "apps/Deployment: text", /must map each group\/Kind/],
])("%s: %s is refused", (key, value, message) => {
  expect(() => systemIgnoreRules(readSettings({ [key]: value }))).toThrow(message);
});
