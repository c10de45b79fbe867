import type { Command } from "commander";
import { DEFAULT_HOME } from "../flags/shared.ts";
import { withNewSpecFlags } from "../flags/spec.ts";
import { filled } from "../flags/values.ts";
import type { InitFlags } from "./draft.ts";

const EXAMPLES = `
Examples:
  tercet init                                    A few questions, with answers from this checkout
  tercet init shop --path deploy --yes
  tercet init shop --sync-policy automated --auto-prune --sync-option CreateNamespace=true -f -

The repository, branch and path are those of the current folder, unless flags give others.
It needs no cluster, and asks only on a terminal. Exits with 0, or with 2 if it wrote nothing.`;

export function defineInit(program: Command): void {
  withNewSpecFlags(program.command("init"))
    .description("Write an Application manifest for this checkout")
    .argument("[name]", "the Application's name (default: the folder's)")
    .option("-f, --file <file>", "the file to write, or - for standard output", filled, "application.yaml")
    .option("-n, --namespace <name>", "the namespace of the Application itself", filled, DEFAULT_HOME)
    .option("--set-finalizer", "delete its objects when the Application is deleted")
    .option("-y, --yes", "take every default, and ask nothing")
    .option("--force", "overwrite the file if it exists")
    .addHelpText("after", EXAMPLES)
    .action(async (name: string | undefined, flags: InitFlags) => (await import("./run.ts")).init(name, flags));
}
