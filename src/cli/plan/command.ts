import type { Command } from "commander";
import { outputFlag, withClusterFlags } from "../flags/shared.ts";
import { withSwitch } from "../flags/switches.ts";
import { withPluginFlag } from "../flags/target.ts";
import { filled, repeated } from "../flags/values.ts";
import type { PlanFlags } from "./run.ts";

const EXAMPLES = `
Examples:
  tercet plan --revision topic                  What would merging this pushed branch do?
  tercet plan --local .                         The same for what I have not pushed or committed
  tercet plan --revision topic -f root.yaml     Start at a root Application's file
  tercet plan --local . -f root.yaml --offline  With no cluster and no credentials
  tercet plan --revision topic -o markdown      A comment for a pull request

Changes nothing. Exits with 0 if no application is affected, 1 if one is, 2 on an error or if one
could not be checked, and 3 if one would fail to render or sync.`;

export function definePlan(program: Command): void {
  const command = program
    .command("plan")
    .description("Show what merging a branch would do to every application")
    .option("--revision <revision>", "the pushed branch, tag or commit to merge", filled)
    .option("--local <dir>", "a checkout whose files to merge, committed or not", filled)
    .option("--base <branch>", "the branch to merge into (default: the repository's default branch)", filled)
    .option("--repo <url>", "the repository (default: the checkout's remote)", filled)
    .option("-f, --file <files...>", "manifests of Applications and sets to start at, in place of the cluster's")
    .option("--offline", "ask no cluster: compare the renders of both sides, starting at -f")
    .option("--exclude <glob>", "leave out the applications whose names match (repeatable)", repeated(filled))
    .addOption(outputFlag("text", "json", "markdown"));
  withClusterFlags(withPluginFlag(command));
  withSwitch(command, "exit-code", "exit with 1 if an application is affected (default; --exit-code=false gives 0)")
    .addHelpText("after", EXAMPLES)
    .action(async (flags: PlanFlags) => (await import("./run.ts")).plan(flags));
}
