import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, copyFileSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir, userInfo } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { ensurePrograms } from "../../src/platform/index.ts";
import { repository } from "./repository.ts";
import type { Files } from "./scratch.ts";
import { until } from "./until.ts";

const run = promisify(execFile);

export const ensureGitea = () =>
  ensurePrograms([{ name: "gitea", package: "gitea", version: "1.25.5" }], console.error);

export const ensureLfs = () =>
  ensurePrograms([{ name: "git-lfs", package: "git-lfs", version: "3.7.1" }], console.error);

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

/** Gitea refuses to run as root, so root runs it as `nobody`. */
async function account() {
  if (process.getuid?.() !== 0) return { name: userInfo().username, ids: undefined };
  const id = async (flag: string) => Number((await run("id", [flag, "nobody"])).stdout);
  return { name: "nobody", ids: { uid: await id("-u"), gid: await id("-g") } };
}

const settings = (user: string, dir: string, port: number, pageSize: number, sshPort?: number) => `RUN_USER = ${user}
WORK_PATH = ${dir}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
DOMAIN = 127.0.0.1
ROOT_URL = http://127.0.0.1:${port}/
OFFLINE_MODE = true
LFS_START_SERVER = true
LFS_JWT_SECRET = ${Buffer.alloc(32, "test").toString("base64url")}
DISABLE_SSH = ${!sshPort}
START_SSH_SERVER = ${Boolean(sshPort)}
BUILTIN_SSH_SERVER_USER = git
SSH_LISTEN_HOST = 127.0.0.1
SSH_PORT = ${sshPort ?? 22}
SSH_SERVER_HOST_KEYS = ${join(dir, "host-key")}
[api]
MAX_RESPONSE_ITEMS = ${pageSize}
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 30000
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[cron.update_checker]
ENABLED = false
[webhook]
ALLOWED_HOST_LIST = loopback
[log]
LEVEL = Warn
`;

/** A real Gitea on loopback, with one administrator. Given a host key, it serves SSH too. The test must `stop()` it. */
export async function startGitea({ sshHostKey, pageSize = 50 }: { sshHostKey?: string; pageSize?: number } = {}) {
  const installed = await ensureGitea();
  const { name, ids } = await account();
  // Another user can enter neither the scratch folder nor root's cache.
  const dir = mkdtempSync(join(tmpdir(), "tercet-gitea-"));
  const [port, sshPort] = [await freePort(), sshHostKey ? await freePort() : undefined];
  const program = ids ? join(dir, "gitea") : installed.gitea;
  if (ids) copyFileSync(installed.gitea, program);
  writeFileSync(join(dir, "app.ini"), settings(name, dir, port, pageSize, sshPort));
  writeFileSync(join(dir, "host-key"), sshHostKey ?? "");
  if (ids) for (const path of ["", "app.ini"]) chownSync(join(dir, path), ids.uid, ids.gid);

  const [username, password] = ["tester", "gitea-marker-password"];
  const options = { ...ids, cwd: dir, env: { PATH: process.env.PATH, HOME: dir, USER: name } };
  const config = ["-c", join(dir, "app.ini")];
  await run(program, [...config, "migrate"], options);
  const login = ["--username", username, "--password", password, "--email", "tester@example.invalid"];
  await run(
    program,
    [...config, "admin", "user", "create", "--admin", ...login, "--must-change-password=false"],
    options,
  );
  // The shell ends Gitea when its input closes, which also happens when the tests are killed.
  const script = '"$@" & read -r _; kill -9 $!; wait';
  const child = spawn("sh", ["-c", script, "sh", program, ...config, "web"], {
    ...options,
    stdio: ["pipe", "ignore", "inherit"],
  });
  const exited = once(child, "exit");

  const host = `127.0.0.1:${port}`;
  const url = `http://${host}`;
  const authorization = `Basic ${btoa(`${username}:${password}`)}`;

  async function api(method: string, path: string, body?: object) {
    const headers = { authorization, "content-type": "application/json" };
    const response = await fetch(`${url}/api/v1${path}`, { method, headers, body: JSON.stringify(body) });
    const text = await response.text();
    if (!response.ok) throw new Error(`Gitea answered ${method} ${path} with ${response.status}: ${text}`);
    return text ? JSON.parse(text) : undefined;
  }

  /** A private repository, and a local clone whose `push()` sends every branch and tag. */
  async function createRepository(repo: string, files: Files) {
    await api("POST", "/user/repos", { name: repo, private: true, default_branch: "main" });
    const local = repository(files);
    const path = `${username}/${repo}`;
    const remote = `http://${username}:${password}@${host}/${path}.git`;
    const push = () =>
      run("git", ["push", "--quiet", "--mirror", remote], { cwd: local.dir, env: { PATH: process.env.PATH } });
    await push();
    return { ...local, path, url: `${url}/${path}.git`, sshUrl: `ssh://git@127.0.0.1:${sshPort}/${path}.git`, push };
  }

  async function stop() {
    child.stdin.end();
    await exited;
    rmSync(dir, { recursive: true, force: true, maxRetries: 5 });
  }

  await until("Gitea answers", async () => (await fetch(`${url}/api/healthz`)).ok, 150);
  return { url, host, port, sshPort, username, password, authorization, api, createRepository, stop };
}

export type Gitea = Awaited<ReturnType<typeof startGitea>>;
