import { type Application, type ApplicationSource, sourcesOf } from "../../model/index.ts";
import { locationOf } from "../fetch/access/index.ts";
import { highestMatch, isRange, withTagPrefix } from "../fetch/version-range.ts";
import type { Push } from "./providers.ts";

/** Host and path, which are the same over HTTPS and SSH. */
function repositoryOf(url: string): string | undefined {
  const location = locationOf(url);
  if (!location?.host) return undefined;
  const path = location.url.replace(/^[a-z]+:\/\/[^/]*|^[^/]*:/, "").replace(/^\/|(?:\.git)?\/?$/g, "");
  return `${location.host.replace(/^(?:alt)?ssh\./, "")}/${path.toLowerCase()}`;
}

function follows({ targetRevision, tagPrefix = "" }: ApplicationSource, { refs, defaultBranch }: Push): boolean {
  if (!targetRevision || targetRevision === "HEAD") {
    return refs.some((ref) => (defaultBranch ? ref === `refs/heads/${defaultBranch}` : ref.startsWith("refs/heads/")));
  }
  const name = withTagPrefix(targetRevision, tagPrefix);
  if (["", "refs/", "refs/heads/", "refs/tags/"].some((prefix) => refs.includes(prefix + name))) return true;
  const start = `refs/tags/${tagPrefix}`;
  const versions = refs.filter((ref) => ref.startsWith(start)).map((ref) => ref.slice(start.length));
  return isRange(targetRevision) && highestMatch(targetRevision, versions) !== undefined;
}

/** Whether one of an application's sources follows a branch or tag that was pushed. */
export function pushAffects(push: Push, application: Application): boolean {
  const pushed = push.urls.flatMap((url) => repositoryOf(url) ?? []);
  return sourcesOf(application.spec).some(
    (source) => !source.chart && pushed.includes(repositoryOf(source.repoURL ?? "") ?? "") && follows(source, push),
  );
}
