import { Argument, type Command } from "commander";
import type { Shell } from "./run.ts";

export function defineCompletion(program: Command): void {
  program
    .command("completion")
    .addArgument(new Argument("<shell>").choices(["bash", "zsh", "fish"]))
    .description("Print the script that completes commands, flags and application names")
    .addHelpText(
      "after",
      "\nExamples:\n  source <(tercet completion bash)\n  tercet completion fish | source\n\nOnly the script for bash is tested.",
    )
    .action(async (shell: Shell) => (await import("./run.ts")).printScript(shell));
  program
    .command("__complete", { hidden: true })
    .argument("[words...]")
    .action(async (words: string[]) => (await import("./run.ts")).complete(program, words));
}
