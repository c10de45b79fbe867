import { generateKeyPairSync } from "node:crypto";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { jwtVerify } from "jose";
import { afterEach, expect, test, vi } from "vitest";
import { DEFAULT_LIMITS } from "../../src/model/index.ts";
import { OciRepository } from "../../src/source/fetch/registry/oci.ts";
import { accessFor, checkAccess } from "../../src/source/index.ts";
import { secret } from "../support/manifests.ts";
import { scratchFile } from "../support/scratch.ts";
import { gitStore, listen, resolveNow } from "./support.ts";

afterEach(() => vi.unstubAllEnvs());

const SHA = "a".repeat(40);
const basic = (login: string) => `Basic ${btoa(login)}`;

/** Stands for a cloud: its token services, a Git server and a registry, which take only `authorization`. */
async function cloud(authorization: string, grant: object = { access_token: "granted", expires_in: 3600 }) {
  const posts = [];
  async function answer(incoming, response) {
    const { method, url, headers } = incoming;
    if (method === "POST") {
      posts.push({ url, ...Object.fromEntries(new URLSearchParams(await text(incoming))) });
      const reply = url === "/oauth2/exchange" ? { refresh_token: "refreshed" } : grant;
      response.writeHead("error" in reply ? 401 : 200).end(JSON.stringify(reply));
    } else if (headers.authorization !== authorization) response.writeHead(401, { "www-authenticate": "Basic" }).end();
    else if (url.startsWith("/v2/")) response.end(JSON.stringify({ tags: ["1.0.0"] }));
    else response.end(url.includes("/info/refs") ? `${SHA}\trefs/heads/main\n` : "ref: refs/heads/main\n");
  }
  const server = createServer((incoming, response) => void answer(incoming, response));
  const host = `127.0.0.1:${await listen(server)}`;
  const origin = `http://${host}`;
  const git = (fields) => resolveNow(gitStore().open(`${origin}/shop.git`, { fields }), "main");

  async function registry(fields) {
    const url = `${host}/charts`;
    const data = Object.entries({ url, type: "helm", insecureOCIForceHttp: "true", ...fields });
    const labels = { "argocd.argoproj.io/secret-type": "repo-creds" };
    const stored = {
      ...secret("cloud", {}, { labels }),
      data: Object.fromEntries(data.map(([key, value]) => [key, btoa(value)])),
    };
    const access = accessFor(url, "default", { secrets: [stored] });
    await checkAccess(url, access, DEFAULT_LIMITS, false);
    return new OciRepository(`${url}/web`, {
      access,
      limits: DEFAULT_LIMITS,
      signal: new AbortController().signal,
    }).versions();
  }
  return { origin, posts, git, registry };
}

const pair = generateKeyPairSync("rsa", { modulusLength: 2048 });
const google = (origin: string, changes = {}) => ({
  gcpServiceAccountKey: JSON.stringify({
    type: "service_account",
    client_email: "ci@example.invalid",
    private_key: pair.privateKey.export({ type: "pkcs8", format: "pem" }),
    token_uri: `${origin}/token`,
    ...changes,
  }),
});
const principal = (origin: string, id = "Id") => ({
  [`azureServicePrincipalClient${id}`]: "client",
  [`azureServicePrincipalTenant${id}`]: "tenant",
  azureServicePrincipalClientSecret: "marker_secret",
  azureActiveDirectoryEndpoint: origin,
});
const workload = { useAzureWorkloadIdentity: "true" };

function inPod(origin: string) {
  vi.stubEnv("AZURE_AUTHORITY_HOST", `${origin}/`);
  vi.stubEnv("AZURE_CLIENT_ID", "client");
  vi.stubEnv("AZURE_TENANT_ID", "tenant");
  vi.stubEnv("AZURE_FEDERATED_TOKEN_FILE", scratchFile("token", "federated\n"));
}

test("a Google key is exchanged once, for Git and for a registry", async () => {
  const { origin, posts, git } = await cloud(basic("ci@example.invalid:granted"));
  expect([await git(google(origin)), await git(google(origin)), posts.length]).toEqual([SHA, SHA, 1]);
  const { payload } = await jwtVerify(posts[0].assertion, pair.publicKey, { audience: `${origin}/token` });
  expect(payload).toMatchObject({ iss: "ci@example.invalid", scope: "https://www.googleapis.com/auth/cloud-platform" });
  const other = await cloud(basic("oauth2accesstoken:granted"));
  expect(await other.registry(google(other.origin))).toEqual(["1.0.0"]);
});

test.each(["Id", "ID"])(
  "a service principal with ids in %s gets a token, and a new one when that is used up",
  async (id) => {
    const { origin, posts, git } = await cloud("Bearer granted", { access_token: "granted", expires_in: 0 });
    expect([await git(principal(origin, id)), await git(principal(origin, id)), posts.length]).toEqual([SHA, SHA, 2]);
    expect(posts[0]).toEqual({
      url: "/tenant/oauth2/v2.0/token",
      grant_type: "client_credentials",
      scope: "499b84ac-1321-427f-aa17-267ca6975798/.default",
      client_id: "client",
      client_secret: "marker_secret",
    });
  },
);

test("a workload identity goes to the pod's authority, whatever the Secret names", async () => {
  const [{ origin, posts, git }, other] = [await cloud("Bearer granted"), await cloud("")];
  inPod(origin);
  expect(await git({ ...workload, azureActiveDirectoryEndpoint: other.origin })).toBe(SHA);
  expect([posts, other.posts]).toMatchObject([[{ client_id: "client", client_assertion: "federated" }], []]);
});

test("a workload identity is exchanged at a registry", async () => {
  const { origin, posts, registry } = await cloud(basic("00000000-0000-0000-0000-000000000000:refreshed"));
  inPod(origin);
  expect(await registry(workload)).toEqual(["1.0.0"]);
  expect(posts).toMatchObject([
    { scope: "https://management.core.windows.net/.default" },
    { url: "/oauth2/exchange", service: new URL(origin).host, access_token: "granted" },
  ]);
});

test("a password goes before a cloud's credentials", async () => {
  const { origin, posts, git } = await cloud(basic("me:mine"));
  expect([await git({ ...principal(origin), username: "me", password: "mine" }), posts]).toEqual([SHA, []]);
});

test("each failure names the Secret and the cause, and no secret", async () => {
  const { origin, git } = await cloud("", { error: "invalid_client", error_description: "marker_secret is wrong" });
  vi.stubEnv("AZURE_CLIENT_ID", undefined);
  for (const [fields, cause] of [
    [principal(origin), "answered 401 (invalid_client)"],
    [workload, "needs the variable AZURE_CLIENT_ID"],
    [google(origin, { type: "external_account" }), "not a service account's key"],
    [google(origin, { private_key: "marker_secret" }), "cannot sign"],
    [google(origin, { token_uri: "ftp://127.0.0.1/token" }), "only over HTTPS"],
  ] as const) {
    const message = await git(fields).catch((error) => error.message);
    expect(message).toContain(cause);
    expect(message).toContain("Secret the-secret");
    expect(message).not.toContain("marker_secret");
  }
});
