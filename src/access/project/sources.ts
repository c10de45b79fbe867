import { type ApplicationSource, displayUrl, normalizeUrl, withoutFinalSlashes } from "../../model/index.ts";
import { allowGlob, denyGlob } from "../globs.ts";
import type { Project } from "./project.ts";

const DEFAULT_PORT = /^(https:\/\/[^/]+):443(?=\/|$)|^(http:\/\/[^/]+):80(?=\/|$)/;
/** With these, a URL may lead elsewhere than its text says, so no pattern can vouch for it. */
const MISLEADING = /[?#\\\p{Cc}]|%(?:2[def]|3\d|[46][1-9a-f]|[57][\da]|5[cf])|\/\.\.?(?:\/|$)|[^:/]\/\//u;

export const isMisleading = (url: string): boolean => MISLEADING.test(plainUrl(url));

export const plainUrl = (url: string): string =>
  normalizeUrl(withoutFinalSlashes(displayUrl(url))).replace(DEFAULT_PORT, "$1$2");

const SEGMENTS = { segments: true };

const allows = (pattern: string, url: string): boolean =>
  pattern === "*" || allowGlob(plainUrl(pattern), SEGMENTS)(url);

/** As in Argo CD, `a/**` covers `a/`, though not `a`. */
const refuses = (pattern: string, url: string, given: string): boolean =>
  pattern === "*" ||
  [url, ...(given.trim().endsWith("/") ? [`${url}/`] : [])].some(denyGlob(plainUrl(pattern), SEGMENTS));

/** `!P` refuses what matches P, wherever it stands, and allows everything else. */
export function permitsRepository({ spec }: Project, repoUrl: string): boolean {
  const [url, patterns] = [plainUrl(repoUrl), spec.sourceRepos ?? []];
  const denied = patterns.filter((pattern) => pattern.startsWith("!")).map((pattern) => pattern.slice(1));
  if (denied.some((pattern) => refuses(pattern, url, repoUrl))) return false;
  if (MISLEADING.test(url))
    return patterns.some((pattern) => plainUrl(pattern) === url || (pattern === "*" && denied.length === 0));
  return denied.length > 0 || patterns.some((pattern) => allows(pattern, url));
}

/** Why the project refuses these sources: those of a spec, of a sync request or of a rollback. */
export function sourceViolations(project: Project, sources: readonly ApplicationSource[]): string[] {
  const refused = new Set(sources.map(({ repoURL }) => repoURL).filter((url) => !permitsRepository(project, url)));
  return [...refused].map(
    (url) =>
      `The project "${project.name}" does not permit the repository ${displayUrl(url)}. Use another, or allow it in the project's spec.sourceRepos.`,
  );
}
