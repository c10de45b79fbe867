import {
  displayUrl,
  type Limits,
  overLimit,
  redirectTarget,
  TercetError,
  wasRedirected,
} from "../../../model/index.ts";
import { runProgram, type RunResult } from "../../../platform/index.ts";
import { accessFrom, type GitPolicy, parseGitUrl, type RepositoryAccess, withGitEnvironment } from "../access/index.ts";
import { noted } from "../contacts.ts";
import { explainFailure, unfinished } from "./failures.ts";

/** One finished exchange with a Git server, for metrics. */
export interface GitRequest {
  /** Without credentials. */
  readonly url: string;
  readonly type: "ls-remote" | "fetch";
  readonly durationMs: number;
  readonly failed: boolean;
}

export interface RemoteContext {
  readonly policy: GitPolicy;
  readonly signal: AbortSignal;
  /** Runs an exchange when there is room for it. */
  readonly admit: <T>(exchange: () => Promise<T>) => Promise<T>;
  readonly report: (request: GitRequest) => void;
}

interface Exchange {
  readonly type: GitRequest["type"];
  readonly args: (url: string) => string[];
  readonly limits: Limits;
  readonly deadline: "fetchSeconds" | "gitRefsSeconds";
  readonly signal?: AbortSignal;
}

interface Target {
  readonly url: string;
  readonly access: RepositoryAccess;
}

const MOST_REDIRECTS = 5;

const TRACE_HEADERS = { GIT_TRACE_CURL: "1", GIT_TRACE_CURL_NO_DATA: "1" };

/** A repository's server, as one set of credentials sees it. */
export class Remote {
  readonly shown: string;
  readonly #origin: Target;
  readonly #context: RemoteContext;

  constructor(url: string, access: RepositoryAccess, context: RemoteContext) {
    this.shown = displayUrl(url);
    this.#origin = { url, access };
    this.#context = context;
  }

  listRefs(limits: Limits): Promise<Buffer> {
    const deadline = limits.fetchSeconds < limits.gitRefsSeconds ? "fetchSeconds" : "gitRefsSeconds";
    return this.#exchange({ type: "ls-remote", args: (url) => ["ls-remote", "--symref", "--", url], limits, deadline });
  }

  async fetch(gitDir: string, refspecs: readonly string[], limits: Limits, signal: AbortSignal): Promise<void> {
    const flags = [
      "--quiet",
      "--prune",
      "--no-tags",
      "--no-write-fetch-head",
      "--no-auto-gc",
      "--no-recurse-submodules",
    ];
    const args = (url: string): string[] => [`--git-dir=${gitDir}`, "fetch", ...flags, "--", url, ...refspecs];
    await this.#exchange({ type: "fetch", args, limits, deadline: "fetchSeconds", signal });
  }

  #exchange(exchange: Exchange): Promise<Buffer> {
    return this.#context.admit(async () => {
      const started = Date.now();
      let failed = true;
      try {
        const isEntry = exchange.type === "ls-remote";
        const output = await noted(this.#origin, this.#followRedirects(exchange), { isEntry });
        failed = false;
        return output;
      } finally {
        this.#context.report({ url: this.shown, type: exchange.type, durationMs: Date.now() - started, failed });
      }
    });
  }

  /** Redirects are followed here and not by git, so that each step's address is checked and gets only its own credentials. */
  async #followRedirects(exchange: Exchange): Promise<Buffer> {
    const { limits, deadline } = exchange;
    let target = this.#origin;
    for (let redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
      const result = await this.#run(target, exchange);
      if (result.ended === "timeout")
        throw overLimit(`${this.shown}: the server did not finish its answer. The wait`, limits, deadline);
      if (result.ended !== "exit")
        throw unfinished(result.ended, this.shown, limits, "the list of references", "before the server had answered");
      if (result.code === 0) return result.stdout;
      const url = wasRedirected(result.stderr) ? await this.#redirectOf(target, exchange) : undefined;
      if (!url) throw explainFailure(this.shown, parseGitUrl(target.url), target.access, result.stderr);
      target = { url, access: accessFrom(this.#origin.url, this.#origin.access, url) };
    }
    throw new TercetError(
      `${this.shown}: the server redirects more than ${MOST_REDIRECTS} times. Use the repository's final URL.`,
    );
  }

  async #redirectOf(target: Target, exchange: Exchange): Promise<string | undefined> {
    const { stderr } = await this.#run(target, exchange, TRACE_HEADERS);
    const location = redirectTarget(stderr);
    const from = `${target.url.replace(/\/$/, "")}/info/refs`;
    if (!location || !URL.canParse(location, from)) return undefined;
    const { protocol, origin, pathname } = new URL(location, from);
    const allowed = protocol === "https:" || (protocol === "http:" && from.startsWith("http:"));
    return allowed && pathname.endsWith("/info/refs") ? origin + pathname.slice(0, -"/info/refs".length) : undefined;
  }

  #run({ url, access }: Target, { type, args, limits, deadline, signal }: Exchange, extra = {}): Promise<RunResult> {
    return withGitEnvironment(url, access, this.#context.policy, async ({ env, redact }) => {
      const result = await runProgram("git", args(url), {
        // Outside any repository, whose configuration would otherwise count.
        cwd: "/",
        env: { ...env, ...extra },
        timeoutMs: limits[deadline] * 1000,
        maxOutputBytes: limits.gitListingBytes,
        signal: signal ?? this.#context.signal,
        brief: type === "ls-remote",
      });
      return { ...result, stderr: redact(result.stderr) };
    });
  }
}
