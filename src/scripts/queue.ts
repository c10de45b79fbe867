import { setImmediate } from "node:timers/promises";
import type { Json, Limits } from "../model/index.ts";
import type { Failure, Language, Run } from "./protocol.ts";
import { ScriptWorker } from "./worker.ts";

export type ValueResult = { readonly output: Json } | Failure;

/** The values that wait for one script. */
interface Backlog {
  readonly script: Omit<Run, "inputs">;
  readonly jobs: { readonly input: Json; readonly settle: (result: ValueResult) => void }[];
  batchSize: number;
  overruns: number;
}

/** jq compiles its filter on every run, which costs as much as a dozen objects do. */
const BATCH_SIZE: Record<Language, number> = { jq: 64, luaHealth: 1, luaAction: 1 };
/** After this many runs in a row that pass a limit or end the worker, the values still waiting for that script fail with it. */
const MAX_OVERRUNS = 3;
const CLOSED: Failure = { failure: "worker", detail: "Tercet is stopping" };

/** Scripts take turns in the worker, so that a slow one with many values cannot starve the others. */
export class ScriptQueue {
  readonly #worker = new ScriptWorker();
  readonly #backlogs = new Map<string, Backlog>();
  #draining: Promise<void> | undefined;

  submit(language: Language, source: string, input: Json, limits: Limits): Promise<ValueResult> {
    const script = { language, source, seconds: limits.scriptSeconds, bytes: limits.scriptBytes };
    const key = Object.values(script).join("\0");
    const backlog = this.#backlogs.get(key) ?? { script, jobs: [], batchSize: BATCH_SIZE[language], overruns: 0 };
    this.#backlogs.set(key, backlog);
    this.#draining ??= this.#drain();
    return new Promise((settle) => backlog.jobs.push({ input, settle }));
  }

  async close(): Promise<void> {
    for (const backlog of this.#backlogs.values()) failWaiting(backlog, CLOSED);
    await this.#draining;
    await this.#worker.stop();
  }

  async #drain(): Promise<void> {
    // Lets calls that are made together form one batch.
    await setImmediate();
    for (const [key, backlog] of this.#backlogs) {
      if (backlog.jobs.length > 0) await this.#takeTurn(backlog);
      this.#backlogs.delete(key);
      if (backlog.jobs.length > 0) this.#backlogs.set(key, backlog);
    }
    this.#draining = undefined;
  }

  async #takeTurn(backlog: Backlog): Promise<void> {
    const jobs = backlog.jobs.splice(0, backlog.batchSize);
    const result = await this.#worker.run({ ...backlog.script, inputs: jobs.map(({ input }) => input) });
    if ("outputs" in result) {
      backlog.overruns = 0;
      for (const [index, { settle }] of jobs.entries()) settle({ output: result.outputs[index] ?? null });
    } else if (jobs.length > 1 && result.failure !== "syntax") {
      // The limits are for one value, and only the value at fault may fail.
      backlog.batchSize = 1;
      backlog.jobs.unshift(...jobs);
    } else {
      for (const { settle } of jobs) settle(result);
      backlog.overruns = result.failure === "syntax" || result.failure === "error" ? 0 : backlog.overruns + 1;
      if (backlog.overruns >= MAX_OVERRUNS) failWaiting(backlog, result);
    }
  }
}

function failWaiting(backlog: Backlog, failure: Failure): void {
  for (const { settle } of backlog.jobs.splice(0)) settle(failure);
}
