import { describe, expect, test } from "vitest";
import { type Application, type AppProject, readSettings } from "../../model/index.ts";
import { impersonatedUser } from "./impersonation.ts";
import { countsAsOrphan } from "./orphans.ts";
import { effectiveProject } from "./project.ts";
import { kindViolation, matchesNamespace, objectViolation, projectViolations } from "./rules.ts";
import { permitsRepository, sourceViolations } from "./sources.ts";

const project = (spec: AppProject["spec"]) => ({ name: "team", spec });
const cluster = { server: "https://prod.example.com", name: "prod", namespaces: [] };
const key = (group: string, kind: string, namespace = "", name = "one") => ({ group, kind, namespace, name });

function placement(namespace = "shop", from = "argocd") {
  const spec = { project: "team", source: { repoURL: "https://host/a" }, destination: { name: "prod", namespace } };
  const application = { metadata: { name: "shop", namespace: from }, spec } as Application;
  return { application, cluster, homeNamespace: "argocd" };
}

describe("sourceRepos", () => {
  test.each([
    [[], "https://host/a/b", false],
    [["*"], "git@host:a/b.git", true],
    [["https://host/a/b"], "https://HOST/a/b.git", true],
    [["https://host/a/*"], "https://host/a/b", true],
    [["https://host/a/*"], "https://host/a/b/c", false],
    [["https://host/a/**"], "https://host/a/b/c", true],
    [["https://host/a/**"], "https://host/a", false],
    [["https://host/a/**"], "https://host/a.git", false],
    [["!https://host/a/**"], "https://host/a", true],
    [["!https://host/a/**"], "https://host/a/", false],
    [["https://host/**/b"], "https://host/b", true],
    [["https://host/**/b*"], "https://host/b", false],
    [["https://host/[^a]"], "https://host/b", false],
    [["git@host:a/*"], "ssh://git@host/a/b.git", true],
    [["file:///srv/*"], "file:///srv/a", true],
    [["https://host/a/*"], "https://host/a/My%20Repo", true],
    [["registry.host/charts/*"], "registry.host/charts/web", true],
    [["!https://host/a/*"], "https://other/b", true],
    [["*", "!https://host/a/*"], "https://host/a/b", false],
    [["!https://host/a/*"], "https://user@host:443/a/b/", false],
    [["!https://host/a/*"], "https://host/c/../a/b", false],
    [["!https://host/a/*"], "https://host/%61/b", false],
    [["!https://host/a/*"], "https://host//a/b", false],
    [["https://host/a/**"], "https://host/a/%2e%2e/c", false],
    [["https://host/a/**"], "https://host/a/.\t./c", false],
    [["https://*.host/**"], "https://other#.host/a", false],
    [["https://host/a?b=c"], "https://host/a?b=c", true],
  ])("%j permits %s: %s", (sourceRepos, url, permitted) => {
    expect(permitsRepository(project({ sourceRepos }), url)).toBe(permitted);
  });

  test("a refusal does not show a URL's password", () => {
    expect(sourceViolations(project({}), [{ repoURL: "https://me:hunter2@host/a" }])[0]).toContain(" https://host/a.");
  });
});

describe("destinations", () => {
  const ANY = { server: "*", namespace: "*" };
  test.each([
    [[], false],
    [[ANY], true],
    [[{ name: "pro*", namespace: "shop" }], true],
    [[{ server: "https://*.example.com", namespace: "other" }], false],
    [[{ namespace: "*" }], false],
    [[{ server: "*", namespace: "!kube-*" }], true],
    [[ANY, { name: "!prod", namespace: "other" }], false],
    [[ANY, { server: "!https://prod.*", namespace: "shop" }], false],
    [[ANY, { server: "!https://prod.*", namespace: "other" }], true],
    [[ANY, { server: "*", namespace: "!shop" }], false],
    [[ANY, { name: "prod", namespace: "!shop" }], true],
  ])("%j permits shop on prod: %s", (destinations, permitted) => {
    expect(projectViolations(project({ sourceRepos: ["*"], destinations }), placement()).length === 0).toBe(permitted);
  });

  test("permitOnlyProjectScopedClusters needs the cluster to name the project", () => {
    const strict = project({ sourceRepos: ["*"], destinations: [ANY], permitOnlyProjectScopedClusters: true });
    expect(projectViolations(strict, placement())[0]).toContain("Set project: team in that cluster's Secret.");
    expect(projectViolations(strict, { ...placement(), cluster: { ...cluster, project: "team" } })).toEqual([]);
  });

  test("a cluster-scoped object needs the Application's own destination", () => {
    const rules = project({
      destinations: [{ ...ANY, namespace: "shop" }],
      clusterResourceWhitelist: [{ group: "*", kind: "*" }],
    });
    expect(objectViolation(rules, placement(), key("", "Namespace"))).toBeUndefined();
    expect(objectViolation(rules, placement("other"), key("", "Namespace"))).toContain("spec.destinations");
  });
});

test.each([
  [{}, key("apps", "Deployment", "shop"), true],
  [{}, key("", "Namespace"), false],
  [{ namespaceResourceWhitelist: [] }, key("apps", "Deployment", "shop"), false],
  [{ namespaceResourceWhitelist: [{ group: "*", kind: "Config*" }] }, key("", "ConfigMap", "shop"), true],
  [{ namespaceResourceWhitelist: [{ group: "", kind: "{Secret,Pod}" }] }, key("", "Pod", "shop"), false],
  [
    { namespaceResourceBlacklist: [{ group: "*.k8s.io", kind: "*" }] },
    key("rbac.authorization.k8s.io", "Role", "shop"),
    false,
  ],
  [{ clusterResourceWhitelist: [{ group: "", kind: "Namespace", name: "o*" }] }, key("", "Namespace"), true],
  [{ clusterResourceWhitelist: [{ group: "", kind: "Namespace", name: "t*" }] }, key("", "Namespace"), false],
  [
    { clusterResourceWhitelist: [{ group: "*", kind: "*" }], clusterResourceBlacklist: [{ group: "", kind: "Node" }] },
    key("", "Node"),
    false,
  ],
])("the kind lists %j permit %j: %s", (spec, object, permitted) => {
  expect(kindViolation(project(spec), object) === undefined).toBe(permitted);
});

test.each([
  ["[^t]*", ["prod"]],
  ["[!t]*", ["team"]],
  ["{prod,team}", []],
])("a list of kinds reads the name %j as Go's shell patterns do", (name, covered) => {
  const spec = { clusterResourceWhitelist: [{ group: "", kind: "Namespace", name }] };
  const permits = (each) => !kindViolation(project(spec), { group: "", kind: "Namespace", namespace: "", name: each });
  expect(["prod", "team"].filter(permits)).toEqual(covered);
});

test("an Application from a namespace that is not let in learns nothing else", () => {
  expect(projectViolations(project({}), placement("shop", "tenant"))).toEqual([
    expect.stringContaining("spec.sourceNamespaces"),
  ]);
  expect(["team-*", "/^te.m/", "/(/", "team"].map((pattern) => matchesNamespace([pattern], "team-a"))).toEqual([
    true,
    true,
    false,
    false,
  ]);
});

describe("the effective project", () => {
  const stored = (name: string, spec: AppProject["spec"], labels = {}) => ({
    apiVersion: "",
    kind: "",
    metadata: { name, labels },
    spec,
  });
  const catalog = (globalProjects: string) => ({
    settings: readSettings({ globalProjects }),
    projects: [
      stored("team", { sourceRepos: ["a"] }, { tier: "guest" }),
      stored("all", { sourceRepos: ["b"], sourceNamespaces: ["*"] }),
    ],
    clusters: [
      { ...cluster, namespaces: ["shop"], project: "team" },
      { ...cluster, server: "https://other" },
    ],
    repositories: [
      { url: "c", project: "team" },
      { url: "d", project: "all" },
    ],
  });
  const selecting = (operator: string) =>
    `[{projectName: all, labelSelector: {matchExpressions: [{key: tier, operator: ${operator}, values: [guest]}]}}]`;

  test("has its global projects' lists, and what is registered for it", () => {
    expect(effectiveProject("team", catalog(selecting("In")))?.spec).toEqual({
      sourceRepos: ["a", "b", "c"],
      destinations: [{ server: cluster.server, namespace: "shop" }],
    });
    expect(effectiveProject("team", catalog(selecting("NotIn")))?.spec.sourceRepos).toEqual(["a", "c"]);
    expect(effectiveProject("other", catalog(""))).toBeUndefined();
  });

  test("is an error while globalProjects cannot be read", () => {
    expect(() => effectiveProject("team", catalog(selecting("Is")))).toThrow("argocd-cm: globalProjects must be");
  });
});

describe("impersonation", () => {
  const on = { "application.sync.impersonation.enabled": "true" };
  const accounts = (...names: string[]) =>
    project({
      destinationServiceAccounts: names.map((name) => ({ server: "*", namespace: "sh*", defaultServiceAccount: name })),
    });

  test("takes the first account that matches, and only when it is enabled", () => {
    expect(impersonatedUser(accounts("a", "b"), placement(), readSettings(on))).toBe("system:serviceaccount:shop:a");
    expect(impersonatedUser(accounts("ops:a"), placement(), readSettings(on))).toBe("system:serviceaccount:ops:a");
    expect(impersonatedUser(accounts("a"), placement(), readSettings({}))).toBeUndefined();
  });

  test("without an account falls back only where it is not enforced", () => {
    expect(() => impersonatedUser(accounts(), placement(), readSettings(on))).toThrow("has no service account");
    const lax = readSettings({ ...on, "application.sync.impersonation.enforced": "false" });
    expect(impersonatedUser(accounts(), placement(), lax)).toBeUndefined();
    for (const name of [" ", "*", "a:b:c"])
      expect(() => impersonatedUser(accounts(name), placement(), lax)).toThrow("Write NAME");
  });
});

test("what Kubernetes makes, and what the project forbids, is no orphan", () => {
  const rules = project({ orphanedResources: {}, namespaceResourceBlacklist: [{ group: "", kind: "ResourceQuota" }] });
  const keys = [key("", "ServiceAccount", "shop", "default"), key("", "ResourceQuota", "shop"), key("", "Pod", "shop")];
  expect(keys.map((each) => countsAsOrphan(rules, each))).toEqual([false, false, true]);
});
