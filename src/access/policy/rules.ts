import { RE2JS } from "re2js";
import { attempt, TercetError } from "../../model/index.ts";
import { allowGlob, denyGlob } from "../globs.ts";

/** Nothing stands for a regular expression that does not compile. */
type Matcher = ((text: string) => boolean) | undefined;

export interface Rule {
  readonly resource: Matcher;
  readonly action: Matcher;
  readonly object: Matcher;
  readonly allows: boolean;
}

/** The `p` lines by subject, and the `g` lines by member. */
export interface Rules {
  readonly permissions: ReadonlyMap<string, readonly Rule[]>;
  readonly roles: ReadonlyMap<string, readonly string[]>;
  /** What is wrong with the lines, for the log. */
  readonly faults: readonly string[];
}

export type MatchMode = "glob" | "regex";

function matcher(pattern: string, mode: MatchMode, allows: boolean): Matcher {
  if (mode === "glob") return (allows ? allowGlob : denyGlob)(pattern);
  const expression = attempt(() => RE2JS.compile(pattern));
  return expression && ((text) => expression.matcher(text).find());
}

/** The fields of one CSV line. A quoted one may hold commas, as LDAP group names do. A space before a comma counts. */
const fieldsOf = (line: string): string[] =>
  [...`${line.trim()},`.matchAll(/\s*"([^"]*(?:""[^"]*)*)"\s*,|([^,]*),/gy)].map(
    ([, quoted, plain]) => quoted?.replaceAll('""', '"') ?? plain?.trimStart() ?? "",
  );

export function append<T>(lists: Map<string, T[]>, key: string, item: T): void {
  if (!lists.get(key)?.push(item)) lists.set(key, [item]);
}

const SHAPES = 'Write "p, subject, resource, action, object, allow" (or deny), or "g, member, role".';

/** Reads policy texts, each with its name for errors. A line that cannot be read is an error: it may be a denial. */
export function readRules(texts: readonly (readonly [name: string, text: string])[], mode: MatchMode): Rules {
  const permissions = new Map<string, Rule[]>();
  const roles = new Map<string, string[]>();
  const faults: string[] = [];
  for (const [name, text] of texts) {
    for (const [index, line] of text.split(/\r?\n/).entries()) {
      if (/^\s*(?:#|$)/.test(line)) continue;
      const fault = (why: string): TercetError => new TercetError(`${name}, line ${index + 1}: ${why}`);
      const [type, subject = "", ...rest] = fieldsOf(line);
      const [resource = "", action = "", object = "", effect] = rest;
      if (type === "g" && rest.length === 1 && subject && resource) append(roles, subject, resource);
      else if (type !== "p" || rest.length !== 4 || !subject || (effect !== "allow" && effect !== "deny"))
        throw fault(SHAPES);
      else {
        const allows = effect === "allow";
        // A stray space keeps a line from allowing, as in Argo CD, but never from denying.
        const meant = (field: string): string => (allows ? field : field.trimEnd());
        const compile = (pattern: string): Matcher => {
          const compiled = matcher(meant(pattern), mode, allows);
          const why = `"${pattern}" is not a regular expression, so the line denies. For any text, write .*`;
          if (!compiled) faults.push(fault(why).message);
          return compiled;
        };
        append(permissions, meant(subject), {
          resource: compile(resource),
          action: compile(action),
          object: compile(object),
          allows,
        });
      }
    }
  }
  return { permissions, roles, faults };
}

export interface Access {
  readonly resource: string;
  readonly action: string;
  readonly object: string;
}

/** As in Argo CD, a role that is further away than this grants nothing. */
const DEEPEST_ROLE = 10;

/** A subject passes with an allow and no deny among its own rules and those of its roles. A broken pattern denies. */
export function passes(subject: string, sets: readonly Rules[], { resource, action, object }: Access): boolean {
  const depths = new Map([[subject, 0]]);
  let allowed = false;
  for (const [each, depth] of depths) {
    for (const { permissions, roles } of sets) {
      for (const role of roles.get(each) ?? []) if (!depths.has(role)) depths.set(role, depth + 1);
      for (const rule of permissions.get(each) ?? []) {
        const fits = rule.resource?.(resource) && rule.action?.(action) && rule.object?.(object);
        if (fits === false) continue;
        if (!fits || !rule.allows) return false;
        allowed ||= depth <= DEEPEST_ROLE;
      }
    }
  }
  return allowed;
}
