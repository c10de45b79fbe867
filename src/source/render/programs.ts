import { statSync } from "node:fs";
import { availableParallelism, homedir } from "node:os";
import { basename, isAbsolute } from "node:path";
import pLimit from "p-limit";
import { findProgram, type RunOptions, type RunResult, runProgram } from "../../platform/index.ts";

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

/** Changes when the file is replaced. */
function stampOf(path: string): string | undefined {
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats && `${stats.ino}:${stats.size}:${stats.mtimeMs}`;
}

/** Finds helm, kustomize, jsonnet and sops, and runs about as many of them at once as there are cores. */
export class Programs {
  readonly #slots = pLimit(Math.max(2, availableParallelism()));
  readonly #known = new Map<string, { path: string; stamp: string; program: Promise<Program> }>();
  readonly #signal: AbortSignal;

  constructor(signal: AbortSignal) {
    this.#signal = signal;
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
  ): Promise<{ result: RunResult; elapsedMs: number }> {
    return this.#slots(async () => {
      const start = performance.now();
      const result = await runProgram(program.path, args, { ...options, signal: this.#signal });
      return { result, elapsedMs: performance.now() - start };
    });
  }

  async #describe(name: string, path: string, stamp: string): Promise<Program> {
    const options = { timeoutMs: VERSION_TIMEOUT_MS, env: { HOME: homedir() } };
    const result = await runProgram(path, versionArguments(name), options).catch(() => undefined);
    const printed = result?.ended === "exit" ? result.stdout.toString().trim() : "";
    return { name: basename(name), path, version: printed || stamp };
  }
}
