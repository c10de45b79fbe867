import { statSync } from "node:fs";
import { availableParallelism, homedir } from "node:os";
import { basename, isAbsolute } from "node:path";
import type { RenderWait } from "../../model/index.ts";
import { findProgram, type RunOptions, type RunResult, runProgram, systemClock } from "../../platform/index.ts";
import { MemoryBudget, type MemoryShares } from "./memory.ts";
import type { RenderProgress } from "./progress.ts";
import { type Claim, Slots } from "./slots.ts";

export interface Program {
  /** For messages. */
  readonly name: string;
  readonly path: string;
  /** As the program prints it. */
  readonly version: string;
}

const VERSION_TIMEOUT_MS = 60_000;

function versionArguments(name: string): string[] {
  if (name === "jsonnet") return ["--version"];
  if (name === "sops") return ["--version", "--disable-version-check"];
  return name.startsWith("helm") ? ["version", "--short"] : ["version"];
}

const SMALL_INPUT_BYTES = 1024 * 1024;

/**
 * For Helm and Kustomize, which are written in Go. Each run has one core's share. A small one is over before it needs
 * to collect garbage, which would take a fifth of its time.
 */
export const goSettings = (inputBytes: number, memoryBytes: number): Record<string, string> => ({
  GOMAXPROCS: "1",
  ...(inputBytes < SMALL_INPUT_BYTES && { GOGC: "400", GOMEMLIMIT: String(Math.floor(memoryBytes / 2)) }),
});

/** Changes when the file is replaced. */
function stampOf(path: string): string | undefined {
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats && `${stats.ino}:${stats.size}:${stats.mtimeMs}`;
}

/** Finds helm, kustomize, jsonnet and sops, and runs about as many of them at once as there are cores. */
export class Programs {
  readonly memoryBytes: number;
  /** For large files on their way to a program. */
  readonly files: MemoryBudget;
  readonly #slots = new Slots(Math.max(2, availableParallelism()), systemClock);
  readonly #closing: AbortSignal;
  readonly #known = new Map<string, { path: string; stamp: string; program: Promise<Program> }>();

  constructor(shares: MemoryShares, closing: AbortSignal) {
    this.#closing = closing;
    this.memoryBytes = shares.programs;
    this.files = new MemoryBudget(shares.files);
  }

  /** By name, or by an administrator's absolute path. A program is asked for its version once. */
  async find(name: string): Promise<Program | undefined> {
    const known = this.#known.get(name);
    if (known && stampOf(known.path) === known.stamp) return known.program;
    const path = isAbsolute(name) ? name : findProgram(name);
    const stamp = path && stampOf(path);
    if (!path || !stamp) return undefined;
    const program = this.#describe(name, path, stamp);
    this.#known.set(name, { path, stamp, program });
    return program;
  }

  /** The deadline starts when the program does, not while it waits for a slot. */
  run(
    program: Program,
    args: readonly string[],
    options: RunOptions,
    claim: Claim,
    progress?: RenderProgress,
  ): Promise<{ result: RunResult; elapsedMs: number }> {
    let isRunning = false;
    const run = this.#slots.run(claim, options.signal ?? this.#closing, async (signal) => {
      const start = performance.now();
      isRunning = true;
      const result = await runProgram(program.path, args, { ...options, signal, sharedMemoryBytes: this.memoryBytes });
      isRunning = false;
      return { result, elapsedMs: performance.now() - start };
    });
    const wait = (): RenderWait | undefined =>
      isRunning || this.#slots.isCongested
        ? { kind: isRunning ? "program" : "slot", program: program.name }
        : undefined;
    return progress?.during(wait, run) ?? run;
  }

  async #describe(name: string, path: string, stamp: string): Promise<Program> {
    const options = { timeoutMs: VERSION_TIMEOUT_MS, env: { HOME: homedir() } };
    const result = await runProgram(path, versionArguments(name), options).catch(() => undefined);
    const printed = result?.ended === "exit" ? result.stdout.toString().trim() : "";
    return { name: basename(name), path, version: printed || stamp };
  }
}
