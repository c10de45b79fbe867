import type { Command } from "commander";
import { withServerFlags } from "../flags/server.ts";
import { outputFlag } from "../flags/shared.ts";
import type { DoctorFlags } from "./run.ts";
import { withPluginFlag, withSelectionFlags } from "../flags/target.ts";

const EXAMPLES = `
Examples:
  tercet doctor                    Every Application, and the installation around them
  tercet doctor shop payments      Only these
  tercet doctor -l team=shop -o json

Changes nothing, and is safe beside a running Argo CD. Exits with 0 if it is safe to move, 1 if something blocks
a move, and 2 on an error or if something could not be checked.`;

export function defineDoctor(program: Command): void {
  withSelectionFlags(
    withServerFlags(withPluginFlag(program.command("doctor")).argument("[names...]", "Applications (default: all)")),
  )
    .description("Say what is wrong with Argo CD's applications, and whether it is safe to move")
    .option("--all", "list every finding, and not just the first of each severity")
    .option("--strict", "exit with 1 also for problems that do not block a move")
    .option("--no-dry-run", "send no dry runs, and judge differences by the schema alone")
    .addOption(outputFlag("text", "json", "yaml"))
    .addHelpText("after", EXAMPLES)
    .action(async (names: string[], flags: DoctorFlags) => (await import("./run.ts")).doctor(names, flags));
}
