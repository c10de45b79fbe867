// The HTTP server. Every API call passes `gate.ts`; `rest/`, `grpc/`, `auth/` and `metrics/` only translate.
// What a call does belongs in service/, where the CLI can reach it too.
export { firstPassword } from "./auth/accounts.ts";
export { createLogger, type LoggerOptions } from "./logger.ts";
export { Metrics } from "./metrics/metrics.ts";

/** The routes are a third of all that `serve` loads, and can load while the controller waits for its first lists. */
export const loadServer = (): Promise<typeof import("./server.ts")> => import("./server.ts");
