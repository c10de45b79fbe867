import {
  type AppProject,
  type Destination,
  type GroupKind,
  jsonEqual,
  readManifests,
  TercetError,
} from "../../model/index.ts";
import { fileLabel, readInput } from "../application-file.ts";
import { withClient } from "../client/client.ts";
import type { ServerFlags } from "../flags/server.ts";
import { printableTable, printedAsData } from "../output/data.ts";

export interface ProjectFlags extends ServerFlags {
  readonly file?: string;
  readonly upsert?: boolean;
  readonly description?: string;
  readonly src?: readonly string[];
  readonly dest?: readonly string[];
  readonly allowClusterResource?: readonly string[];
  readonly denyClusterResource?: readonly string[];
  readonly allowNamespacedResource?: readonly string[];
  readonly denyNamespacedResource?: readonly string[];
  readonly sourceNamespaces?: readonly string[];
  readonly output?: "wide" | "name" | "json" | "yaml";
}

type Spec = AppProject["spec"];
type Verb = "add" | "remove";

function destinationIn(text: string): Destination {
  const [, cluster, namespace] = /^([^,]+),([^,]+)$/.exec(text) ?? [];
  if (!cluster)
    throw new TercetError(`"${text}" is not a destination. Write CLUSTER,NAMESPACE, such as in-cluster,shop.`);
  return /:\/\/|^\*$/.test(cluster) ? { server: cluster, namespace } : { name: cluster, namespace };
}

function kindIn(text: string): GroupKind {
  const [, group = "", kind] = /^(?:([^/]*)\/)?([^/]+)$/.exec(text) ?? [];
  if (!kind) throw new TercetError(`"${text}" is not a kind. Write GROUP/KIND, such as apps/Deployment or /Namespace.`);
  return { group, kind };
}

const specWith = (spec: Spec, flags: ProjectFlags): Spec => ({
  ...spec,
  description: flags.description ?? spec.description,
  sourceRepos: flags.src?.slice() ?? spec.sourceRepos,
  sourceNamespaces: flags.sourceNamespaces?.flatMap((names) => names.split(",")) ?? spec.sourceNamespaces,
  destinations: flags.dest?.map(destinationIn) ?? spec.destinations,
  clusterResourceWhitelist: flags.allowClusterResource?.map(kindIn) ?? spec.clusterResourceWhitelist,
  clusterResourceBlacklist: flags.denyClusterResource?.map(kindIn) ?? spec.clusterResourceBlacklist,
  namespaceResourceWhitelist: flags.allowNamespacedResource?.map(kindIn) ?? spec.namespaceResourceWhitelist,
  namespaceResourceBlacklist: flags.denyNamespacedResource?.map(kindIn) ?? spec.namespaceResourceBlacklist,
});

async function projectIn(path: string): Promise<Partial<AppProject>> {
  const [first, another] = readManifests(await readInput(path), fileLabel(path));
  if (first?.object.kind !== "AppProject" || another)
    throw new TercetError(`${fileLabel(path)} must hold exactly one AppProject.`);
  return first.object as Partial<AppProject>;
}

export async function create(given: string | undefined, flags: ProjectFlags): Promise<void> {
  const base = flags.file === undefined ? {} : await projectIn(flags.file);
  const name = given ?? base.metadata?.name;
  if (!name) throw new TercetError("Give the project's name, or its manifest with -f.");
  const project = { ...base, metadata: { ...base.metadata, name }, spec: specWith(base.spec ?? {}, flags) };
  await withClient(flags, ({ projects }) => projects.create(project, { upsert: flags.upsert }));
  process.stdout.write(`project '${name}' stored\n`);
}

function change(name: string, flags: ProjectFlags, edit: (spec: Spec) => Spec): Promise<void> {
  return withClient(flags, async ({ projects }) => {
    const project = await projects.get(name);
    const spec = edit(project.spec);
    const same = jsonEqual(spec, project.spec);
    if (!same) await projects.update(name, { ...project, spec });
    process.stdout.write(`project '${name}' ${same ? "unchanged" : "updated"}\n`);
  });
}

export const set = (name: string, flags: ProjectFlags): Promise<void> =>
  change(name, flags, (spec) => specWith(spec, flags));

/** Removing what is not there is an error: a typing mistake must not pass for a right taken away. */
function edited<T>(verb: Verb, items: T[] = [], item: T): T[] {
  const others = items.filter((each) => !jsonEqual(each, item));
  if (verb === "add") return others.length < items.length ? items : [...items, item];
  if (others.length === items.length)
    throw new TercetError('The project has no such entry. "tercet proj get" shows them.');
  return others;
}

export const changeSource = (verb: Verb, name: string, url: string, flags: ProjectFlags): Promise<void> =>
  change(name, flags, (spec) => ({ ...spec, sourceRepos: edited(verb, spec.sourceRepos, url) }));

export const changeDestination = (verb: Verb, name: string, text: string, flags: ProjectFlags): Promise<void> =>
  change(name, flags, (spec) => ({ ...spec, destinations: edited(verb, spec.destinations, destinationIn(text)) }));

export async function remove(name: string, flags: ProjectFlags): Promise<void> {
  await withClient(flags, ({ projects }) => projects.delete(name));
  process.stdout.write(`project '${name}' deleted\n`);
}

function columnsOf({ metadata, spec }: AppProject): Record<string, string> {
  const kinds = (items: GroupKind[]): string[] => items.map(({ group, kind }) => `${group}/${kind}`);
  const denied = [...(spec.clusterResourceBlacklist ?? []), ...(spec.namespaceResourceBlacklist ?? [])];
  const listed = (items: readonly string[] | undefined): string => items?.join(" ") || "none";
  return {
    Name: metadata.name,
    Sources: listed(spec.sourceRepos),
    Destinations: listed(spec.destinations?.map(({ server, name, namespace }) => `${server ?? name},${namespace}`)),
    "Cluster kinds": listed(kinds(spec.clusterResourceWhitelist ?? [])),
    "Denied kinds": listed(kinds(denied)),
    Description: spec.description ?? "",
  };
}

export async function list(flags: ProjectFlags): Promise<void> {
  const { items } = await withClient(flags, ({ projects }) => projects.list());
  if (printedAsData(items, flags.output)) return;
  const rows = items.map(columnsOf);
  const heads = Object.keys(rows[0] ?? {}).map((head) => head.toUpperCase());
  if (flags.output === "name") process.stdout.write(items.map(({ metadata }) => `${metadata.name}\n`).join(""));
  else if (rows.length > 0) process.stdout.write(printableTable([heads, ...rows.map(Object.values)]));
}

export async function get(name: string, flags: ProjectFlags): Promise<void> {
  const project = await withClient(flags, ({ projects }) => projects.get(name));
  if (printedAsData(project, flags.output)) return;
  const { roles = [], syncWindows = [] } = project.spec;
  const rows = [
    ...Object.entries(columnsOf(project)).map(([head, text]) => [`${head}:`, text]),
    ...roles.map((role) => ["Role:", role.name]),
    ...syncWindows.map(({ kind, schedule, duration }) => [
      "Sync window:",
      `${kind} for ${duration} from "${schedule}"`,
    ]),
  ];
  process.stdout.write(printableTable(rows));
}
