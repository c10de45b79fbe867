import { type AppProject, parseYaml, rowOf, setting } from "../../model/index.ts";
import { PROJECT_SCOPED, rulesOf } from "./role-rules.ts";
import { type Access, type MatchMode, passes, type Rules, readRules } from "./rules.ts";

/** Who is asking, and what the policy lets them do. */
export interface Caller {
  /** For `initiatedBy` and the log. Empty for an anonymous caller. */
  readonly name: string;
  /** In the terms of argocd-rbac-cm, such as ("applications", "sync", "shop/web"). It follows changes to the policy. */
  may(resource: string, action: string, object: string): boolean;
}

/** Someone who works with their own kubeconfig, where Kubernetes' RBAC is the only limit. */
export const unrestricted = (name: string): Caller => ({ name, may: () => true });

/** Someone who has shown a valid token. */
export interface Identity {
  /** An account of argocd-cm, a project's role, or a user of the single sign-on provider. */
  readonly kind: "account" | "project" | "sso";
  /** The account, `proj:PROJECT:ROLE`, or the provider's `sub`. */
  readonly subject: string;
  readonly name: string;
  readonly issuer: string;
  readonly groups: readonly string[];
  /** Seconds since 1970. */
  readonly issuedAt: number;
  readonly expiresAt: number | undefined;
  readonly tokenId: string | undefined;
  /** For an account: which of its capabilities the token stands on. */
  readonly capability?: "login" | "apiKey";
  /** For a provider's user: stands for the provider's settings under which they were let in. */
  readonly signOn?: string;
  /** For a session that can be renewed: when it ends for good. */
  readonly endsAt?: number;
  /** Its groups come from the provider and not from the token, so they may change. */
  readonly hasAskedGroups?: boolean;
}

/** argocd-rbac-cm. */
export interface Policy {
  readonly rules: Rules;
  readonly defaultRole: string | undefined;
  readonly mode: MatchMode;
  /** The claims that are read as groups. */
  readonly scopes: readonly string[];
}

const RESOURCES =
  "applications,applicationsets,projects,clusters,repositories,write-repositories,certificates,gpgkeys,accounts,logs";

const compiled: Partial<Record<MatchMode, Rules>> = {};

/** Argo CD reads these by the policy's mode too. Their `*` is no regular expression, so under `regex` they deny. */
function builtIn(mode: MatchMode): Rules {
  if (compiled[mode]) return compiled[mode];
  const anyOf = (names: string): string => (mode === "glob" ? `"{${names}}"` : names.replaceAll(",", "|"));
  const lines = [
    `p, role:readonly, ${anyOf(RESOURCES)}, get, *, allow`,
    `p, role:admin, ${anyOf(`${RESOURCES},exec`)}, *, *, allow`,
    "g, role:admin, role:readonly",
  ];
  compiled[mode] = readRules([["built-in roles", lines.join("\n")]], mode);
  return compiled[mode];
}

const LOCAL_ADMIN = readRules([["built-in admin", "g, admin, role:admin"]], "glob");

export function readPolicy(data: Readonly<Record<string, string | undefined>>): Policy {
  const mode = setting(data, "policy.matchMode");
  const keys = Object.keys(data).filter((key) => rowOf(key)?.pattern === "policy.{,*.}csv");
  const scopes = [parseYaml(setting(data, "scopes"), "argocd-rbac-cm: scopes") ?? "groups"].flat();
  const rules = readRules(
    keys.sort().map((key) => [`argocd-rbac-cm: ${key}`, data[key] ?? ""] as const),
    mode,
  );
  const defaultRole = setting(data, "policy.default") || undefined;
  const used = new Set([defaultRole, ...[...rules.roles.values()].flat()]);
  const denying = [...(mode === "regex" ? builtIn(mode).permissions.keys() : [])]
    .filter((role) => used.has(role))
    .map(
      (role) => `argocd-rbac-cm: under policy.matchMode regex, ${role} denies, as in Argo CD. Use a role of your own.`,
    );
  return {
    rules: { ...rules, faults: [...rules.faults, ...denying] },
    defaultRole,
    mode,
    scopes: scopes.filter((scope) => typeof scope === "string"),
  };
}

function projectOf({ resource, object }: Access): string | undefined {
  if (resource === "projects") return object;
  return PROJECT_SCOPED.includes(resource) ? /^([^/:]+)\//.exec(object)?.[1] : undefined;
}

/** A provider's user must not be able to pass for a role by their name. */
const isReserved = (name: string): boolean => /^(?:role|proj):/.test(name);

/** Whether a caller, or with no identity an anonymous one, may do something. */
export function allows(
  policy: Policy,
  identity: Identity | undefined,
  access: Access,
  findProject: (name: string) => AppProject | undefined,
): boolean {
  const projectName = projectOf(access);
  if (identity?.kind === "project" && identity.subject.split(":")[1] !== projectName) return false;
  // The admin keeps their rights in either mode.
  const isAdmin = identity?.kind === "account" && identity.subject === "admin";
  const global = [builtIn(policy.mode), policy.rules];
  if (policy.defaultRole && passes(policy.defaultRole, global, access)) return true;
  if (!identity) return false;

  const project = projectName === undefined ? undefined : findProject(projectName);
  const sets = [
    ...(isAdmin ? [builtIn("glob"), policy.rules] : global),
    ...(project ? [rulesOf(project, policy.mode)] : []),
    ...(identity.kind === "account" ? [LOCAL_ADMIN] : []),
  ];
  const groups = identity.groups.filter((group) => sets.some(({ roles }) => roles.has(group)));
  const subjects =
    identity.kind === "sso" ? [identity.subject, ...groups].filter((name) => !isReserved(name)) : [identity.subject];
  return subjects.some((subject) => passes(subject, sets, access));
}
