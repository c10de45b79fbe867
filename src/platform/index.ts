// The machine: processes, paths, the clock, proxies, and installing programs.
// It must know nothing of Applications or clusters.
export * from "./clock.ts";
export * from "./disk-store.ts";
export * from "./fetch.ts";
export * from "./heap.ts";
export * from "./log.ts";
export * from "./packed-text.ts";
export * from "./paths.ts";
export * from "./process/run-attended.ts";
export * from "./process/run.ts";
export * from "./process/shell.ts";
export { findProgram, programsFolder } from "./programs/cache.ts";
export { isProgramName, PROGRAM_NAMES, type ProgramName } from "./programs/catalog.ts";
export { ensurePrograms, type OnProgress } from "./programs/install.ts";
export * from "./proxy.ts";
export * from "./remembered.ts";
export * from "./trust.ts";
export * from "./turns.ts";
