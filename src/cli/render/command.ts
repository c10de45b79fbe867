import type { Command } from "commander";
import { outputFlag } from "../flags/shared.ts";
import { withTargetFlags } from "../flags/target.ts";
import type { RenderFlags } from "./run.ts";

const EXAMPLES = `
Examples:
  tercet render -f app.yaml
  tercet render -f app.yaml --local . -o json

With -f it needs no cluster. Secret values are masked. Exits with 0, or with 2 on an error.`;

export function defineRender(program: Command): void {
  withTargetFlags(program.command("render"))
    .description("Print the objects that an Application's sources ask for")
    .addOption(outputFlag("yaml", "json"))
    .addHelpText("after", EXAMPLES)
    .action(async (name: string | undefined, flags: RenderFlags) => (await import("./run.ts")).render(name, flags));
}
