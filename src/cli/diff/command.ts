import { type Command, Option } from "commander";
import { outputFlag } from "../flags/shared.ts";
import { withSwitch } from "../flags/switches.ts";
import { withTargetFlags } from "../flags/target.ts";
import { integerFlag } from "../flags/values.ts";
import type { DiffFlags } from "./run.ts";

const EXAMPLES = `
Examples:
  tercet diff -f app.yaml
  tercet diff shop --explain                             Why is it OutOfSync, and what is the fix?
  tercet diff -f app.yaml --local .                      What would my uncommitted edits change?
  tercet diff -f app.yaml --revision topic -o markdown   A comment for a pull request

Changes nothing. Exits with 0 if Synced, 1 if OutOfSync, and 2 on an error or if an object is Unknown.`;

export function defineDiff(program: Command): void {
  const command = withTargetFlags(program.command("diff"));
  withSwitch(command, "exit-code", "exit with 1 if OutOfSync (default; --exit-code=false gives 0)")
    .description("Show what differs between Git and the cluster, and why")
    .option("--explain", "show Git, last applied and live for each field, with the cause and the fix")
    .addOption(outputFlag("text", "json", "markdown"))
    .option("--diff-exit-code <n>", "the exit code for OutOfSync, in place of 1", integerFlag)
    .option("--hard-refresh", "render anew, whatever is cached")
    // Scripts written for argocd pass these. Every diff asks Git now, and has the server confirm it.
    .addOption(new Option("--refresh").hideHelp())
    .addOption(new Option("--server-side-diff").hideHelp())
    .addHelpText("after", EXAMPLES)
    .action(async (name: string | undefined, flags: DiffFlags) => (await import("./run.ts")).diff(name, flags));
}
