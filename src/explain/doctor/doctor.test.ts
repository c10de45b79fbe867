import { describe, expect, test } from "vitest";
import { maskFor } from "../../diff/index.ts";
import { ApiError } from "../../cluster/index.ts";
import { droppedFieldWarnings } from "../../engine/compare/warnings/unknown-fields.ts";
import { DEFAULT_SETTINGS, readSettings, overLimit, TercetError } from "../../model/index.ts";
import { GitFailure, unfinished } from "../../source/fetch/git/failures.ts";
import { refuseUnsupported } from "../../source/index.ts";
import { doctorText, styleOf } from "../../views/index.ts";
import { argoFindings } from "./argo.ts";
import { falseOutOfSync, unexpectedChanges, unsharedComplaints, wouldChange } from "./disagreement.ts";
import { failureFinding, refusalOf } from "./failure.ts";
import { fightOver, repeatedHeals } from "./fights.ts";
import { objectFindings, warningFindings } from "./objects.ts";
import { keyFindings, refusedSettings } from "./settings.ts";
import { specWarnings } from "./spec.ts";
import { storedText } from "./stored.ts";
import { concluded } from "./verdict.ts";

const app = (status = {}, spec = {}, metadata = {}) => ({
  apiVersion: "argoproj.io/v1alpha1",
  kind: "Application",
  metadata: { name: "shop", namespace: "argocd", ...metadata },
  spec: { project: "default", source: { repoURL: "r", path: "." }, destination: { name: "in-cluster" }, ...spec },
  status,
});
const says = (status: string, resources = []) => ({ sync: { status }, resources });
const WEB = { group: "apps", kind: "Deployment", namespace: "shop", name: "web" };
const field = (path: string, more: object) => ({ path, label: path.slice(1).replaceAll("/", "."), ...more });
const kinds = (findings) => findings.map(({ severity, check }) => `${severity} ${check}`);
const automated = (settings = {}) => ({ syncPolicy: { automated: settings } });
const controller = (image: string) => ({
  kind: "StatefulSet",
  metadata: { name: "argocd-application-controller" },
  spec: { replicas: 1, template: { spec: { containers: [{ image }] } } },
});

describe("settings", () => {
  test.each([
    [{ "dex.config": "connectors: []" }, ["note unsupported"]],
    [{ "oidc.config": "azure: { useWorkloadIdentity: true }" }, ["note unsupported"]],
    [{ "oidc.config": "enableUserInfoGroups: true" }, []],
    [{ "exec.enabled": "false", "timeout.reconciliation": "180s", "timeout.hard.reconciliation": "0s" }, []],
    [{ "timeout.reconciliation": "0" }, ["note unsupported"]],
    [{ "resource.customizations": "apps/Deployment:\n  actions: x" }, []],
    [{ "resource.customizations.health.Widget": "x", "redis.server": "x", "controller.status.processors": "9" }, []],
    [{ "resource.exclusion": "x" }, ["problem setting"]],
    [{ "ui.bannercontent": "x", "ga.trackingid": "x" }, []],
    [{ "a.key.of.a.later.release": "x" }, ["unchecked setting"]],
    [{ "users.anonymous.enabled": "True", "server.insecure": "true" }, ["problem setting", "problem setting"]],
    [{ "server.maxPodLogsToRender": "ten" }, ["blocker setting"]],
  ])("%j", (data, expected) => expect(kinds(keyFindings("argocd-cm", data))).toEqual(expected));

  test.each([
    [{ "server.rootpath": "/argo", "server.basehref": "/argo" }, []],
    [{ "server.rootpath": "", "server.disable.auth": "false", "server.listen.address": "0.0.0.0" }, []],
    [{ "server.listen.address": "127.0.0.1" }, ["blocker unsupported"]],
    [{ "reposerver.oci.layer.media.types": "application/vnd.oci.image.layer.v1.tar" }, ["blocker unsupported"]],
    [{ "reposerver.max.combined.directory.manifests.size": "1M", "server.sync.replace.allowed": "false" }, []],
  ])("the parameters %j", (data, expected) =>
    expect(kinds(keyFindings("argocd-cmd-params-cm", data))).toEqual(expected),
  );

  test("a value that Tercet refuses blocks a move", () => {
    const settings = readSettings({ "application.resourceTrackingMethod": "labels" });
    expect(refusedSettings(settings, { "policy.matchMode": "exact" }).map(({ message }) => message)).toEqual([
      expect.stringContaining('Did you mean "label"?'),
      expect.stringContaining("policy.matchMode"),
    ]);
    expect(refusedSettings(DEFAULT_SETTINGS, {})).toEqual([]);
  });

  test("Argo CD 2 must say that it tracks by label", () => {
    const found = (tag: string, data = {}) =>
      argoFindings({
        applications: [],
        workloads: [controller(`registry.example/argoproj/argocd:${tag}`)],
        settings: readSettings(data),
      });
    expect(kinds(found("v2.14.3"))).toEqual(["blocker setting"]);
    expect([...found("v3.2.1"), ...found("v2.14.3", { "application.resourceTrackingMethod": "label" })]).toEqual([]);
  });

  test("where Argo CD's version cannot be seen, its tracking is unchecked", () => {
    const found = (data) => kinds(argoFindings({ applications: [], settings: readSettings(data) }));
    expect([found({}), found({ "application.resourceTrackingMethod": "label" })]).toEqual([["unchecked access"], []]);
  });
});

describe("a false OutOfSync", () => {
  const ROUTE = { ...WEB, group: "gateway.networking.k8s.io", kind: "HTTPRoute" };
  const cause = (key: object, fields: object[], warnings = []) => {
    const diff = { status: "Synced", resources: [{ ...key, status: "Synced", fields }], warnings };
    return falseOutOfSync(app(says("OutOfSync", [{ ...key, status: "OutOfSync" }])), diff, "argocd")[0].details[0];
  };

  test("gets its likeliest cause", () => {
    const weight = field("/spec/rules/0/weight", { reason: "defaulted", live: 1 });
    expect(cause(ROUTE, [weight])).toContain("the server has filled in spec.rules.0.weight");
    expect(cause(WEB, [weight])).toContain("may be out of date");
    const paused = field("/spec/paused", { reason: "defaulted", desired: false });
    expect(cause(ROUTE, [paused])).toContain("leaves out");
    expect(cause(WEB, [paused])).toContain("may be out of date");
    const claim = ["kind", "apiVersion", "spec/volumeMode"].map((name) =>
      field(`/spec/volumeClaimTemplates/0/${name}`, { reason: "defaulted", live: "x" }),
    );
    expect(cause(WEB, [field("/metadata/labels", { reason: "defaulted", desired: {} }), ...claim])).toMatch(
      /has filled in \S+\.kind(,| and) \S+\.apiVersion, which/,
    );
    expect(cause(WEB, [field("/data/password", { reason: "generated" })])).toContain(
      "the chart makes up data.password",
    );
    const subject = {
      desired: { apiVersion: "apps/v1", kind: "Deployment", metadata: WEB },
      unknownFields: [{ path: ["spec", "replica"], hint: "" }],
    };
    expect(cause(WEB, [], droppedFieldWarnings(subject, "a.yaml:1"))).toContain("unknown field /spec/replica");
  });

  test("is not claimed of an object that could not be looked for", () => {
    const stored = app(says("OutOfSync", [{ ...WEB, status: "OutOfSync", requiresPruning: true }]));
    const diff = { status: "Synced", resources: [], warnings: [{ type: "UnseenResourceWarning", message: "" }] };
    expect(falseOutOfSync(stored, diff, "argocd")).toEqual([]);
  });
});

test.each([
  ["Synced", automated(), "update", ["blocker would-change"]],
  ["Unknown", automated(), "create", ["blocker would-change"]],
  ["Synced", automated(), "prune", ["problem would-change"]],
  ["Synced", automated({ prune: true }), "prune", ["blocker would-change"]],
  ["Synced", automated({ prune: true }), "keep", []],
  ["Synced", {}, "update", ["problem would-change"]],
  ["OutOfSync", automated(), "update", []],
])("stored as %s with %j, a change that is %s", (status, spec, action, expected) => {
  const application = app(says(status), spec);
  const diff = { status: "OutOfSync", resources: [{ ...WEB, action, fields: [] }] };
  expect(kinds(wouldChange(application, unexpectedChanges(application, diff), "argocd"))).toEqual(expected);
});

test.each([
  [{ status: "OutOfSync" }, "update", 0],
  [{ status: "OutOfSync" }, "prune", 1],
  [{ status: "OutOfSync", requiresPruning: true }, "prune", 0],
  [{ status: "OutOfSync", requiresPruning: true }, "update", 1],
  [{ status: "Synced" }, "prune", 1],
])("an object listed as %j, which Tercet would %s", (listed, action, count) => {
  const diff = { status: "OutOfSync", resources: [{ ...WEB, action, fields: [] }] };
  expect(unexpectedChanges(app(says("OutOfSync", [{ ...WEB, ...listed }])), diff)).toHaveLength(count);
});

test.each([
  ["Synced", new TercetError("helm failed: a template is wrong"), "blocker comparison"],
  ["Unknown", new TercetError("helm failed: a template is wrong"), "problem comparison"],
  [
    "Unknown",
    refusalOf(() => refuseUnsupported({ application: { spec: { sourceHydrator: {} } }, sources: [] }))[0],
    "blocker unsupported",
  ],
  ["Synced", unfinished("not-found"), "unchecked access"],
  [
    "Synced",
    new TercetError("Source 2: silent", { cause: new GitFailure("silent", "unreachable") }),
    "unchecked access",
  ],
  ["Synced", overLimit("The time to fetch", DEFAULT_SETTINGS.limits, "fetchSeconds"), "unchecked access"],
  [
    "Synced",
    new ApiError(403, { message: 'secrets "db" is forbidden: User "ada" cannot get resource' }),
    "unchecked access",
  ],
])("stored as %s, the failure %s", (status, { message, problem }, expected) => {
  expect(kinds([failureFinding(app(says(status)), message, problem.code)])).toEqual([expected]);
});

test("an error or ill health that Tercet does not share is reported, without the error's text", () => {
  const stored = app({
    conditions: [{ type: "ComparisonError", message: "--set key=hunter2" }],
    health: { status: "Degraded" },
  });
  const findings = unsharedComplaints(stored, "Synced", "Healthy");
  expect(kinds(findings)).toEqual(["problem comparison", "problem health"]);
  expect(JSON.stringify(findings)).not.toContain("hunter2");
  expect(unsharedComplaints(stored, "Unknown", "Degraded")).toEqual([]);
});

test("many warnings of one type make one finding", () => {
  const warnings = ["a.", "b.", "c.", "d."].map((message) => ({ type: "SharedResourceWarning", message }));
  expect(warningFindings(app(), warnings)).toMatchObject([{ check: "field-fight", details: ["b.", "c.", "d."] }]);
});

describe("fights", () => {
  test("a person's edit is none", () => {
    const healed = (count) => ({
      operationState: { operation: { sync: { autoHealAttemptsCount: count, resources: [WEB] } } },
    });
    const by = (manager?: string, status = {}) =>
      fightOver(app(status), { ...WEB, fields: [field("/a", { reason: "drifted", manager })] });
    expect([...by("kubectl-edit", healed(5)), ...by("argocd-server"), ...by()]).toEqual([]);
    expect([...by("OpenAPI-Generator"), ...by("OpenAPI-Generator", healed(1))]).toEqual([]);
    expect(kinds(by("OpenAPI-Generator", healed(3)))).toEqual(["problem field-fight"]);
    expect(kinds(by("operator"))).toEqual(["problem field-fight"]);
  });

  test("recent self-heals in a row tell of one", () => {
    const startedAt = "2026-01-01T00:00:00Z";
    const healed = (count: number, minutesAgo: number) => {
      const operation = { sync: { autoHealAttemptsCount: count, resources: [WEB] } };
      return repeatedHeals(
        app({ operationState: { operation, startedAt } }),
        Date.parse(startedAt) + minutesAgo * 60_000,
      );
    };
    expect(healed(7, 5)[0].message).toContain("Deployment web 7 times in a row");
    expect([...healed(1, 5), ...healed(7, 90)]).toEqual([]);
  });
});

test("an automated application that deploys Argo CD's controller blocks a move", () => {
  const key = { group: "apps", kind: "StatefulSet", namespace: "argocd", name: "argocd-application-controller" };
  const found = (spec: object, server = "https://kubernetes.default.svc") => {
    const comparison = { targets: [{ key, manifest: controller("argocd") }], desired: { hooks: [] } };
    return kinds(objectFindings({ context: { application: app({}, spec), server }, comparison }, "argocd"));
  };
  expect([found(automated()), found({}), found(automated(), "https://far")]).toEqual([
    ["blocker argo-cd"],
    ["note argo-cd"],
    [],
  ]);
});

test("a misspelt field that the server has dropped is found in the last applied copy", () => {
  const annotations = {
    "kubectl.kubernetes.io/last-applied-configuration": JSON.stringify(app({}, automated({ selfheal: true }))),
  };
  expect(specWarnings(app({}, automated(), { annotations }))[0].message).toContain('Did you mean "selfHeal"?');
});

test("a stored message gives away no Secret", () => {
  const secret = { apiVersion: "v1", kind: "Secret", metadata: { name: "db" }, stringData: { password: "hunter2!" } };
  const mask = maskFor([secret], DEFAULT_SETTINGS);
  expect(storedText("the hook printed hunter2!", mask)).toBe("the hook printed <hidden>");
  expect(storedText('error when applying patch: {"stringData":{"old":"former"}}', mask)).not.toContain("former");
});

describe("the report", () => {
  const finding = (severity: string, message = severity) => ({ severity, check: "option", message });
  const report = (...lists: object[][]) =>
    concluded({
      namespace: "argocd",
      complete: true,
      installation: [],
      applications: lists.map((findings, index) => ({ name: `app${index}`, namespace: "argocd", findings })),
    });

  test("is Safe only where nothing blocks and everything was checked", () => {
    const verdicts = [
      ["note", "problem"],
      ["problem", "unchecked"],
      ["unchecked", "blocker"],
    ].map((severities) => report(severities.map((each) => finding(each))).verdict);
    expect(verdicts).toEqual(["Safe", "Unknown", "Unsafe"]);
  });

  test("stays short for a thousand applications, and cannot steer a terminal", () => {
    const many = report(
      ...Array.from({ length: 1000 }, (_, index) => [
        finding("unchecked", "dead\x1b[2J"),
        finding("problem", `own ${index}`),
      ]),
    );
    const text = doctorText(many, styleOf());
    expect(text).toContain("app0, app1, app2, app3, app4, and 995 more [option]\n    dead\\u001b[2J\n");
    expect(text).toContain("… and 985 more. --all lists them.");
    expect(doctorText(many, styleOf(), { all: true })).toContain("own 999");
  });
});
