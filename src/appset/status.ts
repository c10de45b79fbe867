import {
  type Application,
  type ApplicationSet,
  rolloutSteps,
  type SetCondition,
  type SetStatus,
  type Settings,
  setting,
  timestamp,
} from "../model/index.ts";
import { DELETION_HELD } from "./deletion.ts";
import type { GenerationError } from "./generate.ts";
import type { Rollout } from "./rollout.ts";

export interface SetFault {
  readonly reason:
    | GenerationError["reason"]
    | "ApplicationValidationError"
    | `${"Create" | "Update" | "Delete" | "Refresh"}ApplicationError`;
  readonly message: string;
}

/** What a pass has come to. */
export interface SetOutcome {
  /** False where the generators failed, and nothing is known of deletions or the rollout. */
  readonly isGenerated: boolean;
  readonly fault?: SetFault;
  readonly question?: string;
  readonly rollout?: Rollout;
  /** The set's Applications, those that are being deleted too. */
  readonly applications: readonly Application[];
}

const LONGEST_MESSAGE = 4000;

const condition = (type: string, isTrue: boolean, reason: string, message: string): SetCondition => ({
  type,
  status: isTrue ? "True" : "False",
  reason,
  message: message.slice(0, LONGEST_MESSAGE),
});

const questionCondition = (question: string): SetCondition =>
  condition(DELETION_HELD, true, "ConfirmationNeeded", question);

function rolloutCondition({ step }: Rollout): SetCondition {
  return step === undefined
    ? condition("RolloutProgressing", false, "ApplicationSetRolloutComplete", "Every step is done")
    : condition("RolloutProgressing", true, "ApplicationSetModified", `The rollout is at step ${step}`);
}

/** In order of type. Each keeps its time while it says the same. */
function dated(set: ApplicationSet, conditions: readonly SetCondition[], now: number): SetCondition[] {
  const datedOne = (each: SetCondition): SetCondition => {
    const before = set.status?.conditions?.find(({ type }) => type === each.type);
    // Argo CD words good news otherwise, which is no reason to write.
    const isGoodNews = !["ErrorOccurred", DELETION_HELD, "RolloutProgressing"].includes(each.type)
      ? each.status === "True"
      : each.status === "False";
    const isSame = before?.status === each.status && before.reason === each.reason;
    return isSame && (isGoodNews || before.message === each.message)
      ? before
      : { ...each, lastTransitionTime: timestamp(now) };
  };
  return conditions.map(datedOne).sort((a, b) => (a.type < b.type ? -1 : 1));
}

/** What must be stored before any Application is written, so that a crash forgets neither a question nor a turn. */
export function statusAhead(
  set: ApplicationSet,
  { question, rollout }: Pick<SetOutcome, "question" | "rollout">,
  now: number,
): SetStatus | undefined {
  if (!question && !rollout) return set.status;
  const asking = question ? [questionCondition(question)] : [];
  const others = (set.status?.conditions ?? []).filter(({ type }) => !question || type !== DELETION_HELD);
  return { ...set.status, conditions: dated(set, [...others, ...asking], now), applicationStatus: rollout?.entries };
}

function conditionsOf(set: ApplicationSet, { isGenerated, fault, question, rollout }: SetOutcome): SetCondition[] {
  const done = ["ApplicationSetUpToDate", "Every Application is as the set generates it"] as const;
  const failed = fault && (["ErrorOccurred", fault.message] as const);
  const waits = question ? (["ConfirmationNeeded", question] as const) : undefined;
  const [reason, message] = failed ?? waits ?? done;
  const known = [
    fault ? condition("ErrorOccurred", true, fault.reason, fault.message) : condition("ErrorOccurred", false, ...done),
    failed && !isGenerated
      ? condition("ParametersGenerated", false, ...failed)
      : condition("ParametersGenerated", true, "ParametersGenerated", "Every generator has answered"),
    condition("ResourcesUpToDate", !fault && !question, reason, message),
  ];
  if (isGenerated)
    return [
      ...known,
      ...(question ? [questionCondition(question)] : []),
      ...(rollout ? [rolloutCondition(rollout)] : []),
    ];
  const kept = [DELETION_HELD, ...(rolloutSteps(set).length > 0 ? ["RolloutProgressing"] : [])];
  return [...known, ...(set.status?.conditions ?? []).filter(({ type }) => kept.includes(type))];
}

const HEALTH = [
  ["ErrorOccurred", "Degraded"],
  [DELETION_HELD, "Suspended"],
  ["RolloutProgressing", "Progressing"],
  ["ResourcesUpToDate", "Healthy"],
] as const;

function healthOf(conditions: readonly SetCondition[]): SetStatus["health"] {
  for (const [type, status] of HEALTH) {
    const found = conditions.find((each) => each.type === type && each.status === "True");
    if (found) return { status, message: found.message };
  }
  return { status: "Unknown" };
}

export function statusAfter(set: ApplicationSet, { data }: Settings, outcome: SetOutcome, now: number): SetStatus {
  const { isGenerated, rollout, applications } = outcome;
  const conditions = dated(set, conditionsOf(set, outcome), now);
  const resources = applications
    .toSorted((a, b) => (a.metadata.name < b.metadata.name ? -1 : 1))
    .slice(0, setting(data, "applicationsetcontroller.status.max.resources.count") || undefined)
    .map(({ metadata: { name, namespace }, status }) => ({
      group: "argoproj.io",
      version: "v1alpha1",
      kind: "Application",
      namespace,
      name,
      status: status?.sync?.status,
      health: { status: status?.health?.status },
    }));
  return {
    conditions,
    applicationStatus: isGenerated ? rollout?.entries : set.status?.applicationStatus,
    resources: resources.length > 0 ? resources : undefined,
    resourcesCount: applications.length || undefined,
    health: healthOf(conditions),
  };
}
