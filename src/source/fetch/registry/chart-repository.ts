import {
  didYouMean,
  type Limits,
  objectsAt,
  parseYaml,
  stringAt,
  TercetError,
  valueAt,
  withoutFinalSlashes,
} from "../../../model/index.ts";
import { accessFrom, authorizationOf } from "../access/index.ts";
import { bodyOf, type HttpContext, httpGet, shown } from "./http.ts";

export interface ChartRelease {
  readonly version: string;
  readonly url: string;
}

/** Cuts one chart's part out of an index as Helm writes it. A whole index can take seconds to parse. */
function sectionOf(index: string, chart: string): string | undefined {
  const entries = index.search(/^entries:\n {2}\S/m);
  const start = entries < 0 ? -1 : index.indexOf(`\n  ${chart}:\n`, entries);
  if (start < 0) return undefined;
  const next = /\n(?: {2})?[^\s#-]/g;
  next.lastIndex = start + 1;
  return `entries:${index.slice(start, next.exec(index)?.index)}\n`;
}

export function releasesIn(index: string, repository: string, chart: string, limits: Limits): ChartRelease[] {
  const name = `${shown(repository)}/index.yaml`;
  const section = sectionOf(index, chart);
  const parsed = parseYaml(section && !/: \*\w/.test(section) ? section : index, name, limits);
  const releases = objectsAt(parsed, "entries", chart).flatMap((entry) => {
    const [version, url] = [stringAt(entry, "version"), stringAt(entry, "urls", 0)];
    return version && url ? { version, url } : [];
  });
  if (releases.length > 0) return releases;
  const charts = Object.keys(valueAt(parsed, "entries") ?? {});
  throw new TercetError(`${name} lists no chart named "${chart}".${didYouMean(chart, charts)}`);
}

export const folderOf = (repository: string): string => `${withoutFinalSlashes(repository.replace(/[?#].*/s, ""))}/`;

/** As with Helm, a relative URL gets the query of the repository's, which may be a signature. */
function urlIn(repository: string, reference: string): string {
  const folder = folderOf(repository);
  if (URL.canParse(reference) || !URL.canParse(reference, folder)) return reference;
  const [url, { origin, search }] = [new URL(reference, folder), new URL(repository)];
  if (search && url.origin === origin) url.search = search;
  return url.href;
}

export async function fetchIndex(repository: string, connection: HttpContext): Promise<string> {
  const headers = { authorization: authorizationOf(connection.access) };
  return bodyOf(await httpGet(urlIn(repository, "index.yaml"), headers, connection)).toString();
}

/**
 * An index may name another host. That host gets the credentials only with `passCredentials`.
 * Helm does not check the index's digest, and many an index has a stale one.
 */
export async function fetchRelease(
  repository: string,
  release: ChartRelease,
  connection: HttpContext,
  passCredentials: boolean,
): Promise<Buffer> {
  const url = urlIn(repository, release.url);
  const access = passCredentials ? connection.access : accessFrom(repository, connection.access, url);
  return bodyOf(await httpGet(url, { authorization: authorizationOf(access) }, { ...connection, access }));
}

/** The repository and the tag or digest of a release that lies in a registry. */
export function inRegistry({ url, version }: ChartRelease): { url: string; reference: string } | undefined {
  const [, repository, tag, digest] = /^(oci:\/\/[^/]+\/[^:@]+)(?::([^@]+))?(?:@(.+))?$/.exec(url) ?? [];
  return repository ? { url: repository, reference: digest ?? tag ?? version } : undefined;
}
