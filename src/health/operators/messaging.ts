import { type KubeObject, stringAt, valuesAt } from "../../model/index.ts";
import {
  anyThatIs,
  byState,
  type Check,
  firstOf,
  observed,
  ready,
  state,
  trueOrFalse,
  when,
  whileTrue,
} from "../checks.ts";
import {
  because,
  conditionsOf,
  decideInListOrder,
  type Health,
  is,
  notTrue,
  type Rules,
  sameRule,
  verdict,
  waiting,
} from "../conditions.ts";

function strimzi(object: KubeObject): Health {
  const conditions = conditionsOf(object);
  const counted = conditions.filter((each) => object.kind !== "Kafka" || !because("NotReady", "Creating")(each));
  const health = decideInListOrder(counted, [is("NotReady", "True"), "Degraded"], [is("Ready", "True"), "Healthy"]);
  return health ?? waiting(conditions);
}

const STRIMZI_KINDS = ["Kafka", "KafkaConnect", "KafkaConnector", "KafkaBridge", "KafkaTopic", "KafkaUser"];
const CONFLUENT_KINDS = ["Connect", "ControlCenter", "Kafka", "KsqlDB", "SchemaRegistry", "Zookeeper"];
const RABBITMQ_KINDS = ["Binding", "Exchange", "Permission", "Policy", "Queue", "Shovel", "User", "Vhost"];

function koperatorBrokers(object: KubeObject): Health | undefined {
  const isSettled = (broker: unknown): boolean =>
    stringAt(broker, "configurationState") === "ConfigInSync" &&
    stringAt(broker, "gracefulActionState", "cruiseControlState")?.endsWith("scaleSucceeded") === true;
  const unsettled = valuesAt(object, "status", "brokersState").filter((broker) => !isSettled(broker)).length;
  return unsettled > 0 ? verdict("Degraded", `Brokers that are out of sync or not scaled: ${unsettled}`) : undefined;
}

/** Numaplane marks the child of a failed upgrade with a label, whatever its own status says. */
const failedUpgrade: Check = ({ metadata }) =>
  stringAt(metadata, "labels", "numaplane.numaproj.io/progressive-result-state") === "failed"
    ? verdict("Degraded", "Its progressive upgrade failed")
    : undefined;

// A paused pipeline is as its owner wants it, so it does not hold up a wave.
const numaflow = firstOf(
  observed,
  state("status.phase", { Degraded: ["Failed"] }),
  when([anyThatIs("False"), "Degraded"]),
  failedUpgrade,
  state("status.phase", { Healthy: ["Running", "Pausing", "Paused"] }, "Progressing"),
);

const numaplane = firstOf(
  observed,
  when(
    [is("ProgressiveUpgradeSucceeded", "False"), "Degraded"],
    [because("ChildResourcesHealthy", "Progressing"), "Progressing"],
  ),
  state("status.upgradeInProgress", {}, "Progressing"),
  state("status.phase", { Progressing: ["Pending"], Degraded: ["Failed"] }),
  when(...trueOrFalse("ChildResourcesHealthy")),
  whileTrue({ PipelinePausingOrPaused: "Healthy", MonoVertexPausingOrPaused: "Healthy" }),
);

export const MESSAGING_RULES: Rules = {
  ...sameRule("kafka.strimzi.io", STRIMZI_KINDS, strimzi),
  ...sameRule("platform.confluent.io", CONFLUENT_KINDS, byState("status.phase", { Healthy: ["RUNNING"] })),
  "platform.confluent.io/Connector": firstOf(
    state("status.state", { Degraded: ["ERROR"] }),
    state("status.failedTasksCount", { Degraded: [/^[1-9]/] }),
    state("status.connectorState", { Healthy: ["RUNNING"] }, "Progressing"),
  ),
  "kafka.banzaicloud.io/KafkaCluster": firstOf(
    state("status.state", { Progressing: ["ClusterRollingUpgrading"] }),
    koperatorBrokers,
    state("status.state", { Progressing: ["ClusterReconciling"] }),
    state("status.cruiseControlTopicStatus", { Healthy: ["CruiseControlTopicReady"] }, "Progressing"),
  ),
  "rabbitmq.com/RabbitmqCluster": firstOf(
    when(
      [is("ReconcileSuccess", "False"), "Degraded"],
      [notTrue("ClusterAvailable"), "Progressing"],
      [is("AllReplicasReady", "True"), "Healthy"],
    ),
  ),
  ...sameRule("rabbitmq.com", RABBITMQ_KINDS, ready),
  ...sameRule("numaflow.numaproj.io", ["InterStepBufferService", "MonoVertex", "Pipeline", "Vertex"], numaflow),
  ...sameRule(
    "numaplane.numaproj.io",
    ["ISBServiceRollout", "MonoVertexRollout", "NumaflowControllerRollout", "PipelineRollout"],
    numaplane,
  ),
  "camel.apache.org/Integration": ready,
};
