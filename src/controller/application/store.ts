import type { Prepared } from "../../engine/index.ts";
import { afterArgo, type Application, operationNote, stateOf, type SyncView } from "../../model/index.ts";
import type { ComparisonSummary, Decision } from "../../policy/index.ts";
import { applyPass, type Pass } from "./apply-pass.ts";
import { freezeWarnings } from "./freeze.ts";
import { healAhead, superviseFromNow, withStartOf } from "./heal-ahead.ts";
import { inputsOf } from "./inputs.ts";
import { runningSync, type Worker } from "./state.ts";
import { newOperationId } from "./sync.ts";
import { waitWarnings } from "./waiting.ts";

/** What a pass has found: a summary, a failure, or nothing while Git has yet to answer. */
export type Found = Pick<Pass, "ended" | "answers" | "failure"> & { readonly stored: Application } & (
    | { readonly application: Application; readonly summary: ComparisonSummary; readonly fresh?: Prepared }
    | { readonly summary?: undefined }
  );

/** What a pass has written and decided. */
export interface StoredPass {
  readonly application: Application;
  readonly summary?: ComparisonSummary;
  readonly decision?: Decision;
  /** This write has stored the end of a sync, or the start of one. */
  readonly ended: boolean;
  readonly started: boolean;
  /** A heal has begun ahead of this write. */
  readonly ahead: boolean;
}

/** The status tells all of such a sync, so it need not be kept in memory. */
const isPlain = ({ attempts, waves }: SyncView): boolean =>
  !attempts && waves.every(({ tasks }) => tasks.every(({ action, state }) => action !== "hook" && state !== "pending"));

function situationOf(worker: Worker, application: Application, summary: ComparisonSummary): Pass["situation"] {
  const { state, services } = worker;
  const { applications, readOnly } = services;
  // A commit or a new ignore rule may have ended a fight, so the waits between heals start over.
  const healsFor = `${summary.fingerprint} ${JSON.stringify(application.spec.ignoreDifferences)}`;
  if (healsFor !== state.doneFor.heals) [state.heals, state.doneFor.heals] = [new Map(), healsFor];
  state.foundWith ??= stateOf(afterArgo(application)).deployed ?? summary.fingerprint;
  return {
    spec: application.spec,
    summary,
    project: worker.connection.admit(application).project,
    readOnly,
    heals: state.heals,
    find: (key) => applications.get(key),
    neighbours: () =>
      [...applications.all(), ...services.departed.values()].filter(
        (each) => services.serverOf(each) === services.serverOf(application),
      ),
  };
}

/** Writes what a pass has found, and what was decided of it, in one request. Gives nothing once the Application is gone. */
export async function store(worker: Worker, found: Found): Promise<StoredPass | undefined> {
  const { state, services, record } = worker;
  const { stored, ended, answers, failure, summary } = found;
  const home = summary && services.home();
  const homeWarnings = home ? [...home.warnings, ...record.warningsUnder(home.settings)] : [];
  const pass: Pass = {
    inputs: inputsOf(stored),
    situation: found.summary && situationOf(worker, found.application, found.summary),
    failure,
    ended,
    endedByFreeze: runningSync(state)?.frozen,
    answers,
    warnings: [
      ...freezeWarnings(stored, services.clock.now()),
      ...(state.spec?.warnings ?? []),
      ...homeWarnings,
      ...waitWarnings(state),
      ...services.notificationWarnings(record.key),
    ],
    homeNamespace: services.namespace,
    operationId: newOperationId(),
    now: services.clock.now(),
  };
  const ahead = found.summary && found.fresh && (await healAhead(worker, pass, found.fresh));
  // The decision is made inside the write, so that after a conflict it is made again, on the latest version.
  const decisions: (Decision | undefined)[] = [];
  const application = await record
    .update((current) => {
      const next = applyPass(current, pass);
      decisions.push(next.decision);
      return ahead ? withStartOf(next.application, ahead) : next.application;
    })
    .finally(() => ahead && superviseFromNow(worker));
  if (!application) return undefined;
  // After a lost reply, the last decision finds its own operation already under way.
  const started = operationNote(application)?.id === pass.operationId;
  const decision = started ? decisions.findLast((each) => each && !each.blocker) : decisions.at(-1);

  const sync = runningSync(state);
  if (ended && sync?.end === ended) {
    const view = sync.progress?.view();
    state.lastSync = view && !isPlain(view) ? { startedAt: ended.startedAt, view } : undefined;
    state.running = undefined;
    const byFreeze = sync.frozen && ended.phase !== "Succeeded";
    services.events.emit({ type: "syncEnded", application, state: ended, byFreeze });
  } else if (!started) services.events.emit({ type: "statusStored", before: stored, application });
  return { application, summary, decision, ended: ended !== undefined, started, ahead: Boolean(ahead) };
}
