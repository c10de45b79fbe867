import { annotationOf, attempt, type KubeObject, parseJson, stringAt, valueAt } from "../model/index.ts";
import {
  because,
  byConditions,
  byPhase,
  type Condition,
  conditionsIn,
  conditionsOf,
  decide,
  decideInListOrder,
  decideOrWait,
  type Health,
  is,
  notTrue,
  type Rules,
  verdict,
  waiting,
} from "./conditions.ts";
import { podHealth } from "./pod.ts";

function loadBalancer(object: KubeObject): Health {
  const addresses = valueAt(object, "status", "loadBalancer", "ingress");
  if (Array.isArray(addresses) && addresses.length > 0) return verdict("Healthy");
  return verdict("Progressing", "No load balancer has given it an address yet");
}

const service = (object: KubeObject): Health =>
  stringAt(object, "spec", "type") === "LoadBalancer" ? loadBalancer(object) : verdict("Healthy");

const V1_CONDITIONS = "autoscaling.alpha.kubernetes.io/conditions";

function autoscalerConditions(object: KubeObject): Condition[] | undefined {
  if (object.apiVersion !== "autoscaling/v1") return conditionsOf(object);
  return attempt(() => conditionsIn({ conditions: parseJson(annotationOf(object, V1_CONDITIONS) ?? "[]") }));
}

const METRIC_FAILURES = [
  "FailedGetResourceMetric",
  "FailedGetObjectMetric",
  "FailedGetPodsMetric",
  "FailedGetExternalMetric",
  "FailedComputeMetricsReplicas",
  "InvalidSelector",
];

function autoscaler(object: KubeObject): Health {
  const conditions = autoscalerConditions(object);
  if (!conditions) return verdict("Unknown", `Its annotation ${V1_CONDITIONS} is not JSON`);
  return decideOrWait(
    conditions,
    [because("AbleToScale", "FailedGetScale", "FailedUpdateScale"), "Degraded"],
    [because("ScalingActive", ...METRIC_FAILURES), "Degraded"],
    [is("AbleToScale", "True"), "Healthy"],
    [is("ScalingLimited", "True"), "Healthy"],
  );
}

function disruptionBudget(object: KubeObject): Health {
  const conditions = conditionsOf(object);
  if (conditions.length === 0) return waiting();
  const broken = ({ status, reason }: Condition): boolean => status === "False" && reason !== "InsufficientPods";
  return decide(conditions, [broken, "Degraded"]) ?? verdict("Healthy");
}

function definition(object: KubeObject): Health {
  const conditions = conditionsOf(object);
  // The approval of a k8s.io group may be recorded before the server has looked at the names.
  if (conditions.every(({ type }) => type === "KubernetesAPIApprovalPolicyConformant")) return waiting();
  return (
    decideInListOrder(
      conditions,
      [is("Terminating", "True"), "Progressing"],
      [(condition) => notTrue("Established")(condition) && condition.reason === "Installing", "Progressing"],
      [is("NamesAccepted", "False"), "Degraded"],
      [is("NonStructuralSchema", "True"), "Degraded"],
    ) ??
    decide(conditions, [is("Established", "True"), "Healthy"]) ??
    verdict("Degraded", "It is not established")
  );
}

/** Kubernetes' own kinds, apart from the workloads. */
export const KUBERNETES_RULES: Rules = {
  "/Pod": podHealth,
  "/Service": service,
  "/PersistentVolumeClaim": byPhase({ Healthy: ["Bound"], Progressing: ["Pending"], Degraded: ["Lost"] }),
  "networking.k8s.io/Ingress": loadBalancer,
  "extensions/Ingress": loadBalancer,
  "autoscaling/HorizontalPodAutoscaler": autoscaler,
  "policy/PodDisruptionBudget": disruptionBudget,
  "apiregistration.k8s.io/APIService": byConditions([is("Available", "True"), "Healthy"]),
  "apiextensions.k8s.io/CustomResourceDefinition": definition,
};
