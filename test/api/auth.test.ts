import { createHmac } from "node:crypto";
import { once } from "node:events";
import { createServer, request as plainRequest } from "node:http";
import { get as secureGet } from "node:https";
import Provider from "oidc-provider";
import { afterAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { startServer } from "../../src/server/server.ts";
import { apiClient } from "../support/api.ts";
import { cluster } from "../support/cluster.ts";
import { home } from "../support/controller.ts";
import { configMap, inNamespace, secret } from "../support/manifests.ts";
import { until } from "../support/until.ts";

const { namespace, start, deploy } = await home();
const settings = inNamespace(
  namespace,
  configMap("argocd-cm", {
    "accounts.ci": "apiKey",
    "accounts.watcher": "apiKey",
    "accounts.ada": "login",
    "accounts.bob": "login",
  }),
);
const policy = inNamespace(
  namespace,
  configMap("argocd-rbac-cm", {
    "policy.csv": "g, ci, role:readonly\ng, builders, role:readonly",
    "policy.watcher.csv": "g, watcher, role:readonly",
  }),
);
await Promise.all([cluster.create(settings), cluster.create(policy)]);
const running = await start();
const server = await startServer(running.controller, { host: "127.0.0.1", port: 0 });
afterAll(() => server.close().finally(running.stop));

const stored = async (name: string, key: string) =>
  Buffer.from((await cluster.get(`/api/v1/namespaces/${namespace}/secrets/${name}`)).data[key], "base64");
const adminPassword = String(await stored("argocd-initial-admin-secret", "password"));

async function call(method: string, path: string, { token = "", body = null, headers = {} } = {}) {
  const response = await fetch(`${server.url}/api/v1${path}`, {
    method,
    headers: { "content-type": "application/json", ...(token && { authorization: `Bearer ${token}` }), ...headers },
    ...(body && { body: JSON.stringify(body) }),
  });
  const text = await response.text();
  return { status: response.status, headers: response.headers, body: text.startsWith("{") ? JSON.parse(text) : text };
}
const logIn = (username: string, password: string) => call("POST", "/session", { body: { username, password } });
const canI = async (token: string, what: string) => {
  const { status, body } = await call("GET", `/account/can-i/${what}`, { token });
  return body.value ?? status;
};
const admin = (await logIn("admin", adminPassword)).body.token;
const setPassword = (name: string, newPassword: string) =>
  call("PUT", "/account/password", { token: admin, body: { name, currentPassword: adminPassword, newPassword } });

/** A token made by hand, as Argo CD makes them. */
async function forged(claims: object, { alg = "HS256", key = "" } = {}) {
  const signed = [{ alg, typ: "JWT" }, claims]
    .map((part) => Buffer.from(JSON.stringify(part)).toString("base64url"))
    .join(".");
  const signature = createHmac("sha256", key || (await stored("argocd-secret", "server.secretkey")))
    .update(signed)
    .digest("base64url");
  return `${signed}.${alg === "none" ? "" : signature}`;
}

describe("accounts and tokens", () => {
  test("the admin logs in with the first password, and logging out ends that session alone", async () => {
    const { body, headers } = await logIn("admin", adminPassword);
    expect(headers.get("set-cookie")).toMatch(/^argocd\.token=.*HttpOnly; SameSite=Lax/);
    const cookie = `argocd.token=${body.token}`;
    expect((await call("GET", "/session/userinfo", { headers: { cookie } })).body).toEqual({
      loggedIn: true,
      username: "admin",
      iss: "argocd",
    });
    await call("DELETE", "/session", { headers: { cookie } });
    expect([await canI(body.token, "clusters/create/x"), await canI(admin, "clusters/create/x")]).toEqual([401, "yes"]);
  });

  test("an API token follows the policy until it is deleted", async () => {
    const { token } = (await call("POST", "/account/ci/token", { token: admin, body: { id: "deploy" } })).body;
    expect([await canI(token, "applications/get/shop/web"), await canI(token, "applications/sync/shop/web")]).toEqual([
      "yes",
      "no",
    ]);
    expect((await call("POST", "/account/admin/token", { token })).status).toBe(403);
    await call("DELETE", "/account/ci/token/deploy", { token: admin });
    expect(await canI(token, "applications/get/shop/web")).toBe(401);
  });

  test("a new token does not bring back a deleted one of the same id", async () => {
    await call("POST", "/account/ci/token", { token: admin, body: { id: "rotated" } });
    const iat = Math.floor(Date.now() / 1000) - 3600;
    expect(await canI(await forged({ iss: "argocd", sub: "ci:apiKey", jti: "rotated", iat }), "projects/get/x")).toBe(
      401,
    );
  });

  test("an open stream ends with its token, and with its permission", async () => {
    const app = await deploy({ "a.yaml": configMap("a") });
    async function watch(id: string) {
      const { token } = (await call("POST", "/account/watcher/token", { token: admin, body: { id } })).body;
      await until(
        "the application is listed",
        async () => (await call("GET", "/applications", { token })).body.items.length,
      );
      const stream = await apiClient(server.url, token).stream("/api/v1/stream/applications");
      onTestFinished(stream.close);
      await stream.sees("the application", ({ application }) => application.metadata.name === app.name);
      return () => until("the stream ends", () => stream.lines.at(-1).error?.http_code);
    }
    const [first, second] = [await watch("first"), await watch("second")];
    await call("DELETE", "/account/watcher/token/first", { token: admin });
    expect(await first()).toBe(401);
    await cluster.patch(`/api/v1/namespaces/${namespace}/configmaps/argocd-rbac-cm`, {
      data: { "policy.watcher.csv": null },
    });
    expect(await second()).toBe(403);
  });

  test("a token that Argo CD issued stays valid, and a forged one never counts", async () => {
    const iat = Math.floor(Date.now() / 1000) - 86_400;
    const tokens = btoa(JSON.stringify([{ id: "old", iat }]));
    await cluster.patch(`/api/v1/namespaces/${namespace}/secrets/argocd-secret`, {
      data: { "accounts.ci.tokens": tokens },
    });
    const claims = { iss: "argocd", sub: "ci:apiKey", jti: "old", iat, nbf: iat };
    await until("the token is known", async () => (await canI(await forged(claims), "projects/get/x")) === "yes");
    expect(await canI(await forged({ ...claims, sub: "ci" }), "projects/get/x")).toBe("yes");
    const bad = [
      forged(claims, { alg: "none" }),
      forged(claims, { key: "another key" }),
      forged({ ...claims, exp: iat + 1 }),
      forged({ ...claims, iss: "https://elsewhere.invalid" }),
      forged({ ...claims, iss: "tercet-sign-on" }),
      forged({ ...claims, jti: "unlisted" }),
      forged({ ...claims, sub: "ci:login" }),
      forged({ ...claims, sub: "admin:login" }),
    ];
    for (const token of await Promise.all(bad)) expect(await canI(token, "projects/get/x")).toBe(401);
  });

  test("a project's token works in that project alone", async () => {
    const roles = [{ name: "ci", policies: ["p, proj:default:ci, applications, sync, default/*, allow"] }];
    await cluster.patch(`/apis/argoproj.io/v1alpha1/namespaces/${namespace}/appprojects/default`, { spec: { roles } });
    const { token } = (await call("POST", "/projects/default/roles/ci/token", { token: admin, body: { id: "one" } }))
      .body;
    expect([
      await canI(token, "applications/sync/default/web"),
      await canI(token, "applications/sync/other/web"),
    ]).toEqual(["yes", "no"]);
    await call("DELETE", "/projects/default/roles/ci/token/0?id=one", { token: admin });
    expect(await canI(token, "applications/sync/default/web")).toBe(401);
  });

  test("a disabled account loses its sessions", async () => {
    expect((await setPassword("ada", "short")).status).toBe(400);
    await setPassword("ada", "long enough");
    const { token } = (await logIn("ada", "long enough")).body;
    expect(await canI(token, "applications/get/shop/web")).toBe("no");
    await cluster.patch(settings, { data: { "accounts.ada.enabled": "false" } });
    await until("the session has ended", async () => (await canI(token, "applications/get/shop/web")) === 401);
  });

  test("five failures pause logins, even with the right password, and all failures look alike", async () => {
    await setPassword("bob", "bob's password");
    const replies = await Promise.all(["1", "2", "3", "4", "5"].map((guess) => logIn("bob", guess)));
    replies.push(await logIn("bob", "bob's password"), await logIn("nobody", "x"));
    expect([...new Set(replies.map(({ status, body }) => `${status} ${body.code} ${body.message}`))]).toEqual([
      expect.stringMatching(/^401 16 Invalid/),
    ]);
  });
});

describe("guards", () => {
  test("a write needs JSON, this origin and a bounded body", async () => {
    const body = { username: "admin", password: adminPassword };
    expect((await call("POST", "/session", { body, headers: { "content-type": "text/plain" } })).status).toBe(415);
    expect((await call("POST", "/session", { body, headers: { origin: "https://elsewhere.invalid" } })).status).toBe(
      403,
    );
    expect((await logIn("admin", "x".repeat(20_000))).body.message).toMatch(/tercet\.limits\.loginBodyBytes/);
    expect((await call("GET", "/account")).headers.get("content-security-policy")).toMatch(
      /default-src 'none'.*frame-ancestors 'none'/,
    );
  });

  test("anonymous access gives the default role, ignores a bad token's claims, and checks the host", async () => {
    await cluster.patch(policy, { data: { "policy.default": "role:readonly" } });
    await cluster.patch(settings, { data: { "users.anonymous.enabled": "true" } });
    await until("it is open", async () => (await canI("", "projects/get/x")) === "yes");
    expect(
      await canI(await forged({ iss: "argocd", sub: "admin:login", iat: 2e9 }, { key: "wrong" }), "projects/delete/x"),
    ).toBe("no");
    const [rebound] = await once(
      plainRequest(`${server.url}/api/v1/account`, { headers: { host: "elsewhere.invalid" } }).end(),
      "response",
    );
    expect(rebound.resume().statusCode).toBe(403);
    await cluster.patch(policy, { data: { "policy.default": null } });
    await cluster.patch(settings, { data: { "users.anonymous.enabled": null } });
    await until("it is closed", async () => (await canI("", "projects/get/x")) === 401);
  });

  test("a caller over the rate is refused by the limit's name", async () => {
    await cluster.patch(settings, { data: { "tercet.limits.apiCallsPerSecond": "0.01" } });
    const refusal = await until("it is refused", async () => {
      const reply = await call("GET", "/account", { token: admin });
      return reply.status === 429 && reply.body;
    });
    expect(refusal.message).toMatch(/apiCallsPerSecond/);
    await cluster.patch(settings, { data: { "tercet.limits.apiCallsPerSecond": null } });
    await until("it is let in", async () => (await call("GET", "/account", { token: admin })).status === 200);
  });

  test("a login ends after users.session.duration, and with a change of password", async () => {
    await cluster.patch(settings, { data: { "accounts.eve": "login", "users.session.duration": "90m" } });
    await until("the account exists", async () => (await setPassword("eve", "long enough")).status === 200);
    const { token } = (await logIn("eve", "long enough")).body;
    const claims = JSON.parse(String(Buffer.from(token.split(".")[1], "base64url")));
    expect(claims.exp - claims.iat).toBeCloseTo(5400, -1);
    expect(String(await stored("argocd-secret", "accounts.eve.password"))).toMatch(/^\$2.\$10\$/);
    expect([
      await canI(token, "projects/get/x"),
      await canI(await forged({ ...claims, iat: claims.iat - 600 }), "projects/get/x"),
    ]).toEqual(["no", 401]);
  });

  test("the home cluster's client follows the settings, but not so low that it could not read them", async () => {
    const setLimits = vi.spyOn(running.controller.cluster, "setLimits");
    for (const [seconds, requestMs] of [
      ["90", 90_000],
      ["1", 5000],
      [null, 60_000],
    ]) {
      await cluster.patch(settings, { data: { "tercet.limits.requestSeconds": seconds } });
      await until(`a request has ${requestMs} ms`, () => setLimits.mock.lastCall?.[0].requestMs === requestMs);
    }
  });

  test("with TLS, plain HTTP serves the probes and redirects the rest", async () => {
    const secure = await startServer(running.controller, { host: "127.0.0.1", port: 0, secure: true });
    onTestFinished(() => secure.close());
    const [response] = await once(
      secureGet(`${secure.url}/api/v1/session/userinfo`, { ca: await stored("argocd-secret", "tls.crt") }),
      "response",
    );
    expect(response.resume().statusCode).toBe(200);
    const plain = secure.url.replace("https", "http");
    expect((await fetch(`${plain}/healthz`)).status).toBe(200);
    expect((await fetch(`${plain}/api/v1/account`, { redirect: "manual" })).headers.get("location")).toBe(
      `${secure.url}/api/v1/account`,
    );
  });
});

test("single sign-on brings the user's groups, and returns only to this server", async () => {
  const http = createServer().listen(0, "127.0.0.1");
  await once(http, "listening");
  onTestFinished(() => http.close().closeAllConnections());
  const issuer = `http://127.0.0.1:${http.address().port}`;
  const provider = new Provider(issuer, {
    clients: [
      { client_id: "tercet", client_secret: "the client's secret", redirect_uris: [`${server.url}/auth/callback`] },
    ],
    claims: { openid: ["sub"], email: ["email"], groups: ["groups"] },
    conformIdTokenClaims: false,
    findAccount: (_context, id) => ({
      accountId: id,
      claims: () => ({ sub: id, email: `${id}@example.invalid`, groups: ["builders"] }),
    }),
  });
  let idToken = "";
  provider.on("grant.success", (context) => {
    idToken = context.body.id_token;
  });
  http.on("request", provider.callback());
  await cluster.patch(`/api/v1/namespaces/${namespace}/secrets/argocd-secret`, {
    data: { "oidc.secret": btoa("the client's secret") },
  });
  await cluster.patch(settings, {
    data: { "oidc.config": `name: Company\nissuer: ${issuer}\nclientID: tercet\nclientSecret: $oidc.secret` },
  });
  await until(
    "it is offered",
    async () => (await (await fetch(`${server.url}/api/tercet/v1/login`)).json()).singleSignOn === "Company",
  );

  const jar = new Map();
  /** Follows redirects as a browser does, and submits the provider's forms, until it is back. */
  async function signOn(returnUrl: string) {
    let [url, form] = [new URL(`${server.url}/auth/login?return_url=${encodeURIComponent(returnUrl)}`), undefined];
    while (url.origin === issuer || url.pathname.startsWith("/auth/")) {
      const cookie = [...jar].map((pair) => pair.join("=")).join("; ");
      const response = await fetch(url, {
        redirect: "manual",
        headers: { cookie },
        ...(form && { method: "POST", body: form }),
      });
      for (const line of response.headers.getSetCookie()) jar.set(...line.split(";")[0].split(/=(.*)/, 2));
      const page = await response.text();
      expect(response.status, page).toBeLessThan(400);
      const prompt = /name="prompt" value="(\w+)"/.exec(page)?.[1];
      form = prompt && new URLSearchParams({ prompt, login: "u1", password: "any" });
      if (!prompt) url = new URL(response.headers.get("location"), url);
    }
    return url.href;
  }
  await until(
    "the provider is found",
    async () => (await fetch(`${server.url}/auth/login`, { redirect: "manual" })).status === 303,
  );
  expect(await signOn("/applications/shop?tab=diff")).toBe(`${server.url}/applications/shop?tab=diff`);
  expect(await signOn("//elsewhere.invalid/x")).toBe(`${server.url}/`);
  for (const token of [jar.get("argocd.token"), idToken]) {
    expect((await call("GET", "/session/userinfo", { token })).body).toEqual({
      loggedIn: true,
      username: "u1@example.invalid",
      iss: issuer,
      groups: ["builders"],
    });
    expect([await canI(token, "applications/get/a/b"), await canI(token, "applications/sync/a/b")]).toEqual([
      "yes",
      "no",
    ]);
  }
  expect((await fetch(`${server.url}/auth/callback?code=x&state=y`, { redirect: "manual" })).status).toBe(401);

  const parameters = configMap("argocd-cmd-params-cm", { "server.basehref": "/cd" }, { namespace });
  const returnsTo = async (path: string) => {
    const { headers } = await fetch(`${server.url}/auth/login`, { redirect: "manual" });
    return new URL(headers.get("location")).searchParams.get("redirect_uri") === server.url + path;
  };
  await cluster.create(parameters);
  await until("the provider is told the path that browsers use", () => returnsTo("/cd/auth/callback"));
  await cluster.patch(parameters, { data: null });
  await until("the path is gone", () => returnsTo("/auth/callback"));

  const roles = ["builders", "others"].map((group) => ({ name: group, groups: [group] }));
  await cluster.create({
    apiVersion: "argoproj.io/v1alpha1",
    kind: "AppProject",
    metadata: { namespace, name: "built" },
    spec: { roles },
  });
  const mint = (role: string) =>
    call("POST", `/projects/built/roles/${role}/token`, { token: idToken, body: { id: "mine" } });
  await until("a member of a role's group gets its token", async () => (await mint("builders")).status === 200);
  expect([(await mint("others")).status, (await mint("absent")).status]).toEqual([403, 403]);
  expect((await call("DELETE", "/projects/built/roles/builders/token/0?id=mine", { token: idToken })).status).toBe(200);

  const configure = (name: string, at: string, client: string) =>
    cluster.patch(settings, { data: { "oidc.config": `name: ${name}\nissuer: ${at}\nclientID: ${client}` } });
  const session = () => canI(jar.get("argocd.token"), "applications/get/a/b");
  const other = secret("sso", { issuer }, { namespace, labels: { "app.kubernetes.io/part-of": "argocd" } });
  await cluster.create(other);
  await configure("Referring", "$sso:issuer", "tercet");
  await until(
    "it refers to the same issuer",
    async () =>
      (await (await fetch(`${server.url}/api/tercet/v1/login`)).json()).singleSignOn === "Referring" &&
      (await session()) === "yes",
  );
  await cluster.patch(other, { stringData: { issuer: `${issuer}/moved` } });
  await until("the session ends with the issuer in that Secret", async () => (await session()) === 401);

  await configure("Renamed", issuer, "tercet");
  await until(
    "it is renamed",
    async () => (await (await fetch(`${server.url}/api/tercet/v1/login`)).json()).singleSignOn === "Renamed",
  );
  expect(await session()).toBe("yes");
  await configure("Renamed", issuer, "another");
  await until(
    "an ID token for another audience is refused",
    async () => (await canI(idToken, "applications/get/a/b")) === 401,
  );
  expect(await session()).toBe(401);
  await configure("Moved", `${issuer}/moved`, "tercet");
  await until(
    "it has moved",
    async () => (await (await fetch(`${server.url}/api/tercet/v1/login`)).json()).singleSignOn === "Moved",
  );
  expect(await session()).toBe(401);
});
