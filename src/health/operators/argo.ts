import { isObject, type KubeObject, numberAt, objectsAt, stringAt, valueAt } from "../../model/index.ts";
import { firstOf, healthy, trueOrFalse, whileTrue } from "../checks.ts";
import {
  because,
  byConditions,
  byPhase,
  conditionsOf,
  decide,
  generationAt,
  type Health,
  is,
  NOT_OBSERVED,
  present,
  type Rules,
  sameRule,
  verdict,
  waiting,
} from "../conditions.ts";
import { counter, oldPods, shortOf } from "../workloads.ts";

const rolloutPhase = byPhase({
  Healthy: ["Healthy"],
  Suspended: ["Paused"],
  Progressing: ["Progressing"],
  Degraded: ["Degraded"],
});

function rollout(object: KubeObject): Health {
  if (!isObject(object.status)) return waiting();
  const observed = generationAt(object, "status", "observedGeneration");
  if (observed !== undefined && observed < (object.metadata.generation ?? 0)) return NOT_OBSERVED;
  const workload = generationAt(object, "metadata", "annotations", "rollout.argoproj.io/workload-generation");
  const workloadSeen = generationAt(object, "status", "workloadObservedGeneration") === workload;
  if (valueAt(object, "spec", "workloadRef") && !workloadSeen) {
    return verdict("Progressing", "Its controller has not seen the latest change to its workload yet");
  }
  return stringAt(object, "status", "phase") ? rolloutPhase(object) : rolloutWithoutPhase(object);
}

/** Controllers before Argo Rollouts 1.0 write no phase. */
function rolloutWithoutPhase(object: KubeObject): Health {
  const paused =
    valueAt(object, "spec", "paused") === true || objectsAt(object, "status", "pauseConditions").length > 0;
  const updated = counter(object, "updatedReplicas");
  return (
    decide(
      conditionsOf(object),
      [present("InvalidSpec"), "Degraded"],
      [because("Progressing", "RolloutAborted", "ProgressDeadlineExceeded"), "Degraded"],
    ) ??
    (paused ? verdict("Suspended", "Its rollout is paused") : undefined) ??
    shortOf(updated, numberAt(object, "spec", "replicas") ?? 1, "updated") ??
    shortOf(counter(object, "availableReplicas"), updated, "available") ??
    unpromoted(object) ??
    verdict("Healthy")
  );
}

function unpromoted(object: KubeObject): Health | undefined {
  const current = stringAt(object, "status", "currentPodHash");
  if (!current) return waiting();
  // The oldest controllers keep the stable hash under `canary`, and none for blue-green.
  const stable = stringAt(object, "status", "stableRS") || stringAt(object, "status", "canary", "stableRS");
  const notStable = verdict("Progressing", "The new version has not been promoted to stable yet");
  if (!valueAt(object, "spec", "strategy", "blueGreen")) {
    return oldPods(object) ?? (stable === current ? undefined : notStable);
  }
  if (stringAt(object, "status", "blueGreen", "activeSelector") !== current) {
    return verdict("Progressing", "The active Service has not switched to the new version yet");
  }
  return stable && stable !== current ? notStable : undefined;
}

const UNFINISHED = { Progressing: ["", "Pending", "Running"], Degraded: ["Failed", "Error"] };

export const ARGO_RULES: Rules = {
  "argoproj.io/Rollout": rollout,
  "argoproj.io/Workflow": byPhase({ Healthy: ["Succeeded"], ...UNFINISHED }),
  ...sameRule("argoproj.io", ["AnalysisRun", "Experiment"], byPhase({ Healthy: ["Successful"], ...UNFINISHED })),
  "argoproj.io/CronWorkflow": firstOf(whileTrue({ SpecError: "Degraded", SubmissionError: "Degraded" }), healthy),
  "argoproj.io/EventBus": byConditions(...trueOrFalse("Deployed")),
  "argoproj.io/ApplicationSet": byConditions(
    [is("ErrorOccurred", "True"), "Degraded"],
    [is("ResourcesUpToDate", "False"), "Degraded"],
    [is("RolloutProgressing", "True"), "Progressing"],
    [is("ResourcesUpToDate", "True"), "Healthy"],
  ),
};
