// Starts programs for its parent. It imports next to nothing, since its size is the cost of every start.
import { runHere } from "./process/run-here.ts";
import type { SpawnerReply, SpawnerRequest } from "./process/run.ts";

const running = new Map<number, AbortController>();
const COLLECT_AFTER_BYTES = 1024 * 1024;
let passedBytes = 0;

/** Left alone, V8 lets some 64 MiB of spent buffers pile up, and the process never gives that memory back. */
function collect(): void {
  if (passedBytes < COLLECT_AFTER_BYTES) return;
  passedBytes = 0;
  globalThis.gc?.();
}

function reply(message: SpawnerReply): void {
  if (message.type === "ended" && message.result.ended === "exit") passedBytes += message.result.stdout.length;
  process.send?.(message, () => setImmediate(collect));
}

async function handle(request: SpawnerRequest): Promise<void> {
  const { id } = request;
  if (request.type === "abort") return running.get(id)?.abort();
  const stop = new AbortController();
  running.set(id, stop);
  try {
    const options = { ...request.options, signal: stop.signal };
    const result = await runHere(request.program, request.args, options, (pid) => reply({ id, type: "started", pid }));
    reply({ id, type: "ended", result });
  } catch (error) {
    reply({ id, type: "failed", message: String(error) });
  } finally {
    running.delete(id);
  }
}

function end(): void {
  for (const stop of running.values()) stop.abort();
  process.exit();
}

process.on("message", (request: SpawnerRequest) => void handle(request));
process.on("disconnect", end).on("SIGTERM", end).on("SIGINT", end);
