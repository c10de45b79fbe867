import { type Command, InvalidArgumentError } from "commander";
import type { ObjectKey } from "../../model/index.ts";
import { choiceFlag, outputFlag } from "../flags/shared.ts";
import { withSwitch } from "../flags/switches.ts";
import { withSelectionFlags, withTargetFlags } from "../flags/target.ts";
import { durationFlag, integerFlag, repeated } from "../flags/values.ts";
import type { SyncFlags } from "./operation.ts";

const EXAMPLES = `
Examples:
  tercet sync -f app.yaml --dry-run      Print the plan, checked by the server
  tercet sync -f app.yaml --prune --wait
  tercet sync -f app.yaml --resource apps:Deployment:web --resource :Service:shop/web
  tercet sync shop                       Ask the controller, and follow its progress

With -f the sync runs here, with your credentials, and Ctrl-C terminates it.
Exits with 0 if it succeeded, 1 if it failed, and 2 if it could not start.`;

export function resourceFlag(text: string): ObjectKey {
  const [, group = "", kind, namespace = "", name] = /^([^:/]*):([^:/]+):(?:([^:/]+)\/)?([^/]+)$/.exec(text) ?? [];
  if (kind && name) return { group, kind, namespace, name };
  throw new InvalidArgumentError("Write GROUP:KIND:[NAMESPACE/]NAME, such as apps:Deployment:web or :Service:web.");
}

export function defineSync(program: Command): void {
  const command = withSelectionFlags(withTargetFlags(program.command("sync"), "[names...]"));
  withSwitch(command, "prune", "delete the objects that have left Git")
    .description("Make the cluster equal to Git, once")
    .option("--allow-empty", "let --prune delete everything, when Git renders no objects")
    .option("--confirm", "approve pruning that needs confirmation: Prune=confirm and the prune limit")
    .option("--dry-run", "print the plan and have the server check it, but change nothing")
    .option("--wait", "also wait until the last wave is Healthy")
    .option("--timeout <duration>", "terminate the sync after this long, such as 5m", durationFlag)
    .option("--resource <object>", "sync only GROUP:KIND:[NAMESPACE/]NAME (repeatable)", repeated(resourceFlag))
    .option("--force", "delete and create again an object that cannot be changed")
    .option("--replace", "replace objects whole, as with Replace=true")
    .option("--regenerate", "renew the passwords, certificates and other values that a chart makes up")
    .option("--server-side", "apply server-side, as with ServerSideApply=true")
    .addOption(choiceFlag("--strategy <name>", "apply runs no hooks (default: hook)", ["apply", "hook"]))
    .option("--retry-limit <n>", "retry this many times; -1 for no limit (default: syncPolicy.retry)", integerFlag)
    .option("--apply-out-of-sync-only", "do not wait for objects that are in sync, as with ApplyOutOfSyncOnly=true")
    .option("--async", "ask the controller, and do not follow the sync")
    .addOption(outputFlag("text", "json"))
    .addHelpText("after", EXAMPLES)
    .action(async (names: string[], flags: SyncFlags) => (await import("./run.ts")).sync(names, flags));
}
