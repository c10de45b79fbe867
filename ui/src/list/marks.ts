import type { ApplicationSummary } from "../api/types.ts";
import { shortRevision } from "../text/format.ts";
import { withLocalTimes } from "../text/time.ts";

/** What holds an application still: a word for its row, and the particulars. */
export function marksOf({ freeze, rollback, paused }: Partial<ApplicationSummary>): { word: string; text: string }[] {
  const by = (name?: string): string => (name ? ` by ${name}` : "");
  const marks = [
    freeze && {
      word: "frozen",
      text: withLocalTimes(`Frozen${by(freeze.by)}${freeze.until ? ` until ${freeze.until}` : ""}: ${freeze.reason}`),
    },
    rollback && {
      word: "rolled back",
      text: `Rolled back to ${rollback.revisions.map(shortRevision).join(", ")}${by(rollback.by)}`,
    },
    paused && { word: "paused", text: `Not compared: the ${paused} has skip-reconcile` },
  ];
  return marks.filter((mark) => mark !== undefined);
}
