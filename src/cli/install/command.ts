import { type Command, InvalidArgumentError, Option } from "commander";
import { withClusterFlags } from "../flags/shared.ts";
import type { InstallFlags } from "./run.ts";

/** A replica beyond the number of shards would lead none. */
const MOST_REPLICAS = 64;

export function replicasFlag(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= MOST_REPLICAS) return Number(text);
  throw new InvalidArgumentError(`Write a whole number from 0 to ${MOST_REPLICAS}.`);
}

export function imageFlag(text: string): string {
  if (/^[\w[][\w.:/@[\]-]*$/.test(text)) return text;
  throw new InvalidArgumentError("Write an image's name, such as REGISTRY/tercet:TAG.");
}

const EXAMPLES = `
Examples:
  tercet install --image REGISTRY/tercet:TAG --replicas 2
  tercet install --image REGISTRY/tercet:TAG --print > tercet.yaml
  tercet install --crds-only && tercet serve

No image is published: build one from Tercet's Dockerfile, and push it to your registry.
Safe to repeat. Argo CD's own CRDs and an existing default project are left as they are.`;

export function defineInstall(program: Command): void {
  withClusterFlags(program.command("install"))
    .description("Install the CRDs and the controller in a cluster")
    .option("--image <name>", "the controller's image (default: the installed one, else tercet:VERSION)", imageFlag)
    .option("--replicas <count>", "how many share the applications (default: as installed, else 1)", replicasFlag)
    .option("--cluster-admin", 'let the controller do anything, instead of what "tercet rbac" grants it')
    .option("--plugins [file]", "add the plugin sidecars of argocd-repo-server, from the cluster or from its manifest")
    .option("--no-plugins", "remove the plugin sidecars (default: as installed)")
    .addOption(
      new Option("--crds-only", "install the CRDs, the namespace and the default project, but no controller").conflicts(
        ["image", "replicas", "clusterAdmin", "plugins"],
      ),
    )
    .option("--print", "print the manifests instead, without a cluster")
    .addHelpText("after", EXAMPLES)
    .action(async (flags: InstallFlags) => (await import("./run.ts")).install(flags));
}
