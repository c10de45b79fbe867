// Protobuf descriptors, made from a compact table of messages and services.
// Its library is large, so import this folder only from code that is itself loaded on first use.
export { Protocol, type ProtocolTable } from "./protocol.ts";
