import { type KubeObject, objectsAt, valueAt, valuesAt } from "../../model/index.ts";
import {
  both,
  byState,
  type Check,
  firstOf,
  observedIn,
  ready,
  state,
  stateIn,
  trueOrFalse,
  when,
  whileTrue,
} from "../checks.ts";
import {
  because,
  byConditions,
  conditionsIn,
  conditionsOf,
  decideOrWait,
  type Health,
  is,
  notTrue,
  present,
  type Rules,
  sameRule,
  verdict,
} from "../conditions.ts";

// Older versions of Gloo write the numbers.
const GLOO_STATES = {
  Healthy: ["Accepted", "1"],
  Suspended: ["Pending", "0"],
  Degraded: ["Rejected", "2", "Warning", "3"],
};

/** Each installation of Gloo reports under its own namespace. Older ones report once. */
const gloo = firstOf(({ status }) =>
  [...valuesAt(status, "statuses"), status].map((each) => stateIn(each, "state", GLOO_STATES)).find(Boolean),
);

const GLOO_GATEWAY_KINDS = [
  "Gateway",
  "MatchableHttpGateway",
  "RouteOption",
  "RouteTable",
  "VirtualHostOption",
  "VirtualService",
];

const contour = firstOf(observedIn("Valid"), when(...trueOrFalse("Valid")));

/** A proxy is invalid until those that it includes exist, and they are until it does. One must let the wave go on. */
const includingProxy: Check = (object) =>
  valueAt(object, "spec", "includes") && conditionsOf(object).some(present("Valid")) ? verdict("Healthy") : undefined;

function route(object: KubeObject): Health {
  const routers = objectsAt(object, "status", "ingress").map(conditionsIn);
  const isAdmitted = routers.length > 0 && routers.every((conditions) => conditions.some(is("Admitted", "True")));
  return isAdmitted ? verdict("Healthy") : decideOrWait(routers.flat(), [is("Admitted", "False"), "Degraded"]);
}

const threeScale = firstOf(
  state("status.state", { Suspended: ["suspended"] }),
  state("status.developerUserState", { Suspended: ["suspended"] }),
  whileTrue({
    Invalid: "Degraded",
    Orphan: "Degraded",
    Failed: "Degraded",
    Waiting: "Suspended",
    Ready: "Healthy",
    Synced: "Healthy",
  }),
);

const THREESCALE_KINDS = [
  "ActiveDoc",
  "ApplicationAuth",
  "Backend",
  "CustomPolicyDefinition",
  "DeveloperAccount",
  "DeveloperUser",
  "OpenAPI",
  "Product",
  "ProxyConfigPromote",
];

export const NETWORKING_RULES: Rules = {
  ...sameRule("gateway.solo.io", GLOO_GATEWAY_KINDS, gloo),
  ...sameRule("gloo.solo.io", ["Proxy", "Settings", "Upstream", "UpstreamGroup"], gloo),
  "projectcontour.io/ExtensionService": contour,
  "projectcontour.io/HTTPProxy": firstOf(observedIn("Valid"), includingProxy, contour),
  "route.openshift.io/Route": route,
  "operator.openshift.io/IngressController": firstOf(
    whileTrue({ Degraded: "Degraded", Progressing: "Progressing" }),
    when([is("DeploymentReplicasAllAvailable", "False"), "Progressing"], [is("Available", "True"), "Healthy"]),
  ),
  "install.istio.io/IstioOperator": byState("status.status", {
    Healthy: ["HEALTHY", "3"],
    Degraded: ["ERROR", "4"],
    Unknown: ["NONE", "0"],
  }),
  "nmstate.io/NodeNetworkConfigurationPolicy": firstOf(
    whileTrue({ Degraded: "Degraded", Progressing: "Progressing", Ignored: "Suspended", Available: "Healthy" }),
  ),
  "proclaim.dogmatiq.io/DNSSDServiceInstance": byConditions(
    [is("Adopted", "False"), "Degraded"],
    [because("Advertised", "AdvertiseError", "UnadvertiseError"), "Degraded"],
    [because("Discoverable", "DiscoveryError"), "Unknown"],
    [is("Discoverable", "True"), "Healthy"],
  ),
  ...sameRule("capabilities.3scale.net", THREESCALE_KINDS, threeScale),
  ...sameRule(
    "capabilities.3scale.net",
    ["Application", "Tenant"],
    firstOf(state("status.state", { Suspended: ["suspended"] }), ready),
  ),
  "apps.3scale.net/APIManager": byConditions(
    [is("Available", "True"), "Healthy"],
    // While its Deployments start, the condition is False with no reason.
    [both(notTrue("Available"), ({ reason }) => reason !== ""), "Degraded"],
  ),
};
