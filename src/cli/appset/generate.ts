import { changesFor, describeOrigins } from "../../appset/index.ts";
import type { Cluster } from "../../cluster/index.ts";
import { APPLICATION_SETS, homeFrom, readHome } from "../../home/index.ts";
import {
  type Application,
  type ApplicationSet,
  displayUrl,
  generatorsIn,
  type Json,
  maskIn,
  printable,
  sourcesOf,
  TercetError,
  toYaml,
} from "../../model/index.ts";
import { generateSet, shownGenerated, withOwnSources } from "../../service/index.ts";
import { setsInFiles } from "../application-file.ts";
import { withClient } from "../client/client.ts";
import { serverFor } from "../client/login.ts";
import { withCluster } from "../connect.ts";
import type { OutputFlags } from "../flags/server.ts";
import { printableTable, printedAsData } from "../output/data.ts";
import { note, warn } from "../output/terminal.ts";
import { optionalCluster } from "../render/run.ts";
import { setRefOf } from "./run.ts";

export interface GenerateFlags extends OutputFlags {
  readonly file?: readonly string[];
  readonly local?: string;
}

interface Made {
  readonly application: Application;
  readonly from?: string;
}

async function generateHere(sets: readonly ApplicationSet[], flags: GenerateFlags, local?: Cluster): Promise<Made[]> {
  const home = local ? await readHome(local, flags.namespace) : homeFrom(flags.namespace, [], []);
  for (const { message } of home.warnings) warn(message);
  if (!local && sets.flatMap(generatorsIn).some(({ clusters }) => clusters))
    warn("No cluster was asked, so a clusters generator knows only in-cluster.");
  return withOwnSources(async (sources) => {
    const made: Made[] = [];
    for (const set of sets) {
      const { applications: generated } = await generateSet(set, { home, sources, local, localDir: flags.local }).catch(
        (cause: unknown) => {
          if (!(cause instanceof TercetError)) throw cause;
          throw new TercetError(`The ApplicationSet ${set.metadata.name} cannot be generated.\n${cause.message}`, {
            cause,
          });
        },
      );
      const { refused } = changesFor({ set, settings: home.settings, generated, live: [], faultOf: () => undefined });
      for (const { message } of refused) warn(message);
      if (refused.length > 0) process.exitCode = 1;
      for (const { application, origins } of generated)
        made.push({ application: shownGenerated(application), from: describeOrigins(origins) });
    }
    return made;
  });
}

const generateOnServer = (flags: GenerateFlags, given: readonly ApplicationSet[], name?: string): Promise<Made[]> =>
  withClient(flags, async ({ sets }) => {
    if (flags.local !== undefined)
      throw new TercetError("A server cannot read a local directory. Add --core to use the kubeconfig.");
    const all = name === undefined ? given : [await sets.get(setRefOf(name, flags))];
    const replies = await Promise.all(all.map((set) => sets.generate(set)));
    return replies.flatMap(({ applications }) => applications.map((application) => ({ application })));
  });

async function madeFor(name: string | undefined, files: readonly string[], flags: GenerateFlags): Promise<Made[]> {
  const given = await setsInFiles(files);
  if (name === undefined ? flags.server : serverFor(flags)) return generateOnServer(flags, given, name);
  if (name === undefined) {
    const cluster = await optionalCluster(flags);
    return generateHere(given, flags, cluster).finally(() => cluster?.close());
  }
  const { name: own, appsetNamespace: namespace = flags.namespace } = setRefOf(name, flags);
  return withCluster(flags, async (cluster) => {
    const set: unknown = await cluster.get({ type: APPLICATION_SETS, namespace, name: own });
    if (!set) throw new TercetError(`There is no ApplicationSet ${own} in the namespace ${namespace}.`);
    return generateHere([set as ApplicationSet], flags, cluster);
  });
}

function table(made: readonly Made[]): string {
  const rows = made.map(({ application: { metadata, spec }, from }) => {
    const [source] = sourcesOf(spec);
    const { name, server = "", namespace } = spec.destination;
    return [metadata.name, spec.project, name || displayUrl(server), namespace, source?.chart || source?.path, from];
  });
  return printableTable([["NAME", "PROJECT", "CLUSTER", "NAMESPACE", "PATH", "FROM"], ...rows]);
}

export async function generate(argument: string | undefined, flags: GenerateFlags): Promise<void> {
  if ((argument === undefined) === (flags.file === undefined))
    throw new TercetError("Say which set: give either its manifest with -f FILE, or its name in the cluster.");
  // As with argocd, a file needs no -f.
  const isFile = argument !== undefined && /^-$|\.(?:ya?ml|json)$/.test(argument);
  const made = await madeFor(isFile ? undefined : argument, isFile ? [argument] : (flags.file ?? []), flags);
  const applications = made.map(({ application }) => application);
  if (made.length === 0) note("It generates no Application.");
  if (["json", "yaml"].includes(flags.output) && maskIn(applications) !== undefined)
    note("Secret inline values are masked, so do not apply this output.");
  if (flags.output === "yaml") process.stdout.write(applications.map((each) => toYaml(each as Json)).join("---\n"));
  else if (flags.output === "name")
    process.stdout.write(applications.map((it) => `${printable(it.metadata.name)}\n`).join(""));
  else if (!printedAsData(applications, flags.output) && made.length > 0) process.stdout.write(table(made));
}
