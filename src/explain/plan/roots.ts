import type { Home } from "../../home/index.ts";
import {
  type Application,
  type ApplicationSet,
  applicationKey,
  type CheckedFile,
  checkApplicationFile,
  jsonEqual,
  TercetError,
} from "../../model/index.ts";
import { lookupFor } from "../../service/index.ts";
import type { Merge, Proposal, Sources } from "../../source/index.ts";
import type { Basis } from "./basis.ts";

type Root = Application | ApplicationSet;

/** What the files that a plan starts at hold without the merge, and with it. */
export interface RootVersions {
  readonly merge: Merge;
  readonly base: readonly CheckedFile[];
  readonly merged: readonly CheckedFile[];
}

export const placed = <T extends Root>(root: T, { namespace }: Home): T => ({
  ...root,
  metadata: { ...root.metadata, namespace: root.metadata.namespace ?? namespace },
});

/** Nothing where the merge has none of the files. */
export async function readRootVersions(
  { home, startedAt }: Basis,
  sources: Sources,
  proposal: Proposal,
  { repository: repoURL, rootFiles: paths = [] }: { repository: string; rootFiles?: readonly string[] },
): Promise<RootVersions | undefined> {
  if (paths.length === 0) return undefined;
  const lookup = lookupFor(home, "default", startedAt);
  const [merge, repository] = [await proposal.merge(lookup, { repoURL }), sources.repository(lookup, repoURL)];
  const { checkSet } = await import("../../appset/index.ts");
  const filesAt = async (commit: string): Promise<(CheckedFile & { path: string })[]> => {
    const tree = await repository.tree(commit, { submodules: false });
    const entries = await Promise.all(paths.map((path) => tree.entry(path)));
    const present = paths.filter((_path, at) => entries[at]?.type === "file");
    const contents = await tree.read(present);
    return present.map((path, at) => ({ path, ...checkApplicationFile(contents[at] as Buffer, path, checkSet) }));
  };
  const [base, merged] = await Promise.all([filesAt(merge.base), filesAt(merge.commit)]);
  for (const { path, problems } of merged) {
    const error = problems.find(({ severity }) => severity === "error");
    if (error) throw new TercetError(`With the merge, ${path}:${error.line}: ${error.message}`);
  }
  return merged.length > 0 ? { merge, base, merged } : undefined;
}

/** A root as it is given, unless the merge adds or edits it. */
export function sidesOf<T extends Root>(
  root: T,
  home: Home,
  versions: RootVersions | undefined,
): { before?: T; after: T } {
  const find = (files: readonly CheckedFile[] = []): T | undefined =>
    files
      .flatMap(({ applications, sets }): Root[] => [...applications, ...sets])
      .map((each) => placed(each, home))
      .find((each): each is T => each.kind === root.kind && applicationKey(each) === applicationKey(root));
  const [before, after] = [find(versions?.base), find(versions?.merged)];
  return after && !jsonEqual(before, after) ? { before, after } : { before: root, after: root };
}
