import { describe, expect, test } from "vitest";
import { healthOf, statusLag } from "./index.ts";

/** `Ready=False/Reason@2` is a condition with a reason and an observed generation. */
const conditions = (text) => ({
  conditions: text
    .split(" ")
    .filter(Boolean)
    .map((word) => {
      const [, type, status, reason, generation] = /^(.+)=(\w+)(?:\/(\w+))?(?:@(\d))?$/.exec(word);
      return { type, status, reason, observedGeneration: generation && Number(generation) };
    }),
});

/** An object of generation 2. A status given as text is its conditions. */
function make(type, status, spec, metadata) {
  const slash = type.lastIndexOf("/");
  return {
    apiVersion: slash < 0 ? "v1" : `${type.slice(0, slash)}/v1`,
    kind: type.slice(slash + 1),
    metadata: { name: "x", generation: 2, ...metadata },
    spec,
    status: typeof status === "string" ? conditions(status) : status,
  };
}

const seen = { observedGeneration: 2 };
const three = { replicas: 3 };
const rolled = { ...seen, replicas: 3, updatedReplicas: 3, readyReplicas: 3, availableReplicas: 3 };
const partitioned = (partition) => ({
  ...three,
  updateStrategy: { type: "RollingUpdate", rollingUpdate: { partition } },
});
const onDelete = { ...three, updateStrategy: { type: "OnDelete" } };
const midUpdate = { ...rolled, updatedReplicas: 1, currentRevision: "a", updateRevision: "b" };
const nodes = { ...seen, desiredNumberScheduled: 2, updatedNumberScheduled: 2, numberAvailable: 2 };
const [monday, tuesday] = ["2026-01-05T00:00:00Z", "2026-01-06T00:00:00Z"];
const addressed = { loadBalancer: { ingress: [{}] } };
const parents = (...texts) => ({ parents: texts.map(conditions) });
const ancestors = (...texts) => ({ ancestors: texts.map(conditions) });
const promoted = { ...rolled, observedGeneration: "7f9c", currentPodHash: "new", stableRS: "new" };
const canary = { ...three, strategy: { canary: {} } };
const blueGreen = { ...three, strategy: { blueGreen: {} } };
const workload = [{ workloadRef: { name: "x" } }, { annotations: { "rollout.argoproj.io/workload-generation": "5" } }];
const postgres = (phase, more = "") => ({ phase, ...conditions(`Ready=True ${more}`) });
const sparkRun = { applicationState: { state: "RUNNING" }, executorState: { a: "RUNNING", b: "PENDING" } };
const environments = (...commits) => ({
  ...conditions("Ready=True"),
  environments: commits.map(([active, proposed]) => ({
    active: { dry: { sha: active } },
    proposed: { dry: { sha: proposed } },
  })),
});
const readiness = [
  ["Healthy", "Ready=True"],
  ["Degraded", "Ready=False"],
  ["Progressing", "Ready=Unknown"],
  ["Progressing"],
];

// Each case is [health, status, spec, metadata].
const CASES = {
  "apps/Deployment": [
    ["Healthy", rolled, three],
    ["Healthy", seen, { replicas: 0 }],
    ["Healthy", seen, {}],
    ["Suspended", {}, { paused: true }],
    ["Progressing", { ...conditions("Progressing=False/ProgressDeadlineExceeded"), observedGeneration: 1 }],
    ["Degraded", { ...conditions("Progressing=False/ProgressDeadlineExceeded"), ...rolled }],
    ["Progressing", rolled, { replicas: 4 }],
    ["Progressing", { ...rolled, replicas: 4 }, three],
    ["Progressing", { ...rolled, availableReplicas: 2 }, three],
  ],
  "apps/StatefulSet": [
    ["Healthy", rolled, three],
    ["Progressing", {}, {}, { generation: undefined }],
    ["Progressing", { ...rolled, observedGeneration: 1 }, three],
    ["Progressing", { ...rolled, readyReplicas: 2 }, onDelete],
    ["Progressing", midUpdate, three],
    ["Progressing", midUpdate, partitioned(1)],
    ["Healthy", midUpdate, partitioned(2)],
    ["Healthy", midUpdate, partitioned(undefined)],
    ["Healthy", midUpdate, onDelete],
  ],
  "apps/DaemonSet": [
    ["Healthy", nodes],
    ["Progressing", { ...nodes, observedGeneration: 1 }, onDelete],
    ["Progressing", { ...nodes, updatedNumberScheduled: 1 }],
    ["Progressing", { ...nodes, numberAvailable: 1 }],
    ["Healthy", { ...nodes, numberAvailable: 0 }, onDelete],
  ],
  "apps/ReplicaSet": [
    ["Healthy", rolled, three],
    ["Progressing", "ReplicaFailure=True"],
    ["Degraded", { ...seen, ...conditions("ReplicaFailure=True") }],
    ["Progressing", seen, three],
  ],
  "batch/Job": [
    ["Progressing", "SuccessCriteriaMet=True"],
    ["Progressing", "Suspended=False"],
    ["Suspended", "Suspended=True"],
    ["Healthy", "Suspended=False Complete=True"],
    ["Degraded", "Suspended=True Failed=True"],
  ],
  "batch/CronJob": [
    ["Healthy", undefined, { suspend: true }],
    ["Progressing"],
    ["Healthy", {}],
    ["Healthy", { lastScheduleTime: tuesday }],
    ["Healthy", { lastScheduleTime: tuesday, lastSuccessfulTime: tuesday }],
    ["Healthy", { lastScheduleTime: tuesday, lastSuccessfulTime: monday, active: [{ name: "j" }] }],
    ["Degraded", { lastScheduleTime: tuesday, lastSuccessfulTime: monday }],
  ],
  Service: [
    ["Healthy"],
    ["Progressing", {}, { type: "LoadBalancer" }],
    ["Healthy", addressed, { type: "LoadBalancer" }],
  ],
  "networking.k8s.io/Ingress extensions/Ingress": [
    ["Healthy", addressed],
    ["Progressing", { loadBalancer: { ingress: [] } }],
  ],
  PersistentVolumeClaim: [
    ["Healthy", { phase: "Bound" }],
    ["Progressing", { phase: "Pending" }],
    ["Degraded", { phase: "Lost" }],
    ["Unknown"],
  ],
  "policy/PodDisruptionBudget": [
    ["Progressing", {}],
    ["Healthy", "DisruptionAllowed=False/InsufficientPods"],
    ["Degraded", "DisruptionAllowed=False/SyncFailed"],
  ],
  "apiregistration.k8s.io/APIService": [
    ["Healthy", "Available=True"],
    ["Progressing", "Available=False"],
  ],
  "apiextensions.k8s.io/CustomResourceDefinition": [
    ["Progressing", { conditions: null }],
    ["Healthy", "NamesAccepted=True Established=True"],
    ["Progressing", "KubernetesAPIApprovalPolicyConformant=True"],
    ["Progressing", "Established=False/Installing NamesAccepted=False"],
    ["Degraded", "NamesAccepted=False Established=False/Installing"],
    ["Degraded", "Established=True NonStructuralSchema=True"],
    ["Progressing", "Established=True Terminating=True"],
    ["Degraded", "NamesAccepted=True"],
  ],
  "cert-manager.io/Certificate": [...readiness, ["Progressing", "Ready=False Issuing=True"]],
  "cert-manager.io/Issuer cert-manager.io/ClusterIssuer": readiness,
  "external-secrets.io/ExternalSecret external-secrets.io/PushSecret": readiness,
  "external-secrets.io/SecretStore external-secrets.io/ClusterSecretStore": readiness,
  "external-secrets.io/ClusterExternalSecret": [
    ["Healthy", "NotReady=True Ready=True"],
    ["Degraded", "Ready=True PartiallyReady=True"],
    ["Degraded", "NotReady=True"],
    ["Progressing", "Ready=True NotReady=False"],
  ],
  "bitnami.com/SealedSecret": [["Healthy", "Synced=True"], ["Degraded", "Synced=False"], ["Progressing"]],
  "gateway.networking.k8s.io/GatewayClass": [
    ["Healthy", "Accepted=True@2"],
    ["Degraded", "Accepted=False"],
    ["Progressing", "Accepted=False@1"],
  ],
  "gateway.networking.k8s.io/Gateway": [
    ["Progressing", {}],
    ["Healthy", "Accepted=True Programmed=True"],
    ["Degraded", "Programmed=False Accepted=False"],
    ["Progressing", { ...conditions("Programmed=Unknown"), listeners: [conditions("ResolvedRefs=False")] }],
    ["Degraded", { ...conditions("Programmed=True"), listeners: [conditions("ResolvedRefs=False")] }],
    ["Healthy", { listeners: [{ name: "http" }] }],
  ],
  "gateway.networking.k8s.io/HTTPRoute": [
    ["Progressing", parents("")],
    ["Progressing", parents("Accepted=True@1")],
    ["Healthy", parents("Accepted=False@1", "Accepted=True@2")],
    ["Degraded", parents("Accepted=True@2", "ResolvedRefs=False@2")],
  ],
  "gateway.networking.k8s.io/GRPCRoute": [
    ["Healthy", parents("Accepted=True@1")],
    ["Progressing", parents("Programmed=False")],
    ["Degraded", parents("Accepted=False@1", "Accepted=True@2")],
  ],
  "gateway.networking.k8s.io/BackendTLSPolicy": [
    ["Healthy", ancestors("Accepted=True@2")],
    ["Progressing", ancestors("Accepted=False@2", "Accepted=True@1")],
    ["Degraded", ancestors("Accepted=True", "ResolvedRefs=Unknown")],
    ["Progressing", ancestors("ResolvedRefs=True")],
  ],
  "argoproj.io/ApplicationSet": [
    ["Degraded", "ResourcesUpToDate=True ErrorOccurred=True"],
    ["Degraded", "RolloutProgressing=True ResourcesUpToDate=False"],
    ["Progressing", "ResourcesUpToDate=True RolloutProgressing=True"],
    ["Healthy", "ErrorOccurred=False ResourcesUpToDate=True"],
  ],
  "argoproj.io/Rollout": [
    ["Progressing"],
    ["Progressing", { phase: "Healthy", observedGeneration: "1" }],
    ["Healthy", { phase: "Healthy", observedGeneration: "8575574967" }],
    ["Suspended", { phase: "Paused" }],
    ["Degraded", { phase: "Degraded" }],
    ["Progressing", { phase: "Healthy", workloadObservedGeneration: "4" }, ...workload],
    ["Healthy", { phase: "Healthy", workloadObservedGeneration: "5" }, ...workload],
    ["Degraded", "InvalidSpec=True", { paused: true }],
    ["Degraded", "Progressing=False/RolloutAborted"],
    ["Suspended", { pauseConditions: [{ reason: "CanaryPauseStep" }] }],
    ["Healthy", promoted, canary],
    ["Healthy", { ...promoted, stableRS: undefined, canary: { stableRS: "new" } }, canary],
    ["Progressing", { ...promoted, stableRS: "old" }, canary],
    ["Progressing", { ...promoted, replicas: 4 }, canary],
    ["Progressing", { ...promoted, availableReplicas: 2 }, canary],
    ["Healthy", { ...promoted, replicas: 6, blueGreen: { activeSelector: "new" } }, blueGreen],
    ["Progressing", { ...promoted, blueGreen: { activeSelector: "old" } }, blueGreen],
    ["Progressing", { ...promoted, stableRS: "old", blueGreen: { activeSelector: "new" } }, blueGreen],
  ],
  "argoproj.io/Workflow": [
    ["Progressing"],
    ["Healthy", { phase: "Succeeded" }],
    ["Degraded", { phase: "Error" }],
    ["Unknown", { phase: "Odd" }],
  ],
  "argoproj.io/AnalysisRun argoproj.io/Experiment": [
    ["Progressing", { phase: "Pending" }],
    ["Healthy", { phase: "Successful" }],
    ["Degraded", { phase: "Failed" }],
    ["Unknown", { phase: "Inconclusive" }],
  ],
  "monitoring.coreos.com/Prometheus": [
    ["Healthy", "Available=True"],
    ["Progressing", "Available=Degraded/SomePodsNotReady"],
    ["Degraded", "Available=False/NoPodReady"],
    ["Progressing", "Reconciled=True"],
  ],
  "keda.sh/ScaledObject": [
    ...readiness,
    ["Degraded", "Ready=True Paused=True Fallback=True"],
    ["Suspended", "Ready=True Paused=True"],
    ["Progressing", "Paused=True"],
  ],
  "keda.sh/ScaledJob": [
    ["Healthy", "Ready=True Fallback=True"],
    ["Degraded", "Ready=Unknown"],
    ["Suspended", "Paused=True Ready=True"],
  ],
  "postgresql.cnpg.io/Cluster": [
    ["Suspended", undefined, {}, { annotations: { "cnpg.io/reconciliationLoop": "disabled" } }],
    ["Progressing", { phase: "Cluster in healthy state" }],
    ["Healthy", postgres("Cluster in healthy state")],
    ["Suspended", postgres("Cluster in healthy state", "cnpg.io/hibernation=True")],
    ["Degraded", postgres("Cluster in healthy state", "cnpg.io/hibernation=False")],
    ["Progressing", postgres("Setting up primary")],
    ["Degraded", postgres("Failing over")],
    ["Suspended", postgres("Cluster has incomplete or invalid image catalog")],
    ["Unknown", postgres("Something new")],
  ],
  "sqs.aws.crossplane.io/Queue s3.aws.upbound.io/Bucket": [
    ["Healthy"],
    ["Progressing", {}],
    ["Progressing", { users: 1 }],
    ["Progressing", "Ready=False Synced=True"],
    ["Healthy", "Ready=True Synced=True"],
    ["Degraded", "Ready=True Synced=False"],
    ["Degraded", "Ready=True LastAsyncOperation=False"],
  ],
  "helm.crossplane.io/ProviderConfig aws.upbound.io/ClusterProviderConfig": [
    ["Healthy", {}],
    ["Healthy", { users: 0 }],
  ],
  "apiextensions.crossplane.io/Composition": [
    ["Healthy", {}],
    ["Healthy", "ValidPipeline=True"],
  ],
  "x.upbound.io/Composition": [
    ["Progressing", {}],
    ["Progressing", "Healthy=True"],
  ],
  "pkg.crossplane.io/Provider": [
    ["Progressing"],
    ["Progressing", "Installed=True"],
    ["Healthy", "Installed=True Healthy=True"],
    ["Degraded", "Installed=True Healthy=Unknown"],
  ],
  "kafka.strimzi.io/Kafka": [
    ["Progressing", "NotReady=True/Creating"],
    ["Degraded", "NotReady=True Ready=True"],
    ["Healthy", "Ready=True NotReady=True"],
  ],
  "kafka.strimzi.io/KafkaTopic kafka.strimzi.io/KafkaUser kafka.strimzi.io/KafkaBridge": [
    ["Degraded", "NotReady=True/Creating"],
    ["Healthy", "Ready=True"],
  ],
  "kafka.strimzi.io/KafkaConnect kafka.strimzi.io/KafkaConnector": [["Degraded", "NotReady=True"], ["Progressing"]],
  "serving.knative.dev/Service": [
    ["Healthy", "Ready=True ConfigurationsReady=True RoutesReady=True"],
    ["Progressing", "Ready=True ConfigurationsReady=True RoutesReady=True Other=Unknown"],
    ["Progressing", "Ready=True"],
    ["Degraded", "Ready=Unknown RoutesReady=False"],
  ],
  "operator.knative.dev/KnativeServing operator.knative.dev/KnativeEventing": [
    ["Healthy", "Ready=True"],
    ["Progressing", "DeploymentsAvailable=False/NotReady InstallSucceeded=True Ready=False/NotReady"],
    ["Progressing", "Ready=Unknown"],
    ["Degraded", "InstallSucceeded=False"],
    ["Progressing"],
  ],
  "s3.aws.crossplane.io/Bucket rds.aws.crossplane.io/DBCluster": [
    ["Healthy", "Ready=True Synced=True"],
    ["Suspended", "Ready=True Synced=False/ReconcilePaused"],
    ["Degraded", "Ready=True Synced=False/ReconcileError"],
    ["Progressing"],
  ],
  "rabbitmq.com/Queue k8s.mariadb.com/Grant karpenter.sh/NodePool onepassword.com/OnePasswordItem": readiness,
  "grafana-org-operator.kubitus-project.gitlab.io/Anything": readiness,
  "acid.zalan.do/postgresql": [
    ["Healthy", { PostgresClusterStatus: "Running" }],
    ["Progressing", { PostgresClusterStatus: "Creating" }],
    ["Degraded", { PostgresClusterStatus: "SyncFailed" }],
    ["Progressing", { PostgresClusterStatus: "" }],
  ],
  "k8s.mariadb.com/MariaDB": [
    ["Healthy", "Ready=True"],
    ["Progressing", "Ready=False/StatefulSetNotReady"],
    ["Degraded", "Initialized=False Ready=False/Failed"],
    ["Progressing"],
  ],
  "elasticsearch.k8s.elastic.co/Elasticsearch": [
    ["Healthy", { phase: "Ready", health: "green", availableNodes: 3 }, { nodeSets: [{ count: 1 }, { count: 2 }] }],
    ["Progressing", { phase: "Ready", health: "green", availableNodes: 2 }, { nodeSets: [{ count: 1 }, { count: 2 }] }],
    ["Progressing", { phase: "MigratingData", health: "green" }],
    ["Degraded", { phase: "Ready", health: "red" }],
  ],
  "cassandra.rook.io/Cluster": [
    ["Healthy", { racks: { a: { members: 2, readyMembers: 2 } } }],
    ["Progressing", { racks: { a: { members: 2, readyMembers: 2 }, b: { members: 1 } } }],
    ["Progressing"],
  ],
  "rabbitmq.com/RabbitmqCluster": [
    ["Healthy", "ClusterAvailable=True AllReplicasReady=True ReconcileSuccess=True"],
    ["Progressing", "ClusterAvailable=True AllReplicasReady=False"],
    ["Degraded", "ClusterAvailable=True AllReplicasReady=True ReconcileSuccess=False"],
  ],
  "numaflow.numaproj.io/Pipeline": [
    ["Healthy", { ...seen, phase: "Paused" }],
    ["Progressing", { observedGeneration: 1, phase: "Running" }],
    ["Degraded", { ...seen, phase: "Running", ...conditions("Deployed=False") }],
    ["Degraded", { phase: "Running" }, {}, { labels: { "numaplane.numaproj.io/progressive-result-state": "failed" } }],
  ],
  "kustomize.toolkit.fluxcd.io/Kustomization helm.toolkit.fluxcd.io/HelmRelease source.toolkit.fluxcd.io/HelmRepository":
    [
      ...readiness,
      ["Suspended", "Ready=True", { suspend: true }],
      ["Progressing", "Ready=True@1"],
      ["Progressing", "Ready=False/DependencyNotReady"],
      ["Degraded", "Reconciling=True/ProgressingWithRetry Ready=False/BuildFailed"],
    ],
  "source.toolkit.fluxcd.io/HelmRepository": [["Healthy", undefined, { type: "oci" }]],
  "promoter.argoproj.io/PromotionStrategy": [
    ["Healthy", environments(["a", "a"], ["a", "a"])],
    ["Progressing", environments(["b", "b"], ["a", "b"])],
    ["Progressing", environments(["b", "b"], ["a", "a"])],
    ["Degraded", environments()],
    ["Progressing", "Ready=Unknown"],
  ],
  "apps.kruise.io/StatefulSet": [
    ["Healthy", { ...rolled, updatedAvailableReplicas: 3 }],
    ["Progressing", { ...rolled, updatedAvailableReplicas: 2 }],
    ["Progressing", { ...rolled, updatedAvailableReplicas: 3, observedGeneration: 1 }],
    ["Degraded", { ...rolled, ...conditions("FailedCreatePod=True") }],
    ["Suspended", midUpdate, partitioned(2)],
    ["Suspended", midUpdate, partitioned("50%")],
    ["Progressing", midUpdate, partitioned(1)],
    ["Progressing"],
  ],
  "sparkoperator.k8s.io/SparkApplication": [
    ["Healthy", sparkRun, { executor: { instances: 1 } }],
    ["Progressing", sparkRun, { executor: { instances: 2 } }],
    ["Healthy", sparkRun, { executor: { instances: 2 }, dynamicAllocation: { enabled: true, minExecutors: 1 } }],
    [
      "Progressing",
      sparkRun,
      { sparkConf: { "spark.dynamicAllocation.enabled": "true", "spark.dynamicAllocation.minExecutors": "2" } },
    ],
    ["Degraded", { applicationState: { state: "SUBMISSION_FAILED" } }],
  ],
  "kubevirt.io/VirtualMachine": [
    ["Healthy", "Ready=True"],
    ["Suspended", "Ready=False"],
    ["Progressing", { created: true, ...conditions("Ready=False") }],
  ],
  "gloo.solo.io/Upstream": [
    ["Healthy", { statuses: { gloo: { state: "Accepted" } } }],
    ["Degraded", { state: 2 }],
    ["Progressing"],
  ],
  "projectcontour.io/HTTPProxy": [
    ["Degraded", "Valid=False@2"],
    ["Healthy", "Valid=False@2", { includes: [{ name: "child" }] }],
    ["Progressing", "Valid=True@1"],
  ],
  "route.openshift.io/Route": [
    ["Healthy", { ingress: [conditions("Admitted=True")] }],
    ["Degraded", { ingress: [conditions("Admitted=True"), conditions("Admitted=False")] }],
    ["Progressing", { ingress: [] }],
  ],
  "ceph.rook.io/CephCluster": [
    ["Healthy", { state: "Created", ceph: { health: "HEALTH_OK" } }],
    ["Progressing", { state: "Updating", ceph: { health: "HEALTH_OK" } }],
    ["Degraded", { state: "Created", ceph: { health: "HEALTH_WARN" } }],
  ],
  "snapshot.storage.k8s.io/VolumeSnapshot": [
    ["Healthy", { readyToUse: true }],
    ["Progressing", { readyToUse: false }],
    ["Degraded", { readyToUse: false, error: { message: "no class" } }],
  ],
  "operator.victoriametrics.com/VMAgent": [
    ["Healthy", { ...seen, updateStatus: "operational" }],
    ["Progressing", { observedGeneration: 1, updateStatus: "operational" }],
    ["Degraded", { updateStatus: "failed" }],
  ],
  "opentelemetry.io/OpenTelemetryCollector": [
    ["Healthy", { scale: { statusReplicas: "2/2" } }],
    ["Progressing", { scale: { statusReplicas: "1/2" } }],
    ["Degraded", { scale: { statusReplicas: "0/2" } }],
    ["Healthy", { scale: { statusReplicas: "0/0" } }, { mode: "daemonset" }],
    ["Healthy", { version: "1" }, { mode: "sidecar" }],
  ],
  "sql.cnrm.cloud.google.com/SQLInstance": [
    ["Healthy", "Ready=True/UpToDate"],
    ["Progressing", "Ready=False/Updating"],
    ["Degraded", "Ready=False/UpdateFailed"],
  ],
  "operators.coreos.com/Subscription": [
    ["Healthy", { state: "AtLatestKnown", ...conditions("InstallPlanMissing=True/ReferencedInstallPlanNotFound") }],
    ["Healthy", { installedCSV: "v1", ...conditions("InstallPlanPending=True/RequiresApproval") }],
    ["Progressing", "InstallPlanPending=True/RequiresApproval"],
    ["Degraded", { state: "AtLatestKnown", ...conditions("ResolutionFailed=True") }],
  ],
  "work.karmada.io/ResourceBinding": [
    ["Healthy", { aggregatedStatus: [{ health: "Unknown", applied: true }] }, { clusters: [{}] }],
    ["Degraded", { aggregatedStatus: [{ health: "Unhealthy", applied: true }] }, { clusters: [{}] }],
    ["Progressing", { aggregatedStatus: [{ health: "Healthy" }] }, { clusters: [{}, {}] }],
  ],
  "ConfigMap argoproj.io/Application example.com/Deployment monitoring.coreos.com/Alertmanager notcrossplane.io/Bucket":
    [
      [undefined, "Ready=False"],
      ["Progressing", {}, {}, { deletionTimestamp: monday }],
      [undefined, {}, {}, { deletionTimestamp: monday, finalizers: ["argocd.argoproj.io/hook-finalizer"] }],
    ],
};

describe.each(Object.entries(CASES).flatMap(([types, cases]) => types.split(" ").map((type) => [type, cases])))(
  "%s",
  (type, cases) => {
    test("follows its rules", () => {
      const withVerdicts = cases.map(([, ...parts]) => [healthOf(make(type, ...parts))?.status, ...parts]);
      expect(withVerdicts).toEqual(cases);
    });

    test("is judged whatever shape its status has", () => {
      for (const odd of [
        null,
        7,
        "text",
        [],
        { conditions: [null, { type: 1 }], phase: {}, parents: "x", listeners: [3] },
      ]) {
        expect(() => healthOf({ ...make(type), spec: odd, status: odd })).not.toThrow();
      }
    });
  },
);

test.each([
  ["Healthy", "AbleToScale=True ScalingActive=True"],
  ["Healthy", "AbleToScale=False ScalingLimited=True"],
  ["Degraded", "AbleToScale=True/FailedUpdateScale"],
  ["Degraded", "AbleToScale=True ScalingActive=False/FailedGetExternalMetric"],
  ["Progressing", ""],
])("an autoscaler is %s with `%s`, in v2 and in v1's annotation", (expected, text) => {
  const annotations = { "autoscaling.alpha.kubernetes.io/conditions": JSON.stringify(conditions(text).conditions) };
  const v1 = make("autoscaling/HorizontalPodAutoscaler", {}, {}, { annotations });
  const v2 = { ...make("autoscaling/HorizontalPodAutoscaler", text), apiVersion: "autoscaling/v2" };
  expect([healthOf(v1).status, healthOf(v2).status]).toEqual([expected, expected]);
});

test.each([
  [make("apps/Deployment", { ...rolled, replicas: 4, availableReplicas: 1 }, three), "1 of 3 pods are available"],
  [
    make(
      "apps/Deployment",
      { ...seen, conditions: [{ type: "ReplicaFailure", status: "True", message: "over quota" }] },
      three,
    ),
    "0 of 3 pods are updated: over quota",
  ],
  [make("jaegertracing.io/Jaeger", { phase: "Failed", reason: "no store" }), "Its status.phase is Failed: no store"],
  [make("cert-manager.io/Issuer", "Ready=False/NoAccount"), "Ready is False (NoAccount)"],
  [
    make("gateway.networking.k8s.io/Gateway", { listeners: [{ name: "web", ...conditions("Accepted=False") }] }),
    "Listener web: Accepted is False",
  ],
  [
    make("Secret", {}, {}, { deletionTimestamp: monday, finalizers: ["a/b"] }),
    "It is being deleted, and waits for a/b",
  ],
])("the message says why: %$", (object, message) => {
  expect(healthOf(object).message).toBe(message);
});

test.each([
  [{ observedGeneration: 2 }, "current"],
  [{ observedGeneration: "2" }, "current"],
  [{ observedGeneration: "1" }, "stale"],
  [{ observedGeneration: 1, ...conditions("Ready=True@2") }, "stale"],
  [{ observedGeneration: "7f9c" }, "unknown"],
  [{ observedGeneration: "8575574967" }, "unknown"],
  ["Ready=True@1 Issuing=False@2", "stale"],
  ["Installed=True@1 Healthy=True@2", "current"],
  ["Ready=True", "unknown"],
  [undefined, "unknown"],
])("at generation 2, the status %j is %s", (status, expected) => {
  expect(statusLag(make("example.com/Widget", status))).toBe(expected);
});

test.each([
  ["*/*", "Ready=True", "Healthy"],
  ["*/*", "Available=True", "Healthy"],
  ["*/*", "Available=True Ready=False", "Progressing"],
  ["*/*", "Ready=True@1", "Progressing"],
  ["*/*", "Ready=True Reconciling=True", "Progressing"],
  ["*/*", "Ready=False Stalled=True", "Degraded"],
  ["*/*", "Other=True", undefined],
  ["example.com/*", undefined, undefined],
  ["example.com/Widget", undefined, "Progressing"],
  ["example.org/*", "Ready=True", undefined],
])("with the usual conditions for %s, a kind with no rule and `%s` is %s", (glob, status, expected) => {
  expect(healthOf(make("example.com/Widget", status), { usualConditions: [glob] })?.status).toBe(expected);
});

test("the usual conditions do not replace a kind's own rule", () => {
  expect(healthOf(make("cert-manager.io/Issuer", "Ready=False"), { usualConditions: ["*/*"] }).status).toBe("Degraded");
});

test.each([
  ["k8s.mariadb.com/MariaDB", { conditions: [] }],
  ["serving.kserve.io/InferenceService", { conditions: [] }],
  ["solr.apache.org/SolrCloud", { solrNodes: [] }],
  ["cassandra.rook.io/Cluster", { racks: {} }],
])("a wave waits for a %s whose status is only %j", (type, status) => {
  expect(healthOf(make(type, status)).status).toBe("Progressing");
});
