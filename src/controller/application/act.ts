import { type Prepared, refreshRecords } from "../../engine/index.ts";
import { type Application, automationOf, operationNote, ROLLOUT_USER, shortRevisions } from "../../model/index.ts";
import { afterHealing, type ComparisonSummary, isOvertaken } from "../../policy/index.ts";
import type { Followup } from "../keyed-worker.ts";
import { runningSync, type Worker, type WorkerState } from "./state.ts";
import type { StoredPass } from "./store.ts";
import { endIfIdle, startSync } from "./sync.ts";

export interface PassResult extends Followup {
  readonly awaits?: WorkerState["awaits"];
}

/** Has other applications ask Git again, once for each occasion. */
function refreshOnce(
  { state, services }: Worker,
  what: "peers" | "dependency",
  keys: string[],
  occasion: unknown,
): void {
  const id = JSON.stringify([occasion, keys]);
  if (id !== state.doneFor[what]) for (const key of keys) services.refresh(key);
  state.doneFor[what] = id;
}

async function refreshRecordsOnce(
  { state }: Worker,
  { fingerprint }: ComparisonSummary,
  { context, comparison }: Prepared,
): Promise<void> {
  // What Argo CD has deployed is left untouched until Git changes it.
  if (fingerprint === state.foundWith && !operationNote(context.application)) return;
  const id = `${fingerprint} ${String(comparison.syncOptions)}`;
  if (state.doneFor.records !== id && (await refreshRecords(context, comparison))) state.doneFor.records = id;
}

/** Whether something will sync the next revision by itself. */
const isFollowed = ({ spec, operation }: Application): boolean =>
  Boolean(automationOf(spec)) || operation?.initiatedBy?.username === ROLLOUT_USER;

/** Carries out a decision that has been stored, and says when the next pass is needed. */
export async function act(worker: Worker, outcome: StoredPass | undefined, fresh?: Prepared): Promise<PassResult> {
  if (!outcome) return {};
  const { state, services, record } = worker;
  const { application, summary, decision } = outcome;
  const sync = runningSync(state);
  if (outcome.ahead) return {};
  if (outcome.started && decision) {
    const { due } = decision;
    if (due.kind === "heal") state.heals = afterHealing(state.heals, due.healed, services.clock.now());
    await startSync(worker, application, { prepared: due.kind === "rollback" ? undefined : fresh });
    return {};
  }
  if (summary && decision && sync?.automated && isFollowed(application) && isOvertaken(application, summary))
    endIfIdle(sync, `The sync was replaced by that of ${shortRevisions(summary.revisions)}`);
  // A request or a deletion that has waited for the sync to end gets its pass at once.
  if (application.operation || application.metadata.deletionTimestamp)
    return { at: outcome.ended ? services.clock.now() : undefined };
  if (!summary) return {};

  if (fresh && decision?.refreshesRecords) await refreshRecordsOnce(worker, summary, fresh);
  // One of two applications on the same branch has not seen its latest commit.
  const behind = decision?.unmet?.behind;
  const theirs = behind && services.applications.get(behind)?.status?.sync;
  if (behind) refreshOnce(worker, "dependency", [behind, record.key], [summary.revisions, theirs]);
  // Nor, perhaps, has one that is to take an object.
  const peers = [...new Set(summary.claims.map(({ key }) => key))].sort();
  refreshOnce(worker, "peers", peers, summary.fingerprint);
  return {
    at: decision?.until,
    awaits: decision?.unmet ? "any" : peers.length > 0 ? peers : undefined,
    failed: summary.status === "Unknown" || summary.provisional,
  };
}
