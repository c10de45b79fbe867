import type { Command } from "commander";
import { defineDiff } from "../diff/command.ts";
import { type ServerFlags, withServerFlags } from "../flags/server.ts";
import { choiceFlag, outputFlag } from "../flags/shared.ts";
import { withSpecFlags } from "../flags/spec.ts";
import { withSwitch } from "../flags/switches.ts";
import { type SelectionFlags, withRevisionFlags, withSelectionFlags } from "../flags/target.ts";
import { durationFlag, filled, integerFlag, pairFlag, repeated } from "../flags/values.ts";
import { defineHistory, defineRollback, defineTerminate } from "../history/command.ts";
import type { RenderFlags } from "../render/run.ts";
import { defineSync } from "../sync/command.ts";
import { defineUndo } from "../undo/command.ts";
import type { DeleteFlags } from "./delete.ts";
import type { EditFlags } from "./edit.ts";
import type { FreezeFlags } from "./freeze.ts";
import type { GetFlags, ListFlags, LogsFlags, WhyFlags } from "./read.ts";
import type { WaitFlags } from "./waiting.ts";

const reading = (): Promise<typeof import("./read.ts")> => import("./read.ts");
const editing = (): Promise<typeof import("./edit.ts")> => import("./edit.ts");

const FORCE = "do it even if a parent or a set will undo it";

const CREATE_EXAMPLES = `
Examples:
  tercet app create shop --repo URL --path deploy --dest-name in-cluster --dest-namespace shop
  tercet app create -f app.yaml --upsert`;

const SET_EXAMPLES = `
Examples:
  tercet app set shop --sync-policy automated --self-heal
  tercet app set shop --helm-set image.tag=2`;

function defineReading(app: Command): void {
  withServerFlags(withSelectionFlags(app.command("list"), "-p, "))
    .description("List applications")
    .option("-r, --repo <url>", "only those of this repository")
    .option("-c, --cluster <name>", "only those of this cluster, by name or address")
    .addOption(outputFlag("wide", "name", "json", "yaml"))
    .action(async (flags: ListFlags) => (await reading()).list(flags));
  withServerFlags(app.command("get").argument("<name>"))
    .description("Show an application and its objects")
    .option("--refresh", "have the controller compare first")
    .option("--hard-refresh", "have it render anew too")
    .option("--show-operation", "show the last sync")
    .option("--show-params", "show Helm parameters and Kustomize images")
    .addOption(outputFlag("wide", "tree", "json", "yaml"))
    .addHelpText("after", "\nExamples:\n  tercet app get shop -o tree")
    .action(async (name: string, flags: GetFlags) => (await reading()).get(name, flags));
  withServerFlags(withRevisionFlags(app.command("manifests").argument("<name>")))
    .description("Print an application's objects, with Secret values masked")
    .addOption(choiceFlag("--source <source>", "as Git has them, or the cluster", ["git", "live"], "git"))
    .addOption(outputFlag("yaml", "json"))
    .action(async (name: string, flags: RenderFlags) => (await import("../render/run.ts")).render(name, flags));
  withServerFlags(app.command("logs").argument("<name>"))
    .description("Print the logs of an application's pods")
    .option("-f, --follow", "go on as lines are written")
    .option("--tail <n>", "only the last lines of each pod", integerFlag)
    .option("--since-seconds <n>", "only lines this recent", integerFlag)
    .option("-c, --container <name>", "the container")
    .option("--group <group>", "only the pods below objects of this API group")
    .option("--kind <kind>", "only the pods below objects of this kind")
    .option("--name <name>", "only the pods below objects of this name")
    .option("--resource-namespace <name>", "only the pods in this namespace")
    .option("--filter <text>", "only lines with this text, or after ! without it")
    .option("-p, --previous", "of the container before its last restart")
    .action(async (name: string, flags: LogsFlags) => (await reading()).logs(name, flags));
}

function defineEditing(app: Command): void {
  withServerFlags(withSpecFlags(app.command("create").argument("[name]")))
    .description("Create an application from flags or a file")
    .option("-f, --file <file>", "an Application manifest, or - for standard input; flags override it")
    .option("--upsert", "replace an existing application that differs")
    .option("--force", FORCE)
    .option("-l, --label <name=value>", "a label (repeatable)", repeated(pairFlag))
    .option("--annotations <name=value>", "an annotation (repeatable)", repeated(pairFlag))
    .option("--set-finalizer", "delete its objects also when the Application is deleted with kubectl")
    .addHelpText("after", CREATE_EXAMPLES)
    .action(async (name: string | undefined, flags: EditFlags) => (await editing()).create(name, flags));
  withServerFlags(withSpecFlags(app.command("set").argument("<name>")))
    .description("Change an application's spec")
    .option("--force", FORCE)
    .addHelpText("after", SET_EXAMPLES)
    .action(async (name: string, flags: EditFlags) => (await editing()).set(name, flags));
  const remove = withSelectionFlags(app.command("delete").argument("[names...]"));
  withServerFlags(withSwitch(remove, "cascade", "delete its objects too (default; --cascade=false leaves them)"))
    .description("Delete applications, after saying what will go")
    .addOption(
      choiceFlag(
        "-p, --propagation-policy <policy>",
        "how objects are deleted",
        ["foreground", "background"],
        "foreground",
      ),
    )
    .option("-y, --yes", "do not ask")
    .option("--force", FORCE)
    .option("--wait", "wait until they are gone")
    .action(async (names: string[], flags: DeleteFlags) => (await import("./delete.ts")).remove(names, flags));
  withServerFlags(app.command("confirm-deletion").argument("<name>"))
    .description("Confirm the prunes or the deletion that an application waits with")
    .addHelpText("after", '\n"tercet why NAME" names the objects. Exits with 2 if nothing waits.')
    .action(async (name: string, flags: ServerFlags) => (await import("./delete.ts")).confirmDeletion(name, flags));
}

const FREEZE_EXAMPLES = `
Examples:
  tercet app freeze shop --reason "incident 12" --for 2h
  tercet app freeze --project payments --reason "year end"

It is still compared, and a sync or a rollback that someone asks for still works.`;

function defineFreezing(app: Command): void {
  withServerFlags(withSelectionFlags(app.command("freeze").argument("[names...]")))
    .description("Keep automation, parents and sets from syncing, healing or deleting applications")
    .requiredOption("--reason <text>", "why, for everyone who looks at them")
    .option("--for <duration>", "end it by itself after this long, such as 2h")
    .addHelpText("after", FREEZE_EXAMPLES)
    .action(async (names: string[], flags: FreezeFlags) => (await import("./freeze.ts")).freeze(names, flags));
  withServerFlags(withSelectionFlags(app.command("unfreeze").argument("[names...]")))
    .description("End a freeze")
    .action(async (names: string[], flags: SelectionFlags) => (await import("./freeze.ts")).unfreeze(names, flags));
}

const WAIT_HELP = `
With no condition it waits for --sync, --health and --operation.
Exits with 0 once they hold, 1 on a timeout, a failed sync, a turn to Degraded, a pause or a freeze with no end,
and 2 on an error.`;

function defineWait(app: Command): void {
  withServerFlags(withSelectionFlags(app.command("wait").argument("[names...]")))
    .description("Wait until applications are Synced and Healthy")
    .option("--sync", "until Synced")
    .option("--health", "until Healthy")
    .option("--suspended", "until Suspended; with --health, until either")
    .option("--degraded", "until Degraded; with --health, until either")
    .option("--operation", "until no sync is under way")
    .option("--delete", "until deleted")
    .option("--resource <object>", "look only at GROUP:KIND:[NAMESPACE/]NAME (repeatable)", repeated(filled))
    .option("--timeout <duration>", "give up after this long, such as 300 or 5m", durationFlag)
    .addHelpText("after", WAIT_HELP)
    .action(async (names: string[], flags: WaitFlags) => (await import("./wait.ts")).wait(names, flags));
}

export function defineApp(program: Command): void {
  const app = program.command("app").description("Create, inspect, sync and delete applications, with argocd's flags");
  defineReading(app);
  defineEditing(app);
  defineFreezing(app);
  defineDiff(app);
  defineSync(app);
  defineWait(app);
  defineHistory(app);
  defineRollback(app);
  defineUndo(app);
  defineTerminate(app, "terminate-op");
}

export function defineWhy(program: Command): void {
  withServerFlags(program.command("why").argument("<name>", "an Application or an ApplicationSet in the cluster"))
    .description("Say why an application is not Synced and Healthy, and what to do next")
    .option("--appset", "the ApplicationSet, where an Application has the same name")
    .addOption(outputFlag("text", "json", "yaml"))
    .addHelpText("after", "\nExits with 0 if all is well, 1 if not, and 2 on an error.")
    .action(async (name: string, flags: WhyFlags) => (await reading()).why(name, flags));
}
