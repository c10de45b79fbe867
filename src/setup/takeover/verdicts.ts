import { type Home, resolveDestination } from "../../home/index.ts";
import {
  ANNOTATION,
  annotationOf,
  type Application,
  applicationKey,
  attempt,
  automationOf,
  describeKey,
  freezeOf,
  IN_CLUSTER,
  isUnderWay,
  jsonEqual,
  keyOfStatus,
} from "../../model/index.ts";
import { isSkipped } from "../../policy/index.ts";
import { revisionsOf, someOf } from "../../sync/index.ts";
import type { Verdict, Verdicts } from "./record.ts";

/** Who a takeover's freezes are by. */
export const FREEZER = "tercet takeover";

export interface VerdictDifference {
  /** `namespace/name`. */
  readonly application: string;
  readonly message: string;
  /** The new controller cannot be trusted with it. */
  readonly grave: boolean;
  /** A second comparison may not find it. */
  readonly isPassing?: boolean;
}

export const isSyncing = ({ operation, status }: Application): boolean =>
  Boolean(operation) || isUnderWay(status?.operationState);

export const isRefreshing = (application: Application): boolean =>
  annotationOf(application, ANNOTATION.refresh) !== undefined;

/** Also one whose time is up. */
export const takeoverFreezeOf = (application: Application): ReturnType<typeof freezeOf> => {
  const freeze = freezeOf(application, 0);
  return freeze?.by === FREEZER ? freeze : undefined;
};

/** A set may sync an application that has no automation of its own. */
export const isAutomated = ({ spec, metadata }: Application): boolean =>
  Boolean(automationOf(spec) || metadata.ownerReferences?.some(({ kind }) => kind === "ApplicationSet"));

/** Whether a takeover has to freeze an application until a time, or with none for good. It never cuts a freeze short. */
export function needsFreeze(application: Application, until: string | undefined): boolean {
  const own = takeoverFreezeOf(application);
  const isLeftAlone = own ? !own.until : freezeOf(application) !== undefined;
  if (isLeftAlone) return false;
  if (until === undefined) return true;
  // A freeze would end a running automated sync, whose hooks would then run again.
  return isAutomated(application) && !isSyncing(application) && (own?.until ?? "") <= until;
}

export const destinationOf = ({ spec }: Application, home: Home): ReturnType<typeof resolveDestination> | undefined =>
  attempt(() => resolveDestination(home, spec.destination, IN_CLUSTER.server));

export const verdictOf = ({ status }: Application): Verdict => ({
  sync: status?.sync?.status ?? "Unknown",
  health: status?.health?.status ?? "Unknown",
  revisions: [...(revisionsOf(status?.sync) ?? [])],
  syncedAt: status?.operationState?.startedAt ?? "",
  work: (status?.resources ?? [])
    .filter((each) => each.status === "OutOfSync")
    .map((each) => `${each.requiresPruning ? "prune" : "write"} ${describeKey(keyOfStatus(each))}`),
});

/** Of the applications that are at rest, and that a controller looks at. */
export const verdictsOf = (applications: readonly Application[], home: Home): Verdicts =>
  Object.fromEntries(
    applications
      .filter((each) => each.status?.sync && !isSyncing(each) && !each.metadata.deletionTimestamp)
      .filter((each) => !isSkipped(each, destinationOf(each, home)))
      .map((each) => [applicationKey(each), verdictOf(each)]),
  );

/** The keys of those that are syncing, or that were when the `verdicts` were noted. */
export const uncheckedAmong = (applications: readonly Application[], verdicts: Verdicts, home: Home): string[] => [
  ...applications.filter(isSyncing).map(applicationKey),
  ...Object.keys(verdictsOf(applications, home)).filter((key) => !(key in verdicts)),
];

function causeOf({ status }: Application): string {
  const error = status?.conditions?.find(({ type }) => type.endsWith("Error"));
  // Its text may quote a tool's arguments.
  return error ? `, with a ${error.type}` : "";
}

/** How an application's verdict differs from the other controller's. A commit or a sync since then excuses most. */
export function differenceOf(was: Verdict, application: Application): VerdictDifference | undefined {
  const is = verdictOf(application);
  const differs = (message: string, grave: boolean): VerdictDifference => ({
    application: applicationKey(application),
    message,
    grave,
  });
  if (isRefreshing(application)) return differs("was not compared in time", true);
  if (is.sync === "Unknown" && was.sync === "Unknown") return undefined;
  if (is.sync === "Unknown")
    return { ...differs(`was ${was.sync}, and is Unknown${causeOf(application)}`, true), isPassing: true };
  const hasMoved = was.syncedAt !== is.syncedAt || (was.sync !== "Unknown" && !jsonEqual(was.revisions, is.revisions));
  if (hasMoved)
    return was.sync === is.sync
      ? undefined
      : differs(`is ${is.sync} after a commit or a sync that came meanwhile`, false);
  const known = new Set(was.work);
  const more = is.sync === "OutOfSync" ? is.work.filter((each) => !known.has(each)) : [];
  if (more.length > 0) {
    const grave = was.sync !== "Unknown" || isAutomated(application);
    return differs(`was ${was.sync}, and a sync would now ${someOf(more)}`, grave);
  }
  if (was.health !== is.health) {
    const grave = was.sync !== "Unknown" && ["Degraded", "Missing", "Unknown"].includes(is.health);
    return differs(`was ${was.health}, and is ${is.health}`, grave);
  }
  return was.sync === is.sync ? undefined : differs(`was ${was.sync}, and is ${is.sync}`, is.sync === "OutOfSync");
}
