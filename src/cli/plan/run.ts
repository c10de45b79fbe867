import { basename, dirname, posix } from "node:path";
import { pathToFileURL } from "node:url";
import { Cluster } from "../../cluster/index.ts";
import { type MergePlan, TercetError } from "../../model/index.ts";
import { groupBy, planMarkdown, planText } from "../../views/index.ts";
import { planMerge } from "../../explain/index.ts";
import { type ProposalOptions, parseGitUrl, readCheckout } from "../../source/index.ts";
import { manifestsInFiles } from "../application-file.ts";
import { withClusterAlone } from "../connect.ts";
import type { ClusterFlags } from "../flags/shared.ts";
import type { PluginFlags } from "../flags/target.ts";
import { printedAsData } from "../output/data.ts";
import { styleFor } from "../output/terminal.ts";

export interface PlanFlags extends ClusterFlags, PluginFlags {
  readonly revision?: string;
  readonly local?: string;
  readonly base?: string;
  readonly repo?: string;
  readonly file?: readonly string[];
  readonly exclude?: readonly string[];
  readonly offline?: boolean;
  readonly exitCode?: boolean;
  readonly output: "text" | "json" | "markdown";
}

async function proposalOf({ revision, local, repo, base = "HEAD" }: PlanFlags): Promise<ProposalOptions> {
  if ((revision === undefined) === (local === undefined)) {
    throw new TercetError("Say what to merge: give either --revision BRANCH or --local DIR.");
  }
  if (revision === "HEAD") {
    throw new TercetError("To the server, HEAD is the default branch. For this checkout, write: --local .");
  }
  const checkout = await readCheckout(local ?? ".");
  if (local !== undefined && !checkout)
    throw new TercetError(`${local} is not in a Git checkout. Give --local a clone's folder.`);
  const repository = repo ?? checkout?.remote ?? (checkout && pathToFileURL(checkout.root).href);
  if (!repository) throw new TercetError("This folder is not in a Git checkout. Name the repository with --repo URL.");
  parseGitUrl(repository);
  return { repository, base, head: revision === undefined ? { local: checkout?.root ?? "" } : { revision } };
}

/** The paths, from the checkout's root, of those files that lie in one. */
async function pathsInCheckout(files: readonly string[]): Promise<string[]> {
  const paths: string[] = [];
  for (const [folder, here] of groupBy(files, (file) => dirname(file))) {
    const checkout = await readCheckout(folder);
    if (checkout) paths.push(...here.map((file) => posix.join(checkout.path, basename(file))));
  }
  return paths;
}

export async function plan(flags: PlanFlags): Promise<void> {
  const { file, namespace, exclude, output } = flags;
  if (flags.offline && !file) {
    throw new TercetError("--offline has no cluster to list Applications in. Name their files, or a root's, with -f.");
  }
  const proposal = await proposalOf(flags);
  const { applications: roots, sets: rootSets } = file ? await manifestsInFiles(file) : {};
  const rootFiles = flags.offline ? await pathsInCheckout(file ?? []) : undefined;
  const planOn = (cluster?: Cluster): Promise<MergePlan> =>
    planMerge({ ...proposal, cluster, namespace, roots, rootSets, rootFiles, exclude, pluginFiles: flags.plugin });
  const result = await (flags.offline ? planOn() : withClusterAlone(flags, planOn));
  if (!printedAsData(result, output)) {
    process.stdout.write(output === "markdown" ? planMarkdown(result) : planText(result, styleFor(process.stdout)));
  }
  const changes = flags.exitCode === false ? 0 : 1;
  process.exitCode = { unchanged: 0, changes, incomplete: 2, fails: 3 }[result.verdict];
}
