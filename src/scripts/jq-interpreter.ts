import { loadJq } from "jq-wasm";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { jqErrorIn, type Json, stringifyJson } from "../model/index.ts";
import type { Interpreter, ScriptResult } from "./protocol.ts";

interface Memory {
  readonly buffer: ArrayBuffer;
  grow(pages: number): number;
}
// Node's type declarations leave WebAssembly out.
declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Instance: new (module: object, imports: unknown) => { exports: Record<string, unknown> };
  Memory: new () => Memory;
};

const PAGE_BYTES = 65_536;
const COMPILE_ERROR = 3;
const distFolder = dirname(createRequire(import.meta.url).resolve("jq-wasm"));
const compiled = new WebAssembly.Module(readFileSync(join(distFolder, "build", "jq.wasm")));

// The batch is a single input, so `input` finds nothing, and no value may halt the run for the others.
const CONFINED = "def env: {}; def halt: error; def halt_error: error; def halt_error(_): error; {} as $ENV";
const program = (expression: string): string => `${CONFINED} | .[] | try [path(${expression}\n)] catch []`;

/** Gives, for each input, the list that `[path(EXPRESSION)]` yields. */
export async function loadJqInterpreter(): Promise<Interpreter> {
  const heap = { allowance: 0, refused: false };
  const jq = await loadJq({
    instantiateWasm(imports, done) {
      const instance = new WebAssembly.Instance(compiled, imports);
      for (const item of Object.values(instance.exports)) if (item instanceof WebAssembly.Memory) cap(item, heap);
      done(instance, compiled);
    },
  });
  return ({ source, inputs, bytes }) => {
    Object.assign(heap, { allowance: bytes, refused: false });
    try {
      const result = readResult(jq.raw(stringifyJson(inputs), program(source), ["-c"]), inputs.length);
      return "failure" in result && heap.refused ? { failure: "memory" } : result;
    } catch (error) {
      if (heap.refused) return { failure: "memory" };
      throw error;
    }
  };
}

/** jq's allocator asks JavaScript for more memory, which is where it can be refused. */
function cap(memory: Memory, heap: { allowance: number; refused: boolean }): void {
  const initial = memory.buffer.byteLength;
  const grow = memory.grow.bind(memory);
  memory.grow = (pages) => {
    heap.refused = memory.buffer.byteLength + pages * PAGE_BYTES > initial + heap.allowance;
    if (heap.refused) throw new RangeError("over the memory limit");
    return grow(pages);
  };
}

function readResult(result: { stdout: string; stderr: string; exitCode: number }, count: number): ScriptResult {
  if (result.exitCode === COMPILE_ERROR) {
    const detail = jqErrorIn(result.stderr) ?? "it does not compile";
    return { failure: "syntax", detail };
  }
  if (result.exitCode !== 0) throw new Error(`jq ended with code ${result.exitCode}`);
  const outputs = result.stdout.split("\n").filter(Boolean);
  if (outputs.length !== count) return { failure: "syntax", detail: "its brackets do not match" };
  return { outputs: outputs.map((line) => JSON.parse(line) as Json) };
}
