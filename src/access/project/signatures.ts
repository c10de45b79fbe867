import {
  type ApplicationSource,
  type AppProject,
  displayUrl,
  TercetError,
  withoutFinalSlashes,
} from "../../model/index.ts";
import { allowGlob, denyGlob } from "../globs.ts";
import type { Project } from "./project.ts";
import { isMisleading, plainUrl } from "./sources.ts";

/** Whose signatures a project demands of one repository. */
export interface SignaturePolicy {
  readonly project: string;
  /** `head` asks it of the commit or its annotated tag, and `strict` of the history too. */
  readonly mode: "head" | "strict";
  readonly keys: readonly string[];
}

type Rule = NonNullable<NonNullable<NonNullable<AppProject["spec"]["sourceIntegrity"]>["git"]>["policies"]>[number];

/** As in Argo CD, `signatureKeys` counts only where there is no `sourceIntegrity.git`. */
function rulesOf({ sourceIntegrity, signatureKeys }: AppProject["spec"]): readonly Rule[] {
  if (sourceIntegrity?.git) return sourceIntegrity.git.policies ?? [];
  const keys = signatureKeys?.map(({ keyID }) => keyID) ?? [];
  return keys.length > 0 ? [{ repos: [{ url: "*" }], gpg: { mode: "head", keys } }] : [];
}

const demands = ({ gpg }: Rule): boolean => gpg !== undefined && gpg.mode !== "none";

export const demandsSignatures = (spec: AppProject["spec"]): boolean => rulesOf(spec).some(demands);

function covers({ repos = [] }: Rule, urls: readonly string[], spell = (pattern: string): string => pattern): boolean {
  const patterns = repos.map(({ url = "" }) => url);
  const excludes = (pattern: string): boolean => pattern[0] === "!" && urls.some(allowGlob(spell(pattern.slice(1))));
  const includes = (pattern: string): boolean => pattern[0] !== "!" && urls.some(denyGlob(spell(pattern)));
  return !patterns.some(excludes) && patterns.some(includes);
}

/** Argo CD goes by the URL as it is written. Here, another spelling of it is no way around a rule. */
function rulesFor(rules: readonly Rule[], url: string): readonly Rule[] {
  const exact = rules.filter((rule) => covers(rule, [url]));
  if (exact.length > 0) return exact;
  const plain = plainUrl(url);
  const spell = (pattern: string): string => plainUrl(withoutFinalSlashes(pattern));
  return rules.filter((rule) => covers(rule, [plain, `${plain}.git`], spell));
}

/** Nothing where no signature is demanded. It throws where the rules are unclear, since to guess might skip the check. */
export function signaturePolicyFor({ name, spec }: Project, url: string): SignaturePolicy | undefined {
  if (!demandsSignatures(spec)) return undefined;
  const refuse = (problem: string, fix: string): never => {
    throw new TercetError(`The project "${name}" ${problem}`, { fix, code: "not-permitted" });
  };
  const [rule, another] = rulesFor(rulesOf(spec), url);
  if (another)
    refuse(`has several signature policies for ${displayUrl(url)}.`, "Let only one in spec.sourceIntegrity match it.");
  if (!rule || !demands(rule)) {
    if (!isMisleading(url)) return undefined;
    return refuse(`demands signatures, and ${displayUrl(url)} may lead elsewhere than it reads.`, "Use its plain URL.");
  }
  const { mode, keys = [] } = rule.gpg ?? {};
  if (mode === "head" || mode === "strict") return { project: name, mode, keys };
  return refuse(
    `has a signature policy with the unknown mode "${mode ?? ""}".`,
    "Use head, strict or none in spec.sourceIntegrity.",
  );
}

/** Why files that come from no commit may not stand in for these sources. */
export function localFilesViolation(project: Project, sources: readonly ApplicationSource[]): string | undefined {
  return sources.some(
    ({ repoURL, chart }) => !chart && !repoURL.startsWith("oci://") && signaturePolicyFor(project, repoURL),
  )
    ? `The project "${project.name}" demands signed commits, and local manifests have no signature. Sign a commit, and sync that.`
    : undefined;
}
