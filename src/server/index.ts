// The HTTP server. Every API call passes `gate.ts`; `rest/`, `grpc/`, `auth/` and `metrics/` only translate.
// What a call does belongs in service/, where the CLI can reach it too.
export { firstPassword } from "./auth/accounts.ts";
export { createLogger, type LoggerOptions } from "./logger.ts";
export { Metrics } from "./metrics/metrics.ts";
export { startServer } from "./server.ts";
