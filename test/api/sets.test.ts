import { afterAll, describe, expect, test } from "vitest";
import { project } from "../projects/support.ts";
import { apiServer } from "../support/api.ts";
import { tercet } from "../support/cli.ts";
import { cluster, uniqueName } from "../support/cluster.ts";
import { configMap, secret } from "../support/manifests.ts";
import { repository } from "../support/repository.ts";
import { handleOf, listOf, setManifest, templateOf } from "../support/sets.ts";
import { until } from "../support/until.ts";

const api = await apiServer({
  users: { author: ["applicationsets, create, */*", "applicationsets, get, */*"], viewer: ["applications, get, */*"] },
});
afterAll(api.stop);
const { admin, users, namespace } = api;
const [ARGO, OWN] = ["/api/v1/applicationsets", "/api/tercet/v1/applicationsets"];
const onServer = (...args: string[]) => tercet([...args, "--server", api.url, "--auth-token", admin.token]);

const folders = (...names: string[]) =>
  Object.fromEntries(names.map((name) => [`apps/${name}/a.yaml`, configMap(name)]));

/** A set of a repository's folders, whose Applications nothing syncs. */
function ofFolders(names: string[], spec = {}) {
  const [repo, prefix] = [repository(folders(...names)), uniqueName("api")];
  const template = templateOf(repo.url, prefix, { name: "{{path.basename}}", path: "{{path}}" });
  delete template.spec.syncPolicy;
  const generators = [{ git: { repoURL: repo.url, revision: "main", directories: [{ path: "apps/*" }] } }];
  const manifest = setManifest(namespace, { generators, template, ...spec });
  return { ...handleOf(manifest, prefix), repo, prefix, name: manifest.metadata.name };
}

describe.concurrent("sets in the API", () => {
  test("one is tried, created, watched, replaced and deleted, and says where its Applications come from", async () => {
    const set = ofFolders(["a", "b"]);
    const { manifest, name, prefix } = set;
    const tried = await admin.ok("POST", `${ARGO}?dryRun=true`, manifest);
    expect(tried.status.resources.map((each) => each.name)).toEqual([`${prefix}-a`, `${prefix}-b`]);
    expect(await set.read()).toBeUndefined();

    const stream = await admin.stream(`/api/v1/stream/applicationsets?name=${name}`);
    await admin.ok("POST", ARGO, manifest);
    await stream.sees("both", ({ applicationSet }) => applicationSet.status?.resourcesCount === 2);
    expect((await admin.get(`${ARGO}/${name}/resource-tree`)).nodes).toMatchObject(
      ["a", "b"].map((each) => ({ name: `${prefix}-${each}`, parentRefs: [{ name }] })),
    );
    expect((await admin.get(`${OWN}/${name}`)).applications[1]).toMatchObject({
      cascades: true,
      origins: [{ field: "spec.generators[0].git", item: "apps/b", revision: set.repo.head() }],
    });
    const origin = async (client) => (await client.get(`/api/tercet/v1/applications/${prefix}-b/why`)).steps[0].text;
    expect(await origin(admin)).toMatch(/generates it, from apps\/b in file:.* \(spec.generators\[0\].git\)/);
    expect(await origin(users.viewer)).toBe(`The ApplicationSet ${name} generates it.`);

    const [listed, got] = await Promise.all([
      onServer("appset", "list"),
      tercet(["appset", "get", name, "-n", namespace], cluster),
    ]);
    expect(listed.stdout).toMatch(new RegExp(`^${namespace}/${name} +default +git +2 +\\S`, "m"));
    expect(got.stdout).toMatch(new RegExp(`^${prefix}-b .* apps/b$`, "m"));

    await users.author.ok("POST", ARGO, manifest);
    const keeping = { ...manifest, spec: { ...manifest.spec, syncPolicy: { applicationsSync: "create-update" } } };
    expect((await admin.call("POST", ARGO, keeping)).body.message).toContain("use upsert");
    expect((await users.author.call("POST", `${ARGO}?upsert=true`, keeping)).status).toBe(403);
    await admin.ok("POST", `${ARGO}?upsert=true`, keeping);
    const deleted = await onServer("appset", "delete", name, "--yes");
    expect([deleted.code, deleted.stderr]).toEqual([0, expect.stringContaining("leaves its 2 Applications")]);
    await stream.sees("its end", ({ type }) => type === "DELETED");
    stream.close();
    expect(
      (await set.applications()).map(({ metadata }) => metadata.deletionTimestamp ?? metadata.ownerReferences),
    ).toEqual([undefined, undefined]);
  });

  test("a held deletion is shown, and only the question that was seen is confirmed", async () => {
    const gone = ["b", "c", "d", "e", "f", "g"];
    const set = ofFolders(["a", ...gone]);
    const { name, prefix } = set;
    await admin.ok("POST", ARGO, set.manifest);
    await until("all are listed", async () => (await set.read()).status?.resourcesCount === 7);
    const unasked = await onServer("appset", "delete", name);
    expect([unasked.code, unasked.stderr]).toEqual([
      2,
      expect.stringMatching(/deletes its 7 Applications.*pass --yes/s),
    ]);
    expect((await admin.call("POST", `${OWN}/${name}/confirm`, {})).body.message).toContain("no deletion that waits");

    set.repo.git("rm", "-r", ...gone.map((each) => `apps/${each}`));
    set.repo.commit({});
    await set.settled();
    await set.condition("DeletionHeld");
    expect((await admin.get(`${OWN}/${name}`)).heldDeletion.applications).toEqual(
      gone.map((each) => `${prefix}-${each}`),
    );
    expect((await admin.get(OWN)).items.find((each) => each.name === name)).toMatchObject({
      awaitsConfirmation: true,
      state: "problem",
    });
    const why = await onServer("why", name);
    expect([why.code, why.stdout]).toEqual([1, expect.stringContaining(`tercet appset confirm ${name}`)]);
    expect((await users.author.call("POST", `${OWN}/${name}/confirm`, {})).status).toBe(403);
    expect((await admin.call("POST", `${OWN}/${name}/confirm`, { question: "another" })).body.message).toContain(
      "other Applications",
    );
    expect((await tercet(["appset", "confirm", name, "-n", namespace], cluster)).code).toBe(0);
    await set.has("a");
  });

  test("a templated project is refused, also in a generator's own template", async () => {
    const template = templateOf("file:///none", "x");
    const templated = { spec: { ...template.spec, project: "{{app}}" } };
    for (const spec of [
      { generators: listOf("a"), template: { ...template, ...templated } },
      { generators: [{ list: { elements: [], template: templated } }], template },
    ]) {
      const applicationSet = setManifest(namespace, spec);
      for (const reply of [
        await admin.call("POST", ARGO, applicationSet),
        await admin.call("POST", `${ARGO}/generate`, { applicationSet }),
      ])
        expect([reply.status, reply.body.message]).toEqual([400, expect.stringContaining("templated project")]);
    }
  });

  test("generate reads only what the caller's rights and the project allow", async () => {
    const { manifest, repo } = ofFolders(["hidden"]);
    const generate = (client, spec: object) =>
      client.call("POST", `${ARGO}/generate`, { applicationSet: { ...manifest, spec: { ...manifest.spec, ...spec } } });
    const { template } = manifest.spec;
    const narrow = await project(namespace, { sourceRepos: ["https://git.example.com/ours"] });
    await until("the project is known", () => admin.get(`/api/v1/projects/${narrow.name}`));
    const inNarrow = { ...template, spec: { ...template.spec, project: narrow.name } };
    const git = { ...manifest.spec.generators[0].git, repoURL: "{{url}}" };
    const generators = [{ matrix: { generators: [{ list: { elements: [{ url: repo.url }] } }, { git }] } }];
    expect((await generate(users.author, { generators })).text).toContain("apps/hidden");
    expect((await generate(users.author, { generators, template: inNarrow })).body.message).toContain(
      "does not permit the repository",
    );

    const labels = { "argocd.argoproj.io/secret-type": "cluster" };
    await cluster.create(secret("far", { name: "far", server: cluster.server, config: "{}" }, { namespace, labels }));
    const ofClusters = { generators: [{ clusters: {} }], template: { ...template, metadata: { name: "{{name}}" } } };
    const names = async (client) =>
      (await generate(client, ofClusters)).body.applications.map(({ metadata }) => metadata.name);
    await until("the admin sees it", async () => (await names(admin)).includes("far"));
    expect(await names(users.author)).toEqual(["in-cluster"]);
    expect((await generate(users.author, { generators: [{ plugin: { configMapRef: { name: "any" } } }] })).status).toBe(
      403,
    );
  });

  test("sets of another namespace are served only once the settings name it", async () => {
    const tenant = await cluster.namespace("tenant");
    const set = setManifest(tenant, { generators: listOf(), template: {} });
    expect((await admin.call("POST", ARGO, set)).body.message).toContain("may not hold ApplicationSets");
    const data = { "application.namespaces": tenant, "applicationsetcontroller.namespaces": tenant };
    await cluster.create(configMap("argocd-cmd-params-cm", data, { namespace }));
    await until("it is taken", () => admin.ok("POST", ARGO, set));
    expect((await admin.get(`${OWN}?appsetNamespace=${tenant}`)).items).toMatchObject([{ name: set.metadata.name }]);
    const stream = await admin.stream(`/api/v1/stream/applicationsets?appSetNamespace=${tenant}`);
    await stream.sees("it", ({ applicationSet }) => applicationSet.metadata.name === set.metadata.name);
    stream.close();
  });

  test("validate takes a set", async () => {
    const set = setManifest(namespace, { generators: [{ lsit: {} }], template: {} });
    for (const body of [set, { yaml: JSON.stringify(set) }])
      expect((await admin.ok("POST", "/api/tercet/v1/validate", body)).problems[0].message).toContain(
        'Did you mean "list"?',
      );
  });

  test("passwords in a set are masked, and a mask is not stored", async () => {
    const template = templateOf("https://ada:in-the-url@git.example.com/a", "x");
    template.spec.source.helm = { valuesObject: { password: "inline", token: "{{token}}" } };
    const generators = [
      { list: { elements: [{ app: "a", token: "in-the-list" }] }, selector: { matchLabels: { app: "none" } } },
    ];
    const { metadata } = await admin.ok("POST", ARGO, setManifest(namespace, { generators, template }));
    const shown = await admin.call("GET", `${ARGO}/${metadata.name}`);
    expect(shown.text).not.toMatch(/in-the-url|inline|in-the-list/);
    expect(shown.text).toContain("{{token}}");
    expect((await admin.call("POST", `${ARGO}?upsert=true`, shown.body)).body.message).toContain("holds a mask");
    const sent = { ...shown.body, spec: { generators, template: structuredClone(template) } };
    sent.spec.template.spec.source.repoURL = shown.body.spec.template.spec.source.repoURL;
    await admin.ok("POST", `${ARGO}?upsert=true`, sent);
    expect((await cluster.get(sent)).spec.template).toEqual(template);
  });
});
