import { type Command, Option } from "commander";

const SWITCHES = [
  "exit-code",
  "cascade",
  "validate",
  "auto-prune",
  "self-heal",
  "allow-empty",
  "directory-recurse",
  "prune",
];

/** argocd's users write `--cascade=false`. Commander knows that as `--no-cascade`. */
export const withGoStyleSwitches = (words: readonly string[]): string[] =>
  words.map((word) => {
    const [, name = "", value] = /^--([a-z-]+)=(true|false)$/.exec(word) ?? [];
    return SWITCHES.includes(name) ? `--${value === "true" ? "" : "no-"}${name}` : word;
  });

/** A switch that also has a `--no-` form, and is undefined unless given. */
export const withSwitch = (command: Command, name: string, description: string): Command =>
  command.option(`--${name}`, description).addOption(new Option(`--no-${name}`).hideHelp());
