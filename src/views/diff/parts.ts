import { someOf } from "../../sync/index.ts";
import {
  describeKey,
  type DiffReport,
  isNotTaken,
  type Reason,
  type ResourceReport,
  shortRevisions,
  withoutStop,
} from "../../model/index.ts";
import { counted, groupBy, tally } from "../counting.ts";
import { type Color } from "../text.ts";
import { isRefused } from "./wording.ts";

export const REASON_COLORS: Readonly<Record<Reason, Color>> = {
  added: "green",
  changed: "cyan",
  removed: "red",
  drifted: "yellow",
  foreign: "dim",
  defaulted: "dim",
  ignored: "dim",
  generated: "dim",
};

/** What a sync does with an object, in the order in which objects are listed. */
const FATES = {
  unknown: { sign: "?", color: "magenta", words: "cannot be compared", count: "unknown" },
  refused: { sign: "!", color: "red", words: "a sync will fail", count: "refused" },
  update: { sign: "~", color: "yellow", words: "differs", count: "to update" },
  create: { sign: "+", color: "green", words: "will be created", count: "to create" },
  prune: { sign: "-", color: "red", words: "has left Git: --prune deletes it", count: "to prune" },
  taken: { sign: "=", color: "yellow", words: "is another application's", count: "not taken" },
  handover: { sign: "=", color: "dim", words: "is handed over", count: "to hand over" },
  keep: { sign: "=", color: "dim", words: "is not pruned", count: "not pruned" },
  none: { sign: " ", color: "dim", words: "is in sync", count: "in sync" },
} as const;

export function fateOf(resource: ResourceReport): (typeof FATES)[keyof typeof FATES] {
  if (resource.status === "Unknown") return FATES.unknown;
  if (isNotTaken(resource)) return FATES.taken;
  if (resource.blocker?.cause === "handover") return FATES.handover;
  return isRefused(resource) ? FATES.refused : FATES[resource.action];
}

/** The objects that are not simply in sync, the most urgent first. */
export const notable = ({ resources }: DiffReport): ResourceReport[] =>
  Object.values(FATES).flatMap((fate) =>
    fate === FATES.none ? [] : resources.filter((resource) => fateOf(resource) === fate),
  );

/** `at 4f2a1c9`, or what stands in for a commit. */
export function versionOf({ revision, revisions = [revision] }: DiffReport): string {
  return revisions.every((each) => each === "local") ? "with local files" : `at ${shortRevisions(revisions)}`;
}

/** `1 to update, 2 to create, 9 in sync`. */
export function countsOf({ resources }: DiffReport): string {
  const counts = Object.values(FATES).map((fate) => [
    fate.count,
    resources.filter((resource) => fateOf(resource) === fate).length,
  ]);
  return tally(Object.fromEntries(counts) as Record<string, number>) || "it has no objects";
}

/** One message for each cause that kept the server from confirming verdicts. */
export function unconfirmedNotes({ resources }: Pick<DiffReport, "resources">): string[] {
  const doubtful = resources.filter(({ unconfirmed }) => unconfirmed);
  return groupBy(doubtful, ({ unconfirmed = "" }) => unconfirmed).map(([cause, group]) => {
    const which = someOf(group.map(describeKey), ", ", 10);
    const risk = "A value that the server would only respell or fill in may show as a difference.";
    return `The server could not confirm ${counted(group.length, "verdict")} (${which}): ${withoutStop(cause)}. ${risk}`;
  });
}
