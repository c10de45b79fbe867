import type { Command } from "commander";
import { withServerFlags } from "../flags/server.ts";
import { outputFlag } from "../flags/shared.ts";
import type { TrialFlags } from "./run.ts";

const EXAMPLES = `
Examples:
  tercet notify test shop --trigger on-sync-failed
  tercet notify test shop --trigger on-deployed --send

Exits with 1 if a message cannot be made or delivered.`;

export function defineNotify(program: Command): void {
  const notify = program.command("notify").description("Try out notifications");
  withServerFlags(notify.command("test").argument("<name>", "an Application in the cluster"))
    .description("Show what a trigger would send and to whom, or why it does not fire")
    .requiredOption("--trigger <name>", "the trigger, such as on-deployed")
    .option("--send", "send the messages now, even if the trigger does not fire")
    .addOption(outputFlag("text", "json", "yaml"))
    .addHelpText("after", EXAMPLES)
    .action(async (name: string, flags: TrialFlags) => (await import("./run.ts")).test(name, flags));
}
