import { afterAll, expect, test } from "vitest";
import { signing } from "../git/signing.ts";
import { apiServer } from "../support/api.ts";
import { tercet } from "../support/cli.ts";
import { cluster } from "../support/cluster.ts";
import { application, configMap, inNamespace } from "../support/manifests.ts";
import { repository } from "../support/repository.ts";
import { until } from "../support/until.ts";
import { project, syncByHand } from "./support.ts";

const sign = await signing();
const [ada, bob, eve] = [sign.newKey("ada"), sign.newKey("bob"), sign.newKey("eve")];
const api = await apiServer();
afterAll(api.stop);
const { admin, namespace } = api;

const KEYS = "/api/v1/gpgkeys";
await admin.ok("POST", KEYS, { keyData: ada.publicKey + bob.publicKey });
const by = (name: string) => configMap("settings", { by: name });
const automated = { automated: { prune: true, selfHeal: true } };

/** An application whose project lists one key, and whose first commit is signed with it. */
async function deploy(key, spec = {}, files = {}, meta = {}) {
  const team = await project(namespace, { signatureKeys: [{ keyID: key.id }] });
  const repo = repository();
  const first = sign.commit(repo, key, { "a.yaml": by("first"), ...files });
  await until("the project is known", () => admin.get(`/api/v1/projects/${team.name}`));
  const app = await api.deploy({}, { project: team.name, repoURL: repo.url, ...spec }, meta);
  const refused = (words: string) =>
    app.reaches("is refused", ({ conditions }) => conditions?.some(({ message }) => message.includes(words)));
  return { ...app, team, repo, first, refused, author: async () => (await app.live(by("")))?.data.by };
}

test.concurrent("automation stops at a stranger's commit, and why names it and its signer", async () => {
  const app = await deploy(ada, { syncPolicy: automated });
  await app.synced(app.first);
  const commit = sign.commit(app.repo, bob, { "a.yaml": null, "b.yaml": configMap("other") });
  await app.refresh();
  await app.refused(commit);
  await until("why says so", async () => {
    const { text } = await admin.call("GET", `${app.tercet}/why`);
    return text.includes(commit) && text.includes(bob.owner);
  });
  expect(await app.author()).toBe("first");
  expect(await admin.get(`${app.argo}/revisions/${app.first}/metadata`)).toMatchObject({
    signatureInfo: `Good signature from ${ada.owner} key ${ada.id}`,
    sourceIntegrityResult: { Checks: [{ Name: "GIT/GPG", Problems: null }] },
  });
  const { sourceIntegrityResult } = await admin.get(`${app.argo}/revisions/${commit}/metadata`);
  expect(sourceIntegrityResult.Checks[0].Problems).toEqual([expect.stringContaining("does not list")]);
  await app.team.edit({ signatureKeys: [{ keyID: bob.id }] });
  await app.synced(commit);
});

test.concurrent("no request syncs an unsigned revision, source or local manifests", async () => {
  const app = await deploy(ada);
  app.repo.git("checkout", "--quiet", "-b", "side");
  const unsigned = app.repo.commit({ "a.yaml": by("nobody") });
  app.repo.git("checkout", "--quiet", "main");
  const manifests = [JSON.stringify(by("nobody"))];
  const source = { repoURL: app.repo.url, path: "." };
  const values = { repoURL: app.repo.url, targetRevision: "side", ref: "values" };
  for (const sync of [{ revision: unsigned }, { manifests }, { sources: [source, values] }]) {
    const { phase, message } = await syncByHand(app, sync);
    expect([phase, message]).toEqual([expect.stringMatching(/Error|Failed/), expect.stringContaining("signed")]);
  }
  expect((await admin.call("POST", `${app.argo}/sync`, { manifests })).text).toContain("demands signed commits");

  const input = application(
    app.name,
    { repoURL: app.repo.url, namespace: app.name, project: app.team.name },
    { namespace },
  );
  for (const flags of [
    ["--revision", "side"],
    ["--local", app.repo.dir],
  ]) {
    const options = { kubeconfig: cluster.kubeconfig, input };
    const { code, stderr } = await tercet(["sync", "-f", "-", "--namespace", namespace, ...flags], options);
    expect([code, stderr]).toEqual([2, expect.stringContaining("signed")]);
  }
  expect(await app.author()).toBeUndefined();
  expect((await syncByHand(app)).phase).toBe("Succeeded");
});

test.concurrent("a signed tag that a sync names stands for its commit, in a rollback too", async () => {
  const app = await deploy(ada);
  const tagged = app.repo.commit({ "a.yaml": by("tag") });
  sign.tag(app.repo, ada, "v1");
  const done = (count: number) =>
    until("the sync has ended", async () => {
      const { operation, status } = await app.read();
      return !operation && status.history?.length === count && status.history;
    });
  await admin.ok("POST", `${app.argo}/sync`, { revision: "v1" });
  const [{ id, revision }] = await done(1);
  expect([revision, await app.author()]).toEqual([tagged, "tag"]);
  await admin.ok("POST", `${app.argo}/rollback`, { id });
  await done(2);
  expect((await syncByHand(app, { revision: tagged })).message).toContain("is not signed");
});

test.concurrent("a key that is deleted stops self-heal and rollback until it is back", async () => {
  const created = await admin.ok("POST", KEYS, { keyData: eve.publicKey + ada.publicKey });
  expect(created).toMatchObject({ created: { items: [{ keyID: eve.id }] }, skipped: [ada.id] });
  const app = await deploy(eve, { syncPolicy: automated });
  await app.synced(app.first);
  await admin.ok("DELETE", `${KEYS}?keyID=${eve.id}`);
  await app.refused("argocd-gpg-keys-cm");
  await cluster.patch(inNamespace(app.name, by("")), { data: { by: "hand" } });
  await app.settled();
  const { source, revision } = (await app.read()).status.history[0];
  expect((await syncByHand(app, { source, revision })).message).toContain("argocd-gpg-keys-cm");
  expect(await app.author()).toBe("hand");
  await admin.ok("POST", KEYS, { keyData: eve.publicKey });
  await app.reaches("is compared again", ({ sync }) => sync.status !== "Unknown");
});

test.concurrent("the delete hook of an unsigned commit does not run", async () => {
  const finalizers = ["resources-finalizer.argocd.argoproj.io"];
  const hook = (name) => configMap(name, {}, { annotations: { "argocd.argoproj.io/hook": "PreDelete" } });
  const app = await deploy(ada, { syncPolicy: automated }, { "hook.yaml": hook("signed") }, { finalizers });
  await app.synced(app.first);
  app.repo.commit({ "hook.yaml": hook("unsigned") });
  await cluster.delete(app.manifest);
  await until("it is gone", async () => !(await app.read()));
  const written = JSON.stringify(cluster.writes(app.name));
  expect([written.includes("signed"), written.includes("unsigned")]).toEqual([true, false]);
});

test.concurrent("a set's Git generator reads only a signed commit", async () => {
  const team = await project(namespace, { signatureKeys: [{ keyID: ada.id }] });
  const repo = repository({ "web/a.yaml": by("nobody") });
  await until("the project is known", () => admin.get(`/api/v1/projects/${team.name}`));
  const { spec } = application("any", { repoURL: repo.url, namespace: team.name, project: team.name });
  const generators = [{ git: { repoURL: repo.url, revision: "main", directories: [{ path: "*" }] } }];
  const set = {
    apiVersion: "argoproj.io/v1alpha1",
    kind: "ApplicationSet",
    metadata: { name: team.name, namespace },
    spec: { generators, template: { metadata: { name: `${team.name}-{{path}}` }, spec } },
  };
  const child = { ...set, kind: "Application", metadata: { name: `${team.name}-web`, namespace } };
  await cluster.create(set);
  await until("the set is refused", async () => JSON.stringify((await cluster.get(set)).status).includes("not signed"));
  expect(await cluster.get(child)).toBeUndefined();
  sign.commit(repo, ada);
  await cluster.patch(set, { metadata: { annotations: { "argocd.argoproj.io/application-set-refresh": "true" } } });
  await until("its application is there", () => cluster.get(child));
});

test.concurrent("the API lists and gives keys, and takes only public ones", async () => {
  const item = { keyID: ada.id, fingerprint: ada.fingerprint, owner: ada.owner, subType: "ed25519", trust: "unknown" };
  expect((await admin.get(KEYS)).items).toContainEqual(item);
  expect(await admin.get(`${KEYS}/${ada.fingerprint}`)).toEqual({ ...item, keyData: ada.publicKey });
  const statuses = [
    await admin.call("POST", KEYS, { keyData: "no key" }),
    await admin.call("POST", KEYS, { keyData: sign.gpg("--armor", "--export-secret-keys", ada.id) }),
    await admin.call("GET", `${KEYS}/short`),
    await admin.call("GET", `${KEYS}/${"0".repeat(16)}`),
    await admin.call("DELETE", `${KEYS}?keyID=${"0".repeat(16)}`),
  ];
  expect(statuses.map(({ status }) => status)).toEqual([400, 400, 400, 404, 404]);
});
