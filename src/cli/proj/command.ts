import type { Command } from "commander";
import { withServerFlags } from "../flags/server.ts";
import { outputFlag } from "../flags/shared.ts";
import { filled, repeated } from "../flags/values.ts";
import type { ProjectFlags } from "./run.ts";

const load = (): Promise<typeof import("./run.ts")> => import("./run.ts");

const withProjectFlags = (command: Command): Command =>
  withServerFlags(command)
    .option("--description <text>", "what the project is for")
    .option("-s, --src <url>", "a permitted repository, as a glob (repeatable)", repeated(filled))
    .option("-d, --dest <cluster,namespace>", "a permitted destination, as globs (repeatable)", repeated(filled))
    .option("--allow-cluster-resource <group/kind>", "a permitted cluster-scoped kind (repeatable)", repeated(filled))
    .option("--deny-cluster-resource <group/kind>", "a forbidden one (repeatable)", repeated(filled))
    .option(
      "--allow-namespaced-resource <group/kind>",
      "permit only these namespaced kinds (repeatable)",
      repeated(filled),
    )
    .option("--deny-namespaced-resource <group/kind>", "a forbidden one (repeatable)", repeated(filled))
    .option("--source-namespaces <name>", "a namespace whose Applications may use it (repeatable)", repeated(filled));

export function defineProj(program: Command): void {
  const proj = program.command("proj").description("Manage the projects that limit what applications may deploy");
  withProjectFlags(proj.command("create").argument("[name]"))
    .description("Create a project")
    .option("-f, --file <file>", "an AppProject manifest, or - for standard input")
    .option("--upsert", "replace an existing project that differs")
    .addHelpText(
      "after",
      "\nExample:\n  tercet proj create shop -s 'https://git.example.com/shop/*' -d in-cluster,shop",
    )
    .action(async (name: string | undefined, flags: ProjectFlags) => (await load()).create(name, flags));
  withProjectFlags(proj.command("set").argument("<name>"))
    .description("Replace the lists that the flags name")
    .action(async (name: string, flags: ProjectFlags) => (await load()).set(name, flags));
  withServerFlags(proj.command("list"))
    .description("List projects")
    .addOption(outputFlag("wide", "name", "json", "yaml"))
    .action(async (flags: ProjectFlags) => (await load()).list(flags));
  withServerFlags(proj.command("get").argument("<name>"))
    .description("Show a project")
    .addOption(outputFlag("wide", "json", "yaml"))
    .action(async (name: string, flags: ProjectFlags) => (await load()).get(name, flags));
  withServerFlags(proj.command("delete").argument("<name>"))
    .description("Delete a project that no application uses")
    .action(async (name: string, flags: ProjectFlags) => (await load()).remove(name, flags));
  for (const verb of ["add", "remove"] as const) {
    const does = verb === "add" ? "Permit" : "No longer permit";
    withServerFlags(proj.command(`${verb}-source`).argument("<name>").argument("<url>"))
      .description(`${does} a repository`)
      .action(async (name: string, url: string, flags: ProjectFlags) =>
        (await load()).changeSource(verb, name, url, flags),
      );
    withServerFlags(proj.command(`${verb}-destination <name>`))
      .argument("<cluster>", "an address or a name")
      .argument("<namespace>")
      .description(`${does} a destination`)
      .action(async (name: string, cluster: string, namespace: string, flags: ProjectFlags) =>
        (await load()).changeDestination(verb, name, `${cluster},${namespace}`, flags),
      );
  }
}
