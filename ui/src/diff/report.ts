import type { DiffReport, FieldReport, Reason, ResourceReport } from "../api/types.ts";
import type { Tone } from "../kit/Status.tsx";
import { matchesWords } from "../text/format.ts";
import { objectName } from "../text/objects.ts";
import { toYaml } from "../text/yaml.ts";

export const REASONS: Readonly<Record<Reason, { tone: Tone; meaning: string }>> = {
  added: { tone: "good", meaning: "In Git, never applied" },
  changed: { tone: "busy", meaning: "Git changed it since the last sync" },
  removed: { tone: "bad", meaning: "Applied before, gone from Git" },
  drifted: { tone: "warn", meaning: "Git is unchanged, someone changed the cluster" },
  foreign: { tone: "quiet", meaning: "Another manager's field. A sync leaves it alone." },
  defaulted: { tone: "quiet", meaning: "The API server filled it in or respelled it." },
  ignored: { tone: "quiet", meaning: "An ignore rule covers it. A sync leaves it alone." },
  generated: { tone: "quiet", meaning: "The chart makes up a new value at each render. A sync keeps this one." },
};

/** The reasons that are no difference, and are shown only when asked for. */
export const OTHERS: readonly Reason[] = ["foreign", "defaulted", "ignored", "generated"];

/** What a sync does with an object, in the order in which objects are listed. */
const FATES = {
  unknown: { tone: "bad", words: "cannot be compared" },
  refused: { tone: "bad", words: "a sync will fail" },
  update: { tone: "warn", words: "differs" },
  create: { tone: "good", words: "will be created" },
  prune: { tone: "bad", words: "has left Git: pruning deletes it" },
  taken: { tone: "warn", words: "is another application's" },
  handover: { tone: "quiet", words: "is handed over" },
  keep: { tone: "quiet", words: "is not pruned" },
  none: { tone: "quiet", words: "is in sync" },
} as const;

export function fateOf({ status, action, message, blocker }: ResourceReport): (typeof FATES)[keyof typeof FATES] {
  if (status === "Unknown") return FATES.unknown;
  if (blocker && action === "none") return FATES.taken;
  if (blocker?.cause === "handover") return FATES.handover;
  return (action === "update" || action === "create") && message !== undefined ? FATES.refused : FATES[action];
}

const isOther = ({ reason }: FieldReport): boolean => OTHERS.includes(reason);

/** The objects worth showing, the most urgent first, each with its differences before the other fields asked for. */
export function shownResources({ resources }: DiffReport, others: readonly string[], search: string): ResourceReport[] {
  const rank = (resource: ResourceReport): number => Object.values(FATES).indexOf(fateOf(resource));
  return resources
    .filter((resource) => matchesWords(search, objectName(resource)))
    .map(({ fields, ...resource }) => ({
      ...resource,
      fields: [
        ...fields.filter((field) => !isOther(field)),
        ...OTHERS.flatMap((other) => (others.includes(other) ? fields.filter(({ reason }) => reason === other) : [])),
      ],
    }))
    .filter((resource) => resource.fields.length > 0 || fateOf(resource) !== FATES.none)
    .sort((a, b) => rank(a) - rank(b));
}

export const countOf = ({ resources }: DiffReport, wanted: Reason): number =>
  resources.reduce((sum, { fields }) => sum + fields.filter(({ reason }) => reason === wanted).length, 0);

/** What to add to the Application's spec, to leave a drifted field to the cluster. */
export const ignoreRuleOf = ({ ignoreEntry }: FieldReport): string | undefined =>
  ignoreEntry && toYaml({ ignoreDifferences: [ignoreEntry] });
