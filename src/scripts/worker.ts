import { once } from "node:events";
import { pathToFileURL } from "node:url";
import { Worker } from "node:worker_threads";
import { messageOf } from "../model/index.ts";
import { packagePath, sideEntry } from "../platform/index.ts";
import type { ScriptResult, Run } from "./protocol.ts";

const IDLE_MS = 60_000;

/** For a run from source. Given with `--import`, tsx registers itself only in a main thread. */
function withTypeScript(path: string): string {
  const [tsx, entry] = [packagePath("node_modules/tsx/dist/esm/api/index.mjs"), path].map((file) =>
    JSON.stringify(pathToFileURL(file)),
  );
  return `import(${tsx}).then(({ register }) => register()).then(() => import(${entry}))`;
}

/** The thread that scripts run in, one run at a time. It holds the process open only during a run. */
export class ScriptWorker {
  #thread: Worker | undefined;
  #idle: NodeJS.Timeout | undefined;

  async run(run: Run): Promise<ScriptResult> {
    clearTimeout(this.#idle);
    const thread = (this.#thread ??= this.#start());
    const ended = new AbortController();
    const onExit = (): void => ended.abort(new Error("the script worker ended"));
    thread.once("exit", onExit).ref();
    try {
      thread.postMessage(run);
      const [result] = await once(thread, "message", { signal: ended.signal });
      return result as ScriptResult;
    } catch (error) {
      await this.stop();
      return { failure: "worker", detail: messageOf(ended.signal.reason ?? error) };
    } finally {
      thread.off("exit", onExit).unref();
      this.#idle = setTimeout(() => void this.stop(), IDLE_MS).unref();
    }
  }

  async stop(): Promise<void> {
    clearTimeout(this.#idle);
    const thread = this.#thread;
    this.#thread = undefined;
    await thread?.terminate();
  }

  #start(): Worker {
    const { path } = sideEntry("scripts", "scripts");
    const options = { execArgv: [], resourceLimits: { maxOldGenerationSizeMb: 512 } };
    const thread = path.endsWith(".ts")
      ? new Worker(withTypeScript(path), { ...options, eval: true })
      : new Worker(path, options);
    const forget = (): void => {
      if (this.#thread === thread) this.#thread = undefined;
    };
    return thread.on("error", forget).on("exit", forget);
  }
}
