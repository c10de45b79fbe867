// The health of an object, by a table of rules for each kind, and of an application, by its objects.
// It must do no I/O and run no script. A new kind is a row in one of the tables that rules.ts joins.
export { applicationHealth, asHealthStatus, isApplicationKind } from "./application.ts";
export { type Health, statusLag } from "./conditions.ts";
export { podTrouble } from "./pod.ts";
export { deletionHealth, healthOf } from "./rules.ts";
