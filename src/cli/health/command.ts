import type { Command } from "commander";
import { outputFlag } from "../flags/shared.ts";
import type { HealthFlags } from "./run.ts";

const EXAMPLES = `
Examples:
  kubectl get deployments,pods -o yaml | tercet health -f -
  tercet health -f certificate.yaml -o json
  tercet health -f widget.yaml --settings argocd-cm.yaml    Try a Lua health script

Exits with 0 whatever the health is, and with 2 if a file cannot be read.`;

export function defineHealth(program: Command): void {
  program
    .command("health")
    .description("Tell the health of saved objects, without a cluster")
    .requiredOption("-f, --file <objects...>", "YAML or JSON files of objects or lists, or - for standard input")
    .option("--settings <file>", "a saved argocd-cm, whose health scripts and limits apply")
    .addOption(outputFlag("text", "json"))
    .addHelpText("after", EXAMPLES)
    .action(async (flags: HealthFlags) => (await import("./run.ts")).health(flags));
}
