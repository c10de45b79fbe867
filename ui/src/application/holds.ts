import type { ApplicationSummary } from "../api/types.ts";
import { shortRevision } from "../text/format.ts";
import { withLocalTimes } from "../text/time.ts";

interface Hold {
  readonly kind: "freeze" | "rollback" | "paused";
  readonly title: string;
  readonly text: string;
}

const part = (word: string, value?: string): string => (value ? ` ${word} ${value}` : "");
const when = (word: string, time?: string): string => withLocalTimes(part(word, time));

export function holdsOf({ freeze, rollback, paused }: Partial<ApplicationSummary>): Hold[] {
  const holds: (Hold | undefined)[] = [
    paused && {
      kind: "paused",
      title: "Paused.",
      text: `The ${paused === "cluster" ? "Secret of its cluster" : "Application"} has the annotation argocd.argoproj.io/skip-reconcile. Nothing compares or syncs it, so what you see may be out of date.`,
    },
    freeze && {
      kind: "freeze",
      title: `Frozen${part("by", freeze.by)}${when("until", freeze.until) || " until someone unfreezes it"}:`,
      text: freeze.reason,
    },
    rollback && {
      kind: "rollback",
      title: `Rolled back to ${rollback.revisions.map(shortRevision).join(", ")}${part("by", rollback.by)}${when("at", rollback.at)}.`,
      text: "That holds until Git renders something new, or someone syncs.",
    },
  ];
  return holds.filter((hold) => hold !== undefined);
}
