import type { Command } from "commander";
import { DEFAULT_HOME } from "../flags/shared.ts";

export type Shell = "bash" | "zsh" | "fish";

const SCRIPTS: Readonly<Record<Shell, string>> = {
  bash: `_tercet() { mapfile -t COMPREPLY < <(tercet __complete -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null); }
complete -o default -F _tercet tercet`,
  zsh: `_tercet() {
  local -a found
  found=(\${(f)"$(tercet __complete -- "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  if (( $#found )); then compadd -a found; else _files; fi
}
compdef _tercet tercet`,
  fish: `complete -c tercet -a '(tercet __complete -- (commandline -opc)[2..] (commandline -ct | string collect -a) 2>/dev/null)'`,
};

/** A shell must not hang on a cluster that is away. */
const PATIENCE_MS = 3000;

export const printScript = (shell: Shell): void => void process.stdout.write(`${SCRIPTS[shell]}\n`);

async function namesFor(command: Command): Promise<string[]> {
  const isNamed =
    command.registeredArguments[0]?.name().startsWith("name") &&
    command.options.some(({ long }) => long === "--server");
  if (!isNamed || command.name() === "create") return [];
  const { withClient } = await import("../client/client.ts");
  setTimeout(() => process.exit(0), PATIENCE_MS).unref();
  const kind = command.parent?.name() === "proj" ? "projects" : "applications";
  const { items } = await withClient({ namespace: DEFAULT_HOME }, async (client) => client[kind].list());
  return items.map(({ metadata }) => metadata.name);
}

async function candidates(program: Command, before: readonly string[], typed: string): Promise<readonly string[]> {
  const command = before.reduce(
    (parent, word) => parent.commands.find((child) => child.name() === word) ?? parent,
    program,
  );
  const help = command.createHelp();
  const option = command.options.find(({ long, short }) => before.length > 0 && [long, short].includes(before.at(-1)));
  if (option?.required) return option.argChoices ?? [];
  if (typed.startsWith("-")) return help.visibleOptions(command).flatMap(({ long }) => long ?? []);
  if (command.commands.length > 0) return help.visibleCommands(command).map((child) => child.name());
  return command.registeredArguments[0]?.argChoices ?? namesFor(command);
}

/** Prints what the last of the words may become. */
export async function complete(program: Command, words: readonly string[]): Promise<void> {
  const typed = words.at(-1) ?? "";
  const found = (await candidates(program, words.slice(0, -1), typed)).filter((word) => word.startsWith(typed));
  process.stdout.write(found.map((word) => `${word}\n`).join(""));
}
