import { type Command, InvalidArgumentError } from "commander";
import { withClusterFlags } from "../flags/shared.ts";
import { withPluginFlag } from "../flags/target.ts";
import { accountFlag, type AccountFlag } from "../flags/values.ts";
import type { RbacFlags } from "./run.ts";

function fullAccount(text: string): AccountFlag {
  const account = accountFlag(text);
  if (!account.namespace) throw new InvalidArgumentError(`Give its namespace too, such as kube-system/${text}.`);
  return account;
}

function roleName(text: string): string {
  if (/^\w[\w.:-]*$/.test(text)) return text;
  throw new InvalidArgumentError('Use letters, digits, ".", ":" and "-".');
}

const EXAMPLES = `
Examples:
  tercet rbac -f app.yaml --service-account kube-system/deployer > role.yaml
  tercet rbac shop billing --service-account argocd/tercet | kubectl apply -f -

Changes nothing. Read the warnings before you apply the result: a manifest can ask for any right.`;

export function defineRbac(program: Command): void {
  withClusterFlags(withPluginFlag(program.command("rbac")))
    .description("Print the least roles that can compare, sync, watch and prune applications")
    .argument("[names...]", "Applications in the cluster")
    .option("-f, --file <files...>", "files of Applications and ApplicationSets, or - for standard input")
    .requiredOption("--service-account <namespace/name>", "who gets the roles", fullAccount)
    .option("--name <name>", "of the roles and bindings (default: after the account and the applications)", roleName)
    .addHelpText("after", EXAMPLES)
    .action(async (names: string[], flags: RbacFlags) => (await import("./run.ts")).rbac(names, flags));
}
