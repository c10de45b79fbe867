import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { join } from "node:path";
import { afterAll, afterEach, expect, test, vi } from "vitest";
import { withCheckingProxy } from "../../src/source/fetch/access/checking-proxy.ts";
import { DEFAULT_LIMITS } from "../../src/model/index.ts";
import { ensurePrograms } from "../../src/platform/index.ts";
import { createAuthority, issueCertificate } from "../../src/sandbox/index.ts";
import { downloadLfs } from "../../src/source/fetch/git/lfs.ts";
import { accessFor } from "../../src/source/index.ts";
import { chart, renderer, template } from "../render/support.ts";
import { ensureLfs, startGitea } from "../support/gitea.ts";
import { repository } from "../support/repository.ts";
import { scratch } from "../support/scratch.ts";
import { ensureSsh, knownHostsLine, sshKey } from "../support/ssh.ts";
import { gitStore, listen, readAt } from "./support.ts";

await ensureLfs();
await ensurePrograms(["helm"]);
await ensureSsh();
const [hostKey, userKey] = [sshKey(), sshKey()];
const gitea = await startGitea({ sshHostKey: hostKey.privateKey });
afterAll(() => gitea.stop());
afterEach(() => vi.unstubAllEnvs());

const CONTENT = "what lies in LFS\n";
const oid = createHash("sha256").update(CONTENT).digest("hex");
const size = CONTENT.length;
const pointerTo = (id: string) => `version https://git-lfs.github.com/spec/v1\noid sha256:${id}\nsize ${size}\n`;

const STORED = `.git/lfs/objects/${oid.slice(0, 2)}/${oid.slice(2, 4)}/${oid}`;

const marker = join(scratch(), "ran");
const files = {
  big: pointerTo(oid),
  lost: pointerTo("0".repeat(64)),
  plain: "plain",
  ".gitattributes": "big filter=lfs\n",
  ".lfsconfig": `[lfs]\nstandalonetransferagent = own\n[lfs "customtransfer.own"]\npath = touch\nargs = ${marker}\n`,
};
const repo = await gitea.createRepository("large", files);
await fetch(`${repo.url}/info/lfs/objects/${oid}/${size}`, {
  method: "PUT",
  headers: { authorization: gitea.authorization },
  body: CONTENT,
});
await gitea.api("POST", `/repos/${repo.path}/keys`, { title: "deploy", key: userKey.publicKey, read_only: true });
const login = { username: gitea.username, password: gitea.password };
const fields = { ...login, enableLfs: "true" };

test("with enableLfs a pointer gives its file, and .lfsconfig runs no program", async () => {
  const store = gitStore();
  expect(await readAt(store.open(repo.url, { fields: login }), "big")).toBe(files.big);
  expect(await readAt(store.open(repo.url, { fields }), "big")).toBe(CONTENT);
  expect(await readAt(store.open(repo.url, { fields }), "plain")).toBe("plain");
  expect(existsSync(marker)).toBe(false);
});

test(".lfsconfig may name another server, which gets no credentials, and over HTTPS needs its CA", async () => {
  const authority = await createAuthority("test");
  const logins = new Set();
  const port = await listen(
    createTlsServer(await issueCertificate(authority, { name: "lfs", hosts: ["127.0.0.1"] }), (incoming, response) => {
      logins.add(incoming.headers.authorization);
      const objects = [{ oid, size, actions: { download: { href: `https://127.0.0.1:${port}/object` } } }];
      if (incoming.url !== "/own/objects/batch") return response.end(CONTENT);
      return response.setHeader("content-type", "application/vnd.git-lfs+json").end(JSON.stringify({ objects }));
    }),
  );
  const config = `\uFEFF[lfs]\r\n\turl = "https://127.0.0.1:${port}/own/"\r\n`;
  const { url } = await gitea.createRepository("apart", { big: files.big, ".lfsconfig": config });
  const certificates = { "127.0.0.1": authority.cert };
  expect(await readAt(gitStore().open(url, { fields, certificates }), "big")).toBe(CONTENT);
  expect([...logins]).toEqual([undefined]);
  await expect(readAt(gitStore().open(url, { fields }), "big")).rejects.toThrow("certificate");
});

test("over SSH", async () => {
  const knownHosts = knownHostsLine(gitea.sshPort, hostKey.publicKey);
  const options = { fields: { sshPrivateKey: userKey.privateKey, enableLfs: "true" }, knownHosts };
  expect(await readAt(gitStore().open(repo.sshUrl, options), "big")).toBe(CONTENT);
});

test("turning enableLfs on renders again, so that no cached render keeps the pointer", async () => {
  const chartFiles = { ...chart("web", "web"), "web/big": files.big };
  chartFiles["web/templates/main.yaml"] = template("web", '{ big: {{ .Files.Get "big" | quote }} }');
  const local = repository({ ...chartFiles, [STORED]: CONTENT });
  const { render } = renderer();
  const labels = { "argocd.argoproj.io/secret-type": "repository" };
  const withLfs = async (enableLfs: string) => {
    const stored = { metadata: { name: "repo", labels }, data: { url: btoa(local.url), enableLfs: btoa(enableLfs) } };
    return (await render({ repoURL: local.url, path: "web" }, { secrets: [stored] })).data.big;
  };
  expect([await withLfs("false"), await withLfs("true")]).toEqual([files.big, CONTENT]);
});

test("an object that is lost or too large is an error that names the file", async () => {
  const store = gitStore();
  await expect(readAt(store.open(repo.url, { fields }), "lost")).rejects.toThrow(/^lost: .*404.*was pushed/);
  const huge = repository({ big: files.big.replace(`size ${size}`, "size 99999999999") });
  await expect(readAt(store.open(huge.url, { fields }), "big")).rejects.toThrow(/^big: .*tercet.limits.fileBytes/);
});

/** An LFS server whose objects lie at `storage.test`, which only the resolver here knows. */
async function elsewhere(content: string, { redirects = false } = {}) {
  const seen = [];
  const batch = () => ({
    objects: [{ oid, size, actions: { download: { href: `http://storage.test:${storage}/object` } } }],
  });
  const answer = (response) =>
    response.setHeader("content-type", "application/vnd.git-lfs+json").end(JSON.stringify(batch()));
  const storage = await listen(
    createServer(({ method, headers }, response) => {
      seen.push(["storage", headers.authorization]);
      return method === "POST" ? answer(response) : response.end(content);
    }),
  );
  const port = await listen(
    createServer(({ headers }, response) => {
      seen.push(["origin", headers.authorization]);
      return redirects
        ? response.writeHead(307, { location: `http://storage.test:${storage}/batch` }).end()
        : answer(response);
    }),
  );
  const url = `http://127.0.0.1:${port}/shop`;
  const access = { ...accessFor(url, "", { secrets: [] }), bearerToken: "marker" };
  const policy = { allowLocalRepos: false, ambientCredentials: false, resolver: async () => ["127.0.0.1"] };
  for (const name of Object.keys(process.env)) if (/_proxy$/i.test(name)) vi.stubEnv(name, undefined);
  const download = () =>
    downloadLfs({ url, access, policy, signal: new AbortController().signal }, { oid, size }, DEFAULT_LIMITS);
  return { seen, download };
}

test.each([false, true])("another host gets no credentials (after a redirect: %s)", async (redirects) => {
  const { seen, download } = await elsewhere(CONTENT, { redirects });
  expect(String(await download())).toBe(CONTENT);
  expect([...new Set(seen.map(String))]).toEqual(["origin,Bearer marker", "storage,"]);
});

test("other content than the pointer names is refused", async () => {
  await expect((await elsewhere(CONTENT.toUpperCase())).download()).rejects.toThrow("did not give the object");
});

test("a missing git-lfs is named, with the fix", async () => {
  const { download } = await elsewhere(CONTENT);
  vi.stubEnv("PATH", scratch());
  vi.stubEnv("XDG_CACHE_HOME", scratch());
  await expect(download()).rejects.toThrow(/git-lfs program is not on PATH.*apt install git-lfs/);
});

test("git-lfs's proxy tunnels only to an address that passes the check", async () => {
  const { ProxyAgent, request } = await import("undici");
  const port = await listen(createServer((_, response) => response.end("reached")));
  const through = (check) =>
    withCheckingProxy(check, async (uri) => {
      const dispatcher = new ProxyAgent(uri);
      const { body } = await request(`http://storage.test:${port}/`, { dispatcher });
      return body.text().finally(() => dispatcher.destroy());
    });
  expect(await through(async () => ["127.0.0.1"])).toBe("reached");
  await expect(through(() => Promise.reject(new Error("not there")))).rejects.toThrow("not there");
});
