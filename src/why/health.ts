import type { NextStep, WhyStep } from "../api/index.ts";
import { describeKey, keyOfStatus, type PodFault, podFaultOf } from "../model/index.ts";
import { type Answer, type Facts, unhealthyResource } from "./facts.ts";
import { appCommand, gist, named, sentence, syncStep, waitStep } from "./words.ts";

const ADVICE: Readonly<Record<PodFault, string>> = {
  image: "Check the image's name and tag in Git, and the pull secret.",
  memory: "Raise the container's memory limit in Git, or make it use less.",
  reference: "Create the Secret, ConfigMap or volume that the pod refers to.",
  scheduling: "Lower the pod's requests, loosen where it may run, or add a node.",
  quota: "Raise the namespace's quota, or lower the pod's requests.",
  probe: "Check the probe's path and port, and whether the program needs longer to start.",
  crash: "Read the log, and push a fix.",
};

export function evidenceSteps({ evidence: { pod, event } = {} }: Facts): WhyStep[] {
  const steps: WhyStep[] = [];
  if (pod)
    steps.push({
      kind: "pod",
      text: sentence(`${named(pod.key)}: ${pod.trouble}`),
      object: pod.key,
      detail: pod.log || undefined,
    });
  if (event) steps.push({ kind: "event", text: sentence(`${event.reason}: ${event.message}`), object: event.object });
  return steps;
}

/** What to do about the pod or the event, if either was found. */
export function evidenceAdvice(facts: Facts): NextStep | undefined {
  const { pod, event } = facts.evidence ?? {};
  const fault = podFaultOf(pod?.trouble, event?.reason, event?.message) ?? (pod && "crash");
  const hasLog = pod && (pod.log || fault === "crash");
  return (
    fault && {
      text: ADVICE[fault],
      command: hasLog ? appCommand(facts, "logs", `--kind Pod --name ${pod.key.name}`) : undefined,
    }
  );
}

function usualNext(facts: Facts, health: string): NextStep {
  if (health === "Progressing") return waitStep(facts);
  if (health === "Missing") return syncStep(facts, "Sync to create it.");
  if (health === "Suspended") return { text: "Resume it, in Git or with its resume action." };
  if (health === "Unknown")
    return { text: "Correct the health check for its kind in argocd-cm, and refresh.", action: "refresh" };
  return {
    text: "Push a fix, or go back to a revision that worked.",
    command: appCommand(facts, "history"),
    action: "rollback",
  };
}

export function unhealthy(facts: Facts): Answer | undefined {
  const { status: health = "Unknown", message } = facts.application.status?.health ?? {};
  if (health === "Healthy") return undefined;
  const resource = unhealthyResource(facts);
  const object = resource && keyOfStatus(resource);
  const { pod, event } = facts.evidence ?? {};
  const reported = resource ? resource.health?.message : message;
  const cause = pod ? `pod ${pod.key.name}: ${pod.trouble}` : (reported ?? event?.message);
  const said = (what: string, why?: string): string => `${what} is ${health}${why ? `: ${why}` : ""}`;
  const advice = evidenceAdvice(facts);
  return {
    state: health === "Progressing" && !advice ? "working" : "problem",
    summary: gist(said(object ? named(object) : "The application", cause)),
    steps: [
      { kind: "resource", text: sentence(said(object ? describeKey(object) : "The application", reported)), object },
      ...evidenceSteps(facts),
    ],
    next: advice ?? usualNext(facts, health),
  };
}
