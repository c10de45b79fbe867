import { type Command, Option } from "commander";
import { type OutputFlags, withServerFlags } from "../flags/server.ts";
import { outputFlag } from "../flags/shared.ts";
import { repeated } from "../flags/values.ts";
import { resourceFlag } from "../sync/command.ts";
import type { RestoreFlags } from "./run.ts";

const load = (): Promise<typeof import("./run.ts")> => import("./run.ts");

const RESTORE_HELP = `
Examples:
  tercet app restore shop --list
  tercet app restore shop --resource :ConfigMap:settings

Objects come back untracked, and never over one that exists. It works for an Application that is gone, too.
Exits with 0 if nothing failed, 1 if an object could not be restored, and 2 on an error.`;

export function defineUndo(app: Command): void {
  withServerFlags(app.command("activity").argument("<name>"))
    .description("List who synced, healed, rolled back, froze or edited an application, the newest first")
    .addOption(outputFlag("text", "json", "yaml"))
    .action(async (name: string, flags: OutputFlags) => (await load()).activity(name, flags));
  withServerFlags(app.command("restore").argument("<name>"))
    .description("Put back what a prune or a deletion took, as it was live")
    .option("--resource <object>", "only GROUP:KIND:[NAMESPACE/]NAME (repeatable)", repeated(resourceFlag))
    .addOption(new Option("--list", "only name the objects of which there is a copy").conflicts("resource"))
    .addOption(outputFlag("text", "json", "yaml"))
    .addHelpText("after", RESTORE_HELP)
    .action(async (name: string, flags: RestoreFlags) => (await load()).restore(name, flags));
}
