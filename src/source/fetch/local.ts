import { resolve } from "node:path";
import { type ApplicationSource, type Limits, TercetError } from "../../model/index.ts";
import type { Snapshot } from "../tree.ts";
import { sameRepository } from "./access/index.ts";
import { archiveSnapshot } from "./archive-snapshot.ts";
import { remoteUrls } from "./checkout.ts";
import { isGitSource } from "./remotes.ts";
import { localTree, workingRoot } from "./working-tree.ts";

/** A clone is also the repository that a source names by its path. */
async function namesOf(folder: string): Promise<string[]> {
  const root = workingRoot(resolve(folder)) ?? folder;
  return [root, ...(await remoteUrls(root))];
}

/** A working tree in the place of each source that it stands for. Among several Git repositories, its remotes decide. */
export async function localSnapshots(
  folder: string,
  sources: readonly ApplicationSource[],
): Promise<(Snapshot | undefined)[]> {
  const all = sources.filter(isGitSource);
  if (all.length === 0)
    throw new TercetError("A local directory stands in for a Git source, and this application has none.");
  const isOne = all.every(({ repoURL }) => sameRepository(repoURL, all[0]?.repoURL ?? ""));
  const remotes = isOne ? undefined : await namesOf(folder);
  const replaced = all.filter(({ repoURL }) => remotes?.some((remote) => sameRepository(remote, repoURL)) ?? true);
  if (replaced.length === 0) {
    throw new TercetError(
      `The application has several Git repositories, and ${folder} is a clone of none. Give a clone of one.`,
    );
  }
  const paths = replaced.flatMap(({ path }) => path || []);
  const tree = await localTree(folder, paths);
  return sources.map((source) =>
    replaced.includes(source) ? { revision: "local", tree: async () => tree } : undefined,
  );
}

/** An archive of files in the place of the first Git repository. It is never taken for a clone, so git does not read it. */
export function uploadedSnapshots(
  bytes: Buffer,
  sources: readonly ApplicationSource[],
  limits: Limits,
): (Snapshot | undefined)[] {
  const first = sources.find(isGitSource);
  if (!first) throw new TercetError("Uploaded files stand in for a Git source, and this application has none.");
  const snapshot = archiveSnapshot("local", "The upload", limits, async () => ({ bytes, isChart: false }));
  return sources.map((source) =>
    isGitSource(source) && sameRepository(source.repoURL, first.repoURL) ? snapshot : undefined,
  );
}
