export { explain, headline } from "./explain.ts";
export { awaitsConfirmation, type Evidence, type Facts, suspectOf } from "./facts.ts";
