import { attempt, displayUrl, TercetError } from "../model/index.ts";

/** Any Git URL as an HTTPS one, without its user. */
export function asHttps(repoURL: string): string {
  const url = displayUrl(repoURL);
  const rest = url.includes("://") ? url.replace(/^[^:]*:\/\//, "") : url.replace(/^([^/:]*):\/?/, "$1/");
  return `https://${rest.replace(/^[^/]*@/, "")}`;
}

/** The folders and the name of a repository on its host, without `.git`. None of them is `..`. */
export function segmentsOf(repoURL: string): string[] {
  const url = attempt(() => new URL(asHttps(repoURL)));
  if (!url) throw new TercetError("the repository's address is not a URL.");
  return url.pathname
    .replace(/\.git\/?$/, "")
    .split("/")
    .filter(Boolean);
}

export const fullNameOf = (repoURL: string): string => segmentsOf(repoURL).slice(0, 2).join("/");
