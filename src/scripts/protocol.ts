import type { Json } from "../model/index.ts";

export type Language = "jq" | "luaHealth" | "luaAction";

/** One run in the worker: a script on a batch of values, within one budget of time and memory. */
export interface Run {
  readonly language: Language;
  readonly source: string;
  readonly inputs: readonly Json[];
  readonly seconds: number;
  readonly bytes: number;
}

/** `worker` is no fault of the script. Only the detail of an `error` may quote the input. */
export type Failure =
  | { readonly failure: "time" | "memory" }
  | { readonly failure: "syntax" | "error" | "worker"; readonly detail: string; readonly line?: number };

/** One output for each input, or why there are none. */
export type ScriptResult = { readonly outputs: readonly Json[] } | Failure;

/** Runs synchronously. One that threw or was interrupted is never used again. */
export type Interpreter = (run: Run) => ScriptResult;
