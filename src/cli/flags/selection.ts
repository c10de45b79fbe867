import type { Command } from "commander";
import type { ServerFlags } from "./server.ts";
import { filled, repeated } from "./values.ts";

export interface SelectionFlags extends ServerFlags {
  readonly selector?: string;
  readonly project?: readonly string[];
}

/** `projectShort` is `-p, ` where that letter is free. */
export const withSelectionFlags = (command: Command, projectShort = ""): Command =>
  command
    .option("-l, --selector <labels>", "the applications with these labels, such as team=shop", filled)
    .option(`${projectShort}--project <name>`, "the applications of this project (repeatable)", repeated(filled));
