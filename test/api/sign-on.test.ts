import { createHash } from "node:crypto";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createSecureServer } from "node:https";
import { join } from "node:path";
import { decodeJwt, SignJWT } from "jose";
import { afterAll, describe, expect, test } from "vitest";
import { createAuthority, issueCertificate } from "../../src/sandbox/index.ts";
import { startServer } from "../../src/server/server.ts";
import { listen } from "../git/support.ts";
import { apiClient, apiServer } from "../support/api.ts";
import { scratchHome, startTercet, tercet } from "../support/cli.ts";
import { cluster } from "../support/cluster.ts";
import { configMap, secret } from "../support/manifests.ts";
import { formBrowser, serveProvider } from "../support/sign-on.ts";
import { until } from "../support/until.ts";

const [direct, behindDex] = await Promise.all([apiServer(), apiServer()]);
const replica = await startServer(direct.controller, { host: "127.0.0.1", port: 0 });
afterAll(() => Promise.all([replica.close().finally(direct.stop), behindDex.stop()]));

const secretAt = ({ namespace }, name: string) => `/api/v1/namespaces/${namespace}/secrets/${name}`;
const signingKey = async (api) =>
  Buffer.from((await cluster.get(secretAt(api, "argocd-secret"))).data["server.secretkey"], "base64");
const userInfo = (url: string, token: string) => apiClient(url, token).get("/api/v1/session/userinfo");
const cliClient = (id: string) => ({
  client_id: id,
  application_type: "native",
  token_endpoint_auth_method: "none",
  grant_types: ["authorization_code", "refresh_token"],
  redirect_uris: ["http://localhost/auth/callback"],
});

async function signOn(url: string, user: string) {
  const browser = formBrowser(user);
  const end = await browser.visit(`${url}/auth/login`, ({ pathname }) => pathname === "/");
  return { ...browser, ...end, token: browser.jar.get("argocd.token") };
}

async function cliSignOn(url: string, user: string) {
  const home = scratchHome();
  const cli = startTercet(["login", url, "--sso", "--sso-port", "0", "--sso-launch-browser=false"], { home });
  const [address] = await cli.printed(/http\S+(?=\n)/);
  const callback = new URL(address).searchParams.get("redirect_uri").replace("localhost", "127.0.0.1");
  expect((await fetch(`${callback}?code=x&state=another`)).status).toBe(404);
  await formBrowser(user).visit(address);
  const file = join(home, ".config/tercet/login.json");
  return { ...(await cli.exited), home, file, saved: () => JSON.parse(readFileSync(file, "utf8")) };
}

describe("a provider that tells groups at its userinfo endpoint", async () => {
  const http = createServer();
  const issuer = `http://127.0.0.1:${await listen(http)}`;
  /** What the endpoint says of a user. With `null` it fails. */
  const groups = new Map<string, string[] | null>();
  const provider = serveProvider(http, issuer, {
    clients: [
      {
        client_id: "tercet",
        client_secret: "hush",
        token_endpoint_auth_method: "client_secret_post",
        grant_types: ["authorization_code", "refresh_token"],
        redirect_uris: [direct.url, replica.url].map((url) => `${url}/auth/callback`),
      },
      cliClient("tercet-cli"),
    ],
    // With only this one, the library refuses a secret in a header.
    clientAuthMethods: ["client_secret_post", "none"],
    claims: { openid: ["sub"], email: ["email"], groups: ["groups"] },
    features: { claimsParameter: { enabled: true } },
    issueRefreshToken: () => true,
    rotateRefreshToken: true,
    findAccount: (_context, sub) => ({
      accountId: sub,
      claims(use) {
        if (use === "userinfo" && groups.get(sub) === null) throw new Error("down");
        const told = use === "userinfo" ? (groups.get(sub) ?? ["builders"]) : ["from-the-token"];
        return { sub, email: `${sub}@example.invalid`, groups: told };
      },
    }),
  });
  const given: { refresh_token: string; access_token: string; id_token: string }[] = [];
  provider.on("grant.success", (context) => given.push(context.body));
  const config = {
    name: "Company",
    issuer,
    clientID: "tercet",
    cliClientID: "$cli",
    clientSecret: "$hush",
    requestedIDTokenClaims: { email: { essential: true }, groups: null },
    enableUserInfoGroups: true,
    userInfoPath: "/me",
    userInfoCacheExpiration: "1s",
    logoutURL: `${issuer}/bye?hint={{token}}&back={{logoutRedirectURL}}`,
  };
  await cluster.patch(secretAt(direct, "argocd-secret"), { stringData: { hush: "hush", cli: "tercet-cli" } });
  await cluster.patch(configMap("argocd-rbac-cm", {}, { namespace: direct.namespace }), {
    data: { "policy.csv": "g, builders, role:readonly\ng, from-the-token, role:admin" },
  });
  await cluster.patch(configMap("argocd-cm", {}, { namespace: direct.namespace }), {
    data: { url: direct.url, additionalUrls: `- ${replica.url}`, "oidc.config": JSON.stringify(config) },
  });
  for (const { url } of [direct, replica])
    await until("it is offered", async () => (await fetch(`${url}/auth/login`, { redirect: "manual" })).status === 303);

  /** The same session, as it is once its ID token has expired. */
  async function expired(token: string, more = {}) {
    const past = Math.floor(Date.now() / 1000) - 60;
    const claims = { ...decodeJwt(token), exp: past, renewAt: past, ...more };
    return new SignJWT(claims).setProtectedHeader({ alg: "HS256" }).sign(await signingKey(direct));
  }
  async function withCookie(url: string, token: string) {
    const response = await fetch(`${url}/api/v1/account`, { headers: { cookie: `argocd.token=${token}` } });
    return { status: response.status, token: /argocd\.token=([^;]+)/.exec(response.headers.get("set-cookie"))?.[1] };
  }

  test("a CLI is told the client, and no secret", async () => {
    expect((await direct.anonymous.get("/api/v1/settings")).oidcConfig).toEqual({
      name: "Company",
      issuer,
      clientID: "tercet",
      cliClientID: "tercet-cli",
      idTokenClaims: { email: { essential: true }, groups: {} },
    });
  });

  test("its groups replace the token's on every replica, follow a change, and fail closed", async () => {
    const { token, url } = await signOn(replica.url, "ada");
    expect(url).toBe(`${replica.url}/`);
    expect(decodeJwt(given.at(-1).id_token).groups).toEqual(["from-the-token"]);
    expect(await userInfo(direct.url, token)).toMatchObject({ username: "ada@example.invalid", groups: ["builders"] });
    const stored = Object.values((await cluster.get(secretAt(direct, "tercet-sign-on"))).data).map((each) =>
      atob(each),
    );
    for (const name of ["access_token", "refresh_token"]) expect(stored.join()).not.toContain(given.at(-1)[name]);

    const stream = await apiClient(direct.url, token).stream("/api/v1/stream/applications");
    groups.set("ada", ["others"]);
    await until("the groups change", async () => (await userInfo(direct.url, token)).groups[0] === "others");
    await until("the stream ends", () => stream.lines.some(({ error }) => error?.http_code === 401));
    groups.set("ada", null);
    await until("she is refused", async () => (await withCookie(direct.url, token)).status === 401);
    expect(await signOn(direct.url, "ada")).toMatchObject({ status: 401, token: undefined });

    await fetch(`${direct.url}/auth/logout`, { headers: { cookie: `argocd.token=${token}` }, redirect: "manual" });
    groups.delete("ada");
    expect((await apiClient(direct.url, token).call("GET", "/api/v1/account")).body.message).toContain("has ended");
  });

  test("a browser's session is renewed once for requests at once, on any replica, until it is ended", async () => {
    const browser = await signOn(direct.url, "bob");
    const old = await expired(browser.token);
    expect((await apiClient(direct.url, old).call("GET", "/api/v1/account")).status).toBe(401);
    const before = given.length;
    const [first, second] = await Promise.all([withCookie(direct.url, old), withCookie(direct.url, old)]);
    expect([first.status, second, given.length]).toEqual([200, first, before + 1]);
    const next = await withCookie(replica.url, await expired(first.token, { which: 2 }));
    expect(decodeJwt(next.token)).toMatchObject({ until: decodeJwt(old).until, jti: decodeJwt(old).jti });
    expect(await withCookie(direct.url, await expired(next.token, { until: 1 }))).toEqual({ status: 401 });

    const onward = (await browser.request(`${direct.url}/auth/logout`)).headers.get("location");
    expect(onward).toBe(`${issuer}/bye?hint=${given.at(-1).id_token}&back=${direct.url}`);
    expect([await withCookie(direct.url, old), (await withCookie(direct.url, next.token)).status]).toEqual([
      { status: 401 },
      401,
    ]);
  });

  test("a session ends when the provider withdraws its refresh token", async () => {
    const { token } = await signOn(direct.url, "cy");
    await (await provider.RefreshToken.find(given.at(-1).refresh_token)).destroy();
    expect(await withCookie(direct.url, await expired(token))).toEqual({ status: 401 });
  });

  test("tercet login --sso saves a login that renews itself", async () => {
    expect(await cliSignOn(direct.url, "di")).toMatchObject({ code: 2, stderr: expect.stringMatching(/web\s+UI/) });
    await signOn(replica.url, "di");
    const { stdout, home, file, saved } = await cliSignOn(direct.url, "di");
    expect([stdout, statSync(file).mode & 0o777]).toEqual([
      `Logged in to ${direct.url} as di@example.invalid.\n`,
      0o600,
    ]);
    const first = saved();
    expect([first.version, decodeJwt(first.token).aud]).toEqual([2, "tercet-cli"]);

    const stale = JSON.stringify({ ...first, token: await expired(first.token) });
    writeFileSync(file, stale);
    expect(await tercet(["proj", "list"], { home })).toMatchObject({ code: 0, stderr: "" });
    expect(saved().renewal.refreshToken).toBe(given.at(-1).refresh_token);
    writeFileSync(file, stale);
    expect((await tercet(["proj", "list"], { home })).stderr).toMatch(/invalid_grant[^]*--sso/);

    // As "argocd logout" does it.
    expect((await userInfo(direct.url, first.token)).loggedIn).toBe(true);
    const headers = { cookie: `argocd.token=${first.token}` };
    await fetch(`${direct.url}/auth/logout`, { method: "POST", headers, redirect: "manual" });
    expect(await userInfo(direct.url, first.token)).toEqual({});
  });
});

describe("Argo CD's Dex, for which oidc-provider stands in", async () => {
  const { url, namespace } = behindDex;
  const authority = await createAuthority("Company");
  const [own, another] = await Promise.all(
    [1, 2].map(() => issueCertificate(authority, { name: "dex", hosts: ["127.0.0.1"] })),
  );
  const https = createSecureServer(own);
  const cookies: string[] = [];
  https.on("request", ({ headers }) => cookies.push(headers.cookie));
  const digest = createHash("sha256")
    .update(await signingKey(behindDex))
    .digest("base64url");
  serveProvider(https, `${url}/api/dex`, {
    clients: [
      { client_id: "argo-cd", client_secret: digest.slice(0, 40), redirect_uris: [`${url}/auth/callback`] },
      cliClient("argo-cd-cli"),
    ],
    claims: { openid: ["sub"], "federated:id": ["federated_claims"] },
    conformIdTokenClaims: false,
    findAccount: (_context, sub) => ({
      accountId: sub,
      claims: () => ({ sub, federated_claims: { connector_id: "github", user_id: `id-of-${sub}` } }),
    }),
  });
  const parameters = configMap(
    "argocd-cmd-params-cm",
    { "server.dex.server": `127.0.0.1:${await listen(https)}` },
    { namespace },
  );
  // The address must be known before Dex is turned on, and this key of the same ConfigMap shows that it is.
  await cluster.create({ ...parameters, data: { ...parameters.data, "server.content.security.policy": "img-src *" } });
  await until("the address is known", async () =>
    (await fetch(`${url}/api/version`)).headers.get("content-security-policy").includes("img-src *"),
  );
  const connectors = [{ type: "github", id: "github", name: "GitHub", config: { clientSecret: "hush" } }];
  await cluster.patch(configMap("argocd-cm", {}, { namespace }), {
    data: { url, "dex.config": JSON.stringify({ connectors }) },
  });
  const discovery = async () => (await fetch(`${url}/api/dex/.well-known/openid-configuration`)).status;
  await until("Dex is reached", async () => (await discovery()) === 200);

  test("browsers and CLIs sign on through the proxy, and are known by their connector's id", async () => {
    expect((await behindDex.anonymous.get("/api/v1/settings")).dexConfig).toEqual({
      connectors: [{ name: "GitHub", type: "github" }],
    });
    const { token, request } = await signOn(url, "ada");
    expect(await userInfo(url, token)).toEqual({ loggedIn: true, username: "id-of-ada", iss: `${url}/api/dex` });
    expect((await cliSignOn(url, "bob")).stdout).toContain("as id-of-bob.");

    // Dex itself answers another site's form.
    const posted = await request(`${url}/api/dex/token`, {
      method: "POST",
      headers: { origin: "https://saml.invalid" },
    });
    expect((await posted.json()).error).toBe("invalid_request");
    expect(cookies.at(-1)).toContain("_session");
    expect(cookies.join()).not.toContain("argocd.token");
  });

  test("strict TLS accepts only the certificate of the Secret", async () => {
    const pin = secret("argocd-dex-server-tls", { "tls.crt": another.cert, "ca.crt": authority.cert }, { namespace });
    await cluster.create(pin);
    await cluster.patch(parameters, { data: { "server.dex.server.strict.tls": "true" } });
    await until("another certificate of that authority is refused", async () => (await discovery()) === 502);
    await cluster.patch(pin, { stringData: { "tls.crt": own.cert } });
    await cluster.patch(parameters, { data: { "server.dex.server.strict.tls": "True" } });
    await until("its own is accepted", async () => (await discovery()) === 200);
  });
});
