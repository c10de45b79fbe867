import type { NextStep, WhyStep } from "../api/index.ts";
import { ANNOTATION } from "../model/index.ts";
import { isSkipped } from "../policy/index.ts";
import { type Answer, awaitsConfirmation, conditionOf, type Facts } from "./facts.ts";
import { adviceIn, appCommand, capitalized, confirmation, gist, stepFrom, syncStep } from "./words.ts";

/** A problem that the controller has already put into words, with its fix after the cause. */
export function reported(kind: WhyStep["kind"], message: string, next: NextStep, intro = ""): Answer {
  return {
    state: "problem",
    summary: intro + gist(message),
    steps: [stepFrom(kind, message)],
    next: { ...next, text: adviceIn(message) ?? next.text },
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
    return {
      state: "problem",
      summary: `The deletion is stuck. ${gist(error)}`,
      steps: [since, stepFrom("resource", error)],
      next,
    };
  }
  if (wait && awaitsConfirmation(wait)) {
    const { cause, next } = confirmation(facts, wait);
    return { state: "problem", summary: gist(cause), steps: [since, stepFrom("policy", cause)], next };
  }
  const held = wait ?? `waiting for the finalizer ${finalizers.join(", ")}`;
  return {
    state: "working",
    summary: gist(`It is being deleted, and is ${held}`),
    steps: [since, stepFrom("resource", capitalized(held))],
    next: { text: "Wait for it.", command: appCommand(facts, "wait", "--delete") },
  };
}

export function unattended({ application }: Facts): Answer | undefined {
  const { name, namespace } = application.metadata;
  if (isSkipped(application)) {
    const summary = `The controller leaves it alone, because of the annotation ${ANNOTATION.skipReconcile}.`;
    const command = `kubectl -n ${namespace} annotate application ${name} ${ANNOTATION.skipReconcile}-`;
    return {
      state: "problem",
      summary,
      steps: [{ kind: "policy", text: summary }],
      next: { text: "Remove the annotation.", command },
    };
  }
  if (application.status?.sync || application.status?.operationState) return undefined;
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
  const [, account] = / is forbidden: User "system:serviceaccount:([a-z\d-]+:[a-z\d.-]+)" cannot /.exec(error) ?? [];
  if (account) {
    const { name, namespace } = facts.application.metadata;
    const place = facts.homeNamespace && namespace !== facts.homeNamespace ? `${namespace}/` : "";
    const command = `tercet rbac ${place}${name} --service-account ${account.replace(":", "/")}`;
    return reported("cluster", error, { text: "Have an administrator apply the role that it needs.", command });
  }
  const isOfObject = facts.application.status?.resources?.some(({ kind }) => error.startsWith(`${kind} `));
  const kind = isOfObject ? "resource" : /\bcluster at\b|\bAPI server\b/.test(error) ? "cluster" : "source";
  const text = {
    resource: "Correct that object in Git.",
    cluster: "Restore the way to the cluster.",
    source: "Correct the source.",
  }[kind];
  return reported(kind, error, { text, command: appCommand(facts, "get", "--refresh"), action: "refresh" });
}

export function closedWindow(facts: Facts, message: string): Answer {
  const byHand = message.includes("A sync by hand is allowed.");
  const next = byHand
    ? syncStep(facts, "Wait for the window to open, or sync by hand.")
    : { text: `Wait for the window to open. ${adviceIn(message) ?? ""}`.trim() };
  return { ...reported("window", message, next), ...(message.includes(" until ") && { state: "working", next }) };
}

export function awaitedDependency(message: string): Answer {
  const [, name = "", which = ""] = /the application (\S+), which (.*)/.exec(message) ?? [];
  const isMissing = which === "does not exist";
  return {
    state: isMissing || /Degraded|Unknown/.test(which) ? "problem" : "working",
    summary: gist(`It is ${message}`),
    steps: [{ kind: "dependency", text: `It syncs only once ${name} is Synced and Healthy, and ${name} ${which}.` }],
    next: isMissing
      ? { text: `Create ${name}, or take it out of ${ANNOTATION.dependsOn}.`, action: "edit" }
      : { text: `See what ${name} is waiting for.`, command: `tercet why ${name}` },
  };
}

export function heldRollback(facts: Facts): Answer | undefined {
  const message = conditionOf(facts, "RollbackWarning");
  if (!message) return undefined;
  const [, bad, good] = /^Revision (.+?) (?:failed|turned).* rolled back to (.+), which is held/s.exec(message) ?? [];
  return {
    state: "problem",
    summary: bad ? `Revision ${bad} did not work, so it is held at ${good}.` : gist(message),
    steps: [stepFrom("policy", message)],
    next: syncStep(facts, "Push a fix. To try the same revision again, sync by hand."),
  };
}
