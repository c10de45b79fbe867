// Protobuf descriptors, made from a compact table of messages and services, and messages as JSON.
// Its library is large, so import this folder only from code that is itself loaded on first use.
export { JsonCodec, type JsonForm } from "./json.ts";
export { Protocol } from "./protocol.ts";
export { walkValues } from "./walk.ts";
