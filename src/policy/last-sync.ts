import {
  type Application,
  type ApplicationSpec,
  type FailedSync,
  hashJson,
  isObject,
  operationNote,
  type OperationState,
  sourcesOf,
  stateOf,
} from "../model/index.ts";
import { revisionsOf } from "../sync/index.ts";
import type { ComparisonSummary } from "./situation.ts";

/** Neither selective nor a dry run. */
export const isFullSync = ({ operation }: OperationState): boolean =>
  !operation.sync?.dryRun && !operation.sync?.resources?.length;

/** How the last sync went, if it was a full one and failed. A dry run since then does not count. */
export function lastFailure(application: Application): FailedSync | undefined {
  const [note, last] = [operationNote(application), application.status?.operationState];
  if (last?.operation.sync?.dryRun) return note?.failedBefore;
  if (!hasFailed(last) || !isFullSync(last)) return undefined;
  return {
    // No render has the empty fingerprint, so what a freeze has ended is tried again.
    fingerprint: note?.frozen ? "" : note?.fingerprint,
    options: note?.options,
    of: deploymentId(last.syncResult),
    message: last.message,
  };
}

export const hasFailed = (state: OperationState | undefined): state is OperationState & { phase: "Failed" | "Error" } =>
  state?.phase === "Failed" || state?.phase === "Error";

type Deployment = Pick<ApplicationSpec, "source" | "sources"> & { revision?: string; revisions?: string[] };

/** Argo CD's copy of a source leaves out what is empty or false, and adds an empty `jsonnet`. Helm's values are data. */
function meaningOf(value: unknown): unknown {
  if (Array.isArray(value)) return value.length > 0 ? value.map(meaningOf) : undefined;
  if (!isObject(value)) return value || undefined;
  const entries = Object.entries(value)
    .map(([key, item]) => [key, key === "valuesObject" ? item : meaningOf(item)])
    .filter(([, item]) => item !== undefined);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** Equal for the same revisions of the same sources. */
export const deploymentId = (deployment: Deployment = {}): string =>
  hashJson([revisionsOf(deployment), meaningOf(sourcesOf(deployment))]).slice(0, 16);

/** The `deploymentId` of what Git has now. */
export const wantedId = ({ spec }: Application, { revisions }: ComparisonSummary): string =>
  deploymentId({ ...spec, revisions: [...revisions] });

/** Whoever changes one of these after a failure does so to mend it. */
export const optionsId = ({ spec }: Application): string =>
  hashJson([spec.project, spec.syncPolicy?.syncOptions, spec.ignoreDifferences]).slice(0, 16);

/** Whether a sync now would do just what an earlier one set out to do. What was not noted counts as the same. */
export function isSameWorkAs(
  earlier: Pick<FailedSync, "fingerprint" | "options">,
  application: Application,
  summary: ComparisonSummary,
): boolean {
  const { fingerprint = summary.fingerprint, options = optionsId(application) } = earlier;
  return fingerprint === summary.fingerprint && options === optionsId(application);
}

/** Whether Git or the spec has moved on from what the stored operation syncs. */
export function isOvertaken(application: Application, summary: ComparisonSummary): boolean {
  const [{ held }, note] = [stateOf(application), operationNote(application)];
  if (held) return held.fingerprint !== summary.fingerprint;
  if (note) return !note.fingerprint || !isSameWorkAs(note, application, summary);
  // One that Argo CD began has no note until it has been rendered here.
  const syncing = application.status?.operationState?.syncResult;
  return deploymentId(syncing) !== wantedId(application, summary);
}

export const destinationId = ({ spec }: Application): string => hashJson(spec.destination).slice(0, 16);

/** Whether the operation was prepared for another destination. Its sources are fixed, and were not meant for this one. */
export function hasMoved(application: Application): boolean {
  const noted = operationNote(application)?.destination;
  return noted !== undefined && noted !== destinationId(application);
}
