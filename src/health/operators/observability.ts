import { type KubeObject, stringAt } from "../../model/index.ts";
import {
  anyThatIs,
  byState,
  firstOf,
  healthy,
  observed,
  ready,
  state,
  trueOrFalse,
  when,
  whileTrue,
} from "../checks.ts";
import { because, byConditions, type Health, is, notTrue, type Rules, sameRule, verdict } from "../conditions.ts";
import { shortOf } from "../workloads.ts";
import { elasticHealth } from "./databases.ts";

const HUMIO_KINDS = ["Action", "Alert", "IngestToken", "Parser", "Repository", "View", "Cluster"];
const humio = byState("status.state", {
  Healthy: ["Exists", "Running"],
  Missing: ["NotFound"],
  Degraded: ["ConfigError"],
  Unknown: ["Unknown"],
});

function collector(object: KubeObject): Health | undefined {
  const mode = stringAt(object, "spec", "mode");
  // The operator writes its count as "1/3". A sidecar has no pods of its own.
  const counted = /^(\d+)\/(\d+)$/.exec(stringAt(object, "status", "scale", "statusReplicas") ?? "");
  if (!counted) return mode === "sidecar" && object.status ? verdict("Healthy") : undefined;
  const [up, wanted] = [Number(counted[1]), Number(counted[2])];
  const hasNoNode = mode === "daemonset" && wanted === 0;
  if (up === 0 && !hasNoNode) return verdict("Degraded", "None of its pods is ready");
  return shortOf(up, wanted, "ready") ?? verdict("Healthy");
}

const grafanaContent = byConditions([anyThatIs("False"), "Degraded"], [anyThatIs("True"), "Healthy"]);

export const OBSERVABILITY_RULES: Rules = {
  "monitoring.coreos.com/Prometheus": byConditions(
    [is("Available", "True"), "Healthy"],
    [because("Available", "SomePodsNotReady"), "Progressing"],
    [notTrue("Available"), "Degraded"],
  ),
  "operator.victoriametrics.com/*": firstOf(
    observed,
    byState("status.updateStatus", { Healthy: ["operational"], Suspended: ["paused"], Degraded: ["failed"] }),
  ),
  "grafana.integreatly.org/Grafana": firstOf(
    state("status.stageStatus", { Degraded: ["failed"], Progressing: ["in progress"] }),
    byState("status.stage", { Healthy: ["complete"] }),
  ),
  ...sameRule("grafana.integreatly.org", ["GrafanaDashboard", "GrafanaFolder"], grafanaContent),
  "grafana.integreatly.org/GrafanaDatasource": firstOf(
    state("status.NoMatchingInstances", { Degraded: ["true"] }),
    state("status.uid", {}, "Healthy"),
    grafanaContent,
  ),
  "grafana-org-operator.kubitus-project.gitlab.io/*": ready,
  "opentelemetry.io/OpenTelemetryCollector": firstOf(collector),
  "jaegertracing.io/Jaeger": byState("status.phase", { Healthy: ["Running"], Degraded: ["Failed"] }),
  "kiali.io/Kiali": firstOf(whileTrue({ Failure: "Degraded", Successful: "Healthy" })),
  "beat.k8s.elastic.co/Beat": firstOf(elasticHealth),
  "logstash.k8s.elastic.co/Logstash": firstOf(elasticHealth),
  "datadoghq.com/DatadogMetric": firstOf(
    when([is("Error", "True"), "Degraded"], [is("Valid", "False"), "Degraded"]),
    healthy,
  ),
  ...sameRule("coralogix.com", ["Alert", "RecordingRuleGroupSet"], byConditions(...trueOrFalse("RemoteSynced"))),
  ...sameRule(
    "core.humio.com",
    HUMIO_KINDS.map((kind) => `Humio${kind}`),
    humio,
  ),
};
