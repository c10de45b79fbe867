import type { Command } from "commander";
import { choiceFlag } from "./shared.ts";
import { withSwitch } from "./switches.ts";
import { filled, integerFlag, type Pair, pairFlag, repeated } from "./values.ts";

const SYNC_POLICIES = ["automated", "automatic", "auto", "manual", "none"] as const;

/** The flags of `init`, `app create` and `app set` that describe the spec. */
export interface SpecFlags {
  readonly repo?: string;
  readonly path?: string;
  readonly helmChart?: string;
  readonly revision?: string;
  readonly destServer?: string;
  readonly destName?: string;
  readonly destNamespace?: string;
  readonly project?: string;
  readonly syncPolicy?: (typeof SYNC_POLICIES)[number];
  readonly autoPrune?: boolean;
  readonly selfHeal?: boolean;
  readonly allowEmpty?: boolean;
  readonly syncOption?: readonly string[];
  readonly syncRetryLimit?: number;
  readonly revisionHistoryLimit?: number;
  readonly directoryRecurse?: boolean;
  readonly directoryInclude?: string;
  readonly directoryExclude?: string;
  readonly parameter?: readonly Pair[];
  readonly helmSet?: readonly Pair[];
  readonly helmSetString?: readonly Pair[];
  readonly values?: readonly string[];
  readonly releaseName?: string;
  readonly kustomizeImage?: readonly string[];
  readonly sourcePosition?: number;
}

/** The flags that describe one source, the destination and the policy. */
export function withNewSpecFlags(command: Command): Command {
  command
    .option("--repo <url>", "the Git repository, or the chart repository", filled)
    .option("--path <dir>", "the directory in the repository", filled)
    .option("--helm-chart <name>", "the chart, in place of --path", filled)
    .option("--revision <revision>", "the branch, tag, commit or chart version to follow", filled)
    .option("--dest-server <url>", "the destination cluster's address", filled)
    .option("--dest-name <name>", "the destination cluster's name", filled)
    .option("--dest-namespace <name>", "the namespace of objects that name none", filled)
    .option("--project <name>", "the project", filled)
    .addOption(choiceFlag("--sync-policy <policy>", "automated or manual", SYNC_POLICIES))
    .option("--sync-option <option>", "add a sync option, or with a leading ! remove it (repeatable)", repeated(filled))
    .option("--sync-retry-limit <n>", "how often a failed sync is retried", integerFlag)
    .option("--revision-history-limit <n>", "how many syncs the history keeps", integerFlag)
    .option("--directory-include <glob>", "read only these files")
    .option("--directory-exclude <glob>", "leave these files out")
    .option("-p, --parameter <name=value>", "the same as --helm-set", repeated(pairFlag))
    .option("--helm-set <name=value>", "a Helm value (repeatable)", repeated(pairFlag))
    .option("--helm-set-string <name=value>", "a Helm value that stays a string (repeatable)", repeated(pairFlag))
    .option("--values <file>", "a Helm values file; together they replace the list (repeatable)", repeated(filled))
    .option("--release-name <name>", "the Helm release's name", filled)
    .option("--kustomize-image <image>", "an image override, such as web=web:2 (repeatable)", repeated(filled));
  withSwitch(command, "directory-recurse", "read subdirectories too");
  withSwitch(command, "auto-prune", "let automated sync delete what has left Git");
  withSwitch(command, "self-heal", "let automated sync revert drift");
  return withSwitch(command, "allow-empty", "let automated sync prune everything");
}

/** With those for an Application that is stored in the cluster. */
export function withSpecFlags(command: Command): Command {
  withNewSpecFlags(command);
  command.option("--source-position <n>", "which of several sources these flags change, counted from 1", integerFlag);
  return withSwitch(command, "validate", "render the sources before storing (default; --validate=false skips it)");
}
