// Writes docs/commands.md from the definitions that `--help` prints.
import { writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { Command, Help, type Option } from "commander";
import { withServerFlags } from "../src/cli/flags/server.ts";
import { withClusterFlags } from "../src/cli/flags/shared.ts";
import { withNewSpecFlags } from "../src/cli/flags/spec.ts";
import { withRevisionFlags } from "../src/cli/flags/target.ts";
import { createProgram } from "../src/cli/program.ts";

const INTRODUCTION = `<!-- Generated from src/cli/*/command.ts by "npm run generate:commands". -->
# Commands

This page lists every command with its flags. \`tercet COMMAND --help\` describes each flag, and gives examples and exit codes.
[The command line](cli.md) covers what the commands have in common. The last column names the sets of
[shared flags](#shared-flags) that a command also takes.`;

const help = new Help();
const nameOf = (command: Command): string => (command.parent ? `${nameOf(command.parent)} ` : "") + command.name();
const subcommandsOf = (command: Command) => help.visibleCommands(command).filter((each) => each.name() !== "help");
const escaped = (text: string) => text.replace(/[\\`*_<[|]/g, "\\$&");
const code = (text: string) => `\`${text.replaceAll("|", "\\|")}\``;
const row = (cells: string[]) => `| ${cells.join(" | ")} |`;
const table = (columns: string[], rows: string[][]) =>
  [row(columns), `${"|---".repeat(columns.length)}|`, ...rows.map(row)].join("\n");

/** Such as `-o/--output text,json`. */
const flagText = ({ short, long, argChoices }: Option) =>
  code([[short, long].filter(Boolean).join("/"), argChoices?.join(",")].filter(Boolean).join(" "));

/** Two commands may give one flag different meanings, so `id` has the description too. */
const flagsOf = (command: Command) =>
  command.options
    .filter(({ hidden }) => !hidden)
    .map((option) => ({ id: `${option.flags} ${help.optionDescription(option)}`, text: flagText(option) }));
type Flags = ReturnType<typeof flagsOf>;
const without = (flags: Flags, others: Flags) => flags.filter(({ id }) => !others.some((other) => other.id === id));
const listed = (flags: Flags) => flags.map(({ text }) => text).join(" ");

const clusterFlags = flagsOf(withClusterFlags(new Command()));
const SHARED = Object.entries({
  cluster: clusterFlags,
  server: without(flagsOf(withServerFlags(new Command())), clusterFlags),
  revision: flagsOf(withRevisionFlags(new Command())),
  spec: flagsOf(withNewSpecFlags(new Command())),
});

function cellsOf(command: Command) {
  const flags = flagsOf(command);
  const sets = SHARED.filter(([, shared]) => without(shared, flags).length === 0);
  const own = sets.reduce((left, [, shared]) => without(left, shared), flags);
  const choices = command.registeredArguments.flatMap(({ argChoices }) => argChoices ?? []).map(code);
  const does = escaped(command.description()) + (choices.length > 0 ? `: ${choices.join(", ")}` : "");
  return [does, listed(own), sets.map(([name]) => name).join(", ")];
}

export function commandReference() {
  const commands = subcommandsOf(createProgram());
  const rowOf = (command: Command) => {
    const usage = code(`${command.name()} ${command.usage().replace("[options]", "").trim()}`.trim());
    const cells = cellsOf(command);
    const twin = commands.find((top) => top !== command && cellsOf(top).join() === cells.join());
    return twin ? [usage, `The same as ${code(nameOf(twin))}`, "", ""] : [usage, ...cells];
  };
  const section = (title: string, members: Command[]) => [
    `## ${title}`,
    table(["Command", "Does", "Flags", "Shared flags"], members.map(rowOf)),
  ];
  const groups = commands.filter((command) => subcommandsOf(command).length > 0);
  const single = commands.filter((command) => !groups.includes(command));
  const sets = SHARED.map(([name, flags]) => [name, listed(flags)]);
  const parts = [
    INTRODUCTION,
    ...section("tercet", single),
    ...groups.flatMap((group) => section(nameOf(group), subcommandsOf(group))),
    "## Shared flags",
    table(["Set", "Flags"], sets),
  ];
  return `${parts.join("\n\n")}\n`;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) writeFileSync("docs/commands.md", commandReference());
