// Why one application is in its state, and what to do next. It is given the facts, and does no I/O.
export { stepsOf } from "./differences.ts";
export { explain, headline } from "./explain.ts";
export { type Evidence, type Facts, suspectOf } from "./facts.ts";
export { explainSet, originStep } from "./set.ts";
export { appCommand, named, shownValue, waitStep } from "./words.ts";
