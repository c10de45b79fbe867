import { createHash } from "node:crypto";
import { once } from "node:events";
import { connect } from "node:http2";
import { text } from "node:stream/consumers";
import { Code } from "@connectrpc/connect";
import { create } from "tar";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { silentLog } from "../../src/platform/index.ts";
import { startServer } from "../../src/server/server.ts";
import { apiClient, apiServer } from "../support/api.ts";
import { cluster } from "../support/cluster.ts";
import { grpcClient } from "../support/grpc.ts";
import { configMap, deployment, inNamespace, secret } from "../support/manifests.ts";
import { scratch } from "../support/scratch.ts";
import { until } from "../support/until.ts";

const api = await apiServer({ users: { watcher: ["role:readonly"] } });
const { admin, namespace, password } = api;
const logged: string[] = [];
const log = { ...silentLog, info: ({ user }, message: string) => void logged.push(`${user}: ${message}`) };
const secure = await startServer(api.controller, { host: "127.0.0.1", port: 0, secure: true, log });
afterAll(() => secure.close().finally(api.stop));
const ca = atob((await cluster.get(`/api/v1/namespaces/${namespace}/secrets/argocd-secret`)).data["tls.crt"]);
const grpc = grpcClient(api.url, { token: admin.token });
const files = { "a.yaml": configMap("a") };

/** As the argocd CLI calls with --grpc-web. */
const webCall = (path: string, body: Buffer, headers = {}) =>
  fetch(api.url + path, {
    method: "POST",
    body,
    headers: { "content-type": "application/grpc-web+proto", ...headers },
  });
const EMPTY = Buffer.alloc(5);

describe.concurrent.each([
  ["gRPC", api.url, false],
  ["gRPC with TLS", secure.url, false],
  ["gRPC-web", api.url, true],
  ["gRPC-web with TLS", secure.url, true],
])("%s", (_name, url, web) => {
  const as = (token?: string) => grpcClient(url, { token, web, ca });

  test("logs in, syncs, watches, and reads logs", async () => {
    const { token } = await as().call("SessionService/Create", { username: "admin", password });
    const [client, { name }] = [as(token), await api.deploy({ "web.yaml": deployment("web") })];
    for await (const { type, application } of client.stream("ApplicationService/Watch", { name })) {
      if (type === "ADDED") await client.call("ApplicationService/Sync", { name });
      if (application.status.health.status === "Healthy" && application.status.operationState?.finishedAt) break;
    }
    const [pod] = await cluster.list("v1", "Pod", name);
    const annotations = { "tercet.dev/simulate-log": "grüß" };
    await cluster.patch({ ...pod, apiVersion: "v1", kind: "Pod" }, { metadata: { annotations } });
    await until("the log has its line, and then its end", async () => {
      const lines: string[] = [];
      for await (const { content, last } of client.stream("ApplicationService/PodLogs", { name }))
        lines.push(last ? "end" : content);
      return lines.slice(-2).join() === "grüß,end";
    });
  });

  test("refuses with the code and the message of REST", async () => {
    await expect(as().call("ApplicationService/List", {})).rejects.toMatchObject({ code: Code.Unauthenticated });
    await expect(as(admin.token).call("AccountService/GetAccount", { name: "100% ü" })).rejects.toMatchObject({
      code: Code.NotFound,
      rawMessage: (await admin.call("GET", `/api/v1/account/${encodeURIComponent("100% ü")}`)).body.message,
    });
    await expect(as().call("SessionService/Create", { password: "a".repeat(20_000) })).rejects.toMatchObject({
      code: Code.ResourceExhausted,
      rawMessage: expect.stringContaining("loginBodyBytes"),
    });
  });

  test("ends a stream when its token is deleted", async () => {
    const [id, { name }] = [`stream-${web}-${new URL(url).port}`, await api.deploy(files)];
    const { token } = await admin.ok("POST", "/api/v1/account/watcher/token", { id });
    await until("the token is known", () =>
      as(token)
        .call("ApplicationService/Get", { name })
        .catch(() => false),
    );
    const watch = async () => {
      for await (const { type } of as(token).stream("ApplicationService/Watch", { name }))
        if (type === "ADDED") await admin.ok("DELETE", `/api/v1/account/watcher/token/${id}`);
    };
    await expect(watch()).rejects.toMatchObject({ code: Code.Unauthenticated });
  });
});

test("over gRPC-web an error is in the headers, and a caller is known before the body is decoded", async () => {
  const headersOf = async (...request: Parameters<typeof webCall>) => {
    const { status, headers } = await webCall(...request);
    return [status, headers.get("grpc-status"), headers.get("grpc-message")];
  };
  const [list, garbage] = ["/application.ApplicationService/List", Buffer.from("garbage")];
  expect(await headersOf(list, garbage)).toEqual([200, "16", "no session information"]);
  expect(await headersOf(list, garbage.subarray(0, 2), { token: admin.token })).toEqual([200, "3", expect.any(String)]);
  expect(await headersOf(list, EMPTY, { authorization: `Bearer ${admin.token}` })).toEqual([200, null, null]);
  expect(await headersOf("/no.Such/Method", EMPTY)).toEqual([200, "12", "This server has no method no.Such/Method."]);
  const fromElsewhere = { cookie: `argocd.token=${admin.token}`, origin: "https://other.test" };
  expect((await webCall(list, EMPTY, fromElsewhere)).status).toBe(403);
});

test("a port with TLS answers no plain gRPC", async () => {
  const plain = grpcClient(secure.url.replace("https", "http"));
  await expect(plain.call("VersionService/Version", {})).rejects.toThrow("307");
});

test("REST is answered over HTTP/2 too, streams included", async () => {
  const { name } = await api.deploy(files);
  const session = connect(api.url);
  onTestFinished(() => session.destroy());
  const get = (path: string) => session.request({ ":path": path, authorization: `Bearer ${admin.token}` });
  expect(await text(get("/healthz"))).toBe("ok\n");
  expect(String(await once(get(`/api/v1/stream/applications?name=${name}`), "data"))).toContain('"ADDED"');
});

test("a write is logged as it is by REST", async () => {
  const { name } = await api.deploy(files);
  await grpcClient(secure.url, { token: admin.token, ca }).call("ApplicationService/Sync", { name });
  expect(logged).toContain(`admin: POST /api/v1/applications/${name}/sync`);
});

test("files are uploaded in chunks, and a diff on the server shows only what differs", async () => {
  const app = await api.deploy(files, { syncPolicy: { automated: {} } });
  await app.reaches("is in sync", ({ sync }) => sync.status === "Synced");
  const cwd = scratch({ "a.yaml": configMap("a", { key: "local" }) });
  const archive = await create({ cwd, gzip: true }, ["."]).concat();
  const chunks = [archive.subarray(0, 10), archive.subarray(10)].map((part) => ({
    chunk: { chunk: part.toString("base64") },
  }));
  const query = { name: app.name, checksum: createHash("sha256").update(archive).digest("hex") };
  const { manifests } = await grpc.call("ApplicationService/GetManifestsWithFiles", { query }, ...chunks);
  const { items } = await grpc.call("ApplicationService/ServerSideDiff", {
    appName: app.name,
    targetManifests: manifests,
  });
  const [live, target] = [items[0].liveState, items[0].targetState].map((state) => JSON.parse(state));
  expect([items[0].modified, target]).toEqual([true, { ...live, data: { key: "local" } }]);
});

test("an application has an action of its own", async () => {
  const app = await api.deploy(files);
  const itself = { name: app.name, group: "argoproj.io", kind: "Application", namespace, resourceName: app.name };
  const { actions } = await grpc.call("ApplicationService/ListResourceActions", itself);
  expect(actions).toEqual([{ name: "toggle-auto-sync" }]);
  await grpc.call("ApplicationService/RunResourceActionV2", { ...itself, action: "toggle-auto-sync" });
  expect((await cluster.get(app.manifest)).spec.syncPolicy.automated).toEqual({ enabled: true });
});

test("what is read and written back loses nothing", async () => {
  const app = await api.deploy(files, {
    source: { directory: { recurse: false, disableExtensionFilter: true } },
    syncPolicy: { automated: { enabled: false }, syncOptions: [], retry: { limit: 0 } },
    revisionHistoryLimit: 0,
  });
  const before = (await admin.get(app.argo)).spec;
  const application = await grpc.call("ApplicationService/Get", { name: app.name });
  const info = [{ name: "a", value: "" }];
  await grpc.call("ApplicationService/Update", { application });
  const spec = Object.assign(application.spec, { info });
  await grpc.call("ApplicationService/UpdateSpec", { name: app.name, spec });
  expect((await cluster.get(app.manifest)).spec).toEqual({ ...before, info });

  const closed = { namespaceResourceWhitelist: [], clusterResourceWhitelist: [{ group: "", kind: "Namespace" }] };
  await admin.ok("POST", "/api/v1/projects", { project: { metadata: { name: "closed" }, spec: closed } });
  const project = await grpc.call("ProjectService/Get", { name: "closed" });
  project.spec.description = "a";
  await grpc.call("ProjectService/Update", { project });
  const stored = await cluster.get(`/apis/argoproj.io/v1alpha1/namespaces/${namespace}/appprojects/closed`);
  expect(stored.spec).toEqual({ ...closed, description: "a" });
});

test("an update that changes no verdict is still followed by a new reconciledAt, for which Terraform waits", async () => {
  const app = await api.deploy(files);
  await app.reaches("has been compared", ({ sync }) => sync.status === "OutOfSync");
  const { reconciledAt } = (await app.read()).status;
  await until("a second has passed", () => Date.now() > Date.parse(reconciledAt) + 1000);
  const application = await grpc.call("ApplicationService/Get", { name: app.name });
  application.metadata.labels = { team: "a" };
  await grpc.call("ApplicationService/Update", { application });
  await app.reaches("has been compared again", (status) => status.reconciledAt !== reconciledAt);
});

test("a Secret's mask is not written back", async () => {
  const app = await api.deploy({ "a.yaml": secret("db", { password: "open-sesame" }) });
  await admin.ok("POST", `${app.argo}/sync`, {});
  await app.reaches("is in sync", ({ sync, operationState }) => sync.status === "Synced" && operationState?.finishedAt);
  const object = { name: app.name, version: "v1", kind: "Secret", namespace: app.name, resourceName: "db" };
  const { manifest } = await until("the API shows it", () =>
    grpc.call("ApplicationService/GetResource", object).catch(() => false),
  );
  const patch = JSON.stringify({ data: JSON.parse(manifest).data });
  await expect(grpc.call("ApplicationService/PatchResource", { ...object, patch })).rejects.toThrow("holds a mask");

  const { manifests } = await grpc.call("ApplicationService/GetManifests", { name: app.name });
  await grpc.call("ApplicationService/Sync", { name: app.name, manifests });
  await app.reaches("has refused them", ({ operationState }) => operationState?.message?.includes("holds a mask"));
  expect((await cluster.get(secret("db", {}, { namespace: app.name }))).data.password).toBe(btoa("open-sesame"));
});

test("under a root path, only probes, gRPC and the logout of its CLI are still at the top", async () => {
  const parameters = inNamespace(namespace, configMap("argocd-cmd-params-cm", { "server.rootpath": "/tools/cd/" }));
  await cluster.create(parameters);
  const get = (path: string) => fetch(api.url + path, { redirect: "manual" });
  onTestFinished(async () => {
    await cluster.patch(parameters, { data: null });
    await until("it is gone", async () => (await get("/api/version")).ok);
  });
  await until("it is read", async () => (await get("/api/version")).status === 404);

  const root = `${api.url}/tools/cd`;
  const statuses = ["/healthz", "/tools/cd/healthz", "/tools/cd/api/version", "/tools/cdx/api/version", "/auth/logout"];
  expect(await Promise.all(statuses.map(async (path) => (await get(path)).status))).toEqual([200, 200, 200, 404, 404]);
  for (const path of ["/", "/tools/cd", "/tools/cd/auth/logout"])
    expect((await get(path)).headers.get("location"), path).toBe("/tools/cd/");
  expect((await get("/tools/cd/auth/logout")).headers.get("set-cookie")).toContain("Path=/tools/cd;");
  expect((await apiClient(root, admin.token).call("GET", "/api/v1/account/a%2Fb")).body.message).toContain('"a/b"');
  for (const client of [grpcClient(api.url), grpcClient(root, { web: true })])
    expect((await client.call("VersionService/Version", {})).Version).toMatch(/^v3\.5\.1\+tercet\.\d[\w.-]*$/);

  // "argocd logout" leaves the path out.
  const { token } = await apiClient(root).ok("POST", "/api/v1/session", { username: "admin", password });
  await fetch(`${api.url}/auth/logout`, {
    method: "POST",
    headers: { cookie: `argocd.token=${token}` },
    redirect: "manual",
  });
  expect((await apiClient(root, token).call("GET", "/api/v1/account")).status).toBe(401);
});
