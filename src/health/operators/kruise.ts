import { type KubeObject, valueAt } from "../../model/index.ts";
import {
  anyItem,
  byState,
  type Check,
  firstOf,
  healthyWith,
  observed,
  state,
  stateIn,
  suspendedBy,
  whileTrue,
} from "../checks.ts";
import { conditionsIn, decide, type Health, notTrue, type Rule, type Rules, verdict } from "../conditions.ts";
import { counter, shortOf } from "../workloads.ts";

interface Counters {
  readonly wanted: string;
  readonly updated: string;
  /** Pods that are both updated and available. Their least counts. */
  readonly available: readonly string[];
}

const failure = whileTrue({ FailedScale: "Degraded", FailedUpdate: "Degraded", FailedCreatePod: "Degraded" });

/** A partition keeps that many pods, or that percentage of them, on the old version until someone lowers it. */
function heldPods(object: KubeObject, strategy: string, wanted: number): number {
  const partition = valueAt(object, ...strategy.split("."), "partition");
  if (typeof partition === "number") return partition;
  return typeof partition === "string" ? Math.ceil((wanted * Number.parseFloat(partition)) / 100) : 0;
}

function rolling(strategy: string, counters: Counters): Rule {
  const progress: Check = (object) => {
    if (valueAt(object, "status", "observedGeneration") === undefined) return undefined;
    const wanted = counter(object, counters.wanted);
    const updated = counter(object, counters.updated);
    const available = Math.min(...counters.available.map((name) => counter(object, name)));
    if (available >= wanted) return verdict("Healthy");
    const held = heldPods(object, strategy, wanted);
    if (held > 0 && updated >= wanted - held && updated < wanted) {
      return verdict("Suspended", `Its partition holds the rollout at ${updated} of ${wanted} pods`);
    }
    return failure(object) ?? shortOf(available, wanted, "updated and available");
  };
  return firstOf(observed, suspendedBy(`${strategy}.paused`), progress);
}

const ROLLING_UPDATE = "spec.updateStrategy.rollingUpdate";
const REPLICAS = { wanted: "replicas", updated: "updatedReplicas", available: ["updatedAvailableReplicas"] };

function gameServer(object: KubeObject): Health | undefined {
  const { status } = object;
  const wanted = valueAt(status, "desiredState");
  if (valueAt(status, "currentState") !== wanted) return stateIn(status, "currentState", {}, "Progressing");
  return decide(conditionsIn(valueAt(status, "podStatus")), [notTrue("KruisePodReady"), "Degraded"]);
}

export const KRUISE_RULES: Rules = {
  "apps.kruise.io/CloneSet": rolling("spec.updateStrategy", REPLICAS),
  "apps.kruise.io/StatefulSet": rolling(ROLLING_UPDATE, REPLICAS),
  "apps.kruise.io/DaemonSet": rolling(ROLLING_UPDATE, {
    wanted: "desiredNumberScheduled",
    updated: "updatedNumberScheduled",
    available: ["updatedNumberScheduled", "numberAvailable"],
  }),
  "game.kruise.io/GameServerSet": rolling(ROLLING_UPDATE, { ...REPLICAS, available: ["updatedReadyReplicas"] }),
  "game.kruise.io/GameServer": firstOf(gameServer, byState("status.currentState", { Healthy: ["Ready"] })),
  "apps.kruise.io/BroadcastJob": byState("status.phase", {
    Healthy: ["completed"],
    Suspended: ["paused"],
    Degraded: ["failed"],
  }),
  "apps.kruise.io/AdvancedCronJob": firstOf(
    suspendedBy("spec.paused"),
    anyItem("status.active", "name", { Progressing: [/./] }),
    healthyWith("status.lastScheduleTime"),
  ),
  "rollouts.kruise.io/Rollout": firstOf(
    observed,
    state("status.phase", { Healthy: ["Healthy"], Degraded: ["Terminating", "Disabled"] }),
    state("status.canaryStatus.currentStepState", { Suspended: ["StepPaused"] }, "Progressing"),
  ),
};
