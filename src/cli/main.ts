#!/usr/bin/env node
// The command line. Each command has a folder: command.ts declares its flags, and loads the rest only when it runs.
// It reads flags and prints. What a command does belongs in service/, where the server can reach it too.
import { CommanderError } from "commander";
import { messageOf, printableLines, TercetError } from "../model/index.ts";
import { withGoStyleSwitches } from "./flags/switches.ts";
import { createProgram } from "./program.ts";

// A reader that has seen enough, such as `head`, is no error.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
});

try {
  await createProgram().parseAsync(withGoStyleSwitches(process.argv));
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : 2;
  else {
    const unexpected = error instanceof Error && !(error instanceof TercetError);
    process.stderr.write(`error: ${printableLines((unexpected && error.stack) || messageOf(error)).join("\n")}\n`);
    process.exitCode = 2;
  }
}
