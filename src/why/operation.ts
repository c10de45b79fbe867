import type { NextStep, WhyStep } from "../api/index.ts";
import {
  AT_WORK,
  capitalized,
  describeKey,
  isAboutTheSync,
  keyOfStatus,
  type OperationState,
  readCondition,
  readProblem,
  timestamp,
  toYaml,
  type Wait,
  waitOf,
  writeNextTry,
} from "../model/index.ts";
import { type Answer, blockingTask, conditionOf, type Facts, failureMatters } from "./facts.ts";
import { evidenceAdvice, evidenceSteps } from "./health.ts";
import { awaitedConfirmation, awaitedDependency, closedWindow, reported } from "./standing.ts";
import { appCommand, gist, stepFrom, syncStep, waitStep } from "./words.ts";

function startStep({ operation: { initiatedBy }, startedAt, retryCount }: OperationState): WhyStep {
  const who = initiatedBy?.automated
    ? "An automated sync"
    : `A sync${initiatedBy?.username ? ` by ${initiatedBy.username}` : ""}`;
  const failures = retryCount === 1 ? "once" : `${retryCount} times`;
  return {
    kind: "operation",
    text: `${who} started at ${startedAt}${retryCount ? `, and has been retried ${failures}` : ""}.`,
  };
}

/** From the wave to the pod. Without a plan, the operation's own message stands for them. */
function taskSteps(facts: Facts, message: string): WhyStep[] {
  const blocking = blockingTask(facts);
  if (!blocking) return [stepFrom("operation", capitalized(message))];
  const { wave, task } = blocking;
  const waves = facts.plan?.waves.filter(({ phase }) => phase !== "SyncFail") ?? [];
  const after = waves.slice(waves.indexOf(wave) + 1).flatMap(({ tasks }) => tasks).length;
  const held = after > 0 ? `, with ${after} more ${after === 1 ? "object" : "objects"} behind it` : "";
  const failed = task.state === "failed";
  const what = `${task.action === "hook" ? "The hook " : ""}${describeKey(task)}`;
  const why = task.waitsFor ?? task.message;
  const line = `${what} ${failed ? "failed" : "is not done"}${why ? `: ${why}` : ""}`;
  const step = { ...stepFrom(task.action === "hook" ? "hook" : "resource", line), object: keyOfStatus(task) };
  return [
    {
      kind: "wave",
      text: `It ${facts.plan?.phase === "Running" && !failed ? "is" : "stopped"} in ${wave.phase} wave ${wave.wave}${held}.`,
    },
    // A failed hook's message ends in its log, which the pod's step gives too.
    task.action === "hook" && facts.evidence?.pod?.log ? { ...step, detail: undefined } : step,
    ...evidenceSteps(facts),
  ];
}

function retrying(facts: Facts, state: OperationState, { failure, next }: Extract<Wait, { kind: "retry" }>): Answer {
  const { retryAt } = facts.plan ?? {};
  const when = next ? writeNextTry(next) : `The next try is ${retryAt ? `at ${timestamp(retryAt)}` : "due"}.`;
  const stop: NextStep = {
    text: "Push a fix, or stop the retries.",
    command: appCommand(facts, "terminate-op"),
    action: "terminate",
  };
  return {
    state: "problem",
    summary: `The sync failed, and will be retried. ${gist(failure)}`,
    steps: [startStep(state), ...taskSteps(facts, failure), { kind: "operation", text: when }],
    next: evidenceAdvice(facts) ?? stop,
  };
}

function inProgress(facts: Facts, state: OperationState): Answer {
  const message = facts.plan?.message ?? state.message ?? AT_WORK.starting;
  const wait = facts.plan ? facts.plan.wait : waitOf(state);
  const start = startStep(state);
  const after = (answer: Answer): Answer => ({ ...answer, steps: [start, ...answer.steps] });
  if (state.phase === "Terminating")
    return { state: "working", summary: "The sync is being terminated.", steps: [start], next: waitStep(facts) };
  if (wait?.kind === "confirmation") {
    const answer = awaitedConfirmation(facts, wait.question);
    return after({ ...answer, summary: `The sync waits for confirmation. ${answer.summary}` });
  }
  if (wait?.kind === "window") return after(closedWindow(facts, wait.window));
  if (wait?.kind === "application") return after(awaitedDependency(wait));
  if (wait?.kind === "retry") return retrying(facts, state, wait);
  const advice = evidenceAdvice(facts);
  const isStuck =
    advice !== undefined || wait?.kind === "cluster" || (wait?.kind === "wave" && wait.objects.some(({ pod }) => pod));
  return {
    state: isStuck ? "problem" : "working",
    summary: wait ? gist(`The sync is ${message}`) : "A sync is running.",
    steps: [start, ...taskSteps(facts, message)],
    next: advice ? { ...advice, action: "terminate" } : waitStep(facts),
  };
}

export function syncing(facts: Facts): Answer | undefined {
  const { operation, status } = facts.application;
  const state = status?.operationState;
  if (state?.phase === "Running" || state?.phase === "Terminating") return inProgress(facts, state);
  if (!operation) return undefined;
  const summary = "A sync has been asked for, and waits for the controller.";
  return { state: "working", summary, steps: [{ kind: "operation", text: summary }], next: waitStep(facts) };
}

export function failedSync(facts: Facts): Answer | undefined {
  const error = conditionOf(facts, "SyncError");
  const condition = readCondition(error);
  if (error && condition?.kind === "empty-render") {
    const snippet = toYaml({ syncPolicy: { automated: { allowEmpty: true } } });
    const text = "Check the source's path. If the application is meant to be empty, allow it.";
    return { ...reported("policy", error, { text }), next: { text, snippet, action: "edit" } };
  }
  const state = facts.application.status?.operationState;
  if (!state || !(error || failureMatters(facts)))
    return error ? reported("operation", error, syncStep(facts, "Sync again.")) : undefined;
  const message = state.message ?? state.phase;
  const stopped: WhyStep[] =
    condition?.kind === "sync-stopped"
      ? [{ kind: "policy", text: "Automated sync does not try this revision again." }]
      : [];
  const fix = readProblem(message).fix;
  return {
    state: "problem",
    summary: isAboutTheSync(message) ? gist(message) : `The last sync failed. ${gist(message)}`,
    steps: [startStep(state), ...taskSteps(facts, message), ...stopped],
    next: evidenceAdvice(facts) ?? syncStep(facts, fix ? `${fix} Then sync again.` : "Push a fix, or sync again."),
  };
}
