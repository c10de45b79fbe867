import { type KubeObject, objectsAt, stringAt, valueAt } from "../../model/index.ts";
import {
  anyItem,
  both,
  byState,
  type Check,
  firstOf,
  observed,
  ready,
  state,
  stateIn,
  suspendedBy,
  trueOrFalse,
  when,
  whileTrue,
} from "../checks.ts";
import {
  because,
  byConditions,
  conditionsOf,
  decide,
  type Health,
  is,
  present,
  type Rule,
  type Rules,
  sameRule,
  verdict,
} from "../conditions.ts";
import { counter } from "../workloads.ts";

const clusterApiPhase = (...healthyPhases: string[]): Rule =>
  byState("status.phase", { Healthy: healthyPhases, Degraded: ["Failed"] });

function machineHealthCheck(object: KubeObject): Health | undefined {
  if (valueAt(object, "status", "currentHealthy") === undefined) return undefined;
  const [have, want] = [counter(object, "currentHealthy"), counter(object, "expectedMachines")];
  return verdict(have < want ? "Degraded" : "Healthy", `${have} of ${want} machines are healthy`);
}

const GARDENER_STATES = { Healthy: ["healthy"], Degraded: ["unhealthy"], Unknown: ["unknown"] };

/** Gardener sums up a cluster's conditions in a label. */
const shoot: Check = ({ metadata }) =>
  stateIn({ state: stringAt(metadata, "labels", "shoot.gardener.cloud/status") }, "state", GARDENER_STATES);

function karmadaBinding(object: KubeObject): Health | undefined {
  const reports = objectsAt(object, "status", "aggregatedStatus");
  const wanted = objectsAt(object, "spec", "clusters").length;
  if (wanted === 0 || reports.length < wanted) return undefined;
  // Kinds that have no health stay Unknown, so there it is enough that they were applied.
  const failed = reports.find(({ health, applied }) => health === "Unhealthy" || (health !== "Healthy" && !applied));
  return failed
    ? verdict("Degraded", `It does not work in cluster ${stringAt(failed, "clusterName")}`)
    : verdict("Healthy");
}

/** Whoever approves upgrades by hand has a working operator meanwhile. */
const awaitsUpgrade: Check = (object) =>
  stringAt(object, "status", "installedCSV")
    ? decide(conditionsOf(object), [because("InstallPlanPending", "RequiresApproval"), "Healthy"])
    : undefined;

const subscription = firstOf(
  whileTrue({ CatalogSourcesUnhealthy: "Degraded", InstallPlanFailed: "Degraded", ResolutionFailed: "Degraded" }),
  // Old plans are cleaned up, which is no fault.
  when([both(present("InstallPlanMissing"), ({ reason }) => reason !== "ReferencedInstallPlanNotFound"), "Degraded"]),
  state("status.state", { Degraded: ["UpgradeFailed"] }),
  awaitsUpgrade,
  whileTrue({ InstallPlanPending: "Progressing" }),
  state("status.state", { Healthy: ["AtLatestKnown"] }, "Progressing"),
);

/** Config Connector has hundreds of kinds. Its own two report `healthy`, and the others a Ready condition. */
export const configConnector: Rule = firstOf(
  observed,
  state("status.healthy", { Healthy: ["true"], Degraded: ["false"] }),
  when(
    [is("Ready", "True"), "Healthy"],
    [because("Ready", "UpdateFailed", "DependencyNotFound"), "Degraded"],
    [because("Ready", "DependencyNotReady"), "Suspended"],
  ),
);

export const INFRASTRUCTURE_RULES: Rules = {
  "cluster.x-k8s.io/Cluster": firstOf(
    suspendedBy("spec.paused"),
    when([is("Ready", "False"), "Degraded"]),
    clusterApiPhase("Provisioned"),
  ),
  "cluster.x-k8s.io/Machine": clusterApiPhase("Running"),
  "cluster.x-k8s.io/MachineDeployment": firstOf(suspendedBy("spec.paused"), clusterApiPhase("Running")),
  // A pool that an autoscaler outside Cluster API manages is Scaling.
  "cluster.x-k8s.io/MachinePool": firstOf(
    state("status.phase", { Degraded: ["Unknown"] }),
    clusterApiPhase("Running", "Scaling"),
  ),
  "cluster.x-k8s.io/MachineHealthCheck": firstOf(machineHealthCheck),
  "addons.cluster.x-k8s.io/ClusterResourceSet": byConditions(...trueOrFalse("ResourcesApplied")),
  "controlplane.cluster.x-k8s.io/AWSManagedControlPlane": firstOf(
    whileTrue({ Ready: "Healthy" }),
    anyItem("status.conditions", "severity", { Degraded: ["Error"] }),
  ),
  "core.gardener.cloud/Shoot": firstOf(shoot),
  "karpenter.k8s.aws/EC2NodeClass": ready,
  "karpenter.sh/NodePool": ready,
  "karpenter.sh/NodeClaim": firstOf(observed, whileTrue({ Disrupting: "Suspended" }), ready),
  ...sameRule("work.karmada.io", ["ResourceBinding", "ClusterResourceBinding"], firstOf(karmadaBinding)),
  "operators.coreos.com/Subscription": subscription,
  ...sameRule(
    "services.cloud.sap.com",
    ["ServiceBinding", "ServiceInstance"],
    firstOf(observed, whileTrue({ Failed: "Degraded" }), when([is("Succeeded", "False"), "Degraded"]), ready),
  ),
};
