import { type Cluster, NoClusterError } from "../../cluster/index.ts";
import { homeFrom, readHome } from "../../home/index.ts";
import { TercetError } from "../../model/index.ts";
import { deriveRole } from "../../setup/index.ts";
import { generateSet, withOwnSources } from "../../service/index.ts";
import { manifestsInFiles } from "../application-file.ts";
import { applicationsNamed, withCluster } from "../connect.ts";
import type { ClusterFlags } from "../flags/shared.ts";
import type { PluginFlags } from "../flags/target.ts";
import { warn } from "../output/terminal.ts";
import type { AccountFlag } from "../flags/values.ts";

export interface RbacFlags extends ClusterFlags, PluginFlags {
  readonly file?: readonly string[];
  readonly serviceAccount: Required<AccountFlag>;
  readonly name?: string;
}

export async function rbac(names: string[], flags: RbacFlags): Promise<void> {
  const { applications: given, sets } = await manifestsInFiles(flags.file);
  if (given.length + sets.length + names.length === 0) {
    throw new TercetError("Say which Applications: give their manifests with -f FILE, or their names in the cluster.");
  }
  const derive = async (local?: Cluster): Promise<void> => {
    const home = local ? await readHome(local, flags.namespace) : homeFrom(flags.namespace, [], []);
    const applications = [...given, ...(local ? await applicationsNamed(local, names, flags) : [])];
    const options = { account: flags.serviceAccount, name: flags.name };
    const { yaml, warnings } = await withOwnSources(async (sources) => {
      for (const set of sets) {
        const { applications: generated } = await generateSet(set, { local, home, sources });
        if (generated.length === 0)
          throw new TercetError(
            `The ApplicationSet ${set.metadata.name} generates no Application, so what it needs is not known.`,
          );
        applications.push(...generated.map(({ application }) => application));
        warn(
          `The role covers what the ApplicationSet ${set.metadata.name} generates now. Derive it again when that changes.`,
        );
      }
      return deriveRole({ local, home, sources }, applications, options);
    }, flags.plugin);
    for (const { message } of home.warnings) warn(message);
    for (const warning of warnings) warn(warning);
    process.stdout.write(yaml);
  };
  await withCluster(flags, derive).catch((error: unknown) => {
    if (error instanceof NoClusterError && names.length === 0) return derive();
    throw error;
  });
}
