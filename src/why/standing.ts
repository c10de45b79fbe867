import type { NextStep, WhyStep } from "../api/index.ts";
import {
  ANNOTATION,
  capitalized,
  type ClosedWindow,
  readComparisonError,
  readCondition,
  readProblem,
  readWait,
  type Wait,
  writeDependencyState,
  writeWait,
  writeWindow,
} from "../model/index.ts";
import { isSkipped } from "../policy/index.ts";
import { type Answer, conditionOf, type Facts } from "./facts.ts";
import { appCommand, gist, stepFrom, syncStep } from "./words.ts";

/** A problem that the controller has already put into words, with its fix after the cause. */
export function reported(kind: WhyStep["kind"], message: string, next: NextStep): Answer {
  return {
    state: "problem",
    summary: gist(message),
    steps: [stepFrom(kind, message)],
    next: { ...next, text: readProblem(message).fix ?? next.text },
  };
}

export function beingDeleted(facts: Facts): Answer | undefined {
  const { deletionTimestamp, finalizers = [] } = facts.application.metadata;
  if (!deletionTimestamp) return undefined;
  const since: WhyStep = { kind: "operation", text: `Its deletion was asked for at ${deletionTimestamp}.` };
  const [error, wait] = [conditionOf(facts, "DeletionError"), conditionOf(facts, "DeletionWarning")];
  if (error) {
    const giveUp = `Mend that, and the deletion goes on. Or let the Application go, and leave its objects.`;
    const next = { text: giveUp, command: appCommand(facts, "delete", "--cascade=false") };
    const summary = `The deletion is stuck. ${gist(error)}`;
    return { state: "problem", summary, steps: [since, stepFrom("resource", error)], next };
  }
  const asked = readWait(wait);
  if (asked?.kind === "confirmation") {
    const answer = awaitedConfirmation(facts, asked.question);
    return { ...answer, steps: [since, ...answer.steps] };
  }
  const held = wait ?? `waiting for the finalizer ${finalizers.join(", ")}`;
  return {
    state: "working",
    summary: gist(`It is being deleted, and is ${held}`),
    steps: [since, stepFrom("resource", capitalized(held))],
    next: { text: "Wait for it.", command: appCommand(facts, "wait", "--delete") },
  };
}

export function unattended({ application, onPausedCluster }: Facts): Answer | undefined {
  const { name, namespace } = application.metadata;
  if (isSkipped(application)) {
    const summary = `The controller leaves it alone: it is paused by the annotation ${ANNOTATION.skipReconcile}.`;
    const command = `kubectl -n ${namespace} annotate application ${name} ${ANNOTATION.skipReconcile}-`;
    const next = { text: "Remove the annotation.", command };
    return { state: "problem", summary, steps: [{ kind: "policy", text: summary }], next };
  }
  if (onPausedCluster) {
    const summary = `It is paused: the Secret of its cluster has the annotation ${ANNOTATION.skipReconcile}.`;
    const next = { text: "Remove the annotation from that Secret." };
    return { state: "problem", summary, steps: [{ kind: "cluster", text: summary }], next };
  }
  const { sync, operationState, conditions } = application.status ?? {};
  if (sync || operationState || conditions?.length) return undefined;
  const summary = "No controller has compared it yet.";
  const next = { text: "Wait a moment. If this stays, start a controller.", command: "tercet serve" };
  return { state: "working", summary, steps: [{ kind: "operation", text: summary }], next };
}

export function uncomparable(facts: Facts): Answer | undefined {
  const invalid = conditionOf(facts, "InvalidSpecError");
  if (invalid) return reported("spec", invalid, { text: "Correct the Application.", action: "edit" });
  const cycle = conditionOf(facts, "DependencyError");
  if (cycle) return reported("dependency", cycle, { text: "Remove one of the dependencies.", action: "edit" });
  const error = conditionOf(facts, "ComparisonError");
  if (!error) return undefined;
  const kinds = facts.application.status?.resources?.flatMap(({ kind }) => kind ?? []) ?? [];
  const { place: kind, deniedAccount: account } = readComparisonError(error, kinds);
  if (account) {
    const { name, namespace } = facts.application.metadata;
    const place = facts.homeNamespace && namespace !== facts.homeNamespace ? `${namespace}/` : "";
    const command = `tercet rbac ${place}${name} --service-account ${account}`;
    return reported("cluster", error, { text: "Have an administrator apply the role that it needs.", command });
  }
  const text = {
    resource: "Correct that object in Git.",
    cluster: "Restore the way to the cluster.",
    source: "Correct the source.",
  }[kind];
  return reported(kind, error, { text, command: appCommand(facts, "get", "--refresh"), action: "refresh" });
}

export function slowRender(facts: Facts): Answer | undefined {
  const message = conditionOf(facts, "SlowRenderWarning");
  if (!message) return undefined;
  const next = { text: "Wait for it. A commit that changes its files, or an edit of its source, starts it anew." };
  return { state: "working", summary: message, steps: [stepFrom("source", message)], next };
}

export const awaitedConfirmation = (facts: Facts, question: string, otherwise = ""): Answer => ({
  state: "problem",
  summary: gist(question),
  steps: [stepFrom("policy", question)],
  next: {
    text: `If these deletions are meant, confirm them.${otherwise}`,
    command: appCommand(facts, "confirm-deletion"),
    action: "confirm",
  },
});

export function closedWindow(facts: Facts, window: ClosedWindow): Answer {
  const message = writeWindow(window);
  const next =
    window.byHand === "allowed"
      ? syncStep(facts, "Wait for the window to open, or sync by hand.")
      : { text: `Wait for the window to open. ${readProblem(message).fix ?? ""}`.trim() };
  return { ...reported("window", message, next), ...(window.kind === "closed" && { state: "working", next }) };
}

export function awaitedDependency(wait: Extract<Wait, { kind: "application" }>): Answer {
  const { name, state } = wait;
  const isUnwell =
    state.kind === "unready" && [state.sync, state.health].some((each) => each === "Degraded" || each === "Unknown");
  const text = `It syncs only once ${name} is Synced and Healthy, and ${name} ${writeDependencyState(state)}.`;
  return {
    state: state.kind === "missing" || isUnwell ? "problem" : "working",
    summary: gist(`It is ${writeWait(wait)}`),
    steps: [{ kind: "dependency", text }],
    next:
      state.kind === "missing"
        ? { text: `Create ${name}, or take it out of ${ANNOTATION.dependsOn}.`, action: "edit" }
        : { text: `See what ${name} is waiting for.`, command: `tercet why ${name}` },
  };
}

export function heldRollback(facts: Facts): Answer | undefined {
  const message = conditionOf(facts, "RollbackWarning");
  if (!message) return undefined;
  const held = readCondition(message);
  if (held?.kind === "rolled-back") return undefined;
  if (held?.kind === "rollback-asked") {
    const failure = facts.application.status?.operationState?.message ?? "";
    return {
      state: "problem",
      summary: `The rollback to ${held.good} did not succeed. ${gist(failure)}`,
      steps: [stepFrom("operation", failure), stepFrom("policy", message)],
      next: { text: "Roll back again, or push a fix.", command: appCommand(facts, "history"), action: "rollback" },
    };
  }
  return {
    state: "problem",
    summary:
      held && "bad" in held ? `Revision ${held.bad} did not work, so it is held at ${held.good}.` : gist(message),
    steps: [stepFrom("policy", message)],
    next: syncStep(facts, "Push a fix. To try the same revision again, sync by hand."),
  };
}
