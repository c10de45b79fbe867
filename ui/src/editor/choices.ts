// What a repository offers for the fields of a source.
import { ARGO, type Query, withQuery } from "../api/http.ts";
import type { RepositoryItem } from "../api/types.ts";

export const KINDS = ["Folder", "Helm chart"] as const;
export type Kind = (typeof KINDS)[number];

export interface Refs {
  readonly branches?: readonly string[];
  readonly tags?: readonly string[];
}

export interface Charts {
  readonly items?: readonly { readonly name: string; readonly versions: readonly string[] }[];
}

/** Values by their heading. */
export type Choices = Readonly<Record<string, readonly string[] | undefined>>;

export const contentsUrl = (url: string, what: string, query: Query): string =>
  withQuery(`${ARGO}/repositories/${encodeURIComponent(url)}/${what}`, query);

const plain = (url: string): string => url.toLowerCase().replace(/(?:\.git)?\/*$/, "");

export const registeredAs = (url: string, items: readonly RepositoryItem[] = []): RepositoryItem | undefined =>
  items.find(({ repo }) => plain(repo) === plain(url));

/** A source as the other kind. A branch means nothing to a chart, nor a version to Git. */
export function asKind(source: unknown, kind: Kind): object {
  const { path: _path, chart: _chart, ...rest } = (source ?? {}) as Record<string, unknown>;
  return kind === "Folder"
    ? { ...rest, path: ".", targetRevision: "HEAD" }
    : { ...rest, chart: "", targetRevision: "" };
}

/** Whether it is worth asking for the folders at a revision, which may be half typed. */
export const isWhole = (revision: string, { branches = [], tags = [] }: Refs): boolean =>
  ["", "HEAD", ...branches, ...tags].includes(revision) || /^[0-9a-f]{40}$/.test(revision);

/** The highest first, and a release before its candidates. */
export function byVersion(versions: readonly string[] = []): string[] {
  const keyOf = (version: string): string => version.replace(/^v|\+.*/g, "").replace(/^[^-]*$/, "$&-zzzz");
  return versions.toSorted((a, b) => keyOf(b).localeCompare(keyOf(a), "en", { numeric: true }));
}

export const foldersOf = (items: readonly { path: string; type: string }[] = []): Choices =>
  Object.fromEntries(
    Object.entries({ Directory: "Manifests", Kustomize: "Kustomize", Helm: "Helm" }).map(([type, heading]) => [
      heading,
      items.flatMap((item) => (item.type === type ? item.path : [])).sort(),
    ]),
  );
