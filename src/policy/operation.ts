import {
  type ApplicationSpec,
  type HistoryEntry,
  hasMultipleSources,
  type Operation,
  type SyncOperation,
} from "../model/index.ts";

/** What may be chosen of a sync. Options and retries that are not mentioned are the spec's. */
export interface SyncChoice
  extends Omit<SyncOperation, "revision" | "revisions" | "source" | "sources">,
    Omit<Operation, "sync"> {
  /** For each source, a revision in place of its `targetRevision`. */
  readonly revisions?: readonly (string | undefined)[];
}

function operationOf({ syncPolicy }: ApplicationSpec, from: SyncOperation, choice: SyncChoice): Operation {
  const { prune, dryRun, syncStrategy, resources, manifests, initiatedBy, info } = choice;
  const { syncOptions, retry } = { ...syncPolicy, ...choice };
  const sync = {
    ...from,
    prune: prune || undefined,
    dryRun: dryRun || undefined,
    syncOptions,
    syncStrategy,
    resources: resources?.length ? resources : undefined,
    manifests: manifests?.length ? manifests : undefined,
  };
  return { sync, initiatedBy, info, retry };
}

/** The operation that syncs to the spec's sources, whoever asks for it. */
export function syncOperation(spec: ApplicationSpec, choice: SyncChoice): Operation {
  const { revisions } = choice;
  const from = hasMultipleSources(spec)
    ? { revisions: revisions?.map((each) => each ?? "") }
    : { revision: revisions?.[0] };
  return operationOf(spec, from, choice);
}

/** The operation that restores an entry of the history. It runs no hooks, and is retried only if that is chosen. */
export function restoreOperation(spec: ApplicationSpec, entry: HistoryEntry, choice: SyncChoice): Operation {
  const { revision, revisions, source, sources } = entry;
  const from = sources?.length ? { sources, revisions } : { source, revision };
  return operationOf(spec, from, { retry: undefined, ...choice, syncStrategy: { apply: {} } });
}
