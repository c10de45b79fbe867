export { explain, headline } from "./explain.ts";
export { awaitsConfirmation, confirmationCause, type Evidence, type Facts, suspectOf } from "./facts.ts";
