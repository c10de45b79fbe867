import { printableLines } from "../../model/index.ts";
import type { ClusterAudit, OldBinding, PlacedRule } from "../../api/index.ts";
import { shellQuoted } from "../../platform/index.ts";

const RULES_SHOWN = 20;

const HEADLINES = {
  Least: "may do exactly what its applications need",
  Excessive: "may do more than its applications need",
  Insufficient: "lacks rights that its applications need",
  Unknown: "could not be audited",
};

function ruleLine(rule: PlacedRule): string {
  const { namespace, verbs, apiGroups = [], resources = [], resourceNames, nonResourceURLs } = rule;
  const things = nonResourceURLs ?? resources.map((resource) => [resource, ...apiGroups.filter(Boolean)].join("."));
  const named = resourceNames ? ` named ${resourceNames.join(", ")}` : "";
  return `    ${namespace ? `in ${namespace}` : "everywhere"}: ${verbs.join(", ")} on ${things.join(", ")}${named}`;
}

function section(title: string, rules: readonly PlacedRule[]): string[] {
  const rest = rules.length > RULES_SHOWN ? [`    and ${rules.length - RULES_SHOWN} more, which -o json lists`] : [];
  return rules.length > 0 ? [`  ${title}:`, ...rules.slice(0, RULES_SHOWN).map(ruleLine), ...rest] : [];
}

function removal({ kind, namespace, name, shared }: OldBinding): string {
  const object = `${namespace ? `-n ${shellQuoted(namespace)} ` : ""}${kind.toLowerCase()} -- ${shellQuoted(name)}`;
  return shared ? `    kubectl edit ${object}   # take out only this subject` : `    kubectl delete ${object}`;
}

function swap({ verdict, role, bindings, user, excess }: ClusterAudit): string[] {
  if (verdict === "Least" || verdict === "Unknown") return [];
  const apply = role ? ["  As that cluster's administrator, apply the role below (-o yaml prints it alone)."] : [];
  const remove = bindings?.length
    ? ["  Remove the old bindings, and audit again:", ...bindings.map(removal)]
    : [`  If rights remain, they come from other bindings of ${user} or of its groups. Remove those.`];
  return [...apply, ...(excess.length > 0 ? remove : []), ...(role ? ["", role.trimEnd()] : [])];
}

export function auditText(audit: ClusterAudit): string {
  const { name, server, verdict, problem, user, admin, applications } = audit;
  const lines = [
    `${name} (${server}) ${HEADLINES[verdict]}.`,
    ...(problem ? [`  ${problem}`] : []),
    ...(user ? [`  User: ${user}`] : []),
    `  Applications: ${applications.join(", ") || "none"}`,
    ...(admin ? [`  It amounts to admin: it may ${admin}.`] : []),
    ...section("Missing", audit.missing),
    ...section("Not needed", audit.excess),
    ...audit.warnings.map((warning) => `  warning: ${warning}`),
    ...swap(audit),
  ];
  return `${printableLines(lines.join("\n")).join("\n")}\n`;
}
