import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { create } from "tar";
import { afterAll, describe, test } from "vitest";
import { project } from "../projects/support.ts";
import { apiServer } from "../support/api.ts";
import { cluster } from "../support/cluster.ts";
import { configMap, deployment, inNamespace, secret } from "../support/manifests.ts";
import { repository } from "../support/repository.ts";
import { scratch } from "../support/scratch.ts";
import { until } from "../support/until.ts";

const api = await apiServer({
  users: { reader: ["role:readonly"], maker: ["applications, *, default/*", "repositories, get, file:*"] },
  settings: { globalProjects: "[{projectName: everyone, labelSelector: {matchLabels: {inherits: all}}}]" },
});
afterAll(api.stop);
const { admin, users, namespace } = api;
const repositoryAt = (url: string) => `/api/v1/repositories/${encodeURIComponent(url)}`;
const always = (kind: string) => ({ kind, schedule: "* * * * *", duration: "1h", applications: ["*"] });

describe.concurrent("projects", () => {
  test("tell of their windows, inherited ones too, and of who changed them", async ({ expect }) => {
    const put = (metadata: object, spec: object) =>
      admin.call("POST", "/api/v1/projects", { project: { metadata, spec }, upsert: true });
    await put({ name: "everyone" }, { syncWindows: [always("deny")] });
    const elsewhere = { ...always("allow"), applications: ["other"] };
    const open = { sourceRepos: ["*"], destinations: [{ server: "*", namespace: "*" }], syncWindows: [elsewhere] };
    await put({ name: "heir", labels: { inherits: "all" } }, open);
    const app = await api.deploy({ "a.yaml": configMap("a") }, { project: "heir" });

    const denying = [{ ...always("deny"), timeZone: "UTC" }];
    expect(await admin.get(`${app.argo}/syncwindows`)).toEqual({
      assignedWindows: denying,
      activeWindows: denying,
      canSync: false,
    });
    expect((await admin.get("/api/v1/projects/heir/syncwindows")).windows).toHaveLength(2);
    expect((await admin.get("/api/v1/projects/heir/detailed")).globalProjects).toMatchObject([
      { metadata: { name: "everyone" } },
    ]);
    expect((await admin.get("/api/v1/projects/heir/events")).items).toMatchObject([
      { reason: "ResourceCreated", message: "admin created the project" },
    ]);
    const wrong = await put({ name: "everyone" }, { syncWindows: [{ ...always("deny"), schedule: "daily" }] });
    expect([wrong.status, wrong.body.message]).toEqual([400, expect.stringContaining("spec.syncWindows[0]")]);
  });
});

describe.concurrent("repositories", () => {
  test("one is validated without being stored, replaced, and found without its project", async ({ expect }) => {
    const { url } = repository({ "a.yaml": configMap("a") });
    const { name: team } = await project(namespace);
    await admin.ok("POST", `${repositoryAt(url)}/validate?insecure=false`, url);
    expect((await admin.call("POST", `${repositoryAt(`${url}/absent`)}/validate`, url)).status).toBe(400);
    expect((await admin.call("PUT", repositoryAt(url), { repo: url })).status).toBe(404);
    await admin.ok("POST", "/api/v1/repositories", { repo: url, project: team, name: "old" });
    await admin.ok("PUT", repositoryAt(url), { repo: url, project: team, name: "new" });
    expect(await admin.get(repositoryAt(url))).toMatchObject({ name: "new", project: team });
    // The right to this URL is not the right to the project's registration of it.
    expect((await users.maker.call("GET", `${repositoryAt(url)}/refs?appProject=${team}`)).status).toBe(403);
  });

  test("a template shows its user's name, unless that is the token", async ({ expect }) => {
    const at = `/api/v1/repocreds/${encodeURIComponent("https://git.invalid/team")}`;
    const template = { url: "https://git.invalid/team", username: "ci", password: "secret" };
    expect((await admin.ok("POST", "/api/v1/repocreds", template)).username).toBe("ci");
    for (const password of [undefined, "x-oauth-basic"])
      expect((await admin.call("PUT", at, { username: "a-token", password })).text).not.toContain("a-token");
  });

  test("a template tells of its workload identity, and is missing only to those with a right to it", async ({
    expect,
  }) => {
    const template = { url: "https://azure.invalid/team", useAzureWorkloadIdentity: true };
    expect(await admin.ok("POST", "/api/v1/repocreds", template)).toMatchObject(template);
    const remove = async (client) =>
      (await client.call("DELETE", `/api/v1/repocreds/${encodeURIComponent(template.url)}`)).status;
    const statuses = [];
    for (const client of [users.reader, admin, users.reader, admin]) statuses.push(await remove(client));
    expect(statuses).toEqual([403, 200, 403, 404]);
  });

  test("a Git repository tells its references, its folders, and what each takes", async ({ expect }) => {
    const app = await api.deploy(
      {
        "chart/Chart.yaml": { apiVersion: "v2", name: "shop", version: "1.0.0" },
        "chart/values.yaml": "\uFEFFimage: {tag: '1'}\r\nports: [80]\r\npassword: open-sesame\r\n",
        "chart/values-prod.yaml": "image: {tag: '2'}\n",
        "chart/templates/all.yaml": secret("db", { password: "{{ .Values.password }}" }),
        "base/kustomization.yaml": { resources: ["web.yaml"], images: [] },
        "base/web.yaml": deployment("web"),
      },
      { path: "chart", source: { helm: { valueFiles: ["values-prod.yaml"] } } },
    );
    app.repo.git("tag", "v1");
    const at = repositoryAt(app.repo.url);
    expect(await users.reader.get(`${at}/refs`)).toEqual({ branches: ["main"], tags: ["v1"] });
    expect((await users.maker.get(`${at}/apps?appProject=default&appName=new`)).items).toEqual([
      { path: "base", type: "Kustomize" },
      { path: "chart", type: "Helm" },
    ]);
    const details = (client, appName: string, source: object) =>
      client.call("POST", `${at}/appdetails`, { appName, appProject: "default", source });
    const { source } = app.manifest.spec;
    expect((await details(users.maker, app.name, source)).body.helm).toMatchObject({
      valueFiles: ["values-prod.yaml", "values.yaml"],
      parameters: [
        { name: "image.tag", value: "2" },
        { name: "password", value: "open-sesame" },
        { name: "ports[0]", value: "80" },
      ],
    });
    const read = await details(users.reader, app.name, source);
    expect([read.body.type, read.text.includes("open-sesame")]).toEqual(["Helm", false]);
    expect((await details(users.reader, app.name, { path: "base" })).status).toBe(403);
    expect((await details(users.maker, "new", { path: "base" })).body).toEqual({
      type: "Kustomize",
      kustomize: { images: [deployment("web").spec.template.spec.containers[0].image] },
    });
    expect((await details(users.maker, "new", { path: "../.." })).status).toBe(400);
  });

  test("a chart repository tells its charts, and a registry its tags", async ({ expect, onTestFinished }) => {
    const files = {
      "/index.yaml": "entries: {web: [{version: 1.1.0}, {version: 1.0.0}]}",
      "/v2/shop/tags/list": '{"tags": ["1.0.0"]}',
    };
    const server = createServer(({ url }, response) => response.writeHead(files[url] ? 200 : 404).end(files[url]));
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void server.close());
    const host = `127.0.0.1:${server.address().port}`;
    await admin.ok("POST", "/api/v1/repocreds", { url: `oci://${host}`, type: "oci", insecureOCIForceHttp: true });
    expect((await admin.get(`${repositoryAt(`http://${host}`)}/helmcharts`)).items).toEqual([
      { name: "web", versions: ["1.1.0", "1.0.0"] },
    ]);
    expect(await admin.get(`${repositoryAt(`oci://${host}/shop`)}/oci-tags`)).toEqual({ tags: ["1.0.0"] });
  });

  test("a certificate is stored where renders read it, and removed by its host", async ({ expect }) => {
    const items = [{ serverName: "git.invalid", certType: "https", certData: btoa(cluster.ca) }];
    await admin.ok("POST", "/api/v1/certificates", { items });
    expect(api.controller.home.repositories.certificates["git.invalid"].trim()).toBe(cluster.ca.trim());
    expect((await users.reader.get("/api/v1/certificates?certType=https")).items).toHaveLength(1);
    expect((await admin.call("DELETE", "/api/v1/certificates")).status).toBe(400);
    expect((await admin.ok("DELETE", "/api/v1/certificates?hostNamePattern=*.invalid")).items).toHaveLength(1);
    expect(api.controller.home.repositories.certificates).toEqual({});
  });
});

describe.concurrent("clusters", () => {
  test("a token is rotated, and applications go on after that and after a new cache", async ({ expect }) => {
    const inside = await cluster.namespace("rotated");
    const metadata = { name: inside, namespace: inside };
    await cluster.create({ apiVersion: "v1", kind: "ServiceAccount", metadata });
    await cluster.kubectl([
      "create",
      "clusterrolebinding",
      inside,
      "--clusterrole=cluster-admin",
      `--serviceaccount=${inside}:${inside}`,
    ]);
    const annotations = { "kubernetes.io/service-account.name": inside };
    const first = {
      ...secret("first", {}, { namespace: inside, annotations }),
      type: "kubernetes.io/service-account-token",
    };
    await cluster.create(first);
    const bearerToken = atob(await until("it has a token", async () => (await cluster.get(first)).data?.token));
    const config = { bearerToken, tlsClientConfig: { caData: btoa(cluster.ca) } };
    const server = cluster.server.replace("127.0.0.1", "localhost");
    const given = { server, name: "far", config, annotations: { team: "a" } };
    await until(
      "the cluster takes it",
      async () => (await admin.call("POST", "/api/v1/clusters", given)).status === 200,
    );
    const app = await api.deploy({ "a.yaml": configMap("a") }, { destination: { name: "far", namespace: inside } });

    await admin.ok("POST", "/api/v1/clusters/far/rotate-auth", {});
    const left = await cluster.list("v1", "Secret", inside);
    expect(left.map(({ data }) => atob(data.token))).toEqual([api.controller.home.clusters[0].connection.token]);
    expect(left[0].metadata.name).not.toBe("first");
    expect(await admin.ok("POST", "/api/v1/clusters/far/invalidate-cache", {})).toMatchObject({
      annotations: { team: "a" },
      refreshRequestedAt: expect.any(String),
    });
    await admin.ok("POST", `${app.argo}/sync`, {});
    await app.reaches("is Synced", ({ sync }) => sync.status === "Synced");
    expect((await admin.call("POST", "/api/v1/clusters/in-cluster/rotate-auth", {})).status).toBe(400);
  });
});

describe.concurrent("a caller's own manifests", async () => {
  const app = await api.deploy({
    "all.yaml": [configMap("a"), configMap("b"), secret("db", { password: "open-sesame" })],
  });
  await admin.ok("POST", `${app.argo}/sync`, {});
  await app.reaches("is Synced", ({ sync }) => sync.status === "Synced");

  test("are compared with the application's objects alone, and test no guess", async ({ expect }) => {
    await cluster.create(inNamespace(app.name, configMap("foreign", { key: "theirs" })));
    const targets = [
      configMap("a", { key: "new" }),
      configMap("b"),
      secret("db", { password: "wrong" }),
      configMap("foreign"),
    ];
    const query = new URLSearchParams(targets.map((each) => ["targetManifests", JSON.stringify(each)]));
    const { body, text } = await users.reader.call("GET", `${app.argo}/server-side-diff?${query}`);
    expect(body.items.map(({ name, modified }) => [name, modified])).toEqual([
      ["a", true],
      ["b", false],
      ["db", false],
      ["foreign", true],
    ]);
    expect(JSON.parse(body.items[0].targetState)).toMatchObject({
      data: { key: "new" },
      metadata: { uid: expect.any(String) },
    });
    expect(text).not.toMatch(new RegExp(`theirs|open-sesame|${btoa("open-sesame").slice(0, -1)}`));
  });

  test("are rendered from an upload, which no later render sees", async ({ expect }) => {
    const cwd = scratch({ "new.yaml": [configMap("local"), secret("db", { password: "from-my-disk" })] });
    const archive = await create({ cwd, gzip: true }, ["."]).concat();
    const upload = (bytes: Buffer, checksum = createHash("sha256").update(bytes).digest("hex")) =>
      admin.call("POST", "/api/v1/applications/manifestsWithFiles", {
        query: { name: app.name, checksum },
        chunk: { chunk: bytes.toString("base64") },
      });
    const names = ({ manifests }) => manifests.map((each) => JSON.parse(each).metadata.name).sort();
    const { body, text } = await upload(archive);
    expect([names(body), text.includes("<hidden")]).toEqual([["db", "local"], true]);
    expect(names(await admin.get(`${app.argo}/manifests`))).toEqual(["a", "b", "db"]);
    expect((await upload(archive, "0")).body.message).toContain("checksum");
    expect((await upload(archive.subarray(0, 40))).body.message).toContain("not a sound tar archive");
  });
});
