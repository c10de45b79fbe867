import type { ResourceNode, ResourceTree, Why } from "../../api/index.ts";
import {
  type Application,
  applicationKey,
  type ApplicationSpec,
  automationOf,
  describeFreeze,
  freezeOf,
  printable,
  printableLines,
  type ResourceStatus,
  rollbackOf,
  shortRevisions,
  sourcesOf,
} from "../../model/index.ts";
import { isSkipped } from "../../policy/index.ts";
import { labelled, prose, type Style } from "../../views/index.ts";
import { revisionsOf } from "../../sync/index.ts";
import { printableTable, type Row } from "../output/data.ts";

const clusterOf = ({ destination }: ApplicationSpec): string | undefined => destination.name ?? destination.server;

function policyOf(spec: ApplicationSpec): string {
  const automated = automationOf(spec);
  if (!automated) return "Manual";
  return ["Auto", ...(automated.prune ? ["Prune"] : []), ...(automated.selfHeal ? ["Heal"] : [])].join("-");
}

/** `paused` holds the keys of those whose cluster is paused. */
const isPaused = (application: Application, paused: readonly string[]): boolean =>
  isSkipped(application) || paused.includes(applicationKey(application));

/** What keeps automation away from an application. */
function standstillsOf(application: Application, paused: readonly string[]): string[] {
  const [freeze, rollback] = [freezeOf(application), rollbackOf(application)];
  const by = rollback?.by ? ` by ${rollback.by}` : "";
  return [
    ...(isPaused(application, paused) ? ["paused by skip-reconcile, so its status may be stale"] : []),
    ...(freeze ? [describeFreeze(freeze)] : []),
    ...(rollback ? [`rolled back to ${shortRevisions(rollback.revisions)}${by}`] : []),
  ];
}

const isToldInWords = (application: Application, type: string): boolean =>
  type === "FreezeWarning" || (type === "RollbackWarning" && rollbackOf(application) !== undefined);

export const applicationTable = (applications: readonly Application[], paused: readonly string[] = []): string =>
  printableTable([
    ["NAME", "PROJECT", "STATUS", "HEALTH", "POLICY", "CLUSTER", "NAMESPACE", "REPO", "PATH", "TARGET", "CONDITIONS"],
    ...applications.map((application) => {
      const { metadata, spec, status } = application;
      const [source] = sourcesOf(spec);
      const types = [...new Set(status?.conditions?.map(({ type }) => type))].filter(
        (type) => !isToldInWords(application, type),
      );
      const conditions = [...standstillsOf(application, paused), types.join(",")].filter(Boolean).join("; ");
      const state = [
        isPaused(application, paused) ? "Paused" : (status?.sync?.status ?? "Unknown"),
        status?.health?.status ?? "Unknown",
        policyOf(spec),
      ];
      const origin = [source?.repoURL, source?.chart ?? source?.path, source?.targetRevision || "HEAD"];
      const destination = [clusterOf(spec), spec.destination.namespace];
      return [metadata.name, spec.project, ...state, ...destination, ...origin, conditions];
    }),
  ]);

export interface Details {
  readonly showOperation?: boolean;
  readonly showParams?: boolean;
  readonly paused?: readonly string[];
}

function detailRows(application: Application, { showOperation, showParams, paused = [] }: Details): Row[] {
  const { metadata, spec, status } = application;
  const { sync, health, operationState: last } = status ?? {};
  const sources = sourcesOf(spec).flatMap(({ repoURL, path, chart, targetRevision, helm, kustomize }) => [
    ["Source:", `${repoURL}, ${chart ?? path ?? "no path"} at ${targetRevision || "HEAD"}`],
    ...((showParams && helm?.parameters?.map(({ name, value }) => ["  Parameter:", `${name}=${value}`])) || []),
    ...((showParams && kustomize?.images?.map((image) => ["  Image:", image])) || []),
  ]);
  const at = shortRevisions(revisionsOf(sync) ?? []);
  const operation = last && (showOperation || !last.finishedAt || last.phase !== "Succeeded");
  return [
    ["Name:", `${metadata.namespace}/${metadata.name}`],
    ["Project:", spec.project],
    ...sources,
    ["Destination:", [clusterOf(spec), spec.destination.namespace].filter(Boolean).join(", ")],
    ["Sync policy:", policyOf(spec)],
    ...standstillsOf(application, paused).map((words) => ["Held:", words]),
    ["Sync status:", `${sync?.status ?? "not compared yet"}${at && ` at ${at}`}`],
    ["Health:", [health?.status, health?.message].filter(Boolean).join(": ")],
    ...(operation ? [["Last sync:", `${last.phase}, started ${last.startedAt}: ${last.message}`]] : []),
  ];
}

export function applicationText(application: Application, style: Style, show: Details): string {
  const conditions = (application.status?.conditions ?? [])
    .filter(({ type }) => type !== "FreezeWarning")
    .flatMap(({ type, message }) =>
      labelled(`${printable(type)}: `, type.endsWith("Error") ? "red" : "yellow", message, style),
    );
  return printableTable(detailRows(application, show)) + (conditions.length ? `\n${conditions.join("\n")}\n` : "");
}

function stateCells(resource: ResourceStatus | undefined, health: ResourceStatus["health"]): Row {
  const pruning = `OutOfSync (prune${resource?.requiresDeletionConfirmation ? ", asks first" : ""})`;
  return [resource?.requiresPruning ? pruning : resource?.status, health?.status, health?.message];
}

export const resourceTable = (resources: readonly ResourceStatus[]): string =>
  printableTable([
    ["GROUP", "KIND", "NAMESPACE", "NAME", "STATUS", "HEALTH", "MESSAGE"],
    ...resources.map((each) => [each.group, each.kind, each.namespace, each.name, ...stateCells(each, each.health)]),
  ]);

/** The application's objects with what they own, down to pods. Objects that do not exist yet are listed too. */
export function treeTable(resources: readonly ResourceStatus[], { nodes }: ResourceTree): string {
  const idOf = ({ group, kind, namespace, name }: Partial<ResourceNode> | ResourceStatus): string =>
    [group, kind, namespace, name].join("/");
  const statuses = new Map(resources.map((resource) => [idOf(resource), resource]));
  const known = new Set(nodes.map(idOf));
  const children = new Map<string | undefined, ResourceNode[]>();
  for (const node of nodes) {
    const parent = node.parentRefs?.map(idOf).find((id) => known.has(id));
    children.set(parent, [...(children.get(parent) ?? []), node]);
  }
  const rowsOf = (node: ResourceNode, lead: string, below: string): Row[] => [
    [`${lead}${node.kind}/${node.name}`, ...stateCells(statuses.get(idOf(node)), node.health)],
    ...(children.get(idOf(node)) ?? []).flatMap((child, index, all) =>
      index === all.length - 1
        ? rowsOf(child, `${below}└─ `, `${below}   `)
        : rowsOf(child, `${below}├─ `, `${below}│  `),
    ),
  ];
  const missing = resources.filter((resource) => !known.has(idOf(resource)));
  return printableTable([
    ["KIND/NAME", "STATUS", "HEALTH", "MESSAGE"],
    ...(children.get(undefined) ?? []).flatMap((root) => rowsOf(root, "", "")),
    ...missing.map((each) => [`${each.kind}/${each.name}`, ...stateCells(each, each.health)]),
  ]);
}

export function whyText({ state, summary, steps, next }: Why, style: Style): string {
  const { colors } = style;
  const block = (text: string | undefined): string[] =>
    text ? printableLines(text.trimEnd()).map((line) => `      ${line}`) : [];
  const color = { well: colors.green, working: colors.yellow, problem: colors.red }[state];
  const parts = [
    prose(summary, style).map((line) => colors.bold(color(line))),
    steps.flatMap(({ text, detail }) => [...labelled("  → ", "dim", text, style), ...block(detail)]),
    next ? [...labelled("Next: ", "bold", next.text, style), ...block(next.snippet), ...block(next.command)] : [],
  ];
  return `${parts.flatMap((lines) => (lines.length ? lines.join("\n") : [])).join("\n\n")}\n`;
}
