import type { OriginView, Why, WhyStep } from "../api/index.ts";
import { type Application, type ApplicationSet, shortRevisions } from "../model/index.ts";
import { someOf } from "../sync/index.ts";
import { headline } from "./explain.ts";
import type { Answer } from "./facts.ts";
import { stepFrom } from "./words.ts";

export interface SetFacts {
  readonly set: ApplicationSet;
  /** Those that it owns, already masked. */
  readonly applications: readonly Application[];
  readonly homeNamespace: string;
}

const MOST_NAMED = 5;

const said = ({ set }: SetFacts, type: string): string | undefined =>
  set.status?.conditions?.find((each) => each.type === type && each.status === "True")?.message;

const nameIn = ({ set, homeNamespace }: SetFacts, name = set.metadata.name): string =>
  set.metadata.namespace === homeNamespace ? name : `${set.metadata.namespace}/${name}`;

const lookInto = (facts: SetFacts, name: string): Answer["next"] => ({
  text: `Look into ${name}.`,
  command: `tercet why ${nameIn(facts, name)}`,
});

function beingDeleted(facts: SetFacts): Answer | undefined {
  if (!facts.set.metadata.deletionTimestamp) return undefined;
  const names = facts.applications.map(({ metadata }) => metadata.name);
  const left = names.length > 0 ? `, and still has ${someOf(names)}` : "";
  const next = names[0] === undefined ? undefined : lookInto(facts, names[0]);
  return { state: "working", summary: `The set is being deleted${left}.`, steps: [], next };
}

function unattended({ set }: SetFacts): Answer | undefined {
  if (set.status?.conditions?.length) return undefined;
  const next = { text: "If that lasts, check that a controller runs, and may read ApplicationSets." };
  return { state: "working", summary: "No controller has looked at the set yet.", steps: [], next };
}

function failed(facts: SetFacts): Answer | undefined {
  const message = said(facts, "ErrorOccurred");
  if (message === undefined) return undefined;
  const isGenerated = said(facts, "ParametersGenerated") !== undefined;
  const effect = isGenerated
    ? "The set's other Applications are kept up to date."
    : "Until that is mended, the set creates, changes and deletes nothing.";
  return {
    state: "problem",
    summary: `${isGenerated ? "An Application cannot be written" : "The set cannot be generated"}: ${message.split("\n")[0]}`,
    steps: [...(message.includes("\n") ? [stepFrom("spec", message)] : []), { kind: "policy", text: effect }],
    next: {
      text: "Mend the set or what it reads, and try it.",
      command: `tercet appset generate ${nameIn(facts)}`,
      action: "edit",
    },
  };
}

function held(facts: SetFacts): Answer | undefined {
  const question = said(facts, "DeletionHeld");
  if (question === undefined) return undefined;
  return {
    state: "problem",
    summary: "The set would delete many of its Applications at once, and waits for a confirmation.",
    steps: [{ kind: "policy", text: question }],
    next: {
      text: "Bring back what generated them, or confirm that they may go.",
      command: `tercet appset confirm ${nameIn(facts)}`,
      action: "confirm",
    },
  };
}

function ailing(facts: SetFacts): Answer | undefined {
  const isRolling = said(facts, "RolloutProgressing") !== undefined;
  const waiting = new Set(
    facts.set.status?.applicationStatus?.flatMap((each) => (each.status === "Waiting" ? each.application : [])),
  );
  // One that waits for its step is OutOfSync on purpose.
  const troubles = facts.applications.flatMap((each) => {
    const problem = isRolling && waiting.has(each.metadata.name) ? undefined : headline(each);
    return problem ? { name: each.metadata.name, problem } : [];
  });
  if (!troubles[0]) return undefined;
  const verb = troubles.length === 1 ? "has" : "have";
  return {
    state: "problem",
    summary: `${troubles.length} of its ${facts.applications.length} Applications ${verb} a problem${isRolling ? ", in the middle of a rollout" : ""}.`,
    steps: troubles.slice(0, MOST_NAMED).map(({ name, problem }) => stepFrom("resource", `${name}: ${problem}`)),
    next: lookInto(facts, troubles[0].name),
  };
}

function rolling(facts: SetFacts): Answer | undefined {
  if (said(facts, "RolloutProgressing") === undefined) return undefined;
  const open = facts.set.status?.applicationStatus?.filter(({ status, step }) => status !== "Healthy" && step !== "-1");
  const step = (open ?? []).reduce((least, each) => Math.min(least, Number(each.step)), Infinity);
  const current = open?.filter((each) => Number(each.step) === step) ?? [];
  return {
    state: "working",
    summary: current[0] ? `The rollout is at step ${step}.` : "A rollout is under way.",
    steps: current
      .slice(0, MOST_NAMED)
      .map(({ application, status, message }) => stepFrom("wave", `${application} is ${status}: ${message}`)),
    next: current[0] && lookInto(facts, current[0].application),
  };
}

function settled(facts: SetFacts): Answer {
  const { applications } = facts;
  const [first, ...others] = applications
    .filter(({ status }) => status?.sync?.status !== "Synced" || status.health?.status !== "Healthy")
    .map(({ metadata }) => metadata.name);
  if (first !== undefined) {
    const summary = `Not yet Synced and Healthy: ${someOf([first, ...others])}.`;
    return { state: "working", summary, steps: [], next: lookInto(facts, first) };
  }
  const rest = applications.length > 0 ? "its Applications are Synced and Healthy" : "has no Application to show";
  return { state: "well", summary: `The set is up to date, and ${rest}.`, steps: [] };
}

/** Why a set or its Applications are not as they should be. It reads only their statuses. */
export function explainSet(facts: SetFacts): Why {
  const answer = [beingDeleted, unattended, failed, held, ailing, rolling].reduce<Answer | undefined>(
    (found, cause) => found ?? cause(facts),
    undefined,
  );
  return { application: facts.set.metadata.name, ...(answer ?? settled(facts)) };
}

/** Such as `apps/web in https://… at 4f2a1c9 (spec.generators[0].git)`. */
function originWords({ item, repoURL, revision, field }: OriginView): string {
  const at = revision ? ` at ${shortRevisions([revision])}` : "";
  return `${item}${repoURL ? ` in ${repoURL}${at}` : ""} (${field})`;
}

/** Where an Application comes from. Without `origins`, only its set is known. */
export function originStep(set: string, origins: readonly OriginView[] | undefined): WhyStep {
  const from = origins?.length ? `, from ${someOf(origins.map(originWords), " and ", 4)}` : "";
  const verb = origins?.length === 0 ? "owns it, but no longer generates it" : "generates it";
  return { kind: "spec", text: `The ApplicationSet ${set} ${verb}${from}.` };
}
