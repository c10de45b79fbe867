import { annotationOf, type KubeObject, stringAt } from "../model/index.ts";
import {
  because,
  byConditions,
  type Clause,
  conditionsOf,
  decide,
  decideInListOrder,
  decideOrWait,
  type Health,
  is,
  notTrue,
  present,
  type Rule,
  type Rules,
  sameRule,
  statusOfPhase,
  verdict,
  waiting,
} from "./conditions.ts";

const trueOrFalse = (type: string): Clause[] => [
  [is(type, "True"), "Healthy"],
  [is(type, "False"), "Degraded"],
];
const ready = byConditions(...trueOrFalse("Ready"));

function clusterExternalSecret(object: KubeObject): Health {
  // Its conditions are a history, with the present one last.
  const latest = conditionsOf(object).slice(-1);
  return decideOrWait(
    latest,
    [is("Ready", "True"), "Healthy"],
    [is("PartiallyReady", "True"), "Degraded"],
    [is("NotReady", "True"), "Degraded"],
  );
}

const keda =
  (...failures: Clause[]): Rule =>
  (object) => {
    const conditions = conditionsOf(object);
    const health = decideOrWait(conditions, ...failures, [is("Ready", "True"), "Healthy"]);
    return health.status === "Healthy" ? (decide(conditions, [is("Paused", "True"), "Suspended"]) ?? health) : health;
  };

function strimzi(object: KubeObject): Health {
  const conditions = conditionsOf(object);
  const counted = conditions.filter((each) => object.kind !== "Kafka" || !because("NotReady", "Creating")(each));
  const health = decideInListOrder(counted, [is("NotReady", "True"), "Degraded"], [is("Ready", "True"), "Healthy"]);
  return health ?? waiting(conditions);
}

const STRIMZI_KINDS = ["Kafka", "KafkaConnect", "KafkaConnector", "KafkaBridge", "KafkaTopic", "KafkaUser"];

function knativeService(object: KubeObject): Health {
  const conditions = conditionsOf(object);
  const serving = ["Ready", "ConfigurationsReady", "RoutesReady"].every((type) => conditions.some(is(type, "True")));
  return (
    decide(
      conditions,
      [({ status }) => status === "False", "Degraded"],
      [({ status }) => status === "Unknown", "Progressing"],
    ) ?? (serving ? verdict("Healthy") : waiting(conditions))
  );
}

const knativeInstallation = byConditions(
  [({ status }) => status !== "True" && status !== "Unknown", "Degraded"],
  [({ status }) => status === "Unknown", "Progressing"],
  [is("Ready", "True"), "Healthy"],
);

const POSTGRES_PHASES = {
  Healthy: ["Cluster in healthy state"],
  Progressing: [
    "Setting up primary",
    "Creating a new replica",
    "Upgrading cluster",
    "Waiting for the instances to become active",
    "Promoting to primary cluster",
  ],
  Degraded: [
    "Switchover in progress",
    "Failing over",
    "Upgrading Postgres major version",
    "Cluster upgrade delayed",
    "Waiting for user action",
    "Primary instance is being restarted in-place",
    "Primary instance is being restarted without a switchover",
    "Cluster cannot execute instance online upgrade due to missing architecture binary",
    "Online upgrade in progress",
    "Applying configuration",
  ],
  Suspended: [
    "Unable to create required cluster objects",
    "Cluster cannot proceed to reconciliation due to an unknown plugin being required",
    "Cluster has incomplete or invalid image catalog",
    "Cluster is unrecoverable and needs manual intervention",
  ],
};

function postgresCluster(object: KubeObject): Health {
  if (annotationOf(object, "cnpg.io/reconciliationLoop") === "disabled") {
    return verdict("Suspended", "Its annotation cnpg.io/reconciliationLoop is disabled");
  }
  const conditions = conditionsOf(object);
  if (conditions.length === 0) return waiting();
  const phase = stringAt(object, "status", "phase") ?? "";
  return (
    decide(
      conditions,
      [is("cnpg.io/hibernation", "True"), "Suspended"],
      [present("cnpg.io/hibernation"), "Degraded"],
    ) ?? verdict(statusOfPhase(POSTGRES_PHASES, phase), stringAt(object, "status", "phaseReason") || phase)
  );
}

/** The kinds of widely used operators. */
export const OPERATOR_RULES: Rules = {
  "cert-manager.io/Certificate": byConditions([is("Issuing", "True"), "Progressing"], ...trueOrFalse("Ready")),
  ...sameRule("cert-manager.io", ["Issuer", "ClusterIssuer"], ready),
  ...sameRule("external-secrets.io", ["ExternalSecret", "PushSecret", "SecretStore", "ClusterSecretStore"], ready),
  "external-secrets.io/ClusterExternalSecret": clusterExternalSecret,
  "bitnami.com/SealedSecret": byConditions(...trueOrFalse("Synced")),
  "monitoring.coreos.com/Prometheus": byConditions(
    [is("Available", "True"), "Healthy"],
    [because("Available", "SomePodsNotReady"), "Progressing"],
    [notTrue("Available"), "Degraded"],
  ),
  "keda.sh/ScaledObject": keda([is("Ready", "False"), "Degraded"], [is("Fallback", "True"), "Degraded"]),
  "keda.sh/ScaledJob": keda([is("Ready", "False"), "Degraded"], [is("Ready", "Unknown"), "Degraded"]),
  "postgresql.cnpg.io/Cluster": postgresCluster,
  ...sameRule("kafka.strimzi.io", STRIMZI_KINDS, strimzi),
  "serving.knative.dev/Service": knativeService,
  ...sameRule("operator.knative.dev", ["KnativeServing", "KnativeEventing"], knativeInstallation),
};
