import { spawn } from "node:child_process";
import type { RunOptions, RunResult } from "./run-here.ts";

type AttendedOptions = Pick<RunOptions, "env" | "timeoutMs" | "signal"> & { readonly interactive: boolean };

/**
 * Runs a program that talks to the user. It writes to our standard error, and if `interactive` reads our input. It stays
 * in our process group, which lets it use the terminal and lets Ctrl-C reach it.
 */
export function runAttended(program: string, args: readonly string[], options: AttendedOptions): Promise<RunResult> {
  const { env, timeoutMs, signal, interactive } = options;
  const deadline = AbortSignal.timeout(timeoutMs);
  return new Promise((resolve, reject) => {
    const child = spawn(program, args, {
      env,
      stdio: [interactive ? "inherit" : "ignore", "pipe", "inherit"],
      signal: signal ? AbortSignal.any([signal, deadline]) : deadline,
      killSignal: "SIGKILL",
    });
    const chunks: Buffer[] = [];
    child.stdout?.on("data", (chunk: Buffer) => chunks.push(chunk));
    child.on("error", (error: NodeJS.ErrnoException) => {
      child.stdout?.destroy();
      if (error.code === "ENOENT") resolve({ ended: "not-found", stderr: "" });
      else if (error.code === "ABORT_ERR") resolve({ ended: deadline.aborted ? "timeout" : "aborted", stderr: "" });
      else reject(error);
    });
    child.on("close", (code) => resolve({ ended: "exit", code: code ?? 1, stdout: Buffer.concat(chunks), stderr: "" }));
  });
}
