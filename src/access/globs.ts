import { compileGlob, type GlobOptions } from "../model/index.ts";

type Matcher = (text: string) => boolean;

/** Around a pattern's only star, Argo CD lets the two ends overlap: `prod-*-db` covers `prod-db`. */
function overlapping(pattern: string, { segments }: GlobOptions): Matcher {
  const [, start, stars, end = ""] = /^([^*?[{\\]+)(\*\*?)([^*?[{\\]+)$/.exec(pattern) ?? [];
  return (text) => start !== undefined && (!segments || stars === "**") && text.startsWith(start) && text.endsWith(end);
}

const readings = (pattern: string, options: GlobOptions): [strict: Matcher, plain: Matcher, overlap: Matcher] => [
  compileGlob(pattern, { ...options, dialect: "strict" }),
  compileGlob(pattern, options),
  overlapping(pattern, options),
];

/** For a pattern that allows something: no more than Argo CD would match. */
export function allowGlob(pattern: string, options: GlobOptions = {}): Matcher {
  const [strict, plain, overlap] = readings(pattern, options);
  return (text) => strict(text) || (overlap(text) && plain(text));
}

/** Argo CD lets the end of a pattern close its open braces, and drops a backslash there. */
function closed(pattern: string): string {
  let open = 0;
  for (const [token] of pattern.matchAll(/\\.|\[[^\]]*\]?|[{}]/g)) {
    if (token === "{") open++;
    else if (token === "}" && open > 0) open--;
  }
  return pattern.replace(/\\(.?)/gs, (whole, escaped: string) => (escaped ? whole : "")) + "}".repeat(open);
}

/** For one that refuses something: all that Argo CD would match, and what it seems to say, as with `[a-z0-9]`. */
export function denyGlob(pattern: string, options: GlobOptions = {}): Matcher {
  const all = readings(closed(pattern), options);
  return (text) => all.some((matches) => matches(text));
}
