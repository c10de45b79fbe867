import type { Command } from "commander";
import { type OutputFlags, type ServerFlags, withServerFlags } from "../flags/server.ts";
import { outputFlag } from "../flags/shared.ts";
import { filled, repeated } from "../flags/values.ts";
import type { GenerateFlags } from "./generate.ts";
import type { CreateFlags, DeleteFlags, ListFlags } from "./run.ts";

const running = (): Promise<typeof import("./run.ts")> => import("./run.ts");

const GENERATE_EXAMPLES = `
Examples:
  tercet appset generate -f set.yaml
  tercet appset generate -f set.yaml --local . -o yaml
  tercet appset generate fleet

With -f, list and Git generators need no cluster. It changes nothing. Exits with 0, with 1 if an
Application could not be written, or with 2 on an error.`;

export function defineAppset(program: Command): void {
  const appset = program.command("appset").description("List, try, create and delete ApplicationSets");
  withServerFlags(appset.command("list"))
    .description("List sets, each with its state in one line")
    .option("-l, --selector <labels>", "the sets with these labels, such as team=shop", filled)
    .option("-p, --project <name>", "the sets of this project (repeatable)", repeated(filled))
    .addOption(outputFlag("wide", "name", "json", "yaml"))
    .action(async (flags: ListFlags) => (await running()).list(flags));
  withServerFlags(appset.command("get").argument("<name>"))
    .description("Show a set, its Applications, and where each comes from")
    .addOption(outputFlag("wide", "json", "yaml"))
    .action(async (name: string, flags: OutputFlags) => (await running()).get(name, flags));
  withServerFlags(appset.command("generate").argument("[name]", "a set in the cluster, in place of -f"))
    .description("Print the Applications that a set would generate")
    .option("-f, --file <files...>", "manifests of sets, or - for standard input")
    .option("--local <dir>", "read a working tree in place of the Git generators' repository", filled)
    .addOption(outputFlag("wide", "name", "json", "yaml"))
    .addHelpText("after", GENERATE_EXAMPLES)
    .action(async (name: string | undefined, flags: GenerateFlags) =>
      (await import("./generate.ts")).generate(name, flags),
    );
  withServerFlags(appset.command("create").argument("[files...]", "the same as -f"))
    .description("Create the sets of a file")
    .option("-f, --file <files...>", "manifests of sets, or - for standard input")
    .option("--upsert", "replace the spec of a set that exists")
    .option("--dry-run", "only check it, and name the Applications that it would generate")
    .action(async (files: string[], flags: CreateFlags) => (await running()).create(files, flags));
  withServerFlags(appset.command("delete").argument("<names...>"))
    .description("Say what would go with a set, and then delete it")
    .option("-y, --yes", "do not ask")
    .action(async (names: string[], flags: DeleteFlags) => (await running()).remove(names, flags));
  withServerFlags(appset.command("confirm").argument("<name>"))
    .description("Approve the deletion of Applications that a set waits for")
    .action(async (name: string, flags: ServerFlags) => (await running()).confirm(name, flags));
}
