import {
  type Application,
  type ApplicationSource,
  type ApplicationSpec,
  hasMultipleSources,
  type OperationState,
  type SyncResult,
  sourcesOf,
} from "../model/index.ts";

/** The sources of an attempt, and the revisions where they are already fixed. */
export interface Pinned {
  readonly sources: readonly ApplicationSource[];
  readonly revisions?: readonly (string | undefined)[];
  readonly multiple: boolean;
}

/** The sources that a spec, a request or a result names. */
export const pinnedTo = (
  holder: Pick<ApplicationSpec, "source" | "sources">,
  revisions?: Pinned["revisions"],
): Pinned => ({
  sources: sourcesOf(holder),
  multiple: hasMultipleSources(holder),
  revisions,
});

export function syncResultFor({ sources, revisions = [], multiple }: Pinned): SyncResult {
  const resolved = revisions.map((revision) => revision ?? "");
  return multiple
    ? { revision: "", revisions: resolved, source: sources[0], sources: [...sources] }
    : { revision: resolved[0] ?? "", source: sources[0] };
}

export const revisionsOf = (holder: { revision?: string; revisions?: string[] } | undefined): string[] | undefined =>
  holder?.revisions?.length ? holder.revisions : holder?.revision ? [holder.revision] : undefined;

/** What an attempt syncs: what an earlier one did, or else what the request names, or else the spec. */
export function pinnedBy({ operation, syncResult, retryCount }: OperationState, { spec }: Application): Pinned {
  const requested = operation.retry?.refresh && retryCount ? undefined : operation.sync;
  const holder = [syncResult, requested].find((each) => each && sourcesOf(each).length > 0) ?? spec;
  const revisions = (revisionsOf(syncResult) ?? revisionsOf(requested))?.map((each) => each || undefined);
  return pinnedTo(holder, revisions);
}
