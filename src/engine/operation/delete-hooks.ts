import { type Application, sourcesOf, stateOf, TercetError } from "../../model/index.ts";
import type { Rendered, RenderedObject } from "../../source/index.ts";
import { hookPhasesOf, type Pinned, pinnedTo, revisionsOf } from "../../sync/index.ts";

export interface HookSearch {
  readonly render: (pinned: Pinned) => Promise<Rendered>;
  /** No project says any more what Git may bring. */
  readonly syncedOnly?: boolean;
}

const deleteHooksOf = (rendered: Rendered): RenderedObject[] =>
  rendered.objects().filter(({ object }) => hookPhasesOf(object)?.some((phase) => phase.endsWith("Delete")));

function lastSynced({ status }: Application): Pinned | undefined {
  const { operation, syncResult } = status?.operationState ?? {};
  const holder = [status?.history?.at(-1), operation?.sync?.dryRun ? undefined : syncResult].find(
    (each) => each && sourcesOf(each).length > 0 && revisionsOf(each),
  );
  return holder && pinnedTo(holder, revisionsOf(holder));
}

/** Whether no sync has written anything, and none of Git's objects exists. */
function hasDeployedNothing({ status }: Application): boolean {
  const { history = [], resources = [], operationState } = status ?? {};
  const results = operationState?.operation.sync?.dryRun ? [] : (operationState?.syncResult?.resources ?? []);
  const hasWritten = history.length > 0 || results.some((each) => each.status === "Synced");
  return !hasWritten && resources.length > 0 && resources.every(({ health }) => health?.status === "Missing");
}

/**
 * The hooks that deleting an application runs. Git's come first, so that a commit can mend one that fails, or take it out.
 * Where Git has none, as when the same commit removed the folder, those of the last sync run.
 */
export async function deleteHooksFor(
  application: Application,
  { render, syncedOnly }: HookSearch,
): Promise<RenderedObject[]> {
  // There is nothing to tear down, and perhaps no namespace to do it in.
  if (hasDeployedNothing(application)) return [];
  const synced = lastSynced(application);
  const unlessBroken = (error: unknown): undefined => {
    if (!(error instanceof TercetError)) throw error;
    return undefined;
  };
  const current = syncedOnly ? undefined : await render(pinnedTo(application.spec)).catch(unlessBroken);
  const hooks = current ? deleteHooksOf(current) : [];
  const { attempt = 0, hooks: results = [] } = stateOf(application).deletion ?? {};
  const hasFailed = attempt > 0 || results.some(({ hookPhase }) => hookPhase === "Failed");
  if (hooks.length > 0 || !synced || (current && hasFailed)) return hooks;
  return deleteHooksOf(await render(synced));
}
