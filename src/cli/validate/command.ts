import type { Command } from "commander";
import type { ValidateFlags } from "./run.ts";

const EXAMPLES = `
Examples:
  tercet validate -f app.yaml
  tercet validate --strict -f apps/*.yaml
  kubectl -n argocd get applications -o yaml | tercet validate -f -

Exits with 0 if every one is valid, 1 if one is not, and 2 if a file cannot be read.`;

export function defineValidate(program: Command): void {
  program
    .command("validate")
    .description("Check manifests of Applications and ApplicationSets, without a cluster")
    .requiredOption("-f, --file <files...>", "YAML or JSON files, or - for standard input")
    .option("--strict", "fail on warnings too")
    .addHelpText("after", EXAMPLES)
    .action(async (flags: ValidateFlags) => (await import("./run.ts")).validate(flags));
}
