import {
  describeFreeze,
  type Freeze,
  freezeOf,
  printable,
  rollbackOf,
  shortRevisions,
  wasEndedByFreeze,
} from "../model/index.ts";
import { revisionsOf } from "../sync/index.ts";
import { outOfSync } from "./differences.ts";
import { type Answer, type Facts, failureMatters } from "./facts.ts";
import { unhealthy } from "./health.ts";
import { appCommand } from "./words.ts";

const frozenSentence = (freeze: Freeze): string => `It is ${describeFreeze(freeze)}.`;

/** What is ill, and what differs from Git, without the advice that would go with it. */
function findings(facts: Facts): Pick<Answer, "steps"> & { readonly ailment: string } {
  const ailing = facts.application.status?.health?.status === "Missing" ? undefined : unhealthy(facts);
  const differences = outOfSync(facts)?.steps.filter(({ object }) => object) ?? [];
  return { ailment: ailing ? ` ${ailing.summary}` : "", steps: [...(ailing?.steps ?? []), ...differences] };
}

/** A freeze is the cause where it keeps something from being synced. A sync by hand that has failed comes first. */
export function frozen(facts: Facts): Answer | undefined {
  const { application } = facts;
  const [freeze, wasEnded] = [freezeOf(application), wasEndedByFreeze(application)];
  const byHand = !application.status?.operationState?.operation.initiatedBy?.automated;
  if (!freeze || (byHand && failureMatters(facts))) return undefined;
  if (application.status?.sync?.status !== "OutOfSync" && !wasEnded) return undefined;
  const { ailment, steps } = findings(facts);
  const ended = wasEnded ? " The freeze has ended an automated sync, which starts again afterwards." : "";
  const text = `Nothing syncs, heals or deletes it by itself while it is frozen.${ended}`;
  return {
    state: "problem",
    summary: frozenSentence(freeze) + ailment,
    steps: [{ kind: "policy", text }, ...steps],
    next: {
      text: "Bring into Git what should stay, and then unfreeze it.",
      command: appCommand(facts, "unfreeze"),
    },
  };
}

/** Whatever else is the matter, nobody should overlook a freeze. */
export function withFreeze({ application }: Facts, answer: Answer): Answer {
  const freeze = freezeOf(application);
  const sentence = freeze && frozenSentence(freeze);
  return sentence && !answer.summary.includes(sentence)
    ? { ...answer, summary: `${answer.summary} ${sentence}` }
    : answer;
}

/** The rollback that someone has asked for, once it has succeeded. */
export function rolledBack(facts: Facts): Answer | undefined {
  const rollback = rollbackOf(facts.application);
  if (!rollback) return undefined;
  const [runs, git] = [rollback.revisions, revisionsOf(facts.application.status?.sync)].map(shortRevisions);
  const { ailment, steps } = findings(facts);
  const text = `Git has ${git}. The rollback holds, with no self-heal, until Git renders something new or someone syncs.`;
  return {
    state: "problem",
    summary: `It was rolled back to ${runs}${rollback.by ? ` by ${printable(rollback.by)}` : ""}, and runs that revision.${ailment}`,
    steps: [{ kind: "policy", text }, ...steps],
    next: { text: "Push a fix, or revert the commit in Git." },
  };
}
