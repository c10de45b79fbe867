import { type RunOptions, type RunResult, runHere } from "./run-here.ts";
import { Spawner } from "./spawner.ts";

export type { RunOptions, RunResult };

let spawner: Spawner | undefined;

/** Runs a program without a shell. A deadline, an abort or too much output kills its whole process group. */
export function runProgram(program: string, args: readonly string[], options: RunOptions): Promise<RunResult> {
  return spawner ? spawner.run(program, args, options) : runHere(program, args, options);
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
