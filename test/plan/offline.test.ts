import { describe, expect, test } from "vitest";
import { planMerge } from "../../src/explain/index.ts";
import { tercet } from "../support/cli.ts";
import { application, configMap, deployment, secret } from "../support/manifests.ts";
import { repository } from "../support/repository.ts";
import { scratch } from "../support/scratch.ts";

const MARKER = "marker-offline-7c1e";
const syncPolicy = { automated: { prune: true } };
const cascading = { finalizers: ["resources-finalizer.argocd.argoproj.io"] };
const kept = { annotations: { "argocd.argoproj.io/sync-options": "Prune=false" } };

function site() {
  const repo = repository({ "README.md": "notes" });
  const app = (name, meta = {}, namespace = "shop") =>
    application(name, { repoURL: repo.url, path: name, namespace, syncPolicy }, meta);
  function branch(files) {
    repo.git("switch", "--quiet", "--create", "topic");
    repo.commit(files);
    repo.git("switch", "--quiet", "main");
  }
  const proposal = { repository: repo.url, base: "HEAD", head: { revision: "topic" } };
  const plan = (roots, rootSets = []) => planMerge({ ...proposal, namespace: "argocd", roots, rootSets });
  return { repo, app, branch, plan };
}

const outline = ({ applications }) =>
  Object.fromEntries(
    applications.map(({ name, change, changes }) => [
      name,
      [change, ...changes.map((each) => [each.action, each.name, ...each.fields.map(({ label }) => label)].join(" "))],
    ]),
  );

describe.concurrent("a plan with no cluster", () => {
  test("names what changes, what is deleted and what is spared, and no secret value", async () => {
    const { repo, app, branch } = site();
    repo.commit({
      "shop/web.yaml": deployment("web", { replicas: 1 }),
      "shop/db.yaml": secret("db", { password: `old-${MARKER}` }),
      "shop/rest.yaml": [configMap("same"), configMap("doomed"), configMap("kept", {}, kept)],
    });
    branch({
      "shop/web.yaml": deployment("web", { replicas: 2 }),
      "shop/db.yaml": secret("db", { password: `new-${MARKER}` }),
      "shop/rest.yaml": [configMap("same"), configMap("new")],
    });
    const file = `${scratch({ "shop.yaml": app("shop") })}/shop.yaml`;
    const args = ["plan", "--offline", "--repo", repo.url, "--revision", "topic", "-f", file, "-o", "json"];
    const { code, stdout } = await tercet([...args, "--kubeconfig", "/nowhere"]);
    expect(code).toBe(1);
    expect(outline(JSON.parse(stdout))).toEqual({
      shop: [
        "changed",
        "update db data.password",
        "create new",
        "update web spec.replicas",
        "prune doomed",
        "keep kept",
      ],
    });
    for (const value of [MARKER, btoa(`old-${MARKER}`), btoa(`new-${MARKER}`)]) expect(stdout).not.toContain(value);
  });

  test("follows children, and hands an object over between them", async () => {
    const { repo, app, branch, plan } = site();
    repo.commit({
      "root/all.yaml": [app("old", cascading), app("loose"), app("idle")],
      "old/a.yaml": [configMap("moving"), configMap("gone")],
      "loose/a.yaml": configMap("left"),
      "idle/a.yaml": configMap("idle"),
    });
    branch({ "root/all.yaml": [app("new"), app("idle")], "new/a.yaml": configMap("moving") });
    const result = await plan([app("root", {}, "argocd")]);
    expect(outline(result)).toEqual({
      root: ["changed", "create new", "prune old", "prune loose"],
      new: ["added", "create moving"],
      old: ["removed", "keep moving", "prune gone"],
      loose: ["removed", "keep left"],
    });
    expect(result.unaffected).toBe(1);
  });

  test("shows what an edit of the named files themselves would do", async () => {
    const { repo, app, branch } = site();
    const setOf = (...names: string[]) => ({
      apiVersion: "argoproj.io/v1alpha1",
      kind: "ApplicationSet",
      metadata: { name: "apps" },
      spec: {
        generators: [{ list: { elements: names.map((name) => ({ name })) } }],
        template: { metadata: { name: "{{name}}" }, spec: app("{{name}}").spec },
      },
    });
    const folders = ["shop", "new", "one", "two"].map((name) => [`${name}/a.yaml`, configMap(name)]);
    repo.commit({ "all.yaml": [app("shop"), setOf("one")], ...Object.fromEntries(folders) });
    branch({ "all.yaml": [app("shop", {}, "elsewhere"), app("new"), setOf("one", "two")] });
    const clone = scratch();
    repo.git("clone", "--quiet", "--branch", "topic", repo.url, clone);
    const { stdout } = await tercet(["plan", "--offline", "--local", clone, "-f", `${clone}/all.yaml`, "-o", "json"]);
    expect(outline(JSON.parse(stdout))).toEqual({
      new: ["added", "create new"],
      shop: ["changed", "create shop", "prune shop"],
      two: ["added", "create two"],
    });
  });

  test("expands a set", async () => {
    const { repo, branch, plan } = site();
    repo.commit({ "apps/a/a.yaml": configMap("a"), "apps/b/b.yaml": configMap("b") });
    branch({ "apps/b/b.yaml": null, "apps/c/c.yaml": configMap("c") });
    const { metadata, spec } = application("{{path.basename}}", {
      repoURL: repo.url,
      path: "{{path}}",
      namespace: "shop",
    });
    const set = {
      apiVersion: "argoproj.io/v1alpha1",
      kind: "ApplicationSet",
      metadata: { name: "apps" },
      spec: {
        generators: [{ git: { repoURL: repo.url, revision: "HEAD", directories: [{ path: "apps/*" }] } }],
        template: { metadata: { name: metadata.name }, spec },
      },
    };
    expect(outline(await plan([], [set]))).toEqual({ b: ["removed", "prune b"], c: ["added", "create c"] });
  });

  test("takes a chart's random value for no change, and a file that no longer parses for a failure", async () => {
    const { repo, app, branch, plan } = site();
    repo.commit({
      "chart/Chart.yaml": { apiVersion: "v2", name: "chart", version: "1.0.0" },
      "chart/templates/a.yaml": secret("random", { password: "{{ randAlphaNum 16 }}" }),
      "plain/a.yaml": configMap("a"),
    });
    branch({ "chart/templates/b.yaml": configMap("b"), "plain/a.yaml": "kind: [" });
    const result = await plan([app("chart"), app("plain")]);
    expect(outline(result)).toEqual({ chart: ["changed", "create b"], plain: ["changed"] });
    expect(result.verdict).toBe("fails");
  });
});
