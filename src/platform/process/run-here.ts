import { spawn } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { setPriority } from "node:os";

export interface RunOptions {
  readonly cwd?: string;
  /** The child's whole environment, apart from `PATH`. Nothing else is inherited. */
  readonly env?: Readonly<Record<string, string | undefined>>;
  readonly input?: string | Uint8Array;
  readonly timeoutMs: number;
  /** For standard output; 256 MiB unless given. */
  readonly maxOutputBytes?: number;
  /** For the program and its children together. Above it, the run ends as `too-much-memory`. */
  readonly maxMemoryBytes?: number;
  /** For all runs that have it. While their sum is above it, the largest ends as `no-room`. */
  readonly sharedMemoryBytes?: number;
  readonly signal?: AbortSignal;
}

type Stopped = "timeout" | "too-much-output" | "too-much-memory" | "no-room" | "aborted";

export type RunResult =
  | { readonly ended: "exit"; readonly code: number; readonly stdout: Buffer; readonly stderr: string }
  | {
      readonly ended: "not-found" | Stopped;
      readonly stderr: string;
    };

const STDERR_KEPT = 16 * 1024;
const MEMORY_CHECK_MS = 100;
/** After ten seconds, such a run gets only the processor time that others leave. */
const [CHECKS_AT_FULL_PRIORITY, LOW_PRIORITY] = [100, 10];

/** What each run that shares memory took at its last check. */
const sharing = new Map<object, number>();

export function killGroup(pid: number | undefined): void {
  try {
    if (pid) process.kill(-pid, "SIGKILL");
  } catch {
    // The group has ended by itself.
  }
}

/** Runs a program as a child of this very process, in a process group of its own. */
export function runHere(
  program: string,
  args: readonly string[],
  options: RunOptions,
  onStart?: (pid: number) => void,
): Promise<RunResult> {
  const {
    cwd,
    input,
    timeoutMs,
    signal,
    maxMemoryBytes,
    sharedMemoryBytes,
    maxOutputBytes = 256 * 1024 * 1024,
  } = options;
  if (signal?.aborted) return Promise.resolve({ ended: "aborted", stderr: "" });
  return new Promise((resolve, reject) => {
    const child = spawn(program, args, { cwd, env: { PATH: process.env.PATH, ...options.env }, detached: true });
    if (child.pid) onStart?.(child.pid);
    const chunks: Buffer[] = [];
    let [size, stderr, checks] = [0, "", 0];
    const settle = (): void => {
      clearTimeout(timer);
      clearInterval(gauge);
      sharing.delete(child);
      signal?.removeEventListener("abort", abort);
    };
    const stop = (ended: Stopped): void => {
      settle();
      killGroup(child.pid);
      resolve({ ended, stderr });
    };
    const abort = (): void => stop("aborted");
    const timer = setTimeout(() => stop("timeout"), timeoutMs);
    const measure = (): void => {
      const bytes = child.pid ? residentBytes(child.pid) : 0;
      if (bytes > (maxMemoryBytes ?? Infinity)) return stop("too-much-memory");
      if (!sharedMemoryBytes || !child.pid) return;
      const all = [...sharing.set(child, bytes).values()];
      if (all.reduce((sum, each) => sum + each) > sharedMemoryBytes && bytes === Math.max(...all)) stop("no-room");
      else if (++checks === CHECKS_AT_FULL_PRIORITY) lowerPriority(child.pid);
    };
    const gauge = maxMemoryBytes ? setInterval(measure, MEMORY_CHECK_MS) : undefined;
    signal?.addEventListener("abort", abort);
    child.on("error", (error: NodeJS.ErrnoException) => {
      settle();
      if (error.code === "ENOENT") resolve({ ended: "not-found", stderr });
      else reject(error);
    });
    child.stdout.on("data", (chunk: Buffer) => {
      size += chunk.length;
      if (size > maxOutputBytes) stop("too-much-output");
      else chunks.push(chunk);
    });
    child.stderr.setEncoding("utf8").on("data", (text: string) => {
      stderr = (stderr + text).slice(-STDERR_KEPT);
    });
    child.on("close", (code) => {
      settle();
      resolve({ ended: "exit", code: code ?? 1, stdout: Buffer.concat(chunks), stderr });
    });
    child.stdin.on("error", () => {}).end(input);
  });
}

/** On Linux each thread has a priority of its own. */
function lowerPriority(pid: number): void {
  try {
    for (const task of readdirSync(`/proc/${pid}/task`)) setPriority(Number(task), LOW_PRIORITY);
  } catch {
    // It has ended, or there is no /proc.
  }
}

/** The resident memory of a process and its descendants. It is 0 where there is no /proc, as on macOS. */
function residentBytes(pid: number | string): number {
  try {
    const [, kilobytes = 0] = /^VmRSS:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, "latin1")) ?? [];
    const children = readdirSync(`/proc/${pid}/task`).flatMap((task) => childrenOf(`/proc/${pid}/task/${task}`));
    return children.reduce((sum, child) => sum + residentBytes(child), Number(kilobytes) * 1024);
  } catch {
    return 0;
  }
}

function childrenOf(task: string): string[] {
  try {
    return readFileSync(`${task}/children`, "latin1").match(/\d+/g) ?? [];
  } catch {
    // The thread has ended, or the kernel does not list children.
    return [];
  }
}
