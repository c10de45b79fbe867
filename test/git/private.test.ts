import { execFileSync } from "node:child_process";
import { generateKeyPairSync, verify } from "node:crypto";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { createServer, request } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { connect } from "node:net";
import { join } from "node:path";
import { afterAll, afterEach, describe, expect, test, vi } from "vitest";
import { createAuthority, issueCertificate } from "../../src/sandbox/index.ts";
import { renderer } from "../render/support.ts";
import { freePort, startGitea } from "../support/gitea.ts";
import { repository } from "../support/repository.ts";
import { scratch, scratchFile } from "../support/scratch.ts";
import { ensureSsh, knownHostsLine, sshKey } from "../support/ssh.ts";
import { gitStore, listen, readAt, resolveNow } from "./support.ts";

await ensureSsh();
const [hostKey, userKey] = [sshKey(), sshKey()];
const gitea = await startGitea({ sshHostKey: hostKey.privateKey });
afterAll(() => gitea.stop());
afterEach(() => vi.unstubAllEnvs());

const repo = await gitea.createRepository("private", { file: "content" });
const login = { username: gitea.username, password: gitea.password };
const { sha1: token } = await gitea.api("POST", `/users/${gitea.username}/tokens`, {
  name: "read",
  scopes: ["read:repository"],
});
await gitea.api("POST", `/repos/${repo.path}/keys`, { title: "deploy", key: userKey.publicKey, read_only: true });

const read = (url, options?) => readAt(gitStore().open(url, options), "file");
const failure = (url, options?) =>
  read(url, options).then(
    () => "no failure",
    (error) => error.message,
  );

/** Passes a request on to Gitea. */
function forward(incoming, response) {
  const { pathname, search } = new URL(incoming.url, gitea.url);
  const onward = request(
    gitea.url + pathname + search,
    { method: incoming.method, headers: incoming.headers },
    (reply) => reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
  );
  incoming.pipe(onward);
}

describe("over HTTP", () => {
  test.each([
    ["a password", login],
    ["a token as the password", { password: `${token}\n` }],
    ["a bearer token", { bearerToken: token }],
  ])("reads with %s", async (_, fields) => {
    expect(await read(repo.url, { fields })).toBe("content");
  });

  test("explains missing and wrong credentials without showing them", async () => {
    expect(await failure(repo.url)).toMatch(/authentication failed.*tercet repo add/);
    expect(await failure(repo.url, { fields: { ...login, password: "wrong" } })).toMatch(
      /authentication failed.*Secret the-secret/,
    );
    const message = await failure(repo.url.replace("://", "://tester:marker-in-url@"));
    expect(message).toContain(`${repo.url}: authentication failed`);
    expect(message).not.toContain("marker-in-url");
  });

  test("a cached commit is refused to whoever lacks the credentials", async () => {
    const { open } = gitStore();
    await readAt(open(repo.url, { fields: login }), "file");
    await expect(open(repo.url).tree(repo.head())).rejects.toThrow("authentication failed");
  });

  test("a password in the URL reaches neither git's arguments nor the mirror", async () => {
    const log = scratchFile("arguments", "");
    const real = execFileSync("sh", ["-c", "command -v git"], { encoding: "utf8" }).trim();
    const bin = scratch({ git: `#!/bin/sh\necho "$@" >> '${log}'\nexec '${real}' "$@"\n` });
    execFileSync("chmod", ["+x", join(bin, "git")]);
    vi.stubEnv("PATH", `${bin}:${process.env.PATH}`);
    const { open, directory, requests } = gitStore();
    expect(await readAt(open(repo.url.replace("://", `://tester:${gitea.password}@`)), "file")).toBe("content");

    const files = readdirSync(directory, { recursive: true, encoding: "utf8" }).map((name) => join(directory, name));
    const written = [log, ...files.filter((path) => statSync(path).isFile())]
      .map((path) => readFileSync(path, "latin1"))
      .join();
    expect(written).toContain(`ls-remote --symref -- ${repo.url}`);
    for (const secret of [gitea.password, gitea.authorization.slice(6)])
      expect(written + JSON.stringify(requests)).not.toContain(secret);
  });

  test("the user's own credential helper counts only where that is asked for", async () => {
    const store = scratchFile("credentials", `http://tester:${gitea.password}@${gitea.host}\n`);
    vi.stubEnv("GIT_CONFIG_GLOBAL", scratchFile("gitconfig", `[credential]\nhelper = store --file ${store}\n`));
    vi.stubEnv("GIT_DIR", "/not/a/repository");
    expect(await readAt(gitStore({ ambientCredentials: true }).open(repo.url), "file")).toBe("content");
    expect(await failure(repo.url)).toContain("authentication failed");
  });

  test("credentials follow a redirect within their origin, and no further", async () => {
    const seen = [];
    const elsewhere = await listen(
      createServer((incoming, response) => {
        seen.push(incoming.headers.authorization);
        forward(incoming, response);
      }),
    );
    const port = await listen(
      createServer((incoming, response) => {
        const [, where, rest] = /^\/(near|far)(\/.*)/.exec(incoming.url) ?? [];
        if (!where) return forward(incoming, response);
        response
          .writeHead(301, {
            location: `${where === "far" ? `http://127.0.0.1:${elsewhere}` : ""}/${repo.path}.git${rest}`,
          })
          .end();
      }),
    );
    expect(await read(`http://127.0.0.1:${port}/near`, { fields: login })).toBe("content");
    expect(await failure(`http://127.0.0.1:${port}/far`, { fields: login })).toContain("authentication failed");
    expect(new Set(seen)).toEqual(new Set([undefined]));
  });

  test("connects to the address that was checked", async () => {
    const store = gitStore({ resolver: async () => ["127.0.0.1"] });
    expect(await readAt(store.open(repo.url.replace("127.0.0.1", "git.localhost"), { fields: login }), "file")).toBe(
      "content",
    );
  });

  test("an unreachable server gives the same message each time", async () => {
    const git = gitStore().open(`http://127.0.0.1:${await freePort()}/repo.git`);
    await expect(resolveNow(git)).rejects.toThrow(/cannot be reached(?!.*\d ms)/);
  });

  test("submodules get the credentials of their own origin only, and never a local path", async () => {
    const other = `http://127.0.0.1:${await listen(createServer(forward))}/${repo.path}.git`;
    const urls = { near: "../private.git", far: other, local: repository({ file: "local" }).url };
    const entries = Object.entries(urls).map(([path, url]) => `[submodule "${path}"]\npath = ${path}\nurl = ${url}\n`);
    const parent = await gitea.createRepository("parent", { ".gitmodules": entries.join("") });
    for (const path of Object.keys(urls))
      parent.git("update-index", "--add", "--cacheinfo", `160000,${repo.head()},${path}`);
    parent.git("commit", "-m", "Add submodules");
    await parent.push();
    const git = gitStore().open(parent.url, { fields: login });
    expect(await readAt(git, "near/file")).toBe("content");
    await expect(readAt(git, "far/file")).rejects.toThrow("authentication failed");
    await expect(readAt(git, "local/file")).rejects.toThrow("which a remote repository may not use");
  });
});

async function certified(hosts?: string[]) {
  const authority = await createAuthority("test");
  return { ...(await issueCertificate(authority, { name: "peer", hosts })), authority: authority.cert };
}

describe("over HTTPS", async () => {
  const server = await certified(["127.0.0.1"]);
  const certificates = { "127.0.0.1": server.authority };
  const urlAt = (port) => `https://127.0.0.1:${port}/${repo.path}.git`;
  const url = urlAt(await listen(createTlsServer(server, forward)));

  test("trusts a server through its CA or `insecure`, and not otherwise", async () => {
    expect(await failure(url, { fields: login })).toContain("argocd-tls-certs-cm");
    expect(await read(url, { fields: login, certificates })).toBe("content");
    expect(await read(url, { fields: { ...login, insecure: "true" } })).toBe("content");
  });

  test("presents a client certificate", async () => {
    const client = await certified();
    const strict = urlAt(
      await listen(createTlsServer({ ...server, ca: client.authority, requestCert: true }, forward)),
    );
    const fields = { ...login, tlsClientCertData: client.cert, tlsClientCertKey: client.key };
    expect(await read(strict, { fields, certificates })).toBe("content");
    expect(await failure(strict, { fields: login, certificates })).toContain("cannot be reached");
  });

  async function startProxy() {
    const tunnels = [];
    const proxy = createServer().on("connect", (incoming, socket) => {
      tunnels.push(incoming.url);
      const onward = connect(Number(incoming.url.split(":")[1]), "127.0.0.1", () =>
        socket.write("HTTP/1.1 200 OK\r\n\r\n"),
      );
      socket.pipe(onward.on("error", () => {})).pipe(socket);
    });
    return { proxy: `http://127.0.0.1:${await listen(proxy)}`, tunnels };
  }

  test("goes through a proxy, except for the hosts in noProxy", async () => {
    const { proxy, tunnels } = await startProxy();
    expect(await read(url, { fields: { ...login, proxy, noProxy: "127.0.0.1" }, certificates })).toBe("content");
    expect(tunnels).toEqual([]);
    expect(await read(url, { fields: { ...login, proxy }, certificates })).toBe("content");
    expect(tunnels).toContain(new URL(url).host);
  });

  test("exchanges a GitHub App's key for one token, through the CA and the proxy", async () => {
    const keys = () => generateKeyPairSync("rsa", { modulusLength: 2048 });
    const pem = ({ privateKey }) => privateKey.export({ type: "pkcs1", format: "pem" });
    const [app, calls] = [keys(), []];
    const api = await listen(
      createTlsServer(server, (incoming, response) => {
        const [, claims, signature] = /^Bearer (.*)\.(.*)$/.exec(incoming.headers.authorization);
        if (!verify("sha256", Buffer.from(claims), app.publicKey, Buffer.from(signature, "base64url")))
          return response.writeHead(401).end();
        calls.push(
          `${incoming.method} ${incoming.url} as ${JSON.parse(Buffer.from(claims.split(".")[1], "base64url").toString()).iss}`,
        );
        response.end(JSON.stringify({ id: 7, token }));
      }),
    );
    const { proxy, tunnels } = await startProxy();
    const fields = {
      githubAppID: "42",
      githubAppPrivateKey: pem(app),
      githubAppEnterpriseBaseUrl: `https://127.0.0.1:${api}/api/v3`,
    };
    expect(await read(url, { fields: { ...fields, proxy }, certificates })).toBe("content");
    expect(calls).toEqual([
      `GET /api/v3/repos/${repo.path}/installation as 42`,
      "POST /api/v3/app/installations/7/access_tokens as 42",
    ]);
    expect(tunnels).toContain(`127.0.0.1:${api}`);
    expect(await failure(url, { fields: { ...fields, githubAppPrivateKey: pem(keys()) }, certificates })).toContain(
      "with 401",
    );
    expect(await failure(url, { fields: { ...fields, githubAppPrivateKey: "junk" } })).toContain("not a private key");
  });
});

describe("over SSH", () => {
  const knownHosts = knownHostsLine(gitea.sshPort, hostKey.publicKey);
  const fields = { sshPrivateKey: userKey.privateKey };

  test("reads with a key that has lost its last line break", async () => {
    expect(await read(repo.sshUrl, { fields: { sshPrivateKey: userKey.privateKey.trim() }, knownHosts })).toBe(
      "content",
    );
  });

  test("refuses an unknown or changed host key, unless `insecure` is set", async () => {
    const changed = knownHostsLine(gitea.sshPort, userKey.publicKey);
    expect(await failure(repo.sshUrl, { fields })).toContain(`ssh-keyscan -p ${gitea.sshPort} 127.0.0.1`);
    expect(await failure(repo.sshUrl, { fields, knownHosts: changed })).toContain("unknown or has changed");
    expect(await read(repo.sshUrl, { fields: { ...fields, insecure: "true" } })).toBe("content");
  });

  test("explains a missing, wrong or broken key", async () => {
    expect(await failure(repo.sshUrl, { knownHosts })).toContain("authentication failed");
    expect(await failure(repo.sshUrl, { fields: { sshPrivateKey: hostKey.privateKey }, knownHosts })).toContain(
      "authentication failed",
    );
    expect(await failure(repo.sshUrl, { fields: { sshPrivateKey: "junk" }, knownHosts })).toContain("cannot be read");
  });
});

test.each([
  ["a password", repo.url, login],
  ["a bearer token", repo.url, { bearerToken: token }],
  ["an SSH key", repo.sshUrl, { sshPrivateKey: userKey.privateKey }],
])("a plugin's git logs in with %s, if the plugin asks for that", async (_, url, fields) => {
  const script = `GIT_TERMINAL_PROMPT=0 git ls-remote "$ARGOCD_APP_SOURCE_REPO_URL" >&2 && echo "{apiVersion: v1, kind: ConfigMap, metadata: {name: reached}}"`;
  const plugin = (name, spec) => ({ kind: "ConfigManagementPlugin", metadata: { name }, spec });
  const plugins = [
    plugin("asks", { provideGitCreds: true, generate: { command: ["sh", "-c", script] } }),
    plugin("tells", {
      provideGitCreds: true,
      generate: { command: ["sh", "-c", "env | grep GIT_ >&2; echo $TERCET_SSH_KEY >&2; exit 1"] },
    }),
    plugin("silent", {
      generate: { command: ["sh", "-c", "! env | grep -e ^TERCET_GIT -e ^TERCET_SSH -e Authorization"] },
    }),
  ];
  const { render, failure: refusal } = renderer(scratch(), { pluginFiles: [scratchFile("plugins.yaml", plugins)] });
  const secret = {
    metadata: { name: "private", labels: { "argocd.argoproj.io/secret-type": "repository" } },
    data: Object.fromEntries(Object.entries({ url, ...fields }).map(([key, value]) => [key, btoa(value)])),
  };
  const repositories = { secrets: [secret], knownHosts: knownHostsLine(gitea.sshPort, hostKey.publicKey) };
  const source = (name) => ({ repoURL: url, path: ".", plugin: { name } });
  expect((await render(source("asks"), { repositories })).names).toEqual(["reached"]);
  expect((await render(source("silent"), { repositories })).names).toEqual([]);
  const told = await refusal(source("tells"), { repositories });
  expect(told).toContain("***");
  for (const value of [login.password, token, userKey.privateKey.split("\n")[2]]) expect(told).not.toContain(value);
});
