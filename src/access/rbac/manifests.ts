import { type KubeObject, toYaml } from "../../model/index.ts";
import { type Permission, type PolicyRule, type Purpose, RBAC_GROUP, rulesOf } from "./permission.ts";

export type RbacSubject =
  { kind: "ServiceAccount"; namespace: string; name: string } | { kind: "User"; apiGroup: string; name: string };

export interface RoleOptions {
  /** Of every role and binding. */
  readonly name: string;
  readonly subject: RbacSubject;
}

/** The subject that stands for a user name, as the API server gives it. */
export function subjectFor(user: string): RbacSubject {
  const [, namespace, name] = /^system:serviceaccount:([^:]+):([^:]+)$/.exec(user) ?? [];
  return namespace && name
    ? { kind: "ServiceAccount", namespace, name }
    : { kind: "User", apiGroup: RBAC_GROUP, name: user };
}

const REASONS = new Map<Purpose | undefined, string>([
  ["sync", "Compare, sync, watch and prune what Git has, hooks included."],
  ["prune", "Find and prune what Git no longer has."],
  ["autoscalers", "See which workloads are autoscaled, so as to leave their replicas alone."],
  ["children", "Say why a sync waits, show a failed hook's log, and draw the resource tree."],
  ["bind", "Hand out these roles, and no others, in the manifests' bindings."],
  [
    "hold",
    "The rules of the roles in the manifests: Kubernetes lets only their holder write or bind a role.\nThe other way, escalate, would allow writing any role, and is never asked for.",
  ],
  [undefined, ""],
]);

interface BoundRole {
  readonly role: KubeObject;
  readonly sections: readonly { readonly reason: string; readonly rules: PolicyRule[] }[];
  readonly binding: KubeObject;
}

const apiVersion = `${RBAC_GROUP}/v1`;

/** The labels of everything that Tercet makes for a service account. */
export const MADE_BY_TERCET = { "app.kubernetes.io/managed-by": "tercet" } as const;

/** For each namespace: its role without rules, the rules by their reason, and the binding. */
function rolesFor(permissions: readonly Permission[], { name, subject }: RoleOptions): BoundRole[] {
  return [...new Set(permissions.map(({ namespace }) => namespace))].sort().map((namespace) => {
    const here = permissions.filter((each) => each.namespace === namespace);
    const kind = namespace ? "Role" : "ClusterRole";
    const metadata = { name, ...(namespace && { namespace }), labels: MADE_BY_TERCET };
    const roleRef = { apiGroup: RBAC_GROUP, kind, name };
    return {
      role: { apiVersion, kind, metadata },
      sections: [...REASONS]
        .map(([purpose, reason]) => ({ reason, rules: rulesOf(here.filter((each) => each.purpose === purpose)) }))
        .filter(({ rules }) => rules.length > 0),
      binding: { apiVersion, kind: `${kind}Binding`, metadata, roleRef, subjects: [subject] },
    };
  });
}

/** A ClusterRole if one is needed, and a Role for each namespace, each followed by its binding. */
export const rbacManifests = (permissions: readonly Permission[], options: RoleOptions): KubeObject[] =>
  rolesFor(permissions, options).flatMap(({ role, sections, binding }) => [
    { ...role, rules: sections.flatMap(({ rules }) => rules) },
    binding,
  ]);

export const namespaceManifest = (name: string): KubeObject => ({
  apiVersion: "v1",
  kind: "Namespace",
  metadata: { name },
});

/** Whatever YAML takes for a line break or refuses to read must not stand inside a comment's line. */
const comment = (text: string, indent = ""): string =>
  text
    .split(/[\p{Cc}\p{Zl}\p{Zp}]+/u)
    .map((line) => (line ? `${indent}# ${line}\n` : ""))
    .join("");

const scalar = (text: string): string => toYaml([text]).slice(2, -1);
const item = (text: string): string => (/^[\w./-]+$/.test(text) ? scalar(text) : JSON.stringify(text));

function ruleYaml(rule: PolicyRule): string {
  const lines = Object.entries(rule).map(([field, values]) => `${field}: [${values.map(item).join(", ")}]\n`);
  return `  - ${lines.join("    ")}`;
}

export interface YamlOptions extends RoleOptions {
  /** Comments at the top. */
  readonly notes?: readonly string[];
  /** Objects that are missing, and without which the roles cannot be applied or used. */
  readonly first?: readonly KubeObject[];
}

function documentsOf(permissions: readonly Permission[], options: YamlOptions): string[] {
  const roles = rolesFor(permissions, options).flatMap(({ role, sections, binding }) => {
    const rules = sections.map(({ reason, rules }) => comment(reason, "  ") + rules.map(ruleYaml).join(""));
    return [`${toYaml(role)}rules:\n${rules.join("")}`, toYaml(binding)];
  });
  const why = comment("This does not exist yet. Once it does, leave it out.");
  return [...(options.first ?? []).map((object) => why + toYaml(object)), ...roles];
}

/** `rbacManifests` as text for `kubectl apply`, with the reason for each rule. */
export const rbacYaml = (permissions: readonly Permission[], options: YamlOptions): string =>
  [comment(options.notes?.join("\n") ?? ""), ...documentsOf(permissions, options)].filter(Boolean).join("---\n");

/** The same as one document, which stays valid however far a message is indented. */
export function rbacListYaml(permissions: readonly Permission[], options: Omit<YamlOptions, "notes">): string {
  const items = documentsOf(permissions, options).map((text) => `- ${text.trimEnd().replaceAll("\n", "\n  ")}\n`);
  return `apiVersion: v1\nkind: List\nitems:\n${items.join("")}`;
}
