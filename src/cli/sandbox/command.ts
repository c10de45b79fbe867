import { Argument, type Command, InvalidArgumentError } from "commander";
import { isProgramName, PROGRAM_NAMES, type ProgramName } from "../../platform/index.ts";

function programList(text: string): ProgramName[] {
  const names = text.split(",").map((name) => name.trim());
  if (names.every(isProgramName)) return names;
  throw new InvalidArgumentError(`Choose from ${PROGRAM_NAMES.join(", ")}.`);
}

export function defineSandbox(program: Command): void {
  const sandbox = program
    .command("sandbox")
    .description("Run a local Kubernetes control plane with a simulated node")
    .addHelpText("after", '\nExamples:\n  eval "$(tercet sandbox up)"\n  tercet sandbox install helm kustomize');
  sandbox
    .command("up")
    .description("Start it in the background, and print the line that points KUBECONFIG at it")
    .option("--with <programs>", "also install these, such as helm,kustomize,kubectl", programList)
    .action(async (flags: { with?: ProgramName[] }) => (await import("./run.ts")).up(flags.with ?? []));
  sandbox
    .command("down")
    .description("Stop it and delete its data")
    .action(async () => (await import("./run.ts")).down());
  sandbox
    .command("status")
    .description("Say whether it runs")
    .action(async () => (await import("./run.ts")).status());
  sandbox
    .command("install")
    .description("Install programs into Tercet's cache, unless they are on PATH")
    .addArgument(new Argument("<programs...>").choices(PROGRAM_NAMES))
    .action(async (names: ProgramName[]) => (await import("./run.ts")).install(names));
}
