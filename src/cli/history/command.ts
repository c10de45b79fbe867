import type { Command } from "commander";
import { type OutputFlags, type ServerFlags, withServerFlags } from "../flags/server.ts";
import { outputFlag } from "../flags/shared.ts";
import { durationFlag, integerFlag } from "../flags/values.ts";
import type { RollbackFlags } from "./run.ts";

const load = (): Promise<typeof import("./run.ts")> => import("./run.ts");

const onApplication = (program: Command, name: string): Command =>
  withServerFlags(program.command(name).argument("<name>", "an Application in the cluster"));

export function defineHistory(program: Command): void {
  onApplication(program, "history")
    .description("List an Application's successful syncs")
    .addOption(outputFlag("text", "wide", "id", "json", "yaml"))
    .addHelpText("after", "\nExample:\n  tercet history shop")
    .action(async (name: string, flags: OutputFlags) => (await load()).history(name, flags));
}

const ROLLBACK_EXAMPLES = `
Examples:
  tercet rollback shop              Back to the sync before the latest
  tercet rollback shop 3 --prune

It runs no hooks. Automated sync leaves it in place until Git renders something new or someone syncs.
Exits as "tercet sync" does.`;

export function defineRollback(program: Command): void {
  onApplication(program, "rollback")
    .argument("[id]", 'an ID from "tercet history"', integerFlag)
    .description("Ask the controller to restore an earlier sync")
    .option("--prune", "delete the objects that the earlier sync did not have")
    .option("--confirm", "approve pruning that needs confirmation")
    .option("--wait", "also wait until the application is Healthy")
    .option("--timeout <duration>", "terminate the rollback after this long, such as 5m", durationFlag)
    .addHelpText("after", ROLLBACK_EXAMPLES)
    .action(async (name: string, id: number | undefined, flags: RollbackFlags) =>
      (await load()).rollback(name, id, flags),
    );
}

export function defineTerminate(program: Command, command = "terminate"): void {
  onApplication(program, command)
    .description("Ask the controller to stop an Application's running sync")
    .addHelpText("after", "\nExample:\n  tercet terminate shop\n\nRunning hooks are deleted. What was applied stays.")
    .action(async (name: string, flags: ServerFlags) => (await load()).terminate(name, flags));
}
