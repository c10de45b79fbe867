import { createHash } from "node:crypto";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { type Limits, displayUrl, overLimit, TercetError, withoutFinalSlashes } from "../../../model/index.ts";
import { findProgram, runProgram } from "../../../platform/index.ts";
import { withCheckingProxy } from "../access/checking-proxy.ts";
import {
  checkAddress,
  type GitPolicy,
  parseGitUrl,
  type RepositoryAccess,
  withGitEnvironment,
} from "../access/index.ts";
import { bytesUnder, ensureMirror } from "./disk.ts";
import { type LfsPointer, writePointer } from "./lfs-pointer.ts";

export interface LfsServer {
  readonly url: string;
  /** The LFS API, where that is not at its usual place below `url`. */
  readonly endpoint?: string;
  readonly access: RepositoryAccess;
  readonly policy: GitPolicy;
  readonly signal: AbortSignal;
}

type Environment = Record<string, string | undefined>;

const SIZE_CHECK_MS = 500;
/** For git-lfs's logs and folders. */
const SLACK_BYTES = 4 * 1024 * 1024;

async function settingsFor({ url, access }: LfsServer, gitDir: string, endpoint?: string): Promise<string[]> {
  const { transport, host } = parseGitUrl(url);
  // Over SSH, the files themselves still come by HTTPS.
  const ca = transport === "ssh" && access.ca ? join(gitDir, "ca.pem") : undefined;
  if (ca) await writeFile(ca, access.ca ?? "");
  const settings = {
    "remote.origin.url": url,
    "lfs.url": endpoint,
    "lfs.storage": "lfs",
    "lfs.fetchinclude": "",
    "lfs.fetchexclude": "",
    "lfs.skipdownloaderrors": "false",
    "lfs.transfer.maxretries": "2",
    "lfs.ssh.automultiplex": "false",
    [`http.https://${host}/.sslCAInfo`]: ca,
  };
  return Object.entries(settings).flatMap(([key, value]) => (value === undefined ? [] : ["-c", `${key}=${value}`]));
}

/** git-lfs ends a failure with advice on its log, which is gone by the time anyone reads this. */
function causeIn(stderr: string): string {
  const lines = stderr.split("\n").filter((line) => /^(?:Error|fatal|error)\b/.test(line));
  return (lines[0] ?? stderr.trim()).replace(/\?\S+/g, "").slice(-400);
}

/**
 * Downloads one file with git-lfs, in an empty repository of its own. So git-lfs never reads the repository's
 * `.lfsconfig` and `.gitattributes`, which can name programs.
 */
export async function downloadLfs(server: LfsServer, pointer: LfsPointer, limits: Limits): Promise<Buffer> {
  const { url, access, policy } = server;
  const shown = displayUrl(url);
  const program = findProgram("git-lfs");
  if (!program) {
    throw new TercetError(`${shown} keeps files in Git LFS, and the git-lfs program is not on PATH.`, {
      fix: "Install it, for example with `apt install git-lfs`.",
      code: "no-access",
    });
  }
  const isHttp = parseGitUrl(url).transport.startsWith("http");
  const usual = isHttp ? `${withoutFinalSlashes(url).replace(/\.git$/, "")}.git/info/lfs` : undefined;
  const endpoint = server.endpoint ?? usual;
  const folder = await mkdtemp(join(tmpdir(), "tercet-lfs-"));
  const gitDir = join(folder, "lfs.git");
  const stop = new AbortController();
  const abort = (): void => stop.abort();
  // git-lfs stores whatever the server sends before it looks at it.
  const measure = async (): Promise<void> => {
    if ((await bytesUnder(folder)) > 2 * pointer.size + SLACK_BYTES) abort();
  };
  const timer = setInterval(() => void measure(), SIZE_CHECK_MS);
  server.signal.addEventListener("abort", abort);

  async function smudge(env: Environment, redact: (text: string) => string): Promise<Buffer> {
    const result = await runProgram("git", [...(await settingsFor(server, gitDir, endpoint)), "lfs", "smudge"], {
      cwd: gitDir,
      env: { ...env, GIT_DIR: gitDir, PATH: `${process.env.PATH}${delimiter}${dirname(program ?? "")}` },
      input: writePointer(pointer),
      timeoutMs: limits.fetchSeconds * 1000,
      maxOutputBytes: pointer.size + SLACK_BYTES,
      signal: stop.signal,
    });
    if (result.ended === "timeout") throw overLimit(`${shown}: the wait for Git LFS`, limits, "fetchSeconds");
    const content = result.ended === "exit" && result.code === 0 ? result.stdout : undefined;
    if (content && createHash("sha256").update(content).digest("hex") === pointer.oid) return content;
    const cause = result.ended === "exit" ? causeIn(redact(result.stderr)) : "it was stopped, or was sent too much";
    throw new TercetError(
      `${shown}: Git LFS did not give the object ${pointer.oid.slice(0, 12)} (git-lfs: ${cause}).`,
      {
        fix: "Check that it was pushed, and that the repository's credentials may read it.",
      },
    );
  }

  try {
    server.signal.throwIfAborted();
    await ensureMirror(gitDir);
    // The server's answer says how to log in for the download, and a second Authorization header would be refused.
    const authorizes = endpoint && `${endpoint}/objects/batch`;
    return await withGitEnvironment(url, access, { ...policy, authorizes }, ({ env, redact }) => {
      const hasProxy = access.proxy || Object.keys(env).some((name) => /^https?_proxy$/i.test(name) && env[name]);
      if (hasProxy) return smudge(env, redact);
      return withCheckingProxy(
        (host) => checkAddress(host, policy.resolver),
        (proxy) => smudge({ ...env, HTTP_PROXY: proxy, HTTPS_PROXY: proxy, NO_PROXY: "", no_proxy: "" }, redact),
      );
    });
  } finally {
    clearInterval(timer);
    server.signal.removeEventListener("abort", abort);
    await rm(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}
