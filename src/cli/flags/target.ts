import type { Command } from "commander";
import { type ServerFlags, withServerFlags } from "./server.ts";
import { filled, integerFlag, repeated } from "./values.ts";

export interface PluginFlags {
  readonly plugin?: readonly string[];
}

export const withPluginFlag = (command: Command): Command =>
  command.option(
    "--plugin <file>",
    "a ConfigManagementPlugin whose commands to run here (repeatable)",
    repeated(filled),
  );

/** Which Application a command works on, and which version of its sources. */
export interface TargetFlags extends ServerFlags, PluginFlags {
  readonly file?: string;
  readonly local?: string;
  readonly revision?: string;
  readonly revisions?: readonly string[];
  readonly sourcePositions?: readonly number[];
  readonly sourceNames?: readonly string[];
}

export const withRevisionFlags = (command: Command): Command =>
  command
    .option("--revision <revision>", "a branch, tag, commit or chart version in place of targetRevision", filled)
    .option("--revisions <revision>", "the same for one of several sources (repeatable)", repeated(filled))
    .option("--source-positions <n>", "the source of each --revisions, counted from 1", repeated(integerFlag))
    .option("--source-names <name>", "the source of each --revisions, by name", repeated(filled))
    .option("--local <dir>", "read a working tree in place of the Git repository", filled);

export const withTargetFlags = (command: Command, names = "[name]"): Command =>
  withServerFlags(
    withRevisionFlags(
      withPluginFlag(command)
        .argument(names, "an Application in the cluster, in place of -f")
        .option("-f, --file <file>", "an Application manifest, or - for standard input"),
    ),
  );

export interface SelectionFlags extends ServerFlags {
  readonly selector?: string;
  readonly project?: readonly string[];
}

/** `projectShort` is `-p, ` where that letter is free. */
export const withSelectionFlags = (command: Command, projectShort = ""): Command =>
  command
    .option("-l, --selector <labels>", "the applications with these labels, such as team=shop", filled)
    .option(`${projectShort}--project <name>`, "the applications of this project (repeatable)", repeated(filled));
