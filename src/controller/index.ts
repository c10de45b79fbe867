// Keeps every Application compared and synced: watches, one worker for each Application, status, events and leases.
// It decides nothing itself: `policy` says what is due, and `engine` does it.
export { Controller, type ControllerOptions } from "./controller.ts";
export type { ClusterStatus } from "./cache/destinations.ts";
export type { ControllerEvent } from "./events.ts";
export type { Inspection } from "./inspection.ts";
export { probeForSecondWriter } from "./second-writer-probe.ts";
export { Replica } from "./sharding/replica.ts";
export { ObservedApplications } from "./stores/observed-applications.ts";
