import { annotationOf, type KubeObject, numberAt, objectsAt, stringAt, valuesAt } from "../../model/index.ts";
import {
  anyItem,
  anyThatIs,
  both,
  byState,
  type Check,
  count,
  firstOf,
  healthyWith,
  pods,
  ready,
  state,
  when,
} from "../checks.ts";
import {
  because,
  conditionsOf,
  decide,
  type Health,
  is,
  notTrue,
  present,
  type Rule,
  type Rules,
  sameRule,
  statusOfPhase,
  type Test,
  verdict,
  waiting,
} from "../conditions.ts";
import { shortOf } from "../workloads.ts";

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

const mariaDbRule = (hasFailed: Test): Rule =>
  firstOf(
    when([both(anyThatIs("False"), hasFailed), "Degraded"], [anyThatIs("False"), "Progressing"]),
    healthyWith("status.conditions"),
  );
const mariaDb = mariaDbRule(({ reason }) => reason === "Failed");

const atlas = firstOf(
  when(
    [is("Ready", "True"), "Healthy"],
    [because("Ready", "Reconciling", "GettingDevDB"), "Progressing"],
    [notTrue("Ready"), "Degraded"],
  ),
);

const clickHouse = byState("status.status", { Healthy: ["Completed"], Progressing: ["InProgress"] }, "Degraded");

const percona = byState("status.state", { Healthy: ["ready"], Suspended: ["paused"], Degraded: ["error"] });

/** Elastic's kinds all report a traffic light. */
export const elasticHealth: Check = state("status.health", {
  Healthy: ["green"],
  Progressing: ["yellow"],
  Degraded: ["red"],
});

function elasticsearchNodes(object: KubeObject): Health | undefined {
  const wanted = objectsAt(object, "spec", "nodeSets").reduce((sum, set) => sum + (numberAt(set, "count") ?? 0), 0);
  return shortOf(count(object, "status.availableNodes"), wanted, "available");
}

const cassandraRacks: Check = (object) =>
  valuesAt(object, "status", "racks")
    .map((rack) => shortOf(numberAt(rack, "readyMembers") ?? 0, numberAt(rack, "members") ?? 0, "ready in a rack"))
    .find(Boolean);

export const DATABASE_RULES: Rules = {
  "postgresql.cnpg.io/Cluster": postgresCluster,
  "acid.zalan.do/postgresql": byState(
    "status.PostgresClusterStatus",
    { Healthy: ["Running"], Progressing: ["Creating", "Updating"] },
    "Degraded",
  ),
  "k8s.mariadb.com/MariaDB": mariaDb,
  "mariadb.mmontes.io/MariaDB": mariaDb,
  "k8s.mariadb.com/Backup": mariaDbRule(({ reason, message }) => reason.endsWith("Failed") || message === "Failed"),
  "k8s.mariadb.com/SqlJob": firstOf(
    when([because("Complete", "JobFailed"), "Degraded"], [because("Complete", "JobComplete"), "Healthy"]),
  ),
  ...sameRule("k8s.mariadb.com", ["Database", "Grant", "User"], ready),
  ...sameRule("db.atlasgo.io", ["AtlasMigration", "AtlasSchema"], atlas),
  "clickhouse.altinity.com/ClickHouseInstallation": clickHouse,
  "clickhouse-keeper.altinity.com/ClickHouseKeeperInstallation": clickHouse,
  "psmdb.percona.com/PerconaServerMongoDB": percona,
  "pxc.percona.com/PerconaXtraDBCluster": firstOf(state("status.state", { Degraded: ["stopping"] }), percona),
  "elasticsearch.k8s.elastic.co/Elasticsearch": firstOf(
    state("status.phase", { Degraded: ["Invalid"], Progressing: ["ApplyingChanges", "MigratingData"] }),
    elasticsearchNodes,
    elasticHealth,
  ),
  "cassandra.rook.io/Cluster": firstOf(cassandraRacks, healthyWith("status.racks")),
  "solr.apache.org/SolrCloud": firstOf(
    anyItem("status.solrNodes", "ready", { Progressing: ["false"] }),
    healthyWith("status.solrNodes"),
  ),
  "zookeeper.pravega.io/ZookeeperCluster": firstOf(
    pods("status.readyReplicas", "status.replicas", "ready"),
    state("status.readyReplicas", { Progressing: ["0"] }, "Healthy"),
  ),
};
