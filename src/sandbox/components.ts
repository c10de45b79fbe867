import { closeSync, openSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { spawn } from "node:child_process";
import { attempt, isPortTaken, TercetError } from "../model/index.ts";
import { sleep } from "../platform/index.ts";

interface Tethered {
  /** Resolves once the program has ended, for whatever reason. */
  readonly ended: Promise<void>;
  stop(): Promise<void>;
}

// A watcher reads a pipe that only the owner holds open. The kernel closes it however the owner ends, kill -9
// included, and the watcher then kills the process group. The arguments never become part of this text.
const TETHER = '(read -r _ <&3; kill -s KILL 0) & exec "$@" 3<&-';

/** Starts a long-running program that cannot outlive this process. Its output is appended to `log`. */
function startTethered(
  program: string,
  args: readonly string[],
  options: { readonly cwd: string; readonly log: string; readonly env?: Readonly<Record<string, string>> },
): Tethered {
  const log = openSync(options.log, "a", 0o600);
  const child = spawn("/bin/sh", ["-c", TETHER, "tercet-tether", program, ...args], {
    cwd: options.cwd,
    env: { PATH: process.env.PATH, GOGC: process.env.GOGC, ...options.env },
    detached: true,
    stdio: ["ignore", log, log, "pipe"],
  });
  closeSync(log);
  const cut = (): void => void child.stdio[3]?.destroy();
  const ended = new Promise<void>((resolve) => {
    child.once("exit", () => resolve()).once("error", () => resolve());
  }).then(cut);
  const stop = (): Promise<void> => {
    cut();
    return ended;
  };
  return { ended, stop };
}

export const COMPONENTS = ["etcd", "kube-apiserver", "kube-controller-manager"] as const;
export type ComponentName = (typeof COMPONENTS)[number];

const READY_WITHIN_MS = 180_000;

/** Someone took a port between our test of it and the program's start. */
export class PortTakenError extends TercetError {}

/** The running programs of one control plane. */
export class Components {
  readonly #running = new Map<ComponentName, Tethered>();
  readonly #failure = new AbortController();
  /** Aborts, with the cause, when a program ends that was not told to. */
  readonly failed = this.#failure.signal;
  readonly #dir: string;
  readonly #paths: Record<ComponentName, string>;

  constructor(dir: string, paths: Record<ComponentName, string>) {
    this.#dir = dir;
    this.#paths = paths;
  }

  start(name: ComponentName, args: readonly string[]): void {
    // etcd 3.4 runs on Arm only when told that this is meant.
    const env = name === "etcd" && process.arch === "arm64" ? { ETCD_UNSUPPORTED_ARCH: "arm64" } : undefined;
    const child = startTethered(this.#paths[name], args, { cwd: this.#dir, log: this.#logOf(name), env });
    this.#running.set(name, child);
    void child.ended.then(() => {
      if (this.#running.get(name) === child) this.#failure.abort(this.#errorOf(name, "ended unexpectedly"));
    });
  }

  async untilReady(name: ComponentName, isReady: () => Promise<boolean>, signal?: AbortSignal): Promise<void> {
    const deadline = Date.now() + READY_WITHIN_MS;
    for (;;) {
      signal?.throwIfAborted();
      this.failed.throwIfAborted();
      if (await isReady()) return;
      if (Date.now() > deadline) throw this.#errorOf(name, `was not ready after ${READY_WITHIN_MS / 1000} s`);
      await sleep(100, signal);
    }
  }

  async stop(...names: readonly ComponentName[]): Promise<void> {
    const children = names.map((name) => this.#running.get(name));
    for (const name of names) this.#running.delete(name);
    await Promise.all(children.map(async (child) => child?.stop()));
  }

  #logOf(name: ComponentName): string {
    return join(this.#dir, `${name}.log`);
  }

  #errorOf(name: ComponentName, what: string): TercetError {
    const whole = attempt(() => readFileSync(this.#logOf(name), "utf8")) ?? "(the log is gone)";
    const log = whole.trimEnd().split("\n").slice(-8).join("\n");
    const Failure = isPortTaken(log) ? PortTakenError : TercetError;
    return new Failure(`The sandbox's ${name} (${this.#paths[name]}) ${what}. Its log ends:\n${log}`);
  }
}
