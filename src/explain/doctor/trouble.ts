import type { Finding, NextStep, WhyStep } from "../../api/index.ts";
import { freezeOf, isUnderWay } from "../../model/index.ts";
import { appCommand, explain, type Facts, waitStep } from "../../why/index.ts";

/** An operation or a deletion that has taken this long counts as stuck. */
const STUCK_MS = 15 * 60_000;

const TOLD: readonly WhyStep["kind"][] = ["wave", "hook", "resource", "field", "pod", "event"];

function checkOf({ application: { metadata, operation, status } }: Facts, steps: readonly WhyStep[]): Finding["check"] {
  if (metadata.deletionTimestamp || operation || steps.some(({ kind }) => kind === "operation")) return "operation";
  if (status?.sync?.status === "OutOfSync") return "out-of-sync";
  return status?.health?.status === "Healthy" ? "operation" : "health";
}

/** The steps that add something to the summary. */
function detailsOf({ diff }: Facts, check: Finding["check"], summary: string, steps: readonly WhyStep[]): string[] {
  const isAlone = steps.filter(({ kind }) => kind === "resource").length === 1;
  const onlyDiffers =
    isAlone &&
    check === "out-of-sync" &&
    diff?.resources.some(({ action }) => action === "update" || action === "none");
  const repeats = ({ kind, text, object }: WhyStep): boolean =>
    summary.includes(text.replace(`${object?.namespace}/`, "").slice(0, -1)) ||
    Boolean(onlyDiffers && kind === "resource");
  return steps.filter((step) => TOLD.includes(step.kind) && !repeats(step)).map(({ text }) => text);
}

/** Waiting is no advice for what is stuck or broken. */
function adviceFor(
  facts: Facts,
  next: NextStep | undefined,
  isStuck: boolean,
): Pick<Finding, "fix" | "command" | "snippet"> {
  if (next?.command !== waitStep(facts).command && next?.command !== appCommand(facts, "wait", "--delete"))
    return { fix: next?.text, command: next?.command, snippet: next?.snippet };
  if (!isStuck) return {};
  return facts.application.metadata.deletionTimestamp
    ? { fix: "Find out which controller holds the finalizer, and what it waits for." }
    : { fix: "Mend what it waits for, or terminate it.", command: appCommand(facts, "terminate-op") };
}

/** Why an application is not Synced and Healthy, as "why" tells it. What is merely under way is a note. */
export function troubleOf(facts: Facts, now: number): Finding[] {
  const { state, summary, steps, next } = explain(facts);
  if (state === "well")
    return freezeOf(facts.application) ? [{ severity: "note", check: "operation", message: summary }] : [];
  const { metadata, status } = facts.application;
  const since =
    metadata.deletionTimestamp ?? (isUnderWay(status?.operationState) ? status.operationState.startedAt : "");
  const isStuck = now - Date.parse(since) > STUCK_MS;
  const check = checkOf(facts, steps);
  const isPaused = check === "health" && status?.health?.status === "Suspended";
  return [
    {
      severity: (state === "problem" && !isPaused) || isStuck ? "problem" : "note",
      check,
      message: isStuck ? `It has been stuck since ${since}. ${summary}` : summary,
      details: detailsOf(facts, check, summary, steps),
      ...adviceFor(facts, next, isStuck),
    },
  ];
}
