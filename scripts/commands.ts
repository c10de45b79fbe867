// Writes docs/commands.md from the definitions that `--help` prints.
import { writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { Command, Help } from "commander";
import { withServerFlags } from "../src/cli/flags/server.ts";
import { withClusterFlags } from "../src/cli/flags/shared.ts";
import { withNewSpecFlags } from "../src/cli/flags/spec.ts";
import { withRevisionFlags } from "../src/cli/flags/target.ts";
import { createProgram } from "../src/cli/program.ts";

const INTRODUCTION = `<!-- Generated from src/cli/*/command.ts by "npm run generate:commands". -->
# Commands

This is what \`tercet COMMAND --help\` prints. [The command line](cli.md) covers what the commands share: the choice of
cluster or server, exit codes and JSON.`;

const help = new Help();
const anchorOf = (title: string) => `#${title.toLowerCase().replaceAll(" ", "-")}`;
const nameOf = (command: Command): string => (command.parent ? `${nameOf(command.parent)} ` : "") + command.name();
const subcommandsOf = (command: Command) => help.visibleCommands(command).filter((each) => each.name() !== "help");
const escaped = (text: string) => text.replace(/[\\`*_<[|]/g, "\\$&");
const row = (term: string, meaning: string) => `| \`${term.replaceAll("|", "\\|")}\` | ${escaped(meaning)} |`;
const table = (columns: string, rows: string[]) =>
  rows.length ? [`| ${columns} |`, "|---|---|", ...rows].join("\n") : "";

const flagRows = (command: Command) =>
  command.options.filter(({ hidden }) => !hidden).map((option) => row(option.flags, help.optionDescription(option)));

const clusterRows = flagRows(withClusterFlags(new Command()));
/** A command that takes a whole set links to it. */
const SHARED = Object.entries({
  "Cluster flags": clusterRows,
  "Server flags": flagRows(withServerFlags(new Command())).filter((each) => !clusterRows.includes(each)),
  "Revision flags": flagRows(withRevisionFlags(new Command())),
  "Spec flags": flagRows(withNewSpecFlags(new Command())),
});

/** The examples and notes that follow the flags. */
function notesOf(command: Command) {
  let text = "";
  command.configureOutput({ writeOut: (part) => (text += part), getOutHasColors: () => false }).outputHelp();
  const paragraphs = text
    .replace(command.helpInformation(), "")
    .trim()
    .split(/\n{2,}/);
  return paragraphs.map((paragraph) =>
    /^Examples?:\n/.test(paragraph)
      ? `\`\`\`text\n${paragraph.replace(/^.*\n/, "").replace(/^ {2}/gm, "")}\n\`\`\``
      : escaped(paragraph),
  );
}

function bodyOf(command: Command) {
  const flags = flagRows(command);
  const sets = SHARED.filter(([, rows]) => rows.every((each) => flags.includes(each)));
  const own = flags.filter((each) => !sets.some(([, rows]) => rows.includes(each)));
  const described = command.registeredArguments.filter((argument) => help.argumentDescription(argument));
  const links = sets.map(([title]) => `[${title.toLowerCase()}](${anchorOf(title)})`);
  return [
    table("Argument or flag | Meaning", [...described.map((a) => row(a.name(), help.argumentDescription(a))), ...own]),
    links.length > 0 ? `It takes the ${new Intl.ListFormat("en-GB").format(links)}.` : "",
    ...notesOf(command),
  ];
}

const indexOf = (command: Command) =>
  table(
    "Command | Does",
    subcommandsOf(command).map(
      (each) => `| [\`${each.name()}\`](${anchorOf(nameOf(each))}) | ${escaped(each.description())} |`,
    ),
  );

const areTwins = (a: Command, b: Command) =>
  a !== b && a.description() === b.description() && bodyOf(a).join() === bodyOf(b).join();

export function commandReference() {
  const program = createProgram();
  const sectionsOf = (command: Command, heading: string): string[] => {
    const twin = program.commands.find((top) => areTwins(top, command));
    if (twin) return [`${heading} ${nameOf(command)}`, `The same as [\`${nameOf(twin)}\`](${anchorOf(nameOf(twin))}).`];
    return [
      `${heading} ${nameOf(command)}`,
      `\`${help.commandUsage(command)}\``,
      `${escaped(command.description())}.`,
      indexOf(command),
      ...bodyOf(command),
      ...subcommandsOf(command).flatMap((each) => sectionsOf(each, `${heading}#`)),
    ];
  };
  const parts = [
    INTRODUCTION,
    indexOf(program),
    ...subcommandsOf(program).flatMap((command) => sectionsOf(command, "##")),
    ...SHARED.flatMap(([title, rows]) => [`## ${title}`, table("Flag | Meaning", rows)]),
  ];
  return `${parts.filter(Boolean).join("\n\n")}\n`;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) writeFileSync("docs/commands.md", commandReference());
