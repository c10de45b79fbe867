import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { exportJWK, generateKeyPair, SignJWT } from "jose";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { oidcClient } from "./client.ts";
import { withChanges } from "./grants.ts";
import { fetchGroups, needsGroups } from "./groups.ts";
import { discoverProvider } from "./provider.ts";

const issuer = "https://id.example.invalid";
const { privateKey, publicKey } = await generateKeyPair("ES256");
const idToken = (claims: object) =>
  new SignJWT({ iss: issuer, sub: "ada", ...claims })
    .setProtectedHeader({ alg: "ES256" })
    .setIssuedAt()
    .setExpirationTime("1h")
    .sign(privateKey);
const clientWith = (more: object) => oidcClient({ issuer, clientID: "web", ...more }, (value) => value);

afterEach(() => void vi.unstubAllGlobals().unstubAllEnvs());

/** No request leaves this process. `token` answers at the token endpoint. */
async function providerWith(more: object, token?: (request: Request) => Promise<Response>) {
  vi.stubGlobal("fetch", async (url: string, init: RequestInit) => {
    if (url.endsWith("/token")) return token(new Request(url, init));
    if (url.endsWith("/keys")) return Response.json({ keys: [await exportJWK(publicKey)] });
    const endpoints = { jwks_uri: `${issuer}/keys`, token_endpoint: `${issuer}/token` };
    return Response.json({ issuer, ...endpoints, id_token_signing_alg_values_supported: ["ES256"] });
  });
  const settings = { "oidc.config": JSON.stringify({ issuer, clientID: "web", ...more }) };
  return discoverProvider({ settings, resolved: (value) => value });
}
const granted = async () =>
  Response.json({ access_token: "a", token_type: "bearer", id_token: await idToken({ aud: "web" }) });

test.each([
  [{}, "web", true],
  [{}, "cli", false],
  [{ cliClientID: "cli" }, "cli", true],
  [{ cliClientID: "cli", allowedAudiences: ["web"] }, "cli", false],
  [{ allowedaudiences: ["other"] }, "web", false],
  [{}, undefined, false],
  [{ skipAudienceCheckWhenTokenHasNoAudience: true }, undefined, true],
  [{ skipAudienceCheckWhenTokenHasNoAudience: true }, "other", false],
])("with %j, the audience %j passes: %j", async (more, aud, passes) => {
  const verdict = (await providerWith(more)).verify(await idToken({ aud })).then(Boolean, () => false);
  expect(await verdict).toBe(passes);
});

test("a secret that is refused in the header goes in the body, from then on", async () => {
  const ways: string[] = [];
  const provider = await providerWith({ clientSecret: "hush" }, async (request) => {
    const isPosted = (await request.text()).includes("client_secret=hush");
    ways.push(isPosted ? "post" : "basic");
    return isPosted ? granted() : new Response("No.", { status: 401 });
  });
  await provider.refresh("r");
  await provider.refresh("r");
  expect(ways).toEqual(["basic", "post", "post"]);
});

test("Azure's workload identity takes the place of a secret", async () => {
  const folder = mkdtempSync(join(tmpdir(), "tercet-azure-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "token"), "of-the-pod\n");
  vi.stubEnv("AZURE_FEDERATED_TOKEN_FILE", join(folder, "token"));
  let sent: URLSearchParams;
  const provider = await providerWith({ azure: { useWorkloadIdentity: true } }, async (request) => {
    sent = new URLSearchParams(await request.text());
    return granted();
  });
  await provider.refresh("r");
  expect(Object.fromEntries(sent)).toMatchObject({ client_id: "web", client_assertion: "of-the-pod" });
});

describe("groups", () => {
  const userInfo = { enableUserInfoGroups: true, userInfoPath: "/me" };
  const overage = { azure: { enableUserGroupOverageClaim: true } };
  const answering = (reply: Response, more: object = userInfo) =>
    fetchGroups({ send: async () => reply }, clientWith(more).groups, "ada", "token");

  test.each([
    [{ enableUserInfoGroups: true }, undefined],
    [userInfo, { url: `${issuer}/me`, keptSeconds: Infinity }],
    [
      { ...userInfo, userInfoBaseURL: "http://id.svc", userInfoCacheExpiration: "5m" },
      { url: "http://id.svc/me", keptSeconds: 300 },
    ],
    [overage, { url: "https://graph.microsoft.com/v1.0/me/getMemberGroups" }],
  ])("%j are asked for at %j", (more, source) => {
    expect(clientWith(more).groups).toEqual(source && expect.objectContaining(source));
  });

  test("Entra ID is asked only at Microsoft's hosts, and only for a user with too many", async () => {
    expect(() => clientWith({ azure: { ...overage.azure, graphApiEndpoint: issuer } })).toThrow("graphApiEndpoint");
    const tooMany = { _claim_names: { groups: "src1" }, _claim_sources: { src1: {} } };
    expect([{}, tooMany].map((claims) => needsGroups(clientWith(overage), claims))).toEqual([false, true]);
    expect(await answering(Response.json({ value: ["a"] }), overage)).toEqual(["a"]);
  });

  test.each([
    ["another user", Response.json({ sub: "bob", groups: ["a"] })],
    ["403", Response.json({ sub: "ada", groups: ["a"] }, { status: 403 })],
    ["JSON object", new Response("<html>")],
  ])("an answer fails for %s", (cause, reply) => expect(answering(reply)).rejects.toThrow(cause));

  test("a signed answer counts only with the provider's signature", async () => {
    const provider = await providerWith({});
    const ask = (body: string) => {
      const send = async () => new Response(body, { headers: { "content-type": "application/jwt" } });
      return fetchGroups({ ...provider, send }, clientWith(userInfo).groups, "ada", "token");
    };
    const signed = await idToken({ aud: "web", groups: ["a"] });
    expect(await ask(signed)).toEqual(["a"]);
    await expect(ask(signed.replace(/[^.]+$/, "AAAA"))).rejects.toThrow("signature");
  });
});

test("stored tokens make room: first the expired ones, then those that expire soonest", () => {
  const stored = { a: "10 x", b: "30 x", c: "40 x", d: "50 x" };
  expect(withChanges(stored, { d: undefined }, 10)).toEqual({ b: "30 x", c: "40 x" });
  expect(withChanges(stored, { e: "20 x" }, 10, 15)).toEqual({ c: "40 x", d: "50 x", e: "20 x" });
});
