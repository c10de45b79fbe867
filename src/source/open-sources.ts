// The revisions that one render of an application works on.
import { type ApplicationSource, displayUrl, messageOf, TercetError } from "../model/index.ts";
import { localSnapshots, uploadedSnapshots } from "./fetch/local.ts";
import type { Remotes } from "./fetch/remotes.ts";
import type { Snapshot } from "./tree.ts";
import type { RenderRequest } from "./types.ts";

/** Waits for all, so that nothing is still at work when the first failure is thrown. */
export async function allOrFirstFailure<T>(promises: readonly Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(promises);
  return Promise.all(promises);
}

/** Has a failure say which of several sources it is of. */
export const naming = <T>(sources: readonly ApplicationSource[], index: number, work: Promise<T>): Promise<T> =>
  work.catch((error: unknown) => {
    const which = sources.length > 1 ? `Source ${index + 1} (${displayUrl(sources[index]?.repoURL ?? "")}): ` : "";
    throw !which && error instanceof TercetError ? error : new TercetError(which + messageOf(error), { cause: error });
  });

/** A snapshot for each source. */
export async function openAll(request: RenderRequest, remotes: Remotes): Promise<Snapshot[]> {
  const { sources, revisions, localDir, upload, progress } = request;
  const uploaded = upload ? uploadedSnapshots(upload, sources, request.settings.limits) : [];
  const local = localDir === undefined ? uploaded : await localSnapshots(localDir, sources);
  const open = async (source: ApplicationSource, index: number): Promise<Snapshot> => {
    const fetching = <T>(work: Promise<T>): Promise<T> =>
      progress?.during(() => ({ kind: "source", url: displayUrl(source.repoURL) }), work) ?? work;
    const snapshot = await fetching(remotes.open(source, revisions?.[index] || (source.targetRevision ?? "")));
    return { ...snapshot, tree: () => fetching(snapshot.tree()) };
  };
  return allOrFirstFailure(
    sources.map(async (source, index) => local[index] ?? naming(sources, index, open(source, index))),
  );
}

/** A source's own snapshot under the empty name, and those of the others under their `ref`. */
export function visibleTo(
  index: number,
  sources: readonly ApplicationSource[],
  snapshots: readonly Snapshot[],
): Map<string, Snapshot> {
  const references = sources.flatMap(({ ref }, at) => (ref ? [[ref, snapshots[at] as Snapshot] as const] : []));
  return new Map([...references, ["", snapshots[index] as Snapshot]]);
}
