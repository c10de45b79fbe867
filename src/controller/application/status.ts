import type { Health } from "../../health/index.ts";
import {
  type Application,
  type ApplicationStatus,
  type Condition,
  cutNote,
  hasMultipleSources,
  type HistoryEntry,
  type OperationState,
  readResult,
  type ResourceResult,
  stringifyJson,
  timestamp,
  type Warning,
} from "../../model/index.ts";
import { type ComparisonSummary, isFullSync } from "../../policy/index.ts";
import { revisionsOf } from "../../sync/index.ts";

/** An Application must fit etcd's 1.5 MiB, so each of its long lists gets a share of that. */
const LIST_BYTES = 400_000;
const SUMMARY_BYTES = 50_000;
const CONDITIONS = 40;
const LONGEST_MESSAGE = 4000;

const clipped = (text: string): string => (text.length > LONGEST_MESSAGE ? `${text.slice(0, LONGEST_MESSAGE)}…` : text);

const bytesOf = (item: unknown): number => Buffer.byteLength(stringifyJson(item));

/** In a large application, most entries are the very ones of the last pass. */
const [knownBytes, REMEMBERED_FROM] = [new WeakMap<object, number>(), 500];

function rememberedBytesOf(item: object): number {
  const bytes = knownBytes.get(item);
  return bytes ?? knownBytes.set(item, bytesOf(item)).get(item) ?? 0;
}

/** The first items that fit. */
function fitting<T>(items: readonly T[], limit = LIST_BYTES, sizeOf: (item: T) => number = bytesOf): T[] {
  let bytes = 0;
  const beyond = items.findIndex((item) => (bytes += sizeOf(item)) > limit);
  return beyond < 0 ? [...items] : items.slice(0, beyond);
}

/** Each condition keeps the time at which it first held. Errors come first. */
export function conditionsFrom(
  previous: ApplicationStatus | undefined,
  found: readonly Warning[],
  now: number,
): Condition[] | undefined {
  const sorted = found.toSorted((a, b) => Number(b.type.endsWith("Error")) - Number(a.type.endsWith("Error")));
  const cut = {
    type: "TruncatedStatusWarning",
    message: `${sorted.length - CONDITIONS} more conditions are left out. "tercet diff" shows all.`,
  };
  const conditions = (sorted.length > CONDITIONS ? [...sorted.slice(0, CONDITIONS), cut] : sorted).map(
    ({ type, message }) => {
      const before = previous?.conditions?.find((other) => other.type === type && other.message === clipped(message));
      return { type, message: clipped(message), lastTransitionTime: before?.lastTransitionTime ?? timestamp(now) };
    },
  );
  return conditions.length > 0 ? conditions : undefined;
}

function healthFrom(
  previous: ApplicationStatus | undefined,
  { status, message }: Health,
  now: number,
): ApplicationStatus["health"] {
  const since = previous?.health?.status === status ? previous.health.lastTransitionTime : undefined;
  return { status, message: message && clipped(message), lastTransitionTime: since ?? timestamp(now) };
}

function comparedTo({ spec }: Application): NonNullable<ApplicationStatus["sync"]>["comparedTo"] {
  const { source, sources, destination, ignoreDifferences } = spec;
  return { ...(hasMultipleSources(spec) ? { sources } : { source }), destination, ignoreDifferences };
}

export function statusFrom(
  application: Application,
  summary: ComparisonSummary,
  more: readonly Warning[],
  now: number,
): ApplicationStatus {
  const { status: previous, spec } = application;
  const { revisions, sourceTypes, overview } = summary;
  const multiple = hasMultipleSources(spec);
  const isWell = ({ status, health }: ComparisonSummary["resources"][number]): boolean =>
    status === "Synced" && (health?.status ?? "Healthy") === "Healthy";
  const sizeOf = summary.resources.length < REMEMBERED_FROM ? bytesOf : rememberedBytesOf;
  const inOrder = fitting([...summary.resources, ...(summary.hooks ?? [])], LIST_BYTES, sizeOf);
  const whole = inOrder.length >= summary.resources.length;
  const resources = whole
    ? inOrder
    : fitting(
        [...summary.resources.filter((each) => !isWell(each)), ...summary.resources.filter(isWell)],
        LIST_BYTES,
        sizeOf,
      );
  const cut = `status.resources lists ${resources.length} of ${summary.resources.length} objects, problems first, to keep the Application small. All are compared and synced.`;
  const truncated = whole ? [] : [{ type: "TruncatedStatusWarning", message: cut }];
  return {
    ...previous,
    sync: {
      status: summary.status,
      ...(multiple ? { revisions: [...revisions] } : { revision: revisions[0] }),
      comparedTo: comparedTo(application),
    },
    health: healthFrom(previous, summary.health, now),
    resources: resources.length > 0 ? resources : undefined,
    resourceHealthSource: undefined,
    conditions: conditionsFrom(previous, [...more, ...truncated, ...summary.conditions], now),
    summary: {
      ...overview,
      images: overview.images && fitting(overview.images, SUMMARY_BYTES),
      externalURLs: overview.externalURLs && fitting(overview.externalURLs, SUMMARY_BYTES),
    },
    sourceType: multiple ? undefined : sourceTypes[0],
    sourceTypes: multiple ? [...sourceTypes] : undefined,
  };
}

/** A comparison that could not be made. A failed render says nothing about health, which then stays as last seen. */
export interface Failure {
  readonly type: "InvalidSpecError" | "ComparisonError";
  readonly message: string;
  readonly keepsHealth?: boolean;
}

export function unknownStatus(
  application: Application,
  failure: Failure,
  more: readonly Warning[],
  now: number,
): ApplicationStatus {
  const { status: previous } = application;
  const keeps = failure.keepsHealth && previous?.health?.status;
  return {
    ...previous,
    sync: { status: "Unknown", comparedTo: comparedTo(application) },
    health: keeps ? previous.health : healthFrom(previous, { status: "Unknown" }, now),
    resources: previous?.resources?.map((resource) => (resource.hook ? resource : { ...resource, status: "Unknown" })),
    conditions: conditionsFrom(previous, [failure, ...more], now),
  };
}

/** Where not all fit, those that changed nothing are the ones to go. */
function fittingResults(all: readonly ResourceResult[]): ResourceResult[] {
  const first = fitting(all);
  if (first.length === all.length) return first;
  const isIdle = (result: ResourceResult): boolean =>
    result.hookPhase === "Succeeded" && readResult(result).outcome?.kind === "unchanged";
  return fitting([...all.filter((each) => !isIdle(each)), ...fitting(all.filter(isIdle), SUMMARY_BYTES)]);
}

/** An operation's state as it is stored. Results beyond the cap belong to tasks that are safe to repeat. */
export function storable(state: OperationState): OperationState {
  const all = state.syncResult?.resources?.map((result) => ({
    ...result,
    message: result.message && clipped(result.message),
  }));
  const resources = all && fittingResults(all);
  const cut = all && resources && resources.length < all.length ? cutNote(resources.length, all.length) : "";
  return {
    ...state,
    message: clipped(state.message ?? "") + cut,
    syncResult: state.syncResult && { ...state.syncResult, resources },
  };
}

const HISTORY_LIMIT = 10;

export function historyAfter({ spec, status }: Application, ended: OperationState): HistoryEntry[] | undefined {
  const { syncResult, operation, startedAt, finishedAt = startedAt } = ended;
  if (ended.phase !== "Succeeded" || !isFullSync(ended) || !revisionsOf(syncResult) || !syncResult)
    return status?.history;
  const { revision, revisions, source, sources } = syncResult;
  const entry: HistoryEntry = {
    id: (status?.history?.at(-1)?.id ?? -1) + 1,
    ...(sources ? { revisions, sources } : { revision, source }),
    deployStartedAt: startedAt,
    deployedAt: finishedAt,
    initiatedBy: operation.initiatedBy,
  };
  const limit = Math.max(0, spec.revisionHistoryLimit ?? HISTORY_LIMIT);
  return limit === 0 ? undefined : fitting([...(status?.history ?? []), entry].slice(-limit).toReversed()).toReversed();
}
