// Tercet's own triggers. Each is used where the ConfigMap has none of its name.
import type { Application, OperationState } from "../../model/index.ts";
import { isRollback } from "../../policy/index.ts";
import { revisionsOf } from "../../sync/index.ts";

export interface BuiltInTrigger {
  /** Goes on from "It fires when". */
  readonly firesWhen: string;
  readonly template: string;
  /** The hash in its keys. Under a name of Argo CD's catalog it is that trigger's, so that Argo CD repeats nothing. */
  readonly hash: string;
  /** Nothing while it does not hold. */
  holds(application: Application): { readonly since: string | undefined } | undefined;
  /** By default, the revision of the last sync. */
  oncePer?(application: Application): string;
  /** Whether the trouble has ended, so that the next is told even at the same revision. */
  isOver?(application: Application): boolean;
  /** Names an event that outdates all that was told: it is told at a known revision, and so are those after it. */
  startsAnew?(application: Application): string | undefined;
}

const OWN = "tercet";

/** The last sync, if it is in one of these phases and changes the cluster. */
export function syncIn({ status }: Application, ...phases: string[]): OperationState | undefined {
  const last = status?.operationState;
  return last && phases.includes(last.phase) && !last.operation?.sync?.dryRun ? last : undefined;
}

const startOfSync = ({ status }: Application): string =>
  String(Date.parse(status?.operationState?.startedAt ?? "") / 1000);

const whileSync =
  (...phases: string[]): BuiltInTrigger["holds"] =>
  (application) => {
    const last = syncIn(application, ...phases);
    return last && { since: last.finishedAt ?? last.startedAt };
  };

function whileCondition(type: string): Pick<BuiltInTrigger, "hash" | "holds" | "oncePer" | "isOver"> {
  const find = ({ status }: Application) => status?.conditions?.find((condition) => condition.type === type);
  return {
    hash: OWN,
    holds: (application) => find(application) && { since: find(application)?.lastTransitionTime },
    oncePer: () => "",
    // A comparison that failed says nothing of it.
    isOver: (application) => !find(application) && application.status?.sync?.status !== "Unknown",
  };
}

/** Argo CD does not mark its rollbacks. They apply the source and revision of an earlier entry of the history, without hooks. */
function restoresEarlier({ status }: Application, { operation, startedAt }: OperationState): boolean {
  const { sync, initiatedBy } = operation;
  if (!sync?.syncStrategy?.apply || !(sync.source || sync.sources?.length)) return false;
  const earlier = (status?.history ?? []).filter(
    (entry, index, all) => index < all.length - 1 || entry.deployStartedAt !== startedAt,
  );
  const isRestored = (entry: (typeof earlier)[number]): boolean =>
    String(revisionsOf(entry)) === String(revisionsOf(sync));
  // A sync that failed has left no entry, so an automated rollback may restore the latest.
  return (initiatedBy?.automated ? earlier : earlier.slice(0, -1)).some(isRestored);
}

export const USUAL_TRIGGERS = ["on-deployed", "on-sync-failed", "on-health-degraded"];

export const BUILT_IN_TRIGGERS: Readonly<Record<string, BuiltInTrigger>> = {
  "on-created": {
    firesWhen: "the Application is new",
    template: "app-created",
    hash: "X_5TO4MPCKAyY0ipFgr6_IraRNs",
    holds: ({ metadata }) => (metadata.deletionTimestamp ? undefined : { since: metadata.creationTimestamp }),
    oncePer: ({ metadata }) => metadata.name,
  },
  "on-deleted": {
    firesWhen: "the Application is deleted",
    template: "app-deleted",
    hash: "BmlU8P6R19BGtNv5gj8udVypmxQ",
    holds: ({ metadata }) => (metadata.deletionTimestamp ? { since: metadata.deletionTimestamp } : undefined),
    oncePer: ({ metadata }) => metadata.name,
  },
  "on-deployed": {
    firesWhen: "the last sync has succeeded and the Application is Healthy",
    template: "app-deployed",
    hash: "qyWrLKXYec9qR5FVB0ylUEJLjFg",
    holds(application) {
      const [last, health] = [syncIn(application, "Succeeded"), application.status?.health];
      if (!last || health?.status !== "Healthy") return undefined;
      const [ended, healthy] = [last.finishedAt ?? "", health.lastTransitionTime ?? ""];
      // To turn Healthy an hour after the sync is a recovery, and does not make the deployment new.
      const isRollout = healthy > ended && Date.parse(healthy) - Date.parse(ended) < 3_600_000;
      return { since: isRollout ? healthy : ended };
    },
    // Or the last word would be that the abandoned revision is deployed.
    startsAnew(application) {
      const last = syncIn(application, "Succeeded");
      return last?.operation && isRollback(last.operation) ? startOfSync(application) : undefined;
    },
  },
  "on-health-degraded": {
    firesWhen: "the Application is Degraded",
    template: "app-health-degraded",
    hash: "zoG5zUjYGjimkwCGgIQGjx1hO5s",
    holds({ status }) {
      if (status?.health?.status !== "Degraded") return undefined;
      return {
        since: [status.health.lastTransitionTime, status.operationState?.startedAt].filter(Boolean).sort().at(-1),
      };
    },
    isOver: ({ status }) => status?.health?.status === "Healthy",
  },
  "on-sync-failed": {
    firesWhen: "the last sync has failed",
    template: "app-sync-failed",
    hash: "QocUZC1QzO--b2WEwALX85YPE5o",
    holds: whileSync("Failed", "Error"),
    isOver: (application) => Boolean(syncIn(application, "Running", "Succeeded")),
  },
  "on-sync-running": {
    firesWhen: "a sync is running",
    template: "app-sync-running",
    hash: "ic91dZU3WrtgRdlZCpg-L8ARI0Q",
    // Until the revision is known, the message would come once without it and once with it.
    holds: (application) =>
      revisionsOf(application.status?.operationState?.syncResult) ? whileSync("Running")(application) : undefined,
  },
  "on-sync-status-unknown": {
    firesWhen: "the Application cannot be compared with Git",
    template: "app-sync-status-unknown",
    hash: "6SzWb05EK-0v90hwjyytTbN7S6A",
    holds: ({ status }) =>
      status?.sync?.status === "Unknown" ? { since: status.conditions?.[0]?.lastTransitionTime } : undefined,
    isOver: ({ status }) => ["Synced", "OutOfSync"].includes(status?.sync?.status ?? ""),
  },
  "on-sync-succeeded": {
    firesWhen: "the last sync has succeeded",
    template: "app-sync-succeeded",
    hash: "IwKhHw9Hu8IE3z5Y8CQE4vReLYs",
    holds: whileSync("Succeeded"),
  },
  "on-field-conflict": {
    firesWhen: "another controller keeps changing a field back",
    template: "app-field-conflict",
    ...whileCondition("FieldConflictWarning"),
  },
  "on-prune-confirmation": {
    firesWhen: "a prune waits for confirmation",
    template: "app-prune-confirmation",
    ...whileCondition("PruneConfirmationWarning"),
  },
  "on-rollback": {
    firesWhen: "the last sync has restored an earlier one",
    template: "app-rolled-back",
    hash: OWN,
    holds(application) {
      const last = syncIn(application, "Succeeded");
      return last && (isRollback(last.operation) || restoresEarlier(application, last))
        ? { since: last.finishedAt }
        : undefined;
    },
    oncePer: startOfSync,
  },
};
