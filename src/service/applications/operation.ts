import { userInfo } from "node:os";
import { type ApplicationSpec, attempt, type ObjectKey, type Operation, REGENERATE } from "../../model/index.ts";
import { ALLOW_EMPTY, syncOperation } from "../../policy/index.ts";

/** What someone who asks for a sync may choose. */
export interface SyncChoices {
  /** For each source, a revision in place of its `targetRevision`. */
  readonly revisions?: readonly (string | undefined)[];
  readonly prune?: boolean;
  readonly allowEmpty?: boolean;
  readonly dryRun?: boolean;
  readonly resource?: readonly ObjectKey[];
  readonly force?: boolean;
  readonly replace?: boolean;
  /** Renew the values that charts make up. */
  readonly regenerate?: boolean;
  readonly serverSide?: boolean;
  readonly applyOutOfSyncOnly?: boolean;
  readonly strategy?: "apply" | "hook";
  readonly retryLimit?: number;
}

/** Who the history says started an operation. A container may have no name for its user. */
export const initiator = (): Operation["initiatedBy"] => ({ username: attempt(() => userInfo().username) });

/** A choice replaces only the option of its own name: the spec's `Prune=false` must survive `--server-side`. */
function syncOptionsFrom({ syncPolicy }: ApplicationSpec, choices: SyncChoices): string[] {
  const switched = {
    Replace: choices.replace,
    ServerSideApply: choices.serverSide,
    ApplyOutOfSyncOnly: choices.applyOutOfSyncOnly,
  };
  const names = Object.entries(switched).flatMap(([name, on]) => (on ? name : []));
  const kept = (syncPolicy?.syncOptions ?? []).filter((item) => !names.some((name) => item.startsWith(`${name}=`)));
  return [...kept, ...names.map((name) => `${name}=true`), ...(choices.regenerate ? [REGENERATE] : [])];
}

/** The operation that this machine's user asks for. */
export function operationFor(spec: ApplicationSpec, choices: SyncChoices): Operation {
  const { revisions, prune, dryRun, resource, force, strategy = "hook", retryLimit, allowEmpty } = choices;
  const { retry } = spec.syncPolicy ?? {};
  return syncOperation(spec, {
    revisions,
    prune,
    dryRun,
    syncOptions: syncOptionsFrom(spec, choices),
    syncStrategy: { [strategy]: { force } },
    resources: resource && [...resource],
    initiatedBy: initiator(),
    info: allowEmpty ? [ALLOW_EMPTY] : undefined,
    retry: retryLimit === undefined ? retry : { ...retry, limit: retryLimit },
  });
}
