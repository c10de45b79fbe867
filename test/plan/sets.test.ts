import { describe, expect, test } from "vitest";
import { unrestricted } from "../../src/access/index.ts";
import { generate } from "../../src/library/index.ts";
import { Cluster, loadKubeconfig } from "../../src/cluster/index.ts";
import { examine, reportOf } from "../../src/explain/index.ts";
import { applyMergePatch } from "../../src/model/index.ts";
import { directBackend } from "../../src/service/index.ts";
import { cluster } from "../support/cluster.ts";
import { configMap } from "../support/manifests.ts";
import { setManifest } from "../support/sets.ts";
import { automated, site } from "./support.ts";

const folders = (...names: string[]) =>
  Object.fromEntries(names.map((name) => [`apps/${name}/a.yaml`, configMap(name)]));
const without = (...names: string[]) => Object.fromEntries(names.map((name) => [`apps/${name}/a.yaml`, null]));

/** A root application that deploys a set of folders, whose Applications are stored as its controller would store them. */
async function fleet(names: string[], deployed = names) {
  const place = await site();
  const { repo, homeNamespace, app } = place;
  const { metadata, spec } = app("{{path.basename}}", { path: "{{path}}", ...automated });
  const git = { repoURL: repo.url, revision: "main", directories: [{ path: "apps/*" }] };
  const set = setManifest(homeNamespace, {
    generators: [{ git }],
    template: { metadata: { name: metadata.name }, spec },
  });
  const changed = (change: object) => ({ "root/set.yaml": { ...set, spec: { ...set.spec, ...change } } });
  repo.commit({ ...folders(...names), ...changed({}) });
  const root = app("root", automated);
  await place.deploy(root);
  const { name, uid } = (await cluster.get(set)).metadata;
  const ownerReferences = [{ apiVersion: set.apiVersion, kind: set.kind, name, uid, controller: true }];
  for (const { application, origins } of (await generate(set)).applications) {
    const owned = applyMergePatch(application, { metadata: { ownerReferences } });
    await (deployed.some((each) => origins[0].item === `apps/${each}`) ? place.deploy(owned) : cluster.create(owned));
  }
  return { ...place, set, git, root, changed };
}

describe.concurrent("a set under a parent", async () => {
  const { branch, plan, outline, entry, set, git, root, changed, homeNamespace } = await fleet(["a", "b"]);
  const { template } = set.spec;

  test("a folder adds or deletes an Application, with its objects, also from the root's or the set's file", async () => {
    branch("folders", { ...folders("c"), ...without("b") });
    for (const start of [{}, { roots: [root] }, { roots: [], rootSets: [set] }]) {
      const result = await plan("folders", start);
      expect(outline(result)).toEqual({ b: ["removed", "prune b"], c: ["added", "create c"] });
      expect(entry(result, "b")).toMatchObject({ automatic: true, parent: `ApplicationSet ${set.metadata.name}` });
    }
  });

  test("a change of the set itself changes and deletes Applications", async () => {
    const directories = [...git.directories, { path: "apps/b", exclude: true }];
    const labelled = { ...template, metadata: { ...template.metadata, labels: { team: "red" } } };
    branch("edit", changed({ generators: [{ git: { ...git, directories } }], template: labelled }));
    expect(outline(await plan("edit"))).toMatchObject({ a: ["changed"], b: ["removed", "prune b"] });
  });

  test("a renamed Application keeps its objects", async () => {
    branch("rename", changed({ template: { ...template, metadata: { name: `new-${template.metadata.name}` } } }));
    const { a, "new-a": renamed } = outline(await plan("rename"));
    expect([a, renamed[0]]).toEqual([["removed", "keep a"], "added"]);
  });

  test("an Application that moves to another set is passed on, and one that both want fails the plan", async () => {
    const only = (...directories: object[]) => ({ generators: [{ git: { ...git, directories } }] });
    const other = { "root/other.yaml": setManifest(homeNamespace, { ...set.spec, ...only({ path: "apps/b" }) }) };
    branch("both", other);
    branch("moved", { ...other, ...changed(only({ path: "apps/a" })) });
    const moved = await plan("moved");
    expect([moved.verdict, outline(moved).b]).toEqual(["changes", ["changed"]]);
    expect((await plan("both")).verdict).toBe("fails");
  });

  test("a deleted set takes its Applications along", async () => {
    branch("drop", { "root/set.yaml": configMap("instead") });
    expect(outline(await plan("drop"))).toMatchObject({ a: ["removed", "prune a"], b: ["removed", "prune b"] });
  });

  test("a set that would break fails the plan, and deletes nothing", async () => {
    branch("broken", changed({ generators: [{ git: { ...git, directories: [{ path: "apps/[" }] } }] }));
    const result = await plan("broken");
    expect([result.verdict, Object.keys(outline(result))]).toEqual([
      "fails",
      [`ApplicationSet ${set.metadata.name}`, "root"],
    ]);
  });

  test("doctor says whether Tercet would generate what is there", async () => {
    const client = new Cluster(await loadKubeconfig({ kubeconfig: cluster.kubeconfig }));
    const findings = async () => {
      const examined = await examine(
        directBackend(client, homeNamespace),
        unrestricted(""),
        {},
        new AbortController().signal,
      );
      return (await reportOf(examined)).installation.map(({ severity, message }) => `${severity} ${message}`);
    };
    expect(await findings()).toEqual([]);
    const other = (name: string, spec: object) => {
      const manifest = setManifest(homeNamespace, {
        template: { ...template, metadata: { name: "{{app}}" } },
        ...spec,
      });
      return cluster.create({ ...manifest, metadata: { ...manifest.metadata, name } });
    };
    const generators = [{ list: { elements: [{ app: "new" }] } }];
    await other("behind", { generators });
    await other("hashing", {
      generators,
      goTemplate: true,
      template: { metadata: { name: "{{ bcrypt .app }}" }, spec: {} },
    });
    expect(await findings().finally(() => client.close())).toEqual([
      "blocker For the ApplicationSet behind, Tercet would create 1 Application.",
      expect.stringMatching(/^blocker Tercet cannot generate the ApplicationSet hashing: .*bcrypt/s),
    ]);
  });
});

test("deleting most of a set waits for a confirmation", async () => {
  const gone = ["b", "c", "d", "e", "f", "g"];
  const { branch, plan, entry } = await fleet(["a", ...gone], []);
  branch("most", without(...gone));
  const result = await plan("most");
  expect(result.warnings).toContainEqual(expect.stringContaining("would delete 6 of its 7 Applications at once"));
  expect(entry(result, "b")).toMatchObject({
    change: "removed",
    automatic: false,
    sync: expect.stringContaining("appset confirm"),
  });
});
