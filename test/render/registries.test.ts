import { once } from "node:events";
import { createServer } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { connect } from "node:net";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { createAuthority, issueCertificate } from "../../src/sandbox/index.ts";
import { type Gitea, startGitea } from "../support/gitea.ts";
import { configMap } from "../support/manifests.ts";
import { CHART_TYPES, pack, packagesOf } from "../support/registry.ts";
import { chart, renderer, sourceRepository } from "./support.ts";

let gitea: Gitea;
let upload;
let pushArtifact;
let [charts, registry, secrets] = ["", "", []];

function repositorySecret(secretType: string, fields) {
  const data = Object.entries({ username: gitea.username, password: gitea.password, ...fields });
  return {
    metadata: { name: "credentials", labels: { "argocd.argoproj.io/secret-type": secretType } },
    data: Object.fromEntries(data.map(([key, value]) => [key, btoa(value)])),
  };
}

async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return server.address().port;
}

const serve = async (handler) => `http://127.0.0.1:${await listen(createServer(handler))}`;

beforeAll(async () => {
  gitea = await startGitea();
  ({ upload, pushArtifact } = packagesOf(gitea));
  await gitea.api("PATCH", "/admin/users/tester", { login_name: "tester", source_id: 0, visibility: "private" });
  [charts, registry] = [`${gitea.url}/api/packages/tester/helm`, `${gitea.host}/tester`];
  secrets = [
    repositorySecret("repository", { url: charts, type: "helm", name: "ours" }),
    repositorySecret("repository", { url: registry, enableOCI: "true", insecureOCIForceHttp: "true" }),
    repositorySecret("repo-creds", { url: `oci://${registry}/manifests`, insecureOCIForceHttp: "true" }),
  ];
  for (const version of ["1.0.0", "1.2.0", "2.0.0"]) {
    const values = (name) => ({ [`${name}/values.yaml`]: {} });
    await upload(
      "POST",
      "/api/packages/tester/helm/api/charts",
      await pack({ ...chart("web", "web", { version }), ...values("web") }, "web"),
    );
    await pushArtifact(
      "db",
      version,
      await pack({ ...chart("db", "db", { version }), ...values("db") }, "db"),
      CHART_TYPES,
    );
  }
});
afterAll(() => gitea?.stop());

test.each([
  ["chart repository", () => ({ repoURL: charts, chart: "web" })],
  ["OCI registry", () => ({ repoURL: registry, chart: "db" })],
])("a chart in a private %s is found by range, and only with credentials", async (_name, source) => {
  const at = (targetRevision) => ({ ...source(), targetRevision });
  const { render, failure, rendered } = renderer();
  expect(await render(at("1.x"), { secrets })).toMatchObject({
    names: [`${source().chart}-1.2.0`],
    revisions: ["1.2.0"],
    sourceTypes: ["Helm"],
  });
  await render(at("1.2.0"), { secrets });
  expect(rendered).toHaveLength(1);
  expect(await failure(at("^3"), { secrets })).toContain("Its highest is 2.0.0");
  expect(await failure(at("9.9.9"), { secrets })).toContain("has no version");
  expect(await failure(at("1.2.0"))).toContain("Cannot fetch");
});

test("private dependencies follow Chart.lock, and get credentials only where the project permits", async () => {
  const dependencies = [
    { name: "web", version: "1.x", repository: "@ours" },
    { name: "db", version: "1.x", repository: `oci://${registry}` },
  ];
  const repo = sourceRepository({
    ...chart("app", "app", { dependencies }),
    "app/Chart.lock": { dependencies: [{ name: "web", version: "1.0.0", repository: charts }] },
    "k/kustomization.yaml": {
      helmCharts: [{ name: "web", repo: charts, version: "2.0.0", releaseName: "r", valuesInline: { a: "b" } }],
    },
  });
  const { render, failure } = renderer();
  expect(await failure(repo.at("app"), { secrets, permitsRepository: () => false })).toContain("answered 401");
  expect((await render(repo.at("app"), { secrets })).names).toEqual(["db-1.2.0", "web-1.0.0", "app-1.0.0"]);
  const settings = { "kustomize.buildOptions": "--enable-helm" };
  expect(await render(repo.at("k"), { secrets, settings })).toMatchObject({ names: ["web-2.0.0"], data: { a: "b" } });

  for (const path of ["app", "k"]) {
    await render(repo.at(path), { secrets, settings });
    expect(await failure(repo.at(path), { secrets, settings, permitsRepository: () => false })).toContain("401");
  }
});

test("a dependency's partial version is a range, and so is looked up again", async () => {
  const repo = sourceRepository(
    chart("app", "app", { dependencies: [{ name: "web", version: "1", repository: charts }] }),
  );
  const { render, rendered } = renderer();
  expect((await render(repo.at("app"), { secrets })).names).toContain("web-1.2.0");
  repo.commit({ "other.txt": "" });
  await render(repo.at("app"), { secrets });
  expect(rendered).toHaveLength(2);
});

test("an OCI artifact resolves to its digest, within the limits", async () => {
  const types = {
    config: "application/vnd.oci.image.config.v1+json",
    layer: "application/vnd.oci.image.layer.v1.tar+gzip",
  };
  const digest = await pushArtifact("manifests", "1.0.0", await pack({ "prod/a.yaml": configMap("a") }, "."), types);
  const source = { repoURL: `oci://${registry}/manifests`, path: "prod", targetRevision: "^1" };
  const { render, failure } = renderer();
  for (const limit of ["archiveBytes", "extractedBytes", "archiveEntries"]) {
    expect(await failure(source, { secrets, settings: { [`tercet.limits.${limit}`]: "1" } })).toContain(limit);
  }
  expect(await render(source, { secrets })).toMatchObject({ names: ["a"], revisions: [digest] });
});

test("a redirect to another origin gets no credentials, and URLs serve as value files and resources", async () => {
  const seen = [];
  const bodies = {
    "/index.yaml": JSON.stringify({ entries: { web: [{ version: "1.0.0", urls: ["web.tgz"] }] } }),
    "/web.tgz": await pack(chart("web", "web"), "web"),
    "/values.yaml": "a: fetched",
    "/object.yaml": JSON.stringify(configMap("fetched")),
  };
  const other = await serve((request, response) => {
    seen.push(request.headers.authorization);
    response.end(bodies[request.url]);
  });
  const front = await serve((request, response) =>
    response.writeHead(request.headers.authorization ? 302 : 401, { location: other + request.url }).end(),
  );
  const { render } = renderer();
  const source = {
    repoURL: front,
    chart: "web",
    targetRevision: "1.0.0",
    helm: { valueFiles: [`${front}/values.yaml`] },
  };
  expect((await render(source, { secrets: [repositorySecret("repository", { url: front })] })).data).toEqual({
    a: "fetched",
  });
  expect(seen).toEqual([undefined, undefined, undefined]);
  const repo = sourceRepository({ "kustomization.yaml": { resources: [`${other}/object.yaml`] } });
  expect((await render(repo.at("."))).names).toEqual(["fetched"]);
});

test("a chart repository's certificate is checked against the stored CA, also through its proxy", async () => {
  const authority = await createAuthority("authority");
  const identity = await issueCertificate(authority, { name: "charts", hosts: ["127.0.0.1"] });
  const index = JSON.stringify({ entries: { web: [{ version: "1.0.0", urls: ["web.tgz"] }] } });
  const archive = await pack(chart("web", "web"), "web");
  const port = await listen(
    createTlsServer(identity, (request, response) => response.end(request.url === "/web.tgz" ? archive : index)),
  );
  const tunnels = new Set();
  const proxy = createServer().on("connect", (request, client) => {
    tunnels.add(request.url);
    const server = connect(port, "127.0.0.1", () => client.write("HTTP/1.1 200 OK\r\n\r\n"));
    client
      .on("error", () => server.destroy())
      .pipe(server.on("error", () => client.destroy()))
      .pipe(client);
  });
  const source = { repoURL: `https://127.0.0.1:${port}`, chart: "web", targetRevision: "*" };
  const certificates = { "127.0.0.1": authority.cert };
  const { render, failure } = renderer();
  expect(await failure(source)).toContain("Add its CA to argocd-tls-certs-cm");
  const viaProxy = repositorySecret("repository", {
    url: source.repoURL,
    proxy: `http://127.0.0.1:${await listen(proxy)}`,
  });
  for (const stored of [[], [viaProxy]]) {
    expect((await render(source, { repositories: { secrets: stored, certificates } })).names).toEqual(["web-1.0.0"]);
  }
  expect([...tunnels]).toEqual([`127.0.0.1:${port}`]);
});

test("an index may point into a registry, which is entered with the project's credentials for it", async () => {
  const urls = { "1.0.0": `oci://${registry}/db:1.0.0`, "1.2.0": `oci://${registry}/db` };
  const db = Object.entries(urls).map(([version, url]) => ({ version, urls: [url] }));
  const repoURL = await serve((_request, response) => response.end(JSON.stringify({ entries: { db } })));
  const { render, failure } = renderer();
  const at = (targetRevision: string) => ({ repoURL, chart: "db", targetRevision });
  for (const version of Object.keys(urls))
    expect((await render(at(version), { secrets })).names).toEqual([`db-${version}`]);
  const repo = sourceRepository(
    chart("app", "app", { dependencies: [{ name: "db", version: "1.x", repository: repoURL }] }),
  );
  expect((await render(repo.at("app"), { secrets })).names).toEqual(["db-1.2.0", "app-1.0.0"]);
  const stranger = { secrets, spec: { project: "other" }, permitsRepository: () => false };
  expect(await failure(at("1.0.0"), stranger)).toContain("answered 401");
});

test("a repository's query goes to its index and its archives, and a stale digest does no harm", async () => {
  const release = { version: "1.0.0", urls: ["web.tgz"], digest: "a".repeat(64) };
  const bodies = {
    "/charts/index.yaml?sig=a/b/": JSON.stringify({ entries: { web: [release] } }),
    "/charts/web.tgz?sig=a/b/": await pack(chart("web", "web"), "web"),
  };
  const server = await serve(({ url }, response) => response.writeHead(bodies[url] ? 200 : 403).end(bodies[url]));
  const repoURL = `${server}/charts?sig=a/b/`;
  const { render } = renderer();
  expect((await render({ repoURL, chart: "web", targetRevision: "*" })).names).toEqual(["web-1.0.0"]);
  const repo = sourceRepository(
    chart("app", "app", { dependencies: [{ name: "web", version: "1.0.0", repository: repoURL }] }),
  );
  expect((await render(repo.at("app"))).names).toEqual(["web-1.0.0", "app-1.0.0"]);
});
