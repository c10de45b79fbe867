import { createContext, Script } from "node:vm";
import { parentPort } from "node:worker_threads";
import { messageOf } from "../model/index.ts";
import type { Interpreter, Language, ScriptResult, Run } from "./protocol.ts";

const LOADERS: Record<Language, () => Promise<Interpreter>> = {
  jq: async () => (await import("./jq-interpreter.ts")).loadJqInterpreter(),
  luaHealth: async () => (await import("./lua-interpreter.ts")).loadLuaInterpreter("health"),
  luaAction: async () => (await import("./lua-interpreter.ts")).loadLuaInterpreter("action"),
};
const interpreters = new Map<Language, Interpreter>();

// jq logs "Aborted()" when its memory is refused. Every failure reaches the caller as an outcome instead.
console.error = () => {};

// WebAssembly is the sandbox. node:vm serves only as the timer that can interrupt it.
const timed = createContext({});
const callWork = new Script("work()");

async function perform(run: Run): Promise<ScriptResult> {
  const interpret = interpreters.get(run.language) ?? (await LOADERS[run.language]());
  interpreters.delete(run.language);
  timed.work = () => interpret(run);
  try {
    const result = callWork.runInContext(timed, { timeout: Math.ceil(run.seconds * 1000) }) as ScriptResult;
    // A heap never shrinks, so one that ran full is dropped.
    if ("outputs" in result || result.failure !== "memory") interpreters.set(run.language, interpret);
    return result;
  } catch (error) {
    const timedOut = (error as NodeJS.ErrnoException).code === "ERR_SCRIPT_EXECUTION_TIMEOUT";
    return timedOut ? { failure: "time" } : { failure: "error", detail: messageOf(error) };
  }
}

// A rejection, which only loading can cause, ends the worker and so reaches the caller.
parentPort?.on("message", (run: Run) => void perform(run).then((result) => parentPort?.postMessage(result)));
