import type { Why, WhyStep } from "../api/index.ts";
import { type Application, freezeOf, rollbackOf, shortRevisions } from "../model/index.ts";
import { revisionsOf } from "../sync/index.ts";
import { outOfSync } from "./differences.ts";
import type { Answer, Facts } from "./facts.ts";
import { unhealthy } from "./health.ts";
import { failedSync, syncing } from "./operation.ts";
import { prunedSteps } from "./pruned.ts";
import { beingDeleted, heldRollback, slowRender, unattended, uncomparable } from "./standing.ts";
import { frozen, rolledBack, withFreeze } from "./standstill.ts";
import { appCommand, stepFrom } from "./words.ts";

/** What is broken comes before what differs, though the sync that is due may be what mends it. */
function troubled(facts: Facts): Answer | undefined {
  const [differing, ailing] = [outOfSync(facts), unhealthy(facts)];
  if (!differing || !ailing || facts.application.status?.health?.status !== "Degraded") return differing ?? ailing;
  return {
    ...differing,
    state: "problem",
    summary: `${ailing.summary} ${differing.summary}`,
    steps: [...ailing.steps, ...differing.steps],
  };
}

function unjudged(facts: Facts): Answer | undefined {
  if (facts.application.status?.sync?.status === "Synced") return undefined;
  const next = {
    text: "Have it compared again.",
    command: appCommand(facts, "get", "--refresh"),
    action: "refresh",
  } as const;
  return { state: "working", summary: "It is not yet known whether the cluster matches Git.", steps: [], next };
}

/** The first that applies is the cause: each one keeps those after it from mattering. */
const CAUSES = [
  beingDeleted,
  unattended,
  uncomparable,
  syncing,
  heldRollback,
  rolledBack,
  frozen,
  failedSync,
  troubled,
  slowRender,
  unjudged,
];

function answerFor(facts: Facts): Answer {
  for (const cause of CAUSES) {
    const answer = cause(facts);
    if (answer) return withFreeze(facts, answer);
  }
  return withFreeze(facts, { state: "well", summary: "It is Synced and Healthy.", steps: [] });
}

function commitSteps({ application, plan, commit }: Facts): WhyStep[] {
  const revisions =
    (application.operation && plan?.revisions) ??
    rollbackOf(application)?.revisions ??
    revisionsOf(application.status?.sync);
  if (!revisions || application.metadata.deletionTimestamp) return [];
  const described =
    commit && `, "${commit.message.split("\n")[0]}", by ${commit.author.replace(/ <.*/, "")} at ${commit.date}`;
  return [{ kind: "commit", text: `The revision is ${shortRevisions(revisions)}${described ?? ""}.` }];
}

/** The conditions that the causes read. Any other blocks nothing, and is only mentioned. */
const BLOCKING =
  /(?<!^Settings)Error$|^(?:Deletion|Dependency|FieldConflict|PruneConfirmation|Rollback|SharedResource|SyncWindow|UnsyncableResource)Warning$/;
const MOST_NOTES = 3;

const notes = ({ application }: Facts, { state, summary }: Answer): WhyStep[] =>
  (application.status?.conditions ?? [])
    .filter(({ type }) => state === "well" || !BLOCKING.test(type))
    .filter(({ type }) => type !== "FreezeWarning" || !freezeOf(application))
    .filter(({ message }) => message !== summary)
    .slice(0, MOST_NOTES)
    .map(({ type, message }) =>
      stepFrom(/^(?:Spec|SyncOption|IgnoreRule)/.test(type) ? "spec" : "resource", `Also: ${message}`),
    );

/** Why an application is not Synced and Healthy, and what to do about it. */
export function explain(facts: Facts): Why {
  const answer = answerFor(facts);
  const steps = [
    ...(facts.origin ? [facts.origin] : []),
    ...commitSteps(facts),
    ...answer.steps,
    ...notes(facts, answer),
    ...prunedSteps(facts),
  ];
  return { application: facts.application.metadata.name, ...answer, steps };
}

/** What is wrong, in one line and from the status alone. */
export function headline(application: Application, more?: Pick<Facts, "onPausedCluster">): string | undefined {
  const { state, summary } = answerFor({ application, ...more });
  return state === "problem" ? summary : undefined;
}
