import { type Command, Option } from "commander";
import { withClusterFlags } from "../flags/shared.ts";
import { withPluginFlag } from "../flags/target.ts";
import { durationFlag, filled, repeated } from "../flags/values.ts";
import { imageFlag, replicasFlag } from "../install/command.ts";
import type { TakeoverFlags } from "./run.ts";

const EXAMPLES = `
Examples:
  tercet takeover --image REGISTRY/tercet:TAG --dry-run
  tercet takeover --image REGISTRY/tercet:TAG
  tercet takeover --undo

It runs the doctor, prints its plan and asks. If it is interrupted, run it again, or with --undo.
Exits with 0 when it is done, 1 if something blocks it or it went back, and 2 on an error.`;

const FIVE_MINUTES = 300_000;

export function defineTakeover(program: Command): void {
  withPluginFlag(withClusterFlags(program.command("takeover")))
    .description("Stop Argo CD and put Tercet in its place, or go back")
    .option("--image <name>", "Tercet's image (default: the installed one, else tercet:VERSION)", imageFlag)
    .option(
      "--replicas <count>",
      "how many (default: as installed, else 2 where Argo CD has several, else 1)",
      replicasFlag,
    )
    .option(
      "--hold <name>",
      "leave this application frozen, so that it does not stop the move (repeatable)",
      repeated(filled),
    )
    .addOption(
      new Option("--undo", "start Argo CD again, and remove what the takeover installed").conflicts([
        "image",
        "replicas",
        "hold",
        "plugin",
      ]),
    )
    .option("--force", "with --undo: go back although Argo CD would change applications at once")
    .option("--dry-run", "print the plan, and change nothing")
    .option("-y, --yes", "ask nothing, and go back if the move fails")
    .addOption(
      new Option("--timeout <duration>", "how long each wait may take")
        .argParser(durationFlag)
        .default(FIVE_MINUTES, "5m"),
    )
    .addHelpText("after", EXAMPLES)
    .action(async (flags: TakeoverFlags) => (await import("./run.ts")).takeover(flags));
}
