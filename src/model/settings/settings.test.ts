import { expect, test } from "vitest";
import { rowOf, readSettings, SETTING_ROWS, setting, settingsData, valueIn } from "./settings.ts";

test.each([
  ["users.anonymous.enabled", { true: true, True: false, "1": false, "true\n": false }],
  ["cluster.inClusterEnabled", { false: false, False: true, "": true }],
  ["helm.enable", { "": true, true: true, True: false, no: false }],
  ["admin.enabled", { F: false, "0": false, no: true }],
  ["server.rbac.disableApplicationFineGrainedRBACInheritance", { False: false, "": true }],
  ["server.sync.replace.allowed", { fAlSe: false, "0": true }],
  ["users.session.duration", { "7d": 604_800, "90m": 5400, "1h30m": 86_400, "60": 86_400 }],
  ["server.maxPodLogsToRender", { "0": 0, "": 10 }],
  ["controller.sync.timeout.seconds", { "90": 90, "5m": 0 }],
  ["helm.valuesFileSchemes", { "": [], "s3, https": ["s3", "https"] }],
])("%s is read as Argo CD reads it", (key, values) => {
  for (const [text, value] of Object.entries(values)) expect(setting({ [key]: text }, key), text).toEqual(value);
});

test("text that Argo CD fails on is an error, or disables the account", () => {
  const key = "application.sync.requireOverridePrivilegeForRevisionSync";
  expect(() => setting({ [key]: "yes" }, key)).toThrow(`argocd-cm: ${key} cannot be read`);
  expect(setting({ "accounts.ada.enabled": "no" }, "accounts.*.enabled", "ada")).toBe(false);
});

test("every default can be read, and none is refused", () => {
  const refused = SETTING_ROWS.filter((row) => {
    const value = valueIn(row, row.pattern);
    return row.treatment === "refused" && row.gap.when(value, {});
  });
  expect(refused).toEqual([]);
});

test("a key counts only in its own ConfigMap", () => {
  const main = { "server.sync.replace.allowed": "true", "application.namespaces": "*", url: "https://a" };
  expect(settingsData(main, { "server.sync.replace.allowed": "false", "admin.enabled": "true" })).toEqual({
    "server.sync.replace.allowed": "false",
    url: "https://a",
  });
  expect(rowOf("accounts.ada.enabled")?.pattern).toBe("accounts.*.enabled");
});

test("Argo CD's limits set Tercet's, unless those are given", () => {
  const { limits } = readSettings({
    "webhook.maxPayloadSizeMB": "2",
    "reposerver.helm.manifest.max.extracted.size": "5Mi",
    "reposerver.oci.manifest.max.extracted.size": "5M",
    "controller.ignore.normalizer.jq.timeout": "0s",
    "reposerver.git.request.timeout": "5s",
    "tercet.limits.gitRefsSeconds": "7",
  });
  expect(limits).toMatchObject({ webhookBytes: 2_097_152, extractedBytes: 5e6, scriptSeconds: 1, gitRefsSeconds: 7 });
});
