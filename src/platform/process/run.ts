import { type ChildProcess, fork } from "node:child_process";
import { TercetError } from "../../model/index.ts";
import { sideEntry } from "../paths.ts";
import { killGroup, runHere, type RunOptions, type RunResult } from "./run-here.ts";

export type SpawnerRequest =
  | { id: number; type: "run"; program: string; args: readonly string[]; options: Omit<RunOptions, "signal"> }
  | { id: number; type: "abort" };

export type SpawnerReply =
  | { id: number; type: "started"; pid: number }
  | { id: number; type: "ended"; result: RunResult }
  | { id: number; type: "failed"; message: string };

interface Run {
  pid?: number;
  readonly resolve: (result: RunResult) => void;
  readonly reject: (error: Error) => void;
}

// It only passes bytes on, so it needs no optimising compiler, no helper threads and little heap.
const SMALL = ["--no-opt", "--single-threaded", "--v8-pool-size=1", "--max-semi-space-size=1", "--expose-gc"];

/** The process takes a sixth of a small controller's memory, so it ends after this long without a run. */
const IDLE_MS = 10_000;
/** Brief programs that come no faster than this are started by the parent. */
const BRIEF = { most: 4, withinMs: 1000 };

/** The parent's side of spawner.entry.ts. A process that has ended or died is replaced by the next run. */
class Spawner {
  readonly #runs = new Map<number, Run>();
  #child: ChildProcess | undefined;
  #idle: NodeJS.Timeout | undefined;
  #brief = { since: 0, runs: 0 };
  #lastId = 0;
  #stopped: (() => void) | undefined;

  run(program: string, args: readonly string[], { signal, ...options }: RunOptions): Promise<RunResult> {
    if (signal?.aborted) return Promise.resolve({ ended: "aborted", stderr: "" });
    const id = ++this.#lastId;
    clearTimeout(this.#idle);
    const abort = (): void => this.#send({ id, type: "abort" });
    signal?.addEventListener("abort", abort);
    return new Promise<RunResult>((resolve, reject) => {
      this.#child ??= this.#start();
      this.#runs.set(id, { resolve, reject });
      this.#child.ref();
      const env = { PATH: process.env.PATH, ...options.env };
      this.#send({ id, type: "run", program, args, options: { ...options, cwd: options.cwd ?? process.cwd(), env } });
    }).finally(() => {
      signal?.removeEventListener("abort", abort);
      this.#runs.delete(id);
      if (this.#runs.size > 0 || this.#stopped) return;
      this.#child?.unref();
      this.#idle = setTimeout(() => this.#dismiss(), IDLE_MS).unref();
    });
  }

  /** Whether the parent can afford to start one more brief program itself. */
  sparesBrief(): boolean {
    const now = performance.now();
    if (now - this.#brief.since > BRIEF.withinMs) this.#brief = { since: now, runs: 0 };
    return ++this.#brief.runs <= BRIEF.most;
  }

  stop(): Promise<void> {
    return new Promise((resolve) => {
      this.#stopped = resolve;
      clearTimeout(this.#idle);
      if (!this.#child) return resolve();
      this.#child.ref();
      if (this.#child.connected) this.#child.disconnect();
    });
  }

  #start(): ChildProcess {
    const { path, execArgv } = sideEntry("platform", "spawner");
    const child = fork(path, {
      execArgv: [...execArgv, ...SMALL],
      env: { PATH: process.env.PATH },
      serialization: "advanced",
      stdio: ["ignore", "ignore", "inherit", "ipc"],
      // Out of reach of Ctrl-C and of a kill of the parent's group: it ends when the channel closes, and cleans up first.
      detached: true,
    });
    child.on("message", (reply: SpawnerReply) => this.#receive(reply));
    for (const event of ["exit", "error"]) child.on(event, () => this.#lose(child));
    child.unref();
    child.channel?.unref();
    return child;
  }

  #dismiss(): void {
    if (this.#child?.connected) this.#child.disconnect();
    this.#child = undefined;
  }

  #send(request: SpawnerRequest): void {
    // A failure to send means that the process has died, which its exit reports.
    this.#child?.send(request, () => {});
  }

  #receive(reply: SpawnerReply): void {
    const run = this.#runs.get(reply.id);
    if (!run) return;
    if (reply.type === "started") run.pid = reply.pid;
    else if (reply.type === "ended") run.resolve(reply.result);
    else run.reject(new Error(reply.message));
  }

  #lose(child: ChildProcess): void {
    if (child !== this.#child) return;
    this.#child = undefined;
    for (const { pid, resolve, reject } of this.#runs.values()) {
      killGroup(pid);
      if (this.#stopped) resolve({ ended: "aborted", stderr: "" });
      else reject(new TercetError("The process that starts programs has died. The next attempt starts a new one."));
    }
    this.#stopped?.();
  }
}

export type { RunOptions, RunResult };

let spawner: Spawner | undefined;

/**
 * Runs a program without a shell. A deadline, an abort or too much output kills its whole process group. A `brief` one
 * changes nothing and ends by itself, so that it may outlive a killed parent. Polls thus keep no spawner alive.
 */
export function runProgram(
  program: string,
  args: readonly string[],
  { brief, ...options }: RunOptions & { readonly brief?: boolean },
): Promise<RunResult> {
  return spawner && !(brief && spawner.sparesBrief())
    ? spawner.run(program, args, options)
    : runHere(program, args, options);
}

/**
 * From now on, programs are started by a small separate process. Starting one blocks the event loop in proportion to
 * the parent's memory, which a controller cannot afford.
 */
export function useSpawner(): void {
  spawner ??= new Spawner();
}

/** Ends the separate process, and every program that it is running. */
export async function stopSpawner(): Promise<void> {
  const stopping = spawner;
  spawner = undefined;
  await stopping?.stop();
}
