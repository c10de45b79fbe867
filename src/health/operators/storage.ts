import { stringAt } from "../../model/index.ts";
import { byState, firstOf, healthy, ready, state, when, whileTrue } from "../checks.ts";
import { because, type Rules, sameRule, verdict } from "../conditions.ts";

const astraRun = byState("status.state", { Healthy: ["Completed"], Progressing: ["Pending", "Running"] }, "Degraded");
const ASTRA_RUNS = ["Backup", "ExecHooksRun", "ResourceBackup", "ResticVolumeBackup", "Snapshot"];

const snapshot = firstOf(state("status.readyToUse", { Healthy: ["true"] }), (object) => {
  const error = stringAt(object, "status", "error", "message");
  return error ? verdict("Degraded", error) : undefined;
});

export const STORAGE_RULES: Rules = {
  ...sameRule("snapshot.storage.k8s.io", ["VolumeSnapshot", "VolumeSnapshotContent"], snapshot),
  "ceph.rook.io/CephCluster": firstOf(
    state("status.ceph.health", { Degraded: ["HEALTH_WARN", "HEALTH_ERR"] }),
    state("status.state", { Degraded: ["Error"], Progressing: [/^(?!Created$|Connected$)/] }),
    state("status.ceph.health", { Healthy: ["HEALTH_OK"] }),
  ),
  "ceph.rook.io/CephObjectStore": byState("status.phase", { Healthy: ["Ready"], Degraded: ["Failure"] }),
  "objectbucket.io/ObjectBucketClaim": byState("status.phase", { Healthy: ["Bound"], Degraded: ["Failed"] }),
  "ocs.openshift.io/StorageCluster": firstOf(
    whileTrue({ Degraded: "Degraded", Progressing: "Progressing", Available: "Healthy" }),
  ),
  "minio.min.io/Tenant": byState("status.currentState", {
    Healthy: ["Initialized"],
    Degraded: [
      "Statefulset not controlled by operator",
      "Another MinIO Tenant already exists in the namespace",
      "Tenant credentials are not set properly",
      "Different versions across MinIO Pools",
      "Pool Decommissioning Not Allowed",
    ],
  }),
  "cdi.kubevirt.io/DataVolume": firstOf(
    state("status.phase", { Healthy: ["Succeeded"], Suspended: ["Paused"], Degraded: ["Failed", "Unknown"] }),
    when([because("Running", "Error"), "Degraded"]),
  ),
  "trident.netapp.io/TridentOrchestrator": byState("status.status", {
    Healthy: ["Installed"],
    Degraded: ["Failed", "Error"],
  }),
  "trident.netapp.io/TridentBackendConfig": firstOf(
    state("status.lastOperationStatus", { Degraded: ["Failed"], Progressing: [/^(?!Success$)/] }),
    byState("status.phase", { Healthy: ["Bound"] }),
  ),
  ...sameRule("astra.netapp.io", ASTRA_RUNS, astraRun),
  "astra.netapp.io/Application": ready,
  "astra.netapp.io/AppVault": byState("status.state", { Healthy: [/^available$/i], Degraded: [/^failed$/i] }),
  "astra.netapp.io/ExecHook": byState("spec.enabled", { Healthy: ["true"], Suspended: ["false"] }),
  "astra.netapp.io/Schedule": firstOf(healthy),
};
