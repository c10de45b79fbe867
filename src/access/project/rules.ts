import {
  type Application,
  attempt,
  compileGlob,
  type Destination,
  type ObjectKey,
  setting,
  type Settings,
  sourcesOf,
  withoutFinalSlashes,
} from "../../model/index.ts";
import { allowGlob, denyGlob } from "../globs.ts";
import type { Project, ProjectCluster } from "./project.ts";
import { sourceViolations } from "./sources.ts";

const isExpression = (pattern: string): boolean => /^\/.+\/$/.test(pattern);

/** An entry is a glob, or a regular expression between slashes. A malformed one matches nothing. */
export function matchesNamespace(patterns: readonly string[], namespace: string): boolean {
  return patterns.some((pattern) => {
    if (!isExpression(pattern)) return allowGlob(pattern)(namespace);
    return attempt(() => new RegExp(pattern.slice(1, -1)))?.test(namespace);
  });
}

/** The patterns of the namespaces that may hold Applications, besides the home namespace. */
export const applicationNamespaces = ({ data }: Settings): string[] => setting(data, "application.namespaces");

const isNegated = (pattern = ""): boolean => pattern.startsWith("!");
const fits = (pattern: string | undefined, text: string): boolean =>
  pattern?.startsWith("!") ? !denyGlob(pattern.slice(1))(text) : allowGlob(pattern ?? "")(text);

function judge(entry: Destination, cluster: ProjectCluster, namespace: string): "grant" | "veto" | undefined {
  const server = Boolean(entry.server) && fits(withoutFinalSlashes(entry.server ?? ""), cluster.server);
  const name = Boolean(entry.name) && fits(entry.name, cluster.name);
  const inside = fits(entry.namespace, namespace);
  if ((server || name) && inside) return "grant";
  const vetoes =
    (isNegated(entry.name) && !name) ||
    (isNegated(entry.server) && !server && inside) ||
    (isNegated(entry.namespace) && !inside && server);
  return vetoes ? "veto" : undefined;
}

export function destinationViolation(
  { name, spec }: Project,
  cluster: ProjectCluster,
  namespace: string,
): string | undefined {
  const where = cluster.name === cluster.server ? cluster.server : `${cluster.name} (${cluster.server})`;
  if (spec.permitOnlyProjectScopedClusters && cluster.project !== name) {
    return `The project "${name}" has spec.permitOnlyProjectScopedClusters, and the cluster ${where} is not its own. Set project: ${name} in that cluster's Secret.`;
  }
  const verdicts = (spec.destinations ?? []).map((entry) => judge(entry, cluster, namespace));
  if (verdicts.includes("grant") && !verdicts.includes("veto")) return undefined;
  const what = namespace ? `the namespace ${namespace}` : "a destination without a namespace";
  return `The project "${name}" does not permit ${what} on the cluster ${where}. Use another, or allow it in the project's spec.destinations.`;
}

const shell = (pattern: string, text: string): boolean => compileGlob(pattern, { dialect: "shell" })(text);

/** Why the project refuses a kind. A key without a namespace is that of a cluster-scoped object. */
export function kindViolation({ name, spec }: Project, key: ObjectKey): string | undefined {
  const lists = key.namespace ? "namespaceResource" : "clusterResource";
  const covers = (entry: { group: string; kind: string; name?: string }): boolean =>
    shell(entry.group, key.group) && shell(entry.kind, key.kind) && (!entry.name || shell(entry.name, key.name));
  const entry = `{group: "${key.group}", kind: ${key.kind}}`;
  if (spec[`${lists}Blacklist`]?.some(covers)) {
    return `The project "${name}" forbids ${entry} in spec.${lists}Blacklist. Remove the object, or that entry.`;
  }
  if (spec[`${lists}Whitelist`]?.some(covers) ?? Boolean(key.namespace)) return undefined;
  return `The project "${name}" does not permit it. Remove the object, or allow ${entry} in the project's spec.${lists}Whitelist.`;
}

/** Whether `kindViolation` may judge two objects of one kind and namespace differently. */
export const namesObjects = ({ spec }: Project): boolean =>
  (["namespaceResource", "clusterResource"] as const)
    .flatMap((lists): { kind: string; name?: string }[] => [
      ...(spec[`${lists}Blacklist`] ?? []),
      ...(spec[`${lists}Whitelist`] ?? []),
    ])
    .some(({ name }) => name);

/** Where an application stands. */
export interface Placement {
  readonly application: Application;
  /** The cluster that its destination resolves to. */
  readonly cluster: ProjectCluster;
  readonly homeNamespace: string;
}

/** Why an application may not write or delete an object. */
export function objectViolation(
  project: Project,
  { application, cluster }: Placement,
  key: ObjectKey,
): string | undefined {
  const namespace = key.namespace || (application.spec.destination.namespace ?? "");
  return kindViolation(project, key) ?? destinationViolation(project, cluster, namespace);
}

/** Why an Application may not use the project at all, from the namespace that it is in. */
export function membershipViolation(
  { name, spec }: Project,
  { application, homeNamespace }: Omit<Placement, "cluster">,
): string | undefined {
  const namespace = application.metadata.namespace || homeNamespace;
  if (namespace === homeNamespace || matchesNamespace(spec.sourceNamespaces ?? [], namespace)) return undefined;
  return `The project "${name}" takes no Applications from the namespace ${namespace}. Use another project, or add the namespace to its spec.sourceNamespaces.`;
}

/** Everything that the project has against an Application. An update must pass with its old value and its new. */
export function projectViolations(project: Project, placement: Placement): string[] {
  const { spec } = placement.application;
  const foreign = membershipViolation(project, placement);
  // An outsider learns nothing more of the project's rules.
  if (foreign) return [foreign];
  const destination = destinationViolation(project, placement.cluster, spec.destination.namespace ?? "");
  return [...sourceViolations(project, sourcesOf(spec)), ...(destination ? [destination] : [])];
}

/** Outside the home namespace, a set counts only where Applications may lie too. */
export const mayHoldSets = (home: { namespace: string; settings: Settings }, namespace = ""): boolean =>
  namespace === home.namespace ||
  (matchesNamespace(setting(home.settings.data, "applicationsetcontroller.namespaces"), namespace) &&
    matchesNamespace(applicationNamespaces(home.settings), namespace));
