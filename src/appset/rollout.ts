import {
  type Application,
  type ApplicationSet,
  canonicalSpec,
  describeFreeze,
  freezeOf,
  hashJson,
  isUnderWay,
  jsonEqual,
  keyId,
  keyOfStatus,
  managedIn,
  type Operation,
  type ResourceStatus,
  rollbackOf,
  ROLLOUT_INFO,
  ROLLOUT_USER,
  type RolloutEntry,
  type RolloutStep,
  rolloutSteps,
  sourcesOf,
  timestamp,
  wasEndedByFreeze,
} from "../model/index.ts";
import { syncOperation } from "../policy/index.ts";
import { revisionsOf } from "../sync/index.ts";

/** The index of the first step that selects an Application. */
export function stepOf(set: ApplicationSet, { metadata: { labels = {} } }: Application): number | undefined {
  const index = rolloutSteps(set).findIndex(({ matchExpressions = [] }) =>
    matchExpressions.every(
      ({ key = "", operator, values = [] }) => values.some((value) => value === labels[key]) === (operator === "In"),
    ),
  );
  return index < 0 ? undefined : index;
}

/** One of a RollingSync's Applications. */
export interface Member {
  /** The live one, or the generated one where there is none yet. */
  readonly application: Application;
  /** The set has yet to create it, or to give it its new spec or labels. */
  readonly isChanging: boolean;
  /** Why its turn may not start yet. */
  readonly held?: string;
}

export interface RolloutSituation {
  readonly set: ApplicationSet;
  readonly members: readonly Member[];
  readonly now: number;
  /** Whether an Application has been compared with what its sources have now. */
  hasSeenLatest(application: Application): boolean;
}

export const seenRevisions = ({ status }: Application): string[] => revisionsOf(status?.sync) ?? [];

function whatAndWhere(holder: object | undefined): unknown {
  const spec = canonicalSpec(holder);
  return [sourcesOf(spec), spec.destination];
}

/** Whether the verdict is about the present spec. */
function isCompared({ spec, status }: Application): boolean {
  const { status: verdict = "Unknown", comparedTo } = status?.sync ?? {};
  return verdict !== "Unknown" && jsonEqual(whatAndWhere(comparedTo), whatAndWhere(spec));
}

const isBusy = ({ operation, status }: Application): boolean =>
  operation !== undefined || isUnderWay(status?.operationState);

/** Whether the last sync has failed, and at which revisions. A failed hook leaves every object in sync. */
function failureOf(application: Application): "present" | "earlier" | undefined {
  const last = application.status?.operationState;
  if (!last || last.phase === "Succeeded" || isUnderWay(last) || last.operation.sync?.dryRun) return undefined;
  return jsonEqual(revisionsOf(last.syncResult), seenRevisions(application)) ? "present" : "earlier";
}

/** It goes into the operation, which then proves that this turn has had its sync, whatever the clocks say. */
const turnOf = ({ lastTransitionTime, targetRevisions }: RolloutEntry, { spec }: Application): string =>
  hashJson([lastTransitionTime, targetRevisions, whatAndWhere(spec)]).slice(0, 12);

export function hasHadTurn(entry: RolloutEntry, application: Application): boolean {
  const last = application.status?.operationState;
  const turn = last?.operation.info?.find(({ name }) => name === ROLLOUT_INFO)?.value;
  if (turn !== undefined) return turn === turnOf(entry, application);
  // Argo CD's controller, or someone by hand, has started one since.
  return (
    !last?.operation.sync?.dryRun && Date.parse(last?.startedAt ?? "") >= Date.parse(entry.lastTransitionTime ?? "")
  );
}

/** It is fixed to the revisions that the earlier steps have passed, in its retries too. */
export function rolloutOperation(entry: RolloutEntry, application: Application, prune: boolean): Operation {
  return syncOperation(application.spec, {
    revisions: entry.targetRevisions,
    prune,
    initiatedBy: { username: ROLLOUT_USER, automated: true },
    info: [{ name: ROLLOUT_INFO, value: turnOf(entry, application) }],
    retry: { ...(application.spec.syncPolicy?.retry ?? { limit: 5 }), refresh: undefined },
  });
}

/** Gives a function that says whether all that an Application has out of sync is for another of the members to take. */
function handoversAmong(members: readonly Member[]): (application: Application) => boolean {
  const differing = ({ status }: Application): ResourceStatus[] =>
    managedIn(status).filter((each) => each.status === "OutOfSync");
  const idOf = ({ spec: { destination } }: Application, resource: ResourceStatus): string =>
    `${destination.name || destination.server} ${keyId(keyOfStatus(resource))}`;
  const wanted = new Set(
    members.flatMap(({ application }) =>
      differing(application).flatMap((each) => (each.requiresPruning ? [] : idOf(application, each))),
    ),
  );
  return (application) =>
    differing(application).length > 0 &&
    differing(application).every((each) => each.requiresPruning && wanted.has(idOf(application, each)));
}

type Standing = Pick<RolloutEntry, "status" | "message">;

const WAITING: Standing = { status: "Waiting", message: "It waits for its turn" };

/** Where an Application stands by its own status. Only its step can take it from Waiting to Pending. */
function standingOf(
  { application, isChanging }: Member,
  before: RolloutEntry | undefined,
  onlyHandsOver: boolean,
): Standing {
  const { sync, health } = application.status ?? {};
  if (isChanging) return WAITING;
  // A repository that is away says nothing new.
  if (before && sync?.status === "Unknown") return before;
  // What was rolled back here must not go on to the later steps.
  if (!isCompared(application) || rollbackOf(application)) return WAITING;
  const last = jsonEqual(before?.targetRevisions, seenRevisions(application)) ? before : undefined;
  if (last?.status === "Healthy") return last;
  if (last?.status === "Pending" && !hasHadTurn(last, application)) return freezeOf(application) ? WAITING : last;
  if (wasEndedByFreeze(application)) return WAITING;
  const [isSynced, failure] = [sync?.status === "Synced", failureOf(application)];
  if ((last ?? WAITING).status === "Waiting" && (!isSynced || failure === "earlier")) return WAITING;
  if (isBusy(application)) return { status: "Progressing", message: "It is being synced" };
  if (failure) return { status: "Progressing", message: "Its sync has failed" };
  // A later step takes such objects in its own turn, which must not wait for that.
  const isDone = isSynced || onlyHandsOver;
  return isDone && health?.status === "Healthy"
    ? { status: "Healthy", message: "It is synced and healthy" }
    : { status: "Progressing", message: `It is not ${isDone ? "healthy" : "in sync"} yet` };
}

/** Its turn would undo what someone has done in an incident. The later steps wait with it. */
function whyLeftAlone(application: Application): string | undefined {
  const [freeze, rollback] = [freezeOf(application), rollbackOf(application)];
  return freeze ? `It is ${describeFreeze(freeze)}` : rollback && "It was rolled back, which holds until Git moves on";
}

function mostAtOnce({ maxUpdate }: RolloutStep, count: number): number {
  if (maxUpdate === undefined) return count;
  const amount = Number.parseInt(String(maxUpdate), 10);
  return String(maxUpdate).endsWith("%") && amount > 0 ? Math.max(1, Math.floor((amount * count) / 100)) : amount;
}

export interface Rollout {
  readonly entries: RolloutEntry[];
  /** The first step, from 1, that is not done. */
  readonly step: number | undefined;
  /** Those that keep a turn from starting only since they have not seen their sources' latest revisions. */
  readonly behind: Application[];
}

/** A RollingSync's next state. An Application starts only once it and all earlier steps have seen the latest commit. */
export function nextRollout(situation: RolloutSituation): Rollout {
  const { set, members, now } = situation;
  const stored = new Map(set.status?.applicationStatus?.map((entry) => [entry.application, entry]));
  const onlyHandsOver = handoversAmong(members);
  const rows = members.map((member) => {
    const { application } = member;
    const before = stored.get(application.metadata.name);
    const { status, message } = standingOf(member, before, onlyHandsOver(application));
    const seen = seenRevisions(application);
    const targetRevisions = seen.length > 0 ? seen : (before?.targetRevisions ?? []);
    const isSame = before?.status === status && jsonEqual(before.targetRevisions, targetRevisions);
    const index = stepOf(set, application);
    const entry: RolloutEntry = {
      application: application.metadata.name,
      step: String(index === undefined ? -1 : index + 1),
      status,
      message: index === undefined && status === "Waiting" ? "No step selects it, so it is never synced" : message,
      targetRevisions,
      lastTransitionTime: isSame ? before.lastTransitionTime : timestamp(now),
    };
    return { ...member, held: whyLeftAlone(application) ?? member.held, index, entry };
  });
  const entries = rows.map(({ entry }) => entry);
  const open = rows.filter(({ index, entry }) => index !== undefined && entry.status !== "Healthy");
  if (open.length === 0) return { entries, step: undefined, behind: [] };

  const current = open.reduce((least, { index = 0 }) => Math.min(least, index), Infinity);
  const isMoving = ({ status }: RolloutEntry): boolean => status === "Pending" || status === "Progressing";
  const inStep = rows.filter(({ index }) => index === current);
  const room =
    mostAtOnce(rolloutSteps(set)[current] ?? {}, inStep.length) - inStep.filter(({ entry }) => isMoving(entry)).length;
  const ready = inStep
    .filter(({ entry, isChanging, held }) => entry.status === "Waiting" && !isChanging && !held)
    .filter(({ application }) => isCompared(application) && !isBusy(application))
    .slice(0, Math.max(0, room));
  const earlier = rows.filter(({ index }) => index !== undefined && index < current);
  const behind = (ready.length > 0 && earlier.length > 0 ? [...earlier, ...ready] : [])
    .map(({ application }) => application)
    .filter((application) => !situation.hasSeenLatest(application));
  const turn = { status: "Pending", message: "Its sync is about to start", lastTransitionTime: timestamp(now) };
  if (behind.length === 0) for (const { entry } of ready) Object.assign(entry, turn);
  for (const { entry, held } of inStep) if (held && entry.status === "Waiting") entry.message = held;
  return { entries, step: current + 1, behind };
}
