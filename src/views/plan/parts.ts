import {
  isNamespace,
  isNotTaken,
  type MergePlan,
  type PlannedApplication,
  type PlannedHook,
  type PlannedResource,
  shortRevisions,
} from "../../model/index.ts";
import { unconfirmedNotes } from "../diff/parts.ts";
import { counted, tally } from "../counting.ts";
import { nameOf } from "../text.ts";
import { isRefused } from "../diff/wording.ts";

/** What becomes of an object, the gravest first. */
const FATES = {
  refused: { sign: "!", color: "red", words: "would be refused", count: "refused" },
  unknown: { sign: "?", color: "magenta", words: "cannot be compared", count: "unknown" },
  prune: { sign: "-", color: "red", words: "would be deleted", count: "to delete" },
  held: {
    sign: "-",
    color: "yellow",
    words: "would be deleted once that is confirmed",
    count: "to delete if confirmed",
  },
  recreate: { sign: "!", color: "red", words: "would be deleted and created again", count: "to replace" },
  update: { sign: "~", color: "yellow", words: "would change", count: "to change" },
  create: { sign: "+", color: "green", words: "would be created", count: "to create" },
  taken: { sign: "=", color: "yellow", words: "would stay another application's", count: "not taken" },
  handover: { sign: "=", color: "dim", words: "would be handed over", count: "to hand over" },
  keep: { sign: "=", color: "dim", words: "would stay", count: "left behind" },
} as const;
type Fate = (typeof FATES)[keyof typeof FATES];

export function plannedFate(resource: PlannedResource): Fate {
  if (resource.needsConfirmation) return FATES.held;
  if (isNotTaken(resource)) return FATES.taken;
  if (resource.blocker?.cause === "handover") return FATES.handover;
  if (resource.action === "none") return FATES.unknown;
  if (isRefused(resource)) return FATES.refused;
  return resource.recreated ? FATES.recreate : FATES[resource.action];
}

export const isGrave = (resource: PlannedResource): boolean => "!?-".includes(plannedFate(resource).sign);

export const gravestFirst = (resources: readonly PlannedResource[]): PlannedResource[] =>
  Object.values(FATES).flatMap((fate) => resources.filter((resource) => plannedFate(resource) === fate));

export function fateWords(resource: PlannedResource): string {
  const immutable = resource.fields.some(({ detail }) => detail === "immutable") ? ": an immutable field changes" : "";
  const contents = plannedFate(resource).sign === "-" && isNamespace(resource) ? ", with everything in it" : "";
  return `${plannedFate(resource).words}${immutable}${contents}${resource.unconfirmed ? " (unconfirmed)" : ""}`;
}

/** `1 to delete, 2 to change`. */
export const plannedCounts = (resources: readonly PlannedResource[]): string =>
  tally(
    Object.fromEntries(
      Object.values(FATES).map((fate) => [fate.count, resources.filter((each) => plannedFate(each) === fate).length]),
    ),
  );

const wouldFail = ({ change, error, changes, drift }: PlannedApplication): boolean =>
  change !== "unknown" && (error !== undefined || [...changes, ...drift].some(isRefused));

const isUnchecked = ({ change, changes, drift }: PlannedApplication): boolean =>
  change === "unknown" || [...changes, ...drift].some(({ status }) => status === "Unknown");

export function planVerdict(applications: readonly PlannedApplication[]): MergePlan["verdict"] {
  if (applications.some(wouldFail)) return "fails";
  if (applications.some(isUnchecked)) return "incomplete";
  return applications.length > 0 ? "changes" : "unchanged";
}

/** `added, would fail`. It holds no user's text. */
export function standingOf(application: PlannedApplication): string {
  if (application.change === "unknown") return "could not be checked";
  return `${application.change}${wouldFail(application) ? ", would fail" : ""}`;
}

export const DRIFT_HEADING = "Differs already, and goes along with the next sync";

export function hookLine(hook: PlannedHook): string {
  const when = hook.phase === "SyncFail" ? ", runs only after a failure" : "";
  return `${hook.phase} hook ${nameOf(hook)}${hook.changed ? " (new or changed)" : ""}${when}`;
}

export const notesOf = ({ changes, drift, warnings }: PlannedApplication): string[] => [
  ...unconfirmedNotes({ resources: [...changes, ...drift] }).map(
    (note) => `${note} A change that it would refuse goes unnoticed.`,
  ),
  ...warnings,
];

/** `topic (4f2a1c9) into main (77be01d)`, with each name passed through `quote`. */
export function mergeWords({ base, head }: MergePlan, quote: (name: string) => string): string {
  const named = (name: string, revision: string): string =>
    revision.startsWith(name) && name.length >= 7
      ? shortRevisions([revision])
      : `${quote(name)} (${shortRevisions([revision])})`;
  const what = head.revision === "local" ? "the local files" : named(head.name, head.revision);
  return `${what} into ${named(base.branch, base.revision)}`;
}

/** The plan in a few sentences. They hold no user's text. */
export function planSummary({ applications, unaffected, head }: MergePlan): string {
  const affected = applications.filter(({ change }) => change !== "unknown");
  const counts = plannedCounts(affected.flatMap(({ changes }) => changes));
  const [failing, unchecked] = [applications.filter(wouldFail).length, applications.filter(isUnchecked).length];
  const total = counted(applications.length + unaffected, "application");
  return [
    `It affects ${affected.length || "none"} of ${total}${counts && `: ${counts}`}.`,
    failing > 0 && `${counted(failing, "application")} would fail.`,
    unchecked > 0 && `The plan is incomplete: ${counted(unchecked, "application")} could not be checked in full.`,
    head.behind > 0 &&
      `It is ${counted(head.behind, "commit")} behind its base, so this is the result of merging both.`,
  ]
    .filter(Boolean)
    .join(" ");
}
