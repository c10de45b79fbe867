// Runs users' jq and Lua as WebAssembly in a worker, within limits on time and memory.
// A script must reach no file, network or environment.
export { Scripts } from "./scripts.ts";
