import { type ApplicationSource, displayUrl, normalizeUrl, withoutFinalSlashes } from "../../model/index.ts";
import { allowGlob, denyGlob } from "../globs.ts";
import type { Project } from "./project.ts";

const DEFAULT_PORT = /^(https:\/\/[^/]+):443(?=\/|$)|^(http:\/\/[^/]+):80(?=\/|$)/;
/** With these, a URL may lead elsewhere than its text says, so no pattern can vouch for it. */
const MISLEADING = /[?#\\\p{Cc}]|%(?:2[def]|3\d|[46][1-9a-f]|[57][\da]|5[cf])|\/\.\.?(?:\/|$)|[^:/]\/\//u;

const plain = (url: string): string => normalizeUrl(withoutFinalSlashes(displayUrl(url))).replace(DEFAULT_PORT, "$1$2");

const SEGMENTS = { segments: true };

const allows = (pattern: string, url: string): boolean => pattern === "*" || allowGlob(plain(pattern), SEGMENTS)(url);

/** As in Argo CD, `a/**` covers `a/`, though not `a`. */
const refuses = (pattern: string, url: string, given: string): boolean =>
  pattern === "*" || [url, ...(given.trim().endsWith("/") ? [`${url}/`] : [])].some(denyGlob(plain(pattern), SEGMENTS));

/** `!P` refuses what matches P, wherever it stands, and allows everything else. */
export function permitsRepository({ spec }: Project, repoUrl: string): boolean {
  const [url, patterns] = [plain(repoUrl), spec.sourceRepos ?? []];
  const denied = patterns.filter((pattern) => pattern.startsWith("!")).map((pattern) => pattern.slice(1));
  if (denied.some((pattern) => refuses(pattern, url, repoUrl))) return false;
  if (MISLEADING.test(url))
    return patterns.some((pattern) => plain(pattern) === url || (pattern === "*" && denied.length === 0));
  return denied.length > 0 || patterns.some((pattern) => allows(pattern, url));
}

function signatureDemand({ spec }: Project): string | undefined {
  if (spec.signatureKeys?.length) return "signatureKeys";
  const policies = spec.sourceIntegrity?.git?.policies ?? [];
  return policies.some(({ gpg }) => gpg && gpg.mode !== "none") ? "sourceIntegrity" : undefined;
}

export function signatureViolations(project: Project): string[] {
  const demand = signatureDemand(project);
  const message = `The project "${project.name}" demands signed commits with spec.${demand}, and Tercet cannot verify signatures. Nothing is deployed until that field is removed.`;
  return demand ? [message] : [];
}

/** Why the project refuses these sources: those of a spec, of a sync request or of a rollback. */
export function sourceViolations(project: Project, sources: readonly ApplicationSource[]): string[] {
  const refused = new Set(sources.map(({ repoURL }) => repoURL).filter((url) => !permitsRepository(project, url)));
  const violations = [...refused].map(
    (url) =>
      `The project "${project.name}" does not permit the repository ${displayUrl(url)}. Use another, or allow it in the project's spec.sourceRepos.`,
  );
  return [...violations, ...signatureViolations(project)];
}
