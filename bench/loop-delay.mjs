// Loaded into `serve` by the benchmarks. Its last line of output is the longest that a timer had to wait.
import { writeSync } from "node:fs";
import { monitorEventLoopDelay } from "node:perf_hooks";
import { isMainThread } from "node:worker_threads";

const RESOLUTION_MS = 20;

if (isMainThread) {
  const delays = monitorEventLoopDelay({ resolution: RESOLUTION_MS });
  delays.enable();
  process.on("exit", () => writeSync(1, `worst delay ${delays.max / 1e6 - RESOLUTION_MS}\n`));
}
