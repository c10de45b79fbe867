import { once } from "node:events";
import { existsSync, statSync } from "node:fs";
import { createServer } from "node:http";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { displayUrl, normalizeUrl } from "../../../model/index.ts";
import { send } from "./http.ts";
import { accessFor, accessFrom, checkAddress, parseGitUrl, withGitEnvironment, withoutSecrets } from "./index.ts";

const secret = (type, fields) => ({
  apiVersion: "v1",
  kind: "Secret",
  metadata: { name: "stored", labels: { "argocd.argoproj.io/secret-type": type } },
  data: Object.fromEntries(Object.entries<string>(fields).map(([key, value]) => [key, btoa(value)])),
});
const url = "https://git.example.test/team/shop.git";
const withFields = (fields, at = url) =>
  accessFor(at, "default", { secrets: [secret("repository", { url: at, ...fields })] });

describe("URLs", () => {
  test.each([
    ["https://user:pass@host/a.git", "https://host/a.git"],
    ["https://token@host:8443/a", "https://host:8443/a"],
    ["https://me@example.test:p/ss@w@host/a", "https://host/a"],
    ["https://host:8443/@scope/a", "https://host:8443/@scope/a"],
    ["ssh://git:pass@host:22/a", "ssh://git@host:22/a"],
    ["ssh://me@example.test:pass@host/a", "ssh://me@example.test@host/a"],
    ["git@host:a/b.git", "git@host:a/b.git"],
    ["user:pass@registry.test/charts", "user@registry.test/charts"],
    ["file:///home/a:b@c", "file:///home/a:b@c"],
  ])("shows %s as %s", (given, shown) => expect(displayUrl(given)).toBe(shown));

  test("compares as Argo CD does", () => {
    expect(normalizeUrl(" git@Host:a/b.git")).toBe(normalizeUrl("ssh://git@host/a/b"));
    expect(new Set(["https://host/a/b", "https://host/a/b/", "git@host:a/b"].map(normalizeUrl)).size).toBe(3);
  });

  test.each([
    "--upload-pack=x",
    "ext::true",
    "fd::3",
    "ftp://host/a",
    "ssh://-oOption/a",
    "-x@host:a",
    "host:-x",
    "a/b",
    "https://host/a\nb",
    "",
  ])("refuses %j", (given) => expect(() => parseGitUrl(given)).toThrow("is not a Git URL"));
});

describe("the lookup of credentials", () => {
  const secrets = [
    secret("repository", { url, project: "other", password: "other's" }),
    secret("repository", { url, password: "shared" }),
    secret("repository", { url, project: "own", password: "own" }),
    secret("repository", { url: "https://git.example.test/team/bare", name: "bare" }),
    secret("repo-creds", { url: "https://git.example.test", password: "host" }),
    secret("repo-creds", { url: "https://git.example.test/team", password: "team", insecure: "true" }),
  ];
  test.each([
    [url, "own", "own"],
    ["https://GIT.example.test/team/shop", "default", "shared"],
    ["https://git.example.test/team/bare", "default", "team"],
    ["https://git.example.test/elsewhere", "default", "host"],
    ["https://git.example.test.other.test/a", "default", undefined],
    ["https://git.example.test:8443/a", "default", undefined],
    ["https://git.example.test@other.test/a", "default", undefined],
  ])("%s in %s", (given, project, password) => {
    expect(accessFor(given, project, { secrets })).toMatchObject({ password, insecure: false });
  });

  test.each([
    [{ azureServicePrincipalClientSecret: "x" }, "no azureServicePrincipalClientId"],
    [{ insecure: "yes" }, "true or false in insecure"],
    [{ tlsClientCertData: "x" }, "needs both"],
  ])("refuses %j by name", (fields, message) => expect(() => withFields(fields)).toThrow(message));

  test("another origin gets its own CA and no credentials", () => {
    const access = { ...withFields({ password: "x", insecure: "true" }), certificates: { "other.test": "PEM" } };
    expect(accessFrom(url, access, "https://git.example.test:443/b")).toBe(access);
    expect(accessFrom(url, access, "http://git.example.test/b").password).toBeUndefined();
    expect(accessFrom(url, access, "https://other.test/b")).toMatchObject({
      password: undefined,
      insecure: false,
      ca: "PEM",
    });
  });

  test("secrets are taken out of what a server says", () => {
    const said = `p@ss p%40ss ${btoa("me:p@ss")} http://proxy:word@host`;
    expect(withoutSecrets(said, withFields({ username: "me", password: "p@ss" }))).toBe("*** *** *** http://host");
  });
});

describe("addresses, by a stub resolver", () => {
  test.each(["169.254.7.7", "::ffff:169.254.7.7", "fe80::7%eth0", "fd00:ec2::7"])(
    "refuses a name with %s",
    async (address) => {
      await expect(checkAddress("git.example.test", async () => ["192.0.2.1", address])).rejects.toThrow("link-local");
    },
  );

  const policy = (address) => ({ allowLocalRepos: false, ambientCredentials: false, resolver: async () => [address] });

  test("git gets no environment for a refused address, and is pinned to an allowed one", async () => {
    const values = (address) =>
      withGitEnvironment(url, withFields({}), policy(address), async ({ env }) => Object.values(env));
    await expect(values("169.254.7.7")).rejects.toThrow("link-local");
    expect(await values("192.0.2.1")).toContain("git.example.test:443:192.0.2.1");
  });

  test("git is not left to resolve a name that had no address", async () => {
    for (const name of Object.keys(process.env)) if (/_proxy$/i.test(name)) vi.stubEnv(name, undefined);
    onTestFinished(() => void vi.unstubAllEnvs());
    const unknown = { ...policy(""), resolver: async () => [] };
    await expect(withGitEnvironment(url, withFields({}), unknown, async () => {})).rejects.toThrow("not a known host");
  });

  test("a repository's proxy is held to the same rule", async () => {
    const resolver = async (host) => [host === "proxy.example.test" ? "169.254.7.7" : "192.0.2.1"];
    for (const proxy of [
      "http://me:pass@proxy.example.test:3128",
      "socks5://proxy.example.test",
      "proxy.example.test:80",
    ]) {
      await expect(
        withGitEnvironment(url, withFields({ proxy }), { ...policy(""), resolver }, async () => {}),
      ).rejects.toThrow(/^proxy\.example\.test leads to/);
    }
  });

  test("git has no hooks, no other transports and nothing of this process's environment", async () => {
    vi.stubEnv("TERCET_TEST_TOKEN", "private");
    onTestFinished(() => void vi.unstubAllEnvs());
    const env = await withGitEnvironment(url, withFields({}), policy("192.0.2.1"), async ({ env }) => env);
    expect(env).toMatchObject({
      GIT_ALLOW_PROTOCOL: "https:http:ssh:git",
      GIT_CONFIG_GLOBAL: "/dev/null",
      GIT_CONFIG_KEY_0: "core.hooksPath",
      GIT_CONFIG_VALUE_0: "/dev/null",
    });
    expect(Object.values(env)).not.toContain("private");
  });

  test("an SSH key is private, and gone afterwards", async () => {
    const at = "git@git.example.test:shop";
    const path = await withGitEnvironment(
      at,
      withFields({ sshPrivateKey: "key" }, at),
      policy("192.0.2.1"),
      async ({ env }) => {
        const [, file] = /IdentityFile="([^"]+)"/.exec(env.GIT_SSH_COMMAND);
        expect(statSync(file).mode & 0o777).toBe(0o600);
        return file;
      },
    );
    expect(existsSync(path)).toBe(false);
  });
});

test("a line break after a Secret's value does not count", () => {
  const fields = {
    url: `${url}\n`,
    project: "shop\r\n",
    type: "git\n",
    username: "me\n",
    password: " pw \n",
    insecure: "true\n",
  };
  const config = { secrets: [secret("repository", fields)] };
  expect(accessFor(url, "shop", config)).toMatchObject({
    type: "git",
    username: "me",
    password: " pw ",
    insecure: true,
  });
  expect(accessFor(url, "other", config).secretNames).toEqual([]);
});

test("a reply's character may lie across two chunks", async () => {
  const bytes = Buffer.from("é");
  const server = createServer((_request, response) => {
    response.write(bytes.subarray(0, 1), () => response.end(bytes.subarray(1)));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const address = new URL(`http://127.0.0.1:${server.address().port}/`);
  const request = { method: "GET", signal: AbortSignal.timeout(30_000), maxBytes: 100, tooLarge: Error } as const;
  expect((await send(address, withFields({}), request)).body.toString()).toBe("é");
});
