import type { NextStep, WhyStep } from "../api/index.ts";
import {
  automationOf,
  describeBlocker,
  describeKey,
  type FieldReport,
  isNotTaken,
  keyOfStatus,
  type ObjectKey,
  readCondition,
  readWait,
  type ResourceReport,
  toYaml,
} from "../model/index.ts";
import { someOf } from "../sync/index.ts";
import { type Answer, conditionOf, type Facts } from "./facts.ts";
import { adviceOn } from "./spared.ts";
import { awaitedConfirmation, awaitedDependency, closedWindow, reported } from "./standing.ts";
import { appCommand, gist, named, sentence, shownValue, syncStep, waitStep } from "./words.ts";

const SHOWN = { objects: 3, fields: 3 };

type Difference = ObjectKey & Pick<ResourceReport, "action" | "fields" | "message" | "blocker">;

/** From the diff, or else as far as the status tells. */
function differencesOf({ diff, application }: Facts): Difference[] {
  if (diff) return diff.resources.filter(({ status, extraneous }) => status === "OutOfSync" && !extraneous);
  return (application.status?.resources ?? [])
    .filter(({ status }) => status === "OutOfSync")
    .map((each) => ({
      ...keyOfStatus(each),
      action: each.requiresPruning ? "prune" : each.health?.status === "Missing" ? "create" : "update",
      fields: [],
    }));
}

function fieldSentence({ label, reason, detail, desired, live, manager }: FieldReport): string {
  const [git, cluster] = [shownValue(desired), shownValue(live)];
  if (detail === "order") return `${label} has another order in Git`;
  if (reason === "added") return `Git adds ${label}: ${git}`;
  if (reason === "removed") return `Git has dropped ${label}, and the cluster still has ${cluster}`;
  if (reason === "changed") return `Git changed ${label} from ${cluster} to ${git}`;
  if (detail === "clash" && !manager) return `${label} is a default that must make way for a field in Git`;
  const who = detail === "autoscaled" ? "An autoscaler" : (manager ?? "Someone");
  return `${who} ${live === undefined ? `removed ${label}` : `set ${label} to ${cluster}`}, and Git has ${git}`;
}

const STANDING = {
  create: "is in Git, and not in the cluster",
  update: "differs from Git",
  none: "differs from Git",
  prune: "has left Git",
  keep: "has left Git",
};

/** Without saying once more that it has left Git. */
const ruleOf = ({ blocker, action, message = "It is kept." }: Difference): string =>
  blocker && action !== "none" ? describeBlocker(blocker, "It") : message;

export function stepsOf(differences: readonly Difference[]): WhyStep[] {
  const steps = differences.slice(0, SHOWN.objects).flatMap((each): WhyStep[] => {
    const object = keyOfStatus(each);
    const shown = each.action === "update" ? each.fields.slice(0, SHOWN.fields) : [];
    const more = shown.length > 0 && each.fields.length > shown.length ? ` in ${each.fields.length} fields` : "";
    const blocked = each.blocker ? ` ${ruleOf(each)}` : "";
    return [
      { kind: "resource", text: `${describeKey(each)} ${STANDING[each.action]}${more}.${blocked}`, object },
      ...shown.map((field): WhyStep => ({ kind: "field", text: sentence(fieldSentence(field)), object, field })),
    ];
  });
  const rest = differences.length - SHOWN.objects;
  return rest > 0
    ? [...steps, { kind: "resource", text: `${rest} more ${rest === 1 ? "object differs" : "objects differ"}.` }]
    : steps;
}

function whatDiffers(differences: readonly Difference[]): string {
  const [first] = differences;
  const [field] = first?.action === "update" ? first.fields : [];
  if (!first) return "The cluster differs from Git.";
  if (differences.length > 1)
    return `${differences.length} objects differ from Git: ${someOf(differences.map(named))}.`;
  return sentence(field ? `${named(first)}: ${fieldSentence(field)}` : `${named(first)} ${STANDING[first.action]}`);
}

const ruled = (state: Answer["state"], what: string, rule: string, next: NextStep): Answer => ({
  state,
  summary: `${what} ${rule}`,
  steps: [{ kind: "policy", text: rule }],
  next,
});

const pruneStep = (facts: Facts, text = "Sync with pruning."): NextStep => ({
  text,
  command: appCommand(facts, "sync", "--prune"),
  action: "prune",
});

const automated = (settings: object): string => toYaml({ syncPolicy: { automated: settings } });

const haveLeft = (objects: readonly Difference[]): string =>
  `${someOf(objects.map(named))} ${objects.length === 1 ? "has" : "have"} left Git.`;

/** What needs someone comes before what passes by itself. */
function spared(facts: Facts, kept: readonly Difference[]): Answer | undefined {
  const advised = kept.map((each) => ({ each, ...adviceOn(facts, each, each.blocker?.cause ?? "mark") }));
  const first = advised.find(({ state }) => state === "problem") ?? advised[0];
  if (!first) return undefined;
  const alike = kept.filter(({ message }) => message === first.each.message);
  return { state: first.state, summary: `${haveLeft(alike)} ${ruleOf(first.each)}`, steps: [], next: first.next };
}

/** The status alone does not tell whether the owner still declares the object. */
function sharing(facts: Facts, message: string): Answer {
  if (!facts.diff || facts.diff.resources.some(isNotTaken))
    return reported("resource", message, { text: "Remove it from one of the two applications." });
  return reported("resource", message, syncStep(facts, "Sync it, to take the object over."));
}

function unpruned(facts: Facts, differences: readonly Difference[]): Answer {
  const due = differences.filter(({ action }) => action === "prune");
  const kept = due.length === 0 && spared(facts, differences);
  if (kept) return kept;
  const [what, automation] = [haveLeft(due), automationOf(facts.application.spec)];
  if (automation?.prune) return ruled("working", what, "Automated sync is about to prune.", waitStep(facts));
  if (!automation) return ruled("problem", what, "Only a sync with pruning deletes objects.", pruneStep(facts));
  const next = pruneStep(facts, "Prune once, or turn pruning on.");
  const snippet = automated({ ...automation, prune: true });
  return ruled("problem", what, "Automated sync does not prune.", { ...next, snippet });
}

function disputed(message: string): Answer {
  const conflict = readCondition(message);
  const byAutoscaler = conflict?.kind === "autoscaled";
  const text = byAutoscaler ? "Remove replicas from Git, or ignore the field." : "Make Git agree, or ignore the field.";
  const rule = byAutoscaler ? "No automated sync reverts autoscaled replicas." : "Self-heal tries less and less often.";
  return {
    state: "problem",
    summary: gist(message),
    steps: [{ kind: "policy", text: rule }],
    next: { text, snippet: conflict && "entry" in conflict ? `${conflict.entry}\n` : undefined, action: "edit" },
  };
}

const WAITS = ["SyncWindowWarning", "DependencyWarning", "PruneConfirmationWarning"];

function obstacle(facts: Facts, differences: readonly Difference[]): Answer {
  const refused = conditionOf(facts, "UnsyncableResourceWarning");
  if (refused) return reported("resource", refused, { text: "Correct that object in Git." });
  const waiting = WAITS.map((type) => conditionOf(facts, type)).find(Boolean);
  const wait = readWait(waiting);
  if (wait?.kind === "window") return closedWindow(facts, wait.window);
  if (wait?.kind === "application") return awaitedDependency(wait);
  if (wait?.kind === "confirmation")
    return awaitedConfirmation(facts, wait.question, " If not, put the objects back in Git.");
  if (waiting) return reported("policy", waiting, waitStep(facts));
  const shared = conditionOf(facts, "SharedResourceWarning");
  if (shared) return sharing(facts, shared);
  const conflict = conditionOf(facts, "FieldConflictWarning");
  const isDrift = ({ fields }: Difference): boolean =>
    fields.length > 0 && fields.every(({ reason }) => reason === "drifted");
  if (conflict && (!facts.diff || differences.every(isDrift))) return disputed(conflict);
  if (differences.length > 0 && differences.every(({ action }) => action === "prune" || action === "keep"))
    return unpruned(facts, differences);

  const [what, automation] = [whatDiffers(differences), automationOf(facts.application.spec)];
  if (!automation) {
    const prunes = differences.some(({ action }) => action === "prune");
    const isEdited = differences.length > 0 && differences.every(isDrift);
    const sync = syncStep(facts, isEdited ? "Sync it to undo that, or commit the change to keep it." : "Sync it.");
    return ruled("problem", what, "It syncs only by hand.", prunes ? pruneStep(facts) : sync);
  }
  if (automation.selfHeal) return ruled("working", what, "Automated sync is about to put it right.", waitStep(facts));
  const next = syncStep(facts, "Sync once, or turn self-heal on.");
  const snippet = automated({ ...automation, selfHeal: true });
  return ruled("problem", what, "Self-heal is off, so it stays so until Git changes.", { ...next, snippet });
}

export function outOfSync(facts: Facts): Answer | undefined {
  if (facts.application.status?.sync?.status !== "OutOfSync") return undefined;
  const differences = differencesOf(facts);
  const answer = obstacle(facts, differences);
  return { ...answer, steps: [...answer.steps, ...stepsOf(differences)] };
}
