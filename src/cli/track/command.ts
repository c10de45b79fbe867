import type { Command } from "commander";
import { outputFlag, withClusterFlags } from "../flags/shared.ts";
import { withPluginFlag } from "../flags/target.ts";
import { filled } from "../flags/values.ts";
import type { TrackFlags } from "./run.ts";

const EXAMPLES = `
Examples:
  tercet track shop deployment/web                    Print the tracking id
  tercet track -f app.yaml configmap/old --attach     Adopt the object
  tercet track shop certificate.cert-manager.io/tls --object-namespace edge

An adopted object that is not in Git is deleted by the next sync that prunes.
Without --attach it changes nothing. Exits with 0, or with 2 if it refuses or fails.`;

export function defineTrack(program: Command): void {
  withClusterFlags(withPluginFlag(program.command("track")))
    .description("Print or attach the tracking id that makes an existing object an application's own")
    .usage("[options] (<name> | -f <file>) <kind/name...>")
    .argument("<names...>", "an Application in the cluster, unless -f gives it; then the objects, each as KIND/NAME")
    .option("-f, --file <file>", "an Application manifest, or - for standard input")
    .option("-N, --app-namespace <name>", "the Application's namespace, if it is not the home namespace")
    .option("--object-namespace <name>", "the objects' namespace (default: the destination's)", filled)
    .option("--attach", "write the mark onto the objects")
    .option("--take-over", "attach it even to an object of another application")
    .option("--allow-prune", "attach it even where automated sync would then delete the object")
    .addOption(outputFlag("text", "json"))
    .addHelpText("after", EXAMPLES)
    .action(async (names: string[], flags: TrackFlags) => (await import("./run.ts")).track(names, flags));
}
