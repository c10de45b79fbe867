import { type KubeObject, numberAt, stringAt, valueAt, valuesAt } from "../../model/index.ts";
import {
  anyThatIs,
  byState,
  type Check,
  count,
  firstOf,
  healthyWith,
  pods,
  ready,
  state,
  when,
  whileTrue,
} from "../checks.ts";
import {
  because,
  byConditions,
  type Clause,
  conditionsOf,
  decide,
  decideOrWait,
  type Health,
  is,
  notTrue,
  type Rule,
  type Rules,
  sameRule,
  verdict,
  waiting,
} from "../conditions.ts";
import { shortOf } from "../workloads.ts";

const keda =
  (...failures: Clause[]): Rule =>
  (object) => {
    const conditions = conditionsOf(object);
    const health = decideOrWait(conditions, ...failures, [is("Ready", "True"), "Healthy"]);
    return health.status === "Healthy" ? (decide(conditions, [is("Paused", "True"), "Suspended"]) ?? health) : health;
  };

function knativeService(object: KubeObject): Health {
  const conditions = conditionsOf(object);
  const serving = ["Ready", "ConfigurationsReady", "RoutesReady"].every((type) => conditions.some(is(type, "True")));
  return (
    decide(conditions, [anyThatIs("False"), "Degraded"], [anyThatIs("Unknown"), "Progressing"]) ??
    (serving ? verdict("Healthy") : waiting(conditions))
  );
}

// The operator says Ready=False during every installation, until its Deployments are up.
const knativeInstallation = byConditions(
  [is("Ready", "False"), "Progressing"],
  [is("DeploymentsAvailable", "False"), "Progressing"],
  [({ status }) => status !== "True" && status !== "Unknown", "Degraded"],
  [anyThatIs("Unknown"), "Progressing"],
  [is("Ready", "True"), "Healthy"],
);

/** A running application is up once it has the executors that it asks for: a fixed number, or the least of a range. */
function sparkExecutors(object: KubeObject): Health | undefined {
  if (stringAt(object, "status", "applicationState", "state") !== "RUNNING") return undefined;
  const conf = (key: string): string | undefined => stringAt(object, "spec", "sparkConf", key);
  const range = ["spark.streaming.dynamicAllocation", "spark.dynamicAllocation"].find(
    (prefix) => conf(`${prefix}.enabled`) === "true",
  );
  let wanted = numberAt(object, "spec", "executor", "instances") ?? 1;
  if (valueAt(object, "spec", "dynamicAllocation", "enabled")) {
    wanted = count(object, "spec.dynamicAllocation.minExecutors");
  } else if (range) wanted = Number(conf(`${range}.minExecutors`) ?? 0);
  const running = valuesAt(object, "status", "executorState").filter((each) => each === "RUNNING").length;
  return shortOf(running, wanted, "running as executors");
}

const scaledToZero: Check = (object) =>
  conditionsOf(object).some(is("Ready", "True")) && count(object, "status.replicas") === 0
    ? verdict("Suspended", "It is scaled to zero")
    : undefined;

/** KubeVirt sets `created` only while the machine has an instance. */
const stoppedMachine: Check = (object) =>
  conditionsOf(object).some(notTrue("Ready")) && !valueAt(object, "status", "created")
    ? verdict("Suspended", "It is stopped")
    : undefined;

export const WORKLOAD_OPERATOR_RULES: Rules = {
  "keda.sh/ScaledObject": keda([is("Ready", "False"), "Degraded"], [is("Fallback", "True"), "Degraded"]),
  "keda.sh/ScaledJob": keda([is("Ready", "False"), "Degraded"], [is("Ready", "Unknown"), "Degraded"]),
  "serving.knative.dev/Service": knativeService,
  ...sameRule("operator.knative.dev", ["KnativeServing", "KnativeEventing"], knativeInstallation),
  "serving.kserve.io/InferenceService": firstOf(
    whileTrue({ Stopped: "Suspended" }),
    state("status.modelStatus.transitionStatus", {
      Progressing: ["InProgress"],
      Degraded: ["BlockedByFailedLoad", "InvalidSpec"],
    }),
    when([({ type, status }) => type !== "Stopped" && status !== "True", "Progressing"]),
    healthyWith("status.conditions"),
  ),
  "openfaas.com/Function": firstOf(whileTrue({ Stalled: "Degraded" }), scaledToZero, ready),
  "core.spinkube.dev/SpinApp": firstOf(
    when([because("Progressing", "ProgressDeadlineExceeded"), "Degraded"], [notTrue("Available"), "Degraded"]),
    pods("status.readyReplicas", "spec.replicas", "ready"),
    // As on a Deployment, Progressing stays True after a rollout has ended.
    when([because("Progressing", "NewReplicaSetAvailable"), "Healthy"]),
    whileTrue({ Progressing: "Progressing", Available: "Healthy" }),
  ),
  "apps.openshift.io/DeploymentConfig": firstOf(
    state("status.replicas", { Healthy: ["0"] }),
    when(
      [is("Progressing", "False"), "Degraded"],
      [notTrue("Available"), "Progressing"],
      [because("Progressing", "NewReplicationControllerAvailable"), "Healthy"],
    ),
  ),
  "sparkoperator.k8s.io/SparkApplication": firstOf(
    sparkExecutors,
    byState("status.applicationState.state", {
      Healthy: ["RUNNING", "COMPLETED"],
      Degraded: ["FAILING", "FAILED", "SUBMISSION_FAILED"],
    }),
  ),
  "flink.apache.org/FlinkDeployment": firstOf(
    state("status.jobManagerDeploymentStatus", { Degraded: ["ERROR"] }),
    state("status.reconciliationStatus.state", { Healthy: ["DEPLOYED"] }),
    state("status.reconciliationStatus.success", { Healthy: ["true"] }),
  ),
  "kubevirt.io/VirtualMachine": firstOf(whileTrue({ Paused: "Suspended", Ready: "Healthy" }), stoppedMachine),
  "kubevirt.io/VirtualMachineInstance": firstOf(
    state("status.phase", {
      Progressing: ["Pending", "Scheduling", "Scheduled"],
      Suspended: ["Succeeded"],
      Degraded: ["Failed"],
      Unknown: ["Unknown"],
    }),
    whileTrue({ Paused: "Suspended" }),
    ready,
  ),
};
