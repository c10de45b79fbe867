import { type AppProject, unlessRefused } from "../../model/index.ts";
import { append, type MatchMode, type Rule, type Rules, readRules } from "./rules.ts";

/** The resources whose objects are written `PROJECT/…`. */
export const PROJECT_SCOPED = ["applications", "applicationsets", "repositories", "clusters", "logs", "exec"];

function readRoles({ metadata: { name }, spec }: AppProject, mode: MatchMode): Rules {
  const [permissions, roles] = [new Map<string, Rule[]>(), new Map<string, string[]>()];
  const read = (spec.roles ?? []).map(({ name: role, groups = [], policies = [] }) => {
    const own = `proj:${name}:${role}`;
    const text = [`p, ${own}, projects, get, ${name}, allow`, ...policies].join("\n");
    return { own, groups, rules: unlessRefused(() => readRules([[own, text]], mode)) };
  });
  const isWhole = read.every(({ rules }) => rules);
  for (const { own, groups, rules } of read) {
    for (const group of groups) append(roles, group, own);
    for (const [subject, each] of rules?.permissions ?? [])
      for (const rule of each) if (!rule.allows || (isWhole && subject === own)) append(permissions, subject, rule);
  }
  return { permissions, roles, faults: [] };
}

const known = { glob: new WeakMap<AppProject, Rules>(), regex: new WeakMap<AppProject, Rules>() };

/** A project's roles. A role grants only to itself, and as in Argo CD none does if any line cannot be read. */
export function rulesOf(project: AppProject, mode: MatchMode): Rules {
  const rules = known[mode].get(project) ?? readRoles(project, mode);
  known[mode].set(project, rules);
  return rules;
}

const ACTION = /^(?:get|create|update|delete|sync|rollback|override|\*|(?:action|update|delete)\/.*)$/;

/** Why the API does not take a line for a role: it would reach beyond the project's own objects. */
export function roleLineFault(project: string, role: string, line: string): string | undefined {
  const [type, subject, resource = "", action = "", object = "", effect, ...rest] = line
    .split(",")
    .map((field) => field.replace(/^ +/, ""));
  const isInside = object.startsWith(`${project}/`) && /^(?:\/[*\w.-]+){1,2}$/.test(object.slice(project.length));
  const isRule = type === "p" && rest.length === 0 && (effect === "allow" || effect === "deny") && ACTION.test(action);
  if (isRule && isInside && subject === `proj:${project}:${role}` && PROJECT_SCOPED.includes(resource))
    return undefined;
  return `The role ${role} cannot have "${line}". Write "p, proj:${project}:${role}, RESOURCE, ACTION, ${project}/NAME, allow" (or deny), for one of ${PROJECT_SCOPED.join(", ")}.`;
}
