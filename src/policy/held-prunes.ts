import {
  ANNOTATION,
  annotationOf,
  type Application,
  automationOf,
  describeKey,
  hashJson,
  howToApprove,
  type State,
  stateOf,
  timestamp,
  type Warning,
  writeWait,
} from "../model/index.ts";
import { someOf } from "../sync/index.ts";
import { isApprovedSince } from "./approval.ts";
import type { ComparisonSummary, HeldPrune } from "./situation.ts";

/** The prunes that an application with automated pruning asks about. */
const askedAbout = ({ spec }: Application, { heldPrunes }: ComparisonSummary): readonly HeldPrune[] =>
  automationOf(spec)?.prune ? heldPrunes : [];

/** A confirmation covers the very objects that were named when it was given. */
const idOf = (held: readonly HeldPrune[]): string => hashJson(held.map(({ uid }) => uid)).slice(0, 16);

/** The question about the held prunes, as the state stores it. Asking `anew` uses up the confirmation that is there. */
export function awaitingOf(
  application: Application,
  summary: ComparisonSummary,
  now: number,
  anew: boolean,
): State["awaiting"] {
  const held = askedAbout(application, summary);
  if (held.length === 0) return undefined;
  const [{ awaiting }, id] = [stateOf(application), idOf(held)];
  if (awaiting?.id === id && !anew) return awaiting;
  return { id, since: timestamp(now), approval: annotationOf(application, ANNOTATION.deletionApproved) };
}

/** The held prunes, once someone has confirmed them. */
export function confirmedPrunes(application: Application, summary: ComparisonSummary): readonly HeldPrune[] {
  const [held, { awaiting }] = [askedAbout(application, summary), stateOf(application)];
  const isConfirmed =
    awaiting?.id === idOf(held) &&
    isApprovedSince(application, awaiting.since) &&
    annotationOf(application, ANNOTATION.deletionApproved) !== awaiting.approval;
  return isConfirmed ? held : [];
}

export function heldPruneWarnings(application: Application, summary: ComparisonSummary): Warning[] {
  const held = askedAbout(application, summary);
  if (held.length === 0) return [];
  // By reason, so that many objects with one cannot hide a claim with another.
  const groups = [...new Set(held.map(({ why }) => why))].map((reason) => {
    const names = held.flatMap(({ key, why }) => (why === reason ? describeKey(key) : []));
    return `${someOf(names, ", ", 5)} (${reason})`;
  });
  const question = `Pruning ${someOf(groups, ", ", 10)} needs confirmation.`;
  const message = writeWait({ kind: "confirmation", question, how: howToApprove(application) });
  return [{ type: "PruneConfirmationWarning", message }];
}
